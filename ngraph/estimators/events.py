"""EventGraphTransformer: logs of timed events -> a sparse matrix of graphs."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any, Literal

import numpy as np

from ..beyond_text.events import event_graphs
from ..graphs import GraphSet
from .base import ProximityTransformer


class EventGraphTransformer(ProximityTransformer):
    """Turn logs of events into graphs whose window is a span of time.

    A log is a sequence of ``(time, action)`` pairs in any order, or a table of those two
    columns. An action is any hashable item. Times are numbers, datetimes, ISO 8601 strings or
    timedeltas; events of one moment keep the order given. A log may have a billion pairs of
    neighbours.

    Parameters
    ----------
    span : float or timedelta, default=60
        Two n-grams are neighbours if they start at most this far apart, and no n-gram runs across
        a longer pause. A number is in the unit of the times: for datetimes, seconds.
    lmin : int, default=1
    lmax : int, optional
        The ranks: how many consecutive events make a vertex.
    dwin : int, optional
        Neighbours must also be at most this many events apart.
    window : {"nonsymmetric", "symmetric"}, default="nonsymmetric"
    pad : bool, default=False
        Add boundary symbols at the moments of the first and the last event.
    n_jobs : int, optional

    Attributes
    ----------
    vocabulary_ : Vocabulary

    Examples
    --------
    >>> log = [("2030-05-01 09:00", "login"), ("2030-05-01 09:01", "pay"), ("2030-05-02", "pay")]
    >>> EventGraphTransformer(span=300).fit([log]).get_feature_names_out().tolist()
    ["('login',) -> ('pay',)"]
    """

    _saved = ("vocabulary_",)

    def __init__(
        self,
        span: float | timedelta | np.timedelta64 = 60,
        *,
        lmin: int = 1,
        lmax: int | None = None,
        dwin: int | None = None,
        window: Literal["nonsymmetric", "symmetric"] = "nonsymmetric",
        pad: bool = False,
        n_jobs: int | None = None,
    ):
        self.span = span
        self.lmin = lmin
        self.lmax = lmax
        self.dwin = dwin
        self.window = window
        self.pad = pad
        self.n_jobs = n_jobs

    def _build(self, X: Iterable[Any], *, fitting: bool) -> GraphSet:
        return event_graphs(X, **self.get_params())
