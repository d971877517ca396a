"""From listed entries to the rows of a canonical CSR matrix."""

from typing import Any, NamedTuple

import numpy as np

from .compiling import Array, Doubles, Floats, Indices, Offsets, Words, Writable, kernel

_ZERO_ONE = np.array([0.0, 1.0])


class Rows(NamedTuple):
    """The parts of a CSR matrix, without the time that SciPy takes to check them."""

    data: Array
    indices: Array
    indptr: Array
    shape: tuple[int, int]


def sum_entries(
    rows: Array, columns: Array, kinds: Array, amounts: Array, shape: tuple[int, int], dtype: Any
) -> Rows:
    """Entry i adds ``amounts[kinds[i]]`` to the cell at ``rows[i]`` and ``columns[i]``.

    Each entry becomes one integer. After a sort, those of a cell lie together, in the order of
    their kinds. So a sum does not depend on the order of the entries.
    """
    row_bits, column_bits, kind_bits = (max(n - 1, 0).bit_length() for n in (*shape, len(amounts)))
    # NumPy sorts 32 bits twice as fast as 64.
    keys = np.empty(len(rows), np.uint32 if row_bits + column_bits + kind_bits <= 32 else np.uint64)
    _pack(rows, columns, kinds, column_bits, kind_bits, keys)
    keys.sort()
    data, indices = np.empty(len(keys), dtype), np.empty(len(keys), np.uint32)
    indptr = np.zeros(shape[0] + 1, np.int64)
    n_cells = _sum_runs(keys, column_bits, kind_bits, amounts, _ZERO_ONE, data, indices, indptr)
    return Rows(data[:n_cells], indices[:n_cells], indptr, shape)


@kernel
def _pack(
    rows: Indices,
    columns: Indices,
    kinds: Indices,
    column_bits: int,
    kind_bits: int,
    keys: Writable[Words],
) -> None:
    """The four arrays are equally long, and each number fits its bits."""
    for i in range(len(keys)):
        keys[i] = (rows[i] << column_bits | columns[i]) << kind_bits | kinds[i]


@kernel
def _sum_runs(
    keys: Words,
    column_bits: int,
    kind_bits: int,
    amounts: Doubles,
    zero_one: Doubles,
    data: Writable[Floats],
    indices: Writable[Indices],
    indptr: Writable[Offsets],
) -> int:
    """Add up the sorted keys of each cell, and return the cells' number. ``indptr`` comes as zeros.

    Every key writes its cell's sum so far. A branch on the end of a cell would often guess wrong,
    and the compiler would make one of anything but a look-up in ``zero_one``.
    """
    n_cells, previous, total = 0, np.int64(-1), 0.0
    for i in range(len(keys)):
        key = np.int64(keys[i])
        cell = key >> kind_bits
        n_cells += cell != previous
        total = total * zero_one[int(cell == previous)]
        total += amounts[np.uint64(key & (1 << kind_bits) - 1)]
        data[np.uint64(n_cells - 1)] = total
        indices[np.uint64(n_cells - 1)] = cell & (1 << column_bits) - 1
        indptr[np.uint64((cell >> column_bits) + 1)] = n_cells
        previous = cell
    for row in range(len(indptr) - 1):  # an empty row ends where it starts
        indptr[row + 1] = max(indptr[row], indptr[row + 1])
    return n_cells


@kernel
def drop_unknown(
    indptr: Writable[Offsets],
    columns: Writable[Indices],
    weights: Writable[Doubles],
    n_known: int,
    rank_indices: Indices,
    arc_counts: Indices,
    totals: Writable[Doubles],
) -> int:
    """Drop the entries in the columns from ``n_known`` on, and return how many entries are left.

    ``rank_indices`` and ``arc_counts`` describe each of those columns. ``totals`` is rows x ranks x
    2, and receives the number of dropped arcs and the sum of their squared weights.
    """
    n_rows, n_kept, start = len(indptr) - 1, 0, 0
    for row in range(n_rows):
        own_totals = totals[row * (len(totals) // n_rows) :]
        for entry in range(start, indptr[row + 1]):
            column, weight = columns[np.uint64(entry)], weights[np.uint64(entry)]
            if column < n_known:
                columns[np.uint64(n_kept)], weights[np.uint64(n_kept)] = column, weight
                n_kept += 1
            else:
                rank, n_arcs = rank_indices[column - n_known], arc_counts[column - n_known]
                own_totals[2 * rank] += n_arcs
                own_totals[2 * rank + 1] += n_arcs * weight**2
        start, indptr[row + 1] = indptr[row + 1], n_kept
    return n_kept


@kernel
def place_rows(
    indptr: Offsets,
    columns: Indices,
    weights: Floats,
    first_column: int,
    starts: Offsets,
    new_columns: Writable[Indices],
    new_weights: Writable[Floats],
) -> None:
    """Copy each row of a matrix to its start among new entries, with its columns moved on."""
    for row in range(len(starts)):
        own, own_weights = columns[indptr[row] : indptr[row + 1]], weights[indptr[row] :]
        target, target_weights = new_columns[starts[row] :], new_weights[starts[row] :]
        for i in range(len(own)):
            target[i], target_weights[i] = own[i] + first_column, own_weights[i]
