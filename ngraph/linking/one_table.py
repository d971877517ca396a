"""Deduplicating one table: a mixture scores the pairs, and the guard keeps look-alikes apart."""

import numpy as np

from ..utils.arrays import Array
from .comparison import Column, Outcome, discount_opposed, discount_unproven, discount_vague
from .decision import Compared, Decision, with_copies
from .guard import Guard
from .merging import grow_clusters
from .mixture import Mixture, levels_of, separation
from .records import Records

_MAX_TOLERANCE = 0.5  # however noisy the table, a column that tells nothing apart mostly agrees
_MAX_CATEGORIES = 20
_VARIANT_SHARE = 0.75  # of the pairs that differ in a category, and nowhere else
_PHRASE_WORDS = 4
_MIN_REWORDED_SHARE = 0.1


class _Model:
    """What the candidate pairs of a table teach, and the scores that follow from it."""

    def __init__(self, records: Records, pairs: Array, weights: Array | None):
        self.columns = [Column(records, cells) for cells in records.columns]
        entropies = np.array([cells.entropy for cells in records.columns])
        has_few_values = entropies < min(np.log(_MAX_CATEGORIES), entropies.max() / 2)
        self.is_category = has_few_values & [not column.holds_values for column in self.columns]
        self.worth = entropies * ~self.is_category if weights is None else weights
        emphasis = np.ones(len(self.columns)) if weights is None else weights / weights.mean()

        outcomes, levels = self._compare(pairs)
        self.mixture = Mixture.learn(levels, emphasis)
        chances = self.mixture.probabilities(levels)
        strictness = emphasis / emphasis.max() * ~self._are_labels(outcomes, chances)
        guarded = self._as_guarded(outcomes)
        self.guard = Guard.learn(guarded, chances, strictness, _MAX_TOLERANCE)
        self.compared = Compared(
            pairs, guarded, chances, self.guard, self._discounts(pairs, outcomes)
        )
        self.weights = separation(levels, self.compared.scores) if weights is None else weights

    def _compare(self, pairs: Array, lenient: bool = False) -> tuple[Array, Array]:
        outcomes = [column.outcomes(pairs, lenient) for column in self.columns]
        levels = [levels_of(c, pairs, own) for c, own in zip(self.columns, outcomes, strict=True)]
        return np.stack(outcomes), np.stack(levels)

    def _discounts(self, pairs: Array, outcomes: Array) -> Array:
        """What is left of a pair's probability by rules that hold in any table, however small."""
        # A clean copy with one cell replaced is how relatives look, so the rest must outweigh it.
        is_changed = np.isin(outcomes[~self.is_category], (Outcome.DIFFERENT, Outcome.EXTENDED))
        replaced = self._best_worth(outcomes == Outcome.DIFFERENT) * (is_changed.sum(axis=0) == 1)
        discounts = discount_vague(self._shared_worth(outcomes) - replaced, self.worth)
        best = int(self.worth.argmax())
        is_doubtful = self.columns[best].are_doubtful(pairs, outcomes[best])
        agrees = outcomes >= Outcome.EXTENDED
        discounts = np.minimum(discounts, discount_unproven(agrees, is_doubtful, self.worth))
        return np.minimum(discounts, discount_opposed(self.columns, pairs))

    def _shared_worth(self, outcomes: Array) -> Array:
        """The worth of the columns that agree.

        One extended cell may name another model, and so counts for nothing. Several show that one
        source writes more fully.
        """
        shared = self.worth @ (outcomes >= Outcome.EXTENDED)
        return shared - self._best_worth(outcomes == Outcome.EXTENDED)

    def _best_worth(self, counts: Array) -> Array:
        """For each pair, the highest worth of a column that ``counts`` (columns x pairs)."""
        best = np.zeros(counts.shape[1])
        for worth, own in zip(self.worth, counts, strict=True):
            np.maximum(best, worth, out=best, where=own)
        return best

    def _count_reworded(self, outcomes: Array) -> Array:
        """For each pair, the filled columns that are not equal, categories aside."""
        return np.isin(
            outcomes[~self.is_category], (Outcome.BLANK, Outcome.EQUAL), invert=True
        ).sum(0)

    def _as_guarded(self, outcomes: Array) -> Array:
        """Extra words as a difference, where they are all that sets two thin records apart.

        So the guard sees if "Pro" and "Jr" are added by habit, or "Street" left out by accident.
        """
        is_thin = self._shared_worth(outcomes) < 2 * self.worth.max()
        is_variant = (
            (outcomes == Outcome.EXTENDED) & is_thin & (self._count_reworded(outcomes) <= 1)
        )
        return np.where(is_variant, np.int8(Outcome.DIFFERENT), outcomes)

    def _are_labels(self, outcomes: Array, chances: Array) -> Array:
        """Which categories say where a row is from, and not what it is.

        Rows from two sources are also worded differently. Two sizes of one shirt are not.
        """
        is_verbatim = self._count_reworded(outcomes) == 0
        differs = outcomes == Outcome.DIFFERENT
        are_variants = differs @ (chances * is_verbatim) >= _VARIANT_SHARE * (differs @ chances)
        return self.is_category & ~are_variants

    def score_members(self, pairs: Array) -> Array:
        """The scores of records that are already joined through others.

        A phrase has many wordings, so among these it may differ, unless it hardly ever agrees.
        """
        is_phrase = np.array([column.mean_words >= _PHRASE_WORDS for column in self.columns])
        shares = self.guard.shares
        guard = Guard(np.where(is_phrase & (shares >= _MIN_REWORDED_SHARE), 1, shares))
        outcomes, levels = self._compare(pairs, lenient=True)
        chances, discounts = self.mixture.probabilities(levels), self._discounts(pairs, outcomes)
        return Compared(pairs, self._as_guarded(outcomes), chances, guard, discounts).scores


def deduplicate_table(
    records: Records, pairs: Array, weights: Array | None, threshold: float
) -> Decision:
    model = _Model(records, pairs, weights)
    scores = model.compared.scores
    pairs, scores = pairs[:, scores >= threshold], scores[scores >= threshold]
    clusters = grow_clusters(
        len(records), pairs, scores, lambda members: model.score_members(members) >= threshold
    )
    is_inside = clusters[pairs[0]] == clusters[pairs[1]]
    rows, scores = with_copies(records, pairs[:, is_inside], scores[is_inside])
    return Decision(rows, scores, threshold, model.weights, model.compared)
