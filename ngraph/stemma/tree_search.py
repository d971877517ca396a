"""From the spanning tree to the tree that explains the readings with the fewest changes.

Nodes are numbers: first the witnesses, then the latent copies. A tree costs the edges gained or
lost along its links, plus a price for each latent copy. All weights are whole numbers, so sums
are exact and ties fall the same way on any machine.
"""

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from ..utils.arrays import Array
from .fragments import attach_fragments, find_fragments
from .parsimony import Parsimony
from .readings import Readings

# A latent copy's price, as a share of its second-longest link: two scribes agree by chance in
# proportion to how much they change. It is at least a share of the tree's lower-quartile link.
_PRICE_OF_CHANCE = 0.5
_LEAST_PRICE = 0.4
# The cost of losing the whole text, as a share of the median link.
_PRICE_OF_LOSS = 0.4
# As a share of the least price: a smaller gain is no reason to leave the tree that one has.
_MIN_GAIN = 0.3
_UNITS = 2**16


def spanning_tree(distances: Array) -> nx.Graph:
    """The minimum spanning tree. Of equally short links, the earlier one is taken."""
    # Ranks from 1, as csgraph takes 0 for no link, and may break ties differently by version.
    upper, ranks = np.triu_indices(len(distances), 1), np.zeros(distances.shape)
    ranks[upper] = np.argsort(np.argsort(distances[upper], kind="stable")) + 1
    rows, columns = minimum_spanning_tree(ranks).nonzero()
    tree = nx.empty_graph(len(distances))
    tree.add_edges_from(sorted(zip(rows.tolist(), columns.tolist(), strict=True)))
    return tree


def search_tree(readings: Readings, distances: Array) -> nx.Graph:
    """Search among the fuller witnesses, from their spanning tree; then add the fragments."""
    is_fragment = find_fragments(readings)
    full = np.flatnonzero(~is_fragment)
    tree = spanning_tree(distances[np.ix_(full, full)])
    signs = readings.signs[full]
    is_attested = (signs > 0).any(axis=0)
    if len(full) > 2:
        tree = _improved(tree, signs[:, is_attested], readings.weights[is_attested])
    held = np.vstack([readings.signs > 0, latent_edges(signs, tree) & is_attested])
    numbers = [*full.tolist(), *range(len(distances), len(held))]
    tree = nx.relabel_nodes(tree, dict(enumerate(numbers)))
    if is_fragment.any():
        attach_fragments(tree, np.flatnonzero(is_fragment), held, readings)
    return tree


def latent_edges(signs: Array, tree: nx.Graph) -> Array:
    """Latent copies x patterns: whether the copy held those edges."""
    is_held = Parsimony(tree, signs).states > 0
    has_passage = Parsimony(tree, _extent(signs)).states > 0
    return (is_held & has_passage)[len(signs) :]


def _improved(tree: nx.Graph, signs: Array, counts: Array) -> nx.Graph:
    """Add latent copies, link all nodes afresh and drop the idle ones, while the cost falls."""
    n_witnesses = len(signs)
    # A reading that changes along many links, such as a spelling, says less about descent.
    counts = counts / np.sqrt(np.maximum(Parsimony(tree, signs).changes(), 1))
    signs, weights, price = _priced_patterns(signs, counts, tree)
    best, lowest = tree, np.inf
    while True:
        parsimony = Parsimony(tree, signs)
        distances = parsimony.distances(weights)
        cost = sum(distances[link] for link in tree.edges)
        cost += sum(_price(tree, node, distances, price) for node in range(n_witnesses, len(tree)))
        if cost >= lowest - _MIN_GAIN * price:
            return best
        best, lowest = tree, cost
        grown = _with_latent_copies(tree, parsimony, weights, price)
        distances = Parsimony(grown, signs).distances(weights)
        tree = _without_idle_copies(spanning_tree(distances), distances, n_witnesses, price)


def _extent(signs: Array) -> Array:
    """1 where a witness has the passage, and -1 where it has a gap."""
    return np.where(signs == 0, np.int8(-1), np.int8(1))


def _priced_patterns(signs: Array, counts: Array, tree: nx.Graph) -> tuple[Array, Array, float]:
    """The patterns that tell witnesses apart, their weights, and a latent copy's least price.

    Having a passage or a gap is a pattern too, if a light one. Otherwise a torn copy, which
    contradicts fewer, would pass for the ancestor of complete copies.
    """
    varies = (signs < 0).any(axis=0)
    lengths = Parsimony(tree, signs[:, varies]).link_lengths(counts[varies])
    short, typical = np.quantile(lengths[lengths > 0] if lengths.any() else [1], [0.25, 0.5])

    amounts = counts * (signs > 0).sum(axis=0) / (signs != 0).sum(axis=0)
    longest = ((signs != 0) @ amounts).max() or 1.0
    extents, indices = np.unique(_extent(signs), axis=1, return_inverse=True)
    losses = np.bincount(indices.ravel(), amounts) * _PRICE_OF_LOSS * typical / longest
    weights = np.rint(np.concatenate([counts[varies], losses]) * _UNITS)
    return np.hstack([signs[:, varies], extents]), weights, round(_LEAST_PRICE * short * _UNITS)


def _price(tree: nx.Graph, latent: int, distances: Array, least: float) -> float:
    lengths = sorted([0, *distances[latent, list(tree[latent])]])
    return float(max(least, _PRICE_OF_CHANCE * lengths[-2]))


def _with_latent_copies(
    tree: nx.Graph, parsimony: Parsimony, weights: Array, price: float
) -> nx.Graph:
    """Put a copy between a node and two of its neighbours wherever that saves the least price."""
    offers = []
    for node in tree:
        if len(neighbours := list(tree[node])) > 1:
            savings = parsimony.savings(node, neighbours, weights)
            first, second = divmod(int(savings.argmax()), len(neighbours))
            if savings[first, second] > price:
                offers.append(
                    (-savings[first, second], node, neighbours[first], neighbours[second])
                )
    grown = tree.copy()
    taken: set[int] = set()
    for _, node, *pair in sorted(offers):
        if taken.isdisjoint(three := [node, *pair]):
            taken.update(three)
            grown.remove_edges_from([(node, each) for each in pair])
            grown.add_edges_from([(len(grown), each) for each in three])
    return grown


def _without_idle_copies(
    tree: nx.Graph, distances: Array, n_witnesses: int, price: float
) -> nx.Graph:
    """Merge into a neighbour each latent copy that saves no more than its price."""

    def cheapest_merge(node: int) -> tuple[float, int, int]:
        neighbours = list(tree[node])
        added = distances[np.ix_(neighbours, neighbours)].sum(axis=1)
        saving = added.min() - distances[node, neighbours].sum()
        return saving - _price(tree, node, distances, price), node, neighbours[added.argmin()]

    while latent := [node for node in tree if node >= n_witnesses]:
        profit, node, neighbour = min(map(cheapest_merge, latent))
        if profit > 0:
            break
        tree.add_edges_from([(neighbour, each) for each in tree[node] if each != neighbour])
        tree.remove_node(node)
    return nx.convert_node_labels_to_integers(tree, ordering="sorted")
