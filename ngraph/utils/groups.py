"""Summing and averaging groups of rows: the arithmetic behind centroids and class models.

``groups[i]`` is the group of row i, and ``row_weights[i]`` how many times it counts.
"""

import threading

import numpy as np
from scipy.sparse import csr_array

from .arrays import Array, lengths_of, number_keys, offsets_of, sort_with_order
from .parallel import run_parallel
from .sparse import add_to_columns, entry_rows, make_csr, with_data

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
    members = np.split(rows, starts[1:-1])[:n_groups]
    return add_members(matrix, members, row_weights.astype(float), presence=presence, n_jobs=n_jobs)


def add_members(
    matrix: csr_array,
    members: list[Array],
    row_weights: Array,
    *,
    presence: bool,
    columns: Array | None = None,
    n_jobs: int | None = None,
) -> csr_array:
    """:func:`add_rows` for groups that list their rows. It sums in the type of the weights."""
    n_columns = matrix.shape[1] if columns is None else len(columns)
    if not members or len(members) * n_columns > _DENSE_CELLS_PER_ENTRY * matrix.nnz:
        values = with_data(matrix, np.ones(matrix.nnz, row_weights.dtype)) if presence else matrix
        rows, starts = np.concatenate([np.zeros(0, int), *members]), offsets_of(lengths_of(members))
        sums = make_csr(row_weights[rows], rows, starts, matrix.shape[0]) @ values
        sums.sort_indices()
        return sums if columns is None else sums[:, columns]

    # With few groups, a dense row each is faster than the sparse product, and far leaner.
    def add_group(group: Array) -> tuple[Array, Array]:
        if not hasattr(scratch, "row"):  # fresh memory is slow, so a thread keeps its row
            scratch.row = np.zeros(matrix.shape[1], row_weights.dtype)
        dense = add_to_columns(scratch.row, matrix, group, row_weights, presence)
        chosen = dense if columns is None else dense.take(columns)
        filled = np.flatnonzero(chosen != 0)
        totals = chosen.take(filled)
        dense.fill(0)
        return filled.astype(matrix.indices.dtype), totals

    scratch = threading.local()
    filled, totals = zip(*run_parallel(add_group, members, n_jobs, shares_memory=True), strict=True)
    indptr = offsets_of(lengths_of(filled))
    return make_csr(np.concatenate(totals), np.concatenate(filled), indptr, n_columns)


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
