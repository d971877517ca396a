"""Fitch's parsimony on one tree: what each node most likely said of each pattern."""

import networkx as nx
import numpy as np

from ..utils.arrays import Array

# The weight of a witness's own reading: above the sum of all votes, and twice it fits 16 bits.
_CERTAIN = 2**13


class Parsimony:
    """The states of all nodes that need the fewest changes along the links.

    Parameters
    ----------
    tree : networkx.Graph
        On the numbers from 0: first the witnesses, then the latent copies.
    signs : ndarray of shape (n_witnesses, n_patterns)
        1 for held, -1 for lacking, 0 for unknown.

    Attributes
    ----------
    votes : dict
        For (source, target), the sign that everything on the source's side of the link favours.
    totals : ndarray of shape (n_nodes, n_patterns)
        Each node's own sign and the votes that it receives, added up.
    states : ndarray of shape (n_nodes, n_patterns)
        1 or -1. Gaps are filled in, and a tie follows the neighbour towards node 0.
    """

    def __init__(self, tree: nx.Graph, signs: Array):
        self.links: list[tuple[int, int]] = list(nx.bfs_edges(tree, 0))
        self.votes: dict[tuple[int, int], Array] = {}
        self.totals = np.zeros((len(tree), signs.shape[1]), np.int16)
        self.totals[: len(signs)] = signs * np.int16(_CERTAIN)
        for near, far in reversed(self.links):
            self._vote(far, near, self.totals[far])
        self.states = np.empty(self.totals.shape, np.int8)
        self.states[0] = np.where(self.totals[0] >= 0, 1, -1)
        for near, far in self.links:
            self.states[far] = np.sign(2 * self.totals[far] + self.states[near])
            self._vote(near, far, self.totals[near] - self.votes[far, near])

    def _vote(self, source: int, target: int, total: Array) -> None:
        self.votes[source, target] = vote = np.sign(total).astype(np.int8)
        self.totals[target] += vote

    def link_lengths(self, weights: Array) -> Array:
        """The weight of the patterns that change along each link."""
        return np.array([weights @ (self.states[a] != self.states[b]) for a, b in self.links])

    def changes(self) -> Array:
        """The number of links along which each pattern changes."""
        return np.asarray(sum(self.states[a] != self.states[b] for a, b in self.links))

    def distances(self, weights: Array) -> Array:
        """The weight of the patterns on which two nodes differ, for all pairs."""
        return (weights.sum() - weighted_products(self.states, self.states, weights)) / 2

    def savings(self, node: int, neighbours: list[int], weights: Array) -> Array:
        """For each pair of a node's neighbours, the changes saved by a new node between the three.

        That is where the two agree with each other and the node need not agree with them.
        """
        votes = np.array([self.votes[each, node] for each in neighbours])
        against = np.where(votes * self.totals[node] <= 0, votes, 0)
        held, lacking = against > 0, against < 0
        agreed = weighted_products(held, held, weights) + weighted_products(
            lacking, lacking, weights
        )
        return np.triu(agreed, 1)


def weighted_products(first: Array, second: Array, weights: Array) -> Array:
    """``(first * weights) @ second.T``, turning only a block of columns into floats at a time."""
    products = np.zeros((len(first), len(second)))
    for start in range(0, len(weights), 4096):
        block = slice(start, start + 4096)
        products += (first[:, block] * weights[block]) @ second[:, block].T.astype(np.float64)
    return products
