"""Learning a sparse table of class graphs from weighted examples, in bounded memory."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import Array, bounded_slices, index_dtype, offsets_of
from ..utils.parallel import iter_parallel, run_parallel, single_threaded_blas
from ..utils.progress import progress
from ..utils.sparse import (
    canonical,
    join_columns,
    make_csr,
    move_entries,
    stack_rows,
    take_rows,
    with_data,
    with_rows,
)
from .edge_weights import EdgeWeights, coarsen
from .examples import Examples
from .margin_solver import BATCH_ENTRIES, BATCH_TEXTS, Batch, MarginSolver

# Each pass adds less than the one before, so work this small gets several, and larger work one.
# Short texts overlap more, and always need two.
_CHEAP_ENTRIES, _MOST_PASSES, _LONG_TEXT = 1 << 24, 3, 1000
_BATCHES_AT_ONCE = 32
# Classes are independent, so blocks of them bound the dense table and run on threads.
_TABLE_CELLS, _FEWEST_CLASSES, _MOST_CLASSES = 1 << 26, 4, 128
_CELLS_AT_ONCE = _SCORED_ENTRIES = 1 << 19
# Values that hardly move a score are dropped: those of a text's single edges where its dual
# variable is small, and any other that does less than one single edge with a dual variable of 1.
_NEGLIGIBLE_DUAL, _NEGLIGIBLE_EFFECT = 0.2, 1.0


class Learned(NamedTuple):
    graphs: csr_array  # edges x classes
    intercepts: Array
    held_out_scores: Array  # from before those examples were learned
    held_out_lengths: Array


class _Block(NamedTuple):
    pieces: deque[csr_array]  # of consecutive edges
    intercepts: Array
    held_out_scores: Array
    held_out_lengths: Array


class TableLearner:
    """Learns the classes a block at a time. Batches are built on threads, and kept if few."""

    def __init__(
        self,
        examples: Examples,
        weights: EdgeWeights,
        frequencies: Array,
        C: float,
        n_jobs: int | None,
    ):
        self._examples, self._weights, self._C, self._n_jobs = examples, weights, C, n_jobs
        # This holds for any edge of two texts.
        self._is_shared = frequencies > 1.5 * examples.weights.min()
        self._frequencies = frequencies[self._is_shared].astype(np.float32)
        self._n_shared, self._numbers = len(self._frequencies), _shared_first(self._is_shared)
        self._sizes = np.diff(examples.matrix.indptr)[examples.rows].astype(np.int64)
        self._usual_size = np.float32(np.median(np.maximum(self._sizes, 1)))
        # Dual variables shrink with a small cost, and what is negligible must shrink with them.
        self._dual_size = min(2 * C * float(np.median(examples.weights)), 1)
        n_cheap = _CHEAP_ENTRIES // (int(self._sizes.sum()) + 1)
        self._n_passes = max(min(n_cheap, _MOST_PASSES), 1 + int(self._usual_size < _LONG_TEXT))
        self._width = min(
            max(_TABLE_CELLS // max(self._n_shared, len(self._sizes)), _FEWEST_CLASSES),
            _MOST_CLASSES,
        )
        is_revisited = self._n_passes > 1 or examples.targets.shape[1] > self._width
        self._keeps_batches = n_cheap > 0 and is_revisited
        self._built: dict[int, Batch | None] = {}  # by their first text
        # By the edges' numbers: the sum of the weighted texts, and a single edge's text.
        self._sums = np.zeros(len(frequencies), np.float32)
        self._owners = np.zeros(len(frequencies) - self._n_shared, np.int32)

    @property
    def total_graph(self) -> Array:
        """After :meth:`learn`: the sum of the weighted texts, on the edges that they share."""
        total = np.zeros(len(self._numbers), np.float32)
        total[self._is_shared] = self._sums[: self._n_shared]
        return total

    def learn(
        self, targets: csr_array, base_scores: Array, centred: bool, blind: EdgeWeights
    ) -> Learned:
        """``blind`` weights the held-out examples when they are scored.

        ``centred`` subtracts each edge's median over the classes, which moves no softmax. Most
        classes have about that value, so most of the table can then be dropped.
        """
        (n_texts, n_classes), examples = targets.shape, self._examples
        n_blocks = -(-n_classes // self._width)
        first, *others = np.array_split(np.arange(n_classes), n_blocks)
        medians: list[Array] = []  # those of the first block serve for all

        def learn_block(classes: Array, n_jobs: int | None = 1) -> _Block:
            span = slice(classes[0], classes[-1] + 1)
            is_member = targets[:, span].toarray() > 0
            solver = MarginSolver(self._n_shared, is_member, base_scores[:, span])

            def learn_texts(texts: slice) -> None:
                for _ in range(self._n_passes):
                    for batch in self._batches(texts, n_jobs):
                        solver.learn(batch)
                        advance(len(batch.own))

            learn_texts(examples.kept)
            held_out = self._score_held_out(solver, blind, n_jobs)
            learn_texts(examples.held_out)
            if centred and not medians:
                medians.extend(row_medians(each, n_jobs) for each in (solver.table, solver.duals))
            return _Block(self._prune(solver, medians, n_jobs), solver.intercepts, *held_out)

        n_visits = n_texts * self._n_passes * n_blocks
        with single_threaded_blas, progress("Learning", n_visits) as advance:
            blocks = [learn_block(first, self._n_jobs)]
            blocks += run_parallel(learn_block, others, self._n_jobs, shares_memory=True)
        self._built.clear()
        pieces, intercepts, scores, lengths = zip(*blocks, strict=True)

        def joined() -> Iterator[csr_array]:
            while pieces[0]:  # each is let go as soon as it is copied
                yield join_columns([of_block.popleft() for of_block in pieces])

        n_values = sum(piece.nnz for of_block in pieces for piece in of_block)
        graphs = stack_rows(joined(), np.float32, n_entries=n_values)
        return Learned(graphs, np.hstack(intercepts), np.hstack(scores), lengths[0])

    def _score_held_out(
        self, solver: MarginSolver, blind: EdgeWeights, n_jobs: int | None
    ) -> tuple[Array, Array]:
        """Their scores, and their lengths on the edges that the kept examples hold."""
        examples = self._examples

        def of_texts(texts: slice) -> tuple[Array, Array]:
            rows = take_rows(examples.matrix, examples.rows[texts])
            values, lengths = blind.apply(rows)
            # The table holds each edge's factor too, and through it these texts' labels.
            own_factors = self._weights.factors.take(rows.indices)
            values *= blind.factors.take(rows.indices) / np.where(own_factors, own_factors, 1)
            numbers = self._numbers.take(rows.indices)
            numbers[numbers >= self._n_shared] = -1
            shared = move_entries(with_data(rows, values), numbers, self._n_shared)
            return shared @ solver.table + solver.intercepts, lengths

        spans = self._spans(examples.held_out, _SCORED_ENTRIES) or [slice(0)]
        scores, lengths = zip(
            *run_parallel(of_texts, spans, n_jobs, shares_memory=True), strict=True
        )
        return np.concatenate(scores), np.concatenate(lengths)

    def _spans(self, texts: slice, n_entries: int) -> list[slice]:
        loads = np.maximum(self._sizes[texts], BATCH_ENTRIES // BATCH_TEXTS)
        spans = bounded_slices(loads, n_entries)
        return [slice(texts.start + span.start, texts.start + span.stop) for span in spans]

    def _batches(self, texts: slice, n_jobs: int | None) -> Iterator[Batch]:
        spans = iter(self._spans(texts, BATCH_ENTRIES))
        if self._built.get(texts.start):
            yield from filter(None, (self._built[span.start] for span in spans))
            return
        # Only a few batches ahead, as joblib would otherwise build all while one is learned.
        while group := list(islice(spans, _BATCHES_AT_ONCE)):
            for batch, sums in iter_parallel(self._build, group, n_jobs, shares_memory=True):
                if sums is not None:
                    np.add.at(self._sums, batch.table_rows, sums)
                    self._built[batch.texts.start] = batch if self._keeps_batches else None
                yield batch

    def _build(self, texts: slice) -> tuple[Batch, Array | None]:
        """A batch and, the first time, the sum of its texts."""
        examples = self._examples
        rows = take_rows(examples.matrix, examples.rows[texts])
        rows = with_data(rows, self._weights.apply(rows)[0])
        counts = examples.weights[texts]
        batch, single = Batch.build(texts, rows, self._numbers, self._n_shared, self._C * counts)
        if texts.start in self._built:
            return batch, None
        self._sums[single.numbers] = single.weights
        self._owners[single.numbers - self._n_shared] = single.texts
        return batch, batch.shared @ counts.astype(np.float32)

    def _prune(
        self, solver: MarginSolver, medians: list[Array], n_jobs: int | None
    ) -> deque[csr_array]:
        """Edges x classes in pieces, without the values that hardly matter."""
        duals = solver.duals - medians[1] if medians else solver.duals
        duals = _sparse_where(duals, np.abs(duals) > _NEGLIGIBLE_DUAL * self._dual_size)
        width = min(self._width, self._examples.targets.shape[1])  # alike for every block
        n_cells = self._n_shared * width + len(self._numbers)
        step = max(_CELLS_AT_ONCE * len(self._numbers) // n_cells, 1)

        def of_edges(start: int) -> csr_array:
            numbers = self._numbers[edges := slice(start, start + step)]
            is_shared = numbers < self._n_shared
            rows, singles = numbers[is_shared], numbers[~is_shared]
            values = solver.table.take(rows, axis=0)
            values -= medians[0].take(rows, axis=0) if medians else 0
            # How far a value moves all the scores, where a typical single edge moves them by 1.
            reach = self._sums.take(rows) / np.sqrt(self._frequencies.take(rows))
            reach[self._weights.factors[edges][is_shared] < 0] = 1  # measurements may sum to 0
            effects = np.abs(values) * (reach * self._usual_size)[:, None]
            shared = _sparse_where(values, effects > _NEGLIGIBLE_EFFECT * self._dual_size)
            owners = self._owners.take(singles - self._n_shared)
            single = make_csr(
                self._sums.take(singles), owners, offsets_of(~is_shared), duals.shape[0]
            )
            graphs = canonical(
                with_rows(shared, np.flatnonzero(is_shared), len(numbers))
                + canonical(single @ duals)
            )
            return with_data(graphs, coarsen(graphs.data))

        starts = range(0, len(self._numbers), step)
        return deque(iter_parallel(of_edges, starts, n_jobs, shares_memory=True))


def _shared_first(is_shared: Array) -> Array:
    """New numbers for the edges: in their order the shared ones, and then the others."""
    numbers = np.empty(len(is_shared), index_dtype(len(is_shared)))
    n_shared = np.count_nonzero(is_shared)
    numbers[is_shared] = np.arange(n_shared, dtype=numbers.dtype)
    numbers[~is_shared] = np.arange(n_shared, len(numbers), dtype=numbers.dtype)
    return numbers


def row_medians(values: Array, n_jobs: int | None) -> Array:
    """Each row's lower median, as a column. A vectorised sort is faster than ``numpy.median``."""

    def of_rows(rows: slice) -> Array:
        return np.sort(values[rows], axis=1)[:, [(values.shape[1] - 1) // 2]]

    return np.vstack(run_parallel(of_rows, _row_spans(values), n_jobs, shares_memory=True))


def _row_spans(values: Array) -> list[slice]:
    step = max(_CELLS_AT_ONCE // values.shape[1], 1)
    return [slice(start, start + step) for start in range(0, max(len(values), 1), step)]


def _sparse_where(values: Array, keep: Array) -> csr_array:
    cells = np.flatnonzero(keep)
    rows, columns = np.divmod(cells, values.shape[1])
    indptr = offsets_of(np.bincount(rows, minlength=len(values)))
    return make_csr(values.reshape(-1).take(cells), columns, indptr, values.shape[1])
