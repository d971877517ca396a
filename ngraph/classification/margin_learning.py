"""Learning a sparse table of class graphs from weighted examples, in bounded memory."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from ..utils.arrays import Array, bounded_slices, offsets_of
from ..utils.parallel import iter_parallel, run_parallel, single_threaded_blas
from ..utils.sparse import (
    canonical,
    kept_column_indices,
    make_csr,
    with_data,
    with_rows,
)
from .edge_weights import EdgeWeights
from .examples import Examples
from .margin_solver import BATCH_ENTRIES, BATCH_TEXTS, Batch, MarginSolver

# Texts of this many edges hardly overlap, so a second pass would change almost nothing.
_LONG_TEXT = 1000
_CHEAP_ENTRIES, _MOST_PASSES = 1 << 22, 3
_BATCHES_AT_ONCE = 48
# Classes are independent, so blocks of them bound the dense table and run on threads.
_TABLE_CELLS, _FEWEST_CLASSES, _MOST_CLASSES = 1 << 26, 4, 128
_CELLS_AT_ONCE = 1 << 19
# Values that hardly move a score are dropped: those of a text's single edges where its dual
# variable is small, and any other that does less than one single edge with a dual variable of 1.
_NEGLIGIBLE_DUAL, _NEGLIGIBLE_EFFECT = 0.2, 1.0


class Learned(NamedTuple):
    graphs: csr_array  # edges x classes
    intercepts: Array
    # From before the held-out examples were learned: their scores less the intercepts, and those.
    held_out_scores: Array
    held_out_intercepts: Array


class TableLearner:
    """Learns the classes a block at a time. Batches are built on threads, and only once."""

    def __init__(
        self,
        examples: Examples,
        weights: EdgeWeights,
        frequencies: Array,
        C: float,
        n_jobs: int | None,
    ):
        self._examples, self._weights, self._C, self._n_jobs = examples, weights, C, n_jobs
        is_shared = frequencies > 1.5 * examples.weights.min()  # holds for any edge of two texts
        self._shared_edges = np.flatnonzero(is_shared)
        self._table_rows = kept_column_indices(is_shared)
        self._sizes = np.diff(examples.matrix.indptr)[examples.rows].astype(np.int64)
        self._usual_size = np.float32(np.median(np.maximum(self._sizes, 1)))
        # Dual variables shrink with a small cost, and what is negligible must shrink with them.
        self._dual_size = min(2 * C * float(np.median(examples.weights)), 1)
        fewest = 1 if self._usual_size >= _LONG_TEXT else 2
        self._n_passes = int(np.clip(_CHEAP_ENTRIES // (self._sizes.sum() + 1), fewest, _MOST_PASSES))
        self._stored: dict[int, list[Batch]] = {}  # by their first text
        self._singles: list[csr_array] = []
        self._sums, self._squares = np.zeros((2, len(self._shared_edges)), np.float32)

    @property
    def total_graph(self) -> Array:
        """After :meth:`learn`: the sum of the weighted texts, on the edges that they share."""
        total = np.zeros(len(self._table_rows), np.float32)
        total[self._shared_edges] = self._sums
        return total

    def learn(self, targets: csr_array, base_scores: Array | None, centred: bool) -> Learned:
        """``centred`` subtracts each edge's median over the classes, which moves no softmax.

        Most classes have about that value, so most of the table can then be dropped.
        """
        (n_texts, n_classes), n_kept = targets.shape, self._examples.n_kept
        width = _TABLE_CELLS // max(len(self._shared_edges), n_texts)
        n_blocks = -(-n_classes // min(max(width, _FEWEST_CLASSES), _MOST_CLASSES))
        first, *others = np.array_split(np.arange(n_classes), n_blocks)
        medians: list[Array] = []  # those of the first block serve for all

        def learn_block(classes: Array, n_jobs: int | None = 1) -> Learned:
            base = None if base_scores is None else base_scores[:, classes]
            solver = MarginSolver(len(self._shared_edges), targets[:, classes].toarray() > 0, base)
            for _ in range(self._n_passes):
                solver.learn(self._batches(0, n_kept, store=bool(others) or self._n_passes > 1))
            later = list(self._batches(n_kept, n_texts, store=True)) if n_kept < n_texts else []
            held_out = np.vstack([solver.duals[:0], *map(solver.scores, later)])
            earlier_intercepts = solver.intercepts.copy()
            solver.learn(later * self._n_passes)
            if centred:
                tables = solver.table, solver.duals
                medians[:] = medians or [row_medians(each, n_jobs) for each in tables]
                for values, median in zip(tables, medians, strict=True):
                    values -= median
            return Learned(
                self._prune(solver, n_jobs), solver.intercepts, held_out, earlier_intercepts
            )

        with single_threaded_blas:
            parts = [learn_block(first, self._n_jobs)]
            parts += run_parallel(learn_block, others, self._n_jobs, shares_memory=True)
        graphs, *arrays = zip(*parts, strict=True)
        joined = canonical(hstack(graphs, format="csr")) if others else graphs[0]
        return Learned(joined, *map(np.hstack, arrays))

    def _batches(self, start: int, stop: int, store: bool) -> Iterator[Batch]:
        if start in self._stored:
            yield from self._stored[start]
            return
        loads = np.maximum(self._sizes[start:stop], BATCH_ENTRIES // BATCH_TEXTS)
        spans = (
            slice(start + s.start, start + s.stop) for s in bounded_slices(loads, BATCH_ENTRIES)
        )
        self._stored[start] = []
        # Only a few batches ahead, as joblib would otherwise build all while one is learned.
        while group := list(islice(spans, _BATCHES_AT_ONCE)):
            for batch, sums, squares in iter_parallel(
                self._build, group, self._n_jobs, shares_memory=True
            ):
                np.add.at(self._sums, batch.table_rows, sums)
                np.add.at(self._squares, batch.table_rows, squares)
                self._singles.append(batch.single)
                self._stored[start] += [batch] * store
                yield batch

    def _build(self, texts: slice) -> tuple[Batch, Array, Array]:
        examples = self._examples
        rows, _ = self._weights.apply(examples.matrix[examples.rows[texts]])
        batch = Batch.build(texts, rows, self._table_rows, self._C * examples.weights[texts])
        squares = with_data(batch.shared, np.square(batch.shared.data))
        counts = examples.weights[texts].astype(np.float32)
        return batch, batch.shared @ counts, squares @ np.ones_like(counts)

    @cached_property
    def _single_edges(self) -> csr_array:
        """Edges x texts."""
        return vstack(self._singles, format="csr").T.tocsr()

    def _prune(self, solver: MarginSolver, n_jobs: int | None) -> csr_array:
        def of_rows(rows: slice) -> csr_array:
            # How far a value moves all the scores, where a typical single edge moves them by 1.
            reach = np.sqrt(self._squares[rows, None]) * self._usual_size
            effects = np.abs(solver.table[rows]) * reach
            return _sparse_where(solver.table[rows], effects > _NEGLIGIBLE_EFFECT * self._dual_size)

        parts = run_parallel(of_rows, _row_spans(solver.table), n_jobs, shares_memory=True)
        shared = with_rows(vstack(parts, format="csr"), self._shared_edges, len(self._table_rows))
        duals = _sparse_where(
            solver.duals, np.abs(solver.duals) > _NEGLIGIBLE_DUAL * self._dual_size
        )
        return canonical(shared + canonical(self._single_edges @ duals))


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
