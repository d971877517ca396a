"""Rooted trees given as (parent, child) edges: walking them, and showing them as text."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from .exceptions import InputError
from .utils.terminal import printable

Edges = Iterable[tuple[Hashable, Hashable]]


class Visit(NamedTuple):
    """A node met on a walk. A root has depth 0 and the parent None."""

    node: Any
    parent: Any
    depth: int
    is_last: bool  # among its parent's children


def walk_tree(edges: Edges, root: Hashable | None = None) -> list[Visit]:
    """List the nodes of a tree, each before its children, and those in the order of the edges.

    Parameters
    ----------
    edges : iterable of (parent, child)
    root : node, optional
        By default every node without a parent, so that a forest is walked whole. A tree of one
        node has no edge and needs it.

    Returns
    -------
    list of Visit
    """
    children: dict[Hashable, list[Hashable]] = {}
    has_parent = set()
    for parent, child in edges:
        if child in has_parent:
            raise InputError(f"{child!r} has two parents, so these edges are not a tree.")
        has_parent.add(child)
        children.setdefault(parent, []).append(child)
    roots = [node for node in children if node not in has_parent] if root is None else [root]
    if root in has_parent and root is not None:
        raise InputError(f"The root {root!r} has a parent. Give edges as (parent, child).")
    # A stack, because a chain may be deeper than Python's recursion allows.
    visits, stack = [], [Visit(node, None, 0, True) for node in reversed(roots)]
    while stack:
        visits.append(visit := stack.pop())
        for index, child in enumerate(reversed(children.get(visit.node, []))):
            stack.append(Visit(child, visit.node, visit.depth + 1, index == 0))
    if len(visits) - len(roots) < len(has_parent):
        raise InputError("Some edges do not descend from the root, so these are not a tree.")
    return visits


def format_tree(
    edges: Edges, labels: Mapping[Any, str] | None = None, *, root: Hashable | None = None
) -> str:
    """Show a tree as indented lines. Control characters in labels are spelled out.

    Parameters
    ----------
    edges : iterable of (parent, child)
    labels : mapping of node to str, optional
        A node that it lacks is shown as ``str(node)``.
    root : node, optional
        Needed only for a tree without edges.

    Returns
    -------
    str

    Examples
    --------
    >>> print(format_tree([("a", "b"), ("b", "c"), ("a", "d")], {"d": "last"}))
    a
    ├── b
    │   └── c
    └── last
    """
    lines: list[str] = []
    rails: list[str] = []
    for node, _, depth, is_last in walk_tree(edges, root):
        label = str((labels or {}).get(node, node))
        del rails[max(depth - 1, 0) :]
        branch = ("└── " if is_last else "├── ") if depth else ""
        lines.append("".join(rails) + branch + printable(label))
        if depth:
            rails.append("    " if is_last else "│   ")
    return "\n".join(lines)
