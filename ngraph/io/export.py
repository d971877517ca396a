"""Graphs for other tools: networkx and GraphML."""

import re
from pathlib import Path
from typing import Any

import networkx
import numpy as np

from ..graphs import NGramGraph
from ..utils.checks import check_integer
from ..utils.sparse import keep_entries
from .atomic import atomic_write

# XML cannot hold these at all, and its parsers turn a carriage return into a line feed.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def heaviest_edges(graph: NGramGraph, max_edges: int | None, rank: int | None = None) -> NGramGraph:
    """The part of a graph at one rank or all, cut down to its heaviest edges."""
    if not isinstance(graph, NGramGraph):
        raise TypeError(f"Expected one NGramGraph, got a {type(graph).__name__}.")
    matrix, vocabulary = graph.matrix, graph.vocabulary
    entries = np.arange(matrix.nnz)
    if rank is not None:
        entries = entries[vocabulary.rank_indices(matrix.indices) == vocabulary.rank_index(rank)]
    if max_edges is not None:
        order = np.argsort(-matrix.data[entries], kind="stable")
        entries = entries[order[: check_integer("max_edges", max_edges, 1)]]
    keep = np.zeros(matrix.nnz, bool)
    keep[entries] = True
    return NGramGraph(keep_entries(matrix, keep), vocabulary)


def to_networkx(graph: NGramGraph, rank: int | None = None, *, max_edges: int | None = None) -> Any:
    """Return a networkx ``Graph``, or a ``DiGraph`` if nonsymmetric, with n-grams as its nodes.

    Examples
    --------
    >>> list(to_networkx(NGramGraph.from_text("abcd")).edges(data="weight"))
    [('abc', 'bcd', 1.0)]
    """
    arcs = heaviest_edges(graph, max_edges, rank).edges()
    result = networkx.Graph() if graph.params.symmetric else networkx.DiGraph()
    result.add_edges_from(arcs)
    networkx.set_edge_attributes(result, arcs, "weight")
    return result


def write_graphml(graph: Any, path: str | Path) -> None:
    """Write an :class:`~ngraph.NGramGraph` or a networkx graph as GraphML.

    Nodes are numbered, and carry their n-gram or name as ``label``. Characters that XML cannot
    hold are spelled out, as in ``\\\\x00``.
    """
    network = to_networkx(graph) if isinstance(graph, NGramGraph) else graph
    numbered = networkx.convert_node_labels_to_integers(network, label_attribute="label")
    for _, data in numbered.nodes(data=True):
        data["label"] = _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], str(data["label"]))
    with atomic_write(path) as file:
        networkx.write_graphml(numbered, file)
