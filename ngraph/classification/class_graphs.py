"""The published class model: a centroid graph per class, kept so that batches can be added."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from ..utils.arrays import Array
from ..utils.groups import fold_rows, mean_rows, sum_rows
from ..utils.sparse import canonical, with_columns


@dataclass(frozen=True)
class MeanGraphs:
    """Classes x edges: each edge's summed weight, and its document frequency (``holders``)."""

    sums: csr_array
    holders: csr_array

    @classmethod
    def empty(cls, n_classes: int, n_columns: int) -> "MeanGraphs":
        return cls(csr_array((n_classes, n_columns)), csr_array((n_classes, n_columns)))

    @property
    def shape(self) -> tuple[int, ...]:
        """Classes x edges."""
        return tuple(self.sums.shape)

    def learn(
        self, matrix: csr_array, class_indices: Array, weights: Array, n_jobs: int | None
    ) -> "MeanGraphs":
        return self.merge(MeanGraphs(*sum_rows(matrix, class_indices, self.sums.shape[0], weights)))

    def merge(self, other: "MeanGraphs") -> "MeanGraphs":
        return MeanGraphs(
            canonical(self.sums + other.sums), canonical(self.holders + other.holders)
        )

    def move_classes(self, indices: Array, n_classes: int) -> "MeanGraphs":
        """Add class j to class ``indices[j]`` of a new set of classes."""
        moves = eye_array(n_classes, format="csr")[:, indices]
        return MeanGraphs(canonical(moves @ self.sums), canonical(moves @ self.holders))

    def widen(self, columns: Array, n_columns: int) -> "MeanGraphs":
        return MeanGraphs(*(with_columns(m, columns, n_columns) for m in (self.sums, self.holders)))

    @property
    def centroids(self) -> csr_array:
        return mean_rows(self.sums, self.holders)


@dataclass(frozen=True)
class FoldedGraphs:
    """Classes x edges: the sequential centroids, and how many documents each has absorbed."""

    centroids: csr_array
    counts: Array

    @classmethod
    def empty(cls, n_classes: int, n_columns: int) -> "FoldedGraphs":
        return cls(csr_array((n_classes, n_columns)), np.zeros(n_classes))

    @property
    def shape(self) -> tuple[int, ...]:
        """Classes x edges."""
        return tuple(self.centroids.shape)

    def learn(
        self, matrix: csr_array, class_indices: Array, weights: Array, n_jobs: int | None
    ) -> "FoldedGraphs":
        # The centroid so far acts as a first graph that counts for all its documents.
        n_classes = len(self.counts)
        class_indices = np.append(np.arange(n_classes), class_indices)
        weights = np.append(self.counts, weights)
        rows = vstack([self.centroids, matrix], format="csr")
        return FoldedGraphs(
            fold_rows(rows, class_indices, n_classes, weights), np.bincount(class_indices, weights)
        )

    def widen(self, columns: Array, n_columns: int) -> "FoldedGraphs":
        return FoldedGraphs(with_columns(self.centroids, columns, n_columns), self.counts)
