"""SeriesSymbolizer: numeric series -> sequences of symbols."""

from typing import ClassVar, Literal, Self

import numpy as np

from ..beyond_text.levels import GAP, MAX_LEVELS, equal_parts, find_cuts, to_levels
from ..beyond_text.series import (
    TIME_AXIS,
    average_steps,
    check_series,
    check_training_series,
    fill_gaps,
    standardized,
)
from ..utils.arrays import Array
from ..utils.checks import FLAG, integer, one_of
from .base import GraphStep, fit_method
from .inputs import Series


class SeriesSymbolizer(GraphStep):
    """Turn numeric series into sequences for ``NGramGraphTransformer(analyzer="sequence")``.

    Each value becomes the number of its level. As in SAX the levels are equally frequent, but
    they are learned from the training values and not from a normal curve.

    A series has shape (n_steps,) or (n_steps, n_channels), and lengths may differ. NaN or None
    is a missing value; missing steps at either end are padding, and are dropped.

    Parameters
    ----------
    n_levels : int, default=8
        The number of levels of each channel, at most 256.
    differences : int, default=0
        Symbolise the values (0), their slope (1) or their curvature (2).
    step : int, default=1
        First average each run of this many steps into one.
    n_segments : int, default=1
        Cut each series into this many equal stretches, each with symbols of its own, so that
        it matters where a shape occurs.
    standardize : bool, default=False
        First bring each channel of each series to mean 0 and deviation 1, so that neither
        offset nor amplitude matters.
    gaps : {"interpolate", "mark"}, default="interpolate"
        Bridge missing values with a straight line, or give them the symbol -1.
    interleave : bool, default=False
        Each channel has symbols of its own. They are listed channel after channel, so that
        edges run along time; interleaved step by step, edges also link the channels.
    time_axis : {0, 1, -1}, optional
        The axis of a series along which time runs. Use -1 for the arrays of aeon, sktime and
        librosa. By default it is 0, and ``fit`` refuses series that look transposed.

    Attributes
    ----------
    cuts_ : list of ndarray
        For each channel, the thresholds between its levels.

    Examples
    --------
    >>> symbolizer = SeriesSymbolizer(n_levels=3)
    >>> [each.tolist() for each in symbolizer.fit_transform([[1, 2, None, 9], [8, 4]])]
    [[0, 0, 1, 2], [2, 1]]
    """

    _takes = "series"
    _saved = ("cuts_",)
    _constraints: ClassVar = {
        "n_levels": integer(2, MAX_LEVELS),
        "differences": integer(0, 2),
        "step": integer(1, 10**9),
        "n_segments": integer(1, 10**6),
        "standardize": FLAG,
        "gaps": one_of("interpolate", "mark"),
        "interleave": FLAG,
        "time_axis": TIME_AXIS,
    }

    def __init__(
        self,
        n_levels: int = 8,
        *,
        differences: int = 0,
        step: int = 1,
        n_segments: int = 1,
        standardize: bool = False,
        gaps: Literal["interpolate", "mark"] = "interpolate",
        interleave: bool = False,
        time_axis: int | None = None,
    ):
        self.n_levels = n_levels
        self.differences = differences
        self.step = step
        self.n_segments = n_segments
        self.standardize = standardize
        self.gaps = gaps
        self.interleave = interleave
        self.time_axis = time_axis

    def fit(self, X: Series, y: object = None) -> Self:
        """Learn the levels of the series X.

        Parameters
        ----------
        X : iterable of array-like
            Series of shape (n_steps,) or (n_steps, n_channels).
        y : ignored

        Returns
        -------
        self
        """
        self.fit_transform(X)
        return self

    @fit_method
    def fit_transform(self, X: Series, y: object = None) -> list[Array]:
        """Learn the levels of the series X and return their symbols, reading X once.

        Parameters
        ----------
        X : iterable of array-like
            Series of shape (n_steps,) or (n_steps, n_channels).
        y : ignored

        Returns
        -------
        list of ndarray
            Each series' symbols, as integers.
        """
        series = check_training_series(X, self.time_axis)
        prepared = list(map(self._prepare, series))
        self.cuts_ = [find_cuts(channel, self.n_levels) for channel in np.concatenate(prepared).T]
        return list(map(self._symbolize, prepared))

    def transform(self, X: Series) -> list[Array]:
        """Turn each series into symbols.

        Parameters
        ----------
        X : iterable of array-like
            Series of shape (n_steps,) or (n_steps, n_channels).

        Returns
        -------
        list of ndarray
            Each series' symbols, as integers.
        """
        self._require_fitted()
        series = check_series(X, self.time_axis, len(self.cuts_))
        return [self._symbolize(self._prepare(each)) for each in series]

    def _prepare(self, values: Array) -> Array:
        if self.gaps == "interpolate":
            values = fill_gaps(values)
        if self.standardize:
            values = standardized(values)
        return np.diff(average_steps(values, self.step), self.differences, axis=0)

    def _symbolize(self, values: Array) -> Array:
        n_steps, n_channels = values.shape
        levels = to_levels(values, self.cuts_)
        alphabets = equal_parts(n_steps, self.n_segments)[:, None] * n_channels + np.arange(
            n_channels
        )
        symbols = np.where(levels == GAP, GAP, alphabets * self.n_levels + levels)
        return (symbols if self.interleave else symbols.T).reshape(-1)
