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
from .measurements import measurement_scales

_SMOOTHING, _MAX_COUNT = 1.5, 3
_LEAST_SIGNAL = 1e-4  # so that a weight of 0 always means an unknown edge


def coarsen(values: Array) -> Array:
    """Round to five binary digits, which costs no accuracy and lets a file compress well."""
    bits = np.asarray(values, np.float32).view(np.uint32) + np.uint32(1 << 18)
    return (bits & np.uint32(0xFFF80000)).view(np.float32)


@dataclass(frozen=True)
class EdgeWeights:
    """An edge counts sqrt(signal) * idf * sqrt(min(count, 3)), and a text has length 1.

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
    ) -> tuple[Self, Self]:
        """The weights from all examples, and from those that are not held out."""
        # Most edges occur once, and all of those have the same signal.
        repeated, parts = np.flatnonzero(frequencies > 1), (examples.kept, examples.held_out)
        counts = column_sums(examples.matrix, examples.row_weights(), rows=examples.rows[parts[1]])
        is_new = np.subtract(frequencies, counts, out=counts) < examples.weights.min() / 2
        counts = counts.take(repeated)
        mass, totals = _class_mass(examples, parts[0], repeated, n_jobs)
        blind = _signal_factors(ClassMass(mass, counts), totals, repeated, len(is_new), n_jobs)
        factors = blind.copy()
        if examples.n_held_out:
            more_mass, more_totals = _class_mass(examples, parts[1], repeated, n_jobs)
            mass, totals = mass + more_mass, totals + more_totals
            whole = ClassMass(mass, frequencies.take(repeated))
            factors = _signal_factors(whole, totals, repeated, len(is_new), n_jobs)
        blind[is_new], factors[frequencies == 0] = 0, 0
        rarity = 1 if preweighted else inverse_frequency(frequencies.astype(np.float32), n_texts)
        columns, scales = measurement_scales(examples)
        for each in (factors, blind):
            each *= rarity
            each[columns] = -scales
        return cls(coarsen(factors), preweighted), cls(coarsen(blind), preweighted)

    def apply(self, matrix: csr_array) -> tuple[Array, Array]:
        """Each entry's weight as float32, and the lengths that the rows were scaled down from."""
        values, given = (
            self.factors.take(matrix.indices),
            matrix.data.astype(np.float32, copy=False),
        )
        measured = (values < 0).nonzero()[0]
        measurements = -values[measured] * given[measured]
        values *= given if self.preweighted else damp_counts(given, _MAX_COUNT)
        values[measured] = 0
        lengths = scale_to_unit(matrix, values)
        values[measured] = measurements
        lengths[matrix.indptr.searchsorted(measured, side="right") - 1] = np.inf
        return values, lengths


def damp_counts(counts: Array, max_count: int) -> Array:
    """An edge that recurs in a text says more than one that does not, but not in proportion."""
    damped: Array = counts.clip(0, max_count)
    return np.sqrt(damped, out=damped)


def _signal_factors(
    mass: ClassMass, totals: Array, edges: Array, n_edges: int, n_jobs: int | None
) -> Array:
    """From the mass of some edges. Each of the others is in one text."""
    signal = np.full(n_edges, signal_of_single_edge(totals, _SMOOTHING), np.float32)
    signal[edges] = mass.signal(_SMOOTHING, n_jobs, totals)
    return np.sqrt(np.maximum(signal, _LEAST_SIGNAL, out=signal), out=signal)


def _class_mass(
    examples: Examples, part: slice, edges: Array, n_jobs: int | None
) -> tuple[csr_array, Array]:
    """Of some examples: the mass of some edges in each class, and each class's whole."""
    targets, rows = examples.targets[part], examples.rows[part]
    # A text stands once in each of its classes, and those without one form a class of their own.
    by_class, unlabelled = targets.tocsc(), rows[np.diff(targets.indptr) == 0]
    members = [*np.split(rows[by_class.indices], by_class.indptr[1:-1]), unlabelled]
    sizes = np.diff(examples.matrix.indptr)
    amounts = mass_of_edge(sizes, examples.row_weights(part))
    totals = np.array([(amounts[each] * sizes[each]).sum() for each in members])
    mass = add_members(
        examples.matrix,
        members,
        amounts.astype(np.float32),
        presence=True,
        columns=edges,
        n_jobs=n_jobs,
    )
    return mass.T.tocsr(), totals
