"""Rearranging an array's bytes so that deflate can shrink them."""

import zlib

import numpy as np

from ...exceptions import InputError
from ...utils.arrays import Array

_MIN_BYTES, _SAMPLE_ITEMS = 1 << 10, 1 << 15
_WORTHWHILE = 0.7  # a larger share of the size would not repay the time


def pack(array: Array) -> tuple[Array, bool] | None:
    """A flat array's byte planes, and whether they hold differences; None if nothing is gained."""
    if array.ndim != 1 or array.nbytes < _MIN_BYTES:
        return None
    sample = array[len(array) // 2 :][:_SAMPLE_ITEMS]
    ways = (False, True) if array.dtype.kind in "iu" else (False,)
    size, differences = min((len(zlib.compress(_planes(sample, way).data, 1)), way) for way in ways)
    return (
        (_planes(array, differences), differences) if size < _WORTHWHILE * sample.nbytes else None
    )


def unpack(planes: Array, dtype: str, differences: bool) -> Array:
    kind = np.dtype(dtype)
    if kind.kind not in "biuf" or planes.dtype != np.uint8 or planes.shape[:-1] != (kind.itemsize,):
        raise InputError("a packed array does not fit its type")
    items = np.empty(planes.shape[::-1], np.uint8)
    for index, plane in enumerate(planes):
        items[:, index] = plane
    array = items.view(kind).reshape(-1)
    return np.cumsum(array, dtype=kind.type, out=array) if differences else array


def _planes(array: Array, differences: bool) -> Array:
    """Row i holds byte i of every item. Differences wrap around, as their sums will."""
    if differences:
        array = np.diff(array, prepend=array.dtype.type(0)).astype(array.dtype, copy=False)
    return np.ascontiguousarray(array.view(np.uint8).reshape(len(array), -1).T)
