"""How much each edge counts in a text, for class graphs that are learned by margin."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..ops import inverse_frequency
from ..utils.arrays import Array
from ..utils.groups import add_members
from ..utils.sparse import column_sums, scale_to_unit
from .evidence import ClassMass, mass_of_edge, signal_of_single_edge
from .examples import Examples

_SIGNAL_POWER, _SMOOTHING, _IDF_POWER, MAX_COUNT = 0.5, 2.0, 0.75, 10
_LEAST_SIGNAL = 1e-4  # so that a weight of 0 always means an unknown edge
_MEASUREMENT_SIZE = 0.3  # of one standard deviation, beside a text of length 1


def coarsen(values: Array) -> Array:
    """Round to five binary digits, which costs no accuracy and lets a file compress well."""
    bits = np.asarray(values, np.float32).view(np.uint32) + np.uint32(1 << 18)
    return (bits & np.uint32(0xFFF80000)).view(np.float32)


@dataclass(frozen=True)
class EdgeWeights:
    """An edge counts signal^0.5 * idf^0.75 * sqrt(min(count, 10)), and a text has length 1.

    Rows that are ``preweighted`` are multiplied by the signal's part alone. A column that held a
    negative value is a measurement and no edge: its factor is stored as a negative number, and it
    stays outside the text's length.
    """

    factors: Array
    preweighted: bool

    @classmethod
    def fit(
        cls,
        examples: Examples,
        frequencies: Array,
        n_texts: float,
        preweighted: bool,
        n_jobs: int | None,
    ) -> tuple[Self, Array]:
        """Also returns which edges occur outside the held-out texts."""
        matrix, held_out = examples.matrix, slice(examples.n_kept, None)
        kept = column_sums(matrix, examples.row_weights(held_out), rows=examples.rows[held_out])
        is_kept = np.subtract(frequencies, kept, out=kept) > examples.weights.min() / 2
        # Most edges occur once, and all of those have the same signal.
        repeated = np.flatnonzero(is_kept & (frequencies > 1))
        mass, totals = _class_mass(examples, repeated, kept.take(repeated), n_jobs)
        del kept
        signal = np.full(len(frequencies), signal_of_single_edge(totals, _SMOOTHING), np.float32)
        signal[repeated] = mass.signal(_SMOOTHING, n_jobs, totals)
        del mass
        factors = np.maximum(signal, _LEAST_SIGNAL, dtype=np.float32) ** np.float32(_SIGNAL_POWER)
        if not preweighted:
            factors *= inverse_frequency(frequencies.astype(np.float32), n_texts) ** np.float32(
                _IDF_POWER
            )
        factors[frequencies == 0] = 0
        if matrix.data.min(initial=0) < 0:
            columns = np.unique(matrix.indices[matrix.data < 0])
            weights = examples.row_weights(slice(None))
            squares = np.average(matrix[:, columns].toarray() ** 2, axis=0, weights=weights)
            factors[columns] = -_MEASUREMENT_SIZE / np.sqrt(np.where(squares > 0, squares, np.inf))
        return cls(coarsen(factors), preweighted), is_kept

    def apply(self, matrix: csr_array) -> tuple[Array, Array]:
        """Each entry's weight as float32, and the lengths that the rows were scaled down from."""
        values, given = (
            self.factors.take(matrix.indices),
            matrix.data.astype(np.float32, copy=False),
        )
        measured = (values < 0).nonzero()[0]
        measurements = -values[measured] * given[measured]
        values *= given if self.preweighted else damp_counts(given, MAX_COUNT)
        values[measured] = 0
        lengths = scale_to_unit(matrix, values)
        values[measured] = measurements
        lengths[matrix.indptr.searchsorted(measured, side="right") - 1] = np.inf
        return values, lengths


def damp_counts(counts: Array, max_count: int) -> Array:
    """An edge that recurs in a text says more than one that does not, but not in proportion."""
    damped: Array = counts.clip(0, max_count)
    return np.sqrt(damped, out=damped)


def _class_mass(
    examples: Examples, edges: Array, frequencies: Array, n_jobs: int | None
) -> tuple[ClassMass, Array]:
    """Of the examples that are not held out: the mass of some edges, and each class's whole."""
    matrix, kept = examples.matrix, slice(examples.n_kept)
    targets, rows = examples.targets[kept], examples.rows[kept]
    n_labels, weights = np.diff(targets.indptr), examples.row_weights(kept)
    # A text stands once in each of its classes, and those without one form a class of their own.
    by_class = targets.tocsc()
    members = [*np.split(rows[by_class.indices], by_class.indptr[1:-1]), rows[n_labels == 0]]
    if (n_labels > 1).any():
        repeats = np.bincount(rows, np.maximum(n_labels, 1), len(weights))
        frequencies = column_sums(matrix, weights * repeats).take(edges)
    sizes = np.diff(matrix.indptr)
    amounts = mass_of_edge(sizes, weights)
    totals = np.array([(amounts[each] * sizes[each]).sum() for each in members])
    mass = add_members(matrix, members, amounts, presence=True, columns=edges, n_jobs=n_jobs)
    return ClassMass(mass.T.tocsr(), frequencies), totals
