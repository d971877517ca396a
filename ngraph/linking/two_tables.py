"""Linking two tables. The pairs that come second teach the weights and the threshold."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from ..utils.arrays import Array, offsets_of, sort_with_order
from .candidates import ranks_in_groups
from .cells import CellSimilarity, informativeness, whole_records
from .codes import shared_codes
from .contradictions import WordCheck, check_words
from .matching import Split, choose, match_greedily, split_by_decoys
from .records import Records
from .result import Decision

_IDF_POWER = 2
_SHORTLIST = 4  # pairs a record that are checked for contradictions
_PENALTY = 0.35  # what a contradiction leaves of a score, in a column where matches have none
_PRIOR_PAIRS = 20  # the weight of the first guess against the tables' own evidence
_DUPLICATE_SCORE = 0.5


def link_tables(
    records: Records,
    pairs: Array,
    weights: Array | None,
    threshold: float | None,
    one_to_one: bool,
) -> Decision:
    views = _compare(records, pairs)
    if weights is None:
        scores, weights = _score_with_learned_weights(records, pairs, views, one_to_one)
        strictness = np.ones(len(weights))
    else:
        scores, strictness = weights @ views[:-1], weights / weights.max()
    # Copies of a record use up as many partners, so it keeps that many more.
    spare = [ranks_in_groups(side, scores) - records.n_copies[side] for side in pairs]
    is_listed = (np.minimum(*spare) < _SHORTLIST - 1) & (scores > 0)
    pairs, scores = pairs[:, is_listed], scores[is_listed]

    checks = (WordCheck(records, column) for column in records.columns)
    verdict = check_words(checks, pairs)
    found = verdict.contradiction
    scores += (1 - scores) * (weights @ verdict.credit(views[:-1, is_listed]))
    strictness *= _learn_strictness(found, split_by_decoys(pairs, scores, one_to_one))
    # A second contradiction costs no more: the similarities already count every wrong cell.
    scores = np.round(scores * _PENALTY ** np.minimum(strictness @ found, 1), 12)
    if threshold is None:
        # A close runner-up that nothing contradicts is a table's own duplicate, not a false match.
        is_distinct = (scores < _DUPLICATE_SCORE) | found.any(axis=0)
        threshold = split_by_decoys(pairs, scores, one_to_one, is_distinct).threshold
    pairs, scores = pairs[:, scores >= threshold], scores[scores >= threshold]
    rows, indices = (_pair_off_copies if one_to_one else _link_all_copies)(records, pairs, scores)
    return Decision(rows, scores[indices], threshold, weights, prefers_right=not one_to_one)


def _compare(records: Records, pairs: Array) -> Array:
    """A row of similarities for each column, and a last one for the whole records."""
    views = [CellSimilarity(records, column, _IDF_POWER)(pairs) for column in records.columns]
    whole = views[0]
    if len(views) > 1:
        whole = CellSimilarity(records, whole_records(records), _IDF_POWER)(pairs)
    # A blank cell is no evidence either way, so the whole records stand in for it.
    return np.stack([np.where(np.isnan(view), whole, view) for view in [*views, whole]])


def _score_with_learned_weights(
    records: Records, pairs: Array, views: Array, one_to_one: bool
) -> tuple[Array, Array]:
    """Return the scores, and the columns' shares of the weight."""
    views = np.vstack([views, shared_codes(records, pairs)])
    weights = guess = np.append(informativeness(records), [1, 0.5]) / 2.5
    for _ in range(2):
        _, true, false = split_by_decoys(pairs, _combine(weights, views), one_to_one)
        n_examples = min(len(true), len(false))
        if not n_examples:
            break
        indices = np.append(true, false)
        is_true = np.arange(len(indices)) < len(true)
        # The sample weights also set the penalty, whose parameter scikit-learn has renamed.
        balanced = compute_sample_weight("balanced", is_true) * 300 / max(n_examples, 1000)
        learned = LogisticRegression().fit(views[:, indices].T, is_true, balanced).coef_[0].clip(0)
        if learned.any():
            weights = n_examples * learned / learned.sum() + _PRIOR_PAIRS * guess
    return _combine(weights, views), weights[:-2] / weights[:-2].sum()


def _combine(weights: Array, views: Array) -> Array:
    """The weighted mean similarity, which a shared code lifts towards 1."""
    mean = weights[:-1] @ views[:-1] / weights[:-1].sum()
    lift = weights[-1] / weights.sum() * views[-1]
    return np.asarray(mean + (1 - mean) * lift)


def _learn_strictness(found: Array, split: Split) -> Array:
    """For each column, from 0 to 1: how much rarer a contradiction is in true pairs."""
    _, true, false = split
    in_true = found[:, true].sum(axis=1) / (len(true) + _PRIOR_PAIRS)
    in_false = (found[:, false].sum(axis=1) + _PRIOR_PAIRS) / (len(false) + _PRIOR_PAIRS)
    return np.asarray(np.maximum(1 - in_true / in_false, 0) ** 2)


def _link_all_copies(records: Records, pairs: Array, scores: Array) -> tuple[Array, Array]:
    """Every left row with the first row of its best partner, and the index of their pair."""
    chosen = np.flatnonzero(choose(pairs, scores, one_to_one=False))
    pair_of_record = np.full(len(records), -1)
    pair_of_record[pairs[0, chosen]] = chosen
    rows = np.flatnonzero(pair_of_record[records.of_row] >= 0)
    indices = pair_of_record[records.of_row[rows]]
    return np.stack([rows, records.first_rows[pairs[1, indices]]]), indices


def _pair_off_copies(records: Records, pairs: Array, scores: Array) -> tuple[Array, Array]:
    """Pairs of rows, each row in one at most, and the index of their pair of records."""
    indices = np.repeat(np.arange(len(scores)), match_greedily(pairs, scores, records.n_copies))
    rows_by_record, starts = sort_with_order(records.of_row)[1], offsets_of(records.n_copies)
    copies = [starts[side] + ranks_in_groups(side, scores[indices]) for side in pairs[:, indices]]
    return rows_by_record[np.stack(copies)], indices
