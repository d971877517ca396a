"""Graphs for other tools: networkx and GraphML."""

import re
from pathlib import Path
from typing import Any

import networkx
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from ..graphs import NGramGraph
from ..utils.arrays import Array, offsets_of
from ..utils.checks import check_integer
from ..utils.sparse import keep_entries
from .atomic import atomic_write

# XML cannot hold these at all, and its parsers turn a carriage return into a line feed.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def to_networkx(
    graph: NGramGraph, rank: int | None = None, *, max_edges: int | None = None
) -> networkx.Graph:
    """Convert a graph to networkx, with n-grams as its nodes and a ``weight`` on each edge.

    Parameters
    ----------
    graph : NGramGraph
    rank : int, optional
        Keep only the n-grams of this length.
    max_edges : int, optional
        Keep only this many of the heaviest edges. Among edges of equal weight, those nearest to
        the heavier ones are kept, or else those around the vertex with the most edges.

    Returns
    -------
    networkx.Graph
        A ``DiGraph`` if the window is nonsymmetric or leading.

    Examples
    --------
    >>> list(to_networkx(NGramGraph.from_text("abcd")).edges(data="weight"))
    [('abc', 'bcd', 1.0)]
    """
    if not isinstance(graph, NGramGraph):
        raise TypeError(f"Expected one NGramGraph, got a {type(graph).__name__}.")
    matrix, vocabulary = graph.matrix, graph.vocabulary
    entries = np.arange(matrix.nnz)
    if rank is not None:
        entries = entries[vocabulary.rank_indices(matrix.indices) == vocabulary.rank_index(rank)]
    if max_edges is not None:
        entries = _heaviest(graph, entries, check_integer("max_edges", max_edges, 1))
    is_kept = np.isin(np.arange(matrix.nnz), entries)
    arcs = NGramGraph(keep_entries(matrix, is_kept), vocabulary).edges()
    result = networkx.Graph() if graph.params.symmetric else networkx.DiGraph()
    result.add_edges_from(arcs)
    networkx.set_edge_attributes(result, arcs, "weight")
    return result


def _heaviest(graph: NGramGraph, entries: Array, count: int) -> Array:
    """The heaviest of some entries. Ties are broken so that the edges kept hang together."""
    if len(entries) <= count:
        return entries
    weights = graph.matrix.data[entries]
    lightest = np.partition(weights, -count)[-count]
    entries, is_tied = entries[weights >= lightest], weights[weights >= lightest] == lightest
    tables = graph.vocabulary.select(graph.matrix.indices[entries]).tables
    offsets = offsets_of([len(table.grams) for table in tables])
    by_rank = [np.stack([table.sources, table.targets]) for table in tables]
    ends = np.hstack(list(map(np.add, by_rank, offsets))).astype(np.int32)
    links = csr_array((np.ones(len(entries)), tuple(ends)), shape=(offsets[-1],) * 2)
    n_parts, parts = connected_components(links, directed=False)

    # Grow outwards from the heavier edges; in a part without any, from its busiest vertex.
    heavy = np.unique(ends[:, ~is_tied])
    is_light = np.bincount(parts[heavy], minlength=n_parts) == 0
    by_degree = np.argsort(-np.bincount(ends.ravel()), kind="stable")
    busiest = by_degree[np.unique(parts[by_degree], return_index=True)[1]]
    seeds = np.append(heavy, busiest[is_light])
    hops = dijkstra(links, directed=False, indices=seeds, unweighted=True, min_only=True)[ends]
    turns = is_light * (1 + np.argsort(np.argsort(-np.bincount(parts), kind="stable")))
    order = np.lexsort([hops.sum(axis=0), turns[parts[ends[0]]], is_tied])
    return entries.take(order[:count])


def write_graphml(graph: NGramGraph | networkx.Graph, path: str | Path) -> None:
    """Write an :class:`~ngraph.NGramGraph` or a networkx graph as GraphML.

    Nodes are numbered, and carry their n-gram or name as ``label``. Characters that XML cannot
    hold are spelled out, there and in any other attribute, as in ``\\x00``.

    Parameters
    ----------
    graph : NGramGraph or networkx.Graph
    path : str or Path
        Replaced whole or not at all.
    """
    network = to_networkx(graph) if isinstance(graph, NGramGraph) else graph
    numbers = {node: number for number, node in enumerate(network)}
    numbered = type(network)()
    numbered.graph.update(_as_xml(network.graph))
    numbered.add_nodes_from(
        (numbers[node], _as_xml({**data, "label": str(node)}))
        for node, data in network.nodes.items()
    )
    with_keys = {"keys": True} if network.is_multigraph() else {}
    numbered.add_edges_from(
        (numbers[source], numbers[target], *map(_as_xml, rest))
        for source, target, *rest in network.edges(data=True, **with_keys)
    )
    with atomic_write(path) as file:
        networkx.write_graphml(numbered, file)


def _as_xml(value: Any) -> Any:
    """A text, or the texts in a dict of attributes, with forbidden characters spelled out."""
    if isinstance(value, dict):
        return {_as_xml(name): _as_xml(item) for name, item in value.items()}
    if isinstance(value, str):
        return _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], value)
    return value
