"""The labelled texts of a fit: merged where equal, shuffled, and with a share held out."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from ..kernels.compiling import NO_INDEX, as_input
from ..kernels.numbering import number_edges, spread_values
from ..kernels.rows import add_presence, fingerprint_rows
from ..utils.arrays import Array, bounded_slices, number_keys, ranks_in_groups, run_offsets
from ..utils.sparse import column_sums
from .near_copies import group_near_copies

# Held-out texts are learned too, but scoring them first takes time. So a large set gives the lower
# share, of each class that then gives enough.
_HELD_OUT_SHARES, _HELD_OUT_ENTRIES, _ENOUGH, _SMALL_CLASS = (0.1, 0.25), 1 << 22, 25, 4
_HELD_OUT_SCORES = 1 << 22  # calibration holds several tables of texts x classes
_BATCH_ENTRIES = 1 << 18
# A text weighs at most this many times as much as the next after its class's few heaviest.
_HEAVIEST, _FEW_HEAVY = 10, 10


@dataclass(frozen=True)
class Examples:
    """Distinct rows of a matrix, in the order of learning. The last ``n_held_out`` are held out.

    Order and choice follow from the rows' content alone. So a weight acts as repetition, the
    order of the texts does not matter, and no copy or near-copy of a held-out text is learned
    before it.

    The edges are numbered anew: first those that several texts share, and then those of a
    single text. A column that no text holds gets NO_INDEX.
    """

    indptr: Array
    indices: Array
    counts: Array
    rows: Array
    targets: csr_array  # examples x classes, 0/1
    weights: Array
    n_held_out: int
    numbers: Array  # of each column
    frequencies: Array  # of each shared edge, in all the examples
    kept_frequencies: Array  # and in those that are not held out
    single_frequency: float
    uncapped_ratio: float  # the sum of the given weights, over that of `weights`

    @classmethod
    def arrange(
        cls,
        matrix: csr_array,
        targets: csr_array,
        weights: Array,
        numeric: Array,
        hold_out: bool,
        n_jobs: int | None,
    ) -> Self:
        """``numeric`` lists columns that count as shared, however few texts hold them."""
        indptr, counts = matrix.indptr.astype(np.int64), as_input(matrix.data, np.float32)
        rows = np.flatnonzero(weights)
        lightest = min(float(weights[rows].min()), 1)
        frequencies = column_sums(matrix, weights, n_jobs=n_jobs)
        ranked = frequencies
        if len(numeric):
            ranked = frequencies.copy()
            ranked[numeric] = np.inf
        # An edge of two texts has at least twice the lightest weight.
        numbers, shared = number_edges(ranked, 1.5 * lightest)

        # A text's place follows from its single edges if it has any. Removing noise leaves those.
        graphs, labels = np.empty((2, len(rows)), np.int64)
        bits = counts.view(np.uint32)
        fingerprint_rows(indptr, matrix.indices, bits, rows, numbers, len(shared), graphs)
        classes, no_bits = np.cumsum(weights @ targets > 0), np.zeros(targets.nnz, np.uint32)
        label_sets = targets.indptr, targets.indices, no_bits, rows
        fingerprint_rows(*label_sets, classes, len(classes) + 1, labels)
        order = np.lexsort([labels, graphs])
        graphs, labels, rows = graphs[order], labels[order], rows[order]
        starts = np.union1d(run_offsets(graphs), run_offsets(labels))[:-1]
        summed, rows = np.add.reduceat(weights[rows], starts), rows[starts]

        has_one_label = (np.diff(targets.indptr)[rows] == 1).all()  # sets of labels hardly recur
        strata = number_keys(labels[starts] * has_one_label)[1]
        if ((limits := _weight_limits(summed, strata)) < summed).any():
            summed = np.minimum(summed, limits)
            frequencies = column_sums(
                matrix, np.bincount(rows, summed, len(weights)), n_jobs=n_jobs
            )

        is_held_out = np.zeros(len(rows), bool)
        if hold_out:
            # What most texts hold, such as a footer or a numeric feature, makes none a copy.
            telling = np.where(frequencies > summed.sum() / 2, np.uint32(NO_INDEX), numbers)
            groups = group_near_copies(indptr, matrix.indices, rows, telling, n_jobs)
            n_entries = np.diff(indptr)[rows].sum(dtype=float)
            share = np.clip(_HELD_OUT_ENTRIES / (n_entries + 1), *_HELD_OUT_SHARES)
            is_held_out = _first_groups(groups, strata, share)
            is_held_out &= groups < _first_too_many(groups[is_held_out], targets.shape[1])

        of_all = frequencies.take(shared).astype(np.float32)
        add_presence(
            indptr,
            matrix.indices,
            rows[is_held_out],
            -summed[is_held_out],
            0,
            len(numbers),
            frequencies,
        )
        of_kept = frequencies.take(shared).astype(np.float32)
        of_kept[of_kept < lightest / 2] = 0  # what rounding leaves is no text
        order = np.argsort(is_held_out, kind="stable")
        examples = rows[order], targets[rows[order]], summed[order], int(is_held_out.sum())
        edges: Any = numbers, of_all, of_kept, lightest, float(weights.sum() / summed.sum())
        return cls(indptr, as_input(matrix.indices, np.uint32), counts, *examples, *edges)

    @property
    def n_shared(self) -> int:
        return len(self.frequencies)

    @property
    def kept(self) -> slice:
        return slice(0, len(self.rows) - self.n_held_out)

    @property
    def held_out(self) -> slice:
        return slice(self.kept.stop, len(self.rows))

    def sizes(self, examples: slice = slice(None)) -> Array:
        """The number of edges in each."""
        rows = self.rows[examples]
        return self.indptr[rows + 1] - self.indptr[rows]

    def batches(self, examples: slice) -> list[slice]:
        """Parts of these examples that fit the processor's cache."""
        spans = bounded_slices(self.sizes(examples) + 1, _BATCH_ENTRIES)
        return [slice(examples.start + span.start, examples.start + span.stop) for span in spans]

    def frequencies_by_column(self) -> Array:
        """On the scale of the given weights."""
        ratio = self.uncapped_ratio
        return self.by_column(self.frequencies * ratio, self.single_frequency * ratio)

    def by_column(self, of_shared: Array, of_single: float) -> Array:
        """From a value for each shared edge, and one for all single ones. Other columns get 0."""
        values = np.empty(len(self.numbers), np.float32)
        spread_values(self.numbers, of_shared, float(of_single), values)
        return values


def _weight_limits(weights: Array, classes: Array) -> Array:
    """A text that recurs very often is still one text, and must not stand for its whole class."""
    if weights.max() <= _HEAVIEST * weights.min():
        return weights
    sizes = np.bincount(classes)
    is_reference = ranks_in_groups(classes, weights) == np.minimum(sizes // 2, _FEW_HEAVY)[classes]
    return _HEAVIEST * np.bincount(classes, weights * is_reference)[classes]


def _first_groups(groups: Array, classes: Array, share: float) -> Array:
    """A share of each class's groups, which a few more or fewer examples hardly change.

    A group is named by its first example, and counts for that one's class. One that is larger than
    the whole share stays.
    """
    sizes = np.bincount(groups, minlength=len(groups))
    firsts = np.flatnonzero(
        (sizes > 0) & (sizes <= _HELD_OUT_SHARES[1] * np.bincount(classes)[classes])
    )
    own = classes[firsts]
    ranks, n_groups = ranks_in_groups(own, np.zeros(len(own))), np.bincount(own)[own]
    is_chosen = np.zeros(len(groups), bool)
    wanted = np.maximum(share * n_groups, np.minimum(_HELD_OUT_SHARES[1] * n_groups, _ENOUGH))
    is_chosen[firsts] = (ranks + 1 <= wanted) & (n_groups >= _SMALL_CLASS)
    return is_chosen[groups]


def _first_too_many(groups: Array, n_classes: int) -> float:
    """The first group that would bring too many scores, of these examples' groups."""
    most = _HELD_OUT_SCORES // n_classes
    return np.inf if len(groups) <= most else float(np.sort(groups)[most])
