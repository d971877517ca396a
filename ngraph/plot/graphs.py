"""Pictures of one graph, and of two with their common part."""

import math
from collections.abc import Sequence
from typing import Any

import networkx
import numpy as np
from matplotlib.axes import Axes

from ..graphs import NGramGraph
from ..io.export import to_networkx
from ..utils.checks import check_integer
from .canvas import BLUE, GREY, ORANGE, axes, label

MAX_EDGES = 500
_COMMON = "#20262e"


def draw_graph(
    graph: NGramGraph, rank: int | None = None, *, max_edges: int = 30, ax: Axes | None = None
) -> Axes:
    """Draw a graph with its weights.

    Parameters
    ----------
    graph : NGramGraph
    rank : int, optional
        By default all ranks.
    max_edges : int, default=30
        A larger graph shows this many of its heaviest edges; at most 500.
    ax : matplotlib Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib Axes
    """
    max_edges = check_integer("max_edges", max_edges, 1, MAX_EDGES)
    network = to_networkx(graph, rank, max_edges=max_edges)
    ax = axes(ax, (8, 6))
    _draw(network, ax, with_weights=True)
    shown, total = network.to_directed().size(), graph.size(rank)
    ax.set_title(f"{total:,} arcs" if shown == total else f"The heaviest {shown} of {total:,} arcs")
    return ax


def draw_overlap(
    first: NGramGraph,
    second: NGramGraph,
    rank: int | None = None,
    *,
    names: Sequence[str] = ("first", "second"),
    max_edges: int = 45,
    ax: Axes | None = None,
) -> Axes:
    """Draw two graphs as one, with the common part dark.

    Parameters
    ----------
    first, second : NGramGraph
    rank : int, optional
        By default all ranks.
    names : pair of str, default=("first", "second")
        What the legend calls them.
    max_edges : int, default=45
        Beyond this many edges, each of the three parts shows its heaviest; at most 500.
    ax : matplotlib Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib Axes
    """
    max_edges = check_integer("max_edges", max_edges, 1, MAX_EDGES)
    parts = [
        (first - second, BLUE, f"only {label(names[0])}"),
        (second - first, ORANGE, f"only {label(names[1])}"),
        (first & second, _COMMON, "both"),
    ]
    n_edges = sum(to_networkx(part, rank, max_edges=max_edges + 1).size() for part, *_ in parts)
    fits = n_edges <= max_edges
    per_part = max_edges if fits else math.ceil(max_edges / len(parts))
    ax, networks = axes(ax, (8, 6)), []
    for part, colour, name in parts:
        networks.append(to_networkx(part, rank, max_edges=per_part))
        networkx.set_edge_attributes(networks[-1], colour, "colour")
        ax.plot([], [], color=colour, linewidth=2, label=f"{name}: {part.size(rank):,} arcs")
    _draw(networkx.compose_all(networks), ax, with_weights=False)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, frameon=False)
    ax.set_title("" if fits else "The heaviest edges of each part")
    return ax


def _layout(network: Any) -> dict[Any, Any]:
    """Lay out each connected part alone, then pack the parts in rows, the largest first."""
    undirected = network.to_undirected()
    order = {node: index for index, node in enumerate(undirected)}
    components = sorted(networkx.connected_components(undirected), key=len, reverse=True)
    shapes = []
    for component in components:
        part = networkx.Graph()
        part.add_nodes_from(sorted(component, key=order.__getitem__))  # a set's order varies
        part.add_edges_from(undirected.edges(part))
        points = np.array(list(networkx.kamada_kawai_layout(part).values()))
        points = points @ np.linalg.svd(points, full_matrices=True)[2].T  # lay it flat
        ends = np.array([[list(part).index(node) for node in edge] for edge in part.edges])
        points /= np.linalg.norm(points[ends[:, 0]] - points[ends[:, 1]], axis=1).mean() or 1
        shapes.append((list(part), points - points.min(axis=0)))
    extents = [points.max(axis=0) + 0.8 for _, points in shapes]
    width = np.sqrt(1.6 * sum(extent.prod() for extent in extents))
    positions: dict[Any, Any] = {}
    x = y = height = 0.0
    for (nodes, points), extent in zip(shapes, extents, strict=True):
        if x and x + extent[0] > width:
            x, y, height = 0.0, y - height, 0.0
        positions.update(zip(nodes, points * [1, -1] + [x, y], strict=True))
        x, height = x + extent[0], max(height, extent[1])
    return positions


def _draw(network: Any, ax: Axes, with_weights: bool) -> None:
    ax.set_axis_off()
    if not network:
        ax.text(0.5, 0.5, "no edges", ha="center", color=GREY, transform=ax.transAxes)
        return
    positions, weights = _layout(network), networkx.get_edge_attributes(network, "weight")
    # Bend an arc that has a partner in the other direction, so that both show.
    is_bent = network.is_directed() and any(a != b and (b, a) in weights for a, b in weights)
    style = {"connectionstyle": f"arc3,rad={0.15 * is_bent}", "node_size": 800, "ax": ax}
    networkx.draw_networkx_edges(
        network,
        positions,
        width=[1 + 2 * weight / max(weights.values()) for weight in weights.values()],
        edge_color=[colour for *_, colour in network.edges(data="colour", default=GREY)],
        arrows=True,
        arrowstyle="-|>" if network.is_directed() else "-",
        arrowsize=14,
        **style | {"node_size": 800 if network.is_directed() else 300},
    )
    if with_weights:
        texts = {edge: f"{w:.3g}" if w < 1000 else f"{w:,.0f}" for edge, w in weights.items()}
        box = {"boxstyle": "round,pad=0.1", "color": "white"}
        networkx.draw_networkx_edge_labels(
            network, positions, texts, label_pos=0.4, font_size=8, rotate=False, bbox=box, **style
        )
    box = {"boxstyle": "round,pad=0.3", "facecolor": "#eaf2fb", "edgecolor": BLUE}
    for node, (x, y) in positions.items():
        name = label(node, 24)
        name = name.replace(" ", "␣") if name != name.strip() or len(name) <= 4 else name
        ax.text(x, y, name, ha="center", va="center", family="monospace", size=9, bbox=box)
    ax.margins(0.04)
