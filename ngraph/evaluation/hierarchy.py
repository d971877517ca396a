"""Hierarchical proximity graphs: graphs of n-grams, of their neighbourhoods, and so on upwards.

Level 1 rewrites a text as the ids of its n-grams. Each sliding window of l + 1 symbols of level
l is a small symmetric graph, and equal graphs get one symbol of level l + 1. Every level's text
then has a proximity graph of its own.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Self

import numpy as np

from ..graphs import GraphSet
from ..measures import pairwise_similarity
from ..overlap.grouped import Pairing, grouped_similarity
from ..params import GraphParams
from ..text.analyzers import add_padding, analyze, encode, join_ngrams
from ..text.documents import check_documents
from ..utils.arrays import Array, concatenated_ranges, number_keys, offsets_of
from ..utils.checks import check_integer

MAX_LEVELS = 8


@dataclass(frozen=True, eq=False, repr=False)
class Level:
    """One level of a hierarchy.

    Attributes
    ----------
    texts : list of ndarray
        Each text, as this level's symbols.
    index : ndarray of shape (n_symbols, window)
        What each symbol stands for: an n-gram at level 1 (then of shape (n_symbols,)), and above
        that one of the windows of lower symbols that have its graph.
    graphs : GraphSet
        The proximity graph of each text.
    """

    texts: list[Array]
    index: Array
    graphs: GraphSet

    def __repr__(self) -> str:
        return f"<Level: {len(self.index):,} symbols, {self.graphs.shape[1]:,} edges>"


@dataclass(frozen=True, eq=False)
class HierarchicalGraphs:
    """The hierarchical proximity graphs of some texts, over one index of symbols.

    Similarity is the mean of the levels' ``value``. Level l weighs l(l + 1)/2, and a level that
    is empty in both texts is skipped. It does not depend on the other texts.

    Examples
    --------
    >>> hierarchy = HierarchicalGraphs.from_texts(["abcdabde"], lmin=2, stride=2)
    >>> hierarchy.levels[0].index.tolist()
    ['ab', 'cd', 'de']
    >>> [level.texts[0].tolist() for level in hierarchy.levels]
    [[0, 1, 0, 2], [0, 0, 1], [0]]
    """

    levels: tuple[Level, ...]

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[Any],
        *,
        n_levels: int = 3,
        stride: int = 1,
        n_jobs: int | None = None,
        **params: Any,
    ) -> Self:
        """Build the hierarchies of all the texts that are to be compared.

        Parameters
        ----------
        texts : iterable of str, or of sequences for ``analyzer="sequence"``
        n_levels : int, default=3
            At most 8.
        stride : int, default=1
            How far apart the n-grams start. ``stride=lmin`` cuts the text as the slides do; one
            inserted character then changes all that follows it.
        n_jobs, **params
            As in :class:`~ngraph.NGramGraphTransformer`. The n-grams have the rank ``lmin``.
        """
        checked = GraphParams.check(**params)
        return cls.build(
            check_documents(texts, checked.analyzer), checked, n_levels, stride, n_jobs
        )

    @classmethod
    def build(
        cls,
        texts: list[Any],
        params: GraphParams,
        n_levels: int = 3,
        stride: int = 1,
        n_jobs: int | None = None,
    ) -> Self:
        """:meth:`from_texts`, for texts and graph parameters that are already checked."""
        n_levels = check_integer("n_levels", n_levels, 1, MAX_LEVELS)
        stride = check_integer("stride", stride, 1)
        params = replace(params, lmax=params.lmin)
        pieces = [add_padding(analyze(text, params), params) for text in texts]
        alphabet, symbols = encode(pieces, params)
        lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
        levels = []
        for level in range(1, n_levels + 1):
            width = params.lmin if level == 1 else level
            starts, lengths = _window_starts(lengths, width, stride if level == 1 else 1)
            windows = symbols[starts[:, None] + np.arange(width)]
            symbols = _number_rows(windows if level == 1 else _edge_lists(windows, params.dwin))
            index = windows[np.unique(symbols, return_index=True)[1]]
            if level == 1:
                spelled = np.fromiter(alphabet, object, len(alphabet))[index].tolist()
                index = np.fromiter(join_ngrams(spelled, params), object, len(index))
            rewritten = np.split(symbols, offsets_of(lengths)[1:])[:-1]
            levels.append(Level(rewritten, index, _proximity_graphs(rewritten, params, n_jobs)))
        return cls(tuple(levels))

    def __len__(self) -> int:
        return len(self.levels[0].texts)

    def similarity(self, first: Any, second: Any) -> Any:
        """Compare two texts given by position, or two equally long lists of them pair by pair."""
        rows, partners = np.broadcast_arrays(*map(np.arange(len(self)).take, (first, second)))
        scores = self.grouped_similarity(Pairing.listed(rows.ravel(), partners.ravel()))
        return scores.reshape(rows.shape) if rows.ndim else float(scores[0])

    def pairwise_similarity(self) -> Array:
        """Compare every text with every text."""
        rows = np.arange(len(self))
        return self._combine(pairwise_similarity, rows[:, None], rows)

    def grouped_similarity(self, pairing: Pairing) -> Array:
        """Compare each pair of a :class:`~ngraph.overlap.grouped.Pairing`."""

        def compare(graphs: GraphSet) -> Array:
            return grouped_similarity(graphs, graphs, pairing, "value")[0]

        return self._combine(compare, pairing.first, pairing.second)

    def _combine(self, compare: Callable[[GraphSet], Array], first: Array, second: Array) -> Array:
        total: Any = 0.0
        weights: Any = 0
        for number, level in enumerate(self.levels, 1):
            weight, has_arcs = number * (number + 1) // 2, level.graphs.sizes[:, 0] > 0
            total += weight * compare(level.graphs)
            weights += weight * (has_arcs[first] | has_arcs[second])
        return np.asarray(total / np.maximum(weights, 1))


def _window_starts(lengths: Array, width: int, stride: int) -> tuple[Array, Array]:
    """Where the whole windows of consecutive texts start, and how many each text has."""
    counts = np.maximum((lengths - width) // stride + 1, 0)
    within = concatenated_ranges(np.zeros_like(counts), counts) * stride
    return np.repeat(offsets_of(lengths)[:-1], counts) + within, counts


def _edge_lists(windows: Array, dwin: int) -> Array:
    """Each window's pairs of neighbours, sorted: equal exactly where the graphs are equal."""
    near = [(i, j) for i, j in combinations(range(windows.shape[1]), 2) if j - i <= dwin]
    earlier, later = (windows[:, list(places)] for places in zip(*near, strict=True))
    pairs = np.minimum(earlier, later) * (windows.max(initial=0) + 1) + np.maximum(earlier, later)
    return np.asarray(np.sort(pairs, axis=1))


def _number_rows(rows: Array) -> Array:
    """Number the distinct rows in sorted order."""
    ids = np.zeros(len(rows), np.int64)
    for column in rows.T:
        distinct, places = number_keys(column)
        ids = number_keys(ids * len(distinct) + places)[1]
    return ids


def _proximity_graphs(texts: list[Array], params: GraphParams, n_jobs: int | None) -> GraphSet:
    # Upper levels run out of symbols as a matter of course, which deserves no warning.
    long_enough = [text if len(text) > 1 else text[:0] for text in texts]
    options = {"lmin": 1, "dwin": params.dwin, "window": params.window, "analyzer": "sequence"}
    return GraphSet.from_texts(long_enough, n_jobs=n_jobs, **options)
