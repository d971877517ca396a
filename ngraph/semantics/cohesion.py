"""The pairwise values of a set, and the t-tests that tell a real subset from chance."""

import numpy as np
from scipy.special import gammaln, poch, stdtr

from ..utils.arrays import Array


def inner_values(matrix: Array, members: Array) -> Array:
    """One value for each pair of members: the mean of its two directions."""
    block = matrix[np.ix_(members, members)]
    return (block + block.T)[np.triu_indices(len(members), 1)] / 2


def cross_values(matrix: Array, first: Array, second: Array) -> Array:
    """One value for each pair of an item of ``first`` and one of ``second``."""
    return np.ravel((matrix[np.ix_(first, second)] + matrix[np.ix_(second, first)].T) / 2)


def log_p_higher(first: Array, second: Array) -> float:
    """The log of the p-value of Student's one-sided test that ``first`` has the higher mean.

    Far in the tail it is the bound that the density gives, where SciPy's would underflow.
    """
    freedom = len(first) + len(second) - 2
    if not len(first) or not len(second) or freedom < 1:
        return 0.0
    gap = first.mean() - second.mean()
    if gap <= 1e-12 * abs(first.mean()):
        return 0.0
    variance = (first.var() * len(first) + second.var() * len(second)) / freedom
    if not variance:
        return -np.inf
    t = gap / np.sqrt(variance * (1 / len(first) + 1 / len(second)))
    if t < 30:
        return float(np.log(stdtr(freedom, -t)))
    log_peak = np.log(poch(freedom / 2, 0.5) / np.sqrt(freedom * np.pi))
    log_density = log_peak - (freedom + 1) / 2 * np.log1p(t * t / freedom)
    return float(log_density + np.log(1 / t + t / freedom))


def log_subsets(n_items: int, size: int) -> float:
    """The log of how many subsets a search could have picked: add it to a log p-value."""
    return float(gammaln(n_items + 1) - gammaln(size + 1) - gammaln(n_items - size + 1))
