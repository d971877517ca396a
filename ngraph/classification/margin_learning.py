"""Learning a sparse table of class graphs from weighted examples, in bounded memory."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from ..utils.arrays import Array, bounded_slices
from ..utils.parallel import run_parallel
from ..utils.sparse import (
    canonical,
    column_sums,
    keep_entries,
    kept_column_indices,
    make_csr,
    row_squares,
    with_rows,
)
from .edge_weights import EdgeWeights
from .examples import Examples
from .margin_solver import BATCH_ENTRIES, BATCH_TEXTS, Batch, MarginSolver

# Classes are independent, so blocks of them bound the dense table and run on threads.
_TABLE_CELLS, _BLOCK_CLASSES = 1 << 26, range(4, 129)
_PRUNED_CELLS = 1 << 20
# Values that hardly move a score are dropped: those of a text's single edges where its dual
# variable is small, and any other that does less than one single edge with a dual variable of 1.
_NEGLIGIBLE_DUAL, _NEGLIGIBLE_EFFECT = 0.2, 1.0
_PASSES = 2


@dataclass(frozen=True)
class Learned:
    graphs: csr_array  # edges x classes
    intercepts: Array
    total_graph: Array
    held_out_sums: Array  # held-out examples x classes, from before they were learned
    held_out_intercepts: Array


class TableLearner:
    """Prepares the batches once, then learns the classes a block at a time."""

    def __init__(self, examples: Examples, weights: EdgeWeights, C: float, n_jobs: int | None):
        matrix, self._n_jobs = examples.matrix, n_jobs
        is_shared = column_sums(matrix, rows=np.sort(examples.rows)) > 1
        self._shared_edges, table_rows = np.flatnonzero(is_shared), kept_column_indices(is_shared)
        sizes = np.diff(matrix.indptr)[examples.rows]
        loads = np.maximum(sizes, BATCH_ENTRIES // BATCH_TEXTS).astype(np.int64)

        def build(texts: slice) -> Batch:
            rows, _ = weights.apply(matrix[examples.rows[texts]])
            return Batch.build(texts, rows, table_rows, C * examples.weights[texts])

        self._kept, self._held_out = (
            run_parallel(
                build,
                [slice(a + s.start, a + s.stop) for s in bounded_slices(loads[a:b], BATCH_ENTRIES)],
                n_jobs,
                shares_memory=True,
            )
            for a, b in pairwise([0, examples.n_kept, len(sizes)])
        )
        batches = self._kept + self._held_out
        self._singles = canonical(vstack([batch.single for batch in batches], format="csr").T)
        # Per shared edge: the length of its column, in units of a typical single edge's effect.
        squares = np.zeros(len(self._shared_edges), np.float32)
        self.total_graph = np.zeros(matrix.shape[1], np.float32)  # the sum of the texts' shared parts
        for batch in batches:
            self.total_graph[self._shared_edges.take(batch.table_rows)] += batch.shared @ examples.weights[batch.texts].astype(np.float32)
            squares[batch.table_rows] += row_squares(batch.shared)
        self._reach = np.sqrt(squares) * np.float32(np.median(sizes[sizes > 0]) if sizes.any() else 1)

    def learn(self, targets: csr_array, base_scores: Array | None, centred: bool) -> Learned:
        """``centred`` subtracts each edge's median over the classes, which moves no softmax.

        Most classes have about that value, so most of the table can then be dropped.
        """
        n_texts, n_classes = targets.shape
        widest = _TABLE_CELLS // max(len(self._shared_edges), n_texts)
        width = min(max(widest, _BLOCK_CLASSES[0]), _BLOCK_CLASSES[-1])
        blocks = np.array_split(np.arange(n_classes), -(-n_classes // width))
        medians: list[Array] = []  # the first block's serve for all

        def learn_block(classes: Array) -> Learned:
            base = None if base_scores is None else base_scores[:, classes]
            solver = MarginSolver(len(self._shared_edges), targets[:, classes].toarray() > 0, base)
            for _ in range(_PASSES):
                solver.learn(self._kept)
            sums = [solver.scores(batch) for batch in self._held_out]
            earlier = solver.intercepts.copy()
            for _ in range(_PASSES):
                solver.learn(self._held_out)
            if centred and not medians:
                medians.extend(map(self._medians, (solver.table, solver.duals)))
            for values, median in zip((solver.table, solver.duals), medians, strict=False):
                values -= median
            return Learned(self._prune(solver), solver.intercepts, self.total_graph, np.vstack([solver.duals[:0], *sums]), earlier)

        parts = [learn_block(blocks[0])]
        parts += run_parallel(learn_block, blocks[1:], self._n_jobs, shares_memory=True)
        return Learned(
            canonical(hstack([part.graphs for part in parts], format="csr")),
            np.hstack([part.intercepts for part in parts]),
            self.total_graph,
            np.hstack([part.held_out_sums for part in parts]),
            np.hstack([part.held_out_intercepts for part in parts]),
        )

    def _medians(self, values: Array) -> Array:
        def of_rows(rows: slice) -> Array:  # a vectorised sort is faster than numpy.median
            return np.sort(values[rows], axis=1)[:, [(values.shape[1] - 1) // 2]]

        return np.vstack(run_parallel(of_rows, _row_spans(values), self._n_jobs, shares_memory=True))

    def _prune(self, solver: MarginSolver) -> csr_array:
        def of_rows(rows: slice) -> csr_array:
            values = solver.table[rows]
            return _sparse_where(values, np.abs(values) * self._reach[rows, None] > _NEGLIGIBLE_EFFECT)

        shared = vstack([of_rows(rows) for rows in _row_spans(solver.table)], format="csr")
        duals = _sparse_where(solver.duals, np.abs(solver.duals) > _NEGLIGIBLE_DUAL)
        spread = with_rows(shared, self._shared_edges, self._singles.shape[0])
        return canonical(spread + canonical(self._singles @ duals))


def _row_spans(values: Array) -> list[slice]:
    step = _PRUNED_CELLS // values.shape[1]
    return [slice(start, start + step) for start in range(0, max(len(values), 1), step)]


def _sparse_where(values: Array, keep: Array) -> csr_array:
    cells, width = np.flatnonzero(keep), values.shape[1]
    indptr = np.append(0, np.bincount(cells // width, minlength=len(values)).cumsum())
    return make_csr(values.reshape(-1).take(cells), cells % width, indptr, width)
