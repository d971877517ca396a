"""CentroidGraphClassifier: one graph per class, and the best match wins."""

from dataclasses import fields
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from ..classification.class_graphs import FoldedGraphs, MeanGraphs
from ..classification.evidence import ClassMass
from ..classification.scorer import EdgeScorer
from ..exceptions import InputError
from ..explaining.explanation import Explanation, explain
from ..graphs import Graphs, GraphSet
from ..matrix import Attachment, require_attachment
from ..overlap.formulas import Measure
from ..overlap.index import SimilarityIndex
from ..params import MEASURES
from ..utils.arrays import Array
from ..utils.checks import check_choice, check_flag
from ..vocab import Vocabulary
from .base import SavedAttributes
from .inputs import (
    best_classes,
    check_labels,
    check_sample_weight,
    class_members,
    read_graphs,
    require_two_classes,
)

ClassModel = ClassMass | MeanGraphs | FoldedGraphs


class CentroidGraphClassifier(SavedAttributes, ClassifierMixin, BaseEstimator):
    """Classify graphs by comparing them with one graph per class.

    Takes the output of :class:`~ngraph.NGramGraphTransformer`, or a :class:`~ngraph.GraphSet`.

    Parameters
    ----------
    measure : str, default="evidence"
        ``"evidence"`` lets each edge vote for the classes that favour it, the more so the less
        evenly it is spread. It needs no separate noise removal, and takes any non-negative matrix.
        Any measure of :func:`~ngraph.similarity` gives the published method instead: the most
        similar centroid wins. Of those, prefer ``"normalized_value"``; ``"value"`` strongly
        favours the class with the smallest graph.
    sequential : bool, default=False
        With a classic measure, fold the centroids in document order, as the slides do.
    rank_weights : array-like of shape (n_ranks,), optional
        With a classic measure, the weight of each rank.
    n_jobs : int, optional
        Threads; -1 for one per core. The result does not depend on it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    class_count_ : ndarray of shape (n_classes,)
        The weighted number of documents seen in each class.
    centroids_ : GraphSet
        With a classic measure, the class graphs.
    vocabulary_ : Vocabulary or None
        The edges of the columns; None after fitting on a bare matrix.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from ngraph import NGramGraphTransformer
    >>> model = make_pipeline(NGramGraphTransformer(), CentroidGraphClassifier())
    >>> model = model.fit(["the harbour is shut", "der Hafen ist zu"], ["en", "de"])
    >>> model.predict(["im Hafen"]).tolist()
    ['de']
    """

    vocabulary_: Vocabulary | None
    n_features_in_: int
    classes_: Array
    class_count_: Array
    _model: ClassModel
    _saved = ("vocabulary_", "n_features_in_", "classes_", "class_count_")

    def __init__(
        self,
        measure: str = "evidence",
        *,
        sequential: bool = False,
        rank_weights: Any = None,
        n_jobs: int | None = None,
    ):
        self.measure = measure
        self.sequential = sequential
        self.rank_weights = rank_weights
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the classes from scratch. A sample weight acts as repetition."""
        kind = self._model_kind()
        self.__dict__.pop(
            "classes_", None
        )  # a failed fit must not leave an old model on new columns
        matrix, attachment = read_graphs(self, X, reset=True)
        labels = check_labels(self, y, matrix.shape[0])
        weights = check_sample_weight(sample_weight, len(labels))
        require_two_classes(self, labels, weights)
        classes = np.unique(labels)
        model = kind.empty(len(classes), matrix.shape[1])
        return self._learn(model, classes, matrix, attachment, labels, weights)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn from one more batch. The first call needs ``classes``, all that will occur.

        A matrix must have the columns of the first batch. A GraphSet may bring new edges.
        """
        kind, is_first = self._model_kind(), not self.__sklearn_is_fitted__()
        classes = self._check_classes(classes)
        if not is_first and not isinstance(self._model, kind):
            raise InputError("measure or sequential changed since the last batch; call fit.")
        if not is_first and isinstance(X, Graphs):
            self._add_edges(X)
        matrix, attachment = read_graphs(self, X, reset=is_first)
        labels = check_labels(self, y, matrix.shape[0])
        weights = check_sample_weight(sample_weight, len(labels))
        model = kind.empty(len(classes), matrix.shape[1]) if is_first else self._model
        return self._learn(model, classes, matrix, attachment, labels, weights)

    def merge(self, other: "CentroidGraphClassifier") -> Self:
        """Add what another classifier has learned, as if this one had seen its documents too.

        The two may know different classes and, unless fitted on bare matrices, different edges.
        """
        check_is_fitted(self)
        check_is_fitted(other)
        mine: Any = self._model
        theirs: Any = other._model
        if type(mine) is not type(theirs) or isinstance(mine, FoldedGraphs):
            raise InputError(
                'To merge, both classifiers need measure="evidence", or both a classic measure '
                "without sequential=True, which depends on the order of the documents."
            )
        if isinstance(self.classes_[0], str) != isinstance(other.classes_[0], str):
            raise InputError("Cannot merge a classifier of string labels with one of numbers.")
        vocabulary = self.vocabulary_
        if vocabulary is None or other.vocabulary_ is None:
            if vocabulary is not other.vocabulary_ or self.n_features_in_ != other.n_features_in_:
                raise InputError("Classifiers fitted on bare matrices need the same columns.")
        elif vocabulary != other.vocabulary_:
            vocabulary.params.require_same(other.vocabulary_.params)
            vocabulary, columns = Vocabulary.merge([vocabulary, other.vocabulary_])
            mine, theirs = (
                mine.widen(columns[0], len(vocabulary)),
                theirs.widen(columns[1], len(vocabulary)),
            )
            self.vocabulary_, self.n_features_in_ = vocabulary, len(vocabulary)
        classes = np.union1d(self.classes_, other.classes_)
        places = [classes.searchsorted(each.classes_) for each in (self, other)]
        self._set_model(
            mine.spread(places[0], len(classes)).merge(theirs.spread(places[1], len(classes)))
        )
        self.class_count_ = np.bincount(
            np.concatenate(places), np.append(self.class_count_, other.class_count_)
        )
        self.classes_ = classes
        return self

    def class_scores(self, X: Any) -> Array:
        """Score every class: shape (n_graphs, n_classes).

        Evidence scores sum to 1; a document without evidence scores the classes' frequencies.
        With a classic measure, the scores are the similarities to the centroids.
        """
        check_is_fitted(self)
        matrix, attachment = read_graphs(self, X, reset=False)
        if isinstance(self._scorer, SimilarityIndex):
            whole = require_attachment(attachment, f"measure={self._scorer.measure.name!r}")
            return self._scorer.against(
                GraphSet(matrix, whole.vocabulary), whole.left_out, self.n_jobs
            )
        scores = self._scorer(matrix, self.n_jobs)
        scores[~scores.any(axis=1)] = self.class_count_ if self.class_count_.any() else 1
        scores /= scores.sum(axis=1, keepdims=True)
        return scores

    def decision_function(self, X: Any) -> Array:
        """:meth:`class_scores`, or with two classes the second score less the first."""
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        """Return the best class for each graph; of equals, the most frequent."""
        scores = self.class_scores(X)
        labels: Array = self.classes_[best_classes(scores, self.class_count_)]
        return labels

    def explain(self, text: Any, label: Any = None, *, top: int = 10) -> Explanation:
        """The edges behind the prediction for one text. In a pipeline, use ``ngraph.explain``."""
        return explain(self, text, label, top=top)

    def edge_contributions(self, X: Any) -> tuple[Array, Array]:
        """One graph's columns, and their parts in its scores: shape (n_columns, n_classes)."""
        check_is_fitted(self)
        matrix, attachment = read_graphs(self, X, reset=False)
        if matrix.shape[0] != 1:
            raise InputError(f"Expected one graph, got {matrix.shape[0]}.")
        if isinstance(self._scorer, SimilarityIndex):
            whole = require_attachment(attachment, f"measure={self._scorer.measure.name!r}")
            query = GraphSet(matrix, whole.vocabulary)
            return matrix.indices, self._scorer.contributions(
                query, whole.left_out, self.centroids_
            )
        evidence = self._scorer.rows(matrix.indices)
        return matrix.indices, evidence / (evidence.sum() or 1)

    def edge_strengths(self, class_index: int) -> Array:
        """For one class, each column's evidence, or its weight in the centroid."""
        check_is_fitted(self)
        model = self._model
        table = model.evidence() if isinstance(model, ClassMass) else model.centroids.T
        return np.asarray(table @ np.eye(1, len(self.classes_), class_index)[0])

    @property
    def centroids_(self) -> GraphSet:
        check_is_fitted(self)
        if isinstance(self._model, ClassMass) or self.vocabulary_ is None:
            raise AttributeError('centroids_ needs a classic measure, such as "normalized_value".')
        return GraphSet(self._model.centroids, self.vocabulary_)

    def _model_kind(self) -> type[ClassModel]:
        check_choice("measure", self.measure, ("evidence", *MEASURES))
        sequential = check_flag("sequential", self.sequential)
        if self.measure != "evidence":
            return FoldedGraphs if sequential else MeanGraphs
        if sequential or self.rank_weights is not None:
            raise InputError(
                'sequential and rank_weights have no meaning for measure="evidence". Choose a '
                'classic measure, such as "normalized_value".'
            )
        return ClassMass

    def _check_classes(self, classes: Any) -> Array:
        known = self.classes_ if self.__sklearn_is_fitted__() else None
        if classes is None and known is None:
            raise InputError("classes must be passed on the first call to partial_fit.")
        checked: Array = np.unique(check_labels(self, known if classes is None else classes, None))
        if known is not None and not np.array_equal(checked, known):
            raise InputError(f"classes={checked.tolist()} differs from {known.tolist()} before.")
        require_two_classes(self, checked)
        return checked

    def _add_edges(self, graphs: Graphs) -> None:
        if self.vocabulary_ is None or self.vocabulary_ == graphs.vocabulary:
            return
        self.vocabulary_.params.require_same(graphs.params)
        union, (columns, _) = Vocabulary.merge([self.vocabulary_, graphs.compact().vocabulary])
        self.vocabulary_, self.n_features_in_ = union, len(union)
        self._set_model(self._model.widen(columns, len(union)))

    def _learn(
        self,
        model: ClassModel,
        classes: Array,
        matrix: csr_array,
        attachment: Attachment | None,
        labels: Array,
        weights: Array,
    ) -> Self:
        if self.measure != "evidence":
            require_attachment(attachment, f"measure={self.measure!r}")
        members = class_members(classes, labels)
        counts = np.bincount(members, weights, len(classes))
        if isinstance(model, ClassMass):
            self._set_model(model.learn(matrix, members, weights, self.n_jobs))
        else:
            self._set_model(model.learn(matrix, members, weights))
        self.class_count_ = counts + (self.class_count_ if self.__sklearn_is_fitted__() else 0)
        self.classes_ = classes
        return self

    def _set_model(self, model: ClassModel) -> None:
        """Prepare now whatever prediction needs, so that predicting never scans the model."""
        self._scorer: EdgeScorer | SimilarityIndex
        if isinstance(model, ClassMass):
            self._scorer = EdgeScorer(model.evidence(self.n_jobs))
        else:
            assert self.vocabulary_ is not None
            measure = Measure(self.measure, self.vocabulary_.params, self.rank_weights)
            self._scorer = SimilarityIndex(GraphSet(model.centroids, self.vocabulary_), measure)
        self._model = model

    def _export_state(self) -> dict[str, Any]:
        if not isinstance(self._model, self._model_kind()):
            raise InputError("measure or sequential changed since fit; call fit before saving.")
        return super()._export_state() | vars(self._model)

    def _import_state(self, state: dict[str, Any]) -> None:
        super()._import_state(state)
        kind: Any = self._model_kind()
        model = kind(**{field.name: state[field.name] for field in fields(kind)})
        if model.shape != (len(self.classes_), self.n_features_in_):
            raise InputError("the class model does not fit its classes and edges")
        self._set_model(model)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # evidence ignores the size of a weight
        return tags
