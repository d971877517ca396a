"""A one-against-rest linear SVM with the squared hinge, solved for many classes at once.

This is dual block coordinate descent. For a batch of texts, one product gives all their scores, a
few steps on the batch's own Gram matrix improve their dual variables, and one product moves the
class graphs. That is the update operator with a rate that is 0 once a margin is wide enough.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import Array, run_offsets, sort_with_order
from ..utils.sparse import entry_rows, make_csr

BATCH_TEXTS, BATCH_ENTRIES = 96, 1 << 17
# Every text holds a feature of this size. With few examples a full intercept drowns the scores.
BIAS_FEATURE = 0.1
_STEPS = 12


@dataclass(frozen=True)
class Batch:
    """Some weighted texts, on only the edges that they share with any other text."""

    texts: slice
    table_rows: Array
    by_edge: csr_array  # len(table_rows) x texts
    gram: Array  # of the whole texts, with the loss's penalty on its diagonal
    penalties: Array

    @classmethod
    def build(cls, texts: slice, rows: csr_array, shared: csr_array, costs: Array) -> "Batch":
        """``shared`` is ``rows`` on the table's edges. The others only add to the diagonal."""
        columns, order = sort_with_order(shared.indices)
        starts = run_offsets(columns)
        owners = entry_rows(shared).astype(np.int32).take(order)
        by_edge = make_csr(shared.data.take(order), owners, starts, shared.shape[0])
        common = by_edge[np.flatnonzero(np.diff(starts) > 1)].toarray()
        gram, penalties = common.T @ common, (0.5 / costs).astype(np.float32)
        np.fill_diagonal(gram, np.bincount(entry_rows(rows), rows.data**2, len(gram)) + penalties)
        # What the table lacks of a text's own score: its single edges, and the penalty.
        in_table = np.bincount(owners, by_edge.data**2, len(gram))
        own = (gram.diagonal() - in_table).astype(np.float32)
        gram += BIAS_FEATURE**2
        table_rows = columns.take(starts[:-1]).astype(np.int32)
        return cls(texts, table_rows, by_edge, gram, own[:, None])


class MarginSolver:
    """The graphs of some classes: ``table`` is edges x classes, and ``duals`` texts x classes."""

    def __init__(self, n_edges: int, is_member: Array, base_scores: Array | None = None):
        self.table = np.zeros((n_edges, is_member.shape[1]), np.float32)
        self.intercepts = np.zeros(is_member.shape[1], np.float32)
        self.duals = np.zeros(is_member.shape, np.float32)
        self._is_member, self._base_scores = is_member, base_scores

    def learn(self, batches: Iterable[Batch]) -> None:
        # One item a row, which NumPy moves several times faster than it does rows of numbers.
        records = self.table.view(f"V{self.table.itemsize * self.table.shape[1]}").reshape(-1)
        for batch in batches:
            gathered = records.take(batch.table_rows)
            graphs = gathered.view(np.float32).reshape(-1, self.table.shape[1])
            is_member, duals = self._is_member[batch.texts], self.duals[batch.texts]
            scores = batch.by_edge.T @ graphs + self.intercepts + batch.penalties * duals
            if self._base_scores is not None:
                scores += self._base_scores[batch.texts]
            change = _improve(batch.gram, np.where(is_member, 1 - scores, -1 - scores), duals, is_member)
            duals += change
            graphs += batch.by_edge @ change
            records.put(batch.table_rows, gathered)
            self.intercepts += BIAS_FEATURE**2 * change.sum(axis=0)


def _improve(gram: Array, errors: Array, duals: Array, is_member: Array) -> Array:
    """The change of a batch's dual variables, by accelerated projected gradient steps."""
    # A member's variable is never negative, and any other's never positive.
    lowest = np.where(is_member, -duals, np.float32(-np.inf))
    highest = np.where(is_member, np.float32(np.inf), -duals)
    rates = 1 / np.abs(gram).sum(axis=1, keepdims=True)
    step, pull = np.eye(len(gram), dtype=np.float32) - rates * gram, rates * errors
    change = ahead = np.zeros_like(duals)
    for number in range(_STEPS):
        moved = step @ ahead
        moved += pull
        np.minimum(np.maximum(moved, lowest, out=moved), highest, out=moved)
        ahead = moved + number / (number + 3) * (moved - change)
        change = moved
    return change
