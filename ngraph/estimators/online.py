"""OnlineGraphClassifier: learns and scores one text at a time."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
from sklearn.utils import check_random_state

from ..classification.ledger import Ledger
from ..classification.running import HashedGraph, RunningModel
from ..classification.running_centroids import RunningCentroids
from ..classification.running_margin import RunningMargin
from ..exceptions import InputError
from ..extraction.hashing import check_n_features, hashed_matrix
from ..params import MEASURES, Analyzer, GraphParams, MeasureName, Preprocessor, Window
from ..text.analyzers import Symbols, analyze
from ..text.documents import check_documents
from ..utils.arrays import Array
from ..utils.batches import batches
from ..utils.checks import check_choice, check_integer
from .base import Classifier, fit_method
from .inputs import Documents, Labels, RandomState, check_labels, index_labels

MAX_CELLS = 1 << 28
MAX_REMEMBERED = 10**7
SPAM_THRESHOLD = 0.2

_MEASURES = ("margin", *(measure for measure in MEASURES if measure != "cosine"))
_FREE_TO_CHANGE = ("threshold", "half_life", "max_length", "random_state")


class OnlineGraphClassifier(Classifier):
    """Learn from texts as they arrive, in fixed memory and at a fixed cost per text.

    The result does not depend on how a stream is cut into batches. The graph parameters, from
    ``lmin`` to ``pad``, are those of :class:`~ngraph.NGramGraphTransformer`.

    Parameters
    ----------
    measure : str, default="margin"
        With ``"margin"`` the class graphs move only when a text is not on its own side by a
        margin of 1. Any measure of :func:`~ngraph.similarity` but ``"cosine"`` gives the original,
        far less accurate form instead: a centroid per class, and the most similar wins.
    threshold : float, optional
        With two classes, the score that the second needs to win. Raise it to misfile less of
        the first. By default 0, but for ``"margin"`` 0.2 if the second is named ``"spam"``, as
        losing good mail costs more than seeing spam.
    half_life : float, optional
        Forget: a text counts half after this many more. By default nothing fades.
    max_length : int, default=3000
        Read this many symbols from the start of each text.
    n_features : int, default=2**20
        The columns that edges are hashed into. Each takes at most 16 bytes a class.
    remember : int, default=0
        Recognise this many of the texts learned last. Given again, such a text is skipped if its
        label is the same, and otherwise taken out of its old class.
    random_state : int, RandomState or None, default=0
        For the order in which ``fit`` takes the texts.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    class_count_ : ndarray of shape (n_classes,)
        The number of texts learned in each class, after fading.
    threshold_ : float
        The threshold in use.

    References
    ----------
    Giannakopoulos, G. (2010). N-gram Graphs: A generic machine learning tool in the arsenal of
    NLP, Video Analysis and Adaptive Systems (Part I).

    Examples
    --------
    >>> model = OnlineGraphClassifier()
    >>> model = model.partial_fit(["Win cash now"], ["spam"], classes=["ham", "spam"])
    >>> model = model.partial_fit(["Lunch at noon?"], ["ham"])
    >>> model.predict(["win cash today", "lunch is late"]).tolist()
    ['spam', 'ham']
    """

    def __init__(
        self,
        lmin: int = 3,
        lmax: int | None = None,
        dwin: int = 1,
        *,
        window: Window = "symmetric",
        analyzer: Analyzer = "char",
        lowercase: bool = True,
        strip_accents: bool = False,
        preprocessor: Preprocessor = None,
        pad: bool = True,
        measure: Literal["margin"] | MeasureName = "margin",
        threshold: float | None = None,
        half_life: float | None = None,
        max_length: int = 3000,
        n_features: int = 2**20,
        remember: int = 0,
        random_state: RandomState = 0,
    ):
        self.lmin = lmin
        self.lmax = lmax
        self.dwin = dwin
        self.window = window
        self.analyzer = analyzer
        self.lowercase = lowercase
        self.strip_accents = strip_accents
        self.preprocessor = preprocessor
        self.pad = pad
        self.measure = measure
        self.threshold = threshold
        self.half_life = half_life
        self.max_length = max_length
        self.n_features = n_features
        self.remember = remember
        self.random_state = random_state

    @fit_method
    def fit(self, X: Documents, y: Labels) -> Self:
        """Learn from scratch in one pass: shuffled, or with ``half_life`` in the given order.

        Parameters
        ----------
        X : iterable of str
            Texts, or other documents that the analyzer reads.
        y : array-like of shape (n_texts,)
            The labels.

        Returns
        -------
        self
        """
        texts = check_documents(X, self.analyzer)
        labels = check_labels(self, y, len(texts))
        if not texts:
            raise InputError("Cannot fit on no texts. A generator can be read only once.")
        if self.half_life is None:
            order = check_random_state(self.random_state).permutation(len(texts))
            texts, labels = [texts[row] for row in order], labels[order]
        return self.partial_fit(texts, labels, np.unique(labels))

    def partial_fit(self, X: Documents, y: Labels, classes: Labels | None = None) -> Self:
        """Learn more texts, in order.

        Parameters
        ----------
        X : iterable of str
            Texts, or other documents that the analyzer reads.
        y : array-like of shape (n_texts,)
            The labels.
        classes : array-like, optional
            All the classes that will occur. The first call needs it.

        Returns
        -------
        self
        """
        self.score_then_learn(X, y, classes)
        return self

    def score_then_learn(self, X: Documents, y: Labels, classes: Labels | None = None) -> Array:
        """:meth:`partial_fit`, returning each text's decision from just before it was learned.

        Parameters
        ----------
        X : iterable of str
            Texts, or other documents that the analyzer reads.
        y : array-like of shape (n_texts,)
            The labels.
        classes : array-like, optional
            All the classes that will occur. The first call needs it.

        Returns
        -------
        ndarray of shape (n_texts, n_classes), or (n_texts,) for two classes
        """
        texts = check_documents(X, self.analyzer)
        checked = self._check_classes(classes)
        indices = self._class_indices(checked, y, len(texts))
        if not self.__sklearn_is_fitted__():
            self._start(checked)
        graphs = self._graphs(texts)
        return self._decide([self._learn(*pair) for pair in zip(graphs, indices, strict=True)])

    def decision_function(self, X: Documents) -> Array:
        """Score the classes.

        Parameters
        ----------
        X : iterable of str
            Texts, or other documents that the analyzer reads.

        Returns
        -------
        ndarray of shape (n_texts, n_classes), or (n_texts,) for two classes
            For two, the second's lead less ``threshold_``, so that it wins above 0. With
            ``"margin"``, a lead beyond 1 or -1 is a confident one.
        """
        return self._decide([self._model_.score(graph) for graph in self._read(X)])

    def predict(self, X: Documents) -> Array:
        """Return the best class for each text; of equals, the first.

        Parameters
        ----------
        X : iterable of str
            Texts, or other documents that the analyzer reads.

        Returns
        -------
        ndarray of shape (n_texts,)
        """
        return self._labels_of(self.decision_function(X))

    def learned_as(self, X: Documents) -> list[Any]:
        """Each text's label if it is among the last ``remember`` learned, otherwise None.

        Parameters
        ----------
        X : iterable of str
            Texts, or other documents that the analyzer reads.

        Returns
        -------
        list
        """
        entries = [self._ledger_.find(graph.digest) for graph in self._read(X)]
        labels = self.classes_.tolist()
        return [None if entry is None else labels[entry[0]] for entry in entries]

    @property
    def class_count_(self) -> Array:
        self._require_fitted()
        return self._model_.totals.copy()

    @property
    def threshold_(self) -> float:
        self._require_fitted()
        if self.threshold is not None:
            return float(self.threshold)
        is_spam_filter = len(self.classes_) == 2 and str(self.classes_[1]).lower() == "spam"
        return SPAM_THRESHOLD if is_spam_filter and self.measure == "margin" else 0.0

    def _class_indices(self, classes: Array, y: Labels, n_texts: int) -> list[int]:
        """Each label's class index. The full check takes as long as learning a text does."""
        if isinstance(y, list | tuple) and len(y) == n_texts <= 1:
            known = classes.tolist()
            if all(isinstance(label, str | Integral) and label in known for label in y):
                return [known.index(label) for label in y]
        return list(index_labels(classes, check_labels(self, y, n_texts)).tolist())

    def _check_free_params(self, n_classes: int) -> None:
        check_integer("max_length", self.max_length, 1)
        threshold: Any = 0 if self.threshold is None else self.threshold
        if not isinstance(threshold, Real) or not math.isfinite(threshold):
            raise InputError(f"`threshold` must be a finite number, got {threshold!r}.")
        if self.threshold and n_classes > 2:
            raise InputError(f"`threshold` needs two classes, not {n_classes}. Leave it out.")
        half_life: Any = self.half_life
        if half_life is not None and not (isinstance(half_life, Real) and float(half_life) >= 1):
            raise InputError(f"`half_life` must be None or at least 1 text, got {half_life!r}.")

    @fit_method
    def _start(self, classes: Array) -> None:
        self._check_free_params(len(classes))
        check_choice("measure", self.measure, _MEASURES)
        self._params_ = GraphParams.of(self)
        shape = len(classes), check_n_features(self.n_features)
        if math.prod(shape) > MAX_CELLS:
            raise InputError(
                f"{shape[0]:,} classes x {shape[1]:,} features are more than the limit of "
                f"{MAX_CELLS:,}. Lower `n_features`, or use CentroidGraphClassifier."
            )
        self._ledger_ = Ledger(check_integer("remember", self.remember, 0, MAX_REMEMBERED))
        self._model_: RunningModel = (
            RunningMargin(*shape)
            if self.measure == "margin"
            else RunningCentroids(*shape, self.measure)
        )
        self._fixed_ = {
            name: value for name, value in self.get_params().items() if name not in _FREE_TO_CHANGE
        }
        self.classes_ = classes

    def _read(self, X: Documents) -> Iterator[HashedGraph]:
        self._require_fitted()
        return self._graphs(check_documents(X, self.analyzer))

    def _graphs(self, texts: list[Any]) -> Iterator[HashedGraph]:
        self._check_free_params(len(self.classes_))
        for name, value in self._fixed_.items():
            if getattr(self, name) != value:
                raise InputError(f"`{name}` changed after learning began; call fit.")
        # Cut after analysis, so that equal texts are cut alike, and then analyse no further.
        starts = (analyze(text, self._params_)[: self.max_length] for text in texts)
        analyzer: Analyzer = "char" if self.analyzer == "char" else "sequence"
        params = replace(
            self._params_,
            analyzer=analyzer,
            lowercase=False,
            strip_accents=False,
            preprocessor=None,
        )
        if len(texts) == 1 and analyzer == "char":
            return iter([_hash_one(str(next(starts)), params, self.n_features)])
        return (
            graph
            for batch in batches(starts, len)
            for graph in _hash_all(batch, params, self.n_features)
        )

    def _learn(self, graph: HashedGraph, class_index: int) -> Array:
        model = self._model_
        entry = self._ledger_.find(graph.digest) if self.remember else None
        if entry is None:
            scores = model.learn(graph, class_index)
        else:
            scores, (old_index, learned_at) = model.score(graph), entry
            if old_index == class_index:
                return scores
            half_lives = (model.clock - learned_at) / (self.half_life or math.inf)
            model.count(graph, old_index, -(0.5**half_lives))
            model.learn(graph, class_index, is_correction=True)
        if self.remember:
            self._ledger_.add(graph.digest, class_index, model.clock)
        model.tick(self.half_life)
        return scores

    def _decide(self, rows: list[Array]) -> Array:
        scores = np.array(rows).reshape(len(rows), len(self._model_.table))
        if len(self.classes_) > 2:
            return scores
        lead: Array = scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]
        return lead - self.threshold_

    def _export_state(self) -> dict[str, Any]:
        return {
            "classes_": self.classes_,
            "model": self._model_.export_state(),
            "ledger": self._ledger_.export_state(),
        }

    def _import_state(self, state: dict[str, Any]) -> None:
        self._start(state["classes_"])
        self._model_.import_state(state["model"])
        self._ledger_.import_state(state["ledger"])


def _hash_all(texts: list[Symbols], params: GraphParams, n_features: int) -> list[HashedGraph]:
    matrix = hashed_matrix(texts, params, n_features, np.float32, None)
    return [
        HashedGraph(matrix.indices[start:stop].astype(np.intp), matrix.data[start:stop].copy())
        for start, stop in pairwise(matrix.indptr.tolist())
    ]


@lru_cache(maxsize=1)  # a text that was just scored is usually learned next
def _hash_one(text: str, params: GraphParams, n_features: int) -> HashedGraph:
    return _hash_all([text], params, n_features)[0]
