"""Hierarchical proximity graphs: graphs of n-grams, of their neighbourhoods, and so on upwards.

Level 1 rewrites a text as the ids of its n-grams. Each sliding window of l + 1 symbols of level
l is a small symmetric graph, and equal graphs get one symbol of level l + 1. Every level's text
then has a proximity graph of its own.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Self, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from ..graphs import GraphSet, build_quietly
from ..measures import pairwise_similarity
from ..overlap.grouped import Pairing, grouped_similarity
from ..params import Document, GraphOptions, GraphParams
from ..text.analyzers import add_padding, analyze, encode, join_ngrams
from ..text.documents import check_documents
from ..utils.arrays import Array, concatenated_ranges, number_rows, offsets_of
from ..utils.checks import check_integer

MAX_LEVELS = 8
_Position = int | np.integer[Any]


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

    References
    ----------
    G. Giannakopoulos (2010). Merging the Meaning: An N-gram Graph Approach.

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
        texts: Iterable[Document],
        *,
        n_levels: int = 3,
        stride: int = 1,
        n_jobs: int | None = None,
        **params: Unpack[GraphOptions],
    ) -> Self:
        """Build the hierarchies of all the texts that are to be compared.

        Parameters
        ----------
        texts : iterable of str, or of sequences for ``analyzer="sequence"``
        n_levels : int, default=3
            At most 8.
        stride : int, default=1
            How far apart the n-grams start. ``stride=lmin`` cuts the text as published; one
            inserted character then changes all that follows it.
        n_jobs, **params
            As in :class:`~ngraph.NGramGraphTransformer`. The n-grams have the rank ``lmin``.

        Returns
        -------
        HierarchicalGraphs
        """
        checked = GraphParams.check(**params)
        checked = replace(checked, lmax=checked.lmin)
        n_levels = check_integer("n_levels", n_levels, 1, MAX_LEVELS)
        stride = check_integer("stride", stride, 1)
        documents = check_documents(texts, checked.analyzer)
        pieces = [add_padding(analyze(text, checked), checked) for text in documents]
        alphabet, symbols = encode(pieces, checked)
        of_symbols = GraphParams(1, 1, checked.dwin, checked.window, analyzer="sequence")
        lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
        levels = []
        for level in range(1, n_levels + 1):
            width = checked.lmin if level == 1 else level
            starts, lengths = _window_starts(lengths, width, stride if level == 1 else 1)
            windows = symbols[starts[:, None] + np.arange(width)]
            symbols = number_rows(windows if level == 1 else _edge_lists(windows, checked.dwin))[1]
            index = windows[np.unique(symbols, return_index=True)[1]]
            if level == 1:
                spelled = np.fromiter(alphabet, object, len(alphabet))[index].tolist()
                index = np.fromiter(join_ngrams(spelled, checked), object, len(index))
            rewritten = np.split(symbols, offsets_of(lengths)[1:])[:-1]
            # Upper levels run out of symbols as a matter of course, which deserves no warning.
            graphs = build_quietly(rewritten, of_symbols, n_jobs)
            levels.append(Level(rewritten, index, graphs))
        return cls(tuple(levels))

    def __len__(self) -> int:
        return len(self.levels[0].texts)

    @overload
    def similarity(self, first: _Position, second: _Position) -> float: ...  # type: ignore[overload-overlap, unused-ignore]
    @overload
    def similarity(self, first: ArrayLike, second: ArrayLike) -> Array: ...
    def similarity(self, first: Any, second: Any) -> float | Array:
        """The similarity of two texts, or of several pairs.

        Parameters
        ----------
        first, second : int or array-like of int
            Positions among the texts. Two lists are compared pair by pair.

        Returns
        -------
        float or ndarray
            A float for two integers.
        """
        rows, partners = np.broadcast_arrays(*map(np.arange(len(self)).take, (first, second)))
        scores = self.grouped_similarity(Pairing.listed(rows.ravel(), partners.ravel()))
        return scores.reshape(rows.shape) if rows.ndim else float(scores[0])

    def pairwise_similarity(self) -> Array:
        """The similarity of every text with every text.

        Returns
        -------
        ndarray of shape (n_texts, n_texts)
        """
        rows = np.arange(len(self))
        return self._combine(pairwise_similarity, rows[:, None], rows)

    def grouped_similarity(self, pairing: Pairing) -> Array:
        """The similarity of texts with groups of others, such as their references.

        Parameters
        ----------
        pairing : ngraph.overlap.grouped.Pairing

        Returns
        -------
        ndarray of shape (n_pairs,)
        """
        return self._combine(
            lambda g: grouped_similarity(g, g, pairing, "value")[0], pairing.first, pairing.second
        )

    def _combine(self, compare: Callable[[GraphSet], Array], first: Array, second: Array) -> Array:
        total, weights = np.zeros((2, *np.broadcast_shapes(first.shape, second.shape)))
        for number, level in enumerate(self.levels, 1):
            weight, has_arcs = number * (number + 1) // 2, level.graphs.sizes[:, 0] > 0
            total += weight * compare(level.graphs)
            weights += weight * (has_arcs[first] | has_arcs[second])
        return total / np.maximum(weights, 1)


def _window_starts(lengths: Array, width: int, stride: int) -> tuple[Array, Array]:
    """Where the whole windows of consecutive texts start, and how many each text has."""
    counts = np.maximum((lengths - width) // stride + 1, 0)
    within = concatenated_ranges(np.zeros_like(counts), counts) * stride
    return np.repeat(offsets_of(lengths)[:-1], counts) + within, counts


def _edge_lists(windows: Array, dwin: int) -> Array:
    """Each window's pairs of neighbours, sorted: equal exactly where the graphs are equal."""
    near = [(i, j) for i, j in combinations(range(windows.shape[1]), 2) if j - i <= dwin]
    earlier, later = (windows[:, list(ends)] for ends in zip(*near, strict=True))
    pairs = np.minimum(earlier, later) * (windows.max(initial=0) + 1) + np.maximum(earlier, later)
    return np.sort(pairs, axis=1)
