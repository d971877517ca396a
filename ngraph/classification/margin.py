"""Class graphs that are learned by margin, with calibrated probabilities."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import Array
from ..utils.parallel import run_parallel
from ..utils.sparse import (
    canonical,
    column_sums,
    row_blocks,
    row_range,
    with_data,
    with_rows,
)
from .calibration import Calibration
from .edge_weights import EdgeWeights, coarsen
from .examples import Examples
from .margin_learning import TableLearner, row_medians
from .measurements import centre_measurements
from .scorer import EdgeScorer

_LOG_RIVALS_PER_MARGIN = 3


@dataclass(frozen=True, eq=False)
class MarginGraphs:
    """A linear model on weighted edges. Two classes share one graph, that of the second."""

    weights: EdgeWeights
    graphs: csr_array  # edges x classes
    intercepts: Array
    total_graph: Array  # per edge: its summed weight in the texts seen, if several hold it
    n_texts: float
    calibration: Calibration
    multilabel: bool

    @classmethod
    def fit(
        cls,
        matrix: csr_array,
        targets: csr_array,
        sample_weight: Array,
        *,
        C: float,
        preweighted: bool,
        only_edges: bool,
        multilabel: bool,
        n_jobs: int | None,
    ) -> Self:
        """``targets`` is texts x classes, 0/1. Unless ``only_edges``, columns may be numbers.

        Some texts are scored before they are learned, with weights that did not see their labels.
        Those scores calibrate the probabilities, at little cost.
        """
        centres = None
        if not only_edges:
            matrix, centres = centre_measurements(matrix, sample_weight)
        frequencies, n_texts = column_sums(matrix, sample_weight), float(sample_weight.sum())
        examples = Examples.arrange(matrix, targets, sample_weight, frequencies, True, n_jobs)
        weights, blind = EdgeWeights.fit(examples, frequencies, n_texts, preweighted, n_jobs)
        learner = TableLearner(examples, weights, frequencies, C, n_jobs)
        del frequencies
        wanted = _for_each_graph(examples.targets, multilabel)
        is_centred = _is_centred(wanted, multilabel)
        start = _starting_scores(wanted, examples.weights, multilabel)
        base_scores = np.broadcast_to(start, wanted.shape)
        learned = learner.learn(wanted, base_scores, is_centred, blind)
        total_graph, intercepts = learner.total_graph, learned.intercepts + start
        del learner, blind
        if centres is not None:  # new texts come uncentred, which the intercepts make up for
            shifts = centres.data * -weights.factors[centres.indices]
            intercepts = intercepts - shifts @ learned.graphs[centres.indices]
            total_graph[centres.indices] += n_texts * shifts
        calibration = Calibration.fit(
            _for_each_class(learned.held_out_scores + start, multilabel),
            learned.held_out_lengths,
            examples.targets[examples.held_out].toarray() > 0,
            examples.weights[examples.held_out],
            multilabel,
        )
        return cls(
            weights,
            learned.graphs,
            intercepts,
            _coarsen_edges(total_graph, weights),
            n_texts,
            calibration,
            multilabel,
        )

    def learn_more(
        self,
        matrix: csr_array,
        targets: csr_array,
        sample_weight: Array,
        C: float,
        n_jobs: int | None,
    ) -> Self:
        """Move the graphs as little as gives these texts their margins too."""
        if not sample_weight.any():
            return self
        frequencies = column_sums(matrix, sample_weight)
        n_texts, old = self.n_texts + float(sample_weight.sum()), self.weights
        examples = Examples.arrange(matrix, targets, sample_weight, frequencies, False, n_jobs)
        new, _ = EdgeWeights.fit(examples, frequencies, n_texts, old.preweighted, n_jobs)
        weights = replace(old, factors=np.where(old.factors == 0, new.factors, old.factors))
        wanted = _for_each_graph(examples.targets, self.multilabel)
        scores = self._scores(matrix[examples.rows], weights, n_jobs)[0]
        if is_centred := _is_centred(wanted, self.multilabel):
            scores -= row_medians(scores, n_jobs) + 1  # the median class lay on its margin
        learner = TableLearner(examples, weights, frequencies, C, n_jobs)
        change = learner.learn(wanted, scores, is_centred, weights).graphs
        graphs = canonical(self.graphs + change)
        return replace(
            self,
            weights=weights,
            graphs=with_data(graphs, coarsen(graphs.data)),
            # The earlier texts keep their mean scores, or a batch of one class would take them all.
            intercepts=self.intercepts - self.total_graph @ change / self.n_texts,
            total_graph=_coarsen_edges(self.total_graph + learner.total_graph, weights),
            n_texts=n_texts,
        )

    @property
    def shape(self) -> tuple[int, ...]:
        """Classes x edges."""
        return len(self.calibration.offsets), self.graphs.shape[0]

    def widen(self, columns: Array, n_columns: int) -> Self:
        """Move edge j to ``columns[j]`` of a larger vocabulary."""
        factors, total_graph = np.zeros((2, n_columns), np.float32)
        factors[columns], total_graph[columns] = self.weights.factors, self.total_graph
        weights, graphs = (
            replace(self.weights, factors=factors),
            with_rows(self.graphs, columns, n_columns),
        )
        return replace(self, weights=weights, graphs=graphs, total_graph=total_graph)

    def logits(
        self, matrix: csr_array, class_counts: Array, log_weights: Array, n_jobs: int | None
    ) -> tuple[Array, Array]:
        """Texts x classes, and which texts have a known edge. The others get the priors."""
        scores, lengths = self._scores(matrix, self.weights, n_jobs)
        scores = _for_each_class(scores, self.multilabel)
        of_scores, of_offsets = self.calibration.rates(scores, lengths)
        logits = of_scores * scores + of_offsets * (self.calibration.offsets + log_weights)
        logits[lengths == 0] = self.prior_logits(class_counts) + log_weights
        return logits, lengths > 0

    def prior_logits(self, class_counts: Array) -> Array:
        shares = np.clip(class_counts / self.n_texts, 1e-12, 1 - 1e-12)
        return np.asarray(np.log(shares / (1 - shares) if self.multilabel else shares))

    def contributions(self, row: csr_array) -> Array:
        """One text's edges x classes: each edge's part in each logit."""
        scores, lengths = self._scores(row, self.weights, None)
        rate, _ = self.calibration.rates(_for_each_class(scores, self.multilabel), lengths)
        values = self.weights.apply(row)[0]
        # A measurement speaks by how far it lies from the mean: 1990 may be an early year.
        is_measured = self.weights.factors[row.indices] < 0
        values[is_measured] -= self.total_graph[row.indices[is_measured]] / self.n_texts
        parts = values[:, None] * self.scorer.rows(row.indices)
        return np.asarray(_for_each_class(parts, self.multilabel) * rate)

    def strengths(self, class_index: int) -> Array:
        """Per edge: what it adds to a class's score, before the text is scaled to length 1."""
        chosen = _for_each_class(np.eye(self.graphs.shape[1]), self.multilabel)[:, class_index]
        return np.asarray(self.graphs @ chosen * np.abs(self.weights.factors))

    def export_state(self) -> dict[str, Any]:
        """The names are part of the file format."""
        own = "graphs", "intercepts", "total_graph", "n_texts", "multilabel"
        return (
            {name: getattr(self, name) for name in own}
            | vars(self.weights)
            | vars(self.calibration)
        )

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        fitted = ("scale", "damping", "offsets", "min_spread", "min_length")
        return cls(
            EdgeWeights(state["factors"], state["preweighted"]),
            state["graphs"],
            state["intercepts"],
            state["total_graph"],
            state["n_texts"],
            Calibration(*(state[name] for name in fitted)),
            state["multilabel"],
        )

    @cached_property
    def scorer(self) -> EdgeScorer:
        return EdgeScorer(self.graphs)

    def _scores(
        self, matrix: csr_array, weights: EdgeWeights, n_jobs: int | None
    ) -> tuple[Array, Array]:
        def of_block(block: tuple[int, int]) -> tuple[Array, Array]:
            values, lengths = weights.apply(rows := row_range(matrix, *block))
            return self.scorer.weighted_sums(rows, values), lengths

        parts = run_parallel(of_block, row_blocks(matrix), n_jobs, shares_memory=True)
        sums, lengths = map(np.concatenate, zip(*parts, strict=True))
        return sums.astype(np.float64) + self.intercepts, lengths


def _coarsen_edges(totals: Array, weights: EdgeWeights) -> Array:
    """Measurements stay exact, as their mean may be many times their spread."""
    rounded, measured = coarsen(totals), np.flatnonzero(weights.factors < 0)
    rounded[measured] = totals[measured]
    return rounded


def _starting_scores(targets: csr_array, weights: Array, multilabel: bool) -> Array:
    """Most texts are not in a given class. Starting below 0 spares the graphs learning that."""
    if multilabel:
        return np.asarray(2 * (weights @ targets) / weights.sum() - 1, np.float32)
    # A class must beat all its rivals, so the more there are, the wider a margin it needs.
    n_rivals = max(targets.shape[1] - 1, 1)
    return np.full(targets.shape[1], -np.log(n_rivals) / _LOG_RIVALS_PER_MARGIN, np.float32)


def _is_centred(targets: csr_array, multilabel: bool) -> bool:
    return bool(targets.shape[1] > 1 and not multilabel)


def _for_each_graph(targets: csr_array, multilabel: bool) -> csr_array:
    return targets[:, [1]] if targets.shape[1] == 2 and not multilabel else targets


def _for_each_class(scores: Array, multilabel: bool) -> Array:
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 and not multilabel else scores
