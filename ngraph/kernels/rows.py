"""Passes over the rows of a CSR matrix: counting, telling apart and weighting their entries.

``indptr`` never falls and stays within ``indices``, which is as long as ``data``. Every index lies
within the arrays that have an item for each column. ``rows`` lists some of the rows.
"""

from typing import Any

import numpy as np

from .compiling import NO_INDEX, Array, Doubles, Floats, Indices, Offsets, Writable, inlined, kernel
from .machine import add_in_any_order, ahead, prefetch

SKETCH_BINS = 32
_MULTIPLIERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)


@kernel
def add_presence(
    indptr: Offsets,
    indices: Indices,
    rows: Offsets,
    weights: Doubles,
    low: int,
    high: int,
    sums: Writable[Doubles],
) -> None:
    """Add ``weights[k]`` to the sum of each column in which ``rows[k]`` has an entry.

    Only the columns from ``low`` up to ``high`` count, so threads can share ``sums``. For that,
    each row is sorted.
    """
    for k in range(len(rows)):
        own, weight = indices[indptr[rows[k]] : indptr[rows[k] + 1]], weights[k]
        own = own[_count_below(own, low) : _count_below(own, high)]
        for i in range(len(own)):
            sums[own[i]] += weight


@inlined
def _count_below(ordered: Array, bound: int) -> int:
    """A binary search, which compiles far sooner than NumPy's."""
    low, high = 0, len(ordered)
    if not high or ordered[high - 1] < bound:
        return high
    while bound and low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ordered[middle] < bound else (low, middle)
    return low


@inlined
def _mix(value: np.uint64) -> np.uint64:
    value = (value + np.uint64(1)) * _MULTIPLIERS[0]
    value = (value ^ value >> np.uint64(29)) * _MULTIPLIERS[1]
    return value ^ value >> np.uint64(32)


@kernel
def fingerprint_rows(
    indptr: Offsets,
    indices: Indices,
    data_bits: Indices,
    rows: Offsets,
    numbers: Indices,
    n_shared: int,
    fingerprints: Writable[Offsets],
) -> None:
    """Give each of the rows a random-looking number below 2**63, the same for equal rows.

    A column whose number is ``n_shared`` or more is in one row alone, so the first such column
    is enough to tell that row.
    """
    for k in range(len(rows)):
        total = np.uint64(0)
        for entry in range(indptr[rows[k]], indptr[rows[k] + 1]):
            number = numbers[indices[entry]]
            if number >= n_shared:
                total = _mix(np.uint64(number - n_shared))
                break
            total += _mix(np.uint64(data_bits[entry]) << np.uint64(32) | np.uint64(number))
        fingerprints[k] = total >> np.uint64(1)


@kernel
def sketch_rows(
    indptr: Offsets, indices: Indices, rows: Offsets, numbers: Indices, sketches: Writable[Indices]
) -> None:
    """One-permutation MinHash (Li et al., 2012) of the rows' columns, by their ``numbers``.

    ``sketches`` is rows x SKETCH_BINS, and comes filled with NO_INDEX. A column's hash picks a bin,
    which keeps its lowest hash. Columns whose number is NO_INDEX are left out.
    """
    for k in range(len(rows)):
        own, bins = indices[indptr[rows[k]] : indptr[rows[k] + 1]], sketches[k * SKETCH_BINS :]
        for i in range(len(own)):
            prefetch(numbers, ahead(own, i))
            number = numbers[own[i]]
            mixed = _mix(np.uint64(number))
            place = (mixed >> np.uint64(32)) % np.uint64(SKETCH_BINS)
            if np.uint32(mixed) < bins[place] and number != NO_INDEX:
                bins[place] = np.uint32(mixed)


def weigh_rows(indptr: Array, factors: Array, counts: Array, max_count: float) -> Array:
    """Turn each entry's factor into its weight, in place, such that rows have length 1.

    An entry weighs its factor times the root of its count, which is capped at ``max_count``; if
    that is 0, times its count. A negative factor marks a numeric feature: the entry weighs its
    value times the factor's size, and its row counts as infinitely long. Returns the lengths that
    the rows were scaled down from.
    """
    lengths = np.empty(len(indptr) - 1)
    _weigh(indptr, factors, counts, float(max_count), lengths)
    return lengths


@kernel
def _weigh(
    indptr: Offsets,
    factors: Writable[Floats],
    counts: Floats,
    max_count: float,
    lengths: Writable[Doubles],
) -> None:
    """``factors`` and ``counts`` have an item for each entry, and ``lengths`` for each row."""
    for row in range(len(lengths)):
        start, stop = indptr[row], indptr[row + 1]
        lengths[row] = weigh_text(factors[start:stop], counts[start:stop], max_count)


@inlined
def _damp(count: Any, cap: Any) -> Any:
    """An edge that recurs in a text says more than one that does not, but not in proportion."""
    return np.sqrt(min(max(count, cap - cap), cap)) if cap else count


@inlined
def weigh_text(factors: Array, counts: Array, max_count: float) -> float:
    """:func:`weigh_rows` for one row."""
    zero, cap = counts.dtype.type(0), counts.dtype.type(max_count)
    squares, n_numeric = zero, 0
    for i in range(len(factors)):
        weight = max(factors[i], zero) * _damp(counts[i], cap)
        squares = add_in_any_order(squares, weight * weight)
        n_numeric += factors[i] < 0
    scale = counts.dtype.type(1 / np.sqrt(squares) if squares > 0 else 1)
    for i in range(len(factors)):
        of_edge, of_number = factors[i] * _damp(counts[i], cap) * scale, -factors[i] * counts[i]
        factors[i] = of_number if factors[i] < 0 else of_edge
    return np.inf if n_numeric else np.sqrt(squares)
