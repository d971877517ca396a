"""Choosing among scored pairs."""

import numpy as np

from ..utils.arrays import Array, ranks_in_groups


def match_greedily(pairs: Array, scores: Array, capacities: Array) -> Array:
    """How often each pair is taken, the best first, when a record can be used only so often."""
    order = np.argsort(-scores, kind="stable")
    free, taken = capacities.tolist(), [0] * len(order)
    # Each choice depends on all earlier ones, so this pass cannot be vectorised.
    for index, first, second in zip(order.tolist(), *pairs[:, order].tolist(), strict=True):
        if free[first] and free[second]:
            count = taken[index] = min(free[first], free[second])
            free[first] -= count
            free[second] -= count
    return np.array(taken, np.int64)


def choose(pairs: Array, scores: Array, one_to_one: bool) -> Array:
    """A mask of the best pairs in which no left record, or no record at all, occurs twice."""
    if one_to_one:
        return match_greedily(pairs, scores, np.ones(pairs.max(initial=0) + 1, np.int64)) > 0
    return ranks_in_groups(pairs[0], scores) == 0
