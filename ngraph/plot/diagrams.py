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
from .placing import EdgeLabels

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
        A larger graph shows this many of its heaviest edges; at most 500. Among edges of equal
        weight it shows a connected part, as :func:`~ngraph.to_networkx` does.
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
    ax.set_title(_title(network, graph, rank))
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
    ax.set_title("" if fits else "The heaviest edges of each part; among equals, a connected piece")
    return ax


def _title(network: Any, graph: NGramGraph, rank: int | None) -> str:
    """How much of the graph is shown, and how many edges as heavy as the lightest are not."""
    matrix, vocabulary = graph.matrix, graph.vocabulary
    weights = matrix.data
    if rank is not None:
        weights = weights[vocabulary.rank_indices(matrix.indices) == vocabulary.rank_index(rank)]
    shown = np.array([weight for *_, weight in network.edges(data="weight")])
    if len(shown) == len(weights):
        arcs = f" ({graph.size(rank):,} arcs)" if graph.size(rank) > len(shown) else ""
        return ("1 edge" if len(shown) == 1 else f"{len(shown)} edges") + arcs
    n_heavier, n_tied = np.sum(shown > shown.min()), np.sum(weights == shown.min())
    n_chosen, weight = len(shown) - n_heavier, _weight_text(shown.min())
    if n_chosen == n_tied:
        return f"The heaviest {len(shown)} of {len(weights):,} edges"
    if n_tied == len(weights):
        return f"{len(shown)} of {len(weights):,} edges, which all weigh {weight}"
    heavier = f"the heaviest {n_heavier}, and " if n_heavier else ""
    return f"Of {len(weights):,} edges: {heavier}{n_chosen} of the {n_tied:,} that weigh {weight}"


def _weight_text(weight: float) -> str:
    return f"{weight:.3g}" if weight < 1000 else f"{weight:,.0f}"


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


def _runs_behind_a_node(network: Any, positions: dict[Any, Any]) -> bool:
    """Whether a straight edge would pass so near a third node that it seems to end there."""
    points = np.array(list(positions.values()))
    ends = np.array([[positions[a], positions[b]] for a, b in network.edges])
    to_ends = np.linalg.norm(ends[:, :, None] - points, axis=3)
    detours = to_ends.sum(axis=1) - np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)[:, None]
    return bool(np.any((detours < 0.005) & (to_ends.min(axis=1) > 0)))


def _draw(network: Any, ax: Axes, with_weights: bool) -> None:
    ax.set_axis_off()
    if not network:
        ax.text(0.5, 0.5, "no edges", ha="center", color=GREY, transform=ax.transAxes)
        return
    positions, weights = _layout(network), networkx.get_edge_attributes(network, "weight")
    # Bend an arc that has a partner in the other direction, so that both show.
    is_bent = network.is_directed() and any(a != b and (b, a) in weights for a, b in weights)
    is_bent = is_bent or _runs_behind_a_node(network, positions)
    edges = networkx.draw_networkx_edges(
        network,
        positions,
        width=[1 + 2 * weight / max(weights.values()) for weight in weights.values()],
        edge_color=[colour for *_, colour in network.edges(data="colour", default=GREY)],
        arrows=True,
        arrowstyle="-|>" if network.is_directed() else "-",
        arrowsize=14,
        connectionstyle=f"arc3,rad={0.15 * is_bent}",
        node_size=800 if network.is_directed() else 300,
        ax=ax,
    )
    nodes = []
    box = {"boxstyle": "round,pad=0.3", "facecolor": "#eaf2fb", "edgecolor": BLUE}
    for node, (x, y) in positions.items():
        name = label(node, 24)
        name = name.replace(" ", "␣") if name != name.strip() or len(name) <= 4 else name
        nodes.append(
            ax.text(x, y, name, ha="center", va="center", family="monospace", size=9, bbox=box)
        )
    if with_weights:
        ax.add_artist(EdgeLabels(ax, edges, list(map(_weight_text, weights.values())), nodes))
    ax.margins(0.04)
