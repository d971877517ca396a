"""Drawing a tree of nested sets, such as concepts or layered clusters."""

from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes

from .trees import draw_tree

if TYPE_CHECKING:
    from ..semantics import SetTree


def draw_sets(tree: "SetTree", *, ax: Axes | None = None) -> Axes:
    """Draw sets as rings with their cohesion, and each item under the smallest that holds it."""
    edges: list[tuple[Any, Any]] = list(tree.edges)
    labels: dict[Any, str] = {node: f"{node.cohesion:.2f}" for node in tree}
    groups = {}
    for number, node in enumerate(tree):
        for place, item in enumerate(node.loose):
            edges.append((node, (number, place)))
            labels[number, place] = str(item)
            if number:
                groups[number, place] = number - 1
    return draw_tree(edges, labels, root=tree, hollow=set(tree), groups=groups, ax=ax)
