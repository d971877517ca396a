"""The solver's input and state: weighted texts in batches, and a dense table for some classes."""

from typing import NamedTuple

import numpy as np

from ..kernels.machine import aligned_zeros
from ..kernels.margin import (
    FACTOR,
    HELD_OUT_FACTOR,
    NUMBER,
    descend,
    score_batch,
    weigh_examples,
)
from ..kernels.tables import new_row, padded_width
from ..utils.arrays import Array, offsets_of
from .edge_weights import EdgeWeights
from .examples import Examples

KEPT_ENTRIES = 1 << 24  # more are weighted again each time that they are needed
_LARGEST_PENALTY = 1e30


class Batch(NamedTuple):
    """Weighted texts as CSR rows of their shared edges: the first arguments of ``descend``."""

    indptr: Array
    edges: Array
    weights: Array
    lengths: Array
    single_squares: Array
    penalties: Array


class WeightedExamples:
    """Weights the examples a batch at a time, and tallies their edges in ``records``."""

    def __init__(
        self,
        examples: Examples,
        weights: EdgeWeights,
        held_out_factors: Array,
        C: float,
        is_revisited: bool,
    ):
        self._examples, self._max_count = examples, weights.max_count
        self._penalties = np.minimum(0.5 / C / examples.weights, _LARGEST_PENALTY)
        self.records = aligned_zeros(4 * len(held_out_factors), np.float32).reshape(-1, 4)
        self.records.view(np.uint32)[:, NUMBER] = examples.numbers
        self.records[:, FACTOR] = weights.factors
        self.records[:, HELD_OUT_FACTOR] = held_out_factors
        self._starts = offsets_of(examples.sizes())
        # One allocation, as the system gives a large one its memory much faster than many small.
        is_kept = is_revisited and self._starts[-1] < KEPT_ENTRIES
        self._kept = np.empty((2, self._starts[-1]), np.uint32) if is_kept else None
        self._seen: dict[int, Batch | None] = {}  # by their first text

    def batch(self, texts: slice) -> Batch:
        """The first call for some texts tallies them, so only one thread may make such calls."""
        if batch := self._seen.get(texts.start):
            return batch
        entries = slice(self._starts[texts.start], self._starts[texts.stop])
        room = None if self._kept is None else self._kept[:, entries]
        batch = self._weigh(texts, room, is_new=texts.start not in self._seen, is_held_out=False)
        self._seen[texts.start] = None if room is None else batch
        return batch

    def held_out_batch(self, texts: slice) -> Batch:
        return self._weigh(texts, None, is_new=False, is_held_out=True)

    def forget_batches(self) -> None:
        self._kept, self._seen = None, dict.fromkeys(self._seen)

    def _weigh(self, texts: slice, room: Array | None, is_new: bool, is_held_out: bool) -> Batch:
        examples, n_texts = self._examples, texts.stop - texts.start
        if room is None:
            room = np.empty((2, self._starts[texts.stop] - self._starts[texts.start]), np.uint32)
        indptr, edges, weights = np.zeros(n_texts + 1, np.int64), room[0], room[1].view(np.float32)
        lengths, single_squares = np.empty((2, n_texts), np.float32)
        weigh_examples(
            *(examples.indptr, examples.indices, examples.counts, examples.rows[texts]),
            *(self.records.reshape(-1), examples.n_shared, self._max_count, is_held_out),
            *(examples.weights[texts if is_new else slice(0)], texts.start),
            *(indptr[1:], edges, weights, lengths, single_squares),
        )
        filled, penalties = slice(indptr[-1]), self._penalties[texts]
        return Batch(indptr, edges[filled], weights[filled], lengths, single_squares, penalties)


class MarginSolver:
    """Learns, for some classes, what to add to ``base_scores``, which is texts x classes.

    ``table`` is flat, shared edges x ``width``, and ``duals`` is texts x ``width``.
    """

    def __init__(self, n_shared: int, is_member: Array, base_scores: Array):
        n_texts, self.n_classes = is_member.shape
        self.width = padded_width(self.n_classes)
        self.table = aligned_zeros(n_shared * self.width, np.float32)
        self.intercepts = np.zeros(self.width, np.float32)
        self.duals = np.zeros((n_texts, self.width), np.float32)
        self._signs, self._base_scores = np.zeros((2, n_texts, self.width), np.float32)
        self._signs[:, : self.n_classes] = np.where(is_member, np.float32(1), np.float32(-1))
        self._base_scores[:, : self.n_classes] = base_scores

    def learn(self, texts: slice, batch: Batch, rate: float) -> None:
        """One step for each text, which goes ``rate`` of the way to its optimum."""
        wanted = self._signs[texts].ravel(), self._base_scores[texts].ravel()
        state = self.duals[texts].ravel(), self.table, self.intercepts
        descend(*batch, *wanted, rate, *state, new_row(self.width, np.float32))

    def score(self, batch: Batch) -> Array:
        """Texts x classes, for texts that were not learned."""
        scores = np.empty((len(batch.lengths), self.width), np.float32)
        rows, sums = (batch.indptr, batch.edges, batch.weights), new_row(self.width, np.float32)
        score_batch(*rows, self.table, self.width, sums, scores.ravel())
        scores += self.intercepts
        return scores[:, : self.n_classes]
