"""Summing a table of edges x classes over each document's edges, without scanning the table."""

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import Array, concatenated_ranges, offsets_of
from ..utils.parallel import run_parallel
from ..utils.sparse import (
    keep_entries,
    make_csr,
    move_entries,
    row_blocks,
    row_range,
    row_sums,
    with_data,
)

_FEW_CELLS = 1 << 15  # gathering these takes less time than SciPy needs to set up two products


class EdgeScorer:
    """A table of edges x classes, laid out for summing the rows of a document's edges.

    A few edges are held by many classes and occur in most documents. Their rows are dense.
    """

    def __init__(self, table: csr_array):
        filled = np.diff(table.indptr)
        is_dense = filled * 6 > table.shape[1]
        dense_edges = np.flatnonzero(is_dense)
        # The last row, which -1 selects, stays empty.
        self.dense = np.zeros((len(dense_edges) + 1, table.shape[1]), table.dtype)
        table[dense_edges].toarray(out=self.dense[:-1])
        self.dense_rows = np.full(len(filled), -1, np.int32)
        self.dense_rows[dense_edges] = np.arange(len(dense_edges))
        is_kept = np.repeat(~is_dense, filled)
        filled[dense_edges] = 0
        self.sparse = make_csr(
            table.data[is_kept], table.indices[is_kept], offsets_of(filled), table.shape[1]
        )

    def __call__(self, matrix: csr_array, n_jobs: int | None = None) -> Array:
        """Documents x classes, where each of a document's edges counts once."""

        def of_block(block: tuple[int, int]) -> Array:
            rows = row_range(matrix, *block)
            return self.weighted_sums(rows, np.ones(rows.nnz))

        blocks = row_blocks(matrix)
        return np.concatenate(run_parallel(of_block, blocks, n_jobs, shares_memory=True))

    def rows(self, columns: Array) -> Array:
        """The table's rows for some edges, dense."""
        starts = self.sparse.indptr.take(columns)
        lengths = self.sparse.indptr.take(columns + 1) - starts
        entries = concatenated_ranges(starts, lengths)
        rows = self.dense.take(self.dense_rows.take(columns), axis=0)
        owners = np.arange(len(columns)).repeat(lengths)
        rows[owners, self.sparse.indices.take(entries)] = self.sparse.data.take(entries)
        return rows

    def weighted_sums(self, matrix: csr_array, values: Array) -> Array:
        """The product of the table and a matrix that has these values as its entries."""
        if len(values) * self.sparse.shape[1] <= _FEW_CELLS:
            return row_sums(matrix, values[:, None] * self.rows(matrix.indices).astype(float))
        matrix, dense_rows = with_data(matrix, values), self.dense_rows.take(matrix.indices)
        common = move_entries(matrix, dense_rows, len(self.dense))
        rare = keep_entries(matrix, dense_rows < 0)
        return np.asarray(common @ self.dense + (rare @ self.sparse).toarray())
