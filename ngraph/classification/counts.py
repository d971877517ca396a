"""All that a centroid classifier has learned, as a plain value."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from ..exceptions import InputError
from ..graphs import Graphs
from ..matrix import Attachment
from ..params import MEASURES
from ..utils.arrays import Array
from ..vocab import Vocabulary
from .class_graphs import FoldedGraphs, MeanGraphs
from .evidence import ClassMass
from .interface import ClassModel, Context, Predictor, Settings
from .margin import MarginGraphs
from .merging import against_absent_classes, merge_graphs, with_classes
from .prediction import Prediction

AdditiveModel = ClassMass | MeanGraphs  # the order of the documents does not matter to these


def counted_kind(settings: Settings) -> type[ClassMass | MeanGraphs | FoldedGraphs]:
    """The model for these settings, unless it is learned by margin."""
    if settings.measure in MEASURES:
        return FoldedGraphs if settings.sequential else MeanGraphs
    return ClassMass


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
        cls, settings: Settings, classes: Array, n_columns: int, vocabulary: Vocabulary | None
    ) -> Self:
        if (
            settings.measure == "margin"
            or settings.class_weight is not None
            or settings.preweighted
        ):
            raise InputError(
                "Learning by margin, as `class_weight` needs, starts from all texts at once. "
                'Call fit first, or use fit_stream or `measure="evidence"`.'
            )
        model = counted_kind(settings).empty(len(classes), n_columns)
        return cls(classes, np.zeros(len(classes)), model, vocabulary)

    @classmethod
    def from_state(cls, state: dict[str, Any], settings: Settings) -> Self:
        """From the state of a saved classifier."""
        kind: Any = counted_kind(settings)
        if "graphs" in state:
            model = MarginGraphs.from_state(state)
        else:
            model = kind(**{field.name: state[field.name] for field in fields(kind)})
        return cls(state["classes_"], state["class_count_"], model, state["vocabulary_"])

    @property
    def is_by_margin(self) -> bool:
        return isinstance(self.model, MarginGraphs)

    def learn(
        self, matrix: csr_array, targets: csr_array, weights: Array, settings: Settings
    ) -> Self:
        """With more documents, on the same columns. ``targets`` is documents x classes, 0/1."""
        model = self.model.learn(matrix, targets, weights, settings)
        return replace(self, sizes=self.sizes + weights @ targets, model=model)

    def predict(
        self,
        predictor: Predictor,
        matrix: csr_array,
        attachment: Attachment | None,
        settings: Settings,
    ) -> Prediction:
        """``predictor`` is that of this model."""
        found = predictor.score(matrix, attachment, Context(self.classes, self.sizes, settings))
        if self.model.multilabel:
            labels = (found.decisions > 0).astype(int)
        else:
            by_frequency = np.argsort(-self.sizes, kind="stable")  # so that it decides a tie
            labels = self.classes[by_frequency[found.ranking[:, by_frequency].argmax(axis=1)]]
        return Prediction(labels, found.scores, found.decisions, found.is_known)

    def with_edges_of(self, graphs: Graphs) -> Self:
        """These counts with an empty column for each edge of the graphs that they lack."""
        if self.vocabulary is None or self.vocabulary == graphs.vocabulary:
            return self
        self.vocabulary.params.require_same(graphs.params)
        union, (columns, _) = Vocabulary.merge([self.vocabulary, graphs.compact().vocabulary])
        return self._widen(columns, union)

    def merge(self, other: Self) -> Self:
        """The counts of both sides' documents. The sides may differ in classes and edges."""
        model: Any = self.model
        is_same_kind = (
            type(model) is type(other.model) and model.multilabel == other.model.multilabel
        )
        if not is_same_kind or isinstance(model, FoldedGraphs):
            raise InputError(
                "To merge, both classifiers must have learned by the same `measure`, and both with "
                "one label a text or both with several. `sequential=True` depends on the order of "
                "the documents, and cannot be merged."
            )
        if self.is_by_margin and model.weights.preweighted != other.model.weights.preweighted:  # type: ignore[attr-defined]
            raise InputError("To merge, both classifiers need the same `preweighted`.")
        sides, mine, theirs = [self, other], self.vocabulary, other.vocabulary
        if mine is None or theirs is None:
            if mine is not theirs or self.model.shape[1] != other.model.shape[1]:
                raise InputError("Classifiers fitted on bare matrices need the same columns.")
        elif mine != theirs:
            mine.params.require_same(theirs.params)
            union, columns = Vocabulary.merge([mine, theirs])
            sides = [self._widen(columns[0], union), other._widen(columns[1], union)]
        classes, sizes = self.joint_classes(other.classes, other.sizes)
        are_disjoint = len(classes) == len(self.classes) + len(other.classes)
        first, second = (side._ready_to_merge(classes, sizes, are_disjoint) for side in sides)
        model = merge_graphs(first, second) if self.is_by_margin else first.merge(second)
        return replace(sides[0], classes=classes, sizes=sizes, model=model)

    def _ready_to_merge(self, classes: Array, sizes: Array, are_disjoint: bool) -> Any:
        model = self.with_classes(classes, sizes).model
        if not (are_disjoint and isinstance(model, MarginGraphs)):
            return model
        return against_absent_classes(model, np.isin(classes, self.classes))

    def joint_classes(self, classes: Array, sizes: Array) -> tuple[Array, Array]:
        """The classes and their sizes, with those of more texts."""
        if not len(classes):
            return self.classes, self.sizes
        if isinstance(self.classes[0], str) != isinstance(classes[0], str):
            raise InputError("Cannot join string labels with labels that are numbers.")
        joint = np.r_[self.classes, np.setdiff1d(classes, self.classes)]
        # Labels that a data frame has put in another order stay in it.
        joint = np.sort(joint) if (self.classes[:-1] < self.classes[1:]).all() else joint
        places = _places(np.r_[self.classes, classes], joint)
        return joint, np.bincount(places, np.r_[self.sizes, sizes], len(joint))

    def with_classes(self, classes: Array, sizes: Array) -> Self:
        """On more classes. A calibration is made ready for their ``sizes``."""
        places, model = _places(self.classes, classes), self.model
        if not isinstance(model, MarginGraphs):
            return self._move(places, classes)
        calibration = model.calibration.for_classes(places, self.sizes, sizes, model.multilabel)
        model = replace(with_classes(model, places, len(classes)), calibration=calibration)
        own_sizes = np.bincount(places, self.sizes, len(classes))
        return replace(self, classes=classes, sizes=own_sizes, model=model)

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


def _places(labels: Array, classes: Array) -> Array:
    order = np.argsort(classes)
    return order[classes.searchsorted(labels, sorter=order)]
