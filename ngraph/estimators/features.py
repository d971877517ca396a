"""GraphSimilarityFeatures: how much a document resembles each class, as a small dense table."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.model_selection import StratifiedKFold
from sklearn.utils import Tags

from ..exceptions import InputError
from ..graphs import GraphSet
from ..overlap.index import RankSimilarities
from ..params import MEASURES, MeasureName
from ..utils.arrays import Array
from ..utils.checks import Rule, integer, one_of
from ..utils.groups import mean_rows, sum_rows
from ..utils.tables import keeps_row_index
from ..vocab import Vocabulary
from .base import Estimator, fit_method
from .inputs import GraphInput, Labels, read_classes, read_whole_graphs

_MEASURE = one_of(*MEASURES)
_MEASURE_LIST = Rule(
    f"a list such as ['value'], each item {_MEASURE.allowed}",
    lambda x: np.ndim(x) == 1 and len(x) > 0 and all(map(_MEASURE.accepts, x)),
)


@keeps_row_index
class GraphSimilarityFeatures(TransformerMixin, Estimator):
    """Describe each graph by its similarity to every class graph, at every rank.

    ``fit_transform`` cross-fits: no document meets a class graph that contains it. So it differs
    from ``fit`` followed by ``transform``, and is the one to use on training data.

    Parameters
    ----------
    measures : sequence of str, default=("containment", "value", "normalized_value")
    cv : int, default=5
        The folds of the cross-fitting; fewer if no class has that many documents.
    random_state : int or None, default=0
        Shuffles the folds.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    centroids_ : GraphSet
        The class graphs.

    Examples
    --------
    >>> from ngraph import GraphSet
    >>> graphs = GraphSet.from_texts(["apple pie", "apple tart", "fish soup", "fish stew"])
    >>> features = GraphSimilarityFeatures(["containment"])
    >>> features.fit_transform(graphs, ["sweet", "sweet", "salty", "salty"]).round(2)[0].tolist()
    [0.0, 0.4]
    >>> features.get_feature_names_out().tolist()
    ['containment_salty_rank3', 'containment_sweet_rank3']
    """

    vocabulary_: Vocabulary
    _takes = "graphs"
    _saved = ("vocabulary_", "n_features_in_", "classes_", "centroids_")
    _constraints: ClassVar = {"measures": _MEASURE_LIST, "cv": integer(2)}

    def __init__(
        self,
        measures: Sequence[MeasureName] = ("containment", "value", "normalized_value"),
        *,
        cv: int = 5,
        random_state: int | None = 0,
    ):
        self.measures = measures
        self.cv = cv
        self.random_state = random_state

    @fit_method
    def fit(self, X: GraphInput, y: Labels) -> Self:
        """Build a centroid graph for each class.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)
        y : array-like of shape (n_graphs,)
            The labels.

        Returns
        -------
        self
        """
        self._fit(X, y)
        return self

    @fit_method
    def fit_transform(self, X: GraphInput, y: Labels | None = None) -> Array:
        """Fit, and compare each graph with class graphs built from the other folds.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)
        y : array-like of shape (n_graphs,)
            The labels.

        Returns
        -------
        ndarray of shape (n_graphs, n_measures * n_classes * n_ranks)
        """
        graphs, left_out, class_indices = self._fit(X, y)
        n_folds = min(self.cv, int(np.bincount(class_indices).max()))
        if n_folds < 2:
            raise InputError("Cross-fitting needs a class with at least two documents.")
        folds = StratifiedKFold(n_folds, shuffle=True, random_state=self.random_state)
        features = np.empty((len(class_indices), len(self.get_feature_names_out())))
        for _, held_out in folds.split(class_indices, class_indices):
            weights = np.ones(len(class_indices))
            weights[held_out] = 0
            others = RankSimilarities(
                self._centroids(graphs, class_indices, weights), self.measures
            )
            features[held_out] = _table(others, graphs[held_out], left_out[held_out])
        return features

    def transform(self, X: GraphInput) -> Array:
        """Compare each graph with the class graphs.

        Parameters
        ----------
        X : GraphSet or sparse matrix of shape (n_graphs, n_edges)

        Returns
        -------
        ndarray of shape (n_graphs, n_measures * n_classes * n_ranks)
        """
        self._require_fitted()
        return _table(self._similarities_, *read_whole_graphs(self, X, reset=False))

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Name each column by its measure, class and rank.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str, shape (n_measures * n_classes * n_ranks,)
        """
        self._require_fitted()
        names = [
            f"{measure}_{label}_rank{rank}"
            for measure in self._similarities_.names
            for label in self.classes_
            for rank in self.vocabulary_.params.ranks
        ]
        return np.array(names, object)

    def _fit(self, X: GraphInput, y: Labels | None) -> tuple[GraphSet, Array, Array]:
        graphs, left_out = read_whole_graphs(self, X, reset=True)
        self.classes_, class_indices = read_classes(self, y, len(graphs))
        self.centroids_ = self._centroids(graphs, class_indices, np.ones(len(graphs)))
        self._similarities_ = RankSimilarities(self.centroids_, self.measures)
        return graphs, left_out, class_indices

    def _centroids(self, graphs: GraphSet, class_indices: Array, weights: Array) -> GraphSet:
        sums = sum_rows(graphs.matrix, class_indices, len(self.classes_), weights)
        return GraphSet(mean_rows(*sums), self.vocabulary_)

    def _import_state(self, state: dict[str, Any]) -> None:
        super()._import_state(state)
        self._similarities_ = RankSimilarities(self.centroids_, self.measures)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _table(similarities: RankSimilarities, graphs: GraphSet, left_out: Array) -> Array:
    return similarities.against(graphs, left_out).reshape(len(graphs), -1)
