"""A one-against-rest linear SVM with the squared hinge, solved for many classes at once.

This is dual block coordinate descent. For a batch of texts, one product gives all their scores, a
few steps on the batch's own Gram matrix improve their dual variables, and one product moves the
class graphs. That is the update operator with a rate that is 0 once a margin is wide enough.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import Array, run_offsets
from ..utils.sparse import make_csr, row_squares

BATCH_TEXTS, BATCH_ENTRIES = 96, 1 << 17
# Every text holds a feature of this size. A larger one lets the last batch sway the intercepts.
_BIAS_FEATURE = 0.03
_STEPS = 12
_TEXT_BITS = 8  # a text's index in its batch takes the place of its weight's last bits


class SingleEdges(NamedTuple):
    """Entries of the edges that only one text holds."""

    numbers: Array
    texts: Array
    weights: Array


@dataclass(frozen=True)
class Batch:
    """Some weighted texts of unit length, ready to be learned.

    Most edges occur in a single text. Such an edge needs no row in the solver's table: its value
    is its weight times the text's dual variable.
    """

    texts: slice
    table_rows: Array
    shared: csr_array  # len(table_rows) x texts
    gram: Array  # with the loss's penalty on its diagonal
    own: Array  # texts x 1: what a dual variable adds to its own text's score, past the table

    @classmethod
    def build(
        cls, texts: slice, rows: csr_array, numbers: Array, n_shared: int, costs: Array
    ) -> tuple[Self, SingleEdges]:
        """``numbers`` renumbers the edges, so that the table's ``n_shared`` come first."""
        edges, owners, weights = _sort_by_edge(rows, numbers)
        end = edges.searchsorted(edges.dtype.type(n_shared))
        single = SingleEdges(edges[end:], owners[end:] + texts.start, weights[end:])
        starts = run_offsets(edges[:end])
        shared = make_csr(weights[:end], owners[:end], starts, len(costs))
        # Few texts hold any one edge, so sparse x dense beats both a dense and a sparse product.
        common = shared[np.flatnonzero(np.diff(shared.indptr) > 1)]
        gram, own = common.T @ common.toarray(), (0.5 / costs).astype(np.float32)
        np.fill_diagonal(gram, row_squares(rows) + own)
        own += np.bincount(owners[end:], np.square(single.weights), len(costs))
        gram += _BIAS_FEATURE**2
        return cls(texts, edges.take(starts[:-1]), shared, gram, own[:, None]), single


def _sort_by_edge(rows: csr_array, numbers: Array) -> tuple[Array, Array, Array]:
    """Each entry's edge, text and weight, by one plain sort, which beats following an order."""
    of_text = np.uint32((1 << _TEXT_BITS) - 1)
    low = rows.data.view(np.uint32) & ~of_text
    low |= np.repeat(np.arange(rows.shape[0], dtype=np.uint32), np.diff(rows.indptr))
    keys = np.left_shift(numbers.take(rows.indices), 32, dtype=np.int64)
    keys |= low
    keys.sort()
    low = keys.astype(np.uint32)
    keys >>= 32
    owners = (low & of_text).view(np.int32)
    low &= ~of_text
    return keys.astype(numbers.dtype), owners, low.view(np.float32)


class MarginSolver:
    """The graphs of some classes: ``table`` is shared edges x classes, ``duals`` texts x classes.

    It learns what to add to ``base_scores``, texts x classes.
    """

    def __init__(self, n_shared: int, is_member: Array, base_scores: Array):
        self.table = np.zeros((n_shared, is_member.shape[1]), np.float32)
        self.intercepts = np.zeros(is_member.shape[1], np.float32)
        self.duals = np.zeros(is_member.shape, np.float32)
        self._is_member, self._base_scores = is_member, base_scores
        # One item a row, which NumPy moves several times faster than it does rows of numbers.
        self._records = self.table.view(f"V{4 * is_member.shape[1]}").reshape(-1)

    def learn(self, batch: Batch) -> None:
        records = self._records.take(batch.table_rows)
        graphs = records.view(np.float32).reshape(-1, len(self.intercepts))
        is_member, duals = self._is_member[batch.texts], self.duals[batch.texts]
        scores = batch.shared.T @ graphs + self.intercepts + batch.own * duals
        scores += self._base_scores[batch.texts]
        errors = np.where(is_member, 1 - scores, -1 - scores)
        change = _improve(batch.gram, errors, duals, is_member)
        duals += change
        graphs += batch.shared @ change
        self._records.put(batch.table_rows, records)
        self.intercepts += _BIAS_FEATURE**2 * change.sum(axis=0)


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
