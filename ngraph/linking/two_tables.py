"""Linking two tables: pairs compete for records, and the guard keeps look-alikes apart."""

from functools import partial

import numpy as np
from scipy.special import expit

from ..utils.arrays import Array, number_rows, offsets_of, ranks_in_groups, sort_with_order
from .cells import CellSimilarity, informativeness, whole_records
from .codes import shared_codes
from .comparison import (
    Column,
    Outcome,
    differ,
    disagree,
    discount_opposed,
    discount_unproven,
    discount_vague,
)
from .competition import fit_competing
from .decision import Compared, Decision
from .guard import Guard
from .learning import learn_from_verdicts
from .mentions import is_quoted, mentioned_share
from .pairs import choose, find_pairs, match_greedily
from .records import Records
from .verdicts import Verdicts
from .wording import Wording

_SHORTLIST = 4  # pairs a record that are compared word by word
_EVEN_SIMILARITY, _EVEN_MENTION = 0.4, 0.6  # these speak neither for a match nor against it
# The log-odds of each feature before learning. The columns share the first by their weights.
_CELLS, _DIFFERENCE, _WHOLE, _CODE, _MENTION, _OTHER_NUMBER = 7.2, 2.0, 4.8, 3.0, 2.0, 1.0
_SWAP_COST = 1.5
_PRIOR_AGREEING = 10  # pairs, so that a few rows cannot show that amounts drift
_MAX_AMBIGUOUS_SHARE = 0.05  # of the records, that a key does not tell apart


def link_tables(
    records: Records,
    pairs: Array,
    weights: Array | None,
    threshold: float,
    verdicts: Verdicts,
    one_to_one: bool,
) -> Decision:
    """The ``verdicts`` are on rows."""
    columns = [Column(records, cells) for cells in records.columns]
    judged = verdicts.between(records.of_row)
    compared, merits, weights = _compare(records, columns, pairs, weights, judged, one_to_one)
    pairs = compared.pairs
    if judged.pairs.size:
        is_link = choose(pairs, merits, one_to_one)
        compared, corrections = learn_from_verdicts(
            records, columns, compared, judged, is_link, threshold
        )
        merits = merits + corrections

    is_allowed = (compared.scores >= threshold) & (find_pairs(pairs, judged.different) < 0)
    linked = np.flatnonzero(is_allowed)
    linked = linked[np.argsort(-merits[linked], kind="stable")]  # as the best scores tie
    is_free = ~np.isin(np.arange(len(records.of_row)), verdicts.same)
    pick = _pair_off_copies if one_to_one else _link_all_copies
    rows, indices = pick(records, pairs[:, linked], compared.scores[linked], is_free)
    scores = np.append(compared.scores[linked[indices]], np.ones(verdicts.same.shape[1]))
    rows = np.hstack([rows, verdicts.same])
    return Decision(rows, scores, threshold, weights, compared, not one_to_one)


def _compare(
    records: Records,
    columns: list[Column],
    pairs: Array,
    weights: Array | None,
    judged: Verdicts,
    one_to_one: bool,
) -> tuple[Compared, Array, Array]:
    """The likelier pairs and those with a verdict, their log-odds, and the columns' weights."""
    shares = informativeness(records) if weights is None else weights
    features = _similarities(records, columns, pairs)
    prior = np.append(_CELLS * shares, [_WHOLE, _CODE])
    # Copies of a record use up as many partners, so it keeps that many more.
    guesses = prior @ features
    spare = [ranks_in_groups(side, guesses) - records.n_copies[side] for side in pairs]
    is_listed = (np.minimum(*spare) < _SHORTLIST - 1) | (find_pairs(pairs, judged.pairs) >= 0)
    pairs, features = pairs[:, is_listed], features[:, is_listed]

    outcomes = np.stack([column.outcomes(pairs) for column in columns])
    # "Smith, J." and "John Smith" share few edges, though every word is accounted for.
    credit = np.select([outcomes == Outcome.EQUAL, outcomes == Outcome.ALIKE], [1, 0.5])
    features[: len(columns)] += credit * (1 - _EVEN_SIMILARITY - features[: len(columns)])
    worth = np.array([cells.entropy for cells in records.columns]) if weights is None else weights
    best = int(worth.argmax())
    wording = Wording(columns[best], pairs, outcomes[best])
    mentions = mentioned_share(records, records.columns[shares.argmax()], pairs)
    mentions = np.nan_to_num(np.fmax(*mentions) - _EVEN_MENTION)
    is_renumbered = wording.is_renumbered & (not columns[best].holds_values)
    features = np.vstack([features, mentions, -1.0 * is_renumbered, -1.0 * differ(outcomes)])
    prior = np.hstack([prior, _MENTION, _OTHER_NUMBER, _DIFFERENCE * shares / shares.max()])

    n_sides = 2 if one_to_one else 1
    sizes = np.array([records.n_left, len(records) - records.n_left])[:n_sides]
    compete = partial(fit_competing, features, prior, pairs[:n_sides], sizes)
    is_lone = len(columns) == 1
    guarded = wording.as_lone_column(compete().posteriors)[None] if is_lone else outcomes
    strictness = _key_columns(records, shares) * (1 if weights is None else shares / shares.max())
    fit = compete(
        lambda posteriors: Guard.between_tables(guarded, posteriors, strictness).factors(guarded),
        learns=weights is None and not is_lone,  # a lone column would only confirm itself
    )
    shared = _shared_worth(columns, pairs, outcomes, worth, wording.is_swap, fit.posteriors)
    discounts = np.minimum(discount_vague(shared, worth), discount_opposed(columns, pairs))
    # A reworded text agrees in part; another number does not.
    is_reworded = differ(outcomes) & [[not each.holds_values] for each in columns]
    cosines = features[: len(columns)] + _EVEN_SIMILARITY
    agreement = np.where(is_reworded, cosines, outcomes >= Outcome.EXTENDED)
    is_unproven = wording.are_unusual(fit.posteriors)
    discounts = np.minimum(discounts, discount_unproven(agreement, is_unproven, worth))
    guard = Guard.between_tables(guarded, fit.posteriors, strictness)
    if weights is None:
        learned = fit.coefficients[: len(columns)] + fit.coefficients[-len(columns) :]
        weights = learned if learned.any() else shares
    return Compared.of(pairs, guarded, expit(fit.log_odds), guard, discounts), fit.log_odds, weights


def _similarities(records: Records, columns: list[Column], pairs: Array) -> Array:
    """A row for each column, one for the whole records and one for codes; 0 is no evidence."""
    rows = [column.similarities(pairs) for column in columns]
    whole = CellSimilarity(records, whole_records(records))(pairs) if len(rows) > 1 else rows[0]
    centred = np.nan_to_num(np.stack([*rows, whole]) - _EVEN_SIMILARITY)
    return np.vstack([centred, shared_codes(records, pairs)])


def _key_columns(records: Records, shares: Array) -> Array:
    """A mask of the weightiest column, and of those that it needs to tell a table's rows apart.

    Only these are guarded, as two sources may well disagree on every price and description.
    """
    is_right = np.arange(len(records)) >= records.n_left
    cells = np.column_stack([is_right, *(column.numbers for column in records.columns)])

    def count_keys(is_key: Array) -> int:
        return len(number_rows(cells[:, np.append(True, is_key)])[0])

    is_key = np.isclose(shares, shares.max())
    while not is_key.all() and count_keys(is_key) < (1 - _MAX_AMBIGUOUS_SHARE) * len(records):
        is_key = max(is_key | np.eye(len(shares), dtype=bool)[~is_key], key=count_keys)
    return is_key


def _shared_worth(
    columns: list[Column],
    pairs: Array,
    outcomes: Array,
    worth: Array,
    is_swap: Array,
    posteriors: Array,
) -> Array:
    """The worth of the columns that both records fill.

    A relative swaps one word of the best column and agrees elsewhere, so the rest must outweigh it.
    Another amount or number there is no rewording either, so only what agrees can outweigh that,
    unless most partners have another one, as when a bank takes its fee.
    """
    best = int(worth.argmax())
    agrees = outcomes >= Outcome.ALIKE
    is_relative = is_swap & agrees.any(axis=0) & (disagree(outcomes).sum(axis=0) == 1)
    filled = worth @ (outcomes != Outcome.BLANK) - _SWAP_COST * worth[best] * is_relative
    are_values = columns[best].holds_values & columns[best].is_value[pairs].all(axis=0)
    agreed = worth @ (outcomes >= Outcome.EXTENDED) - worth[best]
    is_other_value = are_values & differ(outcomes[best])
    is_other_value &= posteriors @ is_other_value < posteriors @ agrees[best] + _PRIOR_AGREEING
    shared = np.where(is_other_value & (worth[best] > np.delete(worth, best)).all(), agreed, filled)
    return np.where(_differ_twice_over(columns, pairs, outcomes, worth, is_swap), 0, shared)


def _differ_twice_over(
    columns: list[Column], pairs: Array, outcomes: Array, worth: Array, is_swap: Array
) -> Array:
    """Whether one swapped word shows in the best text column and in one that it is built from.

    A slip happens once. Another first name that is also in the email address is another person.
    ``is_swap`` is of the best column of all.
    """
    best = int(np.argmax(worth * [not column.holds_values for column in columns]))
    if best != worth.argmax():
        is_swap = Wording(columns[best], pairs, outcomes[best]).is_swap
    is_repeated = np.zeros(pairs.shape[1], bool)
    for column, own in zip(columns, outcomes, strict=True):
        at = np.flatnonzero(is_swap & differ(own))
        if column is not columns[best] and not column.holds_values and len(at):
            is_repeated[at] |= is_quoted(column.cells, columns[best].cells, pairs[:, at]).any(
                axis=0
            )
    return is_repeated


def _link_all_copies(
    records: Records, pairs: Array, scores: Array, is_free: Array
) -> tuple[Array, Array]:
    """Every free left row with the first row of its best partner, and the index of their pair."""
    chosen = np.flatnonzero(choose(pairs, scores, one_to_one=False))
    pair_of_record = np.full(len(records), -1)
    pair_of_record[pairs[0, chosen]] = chosen
    rows = np.flatnonzero(is_free & (pair_of_record[records.of_row] >= 0))
    indices = pair_of_record[records.of_row[rows]]
    return np.stack([rows, records.first_rows[pairs[1, indices]]]), indices


def _pair_off_copies(
    records: Records, pairs: Array, scores: Array, is_free: Array
) -> tuple[Array, Array]:
    """Pairs of free rows, each row in one at most, and the index of their pair of records."""
    rows = np.flatnonzero(is_free)
    n_copies = np.bincount(records.of_row[rows], minlength=len(records))
    indices = np.repeat(np.arange(len(scores)), match_greedily(pairs, scores, n_copies))
    rows_by_record, starts = rows[sort_with_order(records.of_row[rows])[1]], offsets_of(n_copies)
    copies = [starts[side] + ranks_in_groups(side, scores[indices]) for side in pairs[:, indices]]
    return rows_by_record[np.stack(copies)], indices
