"""Class graphs that are learned by margin, with calibrated probabilities."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from ..exceptions import InputError
from ..kernels.entries import Rows
from ..kernels.rows import weigh_rows
from ..matrix import Attachment
from ..utils.arrays import Array
from ..utils.parallel import run_parallel
from ..utils.sparse import canonical, row_batches, with_data, with_rows
from ..vocab import Vocabulary
from .calibration import Calibration, Earlier, to_probabilities
from .edge_weights import EdgeWeights, coarsen, fit_factors
from .examples import Examples
from .interface import Context, Scores, Settings
from .labels import Targets
from .margin_learning import Learned, TableLearner, row_medians
from .numeric_features import centre_numeric_features, numeric_scales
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
    frequencies: Array | None  # of each edge, for merging; files of format 2 lack them

    @classmethod
    def fit(
        cls,
        matrix: csr_array,
        labels: Targets,
        sample_weight: Array,
        settings: Settings,
        *,
        only_edges: bool,
    ) -> Self:
        """Unless ``only_edges``, columns may be numbers.

        Some texts are held out at first, and their scores calibrate the probabilities. They are
        then learned too.
        """
        classes, targets, multilabel, _ = labels
        centres, preweighted, n_jobs = None, bool(settings.preweighted), settings.n_jobs
        if not (only_edges or preweighted):
            matrix, centres = centre_numeric_features(matrix, sample_weight)
        n_texts = float(sample_weight.sum())
        examples, weights, held_out = _prepare(
            matrix, targets, sample_weight, 0, preweighted, multilabel, n_jobs
        )
        learner = TableLearner(examples, weights, held_out.factors, float(settings.C), n_jobs)
        del held_out
        wanted = _for_each_graph(examples.targets, multilabel)
        is_centred = _is_centred(wanted, multilabel)
        start = _starting_scores(wanted, examples.weights, multilabel)
        base_scores = np.broadcast_to(start, wanted.shape)
        learned = learner.learn(wanted, base_scores, is_centred)
        total_graph, intercepts = learned.total_graph, learned.intercepts + start
        del learner
        if centres is not None:  # new texts come uncentred, which the intercepts make up for
            shifts = centres.data * weights.scales(centres.indices)
            intercepts = intercepts - shifts @ learned.graphs[centres.indices]
            total_graph[centres.indices] += n_texts * shifts
        sizes = sample_weight @ targets
        calibration = Calibration.fit(
            _for_each_class(learned.held_out_scores + start, multilabel),
            learned.held_out_lengths,
            examples.targets[examples.held_out].toarray() > 0,
            examples.weights[examples.held_out],
            _log_weights(Context(classes, sizes, settings), n_texts, multilabel),
            multilabel,
        )
        if not examples.n_held_out:
            calibration = calibration.for_size(float(np.median(examples.sizes())))
        return cls(
            weights,
            learned.graphs,
            intercepts,
            _coarsen_edges(total_graph, weights.is_numeric(slice(None))),
            n_texts,
            calibration,
            multilabel,
            examples.frequencies_by_column(),
        )

    def learn(
        self, matrix: csr_array, targets: csr_array, sample_weight: Array, settings: Settings
    ) -> Self:
        """Move the graphs as little as gives these texts their margins too."""
        if not sample_weight.any():
            return self
        n_jobs = settings.n_jobs
        n_texts, old = self.n_texts + float(sample_weight.sum()), self.weights
        examples, new, _ = _prepare(
            matrix, targets, sample_weight, self.n_texts, old.preweighted, self.multilabel, n_jobs
        )
        weights = replace(old, factors=np.where(old.factors == 0, new.factors, old.factors))
        model = replace(self, weights=weights)
        learned = model.further_pass(examples, model.margins(matrix, targets, n_jobs)[0], settings)
        frequencies = self.frequencies
        return replace(
            model,
            graphs=canonical(self.graphs + learned.graphs),
            # The earlier texts keep their mean scores, or a batch of one class would take them all.
            intercepts=self.intercepts - self.total_graph @ learned.graphs / self.n_texts,
            total_graph=self.total_graph + learned.total_graph,
            n_texts=n_texts,
            frequencies=None
            if frequencies is None
            else frequencies + examples.frequencies_by_column(),
        ).rounded()

    def further_pass(self, examples: Examples, scores: Array, settings: Settings) -> Learned:
        """The least change of the graphs that gives examples with these scores their margins."""
        wanted = _for_each_graph(examples.targets, self.multilabel)
        weights, C = self.weights, float(settings.C)
        learner = TableLearner(examples, weights, weights.factors, C, settings.n_jobs)
        return learner.learn(wanted, scores[examples.rows], _is_centred(wanted, self.multilabel))

    def margins(
        self, matrix: csr_array, targets: csr_array, n_jobs: int | None
    ) -> tuple[Array, Array]:
        """The texts' scores for :meth:`further_pass`, and each one's margin, which should be 1."""
        wanted, scores = _for_each_graph(targets, self.multilabel), self._scores(matrix, n_jobs)[0]
        is_member = wanted.toarray() > 0
        if not _is_centred(wanted, self.multilabel):
            return scores, np.where(is_member, scores, -scores).min(axis=1)
        # Fitting subtracted each edge's median. Put the median class back at -1, where the solver
        # expects it.
        scores -= row_medians(scores) + 1
        return scores, (scores[is_member] - np.where(is_member, -np.inf, scores).max(axis=1)) / 2

    def calibrate(
        self,
        matrix: csr_array,
        targets: csr_array,
        weights: Array,
        context: Context,
        earlier: Earlier | None,
    ) -> Calibration:
        """A new calibration, from texts that it has not learned."""
        scores, lengths = self._scores(matrix, context.settings.n_jobs)
        held_out = _for_each_class(scores, self.multilabel), lengths, targets.toarray() > 0, weights
        n_texts = self.n_texts if self.multilabel else float(context.class_sizes.sum())
        log_weights = _log_weights(context, n_texts, self.multilabel)
        return Calibration.fit(*held_out, log_weights, self.multilabel, earlier)

    def rounded(self) -> Self:
        """With few digits, so that its file is small."""
        is_numeric = self.weights.is_numeric(slice(None))
        values = _coarsen_edges(self.graphs.data, is_numeric.repeat(np.diff(self.graphs.indptr)))
        return replace(
            self,
            weights=replace(self.weights, factors=coarsen(self.weights.factors)),
            graphs=with_data(self.graphs, values),
            total_graph=_coarsen_edges(self.total_graph, is_numeric),
        )

    @property
    def shape(self) -> tuple[int, ...]:
        """Classes x edges."""
        return len(self.calibration.offsets), self.graphs.shape[0]

    def widen(self, columns: Array, n_columns: int) -> Self:
        """Move edge j to ``columns[j]`` of a larger vocabulary."""

        def move(values: Array) -> Array:
            moved = np.zeros(n_columns, np.float32)
            moved[columns] = values
            return moved

        return self._with_edges(with_rows(self.graphs, columns, n_columns), move)

    def select(self, columns: Array) -> Self:
        """The model of these sorted edges alone."""
        if len(columns) == self.shape[1]:
            return self
        return self._with_edges(self.graphs[columns], lambda values: values.take(columns))

    def _with_edges(self, graphs: csr_array, move: Callable[[Array], Array]) -> Self:
        return replace(
            self,
            weights=replace(self.weights, factors=move(self.weights.factors)),
            graphs=graphs,
            total_graph=move(self.total_graph),
            frequencies=None if self.frequencies is None else move(self.frequencies),
        )

    def predictor(self, vocabulary: Vocabulary | None, settings: Settings) -> Self:
        _ = self.scorer  # now, so that the first prediction is as fast as the others
        return self

    def score(self, matrix: csr_array, attachment: Attachment | None, context: Context) -> Scores:
        """A text without any known edge gets the classes' frequencies."""
        _, sizes, settings = context
        log_weights = _log_weights(context, self.n_texts, self.multilabel)
        scores, lengths = self._scores(matrix, settings.n_jobs)
        scores = _for_each_class(scores, self.multilabel)
        of_scores, of_offsets = self.calibration.rates(scores, lengths)
        logits = of_scores * scores + of_offsets * (self.calibration.offsets + log_weights)
        if not lengths.all():
            logits[lengths == 0] = _prior_logits(sizes, self.n_texts, self.multilabel) + log_weights
        return Scores(to_probabilities(logits, self.multilabel), logits, logits, lengths > 0)

    def contributions(self, row: csr_array, attachment: Attachment | None) -> Array:
        """One text's edges x classes: each edge's part in each logit."""
        scores, lengths = self._scores(row, None)
        rate, _ = self.calibration.rates(_for_each_class(scores, self.multilabel), lengths)
        values = self.weights.apply(row)
        # A numeric feature speaks by how far it lies from the mean: 1990 may be an early year.
        is_numeric = self.weights.is_numeric(row.indices)
        values[is_numeric] -= self.total_graph[row.indices[is_numeric]] / self.n_texts
        parts = values[:, None] * self.scorer.rows(row.indices)
        return _for_each_class(parts, self.multilabel) * rate

    def strengths(self, class_index: int) -> Array:
        """Per edge: what it adds to a class's score, before the text is scaled to length 1."""
        chosen = _for_each_class(np.eye(self.graphs.shape[1]), self.multilabel)[:, class_index]
        return self.graphs @ chosen * self.weights.scales(slice(None))

    def weigh(self, matrix: csr_array) -> Array:
        return self.weights.apply(matrix)

    def coefficients(self) -> tuple[csr_array, Array]:
        return self.graphs, self.intercepts

    def export_state(self) -> dict[str, Any]:
        """The names are part of the file format."""
        own = "graphs", "intercepts", "total_graph", "n_texts", "multilabel", "frequencies"
        return (
            {name: getattr(self, name) for name in own}
            | vars(self.weights)
            | vars(self.calibration)
        )

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        fitted = ("scale", "damping", "offsets", "min_spread", "min_length")
        return cls(
            EdgeWeights(state["factors"].astype(np.float32, copy=False), state["preweighted"]),
            state["graphs"],
            state["intercepts"],
            state["total_graph"],
            state["n_texts"],
            Calibration(*(state[name] for name in fitted)),
            state["multilabel"],
            state.get("frequencies"),
        )

    @cached_property
    def scorer(self) -> EdgeScorer:
        return EdgeScorer(self.graphs, self.total_graph != 0, self.weights.factors)

    def _scores(self, matrix: csr_array, n_jobs: int | None) -> tuple[Array, Array]:
        def of_rows(rows: Rows) -> tuple[Array, Array]:
            places, factors = self.scorer.look_up(rows.indices)
            lengths = weigh_rows(rows.indptr, factors, rows.data, self.weights.max_count)
            return self.scorer.weighted_sums(rows, places, factors), lengths

        parts = run_parallel(of_rows, row_batches(matrix), n_jobs, shares_memory=True)
        sums, lengths = (
            parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        )
        return sums.astype(np.float64) + self.intercepts, lengths


def class_weights(classes: Array, class_weight: object) -> Array:
    """The weight that a dict gives each class, and otherwise 1."""
    if not isinstance(class_weight, Mapping):
        return np.ones(len(classes))
    # As in scikit-learn: a fold may lack a class, but one that lacks a weight hints at a typo.
    unknown = class_weight.keys() - set(classes.tolist())
    if unknown and not class_weight.keys() >= set(classes.tolist()):
        raise InputError(f"`class_weight` names {unknown.pop()!r}, which is no class.")
    return np.maximum([class_weight.get(label, 1.0) for label in classes.tolist()], 1e-300)


def _prior_logits(sizes: Array, n_texts: float, multilabel: bool) -> Array:
    shares = np.clip(sizes / n_texts, 1e-12, 1 - 1e-12)
    return np.log(shares / (1 - shares) if multilabel else shares)


def _log_weights(context: Context, n_texts: float, multilabel: bool) -> Array:
    """What ``class_weight`` adds to each class's logit."""
    classes, sizes, settings = context
    if settings.class_weight != "balanced":
        return np.log(class_weights(classes, settings.class_weight))
    # A label that no text has, or every text, has nothing to be balanced against.
    is_mixed = (sizes > 0) & (sizes < n_texts * (1 - 1e-12))
    return np.where(is_mixed, -_prior_logits(sizes, n_texts, multilabel), 0)


def _prepare(
    matrix: csr_array,
    targets: csr_array,
    sample_weight: Array,
    n_earlier_texts: float,
    preweighted: bool,
    multilabel: bool,
    n_jobs: int | None,
) -> tuple[Examples, EdgeWeights, EdgeWeights]:
    """The examples, the weights to learn them with, and those to score held-out texts with."""
    numeric, scales = numeric_scales(matrix, sample_weight, preweighted)
    hold_out = not n_earlier_texts  # only the first fit calibrates
    examples = Examples.arrange(matrix, targets, sample_weight, numeric, hold_out, n_jobs)
    n_texts = n_earlier_texts + float(examples.weights.sum())
    of_all, of_kept = (
        EdgeWeights.of(factors, numeric, scales, preweighted)
        for factors in fit_factors(examples, n_texts, preweighted, multilabel, n_jobs)
    )
    return examples, of_all, of_kept


def _coarsen_edges(values: Array, is_numeric: Array) -> Array:
    """Numeric features stay exact, as their mean may be many times their spread."""
    rounded = coarsen(values)
    np.copyto(rounded, values, where=is_numeric)
    return rounded


def _starting_scores(targets: csr_array, weights: Array, multilabel: bool) -> Array:
    """Most texts are not in a given class. Starting below 0 spares the graphs learning that."""
    if multilabel:
        return np.asarray(2 * (weights @ targets) / weights.sum() - 1, np.float32)
    # A class must beat all its rivals, so the more there are, the wider a margin it needs.
    n_rivals = max(targets.shape[1] - 1, 1)
    # Intercepts hardly move, so a rare class starts lower, or common edges would have to say so.
    shares = weights @ targets / weights.sum() - 1 / (n_rivals + 1)
    return np.asarray(2 * shares - np.log(n_rivals) / _LOG_RIVALS_PER_MARGIN, np.float32)


def _is_centred(targets: csr_array, multilabel: bool) -> bool:
    return bool(targets.shape[1] > 1 and not multilabel)


def _for_each_graph(targets: csr_array, multilabel: bool) -> csr_array:
    return targets[:, [1]] if targets.shape[1] == 2 and not multilabel else targets


def _for_each_class(scores: Array, multilabel: bool) -> Array:
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 and not multilabel else scores
