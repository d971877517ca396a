"""Sorting, numbering and merging of integer keys.

NumPy's plain integer sort is vectorised and releases the GIL, and ``argsort`` is several times
slower. So wherever the bits allow, a key's position travels in its low bits.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence, Sized
from itertools import count, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
FloatArray = NDArray[np.float64]
Item = TypeVar("Item", bound=Hashable)

KEY_BITS = 63
_FEW_KEYS = 200  # looking these up takes less time than the further calls that would spare it
_SPARE_ROOM = 1.25


def bits_for(bound: int) -> int:
    """The bits that hold every number below ``bound``."""
    return max(int(bound) - 1, 0).bit_length()


def index_dtype(largest: int) -> type[np.signedinteger[Any]]:
    return np.int32 if largest < 2**31 else np.int64


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


class GrowingArray:
    """Collects arrays end to end. Room that is reserved but not yet filled takes no memory."""

    def __init__(self, dtype: DTypeLike, room: int = 0):
        self._room, self._size = np.empty(room, dtype), 0

    def append(self, values: Array, share: float = 0) -> None:
        """``share`` is about how much of the whole has come with these, if that is known."""
        size = self._size + len(values)
        if size > len(self._room):
            expected = _SPARE_ROOM * size / share if share else 2 * size
            filled, self._room = self._room[: self._size], np.empty(int(expected), self._room.dtype)
            self._room[: self._size] = filled
        self._room[self._size : size], self._size = values, size

    def finish(self) -> Array:
        self._room.resize(self._size, refcheck=False)  # no view of it is left
        return self._room


def comparable(scores: Array) -> Array:
    """Each row scaled and rounded, so that equal sums tie whatever the order of their terms."""
    largest = np.abs(scores).max(axis=-1, keepdims=True)
    return np.asarray(scores / np.where(largest > 0, largest, 1)).round(12)


def lengths_of(items: Sequence[Sized]) -> Array:
    return np.fromiter(map(len, items), np.int64, len(items))


def offsets_of(lengths: Array | Sequence[int]) -> Array:
    """Where consecutive segments start, and last of all where they end."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


def concatenated_ranges(starts: Array, lengths: Array) -> Array:
    """``range(start, start + length)`` for each pair, one after another."""
    offsets = offsets_of(lengths)
    positions: Array = (starts - offsets[:-1]).repeat(lengths)
    positions += np.arange(len(positions))
    return positions


def run_offsets(ordered: Array) -> Array:
    """Where each run of equal values starts, and last of all the length."""
    is_boundary = np.empty(len(ordered) + 1, bool)
    is_boundary[0] = is_boundary[-1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=is_boundary[1:-1])
    return is_boundary.nonzero()[0]


def bounded_slices(costs: Array, budget: int) -> list[slice]:
    """Consecutive slices whose costs add up to about ``budget`` each."""
    return [slice(*ends) for ends in pairwise(run_offsets(costs.cumsum() // budget).tolist())]


def sort_with_order(keys: Array) -> tuple[Array, Array]:
    """Return the sorted keys and their stable ``argsort``. Integer keys are not negative."""
    shift = bits_for(len(keys))
    if keys.dtype.kind not in "iu" or bits_for(int(keys.max(initial=0)) + 1) + shift > KEY_BITS:
        order = np.argsort(keys, kind="stable")
        return keys[order], order
    packed = np.left_shift(keys, shift, dtype=np.int64)
    packed |= np.arange(len(keys))
    packed.sort()
    order = packed & ((1 << shift) - 1)
    packed >>= shift
    return packed, order


def ranks_in_groups(groups: Array, scores: Array) -> Array:
    """Each score's rank among those of its group: 0 for the highest, the earlier of equals."""
    by_score = np.argsort(-scores, kind="stable")
    ordered, order = sort_with_order(groups[by_score])
    offsets = run_offsets(ordered)
    ranks = np.empty(len(groups), np.int64)
    ranks[by_score[order]] = np.arange(len(groups)) - np.repeat(offsets[:-1], np.diff(offsets))
    return ranks


def number_keys(keys: Array) -> tuple[Array, Array]:
    """Return the distinct keys, sorted, and each key's index among them."""
    if len(keys) <= _FEW_KEYS and keys.dtype == np.int64:
        ordered = np.sort(keys)
        distinct = ordered.take(run_offsets(ordered)[:-1])
        return distinct, distinct.searchsorted(keys)
    if keys.dtype.kind in "iu" and (bound := int(keys.max(initial=0)) + 1) <= 4 * len(keys):
        is_present = np.zeros(bound, bool)
        is_present[keys] = True
        distinct = np.flatnonzero(is_present)
        indices = np.empty(bound, np.int64)
        indices[distinct] = np.arange(len(distinct))
        return distinct, indices.take(keys)
    ordered, order = sort_with_order(keys)
    offsets = run_offsets(ordered)
    numbers = np.zeros(len(keys), index_dtype(len(keys)))
    numbers[offsets[1:-1]] = 1
    indices = np.empty(len(keys), np.int64)
    indices[order] = numbers.cumsum(out=numbers)
    return ordered.take(offsets[:-1]), indices


def number_rows(rows: Array) -> tuple[Array, Array]:
    """:func:`number_keys` for the rows of a 2-D array of integers, none of them negative."""
    indices = np.zeros(len(rows), np.int64)
    for column in rows.T:
        if bits_for(len(rows)) + bits_for(int(column.max(initial=0)) + 1) > KEY_BITS:
            column = number_keys(column)[1]
        indices = number_keys(indices * (int(column.max(initial=0)) + 1) + column)[1]
    examples = np.empty(indices.max(initial=-1) + 1, np.int64)
    examples[indices] = np.arange(len(rows))
    return rows[examples], indices


def number_as_seen(items: Iterable[Item]) -> tuple[list[Item], Array]:
    """Return the distinct items in order of first appearance, and each item's index among them."""
    numbers: defaultdict[Item, int] = defaultdict(count().__next__)
    indices = np.fromiter(map(numbers.__getitem__, items), np.int64)
    return list(numbers), indices


def find_sorted(table: Array, keys: Array) -> Array:
    """Each key's index in a sorted table without duplicates, or -1."""
    if not len(table):
        return np.full(len(keys), -1)
    indices = table.searchsorted(keys)
    indices[table.take(indices, mode="clip") != keys] = -1
    return indices


def merge_sorted(tables: Sequence[Array]) -> tuple[Array, list[Array]]:
    """Return the union of sorted tables, and for each table its keys' indices in the union."""
    union, indices = number_keys(np.concatenate(tables))
    indices = indices.astype(index_dtype(len(indices)), copy=False)
    return union, np.split(indices, offsets_of(lengths_of(tables))[1:-1])
