"""Pictures of rooted trees: any tree, nested sets and stemmata."""

from collections.abc import Collection, Hashable, Mapping
from typing import TYPE_CHECKING, Any
from unicodedata import east_asian_width

from matplotlib.axes import Axes

from ..exceptions import InputError
from ..trees import Edges, walk_tree
from .canvas import axes, label

if TYPE_CHECKING:
    from ..semantics import SetTree
    from ..stemma import Stemma

MAX_NODES = 1000
_ROW_INCHES = 0.27
_CHARACTER_INCHES = 0.08
_MAX_INCHES = 150


def draw_tree(
    edges: Edges,
    labels: Mapping[Any, str] | None = None,
    *,
    root: Hashable | None = None,
    hollow: Collection[Hashable] = (),
    groups: Mapping[Any, int] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a tree, or several, growing from left to right.

    Parameters
    ----------
    edges : iterable of (parent, child)
    labels : mapping of node to str, optional
        A node that it lacks is shown as ``str(node)``; ``""`` shows nothing.
    root : node, optional
        Needed only for a tree without edges.
    hollow : collection of nodes
        Drawn as rings, as for nodes that were inferred.
    groups : mapping of node to int, optional
        The nodes of a group share a colour, of ten. Those in no group are grey.
    ax : matplotlib Axes, optional
        By default a new figure, sized to the tree.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> ax = draw_tree([("tools", "saw"), ("tools", "drill")], hollow=["tools"])
    >>> [text.get_text() for text in ax.texts]
    ['tools', 'saw', 'drill']
    """
    visits = walk_tree(edges, root)
    if len(visits) > MAX_NODES:
        raise InputError(
            f"A tree of {len(visits):,} nodes is too large to draw; the limit is {MAX_NODES:,}. "
            "Print or export it instead."
        )
    names = {visit.node: label(str((labels or {}).get(visit.node, visit.node))) for visit in visits}
    links = [(visit.parent, visit.node) for visit in visits if visit.depth]
    first_child, last_child = dict(reversed(links)), dict(links)

    # In inches. A label stands to the right of its node, and the children start beyond it.
    x: dict[Hashable, float] = {}
    label_ends: dict[Hashable, float] = {}
    for node, parent, depth, _ in visits:
        x[node] = label_ends[parent] + 0.2 if depth else 0.0
        label_ends[node] = x[node] + 0.2 + _CHARACTER_INCHES * _text_width(names[node])
    leaves = [node for node in names if node not in first_child]
    y: dict[Hashable, float] = {leaf: row for row, leaf in enumerate(leaves)}
    for node in reversed(names):
        if node in first_child:
            y[node] = (y[first_child[node]] + y[last_child[node]]) / 2

    width = max(label_ends.values(), default=0.0)
    size = min(width + 0.6, _MAX_INCHES), min(_ROW_INCHES * len(leaves) + 0.6, _MAX_INCHES)
    ax = axes(ax, size)
    for parent, child in links:
        across = [x[parent], label_ends[parent], label_ends[parent], x[child]]
        ax.plot(across, [y[parent], y[parent], y[child], y[child]], color="0.65", lw=1, zorder=1)
    rings = set(hollow)
    ground = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    style: dict[str, Any] = {"va": "center", "fontsize": 9, "bbox": ground}
    for node, name in names.items():
        colour = f"C{groups[node] % 10}" if groups and node in groups else "0.3"
        ax.plot(x[node], y[node], "o", color=colour, mfc="white" if node in rings else colour)
        if name:
            ax.annotate(name, (x[node], y[node]), (6, 0), textcoords="offset points", **style)
    ax.set(xlim=(-0.15, width + 0.15), ylim=(len(leaves) - 0.3, -0.7))
    ax.set_axis_off()
    return ax


def draw_sets(tree: "SetTree", *, ax: Axes | None = None) -> Axes:
    """Draw sets as rings with their cohesion, and each item under the smallest that holds it.

    Parameters
    ----------
    tree : SetTree
    ax : matplotlib Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib Axes
    """
    edges: list[tuple[Any, Any]] = list(tree.edges)
    labels: dict[Any, str] = {node: f"{node.cohesion:.2f}" for node in tree}
    groups = {}
    for number, node in enumerate(tree):
        for index, item in enumerate(node.loose):
            edges.append((node, (number, index)))
            labels[number, index] = str(item)
            if number:
                groups[number, index] = number - 1
    return draw_tree(edges, labels, root=tree, hollow=set(tree), groups=groups, ax=ax)


def draw_stemma(stemma: "Stemma", *, ax: Axes | None = None) -> Axes:
    """Draw a stemma, with a colour for each family and rings for the latent copies.

    A witness that is a family of its own is grey.

    Parameters
    ----------
    stemma : Stemma
    ax : matplotlib Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib Axes
    """
    families = [names for names in stemma.families if len(names) > 1]
    groups = {name: number for number, names in enumerate(families) for name in names}
    return draw_tree(stemma.edges, root=stemma.root, hollow=stemma.latent, groups=groups, ax=ax)


def _text_width(text: str) -> int:
    """The width in narrow characters; those of East Asia take two."""
    return len(text) + sum(east_asian_width(each) in ("W", "F") for each in text)
