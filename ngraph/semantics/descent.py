"""The search of concept pruning: drop one item at a time, for as long as cohesion rises."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..utils.arrays import Array

MIN_SIZE = 3


class Subset(NamedTuple):
    members: Array
    cohesion: float
    is_optimum: bool  # no removal makes it more cohesive, or it is as small as a set may be


def descend(matrix: Array, start: Array, width: int) -> Iterator[Subset]:
    """Yield the ``width`` most cohesive sets of each size that such removals reach.

    The matrix is symmetric with a zero diagonal. A set reached in several ways is kept once.
    """
    is_member = np.isin(np.arange(len(matrix)), start)[None]
    degrees = matrix[start].sum(axis=0)[None]  # per set, each item's total with its members
    noise = 1e-12 * np.abs(matrix).max(initial=0)
    for size in range(len(start), MIN_SIZE - 1, -1):
        totals = (degrees * is_member).sum(axis=1)
        cohesions = totals / (size * (size - 1))
        after = (totals[:, None] - 2 * degrees) / ((size - 1) * (size - 2))
        rises = is_member & (after > cohesions[:, None] + noise) & (size > MIN_SIZE)
        for members, cohesion, ways in zip(is_member, cohesions, rises, strict=True):
            yield Subset(np.flatnonzero(members), cohesion, not ways.any())
        sets, dropped = np.nonzero(rises)
        best: dict[bytes, tuple[int, int]] = {}
        for move in np.argsort(-after[rises], kind="stable"):
            smaller = is_member[sets[move]].copy()
            smaller[dropped[move]] = False
            best.setdefault(smaller.tobytes(), (sets[move], dropped[move]))
            if len(best) == width:
                break
        if not best:
            return
        sets, dropped = np.array(list(best.values())).T
        is_member, degrees = is_member[sets], degrees[sets] - matrix[dropped]
        is_member[np.arange(len(sets)), dropped] = False
