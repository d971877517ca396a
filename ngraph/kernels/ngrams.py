"""Numbering n-grams: from the symbols of some texts to the vertex at each position."""

import numpy as np

from .compiling import NO_INDEX, Array, Indices, Offsets, Writable, inlined, kernel
from .machine import ahead, prefetch

GAP = NO_INDEX - 1  # in place of a vertex, where no n-gram starts

_MULTIPLIER = np.uint32(0x9E3779B1)
_HASHED_AT_ONCE = 1 << 10
_FIRST_ROOM = 1 << 15


class NGramTable:
    """A growing hash table that numbers n-grams from 0, in the order in which they come."""

    def __init__(self, rank: int):
        self.rank, self.size = rank, 0
        self._slots = self._ngrams = np.zeros(0, np.uint32)

    @property
    def ngrams(self) -> Array:
        """A row of symbols for each number."""
        return self._ngrams[: self.size * self.rank].reshape(-1, self.rank)

    def find(self, symbols: Array, numbers: Array, step: int = 1) -> None:
        """Where ``numbers[i]`` is NO_INDEX, look up the n-gram that starts at ``i * step``."""
        if self.size:
            self._fill_in(symbols, numbers, step, may_add=False)

    def add(self, symbols: Array, numbers: Array, step: int = 1) -> None:
        """As :meth:`find`, but new n-grams join the table."""
        self._reserve(min(len(numbers), _FIRST_ROOM))
        while (n_done := self._fill_in(symbols, numbers, step, may_add=True)) < len(numbers):
            symbols, numbers = symbols[n_done * step :], numbers[n_done:]
            self._reserve(4 * self.size)

    def number(self, ngrams: Array, first: int = 0) -> Array:
        """Add n-grams, one a row, that are mostly new. Returns ``first`` + their numbers."""
        self._reserve(self.size + len(ngrams))
        numbers = np.full(len(ngrams), NO_INDEX, np.uint32)
        self._fill_in(ngrams.reshape(-1), numbers, self.rank, may_add=True)
        numbers += np.uint32(first)
        return numbers

    def _reserve(self, room: int) -> None:
        if room * self.rank > len(self._ngrams) or not len(self._slots):
            # At most half of the slots are filled, so the first that is tried is usually right.
            ngrams, self.size, n_slots = self.ngrams, 0, 2 << max(room - 1, 1).bit_length()
            self._slots = np.zeros(n_slots, np.uint32)
            self._ngrams = np.empty(n_slots // 2 * self.rank, np.uint32)
            if len(ngrams):
                self.number(ngrams)

    def _fill_in(self, symbols: Array, numbers: Array, step: int, may_add: bool) -> int:
        table = self.rank, self._slots, self._ngrams, self.size
        scratch = np.empty(_HASHED_AT_ONCE, np.uint32)
        n_done, self.size = _number(symbols, step, *table, may_add, scratch, numbers)
        return n_done


@inlined
def _hash_each(symbols: Array, step: int, rank: int, n_slots: int, hashes: Array) -> None:
    """A symbol at a time for all the n-grams, which compiles to vector instructions."""
    for i in range(len(hashes)):
        hashes[i] = 0
    for k in range(rank):
        for i in range(len(hashes)):
            mixed = np.uint32((hashes[i] + symbols[np.uint64(i * step + k)]) * _MULTIPLIER)
            hashes[i] = mixed ^ mixed >> np.uint32(15)
    for i in range(len(hashes)):
        hashes[i] &= np.uint32(n_slots - 1)


@inlined
def _are_equal(first: Array, i: int, second: Array, j: int, rank: int) -> bool:
    for k in range(rank):  # noqa: SIM110, as Numba has no generator expressions
        if first[np.uint64(i + k)] != second[np.uint64(j + k)]:
            return False
    return True


@kernel
def _number(
    symbols: Indices,
    step: int,
    rank: int,
    slots: Writable[Indices],
    ngrams: Writable[Indices],
    size: int,
    may_add: bool,
    scratch: Writable[Indices],
    numbers: Writable[Indices],
) -> tuple[int, int]:
    """Fill in the ``numbers`` that are NO_INDEX, each of which has a whole n-gram in ``symbols``.

    ``ngrams`` holds ``size`` n-grams end to end. ``slots`` is a power of two long, and holds an
    n-gram's number + 1, or 0 if it is empty. It has more slots than ``ngrams`` has room, or a
    search would never end. Stops when ``ngrams`` is full, and returns how many of the numbers are
    done, and the new size.
    """
    n_whole = min(len(numbers), (len(symbols) - rank) // step + 1)
    for start in range(0, n_whole, len(scratch)):
        hashes = scratch[: n_whole - start]
        _hash_each(symbols[start * step :], step, rank, len(slots), hashes)
        for j in range(len(hashes)):
            prefetch(slots, ahead(hashes, j))
            prefetch(ngrams, (slots[hashes[np.uint64(min(j + 12, len(hashes) - 1))]] - 1) * rank)
            i, slot = np.uint64(start + j), np.uint64(hashes[j])
            if numbers[i] != NO_INDEX:
                continue
            position = (start + j) * step
            while slots[slot] and not _are_equal(
                symbols, position, ngrams, (slots[slot] - 1) * rank, rank
            ):
                slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
            if not slots[slot]:
                if not may_add:
                    continue
                if size * rank == len(ngrams):
                    return start + j, size
                for k in range(rank):
                    ngrams[np.uint64(size * rank + k)] = symbols[np.uint64(position + k)]
                size += 1
                slots[slot] = size
            numbers[i] = slots[slot] - 1
    return len(numbers), size


def blank_vertices(offsets: Array, head: int, tail: int) -> Array:
    """For each position of some texts, NO_INDEX if it needs a vertex, and otherwise GAP.

    No n-gram starts in the first ``head`` or the last ``tail`` positions of a text. A text's only
    n-gram has no neighbour, so it is no vertex.
    """
    vertices = np.empty(offsets[-1], np.uint32)
    _mark(offsets, head, tail, vertices)
    return vertices


@kernel
def _mark(offsets: Offsets, head: int, tail: int, vertices: Writable[Indices]) -> None:
    """``offsets`` rises from 0 to the length of ``vertices``."""
    for text in range(len(offsets) - 1):
        own = vertices[offsets[text] : offsets[text + 1]]
        stop = len(own) - tail if len(own) - head - tail > 1 else 0
        for i in range(len(own)):
            own[i] = NO_INDEX if (head <= i) & (i < stop) else GAP


@kernel
def renumber(numbers: Writable[Indices], new_numbers: Indices) -> None:
    """Replace each number by its new one. Those that have none, such as GAP, stay."""
    for i in range(len(numbers)):
        if numbers[i] < len(new_numbers):
            numbers[i] = new_numbers[numbers[i]]


@kernel
def count_keys(keys: Indices, counts: Writable[Offsets]) -> None:
    """``numpy.bincount`` without its 64-bit copy, added to ``counts``, which has every key."""
    for i in range(len(keys)):
        counts[keys[i]] += 1
