"""CentroidGraphClassifier: one graph per class, and the best match wins."""

from collections.abc import Hashable
from dataclasses import fields
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from ..classification.class_graphs import FoldedGraphs, MeanGraphs
from ..classification.counts import ClassCounts, ClassModel
from ..classification.evidence import ClassMass
from ..classification.scorer import EdgeScorer
from ..exceptions import InputError
from ..explaining.explanation import Explanation, explain
from ..graphs import Graphs, GraphSet
from ..overlap.formulas import Measure
from ..overlap.index import SimilarityIndex
from ..params import MEASURES, Document, MeasureName
from ..utils.arrays import Array
from ..utils.checks import check_choice, check_flag
from ..vocab import Vocabulary
from .base import Classifier, fit_method
from .inputs import (
    GraphInput,
    Labels,
    best_classes,
    check_labels,
    check_sample_weight,
    index_labels,
    join_graphs,
    project_graphs,
    read_classes,
    read_graphs,
    read_whole_graphs,
)


class CentroidGraphClassifier(Classifier):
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
        With a classic measure, fold the centroids in document order, as published.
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

    References
    ----------
    Giannakopoulos, G. (2010). N-gram Graphs: A generic machine learning tool in the arsenal of
    NLP, Video Analysis and Adaptive Systems (Part I).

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
    class_count_: Array
    _scorer_: EdgeScorer | SimilarityIndex
    _takes = "matrix"
    _saved = ("vocabulary_", "n_features_in_", "classes_", "class_count_")

    def __init__(
        self,
        measure: Literal["evidence"] | MeasureName = "evidence",
        *,
        sequential: bool = False,
        rank_weights: ArrayLike | None = None,
        n_jobs: int | None = None,
    ):
        self.measure = measure
        self.sequential = sequential
        self.rank_weights = rank_weights
        self.n_jobs = n_jobs

    @fit_method
    def fit(self, X: GraphInput, y: Labels, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the classes from scratch.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)
        y : array-like of shape (n_graphs,)
            The labels.
        sample_weight : array-like of shape (n_graphs,), optional
            A weight acts as repetition.

        Returns
        -------
        self
        """
        matrix = self._read(X, reset=True)
        weights = check_sample_weight(sample_weight, matrix.shape[0])
        classes, indices = read_classes(self, y, matrix.shape[0], weights)
        counts = ClassCounts.empty(self._model_kind(), classes, matrix.shape[1], self.vocabulary_)
        return self._set_counts(counts.learn(matrix, indices, weights, self.n_jobs))

    def partial_fit(
        self,
        X: GraphInput,
        y: Labels,
        classes: Labels | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from one more batch. A batch that is refused changes nothing.

        A matrix must have the columns of the first batch. A GraphSet may bring new edges.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)
        y : array-like of shape (n_graphs,)
            The labels.
        classes : array-like, optional
            All the classes that will occur. The first call needs it.
        sample_weight : array-like of shape (n_graphs,), optional
            A weight acts as repetition.

        Returns
        -------
        self
        """
        checked = self._check_classes(classes)
        if not self.__sklearn_is_fitted__():
            return self._learn_first_batch(X, y, checked, sample_weight)
        counts, X = self._current_counts(), join_graphs(X)
        if isinstance(X, Graphs):
            counts = counts.with_edges_of(X)
            return self._learn(counts, project_graphs(X, counts.vocabulary)[0], y, sample_weight)
        return self._learn(counts, self._read(X, reset=False), y, sample_weight)

    def merge(self, other: "CentroidGraphClassifier") -> Self:
        """Add what another classifier has learned, as if this one had seen its documents too.

        The two may know different classes and, unless fitted on bare matrices, different edges.

        Parameters
        ----------
        other : CentroidGraphClassifier
            Fitted; it is not changed.

        Returns
        -------
        self
        """
        self._require_fitted()
        other._require_fitted()
        return self._set_counts(self._current_counts().merge(other._counts_))

    def class_scores(self, X: GraphInput) -> Array:
        """Score every class.

        Evidence scores sum to 1; a document without evidence scores the classes' frequencies.
        With a classic measure, the scores are the similarities to the centroids.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs, n_classes)
        """
        self._require_fitted()
        if isinstance(self._scorer_, SimilarityIndex):
            return self._scorer_.against(*read_whole_graphs(self, X, reset=False), self.n_jobs)
        scores = self._scorer_(read_graphs(self, X, reset=False)[0], self.n_jobs)
        scores[~scores.any(axis=1)] = self.class_count_ if self.class_count_.any() else 1
        scores /= scores.sum(axis=1, keepdims=True)
        return scores

    def decision_function(self, X: GraphInput) -> Array:
        """:meth:`class_scores`, or with two classes the second score less the first.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs, n_classes), or (n_graphs,) for two classes
        """
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: GraphInput) -> Array:
        """Return the best class for each graph; of equals, the most frequent.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs,)
        """
        scores = self.class_scores(X)
        return np.asarray(self.classes_[best_classes(scores, self.class_count_)])

    def explain(self, text: Document, label: Hashable = None, *, top: int = 10) -> Explanation:
        """The edges behind the prediction for one text. In a pipeline, use ``ngraph.explain``.

        Parameters
        ----------
        text : str
        label : optional
            The class to explain; by default the predicted one.
        top : int, default=10
            How many edges to list.

        Returns
        -------
        Explanation
        """
        return explain(self, text, label, top=top)

    def edge_contributions(self, X: GraphInput) -> tuple[Array, Array]:
        """Split one graph's scores into the parts that its edges add.

        Parameters
        ----------
        X : NGramGraph or sparse matrix of shape (1, n_edges)

        Returns
        -------
        columns : ndarray of shape (n_columns,)
            The graph's edges.
        parts : ndarray of shape (n_columns, n_classes)
        """
        self._require_fitted()
        matrix, _ = read_graphs(self, X, reset=False)
        if matrix.shape[0] != 1:
            raise InputError(f"Expected one graph, got {matrix.shape[0]}.")
        if isinstance(self._scorer_, SimilarityIndex):
            graph, left_out = read_whole_graphs(self, X, reset=False)
            return matrix.indices, self._scorer_.contributions(graph, left_out, self.centroids_)
        evidence = self._scorer_.rows(matrix.indices)
        return matrix.indices, evidence / (evidence.sum() or 1)

    def edge_strengths(self, class_index: int) -> Array:
        """For one class, each column's evidence, or its weight in the centroid.

        Parameters
        ----------
        class_index : int
            An index into ``classes_``.

        Returns
        -------
        ndarray of shape (n_edges,)
        """
        self._require_fitted()
        model = self._counts_.model
        table = model.evidence() if isinstance(model, ClassMass) else model.centroids.T
        return np.asarray(table @ np.eye(1, len(self.classes_), class_index)[0])

    @property
    def centroids_(self) -> GraphSet:
        self._require_fitted()
        if isinstance(self._counts_.model, ClassMass) or self.vocabulary_ is None:
            raise AttributeError('centroids_ needs a classic measure, such as "normalized_value".')
        return GraphSet(self._counts_.model.centroids, self.vocabulary_)

    def _check_params(self) -> None:
        self._model_kind()

    def _model_kind(self) -> type[ClassModel]:
        check_choice("measure", self.measure, ("evidence", *MEASURES))
        sequential = check_flag("sequential", self.sequential)
        if self.measure != "evidence":
            return FoldedGraphs if sequential else MeanGraphs
        if sequential or self.rank_weights is not None:
            raise InputError(
                '`sequential` and `rank_weights` have no meaning for `measure="evidence"`. Choose '
                'a classic measure, such as "normalized_value".'
            )
        return ClassMass

    def _current_counts(self) -> ClassCounts:
        if not isinstance(self._counts_.model, self._model_kind()):
            raise InputError("`measure` or `sequential` changed since fit; call fit again.")
        return self._counts_

    def _read(self, X: GraphInput, *, reset: bool) -> csr_array:
        if self.measure == "evidence":
            return read_graphs(self, X, reset=reset)[0]
        return read_whole_graphs(self, X, reset=reset)[0].matrix

    @fit_method
    def _learn_first_batch(
        self, X: GraphInput, y: Labels, classes: Array, sample_weight: ArrayLike | None
    ) -> Self:
        matrix = self._read(X, reset=True)
        counts = ClassCounts.empty(self._model_kind(), classes, matrix.shape[1], self.vocabulary_)
        return self._learn(counts, matrix, y, sample_weight)

    def _learn(
        self, counts: ClassCounts, matrix: csr_array, y: Labels, sample_weight: ArrayLike | None
    ) -> Self:
        indices = index_labels(counts.classes, check_labels(self, y, matrix.shape[0]))
        weights = check_sample_weight(sample_weight, len(indices))
        return self._set_counts(counts.learn(matrix, indices, weights, self.n_jobs))

    def _set_counts(self, counts: ClassCounts) -> Self:
        """Prepare now whatever prediction needs, so that predicting never scans the model."""
        model, vocabulary = counts.model, counts.vocabulary
        if isinstance(model, ClassMass):
            self._scorer_ = EdgeScorer(model.evidence(self.n_jobs))
        else:
            assert vocabulary is not None
            measure = Measure(self.measure, vocabulary.params, self.rank_weights)
            self._scorer_ = SimilarityIndex(GraphSet(model.centroids, vocabulary), measure)
        self._counts_, self.classes_, self.class_count_ = counts, counts.classes, counts.sizes
        self.vocabulary_, self.n_features_in_ = vocabulary, model.shape[1]
        return self

    def _export_state(self) -> dict[str, Any]:
        return super()._export_state() | vars(self._current_counts().model)

    def _import_state(self, state: dict[str, Any]) -> None:
        super()._import_state(state)
        kind: Any = self._model_kind()
        model = kind(**{field.name: state[field.name] for field in fields(kind)})
        if model.shape != (len(self.classes_), self.n_features_in_):
            raise InputError("the class model does not fit its classes and edges")
        self._set_counts(ClassCounts(self.classes_, self.class_count_, model, self.vocabulary_))
