"""Looking up edges: from a pair of vertices to its column."""

import numpy as np

from .compiling import NO_INDEX, Array, Indices, Keys, Writable, inlined, kernel
from .machine import ahead, aligned_zeros, first_equal, load, prefetch
from .neighbors import HALF, LOW_HALF
from .ngrams import count_keys

_MULTIPLIER = np.uint64(0x9E3779B1)
_BUCKET = 4  # edges, which fill one vector


class EdgeTable:
    """Finds the number of an edge, given edges that are sorted by their source.

    Each source has a small hash table of its targets, at most half full. So the tables of the
    common n-grams stay in the cache. A bucket holds four targets + 1, where 0 is empty, and then
    the numbers of those edges. A full bucket overflows into the next one of its table.
    """

    def __init__(self, sources: Array, n_vertices: int):
        """An empty table with room for edges from these sources, which are below ``n_vertices``."""
        # The last table is empty, and stands for all the vertices that are not known.
        count_keys(sources, n_edges := np.zeros(n_vertices + 1, np.int64))
        n_buckets = 2 * n_edges // _BUCKET + 1
        self._starts = np.zeros(n_vertices + 2, np.uint32)  # each table's first bucket
        n_buckets.cumsum(out=self._starts[1:], dtype=np.uint32)
        self._slots = aligned_zeros(2 * _BUCKET * int(self._starts[-1]), np.uint32)

    def fill(self, sources: Array, targets: Array, first: int) -> None:
        """Enter the edges from number ``first`` on. Threads may, if they have different sources."""
        _fill(sources, targets, first, self._starts, self._slots)

    def find(self, pairs: Array, first: int, numbers: Array) -> None:
        """For each pair of ``list_pairs``: ``first`` + the number of its edge, or NO_INDEX."""
        _find(pairs, self._starts, self._slots, first, numbers)


@inlined
def _table_of(source: np.uint64, starts: Array) -> tuple[np.uint64, np.uint64]:
    own = min(source, np.uint64(len(starts) - 2))
    return np.uint64(starts[own]), np.uint64(starts[own + np.uint64(1)])


@inlined
def _first_bucket(source: np.uint64, target: np.uint64, starts: Array) -> np.uint32:
    start, stop = _table_of(source, starts)
    return np.uint32(start + ((target * _MULTIPLIER & LOW_HALF) * (stop - start) >> HALF))


@inlined
def _next_bucket(source: np.uint64, bucket: np.uint32, starts: Array) -> np.uint32:
    start, stop = _table_of(source, starts)
    return np.uint32(bucket + 1 if bucket + 1 < stop else start)


@kernel
def _fill(
    sources: Indices, targets: Indices, first: int, starts: Indices, slots: Writable[Indices]
) -> None:
    """Put each edge into its first bucket with room. ``starts`` was sized for these sources."""
    for edge in range(len(sources)):
        source, target = np.uint64(sources[edge]), np.uint64(targets[edge])
        bucket = _first_bucket(source, target, starts)
        while slots[2 * _BUCKET * bucket + _BUCKET - 1]:
            bucket = _next_bucket(source, bucket, starts)
        slot = start = 2 * _BUCKET * bucket
        for k in range(_BUCKET - 1):
            slot += slots[start + k] != 0
        slots[slot], slots[slot + _BUCKET] = target + np.uint64(1), first + edge


@kernel
def _find(
    pairs: Keys, starts: Indices, slots: Indices, first: int, numbers: Writable[Indices]
) -> None:
    """``numbers`` is as long as ``pairs``. At first it holds the buckets, to prefetch them."""
    for i in range(len(pairs)):
        numbers[i] = _first_bucket(pairs[i] >> HALF, pairs[i] & LOW_HALF, starts)
    for i in range(len(pairs)):
        prefetch(slots, 2 * _BUCKET * ahead(numbers, i))
        bucket, wanted = numbers[i], np.uint32(pairs[i] + np.uint64(1))
        while True:
            start = 2 * _BUCKET * bucket
            lane = np.uint32(first_equal(load(slots, start), wanted))
            if lane < _BUCKET:
                numbers[i] = first + slots[start + _BUCKET + lane]
                break
            if not slots[start + _BUCKET - 1]:
                numbers[i] = NO_INDEX
                break
            bucket = _next_bucket(pairs[i] >> HALF, bucket, starts)
