"""SetTree: sets inside sets, as clustering and pruning return them."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np

from ..trees import format_tree, walk_tree
from ..utils.arrays import Array
from ..utils.checks import check_integer

_LINE_WIDTH = 96


@dataclass(eq=False)
class SetTree:
    """A set of items, with the subsets found in it. It prints as a tree.

    Attributes
    ----------
    items : list
    indices : ndarray
        The items' positions among those of the whole tree.
    cohesion : float
        The mean similarity of their pairs.
    children : list of SetTree

    Examples
    --------
    >>> pair = SetTree(["oak", "elm"], np.array([0, 2]), 0.9)
    >>> print(SetTree(["oak", "tax", "elm"], np.arange(3), 0.3, [pair]))
    3 items, cohesion 0.300: tax
    └── 2 items, cohesion 0.900: oak, elm
    """

    items: list[Any]
    indices: Array
    cohesion: float
    children: list["SetTree"] = field(default_factory=list)

    @property
    def loose(self) -> list[Any]:
        """The items that are in no child."""
        return list(compress(self.items, ~self._in_a_child()))

    @property
    def core(self) -> list[Any]:
        """The items of the children or, if there are none, all the items."""
        return list(compress(self.items, self._in_a_child()) if self.children else self.items)

    @property
    def edges(self) -> list[tuple["SetTree", "SetTree"]]:
        """The (set, subset) pairs of the whole tree."""
        edges = [(self, child) for child in self.children]
        for _, node in edges:  # the list grows as it is read
            edges += [(node, child) for child in node.children]
        return edges

    def __iter__(self) -> Iterator["SetTree"]:
        """Every set, each before its subsets."""
        return (visit.node for visit in walk_tree(self.edges, self))

    def leaves(self) -> list["SetTree"]:
        """The sets without children.

        Returns
        -------
        list of SetTree
        """
        return [node for node in self if not node.children]

    def labels(self, depth: int | None = None) -> Array:
        """The number of each item's set at one depth.

        Parameters
        ----------
        depth : int, optional
            0 is the root. By default the leaves.

        Returns
        -------
        ndarray of shape (n_items,)
            -1 for an item in no such set.
        """
        limit = np.inf if depth is None else check_integer("depth", depth, 0)
        visits = (visit for visit in walk_tree(self.edges, self) if visit.depth <= limit)
        layer = [visit.node for visit in visits if visit.depth == limit or not visit.node.children]
        labels = np.full(len(self.items), -1)
        for number, node in enumerate(layer):
            labels[self.indices.searchsorted(node.indices)] = number
        return labels

    def to_dict(self) -> dict[str, Any]:
        """The tree as plain values, with the items as strings.

        Returns
        -------
        dict
            With the keys ``items``, ``cohesion`` and ``children``.
        """
        return {
            "items": list(map(str, self.items)),
            "cohesion": self.cohesion,
            "children": [child.to_dict() for child in self.children],
        }

    def __str__(self) -> str:
        """Each item is named once, at the smallest set that holds it."""
        text = format_tree(self.edges, {node: node._describe() for node in self}, root=self)
        lines = zip(text.split("\n"), self, strict=True)
        return "\n".join(_wrap(line, bool(node.children)) for line, node in lines)

    def __repr__(self) -> str:
        return f"<SetTree: {len(self.items):,} items, {len(self.children)} children>"

    def _describe(self) -> str:
        size = f"{len(self.items):,} item{'s' * (len(self.items) != 1)}"
        names = ", ".join(map(str, self.loose))
        return f"{size}, cohesion {self.cohesion:.3f}{': ' * bool(names)}{names}"

    def _in_a_child(self) -> Array:
        return np.isin(self.indices, [i for child in self.children for i in child.indices])


def _wrap(line: str, has_children: bool) -> str:
    """Break a long line of a tree, carrying its rails down."""
    branch = line[: len(line) - len(line.lstrip("│├└─ "))]
    rails = branch.translate(str.maketrans("├└─", "│  ")) + ("│   " if has_children else "    ")
    width = max(_LINE_WIDTH, len(rails) + 40)
    return textwrap.fill(line, width, subsequent_indent=rails, break_on_hyphens=False)
