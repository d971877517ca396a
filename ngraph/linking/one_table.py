"""Deduplicating one table: a mixture scores the pairs, and the guard keeps look-alikes apart."""

import numpy as np

from ..utils.arrays import Array
from .comparison import (
    Column,
    Outcome,
    differ,
    disagree,
    discount_opposed,
    discount_unproven,
    discount_vague,
)
from .decision import Compared, Decision, with_copies
from .earlier import NEW
from .guard import Guard
from .learning import learn_from_verdicts
from .merging import grow_clusters, join_by_verdicts
from .mixture import Agreement, Mixture, separation
from .pairs import components, find_pairs, spanning_pairs
from .records import Records
from .verdicts import Verdicts

_MAX_CATEGORIES = 20
_VARIANT_SHARE = 0.75  # of the pairs that differ in a category, and nowhere else


class _Model:
    """What the candidate pairs of a table teach, and the scores that follow from it."""

    def __init__(self, records: Records, pairs: Array, weights: Array | None):
        self.columns = [Column(records, cells) for cells in records.columns]
        holds_values = np.array([column.holds_values for column in self.columns])
        entropies = np.array([cells.entropy for cells in records.columns])
        has_few_values = entropies < min(np.log(_MAX_CATEGORIES), entropies.max() / 2)
        self.is_category = has_few_values & ~holds_values
        self.worth = entropies * ~self.is_category if weights is None else weights
        self.emphasis = np.ones(len(self.columns)) if weights is None else weights / weights.mean()

        outcomes, agreement = self._compare(pairs)
        self.mixture = Mixture.learn(self.columns, agreement, self.emphasis)
        chances = self.mixture.probabilities(agreement)
        strictness = self.emphasis / self.emphasis.max() * ~self._are_labels(outcomes, chances)
        guarded, discounts = self._as_guarded(outcomes), self._discounts(pairs, outcomes)
        self.guard = Guard.within_table(guarded, chances, strictness, holds_values)
        self.compared = Compared.of(pairs, guarded, chances, self.guard, discounts)
        learned = separation(agreement.levels, self.compared.scores)
        self.weights = learned if weights is None else weights

    def _compare(self, pairs: Array, lenient: bool = False) -> tuple[Array, Agreement]:
        outcomes = np.stack([column.outcomes(pairs, lenient) for column in self.columns])
        return outcomes, Agreement.of(self.columns, pairs, outcomes, self.emphasis)

    def _discounts(self, pairs: Array, outcomes: Array) -> Array:
        """What is left of a pair's probability by rules that hold in any table, however small."""
        # A clean copy with one cell replaced is how relatives look, so the rest must outweigh it.
        is_changed = disagree(outcomes[~self.is_category])
        replaced = self._best_worth(differ(outcomes)) * (is_changed.sum(axis=0) == 1)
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
        differs = differ(outcomes)
        are_variants = differs @ (chances * is_verbatim) >= _VARIANT_SHARE * (differs @ chances)
        return self.is_category & ~are_variants

    def _compare_members(self, pairs: Array) -> Compared:
        """Compare records that are already joined through others, so that both may be misspelt."""
        outcomes, agreement = self._compare(pairs, lenient=True)
        chances, discounts = self.mixture.probabilities(agreement), self._discounts(pairs, outcomes)
        return Compared.of(pairs, self._as_guarded(outcomes), chances, self.guard, discounts)

    def grow(
        self,
        clusters: Array,
        compared: Compared,
        is_tried: Array,
        threshold: float,
        earlier: Array,
        apart: Array,
    ) -> Array:
        """Merge clusters along some ``compared`` pairs, whose scores verdicts may have changed."""
        pairs, is_match = compared.pairs, compared.scores >= threshold
        turned = np.flatnonzero(is_match != (self.compared.scores >= threshold))

        def vote(members: Array) -> tuple[Array, Array]:
            found, places = self._compare_members(members), find_pairs(members, pairs[:, turned])
            is_for = found.scores >= threshold
            is_for[places >= 0] = is_match[turned[places[places >= 0]]]
            return is_for, found.is_vetoed & ~is_for

        best_first = pairs[:, is_tried][:, np.argsort(-compared.scores[is_tried], kind="stable")]
        return grow_clusters(clusters, best_first, vote, earlier, apart)

    def cluster(
        self, compared: Compared, is_tried: Array, threshold: float, earlier: Array, apart: Array
    ) -> Array:
        """Each record's cluster."""
        pairs, size, ties = compared.pairs, len(earlier), spanning_pairs(earlier)
        clusters = components(size, ties)
        # Suspects come last, when the clusters have the members that can turn them away.
        is_late = compared.suspects(size, threshold)[pairs].any(axis=0)
        for own in (is_tried & ~is_late, is_tried & is_late):
            clusters = self.grow(clusters, compared, own, threshold, earlier, apart)
        is_intruder = compared.suspects(size, threshold, among=np.equal(*clusters[pairs]))
        parts = 2 * clusters + (is_intruder & (earlier == NEW))
        links = np.hstack([pairs[:, is_tried], ties])
        return components(size, links[:, np.equal(*parts[links])])


def deduplicate_table(
    records: Records,
    pairs: Array,
    weights: Array | None,
    threshold: float,
    verdicts: Verdicts,
    earlier: Array,
) -> Decision:
    """The ``verdicts`` are on records, and ``earlier`` has each record's earlier cluster."""
    model = _Model(records, pairs, weights)
    compared, apart = model.compared, verdicts.implied_differences(len(records))
    was_match = compared.scores >= threshold
    clusters = model.cluster(compared, was_match, threshold, earlier, apart[:, :0])
    if verdicts.pairs.size:
        # A suspect that was left alone above must not get in just because the order changes.
        is_out = compared.suspects(len(records), threshold) & (np.bincount(clusters)[clusters] == 1)
        compared = learn_from_verdicts(
            records, model.columns, compared, verdicts, was_match, threshold
        )[0]
        is_tried = (compared.scores >= threshold) & ~(was_match & is_out[pairs].any(axis=0))
        # A yes comes after the old matches, so that it takes no record away from its duplicates.
        # It comes before the new matches of its records, so that its partners can vote on those.
        is_last = is_tried & ~was_match & np.isin(pairs, verdicts.same).any(axis=0)
        clusters = model.cluster(compared, is_tried & ~is_last, threshold, earlier, apart)
        clusters = join_by_verdicts(clusters, verdicts.same, apart, earlier)
        clusters = model.grow(clusters, compared, is_last, threshold, earlier, apart)

    # What is given counts as certain, but a verdict may have moved a record of an earlier cluster.
    ties = spanning_pairs(np.where(earlier == NEW, NEW, earlier * len(records) + clusters))
    linked = np.flatnonzero((compared.scores >= threshold) & np.equal(*clusters[pairs]))
    linked = linked[find_pairs(pairs[:, linked], ties) < 0]
    scores = np.append(compared.scores[linked], np.ones(ties.shape[1]))
    rows, scores = with_copies(records, np.hstack([pairs[:, linked], ties]), scores)
    return Decision(rows, scores, threshold, model.weights, compared)
