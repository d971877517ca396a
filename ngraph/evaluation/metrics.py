"""The formulas of the summary scores."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .. import ops
from ..exceptions import InputError
from ..graphs import GraphSet, build_quietly
from ..overlap.grouped import Pairing, grouped_similarity
from ..params import GraphParams
from ..utils.arrays import Array, concatenated_ranges, offsets_of
from . import graphf
from .hierarchy import HierarchicalGraphs
from .rows import SummaryRows

MAX_JACKKNIFE_REFERENCES = 100


def f_score(precision: Array, recall: Array, beta: float) -> Array:
    """The harmonic mean in which recall weighs ``beta`` times as much; 0 if both are 0."""
    denominator = beta**2 * precision + recall
    return (1 + beta**2) * precision * recall / np.where(denominator, denominator, 1)


class SummaryMetrics:
    """The scores of some rows, each worked out when it is first asked for.

    A *trial* is a summary against one set of references. A row has one trial, or when
    jack-knifing one for each reference that is left out, and its score is their mean.

    References
    ----------
    G. Giannakopoulos (2010). Merging the Meaning: An N-gram Graph Approach.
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
        pairing = rows.references
        self._leaves_out = (pairing.group_sizes > 1) & jackknife
        self._n_sets = np.where(self._leaves_out, pairing.group_sizes, 1)
        n_trials = self._n_sets[pairing.groups]
        self._trial_rows = np.repeat(np.arange(len(rows)), n_trials)
        # Trial k of a row leaves out its reference k, if it leaves out any.
        self._left_out = concatenated_ranges(offsets_of(pairing.counts)[:-1], n_trials)

    @cached_property
    def graphs(self) -> GraphSet:
        return build_quietly(self.rows.texts, self.params)

    def scores(self, metrics: Sequence[str]) -> dict[str, Array]:
        """For each metric, a score per row."""
        pairing, rows = self.rows.references, self._trial_rows
        # A summary that is itself a reference takes only the trials that leave it out.
        is_own = (pairing.first == pairing.second)[self._left_out]
        counts = is_own | (np.bincount(rows, is_own) == 0)[rows]
        n_trials = np.bincount(rows, counts)
        return {
            name: np.bincount(rows, counts * self._by_trial(name)) / n_trials for name in metrics
        }

    def has_short_text(self) -> Array:
        """For each row, whether a text of it has no edge although it is not empty."""
        pairing, is_filled = self.rows.references, np.array(list(map(bool, self.rows.texts)))
        is_short = is_filled & (np.diff(self.graphs.matrix.indptr) == 0)
        return is_short[pairing.rows] | (pairing.sums(is_short[pairing.second]) > 0)

    def _by_trial(self, metric: str) -> Array:
        score = self._by_trial
        match metric:
            case "graphf":
                return f_score(score("graphf_precision"), score("graphf_recall"), graphf.BETA)
            case "graphf_precision" | "graphf_recall":
                return self._mean(self._graphf_by_pair[metric])
            case "memog":
                return self._memog
            case "npower":
                weighted = 5.2905 * score("autosummeng") + 3.0053 * score("memog")
                return (weighted + 0.5866) / 10
            case "f1" | "f2":
                return f_score(score("precision"), score("recall"), beta=int(metric[1]))
            case "hpg":
                options = {k: v for k, v in vars(self.params).items() if k != "neighborhood"}
                hierarchy = HierarchicalGraphs.from_texts(self.rows.texts, **options)
                return self._mean(hierarchy.grouped_similarity(self.rows.references))
            case _:
                return self._mean(self.by_pair[metric])

    @cached_property
    def by_pair(self) -> dict[str, Array]:
        """Each summary against each of its references."""
        measures = "value", "precision", "recall"
        scores = grouped_similarity(self.graphs, self.graphs, self.rows.references, *measures)
        return dict(zip(("autosummeng", "precision", "recall"), scores, strict=True))

    @cached_property
    def _graphf_by_pair(self) -> dict[str, Array]:
        texts = [graphf.spaced_tokens(text, self.params) for text in self.rows.texts]
        graphs = build_quietly(texts, graphf.PARAMS)
        scores = grouped_similarity(graphs, graphs, self.rows.references, "precision", "recall")
        return dict(zip(("graphf_precision", "graphf_recall"), scores, strict=True))

    def _mean(self, by_pair: Array) -> Array:
        """For each trial, the mean over its references."""
        pairing, rows = self.rows.references, self._trial_rows
        leaves_out = self._leaves_out[pairing.groups][rows]
        sums = pairing.sums(by_pair)[rows] - leaves_out * by_pair[self._left_out]
        return sums / (pairing.counts[rows] - leaves_out)

    @cached_property
    def _memog(self) -> Array:
        pairing = self.rows.references
        if (pairing.group_sizes == 1).all():
            return self.by_pair["autosummeng"]
        if (most := self._n_sets.max()) > MAX_JACKKNIFE_REFERENCES:
            raise InputError(
                f"Jack-knifing memog or npower takes at most {MAX_JACKKNIFE_REFERENCES} references "
                f"a summary, got {most}. Leave those two out of `metrics`, or drop `jackknife`."
            )
        set_groups = np.repeat(np.arange(len(self._n_sets)), self._n_sets)
        starts, sizes = pairing.member_starts[set_groups], pairing.group_sizes[set_groups]
        left_out = concatenated_ranges(pairing.member_starts[:-1], self._n_sets)
        members, sets = concatenated_ranges(starts, sizes), np.repeat(np.arange(len(sizes)), sizes)
        is_kept = (members != left_out[sets]) | ~self._leaves_out[set_groups[sets]]
        centroids = ops.centroid(
            self.graphs.take(pairing.members[members[is_kept]]),
            groups=sets[is_kept],
            sequential=self.sequential,
        )
        trials = Pairing(pairing.rows, pairing.groups, np.arange(len(sizes)), self._n_sets)
        return grouped_similarity(self.graphs, centroids, trials, "value")[0]
