"""The pairwise values of a set, and the t-tests that tell a real subset from chance."""

import numpy as np
from scipy import stats
from scipy.special import gammaln

from ..utils.arrays import Array
from .settree import SetTree

_LOG_P_OF_A_LAYER = np.log(0.001)


def inner_values(matrix: Array, members: Array) -> Array:
    """One value for each pair of members: the mean of its two directions."""
    block = matrix[np.ix_(members, members)]
    values: Array = (block + block.T)[np.triu_indices(len(members), 1)] / 2
    return values


def cross_values(matrix: Array, first: Array, second: Array) -> Array:
    values: Array = (matrix[np.ix_(first, second)] + matrix[np.ix_(second, first)].T).ravel() / 2
    return values


def cohesion(matrix: Array, members: Array) -> float:
    return float(inner_values(matrix, members).mean()) if len(members) > 1 else 0.0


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
        return float(stats.t.logsf(t, freedom))
    return float(stats.t.logpdf(t, freedom) + np.log(1 / t + t / freedom))


def log_subsets(n_items: int, size: int) -> float:
    """The log of how many subsets a search could have picked: add it to a log p-value."""
    return float(gammaln(n_items + 1) - gammaln(size + 1) - gammaln(n_items - size + 1))


def flatten_layers(tree: SetTree, matrix: Array) -> None:
    """Dissolve each set that is only what was left when a sibling broke off first."""
    for node in reversed(list(tree)):
        node.children = [
            each
            for child in node.children
            for each in ([child] if _is_layer(child, node, matrix) else child.children)
        ]


def _is_layer(child: SetTree, parent: SetTree, matrix: Array) -> bool:
    """Whether its parts are closer to each other than to its siblings."""
    parts = [each.indices for each in child.children]
    siblings = [each.indices for each in parent.children if each is not child]
    if len(parts) < 2 or not siblings:
        return True
    between = [
        cross_values(matrix, parts[n], np.concatenate(parts[:n])) for n in range(1, len(parts))
    ]
    outward = cross_values(matrix, np.concatenate(parts), np.concatenate(siblings))
    return bool(log_p_higher(np.concatenate(between), outward) < _LOG_P_OF_A_LAYER)
