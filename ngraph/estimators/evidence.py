"""Evidence: how strongly each edge speaks for each class. It is noise removal made gradual."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

from ..arrays import Array
from ..centroids import add_rows
from ..entries import (
    column_sums,
    keep_entries,
    make_csr,
    row_blocks,
    row_range,
    with_columns,
    with_data,
    with_rows,
)


@dataclass(frozen=True)
class ClassMass:
    """The additive state behind evidence, so batches may arrive in any order."""

    mass: csr_array  # edges x classes: each holder adds 1 / sqrt(its number of edges)
    holders: Array  # per edge: the documents that hold it

    @classmethod
    def empty(cls, n_classes: int, n_columns: int) -> "ClassMass":
        return cls(csr_array((n_columns, n_classes)), np.zeros(n_columns))

    @classmethod
    def of(cls, matrix: csr_array, labels: Array) -> "ClassMass":
        classes, members = np.unique(labels, return_inverse=True)
        return cls.empty(len(classes), matrix.shape[1]).learn(
            matrix, members, np.ones(len(members))
        )

    @property
    def shape(self) -> tuple[int, ...]:
        """Classes x edges."""
        return tuple(self.mass.shape[::-1])

    def learn(self, matrix: csr_array, members: Array, weights: Array) -> "ClassMass":
        amounts = weights / np.sqrt(np.maximum(np.diff(matrix.indptr), 1))
        mass = add_rows(matrix, members, self.mass.shape[1], amounts, presence=True).T.tocsr()
        return self.merge(ClassMass(mass, column_sums(matrix, weights)))

    def merge(self, other: "ClassMass") -> "ClassMass":
        if not self.mass.nnz:
            return other
        return ClassMass(self.mass + other.mass, self.holders + other.holders)

    def spread(self, places: Array, n_classes: int) -> "ClassMass":
        """Move class j to ``places[j]`` among more classes."""
        return ClassMass(with_columns(self.mass, places, n_classes), self.holders)

    def widen(self, columns: Array, n_columns: int) -> "ClassMass":
        """Move edge j to ``columns[j]`` of a larger vocabulary."""
        holders = np.zeros(n_columns)
        holders[columns] = self.holders
        return ClassMass(with_rows(self.mass, columns, n_columns), holders)

    @property
    def classes_per_edge(self) -> Array:
        return np.asarray(np.diff(self.mass.indptr))

    def shares_and_signal(self, smoothing: float = 0) -> tuple[Array, Array]:
        """Each entry's share of its edge, and each edge's signal: 0 if even, 1 if one-sided."""
        mass, ones = self.mass, np.ones(self.mass.shape[1])
        class_totals = mass.T @ np.ones(mass.shape[0])
        shares = mass.data / class_totals.take(mass.indices)
        shares /= np.repeat(with_data(mass, shares) @ ones, self.classes_per_edge)
        # A class without examples so far is no alternative, and must not dilute the entropy.
        n_classes = max(int(np.count_nonzero(class_totals)), 2)
        entropy = np.zeros(mass.shape[0])
        if smoothing:
            even = smoothing / (self.holders + smoothing) / n_classes
            floors = np.repeat(even, self.classes_per_edge)
            shares += floors * (1 - n_classes * shares)
            entropy += (n_classes - self.classes_per_edge) * entr(even)
        entropy += with_data(mass, entr(shares)) @ ones
        signal = 1 - entropy / np.log(n_classes)
        signal[signal < 1e-12] = 0  # rounding error is not evidence
        return shares, signal

    def evidence(self) -> csr_array:
        """Edges x classes: share x signal x log(1 + holders)."""
        shares, signal = self.shares_and_signal()
        shares *= np.repeat(signal * np.log1p(self.holders), self.classes_per_edge)
        return with_data(self.mass, shares)


class EdgeScorer:
    """Sums a table, edges x classes, over each document's edges without scanning the table.

    A few edges are held by many classes and occur in most documents. Their rows are kept dense.
    """

    def __init__(self, table: csr_array):
        filled = np.diff(table.indptr)
        is_dense = filled * 6 > table.shape[1]
        self.dense = table[is_dense].toarray()
        self.dense_rows = np.where(is_dense, is_dense.cumsum() - 1, -1).astype(np.int32)
        self.sparse = keep_entries(table, np.repeat(~is_dense, filled))

    def __call__(self, matrix: csr_array) -> Array:
        scores = [self._score(row_range(matrix, *block)) for block in row_blocks(matrix)]
        return np.concatenate(scores)

    def rows(self, columns: Array) -> Array:
        """The table's rows for some edges, dense."""
        rows: Array = self.sparse[columns].toarray()
        places = self.dense_rows[columns]
        rows[places >= 0] = self.dense[places[places >= 0]]
        return rows

    def _score(self, block: csr_array) -> Array:
        ones, dense_rows = np.ones(block.nnz), self.dense_rows.take(block.indices)
        is_dense = dense_rows >= 0
        common = keep_entries(make_csr(ones, dense_rows, block.indptr, len(self.dense)), is_dense)
        rare = keep_entries(with_data(block, ones), ~is_dense)
        scores: Array = common @ self.dense + (rare @ self.sparse).toarray()
        return scores
