"""Learning a sparse table of class graphs from weighted examples, in bounded memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..kernels.entries import Rows
from ..kernels.margin import SUM
from ..kernels.pruning import estimate_medians, prune_edges
from ..utils.arrays import Array
from ..utils.parallel import iter_ahead, iter_parallel, run_parallel
from ..utils.progress import Advance, progress
from ..utils.sparse import as_csr, join_columns, stack_rows
from .edge_weights import EdgeWeights, coarsen
from .examples import Examples
from .margin_solver import MarginSolver, WeightedExamples

# The rate of each pass. The second adds little, so large work goes without it, unless its texts
# are short: those overlap more.
_RATES = 1.0, 0.5
_CHEAP_ENTRIES, _LONG_TEXT = 1 << 23, 1000
# Classes are independent, so blocks of them bound the dense table and run on threads.
_TABLE_CELLS, _FEWEST_CLASSES, _MOST_CLASSES = 1 << 26, 8, 128
_CELLS_AT_ONCE = 1 << 20
# Values that hardly move a score are dropped: those of a text's single edges where its dual
# variable is small, and any other that does less than one single edge with a dual variable of 1.
_NEGLIGIBLE_DUAL, _NEGLIGIBLE_EFFECT = 0.2, 1.0
_USUAL_VALUES = 4  # of an edge, which is room enough for most tables


class Learned(NamedTuple):
    graphs: csr_array  # edges x classes
    intercepts: Array
    total_graph: Array  # the sum of the weighted texts, on the edges that they share
    held_out_scores: Array  # from before those examples were learned
    held_out_lengths: Array


class _Block(NamedTuple):
    pieces: Iterable[Rows]  # of consecutive edges
    intercepts: Array
    held_out_scores: Array
    held_out_lengths: Array


class TableLearner:
    """Learns the classes a block at a time."""

    def __init__(
        self,
        examples: Examples,
        weights: EdgeWeights,
        held_out_factors: Array,
        C: float,
        n_jobs: int | None,
    ):
        self._examples, self._n_jobs, sizes = examples, n_jobs, examples.sizes()
        self._usual_size = float(np.median(np.maximum(sizes, 1)))
        # Dual variables shrink with a small cost, and what is negligible must shrink with them.
        self._dual_size = min(2 * C * float(np.median(examples.weights)), 1)
        self._n_entries, n_classes = int(sizes.sum()), examples.targets.shape[1]
        is_cheap = self._n_entries < _CHEAP_ENTRIES or self._usual_size < _LONG_TEXT
        self._rates = _RATES if is_cheap else _RATES[:1]
        self._width = block_width(examples.n_shared, len(sizes), n_classes)
        is_revisited = is_cheap or n_classes > self._width
        self._texts = WeightedExamples(examples, weights, held_out_factors, C, is_revisited)

    def learn(self, targets: csr_array, base_scores: Array, centred: bool) -> Learned:
        """Learn what to add to ``base_scores``, which like ``targets`` is examples x classes.

        ``centred`` subtracts each edge's median over the classes, which moves no softmax. Most
        classes have about that value, so most of the table can then be dropped.
        """
        examples, (n_texts, n_classes) = self._examples, targets.shape
        first, *others = (slice(at, at + self._width) for at in range(0, n_classes, self._width))
        early, late = (
            slice(0, examples.kept.stop // 2),
            slice(examples.kept.stop // 2, examples.kept.stop),
        )
        medians: list[Array] = []  # those of the first block serve for all

        def learn_block(classes: slice, n_jobs: int | None = 1) -> _Block:
            is_member = targets[:, classes].toarray() > 0
            solver = MarginSolver(examples.n_shared, is_member, base_scores[:, classes])
            learn_texts = partial(self._learn_texts, solver, advance, n_jobs)
            learn_texts(self._rates[:1], early, late)
            # The held-out texts join halfway through a second pass. Any later, they would have the
            # last word twice; any earlier, they would calibrate a model that is far from done.
            learn_texts(self._rates[1:], early)
            held_out = self._score_held_out(solver, n_jobs)
            learn_texts(self._rates[:1], examples.held_out)
            learn_texts(self._rates[1:], late, examples.held_out)
            if not medians:
                medians.extend(self._medians(solver, centred))
            pieces = self._prune(solver, medians[0], medians[1], n_jobs)
            # Pieces are made as they are drawn. Of several blocks, each must let its table go now.
            intercepts = solver.intercepts[: solver.n_classes]
            return _Block(deque(pieces) if others else pieces, intercepts, *held_out)

        with progress("Learning", n_texts * len(self._rates) * (1 + len(others))) as advance:
            blocks = [learn_block(first, self._n_jobs)]
            blocks += run_parallel(learn_block, others, self._n_jobs, shares_memory=True)
        self._texts.forget_batches()
        pieces, intercepts, scores, lengths = zip(*blocks, strict=True)
        if others:
            graphs = _join_blocks(pieces)
        else:
            room = min(len(examples.numbers), self._n_entries) * min(n_classes, _USUAL_VALUES)
            graphs = stack_rows(pieces[0], np.float32, n_entries=room)
        total_graph = self._texts.records[:, SUM] * (examples.numbers < examples.n_shared)
        total_graph *= examples.uncapped_ratio
        return Learned(graphs, np.hstack(intercepts), total_graph, np.hstack(scores), lengths[0])

    def _learn_texts(
        self,
        solver: MarginSolver,
        advance: Advance,
        n_jobs: int | None,
        rates: tuple[float, ...],
        *texts: slice,
    ) -> None:
        spans = [span for each in texts for span in self._examples.batches(each)]
        for rate in rates:
            batches = iter_ahead(self._texts.batch, spans, n_jobs)
            for span, batch in zip(spans, batches, strict=True):
                solver.learn(span, batch, rate)
                advance(span.stop - span.start)

    def _score_held_out(self, solver: MarginSolver, n_jobs: int | None) -> tuple[Array, Array]:
        """Their scores, and their lengths on the edges that the kept examples hold."""

        def of_texts(texts: slice) -> tuple[Array, Array]:
            batch = self._texts.held_out_batch(texts)
            return solver.score(batch), batch.lengths

        spans = self._examples.batches(self._examples.held_out) or [slice(0, 0)]
        found = run_parallel(of_texts, spans, n_jobs, shares_memory=True)
        scores, lengths = map(np.concatenate, zip(*found, strict=True))
        return scores, lengths

    def _medians(self, solver: MarginSolver, centred: bool) -> tuple[Array, Array]:
        """Over the classes, of each shared edge's values and of each text's dual variables."""
        of_edges = np.zeros(self._examples.n_shared, np.float32)
        if not centred:
            return of_edges, np.zeros(1, np.float32)
        estimate_medians(solver.table, solver.width, solver.n_classes, of_edges)
        return of_edges, row_medians(solver.duals[:, : solver.n_classes])

    def _prune(
        self, solver: MarginSolver, edge_medians: Array, dual_medians: Array, n_jobs: int | None
    ) -> Iterator[Rows]:
        """Edges x classes in pieces, without the values that hardly matter."""
        examples, n_classes = self._examples, solver.n_classes
        duals = solver.duals[:, :n_classes] - dual_medians
        duals[np.abs(duals) <= _NEGLIGIBLE_DUAL * self._dual_size] = 0
        # A single edge's sum holds its text's weight, and so does the dual variable.
        duals = csr_array((duals / examples.weights[:, None]).astype(np.float32))
        # A value x its edge's sum x the usual size / sqrt(its frequency) is how far it moves all
        # the scores, where a typical single edge moves them by 1.
        least = _NEGLIGIBLE_EFFECT * self._dual_size / self._usual_size
        of_shared = solver.width, n_classes, edge_medians, least * np.sqrt(examples.frequencies)
        step = max(_CELLS_AT_ONCE // max(self._width, _FEWEST_CLASSES), 1)  # alike for every block

        def of_edges(start: int) -> Rows:
            records = self._texts.records[start : start + step]
            indptr, room = np.empty(len(records) + 1, np.uint32), len(records) * n_classes + 1
            classes, values = np.empty(room, np.uint32), np.empty(room, np.float32)
            of_singles, results = (
                (duals.indptr, duals.indices, duals.data),
                (indptr, classes, values),
            )
            prune_edges(records.ravel(), solver.table, *of_shared, *of_singles, *results)
            kept, shape = slice(indptr[-1]), (len(records), n_classes)
            return Rows(coarsen(values[kept]), classes[kept].copy(), indptr.view(np.int32), shape)

        starts = range(0, len(examples.numbers), step)
        return iter_parallel(of_edges, starts, n_jobs, shares_memory=True)


def block_width(n_shared: int, n_texts: int, n_classes: int) -> int:
    """How many classes are learned at once."""
    n_fitting = _TABLE_CELLS // max(n_shared, n_texts, 1)
    n_fitting = max(n_fitting - n_fitting % _FEWEST_CLASSES, _FEWEST_CLASSES)
    return min(n_fitting, _MOST_CLASSES, n_classes)


def _join_blocks(blocks: tuple[deque[Rows], ...]) -> csr_array:
    """Blocks of classes side by side. Each piece is let go as soon as it is copied."""

    def joined() -> Iterator[csr_array]:
        while blocks[0]:
            yield join_columns([as_csr(pieces.popleft()) for pieces in blocks])

    n_values = sum(len(piece.data) for pieces in blocks for piece in pieces)
    return stack_rows(joined(), np.float32, n_entries=n_values)


def row_medians(values: Array) -> Array:
    """Each row's lower median, as a column. A vectorised sort is faster than ``numpy.median``."""
    return np.sort(values, axis=1)[:, [(values.shape[1] - 1) // 2]]
