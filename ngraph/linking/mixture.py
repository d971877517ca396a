"""The probability that a pair matches, from a mixture of matches and non-matches.

Each column puts a pair on a level of agreement. How often each level occurs in either class is
learned by expectation maximisation, pulled towards what is usual, so that small tables work too.

References
----------
I. Fellegi and A. Sunter (1969). A Theory for Record Linkage. Journal of the American Statistical
Association 64.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from ..utils.arrays import Array
from .comparison import Column, Outcome

# How usual each level is among matches and among other candidates. Level 0 is a blank.
_PRIOR = np.array(
    [
        (0.04, 0.65),  # different: values, or a cosine under 0.3
        (0.04, 0.14),  # under 0.6
        (0.04, 0.04),
        (0.08, 0.03),  # extended: a cosine under 0.6
        (0.10, 0.02),
        (0.20, 0.01),  # alike
        (0.10, 0.09),  # equal: a common value
        (0.10, 0.01),  # one of a few records
        (0.30, 0.01),  # one of three records at most
    ]
).T
_PRIOR_MATCH_RATE = 0.1
_PRIOR_PAIRS, _PRIOR_SHARE = 20, 0.05  # the prior counts as these pairs, plus this part of a class
_ROUNDS = 20


def levels_of(column: Column, pairs: Array, outcomes: Array) -> Array:
    """Each pair's level in this column."""
    is_graded = np.isin(outcomes, (Outcome.DIFFERENT, Outcome.EXTENDED))
    is_graded &= ~column.is_value[pairs].all(axis=0)
    cosines = np.zeros(len(outcomes))
    cosines[is_graded] = column.cosines(pairs[:, is_graded])
    cells = column.cells
    frequencies = cells.counts[cells.numbers[pairs]].max(axis=0)
    few = min(10, len(cells.numbers) / 20)
    by_outcome: list[Any] = [
        0,
        1 + np.digitize(cosines, (0.3, 0.6)),
        4 + (cosines >= 0.6),
        6,
        np.where(frequencies <= 3, 9, 7 + (frequencies <= few)),
    ]
    return np.asarray(np.choose(outcomes, by_outcome), np.int8)


class Mixture(NamedTuple):
    """The log-odds of a match: ``base`` plus the ``evidence`` (columns x levels) of each column."""

    base: float
    evidence: Array

    @classmethod
    def learn(cls, levels: Array, emphasis: Array) -> "Mixture":
        """``levels`` is columns x pairs, and ``emphasis`` multiplies each column's evidence."""
        model = cls._of(_PRIOR_MATCH_RATE, np.tile(_PRIOR, (len(levels), 1, 1)), emphasis)
        if len(levels) == 1:  # any split of one column's levels fits as well as any other
            return model
        for _ in range(_ROUNDS):
            chances = model.probabilities(levels)
            n_matches = chances.sum() + _PRIOR_PAIRS * _PRIOR_MATCH_RATE
            match_rate = n_matches / (len(chances) + _PRIOR_PAIRS)
            model = cls._of(match_rate, _level_shares(levels, chances), emphasis)
        return model

    @classmethod
    def _of(cls, match_rate: float, shares: Array, emphasis: Array) -> "Mixture":
        evidence = np.log(shares[:, 0] / shares[:, 1]) * emphasis[:, None]
        return cls(float(logit(match_rate)), np.pad(evidence, ((0, 0), (1, 0))))

    def probabilities(self, levels: Array) -> Array:
        return expit(self.base + sum(map(np.take, self.evidence, levels)))


def separation(levels: Array, chances: Array) -> Array:
    """How far each column sets matches apart: a divergence, times its filled share."""
    matches, others = _level_shares(levels, chances).swapaxes(0, 1)
    filled = (np.count_nonzero(levels, axis=1) + 1) / (levels.shape[1] + 1)
    return ((matches - others) * np.log(matches / others)).sum(axis=1) * filled


def _level_shares(levels: Array, chances: Array) -> Array:
    """Columns x 2 x levels: how usual each level is among the matches and among the others."""
    size, classes = _PRIOR.shape[1] + 1, (chances, 1 - chances)
    counts = np.array([[np.bincount(own, part, size)[1:] for part in classes] for own in levels])
    counts = counts + _PRIOR * (_PRIOR_PAIRS + _PRIOR_SHARE * counts.sum(axis=2, keepdims=True))
    return counts / counts.sum(axis=2, keepdims=True)
