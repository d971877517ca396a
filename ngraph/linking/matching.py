"""Choosing among scored pairs of two tables, and where to stop."""

from typing import NamedTuple

import numpy as np

from ..utils.arrays import Array
from .candidates import ranks_in_groups

USUAL_THRESHOLD = 0.4
_THRESHOLD_RANGE = 0.1, 0.9
_ROUNDS = 3
_PRIOR_PAIRS = 10  # the weight of the usual threshold against the tables' own evidence


def match_greedily(pairs: Array, scores: Array, capacities: Array) -> Array:
    """How often each pair is taken, the best first, when a record can be used only so often."""
    order = np.argsort(-scores, kind="stable")
    free, taken = capacities.tolist(), [0] * len(order)
    # Each choice depends on all earlier ones, so this pass cannot be vectorised.
    for index, first, second in zip(order.tolist(), *pairs[:, order].tolist(), strict=True):
        if free[first] and free[second]:
            count = taken[index] = min(free[first], free[second])
            free[first] -= count
            free[second] -= count
    return np.array(taken, np.int64)


def choose(pairs: Array, scores: Array, one_to_one: bool) -> Array:
    """A mask of the best pairs in which no left record, or no record at all, occurs twice."""
    if one_to_one:
        return match_greedily(pairs, scores, np.ones(pairs.max(initial=0) + 1, np.int64)) > 0
    return np.asarray(ranks_in_groups(pairs[0], scores) == 0)


class Split(NamedTuple):
    """A threshold, the indices of the matches that reach it, and those of their decoys."""

    threshold: float
    matches: Array
    decoys: Array


def split_by_decoys(
    pairs: Array, scores: Array, one_to_one: bool, may_be_decoy: Array | bool = True
) -> Split:
    """Tell true matches from false ones without labels.

    The *decoys* are the pairs chosen once the first choice is gone. A record has one true partner
    at most, so they show what a record without one would have scored.
    """
    is_chosen = choose(pairs, scores, one_to_one)
    chosen, rest = np.flatnonzero(is_chosen), np.flatnonzero(~is_chosen & may_be_decoy)
    decoys = rest[choose(pairs[:, rest], scores[rest], one_to_one)]
    sides = pairs if one_to_one else pairs[:1]
    split = Split(USUAL_THRESHOLD, chosen[scores[chosen] >= USUAL_THRESHOLD], decoys)
    # The decoy of a false match is only second best among the false, and so too weak a sample.
    for _ in range(_ROUNDS):
        if len(split.decoys):
            threshold = _best_cut(scores[chosen], scores[split.decoys])
            matches = chosen[scores[chosen] >= threshold]
            is_own = np.isin(sides[:, decoys], sides[:, matches]).any(axis=0)
            split = Split(threshold, matches, decoys[is_own])
    return split


def _best_cut(chosen: Array, decoys: Array) -> float:
    """The cut with the best estimated F1, from the scores of the chosen pairs and the decoys."""
    cuts, decoys = np.sort(chosen)[::-1], np.sort(decoys)
    # Hardly a true pair scores below the median decoy, and half of the false ones do.
    n_false = min(len(cuts), 2 * int(np.sum(cuts <= np.median(decoys))))
    n_taken = np.arange(1, len(cuts) + 1)
    n_right = n_taken - n_false * (1 - decoys.searchsorted(cuts) / len(decoys))
    # Counts are noisy, and F1 alone would take noise for matches in unrelated tables.
    is_credible = 2 * n_right > n_taken
    f1 = np.where(is_credible, 2 * n_right / (n_taken + len(cuts) - n_false), 0)
    best = int(f1.argmax())
    below = cuts[best + 1] if best + 1 < len(cuts) else min(cuts[best], decoys[-1])
    estimate = (cuts[best] + below) / 2 if is_credible.any() else max(cuts[0], decoys[-1])
    trust = len(decoys) / (len(decoys) + _PRIOR_PAIRS)
    return float(np.clip(trust * estimate + (1 - trust) * USUAL_THRESHOLD, *_THRESHOLD_RANGE))
