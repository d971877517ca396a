"""CentroidGraphClassifier: one graph per class, and the best match wins."""

from collections.abc import Hashable, Mapping
from typing import Any, ClassVar, Literal, Self

from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from ..classification.class_graphs import CentroidPredictor
from ..classification.counts import ClassCounts, counted_kind
from ..classification.margin import MarginGraphs, class_weights
from ..classification.memory import Learning
from ..classification.prediction import Prediction
from ..exceptions import InputError
from ..explaining.explanation import Explanation, explain
from ..graphs import Graphs, GraphSet
from ..matrix import Attachment, GraphMatrix, require_attachment
from ..measures import MAX_DENSE_CELLS
from ..params import MEASURES, Document, MeasureName
from ..utils.arrays import Array
from ..utils.checks import FLAG, NON_NEGATIVE, NONE, POSITIVE, Rule, one_of
from ..utils.sparse import canonical, with_data
from ..vocab import Vocabulary
from .base import Classifier, fit_method
from .inputs import (
    GraphInput,
    Labels,
    check_sample_weight,
    join_graphs,
    project_graphs,
    read_graphs,
    read_targets,
    require_two_classes,
)

_BY_MARGIN = ("auto", "margin")
_CLASS_WEIGHTS = Rule(
    "a dict of finite numbers of at least 0",
    lambda x: isinstance(x, Mapping) and all(map(NON_NEGATIVE.accepts, x.values())),
)


def _gives_probabilities(classifier: "CentroidGraphClassifier") -> bool:
    counts = getattr(classifier, "_counts_", None)
    if not (counts.is_by_margin if counts else classifier.measure in _BY_MARGIN):
        raise AttributeError('Probabilities need class graphs that fit has learned by "margin".')
    return True


class CentroidGraphClassifier(Classifier):
    """Classify graphs by comparing them with one graph per class.

    Takes the output of :class:`~ngraph.NGramGraphTransformer`, or a :class:`~ngraph.GraphSet`.

    Parameters
    ----------
    measure : str, default="auto"
        ``"margin"`` moves each class graph towards or away from a text until the text's margin is
        wide enough. It is the most accurate, and gives calibrated probabilities.
        ``"evidence"`` lets each edge vote for the classes that favour it. Its counts add up, so
        batches may come in any order, and merging is exact.
        ``"auto"`` is the first, unless ``partial_fit`` starts the learning.
        Any measure of :func:`~ngraph.similarity` gives the published method instead: the most
        similar centroid wins. Of those, prefer ``"normalized_value"``; ``"value"`` strongly
        favours the class with the smallest graph.
    C : float, default=2
        By margin: the cost of a narrow margin. Lower it for noisy labels.
    class_weight : "balanced" or dict, optional
        By margin: multiply each class's probability by a weight. ``"balanced"`` divides by its
        frequency, as if all classes were equally common.
    preweighted : bool, default=False
        By margin: X is already weighted by rarity, as by :class:`~ngraph.EdgeWeighter`. Only
        columns with negative values then count as numbers.
    sequential : bool, default=False
        With a published measure, fold the centroids in document order, as published.
    rank_weights : array-like of shape (n_ranks,), optional
        With a published measure, the weight of each rank.
    n_jobs : int, optional
        Threads; -1 for one per core. The result does not depend on it.
    verbose : bool, default=False
        Show progress, in a terminal or a notebook.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    class_count_ : ndarray of shape (n_classes,)
        The weighted number of documents seen in each class.
    coef_ : ndarray of shape (n_classes, n_edges), or (1, n_edges) for one of two classes
        By margin or evidence, the linear model: ``weigh(X) @ coef_.T + intercept_`` are the
        scores that :meth:`decision_function` calibrates. It is built at each use, and is
        absent if it would have over a billion cells.
    intercept_ : ndarray of shape (n_classes,) or (1,)
    centroids_ : GraphSet
        With a published measure, the class graphs.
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
    _hashing_: str | None
    _weight_unit_: float = 1  # of sample weights
    _counts_: ClassCounts
    _takes = "matrix"
    _saved = ("vocabulary_", "n_features_in_", "classes_", "class_count_")
    _constraints: ClassVar = {
        "measure": one_of(*_BY_MARGIN, "evidence", *MEASURES),
        "C": POSITIVE,
        "class_weight": one_of("balanced") | _CLASS_WEIGHTS | NONE,
        "preweighted": FLAG,
        "sequential": FLAG,
    }

    def __init__(
        self,
        measure: Literal["auto", "margin", "evidence"] | MeasureName = "auto",
        *,
        C: float = 2.0,
        class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
        preweighted: bool = False,
        sequential: bool = False,
        rank_weights: ArrayLike | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ):
        self.measure = measure
        self.C = C
        self.class_weight = class_weight
        self.preweighted = preweighted
        self.sequential = sequential
        self.rank_weights = rank_weights
        self.n_jobs = n_jobs
        self.verbose = verbose

    @fit_method
    def fit(self, X: GraphInput, y: Labels, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the classes from scratch.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)
        y : array-like of shape (n_graphs,) or (n_graphs, n_labels)
            The labels. By margin a text may have several: a list each, a 0/1 matrix, or a data
            frame of 0/1 columns, whose names become ``classes_``.
        sample_weight : array-like of shape (n_graphs,), optional
            A weight acts as repetition. By margin, a text counts at most about ten times as much
            as the usual text of its class.

        Returns
        -------
        self
        """
        by_margin = self.measure in _BY_MARGIN
        matrix, _ = self._read(X, reset=True)
        weights = check_sample_weight(sample_weight, matrix.shape[0])
        labels = read_targets(self, y, len(weights))
        classes, targets, multilabel, _ = labels
        if not (by_margin and multilabel):
            labels.require_single()
            require_two_classes(self, classes, weights @ targets)
        elif not len(classes):
            raise InputError("No text has any label.")
        Learning(len(weights), len(classes), by_margin, self.n_jobs).require_room(matrix)
        if not by_margin:
            counts = ClassCounts.empty(self, classes, matrix.shape[1], self.vocabulary_)
            return self._set_counts(counts.learn(matrix, targets, weights, self))
        if not weights.any():
            raise InputError("Every sample weight is zero; some texts need a positive one.")
        # Weights that are shares, as when they sum to 1, must not read as a lack of examples.
        self._weight_unit_ = min(float(weights[weights > 0].mean()), 1)
        weights = weights / self._weight_unit_
        class_weights(classes, self.class_weight)  # refuses a wrong name before the long part
        only_edges = self.vocabulary_ is not None or isinstance(X, GraphMatrix)
        model = MarginGraphs.fit(matrix, labels, weights, self, only_edges=only_edges)
        return self._set_counts(ClassCounts(classes, weights @ targets, model, self.vocabulary_))

    def partial_fit(
        self,
        X: GraphInput,
        y: Labels,
        classes: Labels | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from one more batch. A batch that is refused changes nothing.

        A matrix must have the columns of the first batch. A GraphSet may bring new edges.
        After ``fit`` by margin it goes on by margin, and keeps the calibration.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)
        y : array-like of shape (n_graphs,)
            The labels.
        classes : array-like, optional
            All the classes that will occur. The first call needs it.
        sample_weight : array-like of shape (n_graphs,), optional
            A weight acts as repetition, on the scale of the weights in ``fit``.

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
        return self._learn(counts, self._read(X, reset=False)[0], y, sample_weight)

    def merge(self, other: "CentroidGraphClassifier") -> Self:
        """Add what another classifier has learned, as if this one had seen its documents too.

        The two may know different classes and, unless fitted on bare matrices, different edges.
        By evidence or a published measure the result is exact, and by margin it is close.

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
        if None not in (hashings := (self._hashing_, other._hashing_)) and len(set(hashings)) > 1:
            raise InputError(
                "These classifiers' columns were hashed from different graphs "
                "({}, against {}), so they cannot be merged.".format(*hashings)
            )
        return self._set_counts(self._current_counts().merge(other._counts_))

    def class_scores(self, X: GraphInput) -> Array:
        """Score every class.

        By margin these are the probabilities. Evidence scores sum to 1, but are not calibrated.
        With a published measure, the scores are the similarities to the centroids.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs, n_classes)
        """
        return self._predict_fully(X).scores

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: GraphInput) -> Array:
        """Calibrated probabilities, after learning by margin.

        A text with no known edge gets the classes' frequencies.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs, n_classes)
            With several labels a text, each label's own probability.
        """
        return self._predict_fully(X).scores

    def decision_function(self, X: GraphInput) -> Array:
        """By margin the logits, otherwise :meth:`class_scores`; of two, the second less the first.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs, n_classes), or (n_graphs,) for two classes
        """
        scores = self._predict_fully(X).decisions
        return (
            scores[:, 1] - scores[:, 0]
            if scores.shape[1] == 2 and not self._counts_.model.multilabel
            else scores
        )

    def predict(self, X: GraphInput) -> Array:
        """Return the best class for each graph; of equals, the most frequent.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs,)
            With several labels a text, a 0/1 matrix whose columns are ``classes_``.
        """
        return self._predict_fully(X).labels

    def score(self, X: GraphInput, y: Labels, sample_weight: ArrayLike | None = None) -> float:
        """The share of graphs whose label, or whole set of labels, is predicted.

        Parameters
        ----------
        X, y, sample_weight
            As in :meth:`fit`.

        Returns
        -------
        float
        """
        predicted = self.predict(X)
        if self._counts_.model.multilabel:
            y = read_targets(self, y, len(predicted)).on(self.classes_, ignore_new=True).toarray()
        return float(accuracy_score(y, predicted, sample_weight=sample_weight))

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
        """Split one graph's scores, by margin its logits, into the parts that its edges add.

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
        matrix, attachment = self._read(X, reset=False)
        if matrix.shape[0] != 1:
            raise InputError(f"Expected one graph, got {matrix.shape[0]}.")
        return matrix.indices, self._predictor_.contributions(matrix, attachment)

    def edge_strengths(self, class_index: int) -> Array:
        """For one class, each column's weight in the class graph, or its evidence.

        Parameters
        ----------
        class_index : int
            An index into ``classes_``.

        Returns
        -------
        ndarray of shape (n_edges,)
        """
        self._require_fitted()
        return self._predictor_.strengths(class_index)

    def weigh(self, X: GraphInput) -> csr_array:
        """Weight graphs as the model does. This is the matrix that ``coef_`` multiplies.

        By margin, edges are weighted and each row's edges are scaled to length 1. For evidence,
        every edge that is present weighs 1. A published measure takes the weights as they are.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        csr_array of shape (n_graphs, n_edges)
        """
        self._require_fitted()
        matrix, _ = self._read(X, reset=False)
        return canonical(with_data(matrix, self._predictor_.weigh(matrix)).copy())

    @property
    def coef_(self) -> Array:
        self._require_fitted()
        table, _ = self._predictor_.coefficients()
        # Dense, as scikit-learn's selectors need. Even hasattr builds it, so it must be bounded.
        if table.shape[0] * table.shape[1] > MAX_DENSE_CELLS:
            raise AttributeError("coef_ would be too large. Use edge_strengths for each class.")
        return table.T.toarray()

    @property
    def intercept_(self) -> Array:
        self._require_fitted()
        return self._predictor_.coefficients()[1].copy()

    @property
    def centroids_(self) -> GraphSet:
        self._require_fitted()
        if not isinstance(self._predictor_, CentroidPredictor):
            raise AttributeError(
                'centroids_ needs a published measure, such as "normalized_value".'
            )
        return self._predictor_.centroids

    def _predict_fully(self, X: GraphInput) -> Prediction:
        """All that there is to say of some graphs, from one pass over them."""
        self._require_fitted()
        return self._counts_.predict(self._predictor_, *self._read(X, reset=False), self)

    def _check_params(self) -> None:
        super()._check_params()
        if (self.preweighted or self.class_weight is not None) and self.measure not in _BY_MARGIN:
            raise InputError('`class_weight` and `preweighted` need `measure="margin"`.')
        if (self.sequential or self.rank_weights is not None) and self.measure not in MEASURES:
            raise InputError(
                f"`sequential` and `rank_weights` have no meaning for `measure={self.measure!r}`. "
                'Choose a published measure, such as "normalized_value".'
            )

    def _current_counts(self) -> ClassCounts:
        self._check_params()
        if self._counts_.is_by_margin:
            is_current = self.measure in _BY_MARGIN
        else:
            is_current = isinstance(self._counts_.model, counted_kind(self))
        if not is_current:
            raise InputError("`measure` or `sequential` changed since fit; call fit again.")
        return self._counts_

    def _read(self, X: GraphInput, *, reset: bool) -> tuple[csr_array, Attachment | None]:
        if reset:
            self._hashing_, self._weight_unit_ = getattr(X, "hashing", None), 1
        matrix, attachment = read_graphs(self, X, reset=reset, signed=self.measure in _BY_MARGIN)
        if self.measure in MEASURES:
            require_attachment(matrix, attachment, type(self).__name__)
        return matrix, attachment

    @fit_method
    def _learn_first_batch(
        self, X: GraphInput, y: Labels, classes: Array, sample_weight: ArrayLike | None
    ) -> Self:
        matrix, _ = self._read(X, reset=True)
        counts = ClassCounts.empty(self, classes, matrix.shape[1], self.vocabulary_)
        return self._learn(counts, matrix, y, sample_weight)

    def _learn(
        self, counts: ClassCounts, matrix: csr_array, y: Labels, sample_weight: ArrayLike | None
    ) -> Self:
        weights = check_sample_weight(sample_weight, matrix.shape[0])
        labels = read_targets(self, y, len(weights))
        if not counts.model.multilabel:
            labels.require_single()
        targets = labels.on(counts.classes)
        if sample_weight is not None:
            weights = weights / self._weight_unit_
        return self._set_counts(counts.learn(matrix, targets, weights, self))

    def _set_counts(self, counts: ClassCounts) -> Self:
        self._predictor_ = counts.model.predictor(counts.vocabulary, self)
        self._counts_, self.classes_, self.class_count_ = counts, counts.classes, counts.sizes
        self.vocabulary_, self.n_features_in_ = counts.vocabulary, counts.model.shape[1]
        return self

    def _export_state(self) -> dict[str, Any]:
        learned = self._current_counts().model.export_state()
        own = {"hashing": self._hashing_, "weight_unit": self._weight_unit_}
        return super()._export_state() | own | learned

    def _import_state(self, state: dict[str, Any]) -> None:
        self._hashing_ = state.get("hashing")  # format version 1 lacks it
        self._weight_unit_ = state.get("weight_unit", 1)  # and version 2 this
        self._set_counts(ClassCounts.from_state(state, self))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = self.measure in _BY_MARGIN
        tags.input_tags.positive_only = self.measure not in _BY_MARGIN
        return tags
