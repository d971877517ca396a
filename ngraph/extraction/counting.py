"""Counting a chunk's edges: list the pairs of neighbours, give each a column, and add them up."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..kernels.compiling import NO_INDEX
from ..kernels.entries import Rows, sum_entries
from ..kernels.neighbors import list_pairs
from ..kernels.ngrams import NGramTable
from ..params import GraphParams
from ..utils.arrays import Array, read_only
from ..utils.sparse import as_csr
from ..vocab import Vocabulary
from .chunks import Chunk, most_positions

# Called with a rank's index, its pairs, their kinds, and an array to fill with their columns.
# Returns a bound on the columns so far.
FindColumns = Callable[[int, Array, Array, Array], int]
# Adding the halves of a long document is slow, so its pieces are larger than chunks.
_CHUNKS_AT_ONCE = 32


class Span(NamedTuple):
    """Whole documents, or a part of a long one: the pairs that start before position ``limit``."""

    offsets: Array
    limit: int
    origin: int  # where the first document starts

    @classmethod
    def whole(cls, offsets: Array) -> "Span":
        return cls(offsets, int(offsets[-1]), int(offsets[0]))

    def halves(self, params: GraphParams) -> list["Span"]:
        """None, unless it is too long for a list of its pairs. The cut follows from it alone."""
        start, stop = int(self.offsets[0]), int(self.offsets[-1])
        if len(self.offsets) != 2 or self.limit - start <= _CHUNKS_AT_ONCE * most_positions(params):
            return []
        middle = (start + self.limit) // 2
        first, second = [start, min(middle + params.reach, stop)], [middle, stop]
        return [Span(np.array(first), middle, self.origin), self._replace(offsets=np.array(second))]

    def list_pairs(self, vertices: Array, params: GraphParams) -> tuple[Array, Array, Array]:
        """Of one rank: the pairs, their rows, and their kinds, which :func:`_amounts` prices."""
        room = (self.limit - int(self.offsets[0])) * (params.reach + params.has_loops)
        pairs = np.empty(room, np.uint64)
        rows, kinds = np.empty(room, np.uint32), np.empty(room, np.uint32)
        # A loop on the padding would be an edge that every text has.
        loop_margin, is_gaussian = params.pad if params.has_loops else -1, params.window == "gauss"
        window: Any = params.reach, int(loop_margin), params.opening, params.symmetric, is_gaussian
        span: Any = vertices, self.offsets, self.origin, self.limit, *window, pairs, rows, kinds
        count = list_pairs(*span)
        return pairs[:count], rows[:count], kinds[:count]


def count_edges(
    vertices: Sequence[Array], span: Span, params: GraphParams, find: FindColumns, dtype: Any
) -> Rows:
    """A row of weights for each document. ``vertices`` has an array for each rank."""
    if halves := span.halves(params):
        first, second = (count_edges(vertices, each, params, find, np.float64) for each in halves)
        total = as_csr(first._replace(shape=second.shape)) + as_csr(second)
        indices, indptr = total.indices.astype(np.uint32), total.indptr.astype(np.int64)
        return Rows(total.data.astype(dtype, copy=False), indices, indptr, second.shape)
    by_rank = []
    for index, own in enumerate(vertices):
        pairs, rows, kinds = span.list_pairs(own, params)
        columns = np.empty(len(pairs), np.uint32)
        n_columns = find(index, pairs, kinds, columns)
        by_rank.append((rows, columns, kinds))
    if len(by_rank) > 1:
        rows, columns, kinds = map(np.concatenate, zip(*by_rank, strict=True))
    amounts = _amounts(params.window, params.dwin, params.reach)
    return sum_entries(rows, columns, kinds, amounts, (len(span.offsets) - 1, n_columns), dtype)


def count_on_vocabulary(chunk: Chunk, vocabulary: Vocabulary) -> tuple[Rows, tuple[Array, Array]]:
    """A chunk's graphs on the vocabulary's columns, after which come those of its unknown edges.

    Also returns, for each of those further columns, its rank's index and its number of arcs.
    """
    params, symbols = vocabulary.params, chunk.symbols
    if chunk.alphabet:
        symbols = vocabulary._codes_of(chunk.alphabet).take(symbols)
    vertices, firsts = [], [0]
    for known in vocabulary._look_up_tables.ngrams:
        vertices.append(own := chunk.blank_vertices(known.rank, params))
        known.find(symbols, own)
        missing, n_vertices = (own == NO_INDEX).nonzero()[0], known.size
        if len(missing):
            others = NGramTable(known.rank)
            ngrams = symbols.take(missing[:, None] + np.arange(known.rank))
            own[missing] = others.number(ngrams, known.size)
            n_vertices += others.size
        firsts.append(firsts[-1] + n_vertices)
    unknown = NGramTable(2)  # an edge is a 2-gram of vertices

    def find_columns(rank_index: int, pairs: Array, kinds: Array, columns: Array) -> int:
        vocabulary._look_up_tables.find_edges(rank_index, pairs, columns)
        if len(missing := (columns == NO_INDEX).nonzero()[0]):
            # With each rank's first vertex added, no two ranks share an edge.
            ends = pairs.take(missing).view(np.uint32) + np.uint32(firsts[rank_index])
            columns[missing] = unknown.number(ends.reshape(-1, 2), len(vocabulary))
        return len(vocabulary) + unknown.size

    rows = count_edges(vertices, Span.whole(chunk.offsets), params, find_columns, np.float64)
    sources, targets = unknown.ngrams.T
    rank_indices = np.array(firsts[1:-1], np.uint32).searchsorted(sources, side="right")
    return rows, (rank_indices, ((sources != targets) & params.symmetric) + np.uint32(1))


@lru_cache
def _amounts(window: str, dwin: int, reach: int) -> Array:
    """What each kind of pair adds. A self-loop receives the amounts of both directions."""
    if window == "leading":
        return read_only(np.array([1.0, 2, 3]))
    distances = np.arange(1.0, reach + 1)
    by_distance = np.exp(-(distances**2) / (2 * dwin**2)) if window == "gauss" else np.ones(1)
    return read_only(np.outer(by_distance, [1, 2]).reshape(-1))
