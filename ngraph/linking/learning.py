"""Correcting the scores of all pairs from the user's verdicts on a few.

A logistic model adds to the log-odds of each pair. Its weights start at 0, so a few verdicts move
the scores a little, and many that agree move them far.
"""

import numpy as np
from scipy.special import expit, logit

from ..utils.arrays import Array, number_rows
from .cells import CellSimilarity, batches, informativeness, whole_records
from .codes import shared_codes
from .comparison import OPPOSED_FACTOR, Column, Outcome, differ
from .decision import Compared
from .mentions import mentioned_share
from .pairs import find_pairs, margins
from .records import Records
from .verdicts import Verdicts

# Log-odds start at most this far beyond even odds and the threshold, so that verdicts can turn any
# pair. The limit is nearer below, as the linker misses matches more often than it invents them.
_MAX_BELOW, _MAX_ABOVE = 3, 6
_MAX_MARGIN = 0.5
# Anchors are sure links and sure non-matches, whose scores the model is also trained to keep.
_SURE, _MAX_ANCHORS = 0.9, 300
# Either kind weighs as this many verdicts, or as this share of them if that is more. Otherwise a
# long list of known matches, with no verdict against, would teach that every pair is a match.
_ANCHOR_WEIGHT, _ANCHOR_SHARE = 10, 0.2
_MISTAKES = 0.05  # the share of verdicts that is taken to be wrong
_ROUNDS, _MAX_STEP = 8, 3
_CAUTION = 0.15  # how far a correction shrinks for its variance
_FEW_VERDICTS = 4  # with this many, corrections are halved, as the verdicts may be exceptions
_OVERRULING = 3  # a kind of look-alike may be linked after this many yeses, and two more for a no


def learn_from_verdicts(
    records: Records,
    columns: list[Column],
    compared: Compared,
    verdicts: Verdicts,
    is_link: Array,
    threshold: float,
) -> tuple[Compared, Array]:
    """The pairs with new scores, and what was added to their log-odds.

    The ``verdicts`` are on records, and all among the compared pairs.
    """
    same, different = (find_pairs(own, compared.pairs) for own in verdicts)
    judged, answers = np.append(same, different), np.repeat([1, 0], [len(same), len(different)])
    chosen, counts = [judged], [np.ones(len(judged))]
    weight = max(_ANCHOR_WEIGHT, _ANCHOR_SHARE * len(judged))
    for is_sure in (is_link & (compared.scores >= _SURE), compared.chances <= 1 - _SURE):
        anchors = np.setdiff1d(np.flatnonzero(is_sure), judged)
        anchors = anchors[:: len(anchors) // _MAX_ANCHORS + 1]
        chosen.append(anchors)
        counts.append(np.full(len(anchors), weight / max(len(anchors), _ANCHOR_WEIGHT)))
    low, high = np.sort([0, logit(threshold)])
    before = _log_odds(compared.scores, low - _MAX_BELOW, high + _MAX_ABOVE)
    features, at = _describe(records, columns, compared), np.hstack(chosen)
    weights, covariance = _fit(features[:, at], before[at], answers, np.hstack(counts))

    corrections = np.empty(len(before))
    for batch in batches(np.full(len(before), len(features))):
        own = features[:, batch]
        means, variances = weights @ own, ((covariance @ own) * own).sum(axis=0)
        corrections[batch] = means**3 / (means**2 + _CAUTION * variances)
    corrections *= len(judged) ** 2 / (len(judged) ** 2 + _FEW_VERDICTS**2)
    scores = expit(before + corrections).round(9)
    is_held = _are_still_lookalikes(compared, judged, answers)
    scores[is_held] = np.minimum(scores, compared.scores)[is_held]
    scores[judged] = answers
    return compared._replace(scores=scores), corrections.round(9)


def _log_odds(probabilities: Array, low: float, high: float) -> Array:
    return logit(probabilities.clip(expit(low), expit(high)))


def _describe(records: Records, columns: list[Column], compared: Compared) -> Array:
    """Features x pairs. Those that usually say more span more, and so are learned sooner."""
    pairs, outcomes = compared.pairs, compared.outcomes
    similarities = np.array([column.similarities(pairs) for column in columns], np.float32)
    rows = [*(2 * similarities - 1), *differ(outcomes), *(outcomes == Outcome.SLIP)]
    rows += [*(outcomes == Outcome.EXTENDED), *(outcomes >= Outcome.ALIKE)]
    best = int(informativeness(records).argmax())
    whole = CellSimilarity(records, whole_records(records))(pairs)
    for similarity in np.nan_to_num([whole, similarities[best]]):
        leads = np.sort(margins(pairs, similarity), axis=0).clip(-_MAX_MARGIN, _MAX_MARGIN)
        rows += [4 * similarity - 2, *(2 * leads / _MAX_MARGIN)]
    mentions = mentioned_share(records, columns[best].cells, pairs)
    rows += [4 * shared_codes(records, pairs), *(2 * mentions - 1)]
    rows += [_log_odds(own, -3, 3) / 3 for own in (compared.scores, compared.chances)]
    rows += [compared.is_vetoed, compared.discounts < 1, np.ones(pairs.shape[1])]
    return np.nan_to_num(np.array(rows, np.float32), copy=False)


def _fit(features: Array, before: Array, answers: Array, counts: Array) -> tuple[Array, Array]:
    """The weights and their covariance, by Newton's method under a standard normal prior.

    The first pairs have the ``answers``, and the others are to stay as they were ``before``.
    """
    features, weights, targets = features.astype(float), np.zeros(len(features)), expit(before)
    judged = slice(len(answers))
    targets[judged] = answers
    for turn in range(2 * _ROUNDS):
        log_odds = before + weights @ features
        if turn >= _ROUNDS:  # a verdict that the others speak firmly against is probably a mistake
            targets[judged] = expit(log_odds[judged] + (2 * answers - 1) * logit(1 - _MISTAKES))
        predicted = expit(log_odds)
        gradient = features @ (counts * (targets - predicted)) - weights
        hessian = (features * (counts * predicted * (1 - predicted))) @ features.T
        covariance = np.linalg.inv(hessian + np.eye(len(weights)))
        step = covariance @ gradient
        weights += step / max(1, abs(step @ features).max() / _MAX_STEP)
    return weights, covariance


def _are_still_lookalikes(compared: Compared, judged: Array, answers: Array) -> Array:
    """The look-alikes whose scores may not rise by verdicts on other kinds of pair.

    A pair's kind is the guarded columns that it differs in. If the user never saw two brothers,
    nothing says that another first name and birth date are forgiven.
    """
    guarded = compared.outcomes[compared.guard.shares < 1]
    is_close = (compared.discounts == 1) | ((compared.outcomes == Outcome.EQUAL).sum(axis=0) > 1)
    is_lookalike = is_close & (compared.is_vetoed | (guarded == Outcome.DIFFERENT).any(axis=0))
    is_opposed = compared.discounts == OPPOSED_FACTOR
    kinds = np.vstack([is_lookalike, is_opposed, guarded * differ(guarded)])
    kinds = number_rows(kinds.T)[1]
    support = np.bincount(kinds[judged], np.where(answers, 1, -2), len(kinds))
    is_held = (is_lookalike | is_opposed) & (support[kinds] < _OVERRULING)
    # Nor may a known brother get in by a record that lacks the birth date.
    known = compared.pairs[:, is_held & compared.is_vetoed & (compared.chances >= 0.5)]
    return is_held | (
        is_lookalike & ~compared.is_vetoed & np.isin(compared.pairs, known).any(axis=0)
    )
