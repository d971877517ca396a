"""Weighting the edges of graphs, as by their rarity."""

from typing import TypeVar

import numpy as np

from .graphs import Graphs
from .utils.arrays import Array
from .utils.sparse import column_sums, keep_entries, with_data

AnyGraphs = TypeVar("AnyGraphs", bound=Graphs)


def inverse_frequency(holders: Array, n_documents: float) -> Array:
    """The idf of edges, from how many documents hold each."""
    values: Array = np.log((1 + n_documents) / (1 + holders)) + 1
    return values


def idf(graphs: Graphs) -> Array:
    """The idf of each column among these graphs."""
    return inverse_frequency(column_sums(graphs.matrix), graphs.n_graphs)


def reweight(graphs: AnyGraphs, factors: Array, *, presence: bool = False) -> AnyGraphs:
    """Multiply each edge's weight, or with ``presence`` 1, by its column's factor; 0 drops it."""
    matrix = graphs.matrix
    weights = factors.take(matrix.indices) * (1.0 if presence else matrix.data)
    return type(graphs)(keep_entries(with_data(matrix, weights), weights > 0), graphs.vocabulary)
