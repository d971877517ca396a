"""ProfileGraphDetector: one user's habits as a graph, and how well a new visit fits them."""

from datetime import timedelta
from typing import Any, ClassVar, Literal, Self

import numpy as np
from sklearn.base import OutlierMixin

from ..beyond_text.events import event_graphs
from ..beyond_text.profiles import LOWEST_LIKELIHOOD, follow_visits, score_visits
from ..exceptions import InputError
from ..graphs import GraphSet, NGramGraph, align
from ..params import MEASURES, MeasureName, Window
from ..text.documents import check_documents
from ..utils.arrays import Array
from ..utils.checks import FRACTION, integer, number, one_of
from .base import Estimator, fit_method
from .inputs import Documents

_RECENT_VISITS = 200


class ProfileGraphDetector(OutlierMixin, Estimator):
    """Keep a profile graph of one user's visits, and find visits that do not fit it.

    A visit is a sequence of hashable actions, or with ``span`` a log of ``(time, action)`` pairs
    as :class:`~ngraph.EventGraphTransformer` reads it. Visits come oldest first, and each moves
    the profile by :func:`~ngraph.ops.update`. As in scikit-learn, lower scores are more
    abnormal, and ``predict`` gives -1 for an outlier and 1 otherwise. Keep one detector a user.

    Parameters
    ----------
    rate : float, default=0.05
        How far a visit moves the profile; the k-th moves it by at least 1/k. With 0 all visits
        count the same, however old.
    contamination : float, default=0.05
        The share of the user's own visits to flag, up to 0.5. It is judged on up to 200 recent
        visits, each scored before it was learned, so it needs a few dozen to be accurate.
    measure : str, default="likelihood"
        ``"likelihood"`` is the mean log of the share that a visit's edges have in the profile,
        where an average edge scores about 0. An edge that a visit lacks then counts as weight 0
        in the update, so that old habits fade. Any measure of :func:`~ngraph.similarity` gives
        the published operator instead, which never forgets an edge.
    span : float or timedelta, optional
        Make the window a span of time.
    lmin : int, default=1
    lmax : int, optional
        By default ``lmin + 1``.
    dwin : int, optional
        How many actions apart neighbours may be: by default 1, or with ``span`` any number.
    window : str, default="nonsymmetric"
    pad : bool, default=True
        Also learn how visits begin and end; even a visit of one action then has edges.

    Attributes
    ----------
    profile_ : NGramGraph
    n_visits_ : int
        The visits learned. One without an edge is not learned, and gets the lowest score.
    recent_scores_ : ndarray
    offset_ : float
        ``decision_function`` is ``score_samples`` less this.

    Examples
    --------
    >>> habit = ["login", "mail", "news", "shop", "logout"]
    >>> detector = ProfileGraphDetector().fit([habit, habit[:3], habit, habit[:4], habit])
    >>> detector.predict([habit, habit[::-1]]).tolist()
    [1, -1]
    """

    _takes = "objects"
    _saved = ("profile_", "n_visits_", "recent_scores_", "offset_")
    _constraints: ClassVar = {
        "rate": FRACTION,
        "contamination": number("above 0 and at most 0.5", lambda x: 0 < x <= 0.5),
        "measure": one_of("likelihood", *MEASURES),
        "lmin": integer(1),
    }

    def __init__(
        self,
        rate: float = 0.05,
        *,
        contamination: float = 0.05,
        measure: Literal["likelihood"] | MeasureName = "likelihood",
        span: float | timedelta | np.timedelta64 | None = None,
        lmin: int = 1,
        lmax: int | None = None,
        dwin: int | None = None,
        window: Window = "nonsymmetric",
        pad: bool = True,
    ):
        self.rate = rate
        self.contamination = contamination
        self.measure = measure
        self.span = span
        self.lmin = lmin
        self.lmax = lmax
        self.dwin = dwin
        self.window = window
        self.pad = pad

    @fit_method
    def fit(self, X: Documents, y: object = None) -> Self:
        """Learn the profile from scratch, from the visits X.

        Parameters
        ----------
        X : iterable of sequences
            The visits.
        y : ignored

        Returns
        -------
        self
        """
        return self._learn(X, None, 0, [])

    def partial_fit(self, X: Documents, y: object = None) -> Self:
        """Learn from further visits. The result does not depend on how they are batched.

        Parameters
        ----------
        X : iterable of sequences
            The visits.
        y : ignored

        Returns
        -------
        self
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X)
        return self._learn(X, self.profile_, self.n_visits_, self.recent_scores_.tolist())

    def fit_predict(self, X: Documents, y: object = None) -> Array:
        """Learn from the visits X, and flag those that fit the final profile badly.

        Parameters
        ----------
        X : iterable of sequences
            The visits.
        y : ignored

        Returns
        -------
        ndarray of shape (n_visits,)
            -1 for an outlier, otherwise 1.
        """
        visits = list(X) if hasattr(X, "__next__") else X
        return self.fit(visits).predict(visits)

    def score_samples(self, X: Documents) -> Array:
        """How well each visit fits the profile: the lower, the more abnormal.

        Parameters
        ----------
        X : iterable of sequences
            The visits.

        Returns
        -------
        ndarray of shape (n_visits,)
        """
        self._require_fitted()
        return score_visits(self._graphs(X), self.profile_, self.measure)

    def decision_function(self, X: Documents) -> Array:
        """The score less ``offset_``: negative for an outlier.

        Parameters
        ----------
        X : iterable of sequences
            The visits.

        Returns
        -------
        ndarray of shape (n_visits,)
        """
        return self.score_samples(X) - self.offset_

    def predict(self, X: Documents) -> Array:
        """Return 1 for each visit that fits the profile, and -1 for an outlier.

        Parameters
        ----------
        X : iterable of sequences
            The visits.

        Returns
        -------
        ndarray of shape (n_visits,)
        """
        return np.where(self.decision_function(X) < 0, -1, 1)

    def _graphs(self, X: Documents) -> GraphSet:
        self._check_params()
        lmax = self.lmin + 1 if self.lmax is None else self.lmax
        options: dict[str, Any] = {"lmin": self.lmin, "lmax": lmax}
        options |= {"window": self.window, "pad": self.pad}
        if self.span is not None:
            return event_graphs(X, self.span, dwin=self.dwin, **options)
        dwin = 1 if self.dwin is None else self.dwin
        return GraphSet.from_texts(_check_visits(X), analyzer="sequence", dwin=dwin, **options)

    def _learn(self, X: Documents, profile: Any, n_visits: int, scores: list[float]) -> Self:
        graphs: Any = self._graphs(X)
        if profile is not None:
            graphs, profile = align(graphs, profile)
        rows = np.flatnonzero(np.diff(graphs.matrix.indptr))
        if profile is None and not len(rows):
            raise InputError("A profile needs at least one visit with an edge.")
        rates = np.maximum(float(self.rate), 1 / (n_visits + np.arange(1, len(rows) + 1)))
        visits = graphs if len(rows) == len(graphs) else graphs.take(rows)
        profile, recent = follow_visits(visits, profile, rates, self.measure, _RECENT_VISITS)
        scores, n_visits = scores + recent, n_visits + len(rows)
        # The first half of a short history met a profile too young to judge it.
        self.recent_scores_ = np.array(scores[-min(_RECENT_VISITS, max(n_visits // 2, 1)) :])
        self.profile_: NGramGraph = profile.compact()
        self.n_visits_ = n_visits
        # Of n held-out scores, a new one falls below the k-th lowest with chance k / (n + 1).
        lowest = LOWEST_LIKELIHOOD if self.measure == "likelihood" else 0.0
        known = self.recent_scores_ if scores else [lowest]
        self.offset_ = float(np.quantile(known, self.contamination, method="weibull")) - 1e-9
        return self


def _check_visits(X: Documents) -> list[Any]:
    """A list of action names is one visit, and must not pass for several, spelled out."""
    visits = check_documents(X, "sequence")
    if any(issubclass(kind, str) for kind in set(map(type, visits))):
        raise InputError(
            "A visit must be a list of actions, not a string. For a single visit, pass [visit]; "
            "if each character is an action, pass list(text)."
        )
    return visits
