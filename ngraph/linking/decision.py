"""What a method of linking hands to the result."""

from typing import NamedTuple

import numpy as np

from ..utils.arrays import Array
from .guard import Guard
from .records import Records


class Compared(NamedTuple):
    """The pairs of records that were scored, linked or not."""

    pairs: Array
    outcomes: Array  # columns x pairs
    chances: Array  # the probability of a match, before the guard
    guard: Guard
    discounts: Array  # what is left of a pair that shares too little

    @property
    def scores(self) -> Array:
        factors = np.minimum(self.guard.factors(self.outcomes), self.discounts)
        return np.round(self.chances * factors, 12)


class Decision(NamedTuple):
    rows: Array  # 2 x links; the right table's rows are numbered on from the left one's
    scores: Array
    threshold: float
    weights: Array | None = None
    compared: Compared | None = None
    prefers_right: bool = False


def with_copies(records: Records, pairs: Array, scores: Array) -> tuple[Array, Array]:
    """Pairs of records as pairs of their first rows, plus each further copy with its first."""
    firsts = records.first_rows[records.of_row]
    copies = np.flatnonzero(firsts != np.arange(len(firsts)))
    rows = np.hstack([records.first_rows[pairs], np.stack([firsts[copies], copies])])
    return np.sort(rows, axis=0), np.append(scores, np.ones(len(copies)))
