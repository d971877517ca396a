"""Learning classes from the graphs of many views: which counts to trust, and a ridge model."""

from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from ..kernels.series import N_COUNTS, N_EDGES
from ..utils.arrays import Array

_RIDGE = 0.03  # of a row's mean squared length
_LEAST_WEIGHT = 0.3  # beside the 1 of an average signal, since few series tell it only roughly


def weigh_counts(graphs: Array, classes: Array, position_weight: float) -> tuple[Array, Array]:
    """The signal of each view, and the weight of each of its counts in the ridge model.

    ``graphs`` is series x views x counts, centred on its mean series. A signal is the share of the
    variance that the classes explain, beyond what chance would.
    """
    _, members, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    n_series, flat = len(graphs), graphs.reshape(len(graphs), -1)
    scaled = (sizes[members] ** -0.5).astype(np.float32)
    class_sums = csr_array((scaled, (members, np.arange(n_series)))) @ flat
    total, between = (
        np.einsum("ij,ij->j", each, each).reshape(-1, N_COUNTS) for each in (flat, class_sums)
    )
    within = (total - between) * (n_series - 1) / max(n_series - len(sizes), 1)
    shares = np.where(np.arange(N_COUNTS) < N_EDGES, 1 - position_weight, position_weight)
    of_views, of_counts = _signal(within @ shares, total @ shares), _signal(within, total)
    weights = shares * (of_views[:, None] + _LEAST_WEIGHT) * (of_counts + _LEAST_WEIGHT)
    return of_views, weights


def _signal(within: Array, total: Array) -> Array:
    """The adjusted R squared, over its mean. What varies only by rounding has none."""
    explained = np.maximum(1 - (within + 1e-6) / (total + 1e-6), 0)
    return explained / (explained.mean() or 1)


def fit_ridge(
    first: Array, read_others: Callable[[], Iterable[Array]], targets: Array
) -> tuple[Array, Array]:
    """Ridge regression in the memory of its ``first`` rows, which are series x features, centred.

    ``read_others`` yields any further rows in batches. Without them the result is exact; with them
    it is the best mix of sums of rows. ``targets`` tells whether each row, in that order, has each
    class. Returns the coefficients, classes x features, and the intercepts.
    """
    ridge = _RIDGE * np.einsum("ij,ij->i", first, first).mean()
    is_exact = len(first) == len(targets)
    pools = first if is_exact else _pool(first, read_others(), targets)
    kernel = (pools @ pools.T).astype(np.float64)
    variances, axes = np.linalg.eigh(kernel)
    is_kept = variances > 1e-5 * variances.mean()  # the rest is the rounding of float32
    basis = axes[:, is_kept] / np.sqrt(variances[is_kept])

    # The normal equations on that orthonormal basis, with a feature of ones for the intercept.
    penalties = np.append(np.full(is_kept.sum(), ridge, np.float64), 0)
    squares, products, start = np.diag(penalties), np.zeros((len(penalties), targets.shape[1])), 0
    batches = chain([first], read_others())
    for similarities in [kernel] if is_exact else (batch @ pools.T for batch in batches):
        features = np.column_stack([similarities @ basis, np.ones(len(similarities))])
        squares += features.T @ features
        products += features.T @ np.where(targets[start : start + len(features)], 1.0, -1.0)
        start += len(features)
    solution = np.linalg.solve(squares, products)
    return (basis @ solution[:-1]).T.astype(np.float32) @ pools, solution[-1]


def _pool(first: Array, others: Iterable[Array], targets: Array) -> Array:
    """Add up all rows into as many as ``first`` has, each of one class as far as can be.

    Such sums span more of the exact solution than a sample of the rows does.
    """
    ranks = np.argsort(np.lexsort(targets.T))
    pools = np.zeros_like(first)
    rows = chain(first, chain.from_iterable(others))
    for pool, row in zip(ranks * len(pools) // len(ranks), rows, strict=True):
        pools[pool] += row
    return pools
