"""Which vertices are neighbours, in one text or anywhere in a corpus.

``vertices`` has the vertex at each position of some texts, or GAP. A text's vertices follow each
other without a GAP, and at least one GAP ends it.
"""

import numpy as np

from .compiling import Array, Indices, Keys, Offsets, Writable, inlined, kernel
from .machine import ahead, prefetch
from .ngrams import GAP

# A pair holds its source in its high half, and its target in its low half.
HALF, LOW_HALF = np.uint64(32), np.uint64(0xFFFFFFFF)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_MOST_RECENT_BITS = 19


@kernel
def list_pairs(
    vertices: Indices,
    offsets: Offsets,
    origin: int,
    limit: int,
    reach: int,
    loop_margin: int,
    opening: int,
    symmetric: bool,
    by_distance: bool,
    pairs: Writable[Keys],
    rows: Writable[Indices],
    kinds: Writable[Indices],
) -> int:
    """List each two neighbours of which the first stands before position ``limit``.

    Text t has the positions from ``offsets[t]`` to ``offsets[t + 1]``. A pair holds its source in
    its high half and its target in its low half. If symmetric, the lower vertex is the source.
    ``rows`` gets its text. ``kinds`` gets 1 for a symmetric self-loop and otherwise 0, plus, with
    ``by_distance``, twice the number of positions between the two. A pair whose source is among
    a text's first ``opening`` vertices gets 1 more, and in the first third of those 2 more. If the
    first text is the rest of a longer one, that starts at ``origin``. Unless ``loop_margin`` is
    negative, each vertex is also its own neighbour, but for that many at each end of a text.

    There must be room for a pair at every position and distance. Returns the number of pairs.
    """
    n_pairs = 0
    for text in range(len(offsets) - 1):
        start, stop = offsets[text], offsets[text + 1]
        while start < stop and vertices[start] == GAP:
            start += 1
        while start < stop and vertices[stop - 1] == GAP:
            stop -= 1
        head = start if text else origin
        while head < start and vertices[head] == GAP:
            head += 1
        for distance in range(0 if loop_margin >= 0 else 1, min(reach + 1, stop - start)):
            begin = start if distance else max(start, head + loop_margin)
            count = min(stop - (distance if distance else loop_margin), limit) - begin
            kind = 2 * (distance - 1) * by_distance
            for i in range(count):
                first = vertices[np.uint64(begin + i)]
                second = vertices[np.uint64(begin + i + distance)]
                source = min(first, second) if symmetric else first
                target = max(first, second) if symmetric else second
                pair = np.uint64(n_pairs + i)
                pairs[pair] = np.uint64(source) << HALF | np.uint64(target)
                rows[pair], kinds[pair] = text, kind + (symmetric & (first == second))
            for i in range(min(count, head + opening - begin)):
                kinds[np.uint64(n_pairs + i)] += 1 + (begin + i - head < opening // 3)
            n_pairs += max(count, 0)
    return n_pairs


class DistinctPairs:
    """Collects the distinct ones of many pairs, in memory that follows their number.

    A small table of recent pairs drops most repeats as they come, and a sort drops the rest.
    """

    def __init__(self, n_expected: int):
        bits = min(max(n_expected.bit_length() - 3, 1), _MOST_RECENT_BITS)
        self._recent = np.full(1 << bits, ~np.uint64(0))  # which is no pair
        self._kept, self._size = np.empty(min(n_expected, 32 << bits) + 1, np.uint64), 0

    def add(self, pairs: Array) -> None:
        if self._size + len(pairs) >= len(self._kept):
            kept = self.finish()
            if 2 * len(kept) + len(pairs) >= len(self._kept):
                self._kept = np.empty(4 * len(kept) + len(pairs) + 1, np.uint64)
                self._kept[: len(kept)] = kept
        self._size = _keep_new(pairs, self._recent, self._kept, self._size)

    def finish(self) -> Array:
        """The distinct pairs so far, sorted."""
        self._kept[: self._size].sort()
        self._size = drop_repeats(self._kept[: self._size])
        return self._kept[: self._size]


@inlined
def _slot(pair: np.uint64, n_slots: int) -> np.uint64:
    return pair * _MULTIPLIER >> np.uint64(64 - _MOST_RECENT_BITS) & np.uint64(n_slots - 1)


@kernel
def _keep_new(pairs: Keys, recent: Writable[Keys], kept: Writable[Keys], size: int) -> int:
    """Append the pairs that ``recent`` lacks to the ``size`` that are kept; return the new size.

    ``recent`` is a power of two long. ``kept`` has room for all the pairs.
    """
    for i in range(len(pairs)):
        prefetch(recent, _slot(ahead(pairs, i), len(recent)))
        pair = pairs[i]
        slot = _slot(pair, len(recent))
        kept[np.uint64(size)] = pair
        size += recent[slot] != pair  # a branch would often guess wrong
        recent[slot] = pair
    return size


@kernel
def drop_repeats(keys: Writable[Keys]) -> int:
    """Move the distinct ones of sorted keys to the front, and return their number."""
    size, previous = 0, ~np.uint64(0)
    for i in range(len(keys)):
        key = keys[i]
        keys[np.uint64(size)] = key
        size += (key != previous) | (i == 0)
        previous = key
    return size
