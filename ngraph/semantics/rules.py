"""Groups of items, the rules that judge them, and the tree that splitting them gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..utils.arrays import Array
from .cohesion import cross_values, inner_values, log_p_higher, log_subsets
from .settree import SetTree

_LAYER_ALPHA = 0.001


@dataclass(frozen=True, eq=False)
class Group:
    """What a rule sees of a group.

    Attributes
    ----------
    indices : ndarray
        Its items' row numbers.
    others : ndarray
        Those of the rest of its parent.
    depth : int
        0 for the whole.
    similarity : ndarray
        Of all the items.
    """

    indices: Array
    others: Array
    depth: int
    similarity: Array

    def __len__(self) -> int:
        return len(self.indices)

    @property
    def cohesion(self) -> float:
        """The mean similarity of its pairs."""
        return float(inner_values(self.similarity, self.indices).mean()) if len(self) > 1 else 0.0

    def part(self, positions: Array) -> "Group":
        """The subgroup at some positions of ``indices``.

        Parameters
        ----------
        positions : ndarray of int

        Returns
        -------
        Group
        """
        others = np.delete(self.indices, positions)
        return Group(self.indices[positions], others, self.depth + 1, self.similarity)


Rule = Callable[[Group], bool]
Splitter = Callable[[Group], list[Group]]


def stands_out(group: Group) -> bool:
    """The default acceptance rule: two or more items, closer to each other than to the rest.

    Either each has, on average, three times as much similarity inside the group as outside, or
    a t-test finds the inner pairs closer even allowing for every subset of that size.

    Parameters
    ----------
    group : Group

    Returns
    -------
    bool
    """
    if len(group) < 2:
        return False
    inside = inner_values(group.similarity, group.indices)
    outside = cross_values(group.similarity, group.indices, group.others)
    if inside.mean() > outside.mean() and 2 * inside.sum() >= 3 * outside.sum():
        return True
    choices = log_subsets(len(group) + len(group.others), len(group))
    return bool(log_p_higher(inside, outside) + choices < np.log(0.05))


def grow_tree(items: list[Any], matrix: Array, split: Splitter, flatten: bool) -> SetTree:
    """Split the group of all items, then each part in turn, until no group has parts.

    ``flatten`` dissolves each set that is only what was left when a sibling broke off first.
    """

    def with_node(group: Group) -> tuple[Group, SetTree]:
        return group, SetTree([items[row] for row in group.indices], group.indices, group.cohesion)

    pending = [with_node(Group(np.arange(len(items)), np.arange(0), 0, matrix))]
    for group, node in pending:  # the list grows as it is read
        pending += (parts := list(map(with_node, split(group))))
        node.children = [child for _, child in parts]
    for _, node in reversed(pending if flatten else []):
        kept = [[c] if _is_layer(c, node, matrix) else c.children for c in node.children]
        node.children = [each for nodes in kept for each in nodes]
    return pending[0][1]


def _is_layer(child: SetTree, parent: SetTree, matrix: Array) -> bool:
    """Whether its parts are closer to each other than to its siblings."""
    parts = [each.indices for each in child.children]
    siblings = [each.indices for each in parent.children if each is not child]
    if len(parts) < 2 or not siblings:
        return True
    between = [cross_values(matrix, p, np.concatenate(parts[:n])) for n, p in enumerate(parts) if n]
    outward = cross_values(matrix, np.concatenate(parts), np.concatenate(siblings))
    return bool(log_p_higher(np.concatenate(between), outward) < np.log(_LAYER_ALPHA))
