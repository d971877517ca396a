"""The extraction kernel: a chunk of symbols -> edge weights.

Every pair of neighbouring n-grams becomes one integer, (source, target, piece). After one sort,
equal pairs lie together, and the length of each run is a weight.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csc_array, csr_array

from ..params import GraphParams
from ..text.analyzers import encode
from ..utils.arrays import (
    KEY_BITS,
    Array,
    bits_for,
    concatenated_ranges,
    lengths_of,
    number_keys,
    offsets_of,
    run_offsets,
)
from ..utils.sparse import canonical, full_row
from ..vocab import RankTable, Vocabulary, symbol_dtype
from .chunks import Chunk

_NO_PAIR = np.iinfo(np.int64).max
_CACHED_KEYS = 1 << 15  # steps on this many keys stay within the processor's cache


def extract(chunk: Chunk, params: GraphParams) -> tuple[csr_array, Vocabulary]:
    """Return a chunk's weights, pieces x edges, over a vocabulary of its own."""
    entries, vocabulary = count_entries(chunk, params)
    return _by_row(*entries, n_rows=len(chunk.pieces) * len(params.rings)), vocabulary


def count_entries(chunk: Chunk, params: GraphParams) -> tuple[list[Array], Vocabulary]:
    """:func:`extract` as plain arrays: the entries per edge, then each entry's row and weight."""
    alphabet, symbols = encode(chunk.pieces, params)
    lengths = lengths_of(chunk.pieces)
    n_rows = len(lengths) * len(params.rings)
    pieces = np.arange(0, n_rows, len(params.rings)).repeat(lengths)  # each one's first row
    tables, entries_by_rank = [], []
    for rank, gram_ids, n_grams in _number_ngrams(symbols, len(alphabet), params):
        positions, room = _gram_positions(chunk, lengths, rank, params)
        grams, vertices = _vertices(symbols, gram_ids, n_grams, positions, rank)
        sources, targets, *entries = _count_window(vertices, pieces.take(positions), room, params)
        tables.append(RankTable(grams.astype(symbol_dtype(len(alphabet))), sources, targets))
        entries_by_rank.append(entries)
    if len(tables) > 1:
        entries = [np.concatenate(each) for each in zip(*entries_by_rank, strict=True)]
    return entries, Vocabulary(params, alphabet, tables)


def _number_ngrams(
    symbols: Array, n_symbols: int, params: GraphParams
) -> Iterator[tuple[int, Array, int]]:
    """Yield each rank, the sorted id of the n-gram at every position, and the number of ids."""
    following = np.concatenate([symbols, np.zeros(params.lmax, np.int64)])
    ids, bound = symbols, n_symbols
    for rank in range(1, params.lmax + 1):
        if rank > 1:
            ids = ids * n_symbols + following[rank - 1 : rank - 1 + len(symbols)]
            bound *= n_symbols
        would_overflow = bits_for(bound * n_symbols) + bits_for(len(symbols)) > KEY_BITS
        if rank >= params.lmin or would_overflow:
            distinct, ids = number_keys(ids)
            bound = len(distinct)
        if rank >= params.lmin:
            yield rank, ids, bound


def _gram_positions(
    chunk: Chunk, lengths: Array, rank: int, params: GraphParams
) -> tuple[Array, Array]:
    """Where the n-grams that have a neighbour start, and how many follow each in its piece."""
    spare_padding = params.padding(params.lmax) - params.padding(rank)
    head = max(spare_padding - chunk.before, 0)
    tail = max(spare_padding - chunk.after, 0)
    counts = lengths - head - tail - rank + 1
    counts[counts < 2] = 0
    positions = concatenated_ranges(offsets_of(lengths)[:-1] + head, counts)
    room = (counts.cumsum() - 1).repeat(counts) - np.arange(len(positions))
    if chunk.owned is not None:
        room[positions >= chunk.owned] = 0
    return positions, room


def _vertices(
    symbols: Array, gram_ids: Array, n_grams: int, positions: Array, rank: int
) -> tuple[Array, Array]:
    """The distinct n-grams at these positions, as rows of symbols, and each position's row."""
    ids = gram_ids.take(positions)
    example = np.full(n_grams, -1)
    example[ids] = positions
    is_used = example >= 0  # the others straddle two documents
    grams = symbols.take(np.add.outer(example[is_used], np.arange(rank)))
    return grams, (is_used.cumsum() - 1).take(ids)


def _count_window(
    vertices: Array, pieces: Array, room: Array, params: GraphParams
) -> tuple[Array, Array, Array, Array, Array]:
    """Return sources, targets and entries per edge, then each entry's piece and weight."""
    vertex_bits = bits_for(vertices.max(initial=0) + 1)
    piece_bits = bits_for(pieces.max(initial=0) + len(params.rings))
    as_source = (vertices << (vertex_bits + piece_bits)) | pieces
    reach = min(params.reach, int(room.max(initial=0)))
    keys = _pair_keys(as_source, vertices << piece_bits, reach, params.symmetric)
    del as_source
    for distance in params.rings[:-1]:
        keys[distance:] += 1  # pairs further apart go to the next row
    if params.window == "gauss":
        entries, weights = _sum_gaussian(keys, room, params.dwin)
    else:
        entries, weights = _run_lengths(_sort_pairs(keys, room))
    del keys
    return _group_by_edge(entries, weights, vertex_bits, piece_bits, params.symmetric)


def count_pairs(
    sources: Array, targets: Array, rows: Array, n_rows: int, *, symmetric: bool
) -> tuple[Array, Array, csr_array]:
    """The kernel for any neighbourhood: each listed pair of vertices adds 1 in its row.

    Returns the sources and targets of the distinct edges, sorted, and the weights, rows x edges.
    """
    if symmetric:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    vertex_bits = bits_for(max(sources.max(initial=0), targets.max(initial=0)) + 1)
    row_bits = bits_for(n_rows)
    if 2 * vertex_bits + row_bits > KEY_BITS:
        raise ValueError("Too many vertices and rows for one chunk.")
    keys = ((sources.astype(np.int64) << vertex_bits | targets) << row_bits) | rows
    keys.sort()
    sources, targets, *entries = _group_by_edge(
        *_run_lengths(keys), vertex_bits, row_bits, symmetric
    )
    return sources, targets, _by_row(*entries, n_rows=n_rows)


def _run_lengths(keys: Array) -> tuple[Array, Array]:
    runs = run_offsets(keys)
    return keys.take(runs[:-1]), np.subtract(runs[1:], runs[:-1], dtype=np.int32)


def _by_row(counts: Array, rows: Array, weights: Array, *, n_rows: int) -> csr_array:
    if n_rows == 1:
        return full_row(weights)
    column_starts = offsets_of(counts).astype(np.int32)
    return canonical(csc_array((weights, rows, column_starts), shape=(n_rows, len(counts))))


def _group_by_edge(
    entries: Array, weights: Array, vertex_bits: int, piece_bits: int, symmetric: bool
) -> tuple[Array, Array, Array, Array, Array]:
    """Unpack sorted, distinct (source, target, piece) keys."""
    rows = entries.astype(np.int32)
    rows &= (1 << piece_bits) - 1
    entries >>= piece_bits
    runs = run_offsets(entries)
    edges, counts = entries.take(runs[:-1]), runs[1:] - runs[:-1]
    sources = (edges >> vertex_bits).astype(np.int32)
    targets = (edges & ((1 << vertex_bits) - 1)).astype(np.int32)
    # A self-loop receives the amounts of both directions.
    if symmetric and len(loops := np.flatnonzero(sources == targets)):
        weights[concatenated_ranges(runs[loops], counts[loops])] *= 2
    if weights.dtype.kind != "f":  # chunks wait in memory until all are done
        weights = weights.astype(np.min_scalar_type(weights.max(initial=0)))
    return sources, targets, counts, rows, weights


def _pair_keys(as_source: Array, as_target: Array, reach: int, symmetric: bool) -> Array:
    """Join each n-gram's half of a key with its neighbours'; row d - 1 holds distance d."""

    def ahead(values: Array) -> Array:
        padded = np.concatenate([values[1:], np.zeros(reach + 1, np.int64)])
        return np.ndarray((reach, len(values)), np.int64, padded, strides=2 * padded.strides)

    later_sources, later_targets = ahead(as_source), ahead(as_target)
    keys = np.empty((reach, len(as_source)), np.int64)
    step = _CACHED_KEYS // max(reach, 1)
    for start in range(0, len(as_source), step):
        span = slice(start, start + step)
        slab = np.bitwise_or(as_source[span], later_targets[:, span], out=keys[:, span])
        if symmetric:
            np.minimum(slab, later_sources[:, span] | as_target[span], out=slab)
    return keys


def _sort_pairs(keys: Array, room: Array) -> Array:
    """Sort the keys in place, and leave out the pairs that run past the end of a piece."""
    near_end = (room < len(keys)).nonzero()[0]
    is_outside = np.arange(len(keys))[:, None] >= room.take(near_end)
    keys[:, near_end] = np.where(is_outside, _NO_PAIR, keys.take(near_end, axis=1))
    flat = keys.reshape(-1)
    flat.sort()
    return flat[: len(flat) - np.count_nonzero(is_outside)]


def _sum_gaussian(keys: Array, room: Array, dwin: int) -> tuple[Array, Array]:
    """Sort with the distance in the low bits, so that amounts always add in the same order."""
    steps = np.arange(len(keys))
    amounts = np.exp(-((steps + 1.0) ** 2) / (2 * dwin**2))
    distance_bits = bits_for(len(steps))
    keys <<= distance_bits
    keys |= steps[:, None]
    keys = _sort_pairs(keys, room)
    pair_amounts = amounts.take(keys & ((1 << distance_bits) - 1))
    keys >>= distance_bits
    starts = run_offsets(keys)[:-1]
    return keys.take(starts), np.add.reduceat(pair_amounts, starts)
