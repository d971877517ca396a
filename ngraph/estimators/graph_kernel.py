"""GraphKernel: similarities to the training graphs, as a precomputed matrix."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from ..graphs import GraphSet
from ..measures import check_table_size
from ..overlap.formulas import Measure
from ..overlap.index import SimilarityIndex
from ..params import MEASURES, MeasureName
from ..utils.arrays import Array
from ..utils.checks import FLAG, one_of
from ..vocab import Vocabulary
from .base import Estimator, fit_method
from .inputs import GraphInput, read_whole_graphs


class GraphKernel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Compare graphs with each training graph, for estimators that take ``"precomputed"``.

    Takes the output of :class:`~ngraph.NGramGraphTransformer`, or a :class:`~ngraph.GraphSet`.
    The result is dense, and limited to a billion cells.

    Parameters
    ----------
    measure : str, default="value"
        Any measure of :func:`~ngraph.similarity`. ``"value"``, ``"cosine"`` and ``"size"`` are
        positive semi-definite, as an SVM expects.
    distance : bool, default=False
        Return 1 - similarity, for ``metric="precomputed"`` in neighbours and clustering.
    rank_weights : array-like of shape (n_ranks,), optional

    Attributes
    ----------
    graphs_ : GraphSet
        The training graphs, one for each column of the result.

    Examples
    --------
    >>> kernel = GraphKernel().fit(GraphSet.from_texts(["abcde", "vwxyz"]))
    >>> kernel.transform(GraphSet.from_texts(["abcdef"])).tolist()
    [[0.5, 0.0]]
    """

    vocabulary_: Vocabulary | None
    _takes = "graphs"
    _constraints: ClassVar = {"measure": one_of(*MEASURES), "distance": FLAG}

    def __init__(
        self,
        measure: MeasureName = "value",
        *,
        distance: bool = False,
        rank_weights: ArrayLike | None = None,
    ):
        self.measure = measure
        self.distance = distance
        self.rank_weights = rank_weights

    @fit_method
    def fit(self, X: GraphInput, y: object = None) -> Self:
        """Keep the training graphs.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)
        y : ignored

        Returns
        -------
        self
        """
        graphs, left_out = read_whole_graphs(self, X, reset=True)
        own = GraphSet(graphs.matrix.copy(), graphs.vocabulary)
        # Edges that min_df dropped count on neither side, or no graph would equal itself.
        self._import_state({"graphs_": own, "counts_unseen_edges": not left_out.any()})
        return self

    @fit_method
    def fit_transform(self, X: GraphInput, y: object = None) -> Array:
        """Keep the graphs X, and return the square matrix between them.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)
        y : ignored

        Returns
        -------
        ndarray of shape (n_graphs, n_graphs)
        """
        self.fit(X)
        check_table_size(len(self.graphs_), len(self.graphs_))
        scores = self._finish(self._index_.among_themselves())
        if self.distance:  # also for an empty graph, which is similar to nothing
            np.fill_diagonal(scores, 0)
        return scores

    def transform(self, X: GraphInput) -> Array:
        """Compare each graph with each training graph.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs, n_training_graphs)
        """
        self._require_fitted()
        graphs, left_out = read_whole_graphs(self, X, reset=False)
        check_table_size(len(graphs), len(self.graphs_))
        unseen = left_out if self._counts_unseen_edges_ else None
        return self._finish(self._index_.against(graphs, unseen))

    @property
    def _n_features_out(self) -> int:
        return len(self.graphs_)

    def _finish(self, scores: Array) -> Array:
        return np.subtract(1, scores, out=scores) if self.distance else scores

    def _export_state(self) -> dict[str, Any]:
        return {"graphs_": self.graphs_, "counts_unseen_edges": self._counts_unseen_edges_}

    def _import_state(self, state: dict[str, Any]) -> None:
        graphs: GraphSet = state["graphs_"]
        measure = Measure(self.measure, graphs.params, self.rank_weights)
        self._index_ = SimilarityIndex(graphs, measure)
        self._counts_unseen_edges_ = state["counts_unseen_edges"]
        self.n_features_in_ = len(graphs.vocabulary)
        self.vocabulary_, self.graphs_ = graphs.vocabulary, graphs
