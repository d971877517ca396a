"""Numbers -> symbols: cutting the range of some values into equally frequent levels."""

from typing import Any

import numpy as np

from ..exceptions import InputError
from ..utils.arrays import Array
from ..utils.tables import frame_array, is_frame

MAX_LEVELS = 256
GAP = -1  # the symbol of a missing value


def as_numbers(values: Any, name: str) -> Array:
    """Return a float array with NaN for what is missing, or say what is wrong with ``name``."""
    try:
        array = frame_array(values) if is_frame(values) else values
        array = array.to_numpy(na_value=np.nan) if hasattr(array, "iloc") else array  # a series
        if np.asarray(array).dtype.kind not in "biufO":
            raise TypeError(f"it holds values of type {np.asarray(array).dtype}")
        numbers: Array = np.ma.filled(np.ma.asarray(array, np.float64), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}.") from None
    if np.isinf(numbers).any():
        raise InputError(f"{name} holds an infinite value. Use NaN for a missing one.")
    return numbers


def find_cuts(values: Array, n_levels: int) -> Array:
    """At most ``n_levels - 1`` thresholds, each halfway between two values that occur."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    between: Array = distinct[:-1] / 2 + distinct[1:] / 2
    if len(distinct) <= n_levels:
        return between
    # A dominant value, such as an image's background, fills one level and leaves the others
    # to the rest: cap the counts at the size that a level then has.
    largest = np.sort(counts)[: -n_levels - 1 : -1]
    level_size = np.min((counts.sum() - largest.cumsum() + largest) / np.arange(n_levels, 0, -1))
    sizes = np.minimum(counts, level_size)
    middles = sizes.cumsum() - sizes / 2
    return np.compress(np.diff(middles // level_size) > 0, between)


def to_levels(values: Array, cuts: list[Array]) -> Array:
    """Each value's level, or ``GAP``. The last axis holds the channels, each with its cuts."""
    levels = np.stack([own.searchsorted(values[..., i]) for i, own in enumerate(cuts)], axis=-1)
    return np.where(np.isnan(values), GAP, levels)


def equal_parts(length: int, n_parts: int) -> Array:
    """For each of ``length`` positions, which of ``n_parts`` equal stretches it lies in."""
    return np.arange(length) * n_parts // max(length, 1)
