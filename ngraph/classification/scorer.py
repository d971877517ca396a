"""Summing a table of edges x classes over each document's edges, without scanning the table."""

import numpy as np
from scipy.sparse import csr_array

from ..kernels.class_scores import score_texts, spread_rows, take_records
from ..kernels.compiling import as_input
from ..kernels.entries import Rows
from ..kernels.machine import aligned_zeros
from ..kernels.tables import new_row, padded_width
from ..utils.arrays import Array
from ..utils.parallel import run_parallel
from ..utils.sparse import row_batches

_CLASSES_PER_VALUE = 8  # a row that is fuller than this is faster to add as a dense one


class EdgeScorer:
    """A table of edges x classes, laid out for summing the rows of a document's edges.

    A few edges have values for many classes and occur in most documents. Their rows are dense too.
    """

    def __init__(
        self, table: csr_array, common_edges: Array | None = None, factors: Array | None = None
    ):
        """``common_edges`` masks the edges that may be dense; by default all.

        ``factors`` has a number for each edge that is needed with its row, and is kept beside it.
        """
        n_edges, self._n_classes = table.shape
        dtype = np.float32 if table.dtype == np.float32 else np.float64
        self._width = padded_width(self._n_classes)
        self._sparse = (
            as_input(table.indptr, np.uint32),
            as_input(table.indices, np.uint32),
            as_input(table.data, dtype),
        )
        is_dense = np.diff(table.indptr) > self._n_classes // _CLASSES_PER_VALUE
        dense_edges = np.flatnonzero(is_dense if common_edges is None else is_dense & common_edges)
        self._dense = aligned_zeros((len(dense_edges) + 1) * self._width, dtype)
        self._records = np.empty((n_edges, 2), np.uint32)
        self._records.view(np.float32)[:, 1] = 1 if factors is None else factors
        spread_rows(*self._sparse, dense_edges, self._width, self._records.ravel(), self._dense)

    def __call__(self, matrix: csr_array, n_jobs: int | None = None) -> Array:
        """Documents x classes, where each of a document's edges counts once."""

        def of_rows(rows: Rows) -> Array:
            return self.weighted_sums(rows, *self.look_up(rows.indices))

        parts = run_parallel(of_rows, row_batches(matrix), n_jobs, shares_memory=True)
        return np.concatenate(parts, dtype=np.float64)

    def rows(self, columns: Array) -> Array:
        """The table's rows for some edges, dense."""
        ones = np.ones(len(columns), self._dense.dtype)
        shape = len(columns), len(self._records)
        return self.weighted_sums(
            Rows(ones, columns, np.arange(len(columns) + 1), shape), self.look_up(columns)[0], ones
        )

    def look_up(self, edges: Array) -> tuple[Array, Array]:
        """Where the rows of some edges are, and their factors."""
        places, factors = np.empty((2, len(edges)), np.uint32)
        take_records(edges, self._records.ravel(), places, factors)
        return places, factors.view(np.float32)

    def weighted_sums(self, rows: Rows, places: Array, weights: Array) -> Array:
        """The product of the table and rows that have these weights as their entries."""
        scores = np.empty((rows.shape[0], self._width), self._dense.dtype)
        scratch = np.empty(len(weights), np.uint32)
        sums = new_row(self._width, scores.dtype)
        table = *self._sparse, self._width
        score_texts(
            rows.indptr,
            rows.indices,
            self._dense,
            weights,
            *table,
            places,
            scratch,
            sums,
            scores.ravel(),
        )
        return scores[:, : self._n_classes]
