"""Similarities between graphs: paired, all pairs, and the nearest k.

At one rank, with ``|G|`` the number of arcs, and the *overlap* the sum of
``min(w1, w2) / max(w1, w2)`` over the common arcs:

====================  ======================================
``size``              ``SS = min(|G1|, |G2|) / max(|G1|, |G2|)``
``containment``       ``CS = common arcs / min(|G1|, |G2|)``
``value``             ``VS = overlap / max(|G1|, |G2|)``
``normalized_value``  ``NVS = VS / SS``, of the overall scores
``precision``         ``overlap / |G1|``
``recall``            ``overlap / |G2|``
``cosine``            the cosine of the two weight vectors
====================  ======================================

The overall score is a weighted mean over the ranks. A rank at which either graph is empty
scores 0 and keeps its weight. ``overlap.formulas`` holds these lines as code.
"""

from collections.abc import Iterable
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .exceptions import InputError
from .graphs import Graphs, GraphSet, NGramGraph, align, as_graphs, require_pairs
from .kernels.top_k import TopK
from .overlap.all_pairs import paired_overlap
from .overlap.formulas import Measure
from .overlap.index import SimilarityIndex, Tile, run_tiles
from .params import MeasureName
from .utils.arrays import FloatArray
from .utils.checks import check_integer
from .utils.sparse import row_blocks

MAX_DENSE_CELLS = 10**9
Weights = ArrayLike | None


@overload
def similarity(
    a: NGramGraph, b: NGramGraph, measure: MeasureName = "value", *, rank_weights: Weights = None
) -> float: ...
@overload
def similarity(
    a: GraphSet, b: Graphs, measure: MeasureName = "value", *, rank_weights: Weights = None
) -> FloatArray: ...
@overload
def similarity(
    a: Graphs, b: GraphSet, measure: MeasureName = "value", *, rank_weights: Weights = None
) -> FloatArray: ...
def similarity(
    a: Graphs, b: Graphs, measure: MeasureName = "value", *, rank_weights: Weights = None
) -> float | FloatArray:
    """Compare two graphs, two sets row by row, or one graph with each of a set.

    Parameters
    ----------
    a, b : NGramGraph or GraphSet
    measure : str, default="value"
        ``size``, ``containment``, ``value``, ``normalized_value``, ``precision``, ``recall`` or
        ``cosine``.
    rank_weights : array-like of shape (n_ranks,), optional
        By default rank n weighs ``lmin + ... + n``.

    Returns
    -------
    float for two graphs, otherwise ndarray of shape (n_graphs,)
        From 0 to 1, never NaN.

    References
    ----------
    Giannakopoulos (2010), "N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems (Part I)".

    Examples
    --------
    >>> similarity(NGramGraph.from_text("abcde"), NGramGraph.from_text("abcdef"))
    0.5
    """
    a, b = align(a, b)
    require_pairs(a, b)
    formula = Measure(measure, a.params, rank_weights)
    # Terms are symmetric, and only the second operand of `paired_overlap` may be a single graph.
    many, other = (b, a) if isinstance(a, NGramGraph) else (a, b)
    overlaps = []
    for start, stop in row_blocks(many.matrix):
        rows = np.arange(start, stop)
        partner = other if isinstance(other, NGramGraph) else other.take(rows)
        overlaps.append(paired_overlap(many.take(rows), partner, formula.term))
    by_rank = np.concatenate(overlaps).T
    scores = formula.score(by_rank.__getitem__, formula.magnitudes(a), formula.magnitudes(b))
    return float(scores[0]) if isinstance(many, NGramGraph) else scores


def pairwise_similarity(
    graphs: Graphs | Iterable[Graphs],
    others: Graphs | Iterable[Graphs] | None = None,
    measure: MeasureName | str = "value",
    *,
    rank_weights: Weights = None,
    n_jobs: int | None = None,
) -> FloatArray:
    """The table of similarities between every graph and every other.

    Parameters
    ----------
    graphs : GraphSet or iterable of NGramGraph
    others : GraphSet or iterable of NGramGraph, optional
        By default ``graphs``.
    measure, rank_weights
        As in :func:`similarity`.
    n_jobs : int, optional
        Threads; -1 for one per core.

    Returns
    -------
    ndarray of shape (n_graphs, n_others)
        Of at most a billion cells; use :func:`nearest` beyond that.

    Examples
    --------
    >>> from ngraph import GraphSet
    >>> pairwise_similarity(GraphSet.from_texts(["abcde", "abcdef"])).tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """
    queries = as_graphs(graphs)
    targets = queries if others is None else as_graphs(others)
    check_table_size(queries.n_graphs, targets.n_graphs)
    formula = Measure(measure, queries.params, rank_weights)
    if targets is queries:
        return SimilarityIndex(queries, formula, n_jobs).among_themselves(n_jobs)
    queries, targets = align(queries, targets)
    return SimilarityIndex(targets, formula, n_jobs).against(queries, None, n_jobs)


def check_table_size(n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > MAX_DENSE_CELLS:
        raise InputError(
            f"{n_rows:,} x {n_columns:,} similarities are more than the limit of "
            f"{MAX_DENSE_CELLS:,}. Use ngraph.nearest(graphs, k=...) for each graph's nearest k."
        )


class Neighbors(NamedTuple):
    """The result of :func:`nearest`, the most similar first.

    Attributes
    ----------
    indices : ndarray of shape (n_graphs, k)
        Row numbers among the graphs that were searched.
    scores : ndarray of shape (n_graphs, k)
        Their similarities.

    Notes
    -----
    :meth:`GraphIndex.search` returns it too, with an index of -1 where too few texts match.
    """

    indices: NDArray[np.int64]
    scores: FloatArray


def nearest(
    graphs: Graphs | Iterable[Graphs],
    others: Graphs | Iterable[Graphs] | None = None,
    measure: MeasureName = "value",
    *,
    k: int = 1,
    rank_weights: Weights = None,
    n_jobs: int | None = None,
) -> Neighbors:
    """Find each graph's most similar others, without holding all pairs in memory.

    Parameters
    ----------
    graphs : GraphSet or iterable of NGramGraph
    others : GraphSet or iterable of NGramGraph, optional
        By default ``graphs``, and then no graph is its own neighbour.
    measure, rank_weights
        As in :func:`similarity`.
    k : int, default=1
        How many to find for each graph. Ties go to the earlier row.
    n_jobs : int, optional
        Threads; -1 for one per core.

    Returns
    -------
    Neighbors

    See Also
    --------
    GraphIndex : Searches texts by short queries, and keeps its index between them.

    Examples
    --------
    >>> from ngraph import GraphSet
    >>> nearest(GraphSet.from_texts(["banana", "harbour", "bananas", "arbour"])).indices.tolist()
    [[2], [3], [0], [1]]
    """
    queries = as_graphs(graphs)
    queries, targets = align(queries, queries if others is None else as_graphs(others))
    n_candidates = targets.n_graphs - (others is None)
    k = check_integer("k", k, 1, n_candidates, f"with {max(n_candidates, 0)} graphs to choose from")
    if queries.n_graphs * k > MAX_DENSE_CELLS:
        raise InputError(f"More than {MAX_DENSE_CELLS:,} neighbours in all; lower `k`.")
    index = SimilarityIndex(targets, Measure(measure, queries.params, rank_weights), n_jobs)
    result = Neighbors(np.empty((queries.n_graphs, k), np.int64), np.empty((queries.n_graphs, k)))

    def fill(first: Tile) -> None:
        best = TopK.empty(first.index.n_rows, k)
        for second in index.tiles:
            block = index.compare(first, second)
            if first is second:
                np.fill_diagonal(block, -1)
            best.offer_dense(block, second.rows.start)
        result.indices[first.rows], result.scores[first.rows] = best.finish()

    if others is None:
        run_tiles(fill, index.tiles, n_jobs)
    else:
        index.map_tiles(fill, queries, None, n_jobs)
    return result
