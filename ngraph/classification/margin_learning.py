"""Learning a sparse table of class graphs from weighted examples, in bounded memory."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from ..utils.arrays import Array, bounded_slices, offsets_of
from ..utils.parallel import run_parallel
from ..utils.sparse import (
    canonical,
    column_sums,
    kept_column_indices,
    make_csr,
    row_squares,
    with_rows,
)
from .edge_weights import EdgeWeights
from .examples import Examples
from .margin_solver import BATCH_ENTRIES, BATCH_TEXTS, Batch, MarginSolver

_PASSES = 2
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
    """Prepares the batches once, and then learns the classes a block at a time."""

    def __init__(self, examples: Examples, weights: EdgeWeights, C: float, n_jobs: int | None):
        matrix, self._n_jobs = examples.matrix, n_jobs
        is_shared = column_sums(matrix, rows=np.sort(examples.rows)) > 1
        self._shared_edges, table_rows = np.flatnonzero(is_shared), kept_column_indices(is_shared)
        sizes = np.diff(matrix.indptr)[examples.rows].astype(np.int64)
        loads = np.maximum(sizes, BATCH_ENTRIES // BATCH_TEXTS)

        def build(texts: slice) -> Batch:
            rows, _ = weights.apply(matrix[examples.rows[texts]])
            return Batch.build(texts, rows, table_rows, C * examples.weights[texts])

        def build_all(start: int, stop: int) -> list[Batch]:
            spans = bounded_slices(loads[start:stop], BATCH_ENTRIES)
            moved = (slice(start + span.start, start + span.stop) for span in spans)
            return run_parallel(build, moved, n_jobs, shares_memory=True)

        self._kept, self._held_out = (
            build_all(*b) for b in pairwise([0, examples.n_kept, len(sizes)])
        )
        batches = self._kept + self._held_out
        self._singles = vstack([batch.single for batch in batches], format="csr").T.tocsr()
        sums, squares = np.zeros((2, len(self._shared_edges)), np.float32)
        for batch in batches:
            np.add.at(
                sums,
                batch.table_rows,
                batch.shared @ examples.weights[batch.texts].astype(np.float32),
            )
            np.add.at(squares, batch.table_rows, row_squares(batch.shared))
        # How far a value of 1 moves all the scores, where a typical single edge moves them by 1.
        self._reach = np.sqrt(squares) * np.float32(np.median(np.maximum(sizes, 1)))
        self.total_graph = np.zeros(matrix.shape[1], np.float32)  # the sum of the texts
        self.total_graph[self._shared_edges] = sums

    def learn(self, targets: csr_array, base_scores: Array | None, centred: bool) -> Learned:
        """``centred`` subtracts each edge's median over the classes, which moves no softmax.

        Most classes have about that value, so most of the table can then be dropped.
        """
        n_texts, n_classes = targets.shape
        width = _TABLE_CELLS // max(len(self._shared_edges), n_texts)
        n_blocks = -(-n_classes // min(max(width, _FEWEST_CLASSES), _MOST_CLASSES))
        first, *others = np.array_split(np.arange(n_classes), n_blocks)
        medians: list[Array] = []  # those of the first block serve for all

        def learn_block(classes: Array, n_jobs: int | None = 1) -> Learned:
            base = None if base_scores is None else base_scores[:, classes]
            solver = MarginSolver(len(self._shared_edges), targets[:, classes].toarray() > 0, base)
            solver.learn(self._kept * _PASSES)
            held_out = np.vstack([solver.duals[:0], *map(solver.scores, self._held_out)])
            earlier_intercepts = solver.intercepts.copy()
            solver.learn(self._held_out * _PASSES)
            if centred:
                tables = solver.table, solver.duals
                medians[:] = medians or [row_medians(each, n_jobs) for each in tables]
                for values, median in zip(tables, medians, strict=True):
                    values -= median
            return Learned(
                self._prune(solver, n_jobs), solver.intercepts, held_out, earlier_intercepts
            )

        parts = [learn_block(first, self._n_jobs)]
        parts += run_parallel(learn_block, others, self._n_jobs, shares_memory=True)
        graphs, *arrays = zip(*parts, strict=True)
        joined = canonical(hstack(graphs, format="csr")) if others else graphs[0]
        return Learned(joined, *map(np.hstack, arrays))

    def _prune(self, solver: MarginSolver, n_jobs: int | None) -> csr_array:
        def of_rows(rows: slice) -> csr_array:
            effects = np.abs(solver.table[rows]) * self._reach[rows, None]
            return _sparse_where(solver.table[rows], effects > _NEGLIGIBLE_EFFECT)

        parts = run_parallel(of_rows, _row_spans(solver.table), n_jobs, shares_memory=True)
        shared = with_rows(vstack(parts, format="csr"), self._shared_edges, self._singles.shape[0])
        duals = _sparse_where(solver.duals, np.abs(solver.duals) > _NEGLIGIBLE_DUAL)
        return canonical(shared + canonical(self._singles @ duals))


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
