"""CentroidGraphClustering: clusters that graphs describe."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.base import ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from ..clustering.model import MAX_CLUSTERS, MAX_ROUNDS, N_STARTS, ClusterGraphs, draw_sample
from ..clustering.similarity import Weighting
from ..exceptions import InputError
from ..graphs import GraphSet
from ..utils.arrays import Array
from ..utils.checks import check_integer, integer
from ..utils.sparse import canonical, row_blocks, row_range, with_columns
from ..utils.terminal import warn_user
from ..vocab import Vocabulary
from .base import Estimator, fit_method
from .inputs import GraphInput, RandomState, read_graphs

_HANDFUL = 100  # graphs


class CentroidGraphClustering(  # type: ignore[call-arg]
    ClusterMixin, TransformerMixin, Estimator, auto_wrap_output_keys=None
):
    """Group graphs into clusters, describe each by a graph, and assign new graphs.

    Takes the output of :class:`~ngraph.NGramGraphTransformer`, or a :class:`~ngraph.GraphSet`.
    Weights are damped by a logarithm, and edges count by their rarity; an edge of a single graph
    links nothing and is left out, unless a handful of graphs need it to fill the clusters. The
    clusters are those that a linear classifier can best learn: each graph is in the cluster that
    it would get from all the others. They are learned from a sample of 3,000 graphs, or five for
    each cluster, and then every graph is assigned.

    Parameters
    ----------
    n_clusters : int, default=8
        At most 2,000.
    n_init : int, default=10
        The number of starts, whose consensus is the result.
    max_iter : int, default=30
        The most rounds in which a start, or the consensus, is refined.
    random_state : int, RandomState or None, default=0
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    labels_ : ndarray of shape (n_graphs,)
        Cluster 0 is the largest in the sample.
    centroids_ : GraphSet
        The weighted mean graph of each cluster's sample, scaled to length 1.
    edge_weights_ : ndarray of shape (n_edges,)
    n_iter_ : int

    See Also
    --------
    find_topics : Straight from texts to topics with names, typical texts and a map.
    strongest_phrases, strongest_edges, explain : What tells a cluster from the others.

    Examples
    --------
    >>> texts = ["the ferry is late", "butter and flour", "a late ferry", "flour, then butter"]
    >>> labels = CentroidGraphClustering(2).fit_predict(GraphSet.from_texts(texts))
    >>> (labels == labels[0]).tolist()
    [True, False, True, False]
    """

    vocabulary_: Vocabulary | None
    _takes = "matrix"
    _saved = ("vocabulary_", "labels_", "n_iter_")
    _constraints: ClassVar = {
        "n_clusters": integer(1, MAX_CLUSTERS),
        "n_init": integer(1),
        "max_iter": integer(1),
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_init: int = N_STARTS,
        max_iter: int = MAX_ROUNDS,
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
        rng = check_random_state(self.random_state)
        chosen = draw_sample(np.flatnonzero(np.diff(matrix.indptr)), self.n_clusters, rng)
        for min_df in (2, 1):  # a handful of graphs may differ only in edges that no other has
            self._model_, self.n_iter_ = ClusterGraphs.learn(
                matrix[chosen], self.n_clusters, rng, self.n_init, self.max_iter, min_df
            )
            self.labels_: Array = self._assign(matrix)
            if (n_found := len(np.unique(self.labels_))) == self.n_clusters:
                return self
            if len(chosen) > _HANDFUL:
                break
        warn_user(
            f"Number of distinct clusters ({n_found}) found smaller than `n_clusters` "
            f"({self.n_clusters}), as the graphs are too alike.",
            ConvergenceWarning,
        )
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
        return np.asarray((self._rows(X) @ self._model_.centroids).toarray(), np.float64)

    def decision_function(self, X: GraphInput) -> Array:
        """Return each graph's score for each cluster. The highest is its cluster.

        Unlike the cosines of :meth:`transform`, these weigh the edges that tell clusters apart.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs, n_clusters)
        """
        rows = self._rows(X)
        return self._model_.scores(rows)

    def predict(self, X: GraphInput) -> Array:
        """Return the cluster of each graph; 0 for a graph with no known edge.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs,)
        """
        self._require_fitted()
        return self._assign(read_graphs(self, X, reset=False)[0])

    def edge_contributions(self, X: GraphInput) -> tuple[Array, Array]:
        """Split one graph's scores into the parts that its edges add.

        Parameters
        ----------
        X : NGramGraph or sparse matrix of shape (1, n_edges)

        Returns
        -------
        columns : ndarray of shape (n_columns,)
            The graph's edges.
        parts : ndarray of shape (n_columns, n_clusters)
        """
        row = self._rows(X)
        if row.shape[0] != 1:
            raise InputError(f"Expected one graph, got {row.shape[0]}.")
        parts = _dense(self._model_.graphs[row.indices]) * row.data[:, None]
        return self._model_.weigh.used[row.indices], parts

    def edge_strengths(self, cluster: int) -> Array:
        """What each edge adds to a cluster's score, before a graph is scaled to length 1.

        Parameters
        ----------
        cluster : int

        Returns
        -------
        ndarray of shape (n_edges,)
        """
        strengths = self.edge_weights_.copy()
        strengths[self._model_.weigh.used] *= _dense(self._model_.graphs[:, [cluster]])[:, 0]
        return strengths

    @property
    def edge_weights_(self) -> Array:
        self._require_fitted()
        return self._model_.weigh.edge_weights

    @property
    def centroids_(self) -> GraphSet:
        self._require_fitted()
        if self.vocabulary_ is None:
            raise AttributeError("centroids_ needs graphs; this was fitted on a bare matrix.")
        return GraphSet(self._centroid_rows(), self.vocabulary_)

    def _centroid_rows(self) -> csr_array:
        rows = canonical(self._model_.centroids.T)
        return with_columns(rows, self._model_.weigh.used, self.n_features_in_)

    def _rows(self, X: GraphInput) -> csr_array:
        self._require_fitted()
        return self._model_.weigh(read_graphs(self, X, reset=False)[0])

    def _assign(self, matrix: csr_array) -> Array:
        blocks = (self._model_.weigh(row_range(matrix, *each)) for each in row_blocks(matrix))
        return np.concatenate(list(map(self._model_.assign, blocks))).clip(min=0)

    def _export_state(self) -> dict[str, Any]:
        state = {"edge_weights_": self.edge_weights_, "centroids": self._centroid_rows()}
        if not issparse(self._model_.graphs):
            state |= {"cluster_graphs": self._model_.graphs, "offsets": self._model_.offsets}
        return super()._export_state() | state

    def _import_state(self, state: dict[str, Any]) -> None:
        super()._import_state(state)
        weigh = Weighting(state["edge_weights_"])
        centroids = csr_array(state["centroids"][:, weigh.used].T)
        # Up to format version 2, a graph joined the nearest centroid.
        graphs = state.get("cluster_graphs", centroids)
        if graphs.shape != centroids.shape:
            raise InputError("cluster_graphs does not fit the rest of its estimator")
        offsets = state.get("offsets", np.zeros(centroids.shape[1]))
        self._model_ = ClusterGraphs(weigh, graphs, offsets, centroids)
        self.n_features_in_ = len(weigh.edge_weights)


def _dense(table: Array | csr_array) -> Array:
    return table.toarray() if isinstance(table, csr_array) else table
