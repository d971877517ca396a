"""What a user should look at: the near misses, and the pairs most worth a verdict."""

from collections.abc import Hashable
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..utils.arrays import Array, number_rows
from .cells import CellSimilarity, distinct_pairs, whole_records
from .comparison import OPPOSED_FACTOR, Outcome, disagree
from .decision import Decision
from .pairs import choose, components, find_pairs, margins
from .records import Records
from .verdicts import Verdicts

_POSSIBLE_SHARE = 0.1  # of the threshold
_RAISED_SHARE = (
    0.5  # the same for a score that verdicts raised, as they raise all low ones a little
)
MAX_QUESTIONS = 1000
# Of ten questions: doubtful misses, doubtful links, linked look-alikes, and overlooked partners.
_QUOTAS = 3, 3, 2, 2
_TELLING_QUANTILE = 0.75


class NearMisses(NamedTuple):
    pairs: Array
    scores: Array
    differences: list[tuple[Hashable, ...]]
    reasons: list[str]


class Review:
    """The compared pairs in the light of the clusters that came of them."""

    def __init__(
        self,
        records: Records,
        decision: Decision,
        clusters: Array,
        verdicts: Verdicts,
        is_earlier: Array,
    ):
        """``clusters``, ``verdicts`` and ``is_earlier`` are of rows."""
        assert decision.compared is not None
        self.records, self.compared, self.threshold = records, decision.compared, decision.threshold
        self.clusters, self.verdicts, self.is_earlier = clusters, verdicts, is_earlier
        self.is_one_table, self.many_to_one = len(records.table_sizes) == 1, decision.prefers_right

    def _ends(self) -> tuple[Array, Array, Array]:
        """Of each pair: its rows, their clusters, and whether each row may yet get a partner."""
        rows = self.records.first_rows[self.compared.pairs]
        ends = self.clusters[rows]
        return rows, ends, (np.bincount(self.clusters)[ends] == 1) | self.is_one_table

    def _are_missed(self, ends: Array) -> Array:
        """Whether two clusters are apart, and no verdict says that they should be."""
        denied = self.clusters[self.verdicts.different]
        return (ends[0] != ends[1]) & (find_pairs(ends, denied) < 0)

    def _are_free(self, is_open: Array) -> Array:
        """Whether no link stands in a pair's way."""
        return is_open[0] & (is_open[1] | self.many_to_one)

    def count_kept_apart(self) -> Array:
        """For each column, the pairs that are no links because the guard found it to differ."""
        compared, (_, ends, is_open) = self.compared, self._ends()
        is_denied = self._are_blocked() & self._are_missed(ends) & self._are_free(is_open)
        columns = compared.guard.strictest(compared.outcomes[:, is_denied])
        return np.bincount(columns, minlength=len(compared.outcomes))

    def _are_blocked(self) -> Array:
        compared, threshold = self.compared, self.threshold
        left = np.maximum(compared.chances * compared.factors, compared.scores)
        return (compared.chances >= threshold) & (left < threshold) & (compared.factors < 1)

    def near_misses(self, names: list[Hashable]) -> NearMisses:
        """The likeliest partner that each cluster did not get, best first."""
        compared, (rows, ends, is_open) = self.compared, self._ends()
        is_near = compared.chances >= _POSSIBLE_SHARE * self.threshold
        is_near |= compared.scores >= _RAISED_SHARE * self.threshold
        near = np.flatnonzero(is_near & self._are_missed(ends) & is_open.any(axis=0))
        near = near[np.argsort(-compared.scores[near], kind="stable")]
        firsts = np.unique(ends[:, near].T, return_index=True)[1]
        near = near[np.unique(firsts[is_open[:, near].T.ravel()[firsts]] // 2)]

        patterns, indices = number_rows(disagree(compared.outcomes[:, near]).T.astype(np.int64))
        named = [tuple(compress(names, pattern)) for pattern in patterns.tolist()]
        differences = list(map(named.__getitem__, indices.tolist()))
        reasons = self._reasons(near, ends[:, near], names)
        return NearMisses(
            np.sort(rows[:, near], axis=0), compared.scores[near], differences, reasons
        )

    def _reasons(self, near: Array, ends: Array, names: list[Hashable]) -> list[str]:
        compared = self.compared
        reasons = np.full(len(near), "low score", object)
        discounts = np.where(compared.chances[near] >= self.threshold, compared.discounts[near], 1)
        reasons[discounts < 1] = "too little in common"
        reasons[discounts == OPPOSED_FACTOR] = "another sign or unit"
        is_blocked = self._are_blocked()[near]
        columns = compared.guard.strictest(compared.outcomes[:, near[is_blocked]])
        reasons[is_blocked] = np.array([f"kept apart by {name}" for name in names])[columns]
        is_high = compared.scores[near] >= self.threshold
        reasons[is_high] = "clusters disagree" if self.is_one_table else "partner taken"
        are_earlier = np.isin(ends, self.clusters[self.is_earlier]).all(axis=0)
        reasons[is_high & are_earlier] = "earlier clusters"
        return reasons.tolist()

    def questions(self) -> Array:
        """Pairs of rows, the best first. No answers to them can contradict each other."""
        compared, (rows, ends, is_open) = self.compared, self._ends()
        scores, size = compared.scores, len(self.clusters)
        groups = components(size, self.verdicts.same)
        is_new = (groups[rows[0]] != groups[rows[1]]) & ~self.is_earlier[rows].all(axis=0)
        is_new &= find_pairs(groups[rows], groups[self.verdicts.different]) < 0
        is_new &= find_pairs(compared.pairs, self.records.of_row[self.verdicts.pairs]) < 0
        is_linked = is_new & (ends[0] == ends[1]) & (scores >= self.threshold)
        is_missed = is_new & self._are_missed(ends) & self._are_free(is_open)

        # Two records that are each other's nearest may be partners that the model is blind to.
        whole = CellSimilarity(self.records, whole_records(self.records))(compared.pairs)
        leads = margins(compared.pairs, np.nan_to_num(whole))
        leads = leads[0] if self.many_to_one else leads.min(axis=0)
        is_overlooked = is_missed & (leads > 0)
        # A yes for the clearest of them would say nothing about the rest.
        telling_lead = np.quantile(np.append(leads[is_overlooked], 0), _TELLING_QUANTILE)
        # A look-alike differs in one place and is a plain copy in the others.
        n_different, n_equal = (
            np.count_nonzero(compared.outcomes == own, axis=0)
            for own in (Outcome.DIFFERENT, Outcome.EQUAL)
        )
        suspects = compared.suspects(len(self.records), self.threshold)
        is_suspect = suspects[compared.pairs].any(axis=0)
        risks = n_different + n_equal + len(compared.outcomes) * is_suspect + scores / 2
        queues = [
            (is_missed, abs(self.threshold - scores) - leads / 1000),
            (is_linked, scores),
            (is_linked & (n_different > 0), -risks),
            (is_overlooked, abs(leads - telling_lead)),
        ]
        turns = np.full(len(scores), np.inf)
        for (is_queued, keys), quota in zip(queues, _QUOTAS, strict=True):
            queue = np.flatnonzero(is_queued)
            queue = queue[np.argsort(keys[queue], kind="stable")[: 10 * MAX_QUESTIONS]]
            # One question settles much of what lies between two clusters, or within one.
            kinds = distinct_pairs(np.sort(ends[:, queue], axis=0))[1]
            queue = queue[np.sort(np.unique(kinds, return_index=True)[1])]
            turns[queue] = np.minimum(turns[queue], (np.arange(len(queue)) + 0.5) / quota)
        asked = np.argsort(turns, kind="stable")[: np.isfinite(turns).sum()]
        asked = asked[choose(groups[rows[:, asked]], -turns[asked], one_to_one=True)]
        return np.sort(rows[:, asked[:MAX_QUESTIONS]], axis=0)
