"""LikelihoodGraphClassifier: each class graph as a distribution over edges."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.preprocessing import normalize

from ..classification.scorer import EdgeScorer
from ..utils.arrays import Array
from ..utils.checks import number
from ..utils.groups import add_rows
from ..utils.sparse import with_data
from ..vocab import Vocabulary
from .base import Classifier, fit_method
from .inputs import GraphInput, Labels, check_sample_weight, read_classes, read_graphs


class LikelihoodGraphClassifier(Classifier):
    """Choose the class whose graph makes a document's edges most likely.

    This is naive Bayes on edges, kept sparse so that hundreds of classes fit in memory. It suits
    short pieces against classes known from one long text each, as in language identification.
    There ``evidence`` is weaker, because it ignores how often a text repeats an edge.

    Takes the output of :class:`~ngraph.NGramGraphTransformer`, or a :class:`~ngraph.GraphSet`.

    Parameters
    ----------
    smoothing : float, default=0.5
        The share of each class's probability that is spread evenly over all known edges.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    class_count_ : ndarray of shape (n_classes,)
    edge_gains_ : csr_array of shape (n_classes, n_edges)
        The log of how much likelier an edge is in a class than one that the class lacks.

    Examples
    --------
    >>> from ngraph import GraphSet
    >>> graphs = GraphSet.from_texts(["the harbour is shut", "der Hafen ist zu", "im Hafen"])
    >>> LikelihoodGraphClassifier().fit(graphs[:2], ["en", "de"]).predict(graphs[2:]).tolist()
    ['de']
    """

    vocabulary_: Vocabulary | None
    _takes = "matrix"
    _saved = ("vocabulary_", "edge_gains_", "class_count_", "classes_")
    _constraints: ClassVar = {"smoothing": number("above 0 and below 1", lambda x: 0 < x < 1)}

    def __init__(self, smoothing: float = 0.5):
        self.smoothing = smoothing

    @fit_method
    def fit(self, X: GraphInput, y: Labels, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the classes.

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
        matrix, _ = read_graphs(self, X, reset=True)
        weights = check_sample_weight(sample_weight, matrix.shape[0])
        self.classes_, class_indices = read_classes(self, y, matrix.shape[0], weights)
        shares = normalize(add_rows(matrix, class_indices, len(self.classes_), weights), "l1")
        n_known = np.count_nonzero(np.bincount(shares.indices))
        smoothing = float(self.smoothing)
        gains = np.log1p(shares.data * n_known * (1 - smoothing) / smoothing)
        self.edge_gains_ = with_data(shares, gains)
        self._scorer_ = EdgeScorer(self.edge_gains_.T.tocsr())
        self.class_count_: Array = np.bincount(class_indices, weights)
        return self

    def predict_log_proba(self, X: GraphInput) -> Array:
        """The log of :meth:`predict_proba`.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs, n_classes)
        """
        self._require_fitted()
        with np.errstate(divide="ignore"):  # a class of weight 0
            priors = np.log(self.class_count_)
        gains = self._scorer_(read_graphs(self, X, reset=False)[0])
        return log_softmax(gains + priors, axis=1)

    def predict_proba(self, X: GraphInput) -> Array:
        """The classes' probabilities; too sure, as always in naive Bayes.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs, n_classes)
        """
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: GraphInput) -> Array:
        """Return the likeliest class for each graph. Each of its edges counts once.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs,)
        """
        return self._labels_of(self.predict_log_proba(X))

    def _import_state(self, state: dict[str, Any]) -> None:
        super()._import_state(state)
        self.n_features_in_ = self.edge_gains_.shape[1]
        self._scorer_ = EdgeScorer(self.edge_gains_.T.tocsr())
