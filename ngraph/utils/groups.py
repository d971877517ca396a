"""Summing and averaging groups of rows: the arithmetic behind centroids and class models.

``groups[i]`` is the group of row i, and ``row_weights[i]`` how many times it counts.
"""

import threading

import numpy as np
from scipy.sparse import csr_array

from ..kernels.compiling import as_input
from ..kernels.rows import add_presence
from .arrays import Array, lengths_of, number_keys, offsets_of, sort_with_order
from .parallel import run_parallel
from .sparse import entry_rows, make_csr, with_data

_DENSE_CELLS_PER_ENTRY = 8


def add_rows(
    matrix: csr_array,
    groups: Array,
    n_groups: int,
    row_weights: Array,
    *,
    presence: bool = False,
    n_jobs: int | None = None,
) -> csr_array:
    """Groups x columns: the weighted sum of each group's rows, or of their 0/1 patterns."""
    rows = np.flatnonzero(row_weights)
    rows = rows[sort_with_order(groups[rows])[1]]
    starts = offsets_of(np.bincount(groups[rows], minlength=n_groups))
    weights, n_columns = row_weights.astype(float), matrix.shape[1]
    if not presence or not n_groups or n_groups * n_columns > _DENSE_CELLS_PER_ENTRY * matrix.nnz:
        values = with_data(matrix, np.ones(matrix.nnz)) if presence else matrix
        sums = make_csr(weights[rows], rows, starts, matrix.shape[0]) @ values
        sums.sort_indices()
        return sums

    # With few groups, a dense row each is faster than the sparse product, and far leaner.
    def add_group(group: Array) -> tuple[Array, Array]:
        if not hasattr(scratch, "row"):  # fresh memory is slow, so a thread keeps its row
            scratch.row = np.zeros(n_columns)
        add_presence(indptr, indices, group, weights[group], 0, n_columns, scratch.row)
        filled = np.flatnonzero(scratch.row != 0)
        totals = scratch.row.take(filled)
        scratch.row.fill(0)
        return filled.astype(matrix.indices.dtype), totals

    scratch, members = threading.local(), np.split(rows, starts[1:-1])
    indptr, indices = matrix.indptr.astype(np.int64), as_input(matrix.indices, np.uint32)
    filled, totals = zip(*run_parallel(add_group, members, n_jobs, shares_memory=True), strict=True)
    starts = offsets_of(lengths_of(filled))
    return make_csr(np.concatenate(totals), np.concatenate(filled), starts, n_columns)


def sum_rows(
    matrix: csr_array, groups: Array, n_groups: int, row_weights: Array
) -> tuple[csr_array, csr_array]:
    """For each group and column, the sum of the weights and the number of rows that hold it."""
    grouped = matrix, groups, n_groups, row_weights
    return add_rows(*grouped), add_rows(*grouped, presence=True)


def mean_rows(sums: csr_array, frequencies: csr_array) -> csr_array:
    return with_data(sums, sums.data / frequencies.data)


def fold_rows(matrix: csr_array, groups: Array, n_groups: int, row_weights: Array) -> csr_array:
    """Merge each group's rows in order by the update operator, the k-th with rate 1/k."""
    rows = np.flatnonzero(row_weights)
    matrix, groups, row_weights = matrix[rows], groups[rows], row_weights[rows]
    n_columns = matrix.shape[1]
    cells, slots = number_keys(groups[entry_rows(matrix)] * n_columns + matrix.indices)
    means, seen = np.zeros(len(cells)), np.zeros(n_groups)
    for row, (group, weight) in enumerate(zip(groups, row_weights, strict=True)):
        seen[group] += weight
        span = slice(matrix.indptr[row], matrix.indptr[row + 1])
        old, new = means[slots[span]], matrix.data[span]
        means[slots[span]] = np.where(old > 0, old + weight / seen[group] * (new - old), new)
    indptr = cells.searchsorted(np.arange(n_groups + 1) * n_columns)
    return make_csr(means, cells % max(n_columns, 1), indptr, n_columns)
