"""Fragments join a tree last. They contradict few readings, so a search would make hubs of them."""

import networkx as nx
import numpy as np

from ..utils.arrays import Array
from .parsimony import weighted_products
from .readings import Readings

_FRAGMENT_SHARE = 1 / 3


def find_fragments(readings: Readings) -> Array:
    """Whether each witness has under a third as much text as the fullest.

    A passage that only one witness has does not count, as it says nothing about kinship.
    """
    is_comparable = np.count_nonzero(readings.signs, axis=0) > 1
    sizes = (readings.signs > 0) @ (readings.weights * is_comparable)
    return sizes < _FRAGMENT_SHARE * sizes.max()


def attach_fragments(tree: nx.Graph, fragments: Array, held: Array, readings: Readings) -> None:
    """Hang each fragment, the best fitting first, from the node that differs least in its text.

    ``held`` has a row for each node, fragments included. Text that a node lacks counts as
    different, so sharing little never passes for agreeing. A tie goes to the more central node.
    """
    own, weights = held[fragments], readings.weights
    sizes = (own @ weights)[:, None]
    missing = sizes - weighted_products(own, held, weights)
    added = weighted_products(readings.signs[fragments] < 0, held, weights)
    distances = (missing + added) / np.maximum(sizes, 1)

    closeness = nx.closeness_centrality(tree)
    nodes = np.array(sorted(tree, key=lambda node: (-closeness[node], node)))
    parents = nodes[distances[:, nodes].argmin(axis=1)]
    rows, is_placed = np.arange(len(fragments)), np.zeros(len(fragments), bool)
    for _ in fragments:
        nearest = distances[rows, parents]
        best = np.where(is_placed, np.inf, nearest).argmin()
        tree.add_edge(int(parents[best]), int(fragments[best]))
        is_placed[best] = True
        parents[distances[:, fragments[best]] < nearest] = fragments[best]
