"""GraphNoiseRemover: drops the subgraph that the classes have in common."""

from typing import ClassVar, Literal, Self, TypeVar, overload

import numpy as np
from sklearn.base import OneToOneFeatureMixin

from ..classification.evidence import ClassMass
from ..graphs import Graphs, NGramGraph
from ..matrix import GraphMatrix, attach
from ..utils.arrays import Array
from ..utils.checks import FRACTION, one_of
from ..utils.sparse import column_sums, keep_entries, make_csr
from ..vocab import Vocabulary
from .base import GraphStep, fit_method
from .inputs import GraphInput, Labels, read_classes, read_graphs

SomeGraphs = TypeVar("SomeGraphs", bound=Graphs)


class GraphNoiseRemover(OneToOneFeatureMixin, GraphStep):
    """Remove the edges that say nothing about the class. The matrix keeps its width.

    Parameters
    ----------
    method : {"signal", "intersection"}, default="signal"
        ``"intersection"`` is the published method: noise is every edge that all classes hold.
        With two classes that is any shared edge, however lopsided. ``"signal"`` drops only those
        of them that are spread almost evenly.
    threshold : float, default=0.01
        For ``"signal"``: the signal below which a common edge is noise. Signal is 0 for an edge
        spread evenly over the classes, and 1 for an edge of one class.
    max_df : float, default=0.5
        Without labels, noise is every edge that more than this share of the documents hold, and
        at least two.

    Attributes
    ----------
    noise_mask_ : ndarray of bool, shape (n_edges,)
        The columns that are removed.
    noise_weights_ : ndarray of shape (n_noise_edges,)
        Their mean weights in the training documents that hold them.
    noise_graph_ : NGramGraph
        The two above as a graph.
    vocabulary_ : Vocabulary or None
        The edges of the columns; None after fitting on a bare matrix.

    References
    ----------
    Giannakopoulos, G. (2010). N-gram Graphs: A generic machine learning tool in the arsenal of
    NLP, Video Analysis and Adaptive Systems (Part I).

    Examples
    --------
    >>> from ngraph import GraphSet
    >>> graphs = GraphSet.from_texts(["the cat", "the dog"], dwin=1)
    >>> remover = GraphNoiseRemover().fit(graphs, ["cat", "dog"])
    >>> remover.noise_graph_.edges()
    {('he ', 'the'): 1.0, ('the', 'he '): 1.0}
    """

    vocabulary_: Vocabulary | None
    _takes = "matrix"
    _saved = ("vocabulary_", "n_features_in_", "noise_mask_", "noise_weights_")
    _constraints: ClassVar = {
        "method": one_of("signal", "intersection"),
        "threshold": FRACTION,
        "max_df": FRACTION,
    }

    def __init__(
        self,
        method: Literal["signal", "intersection"] = "signal",
        *,
        threshold: float = 0.01,
        max_df: float = 0.5,
    ):
        self.method = method
        self.threshold = threshold
        self.max_df = max_df

    @fit_method
    def fit(self, X: GraphInput, y: Labels | None = None) -> Self:
        """Find the noise of the graphs X, between the classes y if given.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)
        y : array-like of shape (n_graphs,), optional
            The labels.

        Returns
        -------
        self
        """
        matrix, _ = read_graphs(self, X, reset=True)
        if y is None:
            frequencies = column_sums(matrix)
            is_noise = frequencies > max(self.max_df * matrix.shape[0], 1)
        else:
            mass = ClassMass.of(matrix, *read_classes(self, y, matrix.shape[0]))
            frequencies, is_noise = mass.holders, mass.classes_per_edge == mass.shape[0]
            if self.method == "signal":
                is_noise &= mass.signal() < self.threshold
        self.noise_weights_ = column_sums(matrix, presence=False)[is_noise] / frequencies[is_noise]
        self.noise_mask_: Array = is_noise
        return self

    @property
    def noise_graph_(self) -> NGramGraph:
        self._require_fitted()
        if self.vocabulary_ is None:
            raise AttributeError("noise_graph_ needs named edges, which a bare matrix lacks.")
        columns = np.flatnonzero(self.noise_mask_)
        indptr = np.array([0, len(columns)])
        matrix = make_csr(self.noise_weights_, columns, indptr, len(self.noise_mask_))
        return NGramGraph(matrix, self.vocabulary_)

    @overload
    def transform(self, X: SomeGraphs) -> SomeGraphs: ...  # type: ignore[overload-overlap]
    @overload
    def transform(self, X: GraphInput) -> GraphMatrix: ...
    def transform(self, X: GraphInput) -> Graphs | GraphMatrix:
        """Remove the noise from the graphs X.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        GraphSet or csr_array
            Graphs for graphs, otherwise a matrix of the same shape.
        """
        self._require_fitted()
        if isinstance(X, Graphs) and self.vocabulary_ is not None:
            return self._transform_graphs(X, self.vocabulary_)
        matrix, attachment = read_graphs(self, X, reset=False)
        attachment = attachment if attachment and attachment.completes(matrix) else None
        return attach(keep_entries(matrix, ~self.noise_mask_[matrix.indices]), attachment)

    def _transform_graphs(self, graphs: Graphs, fitted: Vocabulary) -> Graphs:
        """Stay on the graphs' own vocabulary, so that unseen edges survive."""
        fitted.params.require_same(graphs.params)
        is_noise = self.noise_mask_
        if graphs.vocabulary != fitted:
            columns = fitted.locate(graphs.vocabulary)
            is_noise = is_noise[columns] & (columns >= 0)
        matrix = keep_entries(graphs.matrix, ~is_noise[graphs.matrix.indices])
        return type(graphs)(matrix, graphs.vocabulary)
