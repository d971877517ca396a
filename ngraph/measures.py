"""Similarities between graphs: paired, all pairs, and the nearest k.

At one rank, with *overlap* the sum of min(w1, w2) / max(w1, w2) over the common arcs:

====================  =====================================
``size``              smaller size / larger size
``containment``       common arcs / smaller size
``value``             overlap / larger size
``normalized_value``  overall ``value`` / overall ``size``
``precision``         overlap / size of the first graph
``recall``            overlap / size of the second graph
``cosine``            cosine of the two weight vectors
====================  =====================================

The overall score is a weighted mean over the ranks. A rank at which either graph is empty
scores 0 and keeps its weight.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

import numpy as np

from .exceptions import InputError
from .graphs import Graphs, NGramGraph, align, as_graphs, require_pairs
from .overlap.kernel import EdgeIndex, Term, arc_terms, cross_overlap, paired_overlap
from .params import MEASURES, GraphParams, check_choice, check_integer
from .utils.arrays import Array
from .utils.parallel import run_parallel
from .utils.sparse import common_entries, row_blocks, row_range, sum_by_rank

MAX_DENSE_CELLS = 10**9
TILE_ROWS = 1024


def _divide(numerator: Array, denominator: Array) -> Array:
    """A numerator here is 0 wherever its denominator is, and so is the result."""
    quotient: Array = numerator / np.where(denominator > 0, denominator, 1)
    return quotient


class Measure:
    """A measure's formula, with its weights for the ranks."""

    def __init__(self, name: str, params: GraphParams, rank_weights: Any = None):
        check_choice("measure", name, MEASURES)
        self.name = name
        self.term = {"containment": Term.PRESENCE, "cosine": Term.PRODUCT}.get(name, Term.RATIO)
        weights = np.cumsum(params.ranks) if rank_weights is None else np.asarray(rank_weights)
        if (
            weights.shape != (len(params.ranks),)
            or weights.dtype.kind not in "iuf"
            or not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any())
        ):
            raise InputError(
                f"rank_weights must be a list with one weight for each rank from {params.lmin} to "
                f"{params.lmax}, none negative and not all zero, got {rank_weights!r}."
            )
        self.rank_weights = weights.tolist()

    def magnitudes(self, graphs: Graphs, left_out: Array | None = None) -> Array:
        """Graphs x ranks: the sizes, or for the cosine the squared norms."""
        if self.term is Term.PRODUCT:
            squares = sum_by_rank(graphs.matrix, graphs.vocabulary, graphs.matrix.data**2)
            return squares if left_out is None else squares + left_out[..., 1]
        return graphs.sizes if left_out is None else graphs.sizes + left_out[..., 0]

    def score(self, overlap: Callable[[int], Array], first: Array, second: Array) -> Array:
        """Combine the ranks, given the overlap at each and both sides' magnitudes."""

        def overall(name: str) -> Array:
            total: Any = 0.0
            for index, weight in enumerate(self.rank_weights):
                at_rank = partial(overlap, index)
                if weight:
                    total += weight * _at_rank(name, at_rank, first[..., index], second[..., index])
            return np.asarray(total / sum(self.rank_weights))

        if self.name == "normalized_value":
            scores = _divide(overall("value"), overall("size"))
        else:
            scores = overall(self.name)
        return np.minimum(scores, 1.0, out=scores)  # rounding must not push a score past 1


def _at_rank(name: str, overlap: Callable[[], Array], first: Array, second: Array) -> Array:
    match name:
        case "size":
            return _divide(np.minimum(first, second), np.maximum(first, second))
        case "containment":
            return _divide(overlap(), np.minimum(first, second))
        case "value":
            return _divide(overlap(), np.maximum(first, second))
        case "precision":
            return _divide(overlap(), first)
        case "recall":
            return _divide(overlap(), second)
        case _:
            return _divide(overlap(), np.sqrt(first * second))


@dataclass(frozen=True)
class _Tile:
    rows: slice
    index: EdgeIndex
    magnitudes: Array


class SimilarityIndex:
    """Graphs prepared once, to be compared with any others over the same vocabulary."""

    def __init__(self, graphs: Graphs, measure: Measure, n_jobs: int | None = None):
        self.measure = measure
        self.n_graphs = graphs.n_graphs
        self.tiles = self.map_tiles(lambda tile: tile, graphs, None, n_jobs)

    def map_tiles(
        self,
        work: Callable[[_Tile], Any],
        graphs: Graphs,
        left_out: Array | None,
        n_jobs: int | None,
    ) -> list[Any]:
        """Prepare the graphs a tile at a time, and apply ``work`` to each."""

        def on_tile(start: int) -> Any:
            rows = slice(start, min(start + TILE_ROWS, graphs.n_graphs))
            part = graphs.take(np.arange(rows.start, rows.stop))
            magnitudes = self.measure.magnitudes(part, None if left_out is None else left_out[rows])
            return work(_Tile(rows, EdgeIndex.build(part, self.measure.term), magnitudes))

        return run_parallel(
            on_tile, range(0, graphs.n_graphs, TILE_ROWS), n_jobs, shares_memory=True
        )

    def compare(self, first: _Tile, second: _Tile) -> Array:
        overlap = partial(cross_overlap, first.index, second.index)
        return self.measure.score(overlap, first.magnitudes[:, None], second.magnitudes)

    def against(
        self, queries: Graphs, left_out: Array | None = None, n_jobs: int | None = None
    ) -> Array:
        """Queries x indexed graphs. ``left_out`` totals the queries' arcs that have no column."""
        scores = np.empty((queries.n_graphs, self.n_graphs))

        def fill(first: _Tile) -> None:
            for second in self.tiles:
                scores[first.rows, second.rows] = self.compare(first, second)

        self.map_tiles(fill, queries, left_out, n_jobs)
        return scores

    def contributions(self, query: Graphs, left_out: Array | None, graphs: Graphs) -> Array:
        """One query's edges x the indexed ``graphs``: each edge's part in each similarity."""
        parts = np.zeros((query.matrix.nnz, self.n_graphs))
        if self.measure.name == "size":
            return parts
        row, vocabulary = query.matrix, query.vocabulary
        ranks = vocabulary.rank_indices(row.indices)
        mine = self.measure.magnitudes(query, left_out)
        theirs = np.concatenate([tile.magnitudes for tile in self.tiles])
        # A score is linear in the overlap. The unit is tiny, to stay clear of the cap at 1.
        units = np.eye(mine.shape[1])[:, :, None] * 2.0**-64
        rates = np.array([self.measure.score(u.__getitem__, mine, theirs) for u in units]) * 2.0**64
        for number in range(self.n_graphs):
            other = row_range(graphs.matrix, number, number + 1)
            in_row, in_other = common_entries(row, other)
            values = arc_terms(self.measure.term, row.data[in_row], other.data[in_other], None)
            parts[in_row, number] = values * rates[ranks[in_row], number]
        return parts * vocabulary.arc_counts[row.indices, None]

    def among_themselves(self, n_jobs: int | None = None) -> Array:
        scores = np.empty((self.n_graphs, self.n_graphs))
        is_symmetric = self.measure.name not in ("precision", "recall")

        def fill(pair: tuple[_Tile, _Tile]) -> None:
            first, second = pair
            block = self.compare(first, second)
            if is_symmetric:  # to the last bit, as SciPy's clustering demands
                block = np.maximum(block, block.T) if first is second else block
                scores[second.rows, first.rows] = block.T
            scores[first.rows, second.rows] = block

        tiles = self.tiles
        pairs = combinations_with_replacement(tiles, 2) if is_symmetric else product(tiles, tiles)
        run_parallel(fill, pairs, n_jobs, shares_memory=True)
        return scores


class RankSimilarities:
    """Graphs prepared once, to be compared by several measures with the ranks kept apart."""

    def __init__(self, graphs: Graphs, names: Iterable[str]):
        self.names = list(names)
        measures = [Measure(name, graphs.params) for name in self.names]
        self._terms = [measure.term for measure in measures]
        one_per_term = dict(zip(self._terms, measures, strict=True))
        self._indexes = [SimilarityIndex(graphs, measure) for measure in one_per_term.values()]

    def against(self, queries: Graphs, left_out: Array | None = None) -> Array:
        """Queries x measures x indexed graphs x ranks."""
        one_hot = np.eye(len(queries.params.ranks))
        scores = np.empty(
            (queries.n_graphs, len(self.names), self._indexes[0].n_graphs, len(one_hot))
        )

        def fill(index: SimilarityIndex, first: _Tile) -> None:
            places = [i for i, term in enumerate(self._terms) if term is index.measure.term]
            for second in index.tiles:
                overlap = cache(partial(cross_overlap, first.index, second.index))
                for place, (rank, weights) in product(places, enumerate(one_hot)):
                    measure = Measure(self.names[place], queries.params, weights)
                    block = measure.score(overlap, first.magnitudes[:, None], second.magnitudes)
                    scores[first.rows, place, second.rows, rank] = block

        for index in self._indexes:
            index.map_tiles(partial(fill, index), queries, left_out, None)
        return scores


def similarity(a: Graphs, b: Graphs, measure: str = "value", *, rank_weights: Any = None) -> Any:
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

    Examples
    --------
    >>> similarity(NGramGraph.from_text("abcde"), NGramGraph.from_text("abcdef"))
    0.5
    """
    a, b = align(a, b)
    require_pairs(a, b)
    formula = Measure(measure, a.params, rank_weights)
    # Terms are symmetric, and the kernel holds a single graph against every row of the other.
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
    measure: str = "value",
    *,
    rank_weights: Any = None,
    n_jobs: int | None = None,
) -> Array:
    """Compare every graph with every one of ``others``, by default with every graph.

    Returns a dense array of shape (n_graphs, n_others), of at most a billion cells; use
    :func:`nearest` beyond that. The options are those of :func:`similarity`, and
    ``n_jobs`` threads.

    Examples
    --------
    >>> from ngraph import GraphSet
    >>> pairwise_similarity(GraphSet.from_texts(["abcde", "abcdef"])).tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """
    queries = as_graphs(graphs)
    targets = queries if others is None else as_graphs(others)
    if queries.n_graphs * targets.n_graphs > MAX_DENSE_CELLS:
        raise InputError(
            f"{queries.n_graphs:,} x {targets.n_graphs:,} similarities are more than the limit of "
            f"{MAX_DENSE_CELLS:,}. Use ngraph.nearest(graphs, k=...) for each graph's nearest k."
        )
    formula = Measure(measure, queries.params, rank_weights)
    if targets is queries:
        return SimilarityIndex(queries, formula, n_jobs).among_themselves(n_jobs)
    queries, targets = align(queries, targets)
    return SimilarityIndex(targets, formula, n_jobs).against(queries, None, n_jobs)


class Neighbors(NamedTuple):
    """Row numbers and similarities, both of shape (n_graphs, k), the most similar first."""

    indices: Array
    scores: Array


def nearest(
    graphs: Graphs | Iterable[Graphs],
    others: Graphs | Iterable[Graphs] | None = None,
    measure: str = "value",
    *,
    k: int = 1,
    rank_weights: Any = None,
    n_jobs: int | None = None,
) -> Neighbors:
    """Find each graph's ``k`` most similar ``others``, without holding all pairs in memory.

    Without ``others``, searches the graphs themselves, and no graph is its own neighbour. Ties
    go to the earlier row. The options are those of :func:`similarity`, and
    ``n_jobs`` threads.

    Examples
    --------
    >>> from ngraph import GraphSet
    >>> nearest(GraphSet.from_texts(["banana", "harbour", "bananas", "arbour"])).indices.tolist()
    [[2], [3], [0], [1]]
    """
    queries = as_graphs(graphs)
    queries, targets = align(queries, queries if others is None else as_graphs(others))
    n_candidates = targets.n_graphs - (others is None)
    k = check_integer(f"With {max(n_candidates, 0)} graphs to choose from, k", k, 1, n_candidates)
    if queries.n_graphs * k > MAX_DENSE_CELLS:
        raise InputError(f"More than {MAX_DENSE_CELLS:,} neighbours in all; lower k.")
    index = SimilarityIndex(targets, Measure(measure, queries.params, rank_weights), n_jobs)
    result = Neighbors(np.empty((queries.n_graphs, k), np.int64), np.empty((queries.n_graphs, k)))

    def fill(first: _Tile) -> None:
        rows, scores = (
            np.empty((first.index.n_rows, 0), np.int64),
            np.empty((first.index.n_rows, 0)),
        )
        for second in index.tiles:
            block = index.compare(first, second)
            if first is second:
                np.fill_diagonal(block, -1)
            numbers = np.broadcast_to(np.arange(second.rows.start, second.rows.stop), block.shape)
            rows, scores = _keep_best(np.hstack([rows, numbers]), np.hstack([scores, block]), k)
        order = np.argsort(-scores, axis=1, kind="stable")
        result.indices[first.rows] = np.take_along_axis(rows, order, axis=1)
        result.scores[first.rows] = np.take_along_axis(scores, order, axis=1)

    if others is None:
        run_parallel(fill, index.tiles, n_jobs, shares_memory=True)
    else:
        index.map_tiles(fill, queries, None, n_jobs)
    return result


def _keep_best(rows: Array, scores: Array, k: int) -> tuple[Array, Array]:
    """The k highest scores of each line, still in their order; of equals, the first."""
    if scores.shape[1] <= k:
        return rows, scores
    cutoff = np.partition(scores, -k, axis=1)[:, -k, None]
    keep, is_tied = scores > cutoff, scores == cutoff
    keep |= is_tied & (is_tied.cumsum(axis=1) <= k - keep.sum(axis=1, keepdims=True))
    return rows[keep].reshape(-1, k), scores[keep].reshape(-1, k)
