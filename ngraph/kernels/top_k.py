"""Keeping the k highest scores of each row. Of equal scores, the lower index is the better.

While scores come in, a row's k are a binary heap with the worst first. So most scores cost one
comparison. An unfilled place has the index -1 and the score -inf.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from .compiling import Array, Doubles, Indices, Offsets, Writable, inlined, kernel


class TopK(NamedTuple):
    """Rows x k: the indices and scores of the best so far."""

    indices: Array
    scores: Array

    @classmethod
    def empty(cls, n_rows: int, k: int) -> Self:
        return cls(np.full((n_rows, k), -1, np.int64), np.full((n_rows, k), -np.inf))

    def offer_dense(self, scores: Array, first_index: int) -> None:
        """Offer a block with a row for each row here, whose columns start at ``first_index``."""
        _offer_dense(scores.ravel(), len(scores), first_index, *self.flat())

    def offer_sparse(self, scores: csr_array) -> None:
        """Offer the stored entries of a matrix with a row for each row here."""
        _offer_sparse(scores.indptr, scores.indices, scores.data, *self.flat())

    def finish(self) -> Self:
        """Sort each row, the best first. Nothing can be offered afterwards."""
        _sort_heaps(self.indices.shape[1], *self.flat())
        return self

    def flat(self) -> tuple[Array, Array]:
        return self.indices.ravel(), self.scores.ravel()


@inlined
def _is_worse(index: int, score: float, other_index: int, other_score: float) -> bool:
    return score < other_score or (score == other_score and index > other_index)


@inlined
def _replace_worst(indices: Array, scores: Array, index: int, score: float) -> None:
    """Drop the first of a heap, and let the new item sink from there to its place."""
    parent = 0
    while 2 * parent + 1 < len(scores):
        child = 2 * parent + 1
        if child + 1 < len(scores):
            child += _is_worse(indices[child + 1], scores[child + 1], indices[child], scores[child])
        if not _is_worse(indices[child], scores[child], index, score):
            break
        indices[parent], scores[parent] = indices[child], scores[child]
        parent = child
    indices[parent], scores[parent] = index, score


@inlined
def offer(indices: Array, scores: Array, index: int, score: float) -> None:
    """Put an item into one row's heap, which has room for at least one, if it is good enough."""
    if _is_worse(indices[0], scores[0], index, score):
        _replace_worst(indices, scores, index, score)


@kernel
def _offer_dense(
    block: Doubles, n_rows: int, first: int, indices: Writable[Offsets], scores: Writable[Doubles]
) -> None:
    """``block`` and the heaps have ``n_rows`` rows each, and k is at least 1."""
    for row in range(n_rows):
        width, k = len(block) // n_rows, len(scores) // n_rows
        own_indices, own_scores = indices[row * k : (row + 1) * k], scores[row * k : (row + 1) * k]
        for column in range(width):
            score = block[row * width + column]
            if score >= own_scores[0]:
                offer(own_indices, own_scores, first + column, score)


@kernel
def _offer_sparse(
    indptr: Offsets,
    columns: Indices,
    values: Doubles,
    indices: Writable[Offsets],
    scores: Writable[Doubles],
) -> None:
    """The CSR matrix and the heaps have as many rows, and k is at least 1."""
    for row in range(len(indptr) - 1):
        k = len(scores) // (len(indptr) - 1)
        own_indices, own_scores = indices[row * k : (row + 1) * k], scores[row * k : (row + 1) * k]
        for entry in range(indptr[row], indptr[row + 1]):
            if values[entry] >= own_scores[0]:
                offer(own_indices, own_scores, int(columns[entry]), values[entry])


@inlined
def sort_heap(indices: Array, scores: Array) -> None:
    """Heapsort: move the worst of a heap behind it, and so shrink the heap."""
    for last in range(len(scores) - 1, 0, -1):
        index, score = indices[last], scores[last]
        indices[last], scores[last] = indices[0], scores[0]
        _replace_worst(indices[:last], scores[:last], index, score)


@kernel
def _sort_heaps(k: int, indices: Writable[Offsets], scores: Writable[Doubles]) -> None:
    for start in range(0, len(scores), max(k, 1)):
        sort_heap(indices[start : start + k], scores[start : start + k])
