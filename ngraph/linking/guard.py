"""Keeping look-alikes apart by the column in which they keep differing.

Faulty entry hits all columns about alike. So if likely pairs differ in one column far more often
than in the others, that column is no error: it is the invoice number, or a relative's first name.
"""

from typing import NamedTuple

import numpy as np

from ..utils.arrays import Array
from .comparison import Outcome, differ, disagree

_SPREAD = 5  # up to this many times the other columns' rate of differences is still error
_SLIP_SPREAD = 2  # digits are mistyped more evenly than that
_LONE_TOLERANCE = 0.01  # no other column can vouch for a pair
_MAX_TOLERANCE = 0.5  # differences an agreement: a column that tells nothing apart mostly agrees
_NOISY_FACTOR = 2  # on the tolerance for a lone difference, where all columns are noisy
_PRIOR_PAIRS = 10  # that agree, so that a few rows cannot show noise


class Guard(NamedTuple):
    """For each column, the share of the differing look-alikes that error can explain."""

    shares: Array
    lone_shares: Array  # of a pair that differs in no second guarded column
    slip_shares: Array

    @classmethod
    def between_tables(cls, outcomes: Array, probabilities: Array, strictness: Array) -> "Guard":
        """``strictness`` is 1 for a column that is guarded in full, and 0 for one that is not."""
        agrees, n_differing = outcomes >= Outcome.ALIKE, differ(outcomes) @ probabilities
        tolerances = _tolerances(agrees @ probabilities, n_differing)

        def given(matches: Array) -> "Guard":
            shares = _explained(tolerances, agrees @ matches, n_differing) ** strictness
            return cls(shares, shares, shares)

        # Payments that their dates keep apart do not show that true duplicates agree in amount.
        return given(probabilities * given(probabilities).factors(outcomes))

    @classmethod
    def within_table(
        cls, outcomes: Array, probabilities: Array, strictness: Array, holds_values: Array
    ) -> "Guard":
        """The same where nothing competes, so that only noise elsewhere can excuse a column."""
        agrees, differs = outcomes >= Outcome.ALIKE, differ(outcomes)
        is_slip = outcomes == Outcome.SLIP
        n_differing, n_slips = differs @ probabilities, is_slip @ probabilities
        usual = np.minimum(_tolerances(agrees @ probabilities, n_differing), _MAX_TOLERANCE)
        # Duplicates are noisy whether this column agrees or not. The next invoice is a clean copy.
        errs = disagree(outcomes)
        noise = [_rates_elsewhere(own * probabilities, errs, agrees) for own in (agrees, differs)]
        lone = np.clip(_SPREAD * np.minimum(*noise), usual, _NOISY_FACTOR * usual)

        def given(matches: Array) -> "Guard":
            n_agreeing = agrees @ matches
            shares, lone_shares = (_explained(t, n_agreeing, n_differing) for t in (usual, lone))
            # Slips in one number are errors if the other numbers have as many.
            slips = _rates_elsewhere(agrees * matches, is_slip, agrees & holds_values[:, None])
            slips = np.minimum(_SLIP_SPREAD * slips, _MAX_TOLERANCE)
            slip_shares = np.maximum(_explained(slips, n_agreeing, n_slips + 1), lone_shares)
            return cls(shares**strictness, lone_shares**strictness, slip_shares**strictness)

        return given(probabilities * given(probabilities).factors(outcomes))

    def factors(self, outcomes: Array) -> Array:
        """What is left of each pair's probability."""
        return self._by_column(outcomes)[1].min(axis=0, initial=1)

    def strictest(self, outcomes: Array) -> Array:
        """For pairs whose factor is below 1, the column that sets it."""
        guarded, factors = self._by_column(outcomes)
        return guarded[factors.argmin(axis=0)] if len(guarded) else guarded

    def _by_column(self, outcomes: Array) -> tuple[Array, Array]:
        """The guarded columns, and the factor of each for each pair."""
        guarded = np.flatnonzero(self.shares < 1)
        shares, lone_shares, slip_shares = (own[guarded, None] for own in self)
        is_other, is_slip = (outcomes[guarded] == own for own in (Outcome.DIFFERENT, Outcome.SLIP))
        shares = np.where(is_other.sum(axis=0) > 1, shares, lone_shares)
        return guarded, np.select([is_other, is_slip], [shares, slip_shares], 1)


def _tolerances(n_agreeing: Array, n_differing: Array) -> Array:
    if len(n_agreeing) == 1:
        return np.array([_LONE_TOLERANCE])
    rates = (n_differing + 0.25) / (n_agreeing + 1)
    return _SPREAD * _medians_of_others(rates[None], (n_agreeing + n_differing + 1e-9)[None])


def _explained(tolerances: Array, n_agreeing: Array, n_differing: Array) -> Array:
    n_explained = tolerances * (n_agreeing + 0.5)
    return n_explained / np.maximum(np.maximum(n_differing, n_explained), 1e-300)


def _rates_elsewhere(among: Array, errs: Array, agrees: Array) -> Array:
    """For each column's weighting of the pairs, the other columns' usual errors an agreement."""
    n_errors, n_agreeing = among @ errs.T, among @ agrees.T
    weights = (n_errors + n_agreeing) * (n_agreeing > 0)
    medians = _medians_of_others(n_errors / (n_agreeing + _PRIOR_PAIRS), weights)
    return np.where(weights.sum(axis=1) > weights.diagonal(), medians, 0)


def _medians_of_others(values: Array, weights: Array) -> Array:
    """For each column, the weighted median of the rest, in its own row or in the only one."""
    weights = np.where(np.eye(values.shape[1], dtype=bool), 0, weights)
    values = np.broadcast_to(values, weights.shape)
    rows, order = np.arange(len(values)), np.argsort(values, axis=1, kind="stable")
    running = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
    return values[rows, order[rows, (2 * running >= running[:, -1:]).argmax(axis=1)]]
