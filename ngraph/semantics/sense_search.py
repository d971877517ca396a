"""Choosing one sense for each term: McEnnis's fast method, and trying every combination.

Senses are numbered term by term, and a *choice* holds one such number for each term.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..exceptions import InputError
from ..utils.arrays import Array, offsets_of

Method = Literal["fast", "exact"]

MAX_COMBINATIONS = 10**7
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Objective:
    """The sum of weight x relatedness over the pairs of chosen senses, plus their bonuses."""

    sizes: Array  # per term, at least 1
    relatedness: Array  # senses x senses, symmetric
    weights: Array  # terms x terms, symmetric, with a zero diagonal
    bonuses: Array  # per sense

    @cached_property
    def starts(self) -> Array:
        return offsets_of(self.sizes)

    def span(self, term: int | np.integer[Any]) -> slice:
        return slice(self.starts[term], self.starts[term + 1])

    def value(self, choice: Array) -> float:
        pairs = np.vdot(self.relatedness[np.ix_(choice, choice)], self.weights) / 2
        return float(pairs + self.bonuses[choice].sum())


def fast_search(objective: Objective) -> tuple[Array, list[float]]:
    """Return a choice that no single change improves, and the value after each pass.

    It ends, because every change raises the value and so no choice can come up twice.
    """
    choice = _first_guess(objective)
    history = [objective.value(choice)]
    changed = True
    while changed:
        changed = False
        for term in np.flatnonzero(objective.sizes > 1):
            span = objective.span(term)
            related = objective.relatedness[span].take(choice, axis=1)
            weights, bonuses = objective.weights[term], objective.bonuses[span]
            scores = related @ weights + bonuses
            # A gain within rounding error may be no gain, and could send the search in a circle.
            noise = _ROUNDING * (np.abs(related) @ weights + np.abs(bonuses)).max()
            if scores.max() > scores[choice[term] - span.start] + noise:
                choice[term], changed = span.start + scores.argmax(), True
        history.append(objective.value(choice))
    return choice, history


def _first_guess(objective: Objective) -> Array:
    """Compare each term with all senses of the others, which share their term's weight."""
    choice = objective.starts[:-1].copy()
    for term in np.flatnonzero(objective.sizes > 1):
        span = objective.span(term)
        shares = np.repeat(objective.weights[term] / objective.sizes, objective.sizes)
        choice[term] += (objective.relatedness[span] @ shares + objective.bonuses[span]).argmax()
    return choice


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
            values += np.expand_dims(pairs, [a for a in range(axis) if a != earlier_axis])
    choice[ambiguous] += np.array(np.unravel_index(values.argmax(), values.shape), np.int64)
    return choice, [objective.value(choice)]


SEARCHES = {"fast": fast_search, "exact": exact_search}
