"""Summing a table of edges x classes over each document's edges, without scanning the table."""

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import Array, offsets_of
from ..utils.parallel import run_parallel
from ..utils.sparse import keep_entries, make_csr, move_entries, row_blocks, row_range, with_data


class EdgeScorer:
    """A table of edges x classes, laid out for summing the rows of a document's edges.

    A few edges are held by many classes and occur in most documents. Their rows are dense.
    """

    def __init__(self, table: csr_array):
        filled = np.diff(table.indptr)
        is_dense = filled * 6 > table.shape[1]
        dense_edges = np.flatnonzero(is_dense)
        self.dense = table[dense_edges].toarray()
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
            return self.weighted_sums(with_data(rows, np.ones(rows.nnz)))

        blocks = row_blocks(matrix)
        return np.concatenate(run_parallel(of_block, blocks, n_jobs, shares_memory=True))

    def rows(self, columns: Array) -> Array:
        """The table's rows for some edges, dense."""
        rows: Array = self.sparse[columns].toarray()
        indices = self.dense_rows[columns]
        rows[indices >= 0] = self.dense[indices[indices >= 0]]
        return rows

    def weighted_sums(self, matrix: csr_array) -> Array:
        """The product of ``matrix`` and the table."""
        dense_rows = self.dense_rows.take(matrix.indices)
        common = move_entries(matrix, dense_rows, len(self.dense))
        rare = keep_entries(matrix, dense_rows < 0)
        return np.asarray(common @ self.dense + (rare @ self.sparse).toarray())
