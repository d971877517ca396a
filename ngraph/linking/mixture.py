"""The probability that a pair matches, from a mixture of matches and non-matches.

Each column puts a pair on a level of agreement. How often each level occurs in either class is
learned by expectation maximisation, pulled towards what is usual, so that small tables work too.

A pair is held against two kinds of non-match, and it is enough to stand out from one. The other
candidates show how alike neighbours are. But they were chosen for their likeness, so they
overstate it where it is mere coincidence. All pairs of the table show how rare a coincidence is.

References
----------
I. Fellegi and A. Sunter (1969). A Theory for Record Linkage. Journal of the American Statistical
Association 64.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from ..utils.arrays import Array, lengths_of, number_rows
from .comparison import Column, Outcome
from .records import Cells

# How usual each level is among matches and among other candidates. Level 0 is a blank.
_PRIOR = np.array(
    [
        (0.04, 0.65),  # different: values, or a cosine under 0.3
        (0.04, 0.14),  # under 0.6
        (0.04, 0.04),
        (0.01, 0.10),  # a slip, as between neighbouring years
        (0.08, 0.03),  # extended: a cosine under 0.6
        (0.10, 0.02),
        (0.20, 0.01),  # alike
        (0.10, 0.09),  # equal: a common value
        (0.10, 0.01),  # one of a few records
        (0.30, 0.01),  # one of three records at most
    ]
).T
_SLIP, _ALIKE = 4, 7  # those levels
_SHORT_VALUE = 4  # characters
_PRIOR_MATCH_RATE = 0.1
_PRIOR_PAIRS, _PRIOR_SHARE = 20, 0.05  # the prior counts as these pairs, plus this part of a class
_ROUNDS = 20


class Agreement(NamedTuple):
    """How far some pairs agree."""

    levels: Array  # columns x pairs
    surprise: Array  # minus the log of the chance that two random records share the same values

    @classmethod
    def of(
        cls, columns: list[Column], pairs: Array, outcomes: Array, emphasis: Array
    ) -> "Agreement":
        levels, surprise = np.empty_like(outcomes), np.zeros(pairs.shape[1])
        for index, (column, own) in enumerate(zip(columns, outcomes, strict=True)):
            cells = column.cells
            frequencies = cells.counts[cells.numbers[pairs]].max(axis=0)
            levels[index] = _levels(column, pairs, own, frequencies)
            agrees = own >= Outcome.ALIKE
            surprise[agrees] += emphasis[index] * np.log(column.n_filled / frequencies[agrees])
        return cls(levels, np.round(surprise, 1))  # so that many pairs are alike

    def distinct(self) -> tuple["Agreement", Array]:
        """The distinct ways to agree, and how many pairs have each."""
        tenths = np.rint(10 * self.surprise).astype(np.int32)
        rows, indices = number_rows(np.vstack([self.levels, tenths]).T)
        return Agreement(rows.T[:-1], rows.T[-1] / 10), np.bincount(indices)


def _levels(column: Column, pairs: Array, outcomes: Array, frequencies: Array) -> Array:
    is_graded = (outcomes == Outcome.DIFFERENT) | (outcomes == Outcome.EXTENDED)
    is_graded &= ~column.is_value[pairs].all(axis=0)
    cosines = np.zeros(len(outcomes))
    cosines[is_graded] = column.cosines(pairs[:, is_graded])
    few = min(10, len(column.cells.numbers) / 20)
    by_outcome: list[Any] = [
        0,
        1 + np.digitize(cosines, (0.3, 0.6)),
        _SLIP,
        5 + (cosines >= 0.6),
        _ALIKE,
        np.where(frequencies <= 3, 10, 8 + (frequencies <= few)),
    ]
    return np.choose(outcomes, by_outcome)


class _LogOdds(NamedTuple):
    """``base`` plus the ``evidence`` (columns x levels, without the blank) of each column."""

    base: float
    evidence: Array

    def __call__(self, levels: Array) -> Array:
        evidence = np.pad(self.evidence, ((0, 0), (1, 0)))
        return sum(map(np.take, evidence, levels), np.full(levels.shape[1], self.base))


class Mixture(NamedTuple):
    """The odds of a match against another candidate, and against a coincidence."""

    among_candidates: _LogOdds
    among_all: _LogOdds | None = None

    @classmethod
    def learn(cls, columns: list[Column], agreement: Agreement, emphasis: Array) -> "Mixture":
        """``emphasis`` multiplies each column's evidence."""
        evidence = np.outer(emphasis, np.log(_PRIOR[0] / _PRIOR[1]))
        model = cls(_LogOdds(logit(_PRIOR_MATCH_RATE), evidence))
        if len(columns) == 1:  # any split of one column's levels fits as well as any other
            return model
        agreement, counts = agreement.distinct()
        n_pairs = max(len(columns[0].cells.numbers) ** 2 / 2, 1)
        coincidences = np.array([column.cells.coincidence for column in columns])
        expected = n_pairs * np.outer(coincidences, coincidences)
        is_short = np.array([_is_short(c.cells) for c in columns])
        for turn in range(2 * _ROUNDS):
            matches = counts * model.probabilities(agreement)
            n_matches = matches.sum() + _PRIOR_PAIRS * _PRIOR_MATCH_RATE
            shares = _level_shares(agreement.levels, matches, counts - matches)
            evidence = np.log(shares[0] / shares[1]) * emphasis[:, None]
            # Among neighbours, the next year is no nearer a match than any other year.
            evidence[is_short, _SLIP - 1] = evidence[is_short, 0]
            model = cls(_LogOdds(logit(n_matches / (counts.sum() + _PRIOR_PAIRS)), evidence))
            if turn >= _ROUNDS:  # the candidates alone have by now shown what a match is like
                lift = _dependence(agreement.levels > _ALIKE, counts - matches, expected)
                evidence = _against_chance(*shares) * emphasis[:, None]
                model = cls(model[0], _LogOdds(np.log(n_matches / n_pairs / lift), evidence))
        return model

    def probabilities(self, agreement: Agreement) -> Array:
        log_odds = self.among_candidates(agreement.levels)
        if self.among_all is not None:
            log_odds = np.maximum(log_odds, self.among_all(agreement.levels) + agreement.surprise)
        return expit(log_odds)


def _is_short(cells: Cells) -> bool:
    lengths = lengths_of(cells.texts)
    return bool(2 * (lengths > _SHORT_VALUE).sum() < len(lengths))


def _against_chance(matches: Array, others: Array) -> Array:
    """The evidence of each level, apart from the surprise of the values that agree."""
    alike = _ALIKE - 1  # the shares have no blank
    ratios = matches.copy()
    ratios[:, :alike] *= others[:, :alike].sum(axis=1, keepdims=True) / others[:, :alike]
    ratios[:, alike + 1 :] = matches[:, alike + 1 :].sum(axis=1, keepdims=True)
    return np.log(ratios)


def _dependence(is_equal: Array, non_matches: Array, expected: Array) -> float:
    """How many times more often than ``expected`` the non-matches are equal in two columns.

    Neighbours share both street and town, so in such a table a coincidence is that much likelier.
    """
    lifts = ((is_equal * non_matches) @ is_equal.T + 1) / (expected + 1)
    return float(np.triu(lifts, 1).max(initial=1))


def separation(levels: Array, chances: Array) -> Array:
    """How far each column sets matches apart: a divergence, times its filled share."""
    matches, others = _level_shares(levels, chances, 1 - chances)
    filled = (np.count_nonzero(levels, axis=1) + 1) / (levels.shape[1] + 1)
    return ((matches - others) * np.log(matches / others)).sum(axis=1) * filled


def _level_shares(levels: Array, *classes: Array) -> Array:
    """2 x columns x levels: how usual each level is among the matches and among the others."""
    size = _PRIOR.shape[1] + 1
    counts = np.array([[np.bincount(own, part, size)[1:] for own in levels] for part in classes])
    n_prior = _PRIOR_PAIRS + _PRIOR_SHARE * counts.sum(axis=2, keepdims=True)
    counts = counts + _PRIOR[:, None] * n_prior
    return counts / counts.sum(axis=2, keepdims=True)
