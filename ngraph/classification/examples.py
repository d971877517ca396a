"""The labelled texts of a fit: merged where equal, shuffled, and with a share held out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import Array, number_keys, number_rows, run_offsets, sort_with_order
from ..utils.parallel import run_parallel
from ..utils.sparse import row_blocks, row_range

# Held-out texts are learned too, but scoring them first takes time. A small class needs them all.
_HELD_OUT_SHARES, _HELD_OUT_ENTRIES, _SMALL_CLASS = (0.1, 0.25), 1 << 22, 10
_HELD_OUT_SCORES = 1 << 22  # calibration holds several tables of texts x classes


@dataclass(frozen=True)
class Examples:
    """Distinct rows of a matrix, in the order of learning. The last ``n_held_out`` are held out.

    Order and choice follow from the rows' content alone. So a weight acts as repetition, the
    order of the texts does not matter, and no copy of a held-out text is learned before it.
    """

    matrix: csr_array
    rows: Array
    targets: csr_array  # examples x classes, 0/1
    weights: Array
    n_held_out: int

    @classmethod
    def arrange(
        cls,
        matrix: csr_array,
        targets: csr_array,
        weights: Array,
        frequencies: Array,
        hold_out: bool,
        n_jobs: int | None,
    ) -> Self:
        rows = np.flatnonzero(weights)
        # The order follows the edges that are too rare for every class to hold, which removing
        # noise leaves in place.
        own = _fingerprints(
            matrix, (frequencies > 0) & (frequencies <= max(targets.shape[1] - 1, 1)), n_jobs
        )
        numbers, whole = number_keys(own)[1], np.zeros_like(own)
        if len(alike := np.flatnonzero((np.bincount(numbers)[numbers] > 1) | (own == 0))):
            whole[alike] = _fingerprints(matrix[alike], frequencies > 0, n_jobs)
        labels = _fingerprints(targets, weights @ targets > 0, None)
        keys = np.column_stack([np.where(own, own, whole), whole, labels])
        distinct, examples = number_rows(keys[rows])
        firsts = np.full(len(distinct), len(weights))
        np.minimum.at(firsts, examples, rows)
        n_entries = np.diff(matrix.indptr)[firsts].sum(dtype=float)
        share = np.clip(_HELD_OUT_ENTRIES / (n_entries + 1), *_HELD_OUT_SHARES) * hold_out
        is_held_out = _first_of_each(number_keys(distinct[:, 2])[1], targets[firsts], share)
        is_held_out &= is_held_out.cumsum() * targets.shape[1] <= _HELD_OUT_SCORES
        order = np.argsort(is_held_out, kind="stable")
        summed = np.bincount(examples, weights[rows])[order]
        return cls(matrix, firsts[order], targets[firsts[order]], summed, int(is_held_out.sum()))

    @property
    def n_kept(self) -> int:
        return len(self.rows) - self.n_held_out

    @property
    def kept(self) -> slice:
        return slice(0, self.n_kept)

    @property
    def held_out(self) -> slice:
        return slice(self.n_kept, len(self.rows))

    def row_weights(self, part: slice = slice(None)) -> Array:
        """The weight of each row of the matrix, 0 outside this part of the examples."""
        return np.bincount(self.rows[part], self.weights[part], self.matrix.shape[0])


def _fingerprints(matrix: csr_array, is_used: Array, n_jobs: int | None) -> Array:
    """A random-looking integer per row, from some columns, whatever other columns exist."""
    noise = np.zeros(matrix.shape[1])
    noise[is_used] = np.random.default_rng(0).random(np.count_nonzero(is_used))
    blocks = (row_range(matrix, *block) for block in row_blocks(matrix))
    sums = run_parallel(lambda block: block @ noise, blocks, n_jobs, shares_memory=True)
    # Reversing the bytes puts the least significant, and so most random, first.
    return np.asarray(np.concatenate(sums).astype("<f8").view(">i8") & (2**63 - 1))


def _first_of_each(groups: Array, targets: csr_array, share: float) -> Array:
    """A share of each class, which a few more or fewer examples hardly change."""
    if (np.diff(targets.indptr) != 1).any():  # sets of labels hardly recur
        groups = np.zeros_like(groups)
    ordered, order = sort_with_order(groups)
    starts = run_offsets(ordered)
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - np.repeat(starts[:-1], np.diff(starts))
    sizes = np.bincount(groups)[groups]
    return np.asarray((ranks + 1 <= share * sizes) & (sizes >= _SMALL_CLASS))
