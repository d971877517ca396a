"""Lists of pairs: finding some among others, choosing among rivals, and joining them up."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..utils.arrays import Array, find_sorted, number_as_seen, ranks_in_groups, sort_with_order


def find_pairs(pairs: Array, among: Array) -> Array:
    """Each pair's index ``among`` the others, whichever way round, or -1."""
    if not among.size:  # as without verdicts
        return np.full(pairs.shape[1], -1)
    bound = max(pairs.max(initial=0), among.max(initial=0)) + 1
    keys, known = (own.min(axis=0) * np.int64(bound) + own.max(axis=0) for own in (pairs, among))
    ordered, order = sort_with_order(known)
    return np.append(order, -1)[find_sorted(ordered, keys)]


def components(size: int, pairs: Array) -> Array:
    """The connected components, numbered in order of their first members."""
    links = coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), shape=(size, size))
    labels = connected_components(links, directed=False)[1]
    return number_as_seen(labels.tolist())[1]


def spanning_pairs(labels: Array) -> Array:
    """Each item paired with the first of its label, unless that label is negative."""
    _, firsts, indices = np.unique(labels, return_index=True, return_inverse=True)
    others = np.flatnonzero((firsts[indices] != np.arange(len(labels))) & (labels >= 0))
    return np.stack([firsts[indices[others]], others])


def margins(pairs: Array, scores: Array) -> Array:
    """2 x pairs: how far each pair's score is above the best other one of either record."""
    records, scores = pairs.ravel(), np.tile(scores, 2)
    ranks = ranks_in_groups(records, scores)
    best = np.zeros((2, records.max(initial=0) + 1))
    best[ranks[ranks < 2], records[ranks < 2]] = scores[ranks < 2]
    return (scores - best[(ranks == 0).astype(int), records]).reshape(2, -1)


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
