"""From the spanning tree to the tree that explains the readings with the fewest changes.

Nodes are numbers: first the witnesses, then the latent copies. A tree costs the edges gained or
lost along its links, plus a price for each latent copy. All weights are whole numbers, so sums
are exact and ties fall the same way on any machine.
"""

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from ..utils.arrays import Array
from .parsimony import Parsimony, weighted_products
from .readings import Readings

# As shares of a typical link: the price of a latent copy, what it rises by if all changes recur
# elsewhere in the tree (scribes then agree by chance), and the cost of losing the whole text.
_PRICE = 0.15
_PRICE_OF_CHANCE = 0.7
_PRICE_OF_LOSS = 0.4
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


def search_tree(readings: Readings) -> nx.Graph:
    """Add latent copies, link all nodes afresh and drop the idle ones, while the cost falls."""
    n_witnesses = len(readings.signs)
    tree = spanning_tree(_disagreement(readings))
    signs, weights, price = _priced_patterns(readings, tree)
    best, lowest = tree, np.inf
    while True:
        parsimony = Parsimony(tree, signs)
        cost = parsimony.link_lengths(weights).sum() + price * (len(tree) - n_witnesses)
        if cost >= lowest:
            return best
        best, lowest = tree, cost
        grown = _with_latent_copies(tree, parsimony, weights, price)
        distances = Parsimony(grown, signs).distances(weights)
        tree = _without_idle_copies(spanning_tree(distances), distances, n_witnesses, price)


def latent_edges(readings: Readings, tree: nx.Graph) -> Array:
    """Latent copies x patterns: whether the copy held those edges."""
    is_held = Parsimony(tree, readings.signs).states > 0
    has_passage = Parsimony(tree, _extent(readings.signs)).states > 0
    held: Array = (is_held & has_passage)[len(readings.signs) :]
    return held


def _extent(signs: Array) -> Array:
    """1 where a witness has the passage, and -1 where it has a gap."""
    return np.where(signs == 0, np.int8(-1), np.int8(1))


def _disagreement(readings: Readings) -> Array:
    """The share of each pair's edges that only one holds, over the text that both have."""
    held, weights = readings.signs > 0, readings.weights
    common = weighted_products(held, held, weights)
    one_sided = weighted_products(held, readings.signs < 0, weights)
    differing = one_sided + one_sided.T
    shares: Array = (differing + 1) / (differing + 2 * common + 1)
    return shares


def _priced_patterns(readings: Readings, tree: nx.Graph) -> tuple[Array, Array, float]:
    """The patterns that tell witnesses apart, their weights, and the price of a latent copy.

    Having a passage or a gap is a pattern too, if a light one. Otherwise a fragment, which
    contradicts nobody, would pass for the ancestor of complete copies.
    """
    signs, counts = readings.signs, readings.weights
    varies = (signs < 0).any(axis=0)
    lengths = Parsimony(tree, signs[:, varies]).link_lengths(counts[varies])
    typical = float(np.median(lengths[lengths > 0])) if lengths.any() else 1.0
    recurring = 1 - counts[varies].sum() / lengths.sum() if lengths.any() else 0.0

    amounts = counts * (signs > 0).sum(axis=0) / (signs != 0).sum(axis=0)
    longest = ((signs != 0) @ amounts).max() or 1.0
    extents, indices = np.unique(_extent(signs), axis=1, return_inverse=True)
    losses = np.bincount(indices.ravel(), amounts) * _PRICE_OF_LOSS * typical / longest
    weights = np.rint(np.concatenate([counts[varies], losses]) * _UNITS)
    price = (_PRICE + _PRICE_OF_CHANCE * recurring) * typical
    return np.hstack([signs[:, varies], extents]), weights, round(price * _UNITS)


def _with_latent_copies(
    tree: nx.Graph, parsimony: Parsimony, weights: Array, price: float
) -> nx.Graph:
    """Put a copy between a node and two of its neighbours wherever that saves its price."""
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
        return added.min() - distances[node, neighbours].sum(), node, neighbours[added.argmin()]

    while latent := [node for node in tree if node >= n_witnesses]:
        saving, node, neighbour = min(map(cheapest_merge, latent))
        if saving > price:
            break
        tree.add_edges_from([(neighbour, each) for each in tree[node] if each != neighbour])
        tree.remove_node(node)
    return nx.convert_node_labels_to_integers(tree, ordering="sorted")
