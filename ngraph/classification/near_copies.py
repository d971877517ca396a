"""Grouping texts that are nearly the same, in time that grows linearly with their number."""

import numpy as np
from scipy.sparse import coo_array

from ..kernels.compiling import NO_INDEX
from ..kernels.rows import SKETCH_BINS, sketch_rows
from ..utils.arrays import Array, sort_with_order
from ..utils.parallel import count_threads, run_parallel

_BINS_IN_A_BAND = 4
_LEAST_OVERLAP = 0.5  # the share of their edges that two near-copies have in common
_KEY_BITS = 30
_PART, _FEWEST_IN_PART = 5, 400
_RARE = 0.05  # of the texts repeat an earlier one


def group_near_copies(
    indptr: Array, indices: Array, rows: Array, numbers: Array, n_jobs: int | None
) -> Array:
    """For each of these rows of a matrix, the position of the first one in its group.

    Texts whose MinHash sketches agree in a band of bins are compared, each with the next. A few
    pairs are missed. ``numbers`` names the columns, and is NO_INDEX for those to leave out.

    The rows are in random order. If a part of many rows shows that near-copies are too rare to
    matter, each row stands alone.
    """
    if len(rows) >= _PART * _FEWEST_IN_PART:
        found = _group(indptr, indices, rows[: len(rows) // _PART], numbers, n_jobs)
        # A text's copy lies in the same part only once in so many times.
        if _PART * np.mean(found != np.arange(len(found))) < _RARE:
            return np.arange(len(rows))
    return _group(indptr, indices, rows, numbers, n_jobs)


def _group(indptr: Array, indices: Array, rows: Array, numbers: Array, n_jobs: int | None) -> Array:
    sketches = np.full((len(rows), SKETCH_BINS), NO_INDEX, np.uint32)
    parts = (np.array_split(each, count_threads(n_jobs)) for each in (rows, sketches))
    run_parallel(
        lambda part: sketch_rows(indptr, indices, part[0], numbers, part[1].reshape(-1)),
        zip(*parts, strict=True),
        n_jobs,
        shares_memory=True,
    )
    # Each band's key is the sum of its bins.
    bands = sketches.reshape(len(rows), -1, _BINS_IN_A_BAND).transpose(2, 1, 0)
    pairs = np.hstack([_next_of_equals(keys % (1 << _KEY_BITS)) for keys in bands.sum(axis=0)])
    first, second = sketches[pairs]
    n_same = np.count_nonzero((first == second) & (first != NO_INDEX), axis=1)
    n_filled = np.count_nonzero((first != NO_INDEX) | (second != NO_INDEX), axis=1)
    pairs = pairs[:, n_same > _LEAST_OVERLAP * n_filled]
    if not pairs.size:
        return np.arange(len(rows))
    from scipy.sparse.csgraph import connected_components  # late, as predicting does not need it

    links = coo_array((np.ones(pairs.shape[1], bool), pairs), (len(rows), len(rows)))
    groups = connected_components(links, directed=False)[1]
    return np.unique(groups, return_index=True)[1].take(groups)


def _next_of_equals(keys: Array) -> Array:
    """Two rows: the position of each key that recurs, and that of its next occurrence."""
    ordered, order = sort_with_order(keys)
    places = np.flatnonzero(ordered[1:] == ordered[:-1])
    return order.take([places, places + 1])
