"""Helpers on the stored entries of CSR matrices of graphs.

Every matrix here is canonical: sorted columns, no duplicates, no stored zeros. Nothing here
costs time in proportion to the number of columns unless it returns a value per column.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from ..exceptions import InputError
from ..kernels.compiling import as_input
from ..kernels.entries import Rows, place_rows
from ..kernels.rows import add_presence
from .arrays import (
    Array,
    GrowingArray,
    bounded_slices,
    find_sorted,
    index_dtype,
    offsets_of,
)
from .parallel import peek, run_parallel, split_for_threads

_BLOCK_ENTRIES, _CACHED_ENTRIES = 1 << 20, 1 << 17


def make_csr(data: Array, indices: Array, indptr: Array, n_columns: int) -> csr_array:
    """A matrix on these arrays, with 32-bit indices wherever they suffice."""
    dtype = index_dtype(max(len(data), n_columns))
    return csr_array(
        (data, indices.astype(dtype, copy=False), indptr.astype(dtype, copy=False)),
        shape=(len(indptr) - 1, n_columns),
    )


def as_csr(rows: Rows | csr_array) -> csr_array:
    """A kernel's result as a matrix."""
    if not isinstance(rows, Rows):
        return rows
    return make_csr(rows.data, rows.indices, rows.indptr, rows.shape[1])


def full_row(weights: Array) -> csr_array:
    """One row with an entry in every column."""
    return make_csr(weights, np.arange(len(weights)), np.array([0, len(weights)]), len(weights))


def require_valid_indices(matrix: Any) -> None:
    """Refuse a sparse matrix whose indices would send compiled code out of bounds.

    SciPy checks them only on request, and its arrays can be changed in place.
    """
    if matrix.format == "coo":
        is_valid = all(
            axis.shape == matrix.data.shape and _are_below(axis, size)
            for axis, size in zip(matrix.coords, matrix.shape, strict=True)
        )
    elif matrix.format in ("csr", "csc", "bsr") and matrix.ndim == 2:
        sizes = (
            np.floor_divide(matrix.shape, matrix.blocksize)
            if matrix.format == "bsr"
            else matrix.shape
        )
        n_major, n_minor = sizes[::-1] if matrix.format == "csc" else sizes
        indptr, indices = matrix.indptr, matrix.indices
        is_valid = (
            indptr.shape == (n_major + 1,)
            and indices.shape == matrix.data.shape[:1]
            and indptr.dtype.kind == "i"
            and indptr[0] == 0
            and indptr[-1] <= len(indices)
            and (indptr[1:] >= indptr[:-1]).all()
            and _are_below(indices[: indptr[-1]], n_minor)
        )
    else:  # the other formats are converted safely, and checked afterwards
        return
    if not is_valid:
        raise InputError(
            "This sparse matrix is corrupt: its indices do not fit its shape and its data. Build "
            "it again, and do not change its index arrays in place."
        )


def _are_below(indices: Array, bound: int) -> bool:
    if indices.dtype not in (np.int32, np.int64):
        return False
    # Read without their sign, negative indices are larger than any valid one.
    largest = indices.view(np.uint32 if indices.itemsize == 4 else np.uint64).max(initial=0)
    return not len(indices) or int(largest) < min(bound, np.iinfo(indices.dtype).max + 1)


def canonical(result: Any) -> csr_array:
    """The fresh result of a SciPy operation, which promises neither order nor absent zeros."""
    matrix = csr_array(result)
    matrix.sum_duplicates()
    if not matrix.data.all():
        matrix.eliminate_zeros()
    return matrix


def with_data(matrix: csr_array, data: Array) -> csr_array:
    return make_csr(data, matrix.indices, matrix.indptr, matrix.shape[1])


def with_columns(matrix: csr_array, columns: Array, n_columns: int) -> csr_array:
    """Move column j to ``columns[j]``, an increasing map."""
    return make_csr(matrix.data, columns.take(matrix.indices), matrix.indptr, n_columns)


def with_rows(matrix: csr_array, rows: Array, n_rows: int) -> csr_array:
    """Move row i to ``rows[i]``, an increasing map. The other rows are empty."""
    lengths = np.zeros(n_rows, np.int64)
    lengths[rows] = np.diff(matrix.indptr)
    return make_csr(matrix.data, matrix.indices, offsets_of(lengths), matrix.shape[1])


def row_range(matrix: csr_array, start: int, stop: int) -> csr_array:
    """Consecutive rows, without SciPy's pass over their columns."""
    if stop - start == matrix.shape[0]:
        return matrix
    indptr = matrix.indptr[start : stop + 1]
    span = slice(indptr[0], indptr[-1])
    return make_csr(matrix.data[span], matrix.indices[span], indptr - indptr[0], matrix.shape[1])


def row_blocks(matrix: csr_array) -> list[tuple[int, int]]:
    """(start, stop) of groups of rows with a moderate number of entries each; at least one."""
    if matrix.nnz <= _BLOCK_ENTRIES:
        return [(0, matrix.shape[0])]
    return [(s.start, s.stop) for s in bounded_slices(np.diff(matrix.indptr), _BLOCK_ENTRIES)]


def row_batches(matrix: csr_array) -> Iterator[Rows]:
    """Groups of rows for the kernels, which fit the processor's cache; at least one."""
    indptr = matrix.indptr.astype(np.int64)
    is_small = indptr[-1] <= _CACHED_ENTRIES
    for rows in (
        [slice(0, len(indptr) - 1)]
        if is_small
        else bounded_slices(np.diff(indptr), _CACHED_ENTRIES)
    ):
        own = indptr[rows.start : rows.stop + 1]
        entries, shape = slice(own[0], own[-1]), (len(own) - 1, matrix.shape[1])
        yield Rows(matrix.data[entries], matrix.indices[entries], own - own[0], shape)


def stack_rows(
    matrices: Iterable[csr_array | Rows],
    dtype: DTypeLike,
    loads: Array | None = None,
    n_entries: int = 0,
) -> csr_array:
    """Stack one or more matrices as they arrive. The result is as wide as the widest.

    Entries need not be moved again if ``n_entries`` is known, or ``loads``, which is positive and
    roughly in proportion to each row's entries.
    """
    first, matrices = peek(matrices)
    if len(first) == 1:
        only = first[0]
        if isinstance(only, Rows):  # a copy, which frees the unused end of the kernel's arrays
            return as_csr(only._replace(data=only.data.astype(dtype), indices=only.indices.copy()))
        return only if only.dtype == dtype else with_data(only, only.data.astype(dtype))
    data, indices = (
        GrowingArray(each, n_entries) for each in (dtype, index_dtype(first[0].shape[1]))
    )
    ends, size, width, shares = [np.zeros(1, np.int32)], 0, 0, shares_done(loads)
    for matrix in matrices:
        share, width = shares(matrix.shape[0]), max(width, matrix.shape[1])
        data.append(matrix.data, share)
        indices.append(matrix.indices, share)
        ends.append(np.add(matrix.indptr[1:], size, dtype=index_dtype(size + len(matrix.data))))
        size += len(matrix.data)
    return make_csr(data.finish(), indices.finish(), np.concatenate(ends), width)


def shares_done(loads: Array | None) -> Callable[[int], float]:
    """A function that counts off rows, and returns their share of the loads so far, or 0."""
    if loads is None:
        return lambda n_rows: 0
    shares, done = offsets_of(loads) / loads.sum(), 0

    def count(n_rows: int) -> float:
        nonlocal done
        done += n_rows
        return float(shares[done])

    return count


def join_columns(matrices: Sequence[csr_array]) -> csr_array:
    """Matrices side by side. Unlike SciPy's ``hstack``, it makes no copy but the result."""
    if len(matrices) == 1:
        return matrices[0]
    widths = offsets_of([each.shape[1] for each in matrices])
    lengths = np.column_stack([each.indptr[1:] - each.indptr[:-1] for each in matrices])
    starts = offsets_of(lengths.ravel())
    data = np.empty(starts[-1], matrices[0].dtype)
    indices = np.empty(starts[-1], np.uint32)
    for number, matrix in enumerate(matrices):
        own = matrix.indptr, matrix.indices, matrix.data, int(widths[number])
        place_rows(*own, starts[number : -1 : len(matrices)], indices, data)
    return make_csr(data, indices.view(np.int32), starts[:: len(matrices)], int(widths[-1]))


def entry_rows(matrix: csr_array) -> Array:
    return np.arange(matrix.shape[0]).repeat(matrix.indptr[1:] - matrix.indptr[:-1])


def row_sums(matrix: csr_array, values: Array | None = None) -> Array:
    """Each row's sum of a value per entry, by default of its weights."""
    values, starts = matrix.data if values is None else values, matrix.indptr[:-1]
    sums = np.zeros((len(starts), *values.shape[1:]), values.dtype)
    is_filled = starts < matrix.indptr[1:]
    sums[is_filled] = np.add.reduceat(values, starts[is_filled])
    return sums


def kept_column_indices(is_kept: Array) -> Array:
    """Each column's index once only some are kept, or -1."""
    return np.where(is_kept, is_kept.cumsum() - 1, -1).astype(index_dtype(len(is_kept)))


def keep_entries(matrix: csr_array, keep: Array) -> csr_array:
    kept = np.flatnonzero(keep)
    indptr = kept.searchsorted(matrix.indptr)
    return make_csr(matrix.data.take(kept), matrix.indices.take(kept), indptr, matrix.shape[1])


def move_entries(matrix: csr_array, columns: Array, n_columns: int) -> csr_array:
    """Give each entry a new column, in the same order, and drop those at -1."""
    kept = np.flatnonzero(columns >= 0)
    indptr = kept.searchsorted(matrix.indptr)
    return make_csr(matrix.data.take(kept), columns.take(kept), indptr, n_columns)


def column_sums(
    matrix: csr_array,
    row_weights: Array | None = None,
    *,
    presence: bool = True,
    n_jobs: int | None = 1,
) -> Array:
    """The weighted sum of the rows, or of their 0/1 patterns: by default, each column's count."""
    rows = np.arange(matrix.shape[0])
    weights = np.ones(len(rows)) if row_weights is None else row_weights[rows]
    if not presence:
        return weights @ matrix
    sums = np.zeros(matrix.shape[1])
    texts = matrix.indptr, as_input(matrix.indices, np.uint32), rows, weights
    run_parallel(
        lambda columns: add_presence(*texts, columns.start, columns.stop, sums),
        split_for_threads(len(sums), n_jobs),
        n_jobs,
        shares_memory=True,
    )
    return sums


def common_entries(first: csr_array, second: csr_array) -> tuple[Array, Array]:
    """The indices, in each matrix's entries, of what both hold row by row.

    A ``second`` of one row is held against every row of ``first``.
    """
    if second.shape[0] == 1:
        found = find_sorted(second.indices, first.indices)
        in_first = np.flatnonzero(found >= 0)
        return in_first, found[in_first]

    def indices_in(matrix: csr_array, other: csr_array) -> Any:
        dtype = index_dtype(matrix.nnz + 1)
        numbered = with_data(matrix, np.arange(1, matrix.nnz + 1, dtype=dtype))
        return canonical(numbered.multiply(with_data(other, np.ones(other.nnz, dtype)))).data - 1

    return indices_in(first, second), indices_in(second, first)
