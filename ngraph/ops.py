"""The operators on graphs.

Each takes single graphs or sets. Sets pair up row by row, a single graph pairs with every row
of a set, and the result is a set if any operand is.

- :func:`update` moves each common arc's weight to ``old + rate * (new - old)``.
- :func:`union`, or ``a | b``, is ``update(a, b, rate=0.5)``.
- :func:`intersection`, or ``a & b``, has the common arcs, at their mean.
- :func:`delta`, or ``a - b``, has the arcs of a that are not in b.
- :func:`inverse_intersection`, or ``a ^ b``, is ``(a - b) | (b - a)``.
- :func:`degrade` makes the common arcs count for less.
- :func:`centroid` is one graph that represents a set.

References
----------
Giannakopoulos (2010), "N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
Video Analysis and Adaptive Systems (Part I)".
"""

from collections.abc import Iterable
from functools import reduce
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from .exceptions import InputError
from .graphs import AnyGraphs, Graphs, GraphSet, NGramGraph, align, as_graphs, require_pairs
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

Operand = Graphs | Iterable[Graphs]


@overload
def update(a: NGramGraph, b: AnyGraphs, rate: float = 0.5) -> AnyGraphs: ...
@overload
def update(a: GraphSet, b: Graphs, rate: float = 0.5) -> GraphSet: ...
def update(a: Graphs, b: Graphs, rate: float = 0.5) -> Graphs:
    """The update operator: move the common arcs towards b's weights, and keep all other arcs.

    Parameters
    ----------
    a, b : NGramGraph or GraphSet
    rate : float, default=0.5
        The learning factor, from 0 to 1: a common arc gets ``old + rate * (new - old)``.

    Returns
    -------
    NGramGraph or GraphSet

    References
    ----------
    Giannakopoulos (2010), "N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems (Part I)".

    Examples
    --------
    >>> one, three = (NGramGraph.from_edges({("a", "b"): w}, lmin=1) for w in (1, 3))
    >>> update(one, three, rate=0.25).edges()["a", "b"]
    1.5
    """
    rate = check_fraction("rate", rate)
    a, b = _pair(a, b)
    in_a, in_b = common_entries(a.matrix, b.matrix)
    old, new = a.matrix.data[in_a], b.matrix.data[in_b]
    weights = a.matrix.data.copy()
    weights[in_a] = old + rate * (new - old)
    return type(a)(canonical(with_data(a.matrix, weights) + (b - a).matrix), a.vocabulary)


@overload
def union(a: NGramGraph, b: AnyGraphs) -> AnyGraphs: ...
@overload
def union(a: GraphSet, b: Graphs) -> GraphSet: ...
def union(a: NGramGraph | GraphSet, b: Graphs) -> Graphs:
    """The union or merge, ``a | b``: all arcs, the common ones at their mean weight.

    Parameters
    ----------
    a, b : NGramGraph or GraphSet

    Returns
    -------
    NGramGraph or GraphSet

    References
    ----------
    Giannakopoulos (2010), "N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems (Part I)".
    """
    return update(a, b, rate=0.5)


@overload
def intersection(graphs: Operand, /) -> NGramGraph: ...
@overload
def intersection(a: NGramGraph, b: NGramGraph, /, *more: NGramGraph) -> NGramGraph: ...  # type: ignore[overload-overlap]
@overload
def intersection(a: Operand, b: Operand, /, *more: Operand) -> GraphSet: ...
def intersection(*graphs: Operand) -> Graphs:
    """The intersection, ``a & b``: the arcs that all operands hold, at their mean weight.

    Parameters
    ----------
    *graphs : NGramGraph, GraphSet or iterable of NGramGraph
        One set or list alone gives the graph common to all its graphs.

    Returns
    -------
    NGramGraph or GraphSet

    References
    ----------
    Giannakopoulos (2010), "N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems (Part I)".
    """
    operands = [as_graphs(operand) for operand in graphs]
    if not operands or (len(operands) == 1 and not operands[0].n_graphs):
        raise InputError("An intersection needs at least one graph.")
    if len(operands) == 1:
        mean = centroid(operands[0])
        is_common = column_sums(operands[0].matrix)[mean.matrix.indices] == operands[0].n_graphs
        return NGramGraph(keep_entries(mean.matrix, is_common), mean.vocabulary)
    # A set goes first: the other operands then only narrow it down, and none is repeated.
    operands = align(*sorted(operands, key=lambda operand: not isinstance(operand, GraphSet)))
    require_pairs(*operands)
    sums = reduce(_add_common, (operand.matrix for operand in operands))
    return type(operands[0])(with_data(sums, sums.data / len(operands)), operands[0].vocabulary)


@overload
def delta(a: NGramGraph, b: AnyGraphs) -> AnyGraphs: ...
@overload
def delta(a: GraphSet, b: Graphs) -> GraphSet: ...
def delta(a: Graphs, b: Graphs) -> Graphs:
    """The delta or all-not-in operator, ``a - b``: the arcs of a that b lacks.

    Parameters
    ----------
    a, b : NGramGraph or GraphSet

    Returns
    -------
    NGramGraph or GraphSet

    References
    ----------
    Giannakopoulos (2010), "N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems (Part I)".
    """
    a, b = _pair(a, b)
    is_absent = np.ones(a.matrix.nnz, bool)
    is_absent[common_entries(a.matrix, b.matrix)[0]] = False
    return type(a)(keep_entries(a.matrix, is_absent), a.vocabulary)


@overload
def inverse_intersection(a: NGramGraph, b: AnyGraphs) -> AnyGraphs: ...
@overload
def inverse_intersection(a: GraphSet, b: Graphs) -> GraphSet: ...
def inverse_intersection(a: Graphs, b: Graphs) -> Graphs:
    """The inverse intersection, ``a ^ b``: the arcs that exactly one of the two holds.

    Parameters
    ----------
    a, b : NGramGraph or GraphSet

    Returns
    -------
    NGramGraph or GraphSet

    References
    ----------
    Giannakopoulos (2010), "N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems (Part I)".
    """
    a, b = _pair(a, b)
    return type(a)(canonical((a - b).matrix + (b - a).matrix), a.vocabulary)


@overload
def degrade(a: NGramGraph, by: AnyGraphs) -> AnyGraphs: ...
@overload
def degrade(a: GraphSet, by: Graphs) -> GraphSet: ...
def degrade(a: Graphs, by: Graphs) -> Graphs:
    """Degradation: the arcs of a that ``by`` holds count for less in comparisons; weights stay.

    Each such arc gains 1 on a counter. A common arc's overlap term is then divided by the sum of
    its two counters, and its containment term by the smaller one (each at least 1). The other
    operators drop the counters.

    Parameters
    ----------
    a, by : NGramGraph or GraphSet

    Returns
    -------
    NGramGraph or GraphSet

    References
    ----------
    Giannakopoulos (2010), "N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems (Part I)".
    """
    a, by = _pair(a, by)
    counters = np.zeros(a.matrix.nnz, np.int64) if a.counters is None else a.counters.copy()
    counters[common_entries(a.matrix, by.matrix)[0]] += 1
    return type(a)(a.matrix, a.vocabulary, counters)


@overload
def centroid(graphs: Operand, *, sequential: bool = False, groups: None = None) -> NGramGraph: ...
@overload
def centroid(graphs: Operand, *, sequential: bool = False, groups: ArrayLike) -> GraphSet: ...
def centroid(graphs: Operand, *, sequential: bool = False, groups: Any = None) -> Graphs:
    """The representative graph: each arc at its mean weight over the graphs that hold it.

    Parameters
    ----------
    graphs : GraphSet or iterable of NGramGraph
    sequential : bool, default=False
        Merge the k-th graph in by :func:`update` with rate 1/k, as Giannakopoulos (2010) does.
        The result then depends on the order.
    groups : array-like of shape (n_graphs,), optional
        Return a set, with the centroid of each distinct label in sorted order.

    Returns
    -------
    NGramGraph, or with ``groups`` a GraphSet

    References
    ----------
    Giannakopoulos (2010), "N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems (Part I)".
    """
    graphs = as_graphs(graphs)
    if not graphs.n_graphs:
        raise InputError("A centroid needs at least one graph.")
    labels = np.zeros(graphs.n_graphs) if groups is None else np.asarray(groups)
    if labels.shape != (graphs.n_graphs,):
        raise InputError(f"`groups` must label each of {graphs.n_graphs} graphs: {labels.shape}.")
    distinct, indices = np.unique(labels, return_inverse=True)
    grouped = graphs.matrix, indices, len(distinct), np.ones(len(indices))
    matrix = fold_rows(*grouped) if sequential else mean_rows(*sum_rows(*grouped))
    return (NGramGraph if groups is None else GraphSet)(matrix, graphs.vocabulary)


def _pair(a: Graphs, b: Graphs) -> tuple[Graphs, Graphs]:
    """Align two operands, giving a as many rows as the result has."""
    a, b = align(a, b)
    require_pairs(a, b)
    if isinstance(a, NGramGraph) and isinstance(b, GraphSet):
        a = a.take(np.zeros(len(b), np.int64))
    return a, b


def _add_common(first: csr_array, second: csr_array) -> csr_array:
    in_first, in_second = common_entries(first, second)
    added = np.zeros(first.nnz)
    added[in_first] = second.data[in_second]
    return keep_entries(with_data(first, first.data + added), added > 0)


def inverse_frequency(frequencies: Array, n_documents: float) -> Array:
    """The idf of edges, from their document frequencies."""
    return np.log((1 + n_documents) / (1 + frequencies)) + 1


def idf(graphs: Graphs) -> Array:
    """The idf of each column among these graphs."""
    return inverse_frequency(column_sums(graphs.matrix), graphs.n_graphs)


def reweight(graphs: AnyGraphs, factors: Array, *, presence: bool = False) -> AnyGraphs:
    """Multiply each edge's weight, or with ``presence`` 1, by its column's factor; 0 drops it."""
    matrix = graphs.matrix
    weights = factors.take(matrix.indices) * (1.0 if presence else matrix.data)
    return type(graphs)(keep_entries(with_data(matrix, weights), weights > 0), graphs.vocabulary)


def unweighted(graphs: GraphSet) -> GraphSet:
    """With all weights at 1, ``precision`` is the share of a graph's arcs that another holds."""
    return reweight(graphs, np.ones(len(graphs.vocabulary)), presence=True)
