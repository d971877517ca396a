"""CentroidGraphClustering: k-means whose centres are graphs."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import ClusterMixin, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state
from sklearn.utils.extmath import randomized_svd

from ..graphs import GraphSet
from ..utils.arrays import Array
from ..utils.checks import check_integer, integer
from ..utils.groups import add_rows
from ..utils.progress import progress
from ..utils.sparse import canonical, column_sums, keep_entries, with_data
from ..vocab import Vocabulary
from .base import Estimator, fit_method
from .inputs import GraphInput, RandomState, read_graphs

_MAX_AXES = 100


class CentroidGraphClustering(  # type: ignore[call-arg]
    ClusterMixin, TransformerMixin, Estimator, auto_wrap_output_keys=None
):
    """Group graphs around centroid graphs.

    Takes the output of :class:`~ngraph.NGramGraphTransformer`, or a :class:`~ngraph.GraphSet`.
    Weights are damped by a logarithm, and edges count by their rarity; an edge of a single graph
    links nothing and is left out. Each graph then joins the centroid with the highest cosine,
    until none moves. From a random start that stalls at once, as each graph resembles the
    centroid that holds its own edges, so the start is k-means on the graphs' main axes.

    Parameters
    ----------
    n_clusters : int, default=8
    n_init : int, default=10
        The number of tries for the start.
    max_iter : int, default=30
    random_state : int, RandomState or None, default=0
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    labels_ : ndarray of shape (n_graphs,)
    centroids_ : GraphSet
        Each cluster's weighted mean graph, scaled to length 1. Its heaviest edges describe it.
    edge_weights_ : ndarray of shape (n_edges,)
    n_iter_ : int

    Examples
    --------
    >>> texts = ["the ferry is late", "butter and flour", "a late ferry", "flour, then butter"]
    >>> labels = CentroidGraphClustering(2).fit_predict(GraphSet.from_texts(texts))
    >>> (labels == labels[0]).tolist()
    [True, False, True, False]
    """

    vocabulary_: Vocabulary | None
    _takes = "matrix"
    _saved = ("vocabulary_", "edge_weights_", "labels_", "n_iter_")
    _constraints: ClassVar = {
        "n_clusters": integer(1),
        "n_init": integer(1),
        "max_iter": integer(1),
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_init: int = 10,
        max_iter: int = 30,
        random_state: RandomState = 0,
        verbose: bool = False,
    ):
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    @fit_method
    def fit(self, X: GraphInput, y: object = None) -> Self:
        """Find the clusters of the graphs X.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)
        y : ignored

        Returns
        -------
        self
        """
        matrix, _ = read_graphs(self, X, reset=True)
        n_graphs = matrix.shape[0]
        check_integer("n_clusters", self.n_clusters, 1, n_graphs, f"with n_samples={n_graphs}")
        frequencies = column_sums(matrix)
        is_kept = frequencies >= (2 if frequencies.max() > 1 else 1)
        self.edge_weights_ = is_kept * np.log((1 + n_graphs) / np.maximum(frequencies, 1))
        graphs = self._weigh(matrix)
        with progress("Clustering, rounds") as advance:
            labels = self._start(graphs, is_kept)
            for self.n_iter_ in range(1, self.max_iter + 1):  # noqa: B020
                sums = add_rows(graphs, labels, self.n_clusters, np.ones(n_graphs))
                self._by_edge_ = csr_array(normalize(sums).T.astype(np.float32))
                previous, labels = labels, (graphs @ self._by_edge_).toarray().argmax(axis=1)
                advance()
                if np.array_equal(previous, labels):
                    break
        self.labels_: Array = labels
        return self

    def transform(self, X: GraphInput) -> Array:
        """Return the cosine of each weighted graph with each centroid, on the fitted edges.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs, n_clusters)
        """
        self._require_fitted()
        graphs = self._weigh(read_graphs(self, X, reset=False)[0])
        return np.asarray((graphs @ self._by_edge_).toarray(), np.float64)

    def predict(self, X: GraphInput) -> Array:
        """Return the cluster of each graph; 0 for a graph with no known edge.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs,)
        """
        return self.transform(X).argmax(axis=1)

    @property
    def centroids_(self) -> GraphSet:
        self._require_fitted()
        if self.vocabulary_ is None:
            raise AttributeError("centroids_ needs graphs; this was fitted on a bare matrix.")
        return GraphSet(canonical(self._by_edge_.T), self.vocabulary_)

    def _weigh(self, matrix: csr_array) -> csr_array:
        damped = np.where(matrix.data > 1, 1 + np.log(matrix.data), matrix.data)
        weights = (damped * self.edge_weights_.take(matrix.indices)).astype(np.float32)
        graphs = keep_entries(with_data(matrix, weights), weights > 0)
        return csr_array(normalize(graphs, copy=False))

    def _start(self, graphs: csr_array, is_kept: Array) -> Array:
        rng = check_random_state(self.random_state)
        narrow = graphs[:, is_kept] if is_kept.any() else graphs[:, :1]  # the SVD needs a column
        n_axes = min(2 * self.n_clusters, _MAX_AXES, *narrow.shape)
        axes, lengths, _ = randomized_svd(narrow, n_axes, n_iter=4, random_state=rng)
        kmeans = KMeans(self.n_clusters, n_init=self.n_init, random_state=rng)
        return np.asarray(kmeans.fit_predict(normalize(axes * lengths)), np.int64)

    def _export_state(self) -> dict[str, Any]:
        return super()._export_state() | {"centroids": self._by_edge_.T.tocsr()}

    def _import_state(self, state: dict[str, Any]) -> None:
        super()._import_state(state)
        self._by_edge_ = state["centroids"].T.tocsr()
        self.n_features_in_ = len(self.edge_weights_)
