"""The stop and acceptance rules of layered clustering. Any function of a Group is one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..utils.arrays import Array
from .cohesion import cohesion, cross_values, inner_values, log_p_higher, log_subsets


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
        return cohesion(self.similarity, self.indices)


Rule = Callable[[Group], bool]


def stands_out(group: Group) -> bool:
    """The default acceptance rule: two or more items, closer to each other than to the rest.

    Either each has, on average, three times as much similarity inside the group as outside, or
    a t-test finds the inner pairs closer even allowing for every subset of that size.
    """
    if len(group) < 2:
        return False
    inside = inner_values(group.similarity, group.indices)
    outside = cross_values(group.similarity, group.indices, group.others)
    if inside.mean() > outside.mean() and 2 * inside.sum() >= 3 * outside.sum():
        return True
    choices = log_subsets(len(group) + len(group.others), len(group))
    return bool(log_p_higher(inside, outside) + choices < np.log(0.05))
