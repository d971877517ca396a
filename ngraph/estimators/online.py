"""OnlineGraphClassifier: learns and scores one text at a time."""

from dataclasses import KW_ONLY
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from sklearn.utils import check_random_state

from ..exceptions import InputError
from ..params import GraphArguments, MeasureName, with_init
from ..spam.learner import Learner
from ..text.documents import check_documents
from ..utils.arrays import Array
from .base import Classifier, fit_method
from .inputs import Documents, Labels, RandomState, check_labels, index_labels


@with_init
class OnlineGraphClassifier(GraphArguments, Classifier):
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
        the first. By default 0.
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

    lmin: int = 3
    lmax: int | None = None
    dwin: int = 1
    _: KW_ONLY
    lowercase: bool = True
    pad: bool = True
    measure: Literal["margin"] | MeasureName = "margin"
    threshold: float | None = None
    half_life: float | None = None
    max_length: int = 3000
    n_features: int = 2**20
    remember: int = 0
    random_state: RandomState = 0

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
        return self._learner().learn(texts, indices)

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
        return self._learner().decide(check_documents(X, self.analyzer))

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
        return self._learner().learned_as(check_documents(X, self.analyzer))

    @property
    def class_count_(self) -> Array:
        return self._learner().model.totals.copy()

    @property
    def threshold_(self) -> float:
        return self._learner().threshold

    def _class_indices(self, classes: Array, y: Labels, n_texts: int) -> list[int]:
        """Each label's class index. The full check takes as long as learning a text does."""
        if isinstance(y, list | tuple) and len(y) == n_texts <= 1:
            known = classes.tolist()
            if all(isinstance(label, str | Integral) and label in known for label in y):
                return [known.index(label) for label in y]
        return list(index_labels(classes, check_labels(self, y, n_texts)).tolist())

    @fit_method
    def _start(self, classes: Array) -> None:
        self._learner_ = Learner(classes, self.get_params(deep=False))
        self.classes_ = classes

    def _learner(self) -> Learner:
        """The fitted state, told of any parameter that has been set since."""
        self._require_fitted()
        self._learner_.set_params(**{name: getattr(self, name) for name in self._learner_.params})
        return self._learner_

    def _export_state(self) -> dict[str, Any]:
        return self._learner_.export_state()

    def _import_state(self, state: dict[str, Any]) -> None:
        self._start(state["classes_"])
        self._learner_.import_state(state)
        self.threshold = self._learner_.params["threshold"]  # an older file may have implied one
