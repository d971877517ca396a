"""From accepted pairs to clusters, without chaining unlike records through a go-between."""

from collections.abc import Callable

import numpy as np

from ..utils.arrays import Array, concatenated_ranges, number_keys, offsets_of, sort_with_order
from .cells import distinct_pairs
from .earlier import NEW
from .pairs import choose, components, find_pairs

_DELEGATES = 6  # the members that speak for a cluster
_QUORUM = 0.25  # of their pairs; many of the rest have too few cells in common to tell

# For pairs of records: whether each is a match, and whether it is a pair of look-alikes.
Vote = Callable[[Array], tuple[Array, Array]]


def grow_clusters(clusters: Array, pairs: Array, vote: Vote, earlier: Array, apart: Array) -> Array:
    """Merge clusters along the ``pairs``, best first, as long as their members vote for it.

    No two records of different ``earlier`` clusters are joined, nor a pair of ``apart``.
    """
    while pairs.size:
        is_earlier = np.bincount(clusters, earlier != NEW) > 0
        ends = clusters[pairs]
        is_barred = is_earlier[ends].all(axis=0) | (find_pairs(ends, clusters[apart]) >= 0)
        pairs = pairs[:, (ends[0] != ends[1]) & ~is_barred]
        # The best pair stands for all those between the same two clusters.
        indices = distinct_pairs(np.sort(clusters[pairs], axis=0))[1]
        pairs = pairs[:, np.sort(np.unique(indices, return_index=True)[1])]
        ends = clusters[pairs]
        proposed = np.unique(np.unique(ends.T, return_index=True)[1] // 2)  # each cluster's best
        agrees = _agree(clusters, ends[:, proposed], vote, is_earlier)
        is_bound = is_earlier | np.isin(np.arange(len(is_earlier)), clusters[apart])
        merges = _independent(ends[:, proposed[agrees]], np.bincount(clusters), is_bound)
        clusters = components(len(is_earlier), merges)[clusters]
        pairs = np.delete(pairs, proposed[~agrees], axis=1)
    return clusters


def _agree(clusters: Array, ends: Array, vote: Vote, is_earlier: Array) -> Array:
    """For pairs of clusters: whether enough pairs of their delegates match."""
    sizes = np.bincount(clusters)
    members, starts = sort_with_order(clusters)[1], offsets_of(sizes)
    n_delegates = np.minimum(sizes[ends], _DELEGATES)
    n_pairs = n_delegates.prod(axis=0)
    n_pairs[n_pairs == 1] = 0  # two single records are the accepted pair itself
    owners = np.repeat(np.arange(len(n_pairs)), n_pairs)
    turns = np.stack(np.divmod(concatenated_ranges(0 * n_pairs, n_pairs), n_delegates[1, owners]))
    own = ends[:, owners]
    delegates = members[starts[own] + turns * sizes[own] // n_delegates[:, owners]]
    n_for, n_against = (np.bincount(owners, votes, len(n_pairs)) for votes in vote(delegates))
    # One match may be only the accepted pair itself, as that of a go-between. But the members of
    # an earlier cluster belong together however unlike they are.
    n_needed = np.maximum(_QUORUM * n_pairs, n_against).clip(min=~is_earlier[ends].any(axis=0))
    return (n_for > n_needed) | (n_pairs == 0)


def _independent(ends: Array, sizes: Array, is_bound: Array) -> Array:
    """The merges, best first, that can happen at once.

    Two newcomers to a small cluster must first be held against each other, so it takes one a
    round. A large one has settled what it is and takes them all, which keeps the rounds few,
    except those that are bound to stay apart from some other.
    """
    is_taken = choose(ends, -np.arange(ends.shape[1]), one_to_one=True)
    is_large = sizes[ends] >= _DELEGATES
    is_lone = (np.bincount(ends.ravel())[ends] == 1) & ~is_bound[ends]
    return ends[:, is_taken | (is_large & is_lone[::-1]).any(axis=0)]


def join_by_verdicts(clusters: Array, same: Array, apart: Array, earlier: Array) -> Array:
    """Merge the clusters of each pair of ``same``.

    If two of them must stay ``apart``, only the records with the verdicts move.
    """
    clusters, named = clusters.copy(), np.unique(same)
    groups = number_keys(components(len(clusters), same)[named])[1]
    is_split = np.bincount(groups[np.searchsorted(named, same[0])], np.not_equal(*clusters[same]))
    for group in np.flatnonzero(is_split):
        own = named[groups == group]
        # The others move to an earlier record, if there is one, so that it keeps its cluster.
        home = clusters[own[earlier[own].argmax()]]
        for other in np.unique(clusters[own]):
            is_barred = np.isin(clusters[apart], (home, other)).all(axis=0).any()
            clusters[own[clusters[own] == other] if is_barred else clusters == other] = home
    return clusters
