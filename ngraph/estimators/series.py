"""SeriesGraphClassifier: numeric series, compared as graphs of their symbols."""

from itertools import product
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state, gen_batches

from ..beyond_text.series import check_series
from ..exceptions import InputError
from ..params import MAX_WINDOW
from ..utils.arrays import Array
from ..utils.checks import FLAG, FRACTION, integer
from .base import Classifier, fit_method
from .graph_kernel import GraphKernel
from .inputs import Labels, RandomState, Series, check_labels, require_two_classes
from .symbolizer import SeriesSymbolizer
from .transformer import NGramGraphTransformer

_RIDGE = 0.03
_BATCH_SERIES = 1024


class SeriesGraphClassifier(Classifier):
    """Classify numeric series by the graphs of their symbols.

    Series are read as :class:`~ngraph.SeriesSymbolizer` reads them: of any lengths, with gaps,
    of shape (n_steps,) or (n_steps, n_channels). Each is seen in 20 *views*, with 4 and with 8
    levels. Twelve hold shapes wherever they occur: values, slope and curvature, at two time
    scales. Eight *positional* ones hold values and slope by quarters and sixteenths of a series.
    Two series are as similar as their graphs' mean ``value``, and a kernel ridge classifier
    learns from those similarities.

    Parameters
    ----------
    dwin : int, default=16
        The window of the shape views; the positional views use a quarter of it.
    position_weight : float, default=0.5
        The share of the positional views. Use 0 if series start at arbitrary moments.
    standardize : bool, default=False
        Ignore each series' offset and amplitude.
    max_exemplars : int, default=1000
        Series are compared with at most this many training series, drawn evenly from the
        classes. All are learned from, in time that grows linearly beyond this number.
    random_state : int, RandomState or None, default=0
        For that draw.
    n_jobs : int, optional
        Threads for building graphs; -1 for one per core.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    views_ : list of Pipeline
        Each turns series into similarities to the exemplars.
    view_weights_ : list of float
    dual_coef_ : ndarray of shape (n_exemplars, n_classes), or (n_exemplars, 1) for two classes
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
    _saved = ("classes_", "views_", "view_weights_", "dual_coef_", "intercept_")
    _constraints: ClassVar = {
        "dwin": integer(1, MAX_WINDOW),
        "position_weight": FRACTION,
        "standardize": FLAG,
        "max_exemplars": integer(2),
    }

    def __init__(
        self,
        dwin: int = 16,
        *,
        position_weight: float = 0.5,
        standardize: bool = False,
        max_exemplars: int = 1000,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ):
        self.dwin = dwin
        self.position_weight = position_weight
        self.standardize = standardize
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
        planned = self._plan_views()
        series = check_series(X)
        labels = check_labels(self, y, len(series))
        if not any(map(len, series)):
            raise InputError("Cannot fit on series that hold no value.")
        if max(map(len, series)) == 1 and (n_channels := series[0].shape[1]) > 1:
            raise InputError(
                f"Every series is one step of {n_channels} channels, which has no edge. Time runs "
                "down the rows: transpose a series of shape (n_channels, n_steps)."
            )
        require_two_classes(self, labels)
        is_exemplar = self._choose_exemplars(labels)
        order = np.argsort(~is_exemplar, kind="stable")
        ordered, n_exemplars = [series[row] for row in order], int(is_exemplar.sum())
        exemplars, others = ordered[:n_exemplars], ordered[n_exemplars:]

        # A view is of no use if its averaging and differencing leave nothing of any series.
        longest = max(map(len, exemplars))
        usable = [(w, view) for w, view in planned if longest > view[0].differences * view[0].step]
        self.views_ = [view for _, view in usable]
        self.view_weights_ = [weight for weight, _ in usable]
        kernel = np.zeros((n_exemplars, n_exemplars))
        for weight, view in usable:
            kernel += weight * view.fit_transform(exemplars)

        # Nystroem's map: a linear model on it is kernel ridge, exactly so without `others`.
        variances, axes = np.linalg.eigh(kernel)
        is_kept = variances > 1e-10 * variances[-1]
        basis = axes[:, is_kept] / np.sqrt(variances[is_kept])
        features = np.vstack([kernel, self._similarities(others, n_exemplars)]) @ basis
        ridge = RidgeClassifier(_RIDGE, copy_X=False).fit(features, labels[order])
        self.dual_coef_: Array = basis @ np.atleast_2d(ridge.coef_).T
        self.intercept_: Array = ridge.intercept_
        self.classes_ = np.unique(labels)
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
        similarities = self._similarities(check_series(X), len(self.dual_coef_))
        scores: Array = similarities @ self.dual_coef_ + self.intercept_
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

    def _plan_views(self) -> list[tuple[float, Pipeline]]:
        dwin, share = int(self.dwin), float(self.position_weight)
        shapes = [
            self._view(2, dwin, n_levels=n_levels, differences=differences, step=step)
            for n_levels, differences, step in product((4, 8), (0, 1, 2), (1, 4))
        ]
        positional = [
            self._view(
                1,
                max(dwin // 4, 1),
                n_levels=n_levels,
                differences=differences,
                n_segments=n_segments,
                interleave=True,
            )
            for n_levels, differences, n_segments in product((4, 8), (0, 1), (4, 16))
        ]
        families = [(1 - share, shapes), (share, positional)]
        return [(total / len(views), view) for total, views in families if total for view in views]

    def _view(self, lmax: int, dwin: int, **symbols: Any) -> Pipeline:
        graphs = NGramGraphTransformer(
            1, lmax, dwin, window="nonsymmetric", analyzer="sequence", pad=True, n_jobs=self.n_jobs
        )
        return Pipeline(
            [
                ("symbols", SeriesSymbolizer(standardize=self.standardize, **symbols)),
                ("graphs", graphs),
                ("kernel", GraphKernel(rank_weights=[1] * lmax)),
            ]
        )

    def _choose_exemplars(self, labels: Array) -> Array:
        """A mask: the classes take turns to give a random one of their series."""
        _, members, counts = np.unique(labels, return_inverse=True, return_counts=True)
        shuffled = check_random_state(self.random_state).permutation(len(labels))
        by_class = shuffled[np.argsort(members[shuffled], kind="stable")]
        turns = np.arange(len(labels)) - np.repeat(counts.cumsum() - counts, counts)
        is_exemplar = np.zeros(len(labels), bool)
        is_exemplar[by_class[np.argsort(turns, kind="stable")[: self.max_exemplars]]] = True
        return is_exemplar

    def _similarities(self, series: list[Array], n_exemplars: int) -> Array:
        total = np.zeros((len(series), n_exemplars))
        if series:
            check_series(series, len(self.views_[0]["symbols"].cuts_))  # names the true position
            for rows in gen_batches(len(series), _BATCH_SERIES):
                for weight, view in zip(self.view_weights_, self.views_, strict=True):
                    total[rows] += weight * view.transform(series[rows])
        return total
