"""The operators on graphs.

Each takes single graphs or sets. Sets pair up row by row, a single graph pairs with every row
of a set, and the result is a set if any operand is.
"""

from collections.abc import Iterable
from functools import reduce
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array

from .exceptions import InputError
from .graphs import Graphs, GraphSet, NGramGraph, align, as_graphs, require_pairs
from .utils.arrays import Array
from .utils.checks import check_fraction
from .utils.groups import fold_rows, mean_rows, sum_rows
from .utils.sparse import canonical, column_sums, common_entries, keep_entries, with_data

__all__ = [
    "centroid",
    "degrade",
    "delta",
    "intersection",
    "inverse_intersection",
    "union",
    "update",
]

AnyGraphs = TypeVar("AnyGraphs", bound=Graphs)


def update(a: Graphs, b: Graphs, rate: float = 0.5) -> Any:
    """Move each common arc from a's weight towards b's by ``rate``; keep all other arcs.

    Examples
    --------
    >>> one, three = (NGramGraph.from_edges({("a", "b"): w}, lmin=1) for w in (1, 3))
    >>> update(one, three, rate=0.25).edges()["a", "b"]
    1.5
    """
    rate = check_fraction("rate", rate)
    a, b = _same_rows(a, b)
    old, new = a.matrix, b.matrix
    in_old, in_new = common_entries(old, new)
    weights = old.data.copy()
    weights[in_old] += rate * (new.data[in_new] - weights[in_old])
    return type(a)(canonical(with_data(old, weights) + _without(new, in_new)), a.vocabulary)


def union(a: Graphs, b: Graphs) -> Any:
    """The papers' merge, ``a | b``: all arcs, the common ones at their mean weight."""
    return update(a, b, rate=0.5)


def intersection(*graphs: Graphs | Iterable[Graphs]) -> Any:
    """The arcs that all operands hold, at their mean weight: ``a & b``.

    Given one set or one list alone, returns the graph common to all its members.
    """
    operands = [as_graphs(operand) for operand in graphs]
    if not operands or (len(operands) == 1 and not operands[0].n_graphs):
        raise InputError("An intersection needs at least one graph.")
    if len(operands) == 1:
        mean = centroid(operands[0])
        holders = column_sums(operands[0].matrix)[mean.matrix.indices]
        return NGramGraph(
            keep_entries(mean.matrix, holders == operands[0].n_graphs), mean.vocabulary
        )
    # A set goes first: the other operands then only narrow it down, and none is repeated.
    operands = align(*sorted(operands, key=lambda operand: not isinstance(operand, GraphSet)))
    require_pairs(*operands)
    sums = reduce(_add_common, (operand.matrix for operand in operands))
    return type(operands[0])(with_data(sums, sums.data / len(operands)), operands[0].vocabulary)


def delta(a: Graphs, b: Graphs) -> Any:
    """The arcs of a that b lacks: ``a - b``."""
    a, b = _pair(a, b)
    in_a, _ = common_entries(a.matrix, b.matrix)
    return type(a)(_without(a.matrix, in_a), a.vocabulary)


def inverse_intersection(a: Graphs, b: Graphs) -> Any:
    """The arcs that exactly one of the two holds: ``a ^ b``."""
    a, b = _same_rows(a, b)
    in_a, in_b = common_entries(a.matrix, b.matrix)
    return type(a)(canonical(_without(a.matrix, in_a) + _without(b.matrix, in_b)), a.vocabulary)


def degrade(a: Graphs, by: Graphs) -> Any:
    """Make the arcs of a that ``by`` holds count for less in comparisons; weights stay.

    Each such arc gains 1 on a counter. A common arc's overlap term is then divided by the sum of
    its two counters, and its containment term by the smaller one (each at least 1). The other
    operators drop the counters.
    """
    a, by = _pair(a, by)
    counters = np.zeros(a.matrix.nnz, np.int64) if a.counters is None else a.counters.copy()
    counters[common_entries(a.matrix, by.matrix)[0]] += 1
    return type(a)(a.matrix, a.vocabulary, counters)


def centroid(
    graphs: Graphs | Iterable[Graphs], *, sequential: bool = False, groups: Any = None
) -> Any:
    """The representative graph: each arc at its mean weight over the graphs that hold it.

    Parameters
    ----------
    graphs : GraphSet or iterable of NGramGraph
    sequential : bool, default=False
        Fold the k-th graph in by :func:`update` with rate 1/k, as the slides and JInsect do.
        The result then depends on the order.
    groups : array-like of shape (n_graphs,), optional
        Return a set, with the centroid of each distinct label in sorted order.
    """
    graphs = as_graphs(graphs)
    if not graphs.n_graphs:
        raise InputError("A centroid needs at least one graph.")
    labels = np.zeros(graphs.n_graphs) if groups is None else np.asarray(groups)
    if labels.shape != (graphs.n_graphs,):
        raise InputError(f"Expected a group for each of {graphs.n_graphs} graphs: {labels.shape}.")
    distinct, members = np.unique(labels, return_inverse=True)
    grouped = graphs.matrix, members, len(distinct), np.ones(len(members))
    matrix = fold_rows(*grouped) if sequential else mean_rows(*sum_rows(*grouped))
    return (NGramGraph if groups is None else GraphSet)(matrix, graphs.vocabulary)


def _pair(a: Graphs, b: Graphs) -> tuple[Graphs, Graphs]:
    """Align two operands, giving a as many rows as the result has."""
    a, b = align(a, b)
    require_pairs(a, b)
    return _repeat_to_match(a, b), b


def _same_rows(a: Graphs, b: Graphs) -> tuple[Graphs, Graphs]:
    a, b = _pair(a, b)
    return a, _repeat_to_match(b, a)


def _repeat_to_match(graphs: Graphs, other: Graphs) -> Graphs:
    if isinstance(graphs, NGramGraph) and isinstance(other, GraphSet):
        return graphs.take(np.zeros(len(other), np.int64))
    return graphs


def _without(matrix: csr_array, entries: Array) -> csr_array:
    keep = np.ones(matrix.nnz, bool)
    keep[entries] = False
    return keep_entries(matrix, keep)


def _add_common(first: csr_array, second: csr_array) -> csr_array:
    in_first, in_second = common_entries(first, second)
    added = np.zeros(first.nnz)
    added[in_first] = second.data[in_second]
    return keep_entries(with_data(first, first.data + added), added > 0)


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
