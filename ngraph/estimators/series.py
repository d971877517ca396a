"""SeriesGraphClassifier: numeric series, classified by the graphs of their symbols."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state

from ..beyond_text.ridge import fit_ridge, weigh_counts
from ..beyond_text.series import (
    TIME_AXIS,
    check_series,
    check_training_series,
    fill_gaps,
    standardized,
)
from ..beyond_text.views import Views
from ..exceptions import InputError
from ..kernels.series import N_COUNTS
from ..params import MAX_WINDOW
from ..utils.arrays import Array, lengths_of
from ..utils.checks import FLAG, FRACTION, integer
from .base import Classifier, fit_method
from .inputs import Labels, RandomState, Series, read_classes

_N_DRAWN, _N_KEPT = 512, 256  # views
_BATCH_SERIES = 256
# In files of versions 1 and 2, a view is a pipeline that gives the similarities to the exemplars.
_EARLIER_STATE = ("classes_", "views_", "view_weights_", "dual_coef_", "intercept_")


class SeriesGraphClassifier(Classifier):
    """Classify numeric series by the graphs of their symbols.

    Series are read as :class:`~ngraph.SeriesSymbolizer` reads them: of any lengths, with gaps,
    of shape (n_steps,) or (n_steps, n_channels). Each is seen in many random *views*. A view
    filters the series at one time scale and makes each step one of eight symbols. Its graph counts
    which symbol follows which, and the symbols in each quarter of the series. ``fit`` draws 512
    views, keeps the 256 that best tell the classes apart, and fits a ridge classifier to their
    graphs.

    Parameters
    ----------
    dwin : int, default=16
        An edge spans up to this many steps of its view's time scale, and at most half a typical
        series.
    position_weight : float, default=0.25
        The weight of the symbols in each quarter; the edges have the rest. Use 0 if series start
        at arbitrary moments.
    standardize : bool, default=False
        Ignore each series' offset and amplitude.
    time_axis : {0, 1, -1}, optional
        The axis of a series along which time runs. Use -1 for the arrays of aeon, sktime and
        librosa. By default it is 0, and ``fit`` refuses series that look transposed.
    max_exemplars : int, default=1000
        The graphs of at most this many training series, drawn evenly from the classes, are held
        in memory. They choose the views. All series are learned from; beyond this number the
        ridge model is approximate, and time grows linearly.
    random_state : int, RandomState or None, default=0
        For drawing the views and the exemplars.
    n_jobs : int, optional
        Threads for building graphs; -1 for one per core.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    views_ : named tuple of ndarray
        The filters and cuts of the views that were kept.
    coef_ : ndarray of shape (n_classes, n_counts), or (1, n_counts) for two classes
        For each view in turn, the coefficients of its 64 edges and its 4 x 8 vertices.
    intercept_ : ndarray of shape (n_classes,), or (1,) for two classes

    Examples
    --------
    >>> time = np.arange(60)
    >>> series = [np.sin(time / 2), np.sin(time[:45] / 2.1), np.sin(time / 8), np.sin(time / 9)]
    >>> model = SeriesGraphClassifier().fit(series, ["fast", "fast", "slow", "slow"])
    >>> model.predict([np.cos(time[:50] / 1.9)]).tolist()
    ['fast']
    """

    _takes = "series"
    _saved = ("classes_", "views_", "coef_", "intercept_")
    _constraints: ClassVar = {
        "dwin": integer(1, MAX_WINDOW),
        "position_weight": FRACTION,
        "standardize": FLAG,
        "time_axis": TIME_AXIS,
        "max_exemplars": integer(2),
    }

    def __init__(
        self,
        dwin: int = 16,
        *,
        position_weight: float = 0.25,
        standardize: bool = False,
        time_axis: int | None = None,
        max_exemplars: int = 1000,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ):
        self.dwin = dwin
        self.position_weight = position_weight
        self.standardize = standardize
        self.time_axis = time_axis
        self.max_exemplars = max_exemplars
        self.random_state = random_state
        self.n_jobs = n_jobs

    @fit_method
    def fit(self, X: Series, y: Labels) -> Self:
        """Learn the classes y of the series X.

        Parameters
        ----------
        X : iterable of array-like
            Series of shape (n_steps,) or (n_steps, n_channels).
        y : array-like of shape (n_series,)
            The labels.

        Returns
        -------
        self
        """
        series = check_training_series(X, self.time_axis)
        self.classes_, classes = read_classes(self, y, len(series))
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        order = _take_turns(classes, lengths_of(series) == 0, rng)
        series, classes = [series[row] for row in order], classes[order]
        exemplars = self._prepare(series[: self.max_exemplars])

        drawn = Views.draw(exemplars, _N_DRAWN, int(self.dwin), rng)
        graphs = drawn.graphs(exemplars, self.n_jobs)
        mean = graphs.mean(axis=0)
        graphs -= mean
        signal, weights = weigh_counts(graphs, classes[: len(graphs)], float(self.position_weight))
        kept = np.argsort(-signal, kind="stable")[:_N_KEPT]
        self.views_: Any = drawn.take(kept)
        mean, factors = mean[kept].ravel(), np.sqrt(weights[kept], dtype=np.float32).ravel()
        graphs = graphs.take(kept, axis=1).reshape(len(graphs), -1)
        graphs *= factors

        def read_others() -> Iterator[Array]:
            return ((batch - mean) * factors for batch in self._graphs(series[len(graphs) :]))

        scored = np.arange(len(self.classes_)) if len(self.classes_) > 2 else [1]
        coef, intercepts = fit_ridge(graphs, read_others, classes[:, None] == scored)
        self.coef_: Array = (coef * factors).astype(np.float64)
        self.intercept_: Array = intercepts - self.coef_ @ mean
        return self

    def decision_function(self, X: Series) -> Array:
        """Score the classes.

        Parameters
        ----------
        X : iterable of array-like
            Series of shape (n_steps,) or (n_steps, n_channels).

        Returns
        -------
        ndarray of shape (n_series, n_classes), or (n_series,) for two classes
            For two, positive for the second.
        """
        self._require_fitted()
        if isinstance(self.views_, Views):
            series = check_series(X, self.time_axis, len(self.views_.centers))
            batches = (graphs @ self.coef_.T for graphs in self._graphs(series))
        else:
            series = check_series(X, self.time_axis, len(self.views_[0]["symbols"].cuts_))
            batches = (self._score_by_similarity(batch) for batch in _batches(series))
        scores: Array = np.vstack([np.empty((0, len(self.intercept_))), *batches]) + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Series) -> Array:
        """Return the best class for each series.

        Parameters
        ----------
        X : iterable of array-like
            Series of shape (n_steps,) or (n_steps, n_channels).

        Returns
        -------
        ndarray of shape (n_series,)
        """
        return self._labels_of(self.decision_function(X))

    def _prepare(self, series: list[Array]) -> list[Array]:
        filled = map(fill_gaps, series)
        return list(map(standardized, filled) if self.standardize else filled)

    def _graphs(self, series: list[Array]) -> Iterator[Array]:
        """Batches of rows, each of which holds a series' graphs in all views."""
        for batch in _batches(series):
            yield self.views_.graphs(self._prepare(batch), self.n_jobs).reshape(len(batch), -1)

    def _score_by_similarity(self, series: list[Array]) -> Array:
        similarities = np.zeros((len(series), len(self.dual_coef_)))
        for weight, view in zip(self.view_weights_, self.views_, strict=True):
            similarities += weight * view.transform(series)
        return similarities @ self.dual_coef_

    def _export_state(self) -> dict[str, Any]:
        if isinstance(self.views_, Views):
            return super()._export_state() | {"views_": self.views_._asdict()}
        return {name: getattr(self, name) for name in _EARLIER_STATE}

    def _import_state(self, state: dict[str, Any]) -> None:
        if "dual_coef_" in state:
            for name in _EARLIER_STATE:
                setattr(self, name, state[name])
            return
        super()._import_state(state | {"views_": Views(**state["views_"])})
        self.views_.check()
        if self.coef_.shape[1:] != (len(self.views_.layouts) * N_COUNTS,):
            raise InputError("coef_ does not fit the rest of its estimator")


def _batches(series: list[Array]) -> Iterator[list[Array]]:
    return (series[start : start + _BATCH_SERIES] for start in range(0, len(series), _BATCH_SERIES))


def _take_turns(classes: Array, is_empty: Array, rng: np.random.Generator) -> Array:
    """An order in which the classes take turns to give a random series. Empty ones come last."""
    counts = np.bincount(classes)
    by_class = np.lexsort((rng.random(len(classes)), is_empty, classes))
    turns = np.arange(len(classes)) - np.repeat(counts.cumsum() - counts, counts)
    return by_class[np.lexsort((turns, is_empty[by_class]))]
