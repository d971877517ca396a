"""How much each edge counts in a text, for a linear model.

An edge weighs ``signal ** a * idf ** b * sqrt(min(count, max_count))``, and each text is then
scaled to length 1. The first two terms are the edge's *factor*, which is the same in every text.
Learning by margin and :class:`~ngraph.EdgeWeighter` differ only in the three settings.
"""

import threading
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from ..kernels.entries import Rows
from ..kernels.rows import weigh_rows
from ..kernels.signal import add_mass, take_mass
from ..ops import inverse_frequency
from ..utils.arrays import Array
from ..utils.parallel import run_parallel
from ..utils.sparse import as_csr, keep_entries, row_batches, stack_rows
from .examples import Examples
from .signal import edge_signal, mass_of_edge, one_vs_rest_signal

_SMOOTHING, _MAX_COUNT = 1.5, 3
_LEAST_SIGNAL = 1e-4  # so that a weight of 0 always means an unknown edge


def coarsen(values: Array) -> Array:
    """Round to five binary digits, which costs no accuracy and lets a file compress well."""
    bits = np.asarray(values, np.float32).view(np.uint32) + np.uint32(1 << 18)
    bits &= np.uint32(0xFFF80000)
    return bits.view(np.float32)


def edge_factors(
    frequencies: Array, n_texts: float, signal: Array | float, signal_power: float, idf_power: float
) -> Array:
    """The factors of edges that have these document frequencies and this signal."""
    return inverse_frequency(frequencies, n_texts) ** idf_power * signal**signal_power


@dataclass(frozen=True)
class EdgeWeights:
    """How a model that is learned by margin weighs its columns.

    Rows that are ``preweighted`` already hold the idf and the counts, and only get the signal.
    A numeric feature is multiplied by its scale, and stays outside the text's length.

    The kernels and the model files take ``factors`` with the scales of numeric features negated.
    Other code reads ``is_numeric`` and ``scales``.
    """

    factors: Array
    preweighted: bool

    @classmethod
    def of(cls, factors: Array, numeric: Array, scales: Array, preweighted: bool) -> Self:
        """Takes over the edges' ``factors``, and puts in the scales of the ``numeric`` columns."""
        factors[numeric] = coarsen(-scales)
        return cls(factors, preweighted)

    def is_numeric(self, columns: Array | slice) -> Array:
        return self.factors[columns] < 0

    def scales(self, columns: Array | slice) -> Array:
        """An edge's factor, or a numeric feature's scale."""
        return np.abs(self.factors[columns])

    @property
    def max_count(self) -> float:
        return 0.0 if self.preweighted else float(_MAX_COUNT)

    def apply(self, matrix: csr_array) -> Array:
        """The weight of each entry."""
        weights: Array = self.factors.take(matrix.indices)
        weigh_rows(matrix.indptr, weights, matrix.data, self.max_count)
        return weights


def weigh_graphs(matrix: csr_array, factors: Array, max_count: int) -> csr_array:
    """Graphs whose edges weigh their factor times the root of their capped count, at length 1.

    With a ``max_count`` of 1 the counts play no part, however small.
    """

    def weigh(rows: Rows) -> Rows | csr_array:
        weights = factors.take(rows.indices).astype(np.float64, copy=False)
        counts = rows.data if max_count > 1 else np.ones(len(weights))
        weigh_rows(rows.indptr, weights, counts, max_count)
        weighted = rows._replace(data=weights.astype(matrix.dtype), indices=rows.indices.copy())
        is_kept = weighted.data != 0
        return weighted if is_kept.all() else keep_entries(as_csr(weighted), is_kept)

    return stack_rows(map(weigh, row_batches(matrix)), matrix.dtype, n_entries=matrix.nnz)


def fit_factors(
    examples: Examples, n_texts: float, preweighted: bool, multilabel: bool, n_jobs: int | None
) -> tuple[Array, Array]:
    """Each column's factor: from all the examples, and from those that are not held out."""
    of_all, of_kept = _class_shares(examples, multilabel, n_jobs)

    def factors_of(mass: _ClassShares, counted: Array, frequencies: Array) -> Array:
        if multilabel and mass is not alone:
            signal = one_vs_rest_signal(mass.shares, mass.masses, counted, _SMOOTHING)
        else:
            n_classes = 2 if multilabel else np.count_nonzero(mass.masses)
            signal = edge_signal(mass.shares, counted, int(n_classes), _SMOOTHING)
        np.maximum(signal, _LEAST_SIGNAL, out=signal)
        factors = edge_factors(frequencies, n_texts, signal, 0.5, 0 if preweighted else 1)
        factors *= counted > 0
        return coarsen(factors)

    one = np.ones(1, np.float32)
    alone = of_all._replace(shares=[(np.zeros(1, np.uint32), one)])
    [of_single] = factors_of(alone, one, one * examples.single_frequency)
    parts = [(of_all, examples.frequencies), (of_kept, examples.kept_frequencies)]
    found = run_parallel(
        lambda part: factors_of(*part, examples.frequencies),
        parts if examples.n_held_out else parts[:1],
        n_jobs,
        shares_memory=True,
    )
    return examples.by_column(found[0], of_single), examples.by_column(found[-1], 0)


class _ClassShares(NamedTuple):
    shares: list[tuple[Array, Array]]  # for each class: shared edges, and their shares of its mass
    masses: Array


def _class_shares(
    examples: Examples, multilabel: bool, n_jobs: int | None
) -> tuple[_ClassShares, _ClassShares]:
    """Of all the examples, and of those that are kept."""
    by_class = examples.targets.tocsc().sorted_indices()
    classes = np.split(by_class.indices, by_class.indptr[1:-1])
    if multilabel:
        classes.append(np.arange(len(examples.rows)))
    sizes, n_kept = examples.sizes(), examples.kept.stop
    amounts = mass_of_edge(sizes, examples.weights)
    amounts = np.maximum(amounts / amounts.max(), np.finfo(np.float32).tiny)
    scratch: Any = threading.local()  # fresh memory is slow, so a thread keeps its arrays

    def of_class(members: Array) -> tuple[Array, Array, Array]:
        if not hasattr(scratch, "mass"):
            scratch.mass = np.zeros(2 * len(examples.numbers), np.float32)
            scratch.seen = np.empty(len(examples.numbers) + 1, np.uint32)
        texts = examples.indptr, examples.indices, examples.rows[members], amounts[members]
        n_own_kept = int(members.searchsorted(n_kept))
        seen = scratch.seen[: add_mass(*texts, n_own_kept, scratch.mass, scratch.seen)]
        seen.sort()  # so that all further passes run through memory in order
        masses = np.empty((2, len(seen)), np.float32)
        size = take_mass(seen, examples.numbers, examples.n_shared, scratch.mass, *masses)
        wholes = amounts[members] * sizes[members]
        totals = np.array([wholes.sum(), wholes[:n_own_kept].sum()], np.float32)
        return seen[:size].copy(), masses[:, :size] / np.where(totals, totals, 1)[:, None], totals

    found = run_parallel(of_class, classes, n_jobs, shares_memory=True)
    totals = np.array([each for _, _, each in found])
    of_all, of_kept = (
        _ClassShares([(edges, own[part]) for edges, own, _ in found], totals[:, part])
        for part in range(2)
    )
    return of_all, of_kept
