"""EdgeWeighter: weights edges for a linear model."""

from typing import ClassVar, Literal, Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin

from ..classification.edge_weights import edge_factors, weigh_graphs
from ..classification.evidence import ClassMass
from ..matrix import GraphMatrix, attach
from ..utils.arrays import Array
from ..utils.checks import NON_NEGATIVE, integer, one_of
from ..utils.sparse import column_sums
from ..vocab import Vocabulary
from .base import GraphStep, fit_method
from .inputs import GraphInput, Labels, read_classes, read_graphs


class EdgeWeighter(OneToOneFeatureMixin, GraphStep):
    """Replace each edge's weight by how telling the edge is, and scale rows to unit length.

    By default an edge that is present weighs sqrt(signal * idf). Signal is 0 for an edge spread
    evenly over the classes and 1 for an edge of one class. Without labels it weighs its idf.

    Parameters
    ----------
    signal_power : float or "auto", default=0.5
        The exponent of the signal. ``"auto"`` falls from 1.2 towards 0.5 as the classes grow:
        the more examples, the more the linear model can learn for itself.
    smoothing : float, default=0
        Imagined documents per edge, spread evenly over the classes, which weaken the signal of
        rare edges.
    max_count : int, default=1
        Multiply by the square root of the edge's own weight, capped at this. 1 is presence.

    Attributes
    ----------
    weights_ : ndarray of shape (n_edges,)
        0 for an edge that no training document holds.
    vocabulary_ : Vocabulary or None
        The edges of the columns; None after fitting on a bare matrix.

    Examples
    --------
    >>> EdgeWeighter().fit_transform([[3, 1, 0], [2, 0, 1]], ["a", "b"]).toarray().tolist()
    [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
    """

    vocabulary_: Vocabulary | None
    _takes = "matrix"
    _saved = ("vocabulary_", "n_features_in_", "weights_")
    _constraints: ClassVar = {
        "signal_power": NON_NEGATIVE | one_of("auto"),
        "smoothing": NON_NEGATIVE,
        "max_count": integer(1),
    }

    def __init__(
        self,
        *,
        signal_power: float | Literal["auto"] = 0.5,
        smoothing: float = 0,
        max_count: int = 1,
    ):
        self.signal_power = signal_power
        self.smoothing = smoothing
        self.max_count = max_count

    @fit_method
    def fit(self, X: GraphInput, y: Labels | None = None) -> Self:
        """Learn a weight for each edge of the graphs X, with the classes y if given.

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
        n_rows = matrix.shape[0]
        # With a power of 0 the labels play no part, so a text may have several.
        if y is None or self.signal_power == 0:
            frequencies = column_sums(matrix)
            weights = edge_factors(frequencies, n_rows, 1, 0, idf_power=1 if y is None else 0.5)
        else:
            mass = ClassMass.of(matrix, *read_classes(self, y, n_rows))
            per_class = n_rows / mass.shape[0]
            automatic = 0.5 + 0.7 / (1 + per_class / 30)
            power = automatic if self.signal_power == "auto" else float(self.signal_power)
            frequencies, signal = mass.holders, mass.signal(float(self.smoothing))
            weights = edge_factors(frequencies, n_rows, signal, power, idf_power=0.5)
        self.weights_: Array = np.where(frequencies > 0, weights, 0)
        return self

    def transform(self, X: GraphInput) -> GraphMatrix:
        """Weight the edges, and scale each row to unit length.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        csr_array of shape (n_graphs, n_edges)
        """
        self._require_fitted()
        matrix, _ = read_graphs(self, X, reset=False)
        return attach(weigh_graphs(matrix, self.weights_, self.max_count), None)
