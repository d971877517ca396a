"""Numeric series: where they enter, and the steps before they become symbols.

A series is a float array, steps x channels, with NaN for a missing value.
"""

from typing import Any

import numpy as np

from ..exceptions import InputError
from ..utils.arrays import Array
from ..utils.checks import NONE, integer, is_ordered_collection
from ..utils.tables import column_values, frame_array, is_frame
from .levels import as_numbers

TIME_AXIS = integer(-1, 1) | NONE

_TRANSPOSE = "If time is on the last axis, transpose each series or set `time_axis=-1`."


def check_series(X: Any, time_axis: int | None, n_channels: int | None = None) -> list[Array]:
    """Return each series without the missing steps that pad its ends."""
    if is_frame(X):  # a row each, unless the cells of one column hold whole series
        X = frame_array(X)
        X = X[:, 0] if X.shape[1] == 1 and X.dtype == object else X
    if not is_ordered_collection(X):
        raise InputError(f"Expected a list or an array of series, got a {type(X).__name__}.")
    checked = []
    for position, given in enumerate(X if isinstance(X, np.ndarray) else column_values(X)):
        name = f"The series at position {position}"
        values = as_numbers(given, name)
        values = values.T if time_axis else values
        if values.ndim not in (1, 2) or 0 in values.shape[1:]:
            raise InputError(
                f"{name} has shape {values.shape}, not (n_steps,) or (n_steps, n_channels). "
                "For a single series, pass [series]."
            )
        values = values[:, None] if values.ndim == 1 else values
        n_channels = n_channels or values.shape[1]
        if values.shape[1] != n_channels:
            raise InputError(
                f"{name} has {values.shape[1]} channel(s), not {n_channels}. "
                + ("Time must be on its last axis." if time_axis else _TRANSPOSE)
            )
        known = np.flatnonzero(~np.isnan(values).all(axis=1))
        checked.append(values[known[0] : known[-1] + 1] if len(known) else values[:0])
    return checked


def check_training_series(X: Any, time_axis: int | None) -> list[Array]:
    """As :func:`check_series`. Without a ``time_axis``, it refuses what looks transposed."""
    series = check_series(X, time_axis)
    lengths = set(map(len, series)) - {0}
    if not lengths:
        raise InputError("Cannot fit on series that hold no value.")
    n_steps, n_channels = max(lengths), series[0].shape[1]
    # Transposed series all have one length, which is their true number of channels.
    is_wide = n_channels > 1 if n_steps == 1 else n_channels >= max(5 * n_steps, 16)
    if time_axis is None and len(lengths) == 1 and is_wide:
        steps = "one step" if n_steps == 1 else f"{n_steps} steps"
        raise InputError(
            f"Every series is {steps} of {n_channels} channels, as time runs down the rows. "
            f"{_TRANSPOSE} If the shape is right, set `time_axis=0`."
        )
    return series


def fill_gaps(values: Array) -> Array:
    """Bridge gaps with straight lines. A channel with no value at all stays missing."""
    is_gap = np.isnan(values)
    if not is_gap.any():
        return values
    filled = values.copy()
    for channel in np.flatnonzero(is_gap.any(axis=0) & ~is_gap.all(axis=0)):
        known = np.flatnonzero(~is_gap[:, channel])
        filled[:, channel] = np.interp(np.arange(len(values)), known, values[known, channel])
    return filled


def standardized(values: Array) -> Array:
    """Each channel at mean 0 and deviation 1; a constant one at 0."""
    whole = max(len(values), 1)
    means = average_steps(values, whole)
    deviations = np.sqrt(average_steps((values - means) ** 2, whole))
    is_constant = deviations <= 1e-13 * np.abs(means)  # but for rounding
    return (values - means) / np.where(is_constant, np.inf, deviations)


def average_steps(values: Array, step: int) -> Array:
    """The mean of the known values in each run of ``step`` steps."""
    if step == 1 or not len(values):
        return values
    starts, is_known = np.arange(0, len(values), step), ~np.isnan(values)
    counts = np.add.reduceat(is_known, starts, dtype=np.int64)
    sums = np.add.reduceat(np.where(is_known, values, 0), starts)
    return sums / np.where(counts, counts, np.nan)
