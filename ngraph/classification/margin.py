"""Class graphs that are learned by margin, with calibrated probabilities."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import Array
from ..utils.parallel import run_parallel
from ..utils.sparse import canonical, column_sums, row_blocks, row_range, with_data, with_rows
from .calibration import Calibration
from .edge_weights import EdgeWeights, coarsen
from .examples import Examples
from .margin_learning import Learned, TableLearner
from .scorer import EdgeScorer


@dataclass(frozen=True)
class MarginGraphs:
    """A linear model on weighted edges. Two classes share one graph, which speaks for the second."""

    weights: EdgeWeights
    graphs: csr_array  # edges x classes
    intercepts: Array
    total_graph: Array
    calibration: Calibration
    multilabel: bool
    _scorer: EdgeScorer = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_scorer", EdgeScorer(self.graphs))

    @classmethod
    def fit(
        cls,
        matrix: csr_array,
        targets: csr_array,
        sample_weight: Array,
        *,
        C: float,
        preweighted: bool,
        multilabel: bool,
        n_jobs: int | None,
    ) -> Self:
        """``targets`` is texts x classes, 0/1.

        A tenth of the texts stays out of the signal, and is scored before it is learned. Those
        scores calibrate the probabilities, at almost no cost.
        """
        frequencies = column_sums(matrix, sample_weight)
        examples = Examples.arrange(matrix, targets, sample_weight, frequencies, True, n_jobs)
        weights, is_kept = EdgeWeights.fit(
            examples, frequencies, float(sample_weight.sum()), preweighted, n_jobs
        )
        learned = _learn(examples, weights, None, C, multilabel, n_jobs)

        # As for a new text, the edges that no learned text held must not count in the length.
        held_out = slice(examples.n_kept, None)
        rows = matrix[examples.rows[held_out]]
        whole = weights.apply(rows)[1]
        known = replace(weights, factors=weights.factors * is_kept).apply(rows)[1]
        stretch = np.divide(whole, known, out=np.ones_like(known), where=(known > 0) & (known < whole))
        scores = learned.held_out_sums * stretch[:, None] + learned.held_out_intercepts
        calibration = Calibration.fit(
            _for_each_class(scores, multilabel),
            known,
            examples.targets[held_out].toarray() > 0,
            examples.weights[held_out],
            multilabel,
        )
        return cls(weights, _coarse(learned.graphs), learned.intercepts, coarsen(learned.total_graph), calibration, multilabel)

    def learn_more(
        self,
        matrix: csr_array,
        targets: csr_array,
        sample_weight: Array,
        *,
        n_seen: float,
        C: float,
        n_jobs: int | None,
    ) -> Self:
        """Move the graphs as little as gives these texts their margins too."""
        frequencies, n_texts = column_sums(matrix, sample_weight), n_seen + sample_weight.sum()
        examples = Examples.arrange(matrix, targets, sample_weight, frequencies, False, n_jobs)
        fresh, _ = EdgeWeights.fit(examples, frequencies, float(n_texts), self.weights.preweighted, n_jobs)
        factors = np.where(self.weights.factors == 0, fresh.factors, self.weights.factors)
        grown = replace(self, weights=replace(self.weights, factors=factors))
        base = grown._scores(matrix[examples.rows], n_jobs)[0]
        if _is_centred(base.shape[1], self.multilabel):  # the median class lies on its margin
            base -= np.sort(base, axis=1)[:, [(base.shape[1] - 1) // 2]] + 1
        learned = _learn(examples, grown.weights, base, C, self.multilabel, n_jobs)
        graphs = _coarse(canonical(self.graphs + learned.graphs))
        drift = (self.total_graph @ learned.graphs) / n_seen
        return replace(grown, graphs=graphs, intercepts=self.intercepts - drift, total_graph=coarsen(self.total_graph + learned.total_graph))

    def widen(self, columns: Array, n_columns: int) -> Self:
        """Move edge j to ``columns[j]`` of a larger vocabulary."""
        factors = np.zeros(n_columns, np.float32)
        factors[columns] = self.weights.factors
        weights = replace(self.weights, factors=factors)
        return replace(self, weights=weights, graphs=with_rows(self.graphs, columns, n_columns))

    def logits(self, matrix: csr_array, n_jobs: int | None) -> tuple[Array, Array]:
        """Texts x classes, and whether each text has a known edge."""
        scores, lengths = self._scores(matrix, n_jobs)
        return self.calibration.logits(_for_each_class(scores, self.multilabel), lengths), lengths > 0

    def contributions(self, row: csr_array) -> Array:
        """One text's edges x classes: each edge's part in each logit."""
        scores, lengths = self._scores(row, None)
        rate, _ = self.calibration.rates(_for_each_class(scores, self.multilabel), lengths)
        parts = self.weights.apply(row)[0].data[:, None] * self._scorer.rows(row.indices)
        return np.asarray(_for_each_class(parts, self.multilabel) * rate)

    def strengths(self, class_index: int) -> Array:
        """Per edge: what it adds to a class's score, before the text is scaled to length 1."""
        chosen = _for_each_class(np.eye(self.graphs.shape[1]), self.multilabel)[:, class_index]
        return np.asarray(self.graphs @ chosen * np.abs(self.weights.factors))

    def _scores(self, matrix: csr_array, n_jobs: int | None) -> tuple[Array, Array]:
        def of_block(block: tuple[int, int]) -> tuple[Array, Array]:
            rows, lengths = self.weights.apply(row_range(matrix, *block))
            return self._scorer.weighted_sums(rows), lengths

        sums, lengths = zip(*run_parallel(of_block, row_blocks(matrix), n_jobs, shares_memory=True), strict=True)
        return np.concatenate(sums, dtype=np.float64) + self.intercepts, np.concatenate(lengths)


def _learn(
    examples: Examples, weights: EdgeWeights, base: Array | None, C: float, multilabel: bool, n_jobs: int | None
) -> Learned:
    is_binary = examples.targets.shape[1] == 2 and not multilabel
    targets = examples.targets[:, [1]] if is_binary else examples.targets
    learner = TableLearner(examples, weights, C, n_jobs)
    return learner.learn(targets, base, _is_centred(targets.shape[1], multilabel))


def _is_centred(n_graphs: int, multilabel: bool) -> bool:
    return n_graphs > 1 and not multilabel


def _for_each_class(scores: Array, multilabel: bool) -> Array:
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 and not multilabel else scores


def _coarse(graphs: csr_array) -> csr_array:
    return with_data(graphs, coarsen(graphs.data))
