"""What a method of linking hands to the result."""

from typing import NamedTuple

import numpy as np

from ..utils.arrays import Array
from .comparison import Outcome
from .guard import Guard
from .pairs import spanning_pairs
from .records import Records


class Compared(NamedTuple):
    """The pairs of records that were scored, linked or not."""

    pairs: Array
    outcomes: Array  # columns x pairs
    chances: Array  # the probability of a match, before the guard
    guard: Guard
    factors: Array  # what the guard leaves of that
    discounts: Array  # what is left of a pair that shares too little
    scores: Array

    @classmethod
    def of(
        cls, pairs: Array, outcomes: Array, chances: Array, guard: Guard, discounts: Array
    ) -> "Compared":
        factors = guard.factors(outcomes)
        scores = np.round(chances * np.minimum(factors, discounts), 12)
        return cls(pairs, outcomes, chances, guard, factors, discounts, scores)

    @property
    def is_vetoed(self) -> Array:
        """Whether the guard takes a pair for look-alikes sooner than for duplicates."""
        return self.factors < 0.5

    def suspects(self, size: int, threshold: float, among: Array | bool = True) -> Array:
        """A mask of the records that have as many look-alikes as matches ``among`` the pairs.

        A brother matches only those records that lack the cells which tell him apart.
        """
        is_match = self.scores >= threshold
        is_reworded = (self.outcomes == Outcome.EXTENDED).any(axis=0)
        n_matches, n_lookalikes = (
            np.bincount(self.pairs[:, own & among].ravel(), minlength=size)
            for own in (is_match, self.is_vetoed & ~is_match & ~is_reworded)
        )
        return n_lookalikes >= np.maximum(n_matches, 1)


class Decision(NamedTuple):
    rows: Array  # 2 x links; the right table's rows are numbered on from the left one's
    scores: Array
    threshold: float
    weights: Array | None = None
    compared: Compared | None = None
    prefers_right: bool = False


def with_copies(records: Records, pairs: Array, scores: Array) -> tuple[Array, Array]:
    """Pairs of records as pairs of their first rows, plus each further copy with its first."""
    copies = spanning_pairs(records.of_row)
    rows = np.hstack([records.first_rows[pairs], copies])
    return np.sort(rows, axis=0), np.append(scores, np.ones(copies.shape[1]))
