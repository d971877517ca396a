"""The published class model: a centroid graph per class, kept so that batches can be added."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from ..graphs import GraphSet
from ..matrix import Attachment, require_attachment
from ..overlap.formulas import Measure
from ..overlap.index import SimilarityIndex
from ..utils.arrays import Array, comparable
from ..utils.groups import fold_rows, mean_rows, sum_rows
from ..utils.sparse import canonical, with_columns
from ..vocab import Vocabulary
from .interface import Context, Scores, Settings


class CentroidPredictor:
    """The most similar centroid wins."""

    def __init__(self, centroids: GraphSet, settings: Settings):
        self.centroids = centroids
        measure = Measure(settings.measure, centroids.params, settings.rank_weights)
        self._index = SimilarityIndex(centroids, measure)

    def score(self, matrix: csr_array, attachment: Attachment | None, context: Context) -> Scores:
        scores = self._index.against(*_whole(matrix, attachment), context.settings.n_jobs)
        return Scores(scores, scores, comparable(scores), np.diff(matrix.indptr) > 0)

    def contributions(self, row: csr_array, attachment: Attachment | None) -> Array:
        return self._index.contributions(*_whole(row, attachment), self.centroids)

    def strengths(self, class_index: int) -> Array:
        return self.centroids.matrix[[class_index]].toarray()[0]

    def weigh(self, matrix: csr_array) -> Array:
        return np.array(matrix.data)

    def coefficients(self) -> tuple[csr_array, Array]:
        raise AttributeError("A published measure is not linear. Its model is `centroids_`.")


def _whole(matrix: csr_array, attachment: Attachment | None) -> tuple[GraphSet, Array]:
    whole = require_attachment(matrix, attachment, "A published measure")
    return GraphSet(matrix, whole.vocabulary), whole.left_out


class _Centroids:
    """What both kinds of centroid share."""

    multilabel = False
    centroids: csr_array  # classes x edges

    def predictor(self, vocabulary: Vocabulary | None, settings: Settings) -> CentroidPredictor:
        assert vocabulary is not None
        return CentroidPredictor(GraphSet(self.centroids, vocabulary), settings)

    def export_state(self) -> dict[str, Any]:
        return vars(self)


@dataclass(frozen=True)
class MeanGraphs(_Centroids):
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
        self, matrix: csr_array, targets: csr_array, weights: Array, settings: Settings
    ) -> "MeanGraphs":
        return self.merge(
            MeanGraphs(*sum_rows(matrix, targets.indices, self.sums.shape[0], weights))
        )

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
class FoldedGraphs(_Centroids):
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
        self, matrix: csr_array, targets: csr_array, weights: Array, settings: Settings
    ) -> "FoldedGraphs":
        # The centroid so far acts as a first graph that counts for all its documents.
        n_classes = len(self.counts)
        class_indices = np.append(np.arange(n_classes), targets.indices)
        weights = np.append(self.counts, weights)
        rows = vstack([self.centroids, matrix], format="csr")
        return FoldedGraphs(
            fold_rows(rows, class_indices, n_classes, weights), np.bincount(class_indices, weights)
        )

    def widen(self, columns: Array, n_columns: int) -> "FoldedGraphs":
        return FoldedGraphs(with_columns(self.centroids, columns, n_columns), self.counts)
