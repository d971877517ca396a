"""Linking two tables: pairs compete for records, and the guard keeps look-alikes apart."""

import numpy as np
from scipy.special import expit

from ..utils.arrays import Array, number_rows, offsets_of, ranks_in_groups, sort_with_order
from .cells import CellSimilarity, informativeness, whole_records
from .codes import shared_codes
from .comparison import Column, Outcome, discount_opposed, discount_unproven, discount_vague
from .competition import fit_competing
from .decision import Compared, Decision
from .guard import Guard
from .matching import choose, match_greedily
from .mentions import is_quoted, mentioned_share
from .records import Records

_SHORTLIST = 4  # pairs a record that are compared word by word
_EVEN_SIMILARITY, _EVEN_MENTION = 0.4, 0.6  # these speak neither for a match nor against it
# The log-odds of each feature before learning. The columns share the first by their weights.
_CELLS, _DIFFERENCE, _WHOLE, _CODE, _MENTION = 7.2, 2.0, 4.8, 3.0, 2.0
_SWAP_COST = 1.5
_REWORDING_ODDS = 3  # well over even, as the variants without a partner count as reworded too
_MAX_AMBIGUOUS_SHARE = 0.05  # of the records, that a key does not tell apart


def link_tables(
    records: Records, pairs: Array, weights: Array | None, threshold: float, one_to_one: bool
) -> Decision:
    columns = [Column(records, cells) for cells in records.columns]
    shares = informativeness(records) if weights is None else weights
    features = _similarities(records, columns, pairs)
    prior = np.append(_CELLS * shares, [_WHOLE, _CODE])
    # Copies of a record use up as many partners, so it keeps that many more.
    guesses = prior @ features
    spare = [ranks_in_groups(side, guesses) - records.n_copies[side] for side in pairs]
    is_listed = np.minimum(*spare) < _SHORTLIST - 1
    pairs, features = pairs[:, is_listed], features[:, is_listed]

    outcomes = np.stack([column.outcomes(pairs) for column in columns])
    # "Smith, J." and "John Smith" share few edges, though every word is accounted for.
    credit = np.select([outcomes == Outcome.EQUAL, outcomes == Outcome.ALIKE], [1, 0.5])
    features[: len(columns)] += credit * (1 - _EVEN_SIMILARITY - features[: len(columns)])
    mentions = mentioned_share(records, records.columns[shares.argmax()], pairs) - _EVEN_MENTION
    features = np.vstack(
        [features, np.nan_to_num(mentions), -1.0 * (outcomes == Outcome.DIFFERENT)]
    )
    prior = np.hstack([prior, _MENTION, _DIFFERENCE * shares / shares.max()])

    strictness = _key_columns(records, shares) * (1 if weights is None else shares / shares.max())
    guarded = outcomes if len(columns) > 1 else _only_swaps(columns[0], pairs, outcomes)
    n_sides = 2 if one_to_one else 1
    fit = fit_competing(
        features,
        prior,
        pairs[:n_sides],
        np.array([records.n_left, len(records) - records.n_left])[:n_sides],
        lambda posteriors: Guard.learn(guarded, posteriors, strictness).factors(guarded),
        learns=weights is None,
    )
    entropies = np.array([cells.entropy for cells in records.columns])
    worth = entropies if weights is None else weights
    discounts = discount_vague(_shared_worth(columns, pairs, outcomes, worth), worth)
    discounts = np.minimum(discounts, discount_opposed(columns, pairs))
    best = int(worth.argmax())
    is_unproven = _are_unusual(columns[best], pairs, outcomes[best], fit.posteriors)
    # A reworded text agrees in part; another number does not.
    is_reworded = (outcomes == Outcome.DIFFERENT) & [[not each.holds_values] for each in columns]
    cosines = features[: len(columns)] + _EVEN_SIMILARITY
    agreement = np.where(is_reworded, cosines, outcomes >= Outcome.EXTENDED)
    discounts = np.minimum(discounts, discount_unproven(agreement, is_unproven, worth))
    guard = Guard.learn(guarded, fit.posteriors, strictness)
    compared = Compared(pairs, guarded, expit(fit.log_odds), guard, discounts)

    scores = compared.scores
    linked = np.flatnonzero(scores >= threshold)
    linked = linked[np.argsort(-fit.log_odds[linked], kind="stable")]  # as the best scores tie
    pick = _pair_off_copies if one_to_one else _link_all_copies
    rows, indices = pick(records, pairs[:, linked], scores[linked])
    if weights is None:
        learned = fit.coefficients[: len(columns)] + fit.coefficients[-len(columns) :]
        weights = learned if learned.any() else shares
    return Decision(rows, scores[linked[indices]], threshold, weights, compared, not one_to_one)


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


def _shared_worth(columns: list[Column], pairs: Array, outcomes: Array, worth: Array) -> Array:
    """The worth of the columns that both records fill.

    A relative swaps one word of the best column and agrees elsewhere, so the rest must outweigh it.
    Another amount or number there is no rewording either, so only what agrees can outweigh that.
    """
    best = int(worth.argmax())
    is_swap = (outcomes[best] == Outcome.DIFFERENT) & (outcomes >= Outcome.ALIKE).any(axis=0)
    is_swap &= np.isin(outcomes, (Outcome.DIFFERENT, Outcome.EXTENDED)).sum(axis=0) == 1
    is_swap[is_swap] = columns[best].are_swaps(pairs[:, is_swap])
    filled = worth @ (outcomes != Outcome.BLANK) - _SWAP_COST * worth[best] * is_swap
    are_values = columns[best].holds_values & columns[best].is_value[pairs].all(axis=0)
    agreed = worth @ (outcomes >= Outcome.EXTENDED) - worth[best]
    is_other_value = are_values & (outcomes[best] == Outcome.DIFFERENT)
    shared = np.where(is_other_value & (worth[best] > np.delete(worth, best)).all(), agreed, filled)
    return np.where(_differ_twice_over(columns, pairs, outcomes, worth), 0, shared)


def _are_unusual(column: Column, pairs: Array, outcomes: Array, posteriors: Array) -> Array:
    """Whether two cells are further apart than the sources are by habit.

    Where partners often have the same words, "iPhone 13 Pro" is no fuller wording of "iPhone 13".
    Where they are mostly spelt the same, "Iraq" is no slip for "Iran".
    """
    likely = np.bincount(outcomes, posteriors, len(Outcome))
    n_equal, n_alike = likely[Outcome.EQUAL] + 1, likely[Outcome.ALIKE]  # one pair is no habit
    n_reworded = likely[Outcome.EXTENDED] + likely[Outcome.DIFFERENT]
    rewords = n_reworded >= _REWORDING_ODDS * (n_equal + n_alike)
    is_variant = column.are_variants(pairs, outcomes) & ~rewords
    is_misspelt = column.are_doubtful(pairs, outcomes) & (n_reworded + n_alike < n_equal)
    return is_variant | is_misspelt


def _differ_twice_over(columns: list[Column], pairs: Array, outcomes: Array, worth: Array) -> Array:
    """Whether one swapped word shows in the best text column and in one that it is built from.

    A slip happens once. Another first name that is also in the email address is another person.
    """
    best = int(np.argmax(worth * [not column.holds_values for column in columns]))
    is_repeated = np.zeros(pairs.shape[1], bool)
    for column, own in zip(columns, outcomes, strict=True):
        if column is not columns[best] and not column.holds_values:
            quoted = is_quoted(column.cells, columns[best].cells)
            is_repeated |= (own == Outcome.DIFFERENT) & quoted[pairs].any(axis=0)
    is_repeated &= outcomes[best] == Outcome.DIFFERENT
    is_repeated[is_repeated] = columns[best].are_swaps(pairs[:, is_repeated])
    return is_repeated


def _only_swaps(column: Column, pairs: Array, outcomes: Array) -> Array:
    """The outcomes of a lone column, in which only one word in place of another is a difference.

    No other column shows how much the sources reword, but relatives and branches swap one word.
    """
    is_reworded = outcomes[0] == Outcome.DIFFERENT
    is_reworded[is_reworded] = ~column.are_swaps(pairs[:, is_reworded])
    return np.where(is_reworded, Outcome.EXTENDED, outcomes)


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
