"""All that a centroid classifier has learned, as a plain value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from ..exceptions import InputError
from ..graphs import Graphs
from ..utils.arrays import Array
from ..vocab import Vocabulary
from .class_graphs import FoldedGraphs, MeanGraphs
from .evidence import ClassMass
from .margin import MarginGraphs

AdditiveModel = ClassMass | MeanGraphs  # the order of the documents does not matter to these
CountedModel = AdditiveModel | FoldedGraphs
ClassModel = CountedModel | MarginGraphs


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """A class model with the names of its classes and edges.

    Unlike a classifier it may have a single class or no edge, as one batch of a stream may.
    No method changes it, so a cluster can repeat any step.
    """

    classes: Array  # sorted
    sizes: Array  # per class: the weighted number of documents
    model: ClassModel
    vocabulary: Vocabulary | None  # None for hashed or bare columns

    @classmethod
    def empty(
        cls, kind: type[CountedModel], classes: Array, n_columns: int, vocabulary: Vocabulary | None
    ) -> Self:
        return cls(classes, np.zeros(len(classes)), kind.empty(len(classes), n_columns), vocabulary)

    def learn(
        self, matrix: csr_array, class_indices: Array, weights: Array, n_jobs: int | None
    ) -> Self:
        """These counts with more documents, which are on the same columns."""
        sizes = self.sizes + np.bincount(class_indices, weights, len(self.classes))
        assert not isinstance(self.model, MarginGraphs)
        model = self.model.learn(matrix, class_indices, weights, n_jobs)
        return replace(self, sizes=sizes, model=model)

    def with_edges_of(self, graphs: Graphs) -> Self:
        """These counts with an empty column for each edge of the graphs that they lack."""
        if self.vocabulary is None or self.vocabulary == graphs.vocabulary:
            return self
        self.vocabulary.params.require_same(graphs.params)
        union, (columns, _) = Vocabulary.merge([self.vocabulary, graphs.compact().vocabulary])
        return self._widen(columns, union)

    def merge(self, other: Self) -> Self:
        """The counts of both sides' documents. The sides may differ in classes and edges."""
        self.require_counted()
        other.require_counted()
        if type(self.model) is not type(other.model) or not isinstance(self.model, AdditiveModel):
            raise InputError(
                'To merge, both classifiers need `measure="evidence"`, or both a classic measure '
                "without `sequential=True`, which depends on the order of the documents."
            )
        if isinstance(self.classes[0], str) != isinstance(other.classes[0], str):
            raise InputError("Cannot merge a classifier of string labels with one of numbers.")
        sides, mine, theirs = [self, other], self.vocabulary, other.vocabulary
        if mine is None or theirs is None:
            if mine is not theirs or self.model.shape[1] != other.model.shape[1]:
                raise InputError("Classifiers fitted on bare matrices need the same columns.")
        elif mine != theirs:
            mine.params.require_same(theirs.params)
            union, columns = Vocabulary.merge([mine, theirs])
            sides = [self._widen(columns[0], union), other._widen(columns[1], union)]
        classes = np.union1d(self.classes, other.classes)
        first, second = (side._move(classes.searchsorted(side.classes), classes) for side in sides)
        model: Any = first.model  # of the same kind as the second's
        return replace(first, sizes=first.sizes + second.sizes, model=model.merge(second.model))

    def require_counted(self) -> None:
        if isinstance(self.model, MarginGraphs):
            raise InputError(
                "Class graphs that were learned by margin cannot be merged. Train each part with "
                'measure="evidence" (ngraph train --measure evidence), or train once on all texts.'
            )

    def rename(self, names: Sequence[Any]) -> Self:
        """These counts with a new name for each class. Classes of one name are added up."""
        classes, indices = np.unique(names, return_inverse=True)
        return self._move(indices, classes)

    def _widen(self, columns: Array, union: Vocabulary) -> Self:
        return replace(self, model=self.model.widen(columns, len(union)), vocabulary=union)

    def _move(self, indices: Array, classes: Array) -> Self:
        model = self.model
        assert isinstance(model, AdditiveModel)
        if not np.array_equal(indices, np.arange(len(classes))):
            model = model.move_classes(indices, len(classes))
        sizes = np.bincount(indices, self.sizes, len(classes))
        return replace(self, classes=classes, sizes=sizes, model=model)
