"""The formulas of the summary scores."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .. import ops
from ..exceptions import InputError
from ..extraction.corpus import build_matrix
from ..graphs import GraphSet
from ..overlap.grouped import Pairing, grouped_similarity
from ..params import GraphParams
from ..utils.arrays import Array, concatenated_ranges, offsets_of
from .hierarchy import HierarchicalGraphs
from .rows import SummaryRows

MAX_JACKKNIFE_REFERENCES = 100


def f_score(precision: Array, recall: Array, beta: float) -> Array:
    denominator = beta**2 * precision + recall
    return np.asarray((1 + beta**2) * precision * recall / np.where(denominator, denominator, 1))


class SummaryMetrics:
    """The scores of some rows, each worked out when it is first asked for.

    A *trial* is a summary against one set of references. A row has one trial, or when
    jack-knifing one for each reference that is left out, and its score is their mean.
    """

    def __init__(
        self,
        rows: SummaryRows,
        params: GraphParams,
        *,
        sequential: bool = False,
        jackknife: bool = False,
    ):
        self.rows = rows
        self.params = params
        self.sequential = sequential
        self.graphs = GraphSet(*build_matrix(rows.texts, params, np.float64, None))
        pairing = rows.references
        self._is_cut = (pairing.group_sizes > 1) & jackknife
        self._n_sets = np.where(self._is_cut, pairing.group_sizes, 1)
        self._n_trials = self._n_sets[pairing.groups]
        self._trial_rows = np.repeat(np.arange(len(rows)), self._n_trials)
        # Trial k of a row leaves out its reference k, if it leaves out any.
        self._trial_numbers = concatenated_ranges(np.zeros(len(rows), np.int64), self._n_trials)
        self._left_out = offsets_of(pairing.counts)[self._trial_rows] + self._trial_numbers

    def table(self, metrics: Sequence[str]) -> Array:
        """Rows x metrics."""
        pairing, rows = self.rows.references, self._trial_rows
        # A summary that is itself a reference takes only the trials that leave it out.
        is_own = (pairing.first == pairing.second)[self._left_out]
        counts = is_own | (np.bincount(rows, is_own) == 0)[rows]
        sums = [np.bincount(rows, counts * self._by_trial(name)) for name in metrics]
        return np.asarray(np.column_stack(sums) / np.bincount(rows, counts)[:, None])

    def has_short_text(self) -> Array:
        """For each row, whether a text of it has no edge although it is not empty."""
        pairing, is_filled = self.rows.references, np.array(list(map(bool, self.rows.texts)))
        is_short = is_filled & (np.diff(self.graphs.matrix.indptr) == 0)
        return np.asarray(is_short[pairing.rows] | (pairing.sums(is_short[pairing.second]) > 0))

    def _by_trial(self, metric: str) -> Array:
        score = self._by_trial
        match metric:
            case "memog":
                return self._memog
            case "npower":
                return np.asarray(
                    (5.2905 * score("autosummeng") + 3.0053 * score("memog") + 0.5866) / 10
                )
            case "f1" | "f2":
                return f_score(score("precision"), score("recall"), beta=int(metric[1]))
            case "hpg":
                hierarchy = HierarchicalGraphs.build(self.rows.texts, self.params)
                return self._mean(hierarchy.grouped_similarity(self.rows.references))
            case _:
                return self._mean(self.by_pair[metric])

    @cached_property
    def by_pair(self) -> dict[str, Array]:
        """Each summary against each of its references."""
        measures = "value", "precision", "recall"
        scores = grouped_similarity(self.graphs, self.graphs, self.rows.references, *measures)
        return dict(zip(("autosummeng", "precision", "recall"), scores, strict=True))

    def _mean(self, by_pair: Array) -> Array:
        """For each trial, the mean over its references."""
        pairing, rows = self.rows.references, self._trial_rows
        is_cut = self._is_cut[pairing.groups][rows]
        sums = pairing.sums(by_pair)[rows] - is_cut * by_pair[self._left_out]
        return np.asarray(sums / (pairing.counts[rows] - is_cut))

    @cached_property
    def _memog(self) -> Array:
        pairing = self.rows.references
        if (pairing.group_sizes == 1).all():
            return self.by_pair["autosummeng"]
        if (most := self._n_sets.max()) > MAX_JACKKNIFE_REFERENCES:
            raise InputError(
                f"Jack-knifing memog or npower takes at most {MAX_JACKKNIFE_REFERENCES} references "
                f"a summary, got {most}. Leave out those two metrics, or the jack-knife."
            )
        set_groups = np.repeat(np.arange(len(self._n_sets)), self._n_sets)
        set_numbers = concatenated_ranges(np.zeros_like(self._n_sets), self._n_sets)
        starts, sizes = pairing.member_starts[set_groups], pairing.group_sizes[set_groups]
        left_out = np.where(self._is_cut[set_groups], starts + set_numbers, -1)
        members, sets = concatenated_ranges(starts, sizes), np.repeat(np.arange(len(sizes)), sizes)
        is_kept = members != left_out[sets]
        centroids = ops.centroid(
            self.graphs.take(pairing.members[members[is_kept]]),
            groups=sets[is_kept],
            sequential=self.sequential,
        )
        trials = Pairing(pairing.rows, pairing.groups, np.arange(len(sizes)), self._n_sets)
        return grouped_similarity(self.graphs, centroids, trials, "value")[0]
