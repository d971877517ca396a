"""From accepted pairs to clusters, without chaining unlike records through a go-between."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..utils.arrays import Array, concatenated_ranges, number_as_seen, offsets_of, sort_with_order
from .cells import distinct_pairs
from .matching import choose

_DELEGATES = 6  # the members that speak for a cluster


def components(size: int, pairs: Array) -> Array:
    """The connected components, numbered in order of their first members."""
    links = coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), shape=(size, size))
    labels = connected_components(links, directed=False)[1]
    return number_as_seen(labels.tolist())[1]


def grow_clusters(
    size: int, pairs: Array, scores: Array, are_compatible: Callable[[Array], Array]
) -> Array:
    """Merge clusters along the best pairs, as long as their members are compatible."""
    clusters = np.arange(size)
    pairs = pairs[:, np.argsort(-scores, kind="stable")]
    while pairs.size:
        # The best pair stands for all those between the same two clusters.
        indices = distinct_pairs(np.sort(clusters[pairs], axis=0))[1]
        pairs = pairs[:, np.sort(np.unique(indices, return_index=True)[1])]
        ends = clusters[pairs]
        proposed = np.unique(np.unique(ends.T, return_index=True)[1] // 2)  # each cluster's best
        agrees = _agree(clusters, ends[:, proposed], are_compatible)
        merges = _independent(ends[:, proposed[agrees]], np.bincount(clusters))
        clusters = components(int(clusters.max()) + 1, merges)[clusters]
        pairs = np.delete(pairs, proposed[~agrees], axis=1)
        pairs = pairs[:, clusters[pairs[0]] != clusters[pairs[1]]]
    return clusters


def _agree(clusters: Array, ends: Array, are_compatible: Callable[[Array], Array]) -> Array:
    """For pairs of clusters: whether most pairs of their delegates are compatible."""
    sizes = np.bincount(clusters)
    members, starts = sort_with_order(clusters)[1], offsets_of(sizes)
    n_delegates = np.minimum(sizes[ends], _DELEGATES)
    n_pairs = n_delegates.prod(axis=0)
    n_pairs[n_pairs == 1] = 0  # two single records are the accepted pair itself
    owners = np.repeat(np.arange(len(n_pairs)), n_pairs)
    turns = np.stack(np.divmod(concatenated_ranges(0 * n_pairs, n_pairs), n_delegates[1, owners]))
    own = ends[:, owners]
    delegates = members[starts[own] + turns * sizes[own] // n_delegates[:, owners]]
    n_compatible = np.bincount(owners[are_compatible(delegates)], minlength=len(n_pairs))
    return (2 * n_compatible > n_pairs) | (n_pairs == 0)


def _independent(ends: Array, sizes: Array) -> Array:
    """The merges, best first, that can happen at once.

    Two newcomers to a small cluster must first be held against each other, so it takes one a
    round. A large one has settled what it is and takes them all, which keeps the rounds few.
    """
    is_taken = choose(ends, -np.arange(ends.shape[1]), one_to_one=True)
    is_large = sizes[ends] >= _DELEGATES
    is_lone = np.bincount(ends.ravel())[ends] == 1
    return ends[:, is_taken | (is_large & is_lone[::-1]).any(axis=0)]
