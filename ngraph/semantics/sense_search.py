"""Choosing one sense for each term: McEnnis's fast method, and trying every combination.

Senses are numbered term by term, and a *choice* holds one such number for each term.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..exceptions import InputError
from ..utils.arrays import Array, offsets_of

Method = Literal["fast", "exact"]

MAX_COMBINATIONS = 10**7
_ROUNDING = 1e-12


class Scores(NamedTuple):
    """A score for each sense of one term, and how far rounding may have moved them."""

    values: Array
    noise: float

    def best(self) -> int:
        """The position of the best score; of equals, the first."""
        return int((self.values >= self.values.max() - self.noise / 2).argmax())


class _BaseObjective:
    """The sum of weight x relatedness over the pairs of chosen senses, plus their bonuses.

    ``value`` is that sum. ``guess`` scores a term's senses against all senses of the other terms,
    which share their term's weight, and ``scores`` against the chosen ones.
    """

    sizes: Array  # per term, at least 1

    @cached_property
    def starts(self) -> Array:
        return offsets_of(self.sizes)

    def span(self, term: int | np.integer[Any]) -> slice:
        return slice(self.starts[term], self.starts[term + 1])


@dataclass(frozen=True)
class Objective(_BaseObjective):
    """The objective for any relatedness and any weights, given as tables."""

    sizes: Array
    relatedness: Array  # senses x senses, symmetric
    weights: Array  # terms x terms, symmetric, with a zero diagonal
    bonuses: Array  # per sense

    def value(self, choice: Array) -> float:
        pairs = np.vdot(self.relatedness[np.ix_(choice, choice)], self.weights) / 2
        return float(pairs + self.bonuses[choice].sum())

    def guess(self, term: int) -> Scores:
        span, shares = self.span(term), np.repeat(self.weights[term] / self.sizes, self.sizes)
        return Scores(self.relatedness[span] @ shares + self.bonuses[span], 0.0)

    def scores(self, term: int, choice: Array) -> Scores:
        span, weights = self.span(term), self.weights[term]
        related, bonuses = self.relatedness[span].take(choice, axis=1), self.bonuses[span]
        magnitude = (np.abs(related) @ weights + np.abs(bonuses)).max()
        return Scores(related @ weights + bonuses, _ROUNDING * magnitude)


class VectorObjective(_BaseObjective):
    """The objective if relatedness is a product of non-negative vectors, and weights are equal.

    A sense then meets the sum of the others' vectors, so no table of pairs is needed.
    """

    def __init__(self, sizes: Array, vectors: csr_array, weight: float, bonuses: Array):
        self.sizes, self.vectors, self.weight, self.bonuses = sizes, vectors, weight, bonuses
        self._shares = np.repeat(1 / sizes, sizes)
        self._all = self._shares @ vectors
        self._scratch = np.zeros(vectors.shape[1])
        self._summed = self.starts[:-1].copy()  # the choice whose vectors add up to ``_chosen``
        self._chosen = vectors[self._summed].sum(axis=0)

    def value(self, choice: Array) -> float:
        chosen = self.vectors[choice]
        pairs = (np.square(chosen.sum(axis=0)).sum() - np.square(chosen.data).sum()) / 2
        return float(self.weight * pairs * (len(choice) > 1) + self.bonuses[choice].sum())

    def guess(self, term: int) -> Scores:
        return self._against(term, self._all, self._shares[self.span(term)])

    def scores(self, term: int, choice: Array) -> Scores:
        for changed in np.flatnonzero(choice != self._summed):
            for sense, sign in ((self._summed[changed], -1), (choice[changed], 1)):
                entries = slice(*self.vectors.indptr[sense : sense + 2])
                self._chosen[self.vectors.indices[entries]] += sign * self.vectors.data[entries]
            self._summed[changed] = choice[changed]
        is_chosen = np.arange(self.starts[term], self.starts[term + 1]) == choice[term]
        return self._against(term, self._chosen, is_chosen)

    def _against(self, term: int, total: Array, own_shares: Array) -> Scores:
        """The products with a sum of vectors, less the shares that the term's own have in it."""
        span = self.span(term)
        offsets = self.vectors.indptr[span.start : span.stop + 1]
        columns, data = (
            a[offsets[0] : offsets[-1]] for a in (self.vectors.indices, self.vectors.data)
        )
        rows = np.repeat(np.arange(len(own_shares)), np.diff(offsets))
        np.add.at(self._scratch, columns, own_shares[rows] * data)
        others = total[columns] - self._scratch[columns]
        self._scratch[columns] = 0
        related = self.weight * np.bincount(rows, data * others, len(own_shares))
        # Subtracting the term's own share, at most 1 x `weight`, adds rounding error as well.
        magnitude = (related + np.abs(self.bonuses[span])).max() + self.weight
        return Scores(related + self.bonuses[span], _ROUNDING * magnitude)


def fast_search(objective: Objective | VectorObjective) -> tuple[Array, list[float]]:
    """Return a choice that no single change improves, and the value after each pass.

    It ends, because every change raises the value and so no choice can come up twice.
    """
    starts, ambiguous = objective.starts, np.flatnonzero(objective.sizes > 1).tolist()
    choice = starts[:-1].copy()
    for term in ambiguous:
        choice[term] += objective.guess(term).best()
    history = [objective.value(choice)]
    changed = True
    while changed:
        changed = False
        for term in ambiguous:
            scores = objective.scores(term, choice)
            # A gain within rounding error may be no gain, and could send the search in a circle.
            if scores.values.max() > scores.values[choice[term] - starts[term]] + scores.noise:
                choice[term], changed = starts[term] + scores.best(), True
        history.append(objective.value(choice))
    return choice, history


def check_combinations(sizes: Array) -> None:
    if math.prod(sizes.tolist()) > MAX_COMBINATIONS:
        digits = np.log10(sizes).sum()
        raise InputError(
            f"The exact method would try about 10^{digits:.1f} combinations of senses, more than "
            f'the limit of {MAX_COMBINATIONS:,}. Use `method="fast"`, or fewer terms.'
        )


def exact_search(objective: Objective) -> tuple[Array, list[float]]:
    """Return the best choice and its value, from a table with an axis for each ambiguous term."""
    choice = objective.starts[:-1].copy()
    ambiguous = np.flatnonzero(objective.sizes > 1)
    settled = np.flatnonzero(objective.sizes == 1)
    values = np.zeros(())
    for axis, term in enumerate(ambiguous):
        span, weights = objective.span(term), objective.weights[term]
        own = objective.relatedness[span, choice[settled]] @ weights[settled]
        values = values[..., None] + (own + objective.bonuses[span])
        for earlier_axis, earlier in enumerate(ambiguous[:axis]):
            pairs = weights[earlier] * objective.relatedness[objective.span(earlier), span]
            values += np.expand_dims(pairs, tuple(a for a in range(axis) if a != earlier_axis))
    choice[ambiguous] += np.array(np.unravel_index(values.argmax(), values.shape), np.int64)
    return choice, [objective.value(choice)]


SEARCHES: dict[str, Callable[[Objective], tuple[Array, list[float]]]] = {
    "fast": fast_search,
    "exact": exact_search,
}
