"""Keeping look-alikes apart by the column in which they keep differing.

Faulty entry hits all columns about alike. So if likely pairs differ in one column far more often
than in the others, that column is no error: it is the invoice number, or a relative's first name.
"""

from typing import NamedTuple

import numpy as np

from ..utils.arrays import Array
from .comparison import Outcome

_SPREAD = 5  # up to this many times the other columns' rate of differences is still error
_LONE_TOLERANCE = 0.01  # no other column can vouch for a pair


class Guard(NamedTuple):
    """For each column, the share of the differing look-alikes that error can explain."""

    shares: Array

    @classmethod
    def learn(
        cls, outcomes: Array, probabilities: Array, strictness: Array, max_tolerance: float = np.inf
    ) -> "Guard":
        """``strictness`` is 1 for a column that is guarded in full, and 0 for one that is not."""
        agrees = outcomes >= Outcome.ALIKE
        n_agreeing = agrees @ probabilities
        n_differing = (outcomes == Outcome.DIFFERENT) @ probabilities
        rates = (n_differing + 0.25) / (n_agreeing + 1)
        usual = _medians_of_others(rates, n_agreeing + n_differing + 1e-9)
        tolerances = np.minimum(
            _SPREAD * usual if len(rates) > 1 else _LONE_TOLERANCE, max_tolerance
        )

        def given(n_agreeing: Array) -> "Guard":
            n_explained = tolerances * (n_agreeing + 0.5)
            return cls((n_explained / np.maximum(n_differing, n_explained)) ** strictness)

        # Payments that their dates keep apart do not show that true duplicates agree in amount.
        return given(agrees @ (probabilities * given(n_agreeing).factors(outcomes)))

    def factors(self, outcomes: Array) -> Array:
        """What is left of each pair's probability."""
        factors = np.ones(outcomes.shape[1])
        for share, own in zip(self.shares, outcomes, strict=True):
            if share < 1:
                np.minimum(factors, np.where(own == Outcome.DIFFERENT, share, 1), out=factors)
        return factors

    def count_blocked(self, outcomes: Array, probabilities: Array, threshold: float) -> Array:
        """The pairs that the guard takes below the threshold, each for its strictest column."""
        is_blocked = probabilities * self.factors(outcomes) < threshold
        differs = outcomes[:, is_blocked & (probabilities >= threshold)] == Outcome.DIFFERENT
        order = np.argsort(self.shares, kind="stable")
        return np.bincount(order[differs[order].argmax(axis=0)], minlength=len(order))


def _medians_of_others(values: Array, weights: Array) -> Array:
    """For each value, the weighted median of the rest."""
    order = np.argsort(values, kind="stable")
    running = np.where(np.eye(len(values), dtype=bool), 0, weights)[:, order].cumsum(axis=1)
    middles = (2 * running >= running[:, -1:]).argmax(axis=1)
    return values[order][middles]
