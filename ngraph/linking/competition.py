"""The probability that a pair from two tables matches, learned from pairs competing for records.

A record has one partner at most. So its best pair is an example of a match and its other pairs
are not, which trains a logistic model by expectation maximisation.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..utils.arrays import Array

_ROUNDS, _MESSAGE_ROUNDS = 20, 8
_RIDGE = 5  # the pull of the prior coefficients
_MAX_STEP = 3
_FIRST_OFFSET = 3.0
_MAX_MATCHED_SHARE = 0.95
_PRIOR_RECORDS = 10  # without a partner, so that a few rows cannot vouch for each other
_MAX_LOG_ODDS = 30


class Fit(NamedTuple):
    coefficients: Array
    log_odds: Array  # of each pair against its records having no partner
    posteriors: Array  # of each pair among its rivals


def fit_competing(
    features: Array,
    prior: Array,
    sides: Array,
    sizes: Array,
    discount: Callable[[Array], Array] | None = None,
    learns: bool = False,
) -> Fit:
    """Fit coefficients, none negative, to ``features`` (features x pairs).

    ``sides`` has a row of record numbers for each table whose records take one partner, and
    ``sizes`` the number of records in those tables. ``discount`` maps the posteriors to what the
    guard leaves of each. Unless it ``learns``, only the share of matched records is estimated.
    """
    coefficients, offset = prior, _FIRST_OFFSET
    sides = np.ascontiguousarray(sides)
    for _ in range(_ROUNDS):
        posteriors = _compete(sides, coefficients @ features + offset)
        if discount is not None:
            posteriors *= discount(posteriors)
        if learns:
            coefficients = _newton_step(features, posteriors, coefficients, prior)
        # The fewer records are left without a partner, the less it takes to be one.
        matched = np.minimum(posteriors.sum() / (sizes + _PRIOR_RECORDS), _MAX_MATCHED_SHARE)
        offset = float(-np.log1p(-matched).sum())
    log_odds = coefficients @ features + offset
    return Fit(coefficients, log_odds, _compete(sides, log_odds))


def _compete(sides: Array, log_odds: Array) -> Array:
    """Each pair's probability when a record is in one pair at most, by belief propagation."""
    odds = np.exp(np.minimum(log_odds, _MAX_LOG_ODDS))
    is_free = np.ones((2, len(odds)))  # the chance that no rival takes the pair's record
    for _ in range(_MESSAGE_ROUNDS if len(sides) > 1 else 1):
        for side, records in enumerate(sides):
            # In place, as this runs hundreds of times over all the pairs.
            claims = np.multiply(odds, is_free[1 - side], out=is_free[side])
            rivals = np.bincount(records, claims).take(records) - claims
            np.maximum(rivals, 0, out=rivals)
            rivals += 1
            np.divide(1, rivals, out=is_free[side])
    odds *= is_free.prod(axis=0)
    return odds / (1 + odds)


def _newton_step(features: Array, targets: Array, coefficients: Array, prior: Array) -> Array:
    predicted = expit(coefficients @ features)
    gradient = features @ (targets - predicted) - _RIDGE * (coefficients - prior)
    hessian = (features * (predicted * (1 - predicted))) @ features.T + _RIDGE * np.eye(len(prior))
    may_move = (coefficients > 0) | (gradient > 0)
    step = np.zeros(len(prior))
    step[may_move] = np.linalg.solve(hessian[np.ix_(may_move, may_move)], gradient[may_move])
    return np.maximum(coefficients + step / max(1, abs(step).max() / _MAX_STEP), 0)
