"""Evidence: how strongly each edge speaks for each class. It is noise removal made gradual."""

from dataclasses import dataclass
from operator import call

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

from ..utils.arrays import Array
from ..utils.groups import add_rows
from ..utils.parallel import run_parallel
from ..utils.sparse import (
    canonical,
    column_sums,
    row_blocks,
    row_range,
    with_columns,
    with_data,
    with_rows,
)

_THREADED_ENTRIES = 1 << 20


@dataclass(frozen=True)
class ClassMass:
    """The additive state behind evidence, so batches may arrive in any order."""

    mass: (
        csr_array  # edges x classes: each document with the edge adds 1 / sqrt(its number of edges)
    )
    holders: Array  # per edge: its document frequency

    @classmethod
    def empty(cls, n_classes: int, n_columns: int) -> "ClassMass":
        return cls(csr_array((n_columns, n_classes)), np.zeros(n_columns))

    @classmethod
    def of(cls, matrix: csr_array, classes: Array, class_indices: Array) -> "ClassMass":
        empty = cls.empty(len(classes), matrix.shape[1])
        return empty.learn(matrix, class_indices, np.ones(len(class_indices)), None)

    @property
    def shape(self) -> tuple[int, ...]:
        """Classes x edges."""
        return tuple(self.mass.shape[::-1])

    def learn(
        self, matrix: csr_array, class_indices: Array, weights: Array, n_jobs: int | None
    ) -> "ClassMass":
        amounts = mass_of_edge(np.diff(matrix.indptr), weights)
        by_class = add_rows(
            matrix, class_indices, self.mass.shape[1], amounts, presence=True, n_jobs=n_jobs
        )
        steps = by_class.T.tocsr, lambda: column_sums(matrix, weights)
        threads = n_jobs if matrix.nnz > _THREADED_ENTRIES else None
        return self.merge(ClassMass(*run_parallel(call, steps, threads, shares_memory=True)))

    def merge(self, other: "ClassMass") -> "ClassMass":
        if not self.mass.nnz:
            return other
        return ClassMass(self.mass + other.mass, self.holders + other.holders)

    def move_classes(self, indices: Array, n_classes: int) -> "ClassMass":
        """Add class j to class ``indices[j]`` of a new set of classes."""
        moved = with_columns(self.mass, indices, n_classes).copy()  # the next step works in place
        return ClassMass(canonical(moved), self.holders)

    def widen(self, columns: Array, n_columns: int) -> "ClassMass":
        """Move edge j to ``columns[j]`` of a larger vocabulary."""
        frequencies = np.zeros(n_columns)
        frequencies[columns] = self.holders
        return ClassMass(with_rows(self.mass, columns, n_columns), frequencies)

    @property
    def classes_per_edge(self) -> Array:
        return np.asarray(np.diff(self.mass.indptr))

    def signal(
        self, smoothing: float = 0, n_jobs: int | None = None, totals: Array | None = None
    ) -> Array:
        """Per edge: 0 if it is spread evenly over the classes, 1 if one class has it all.

        ``totals`` is each class's whole mass, for a table that has only some of the edges.
        """
        whole = self._class_totals() if totals is None else totals

        def of_block(block: tuple[int, int]) -> Array:
            return self._assess(*block, whole, smoothing)[1]

        blocks = row_blocks(self.mass)
        return np.concatenate(run_parallel(of_block, blocks, n_jobs, shares_memory=True))

    def evidence(self, n_jobs: int | None = None, totals: Array | None = None) -> csr_array:
        """Edges x classes: share x signal x log(1 + document frequency). See :meth:`signal`."""
        whole = self._class_totals() if totals is None else totals
        indptr, values = self.mass.indptr, np.empty(self.mass.nnz)

        def fill(block: tuple[int, int]) -> None:
            start, stop = block
            shares, signal = self._assess(start, stop, whole, 0)
            strength = signal * np.log1p(self.holders[start:stop])
            shares *= np.repeat(strength, np.diff(indptr[start : stop + 1]))
            values[indptr[start] : indptr[stop]] = shares

        run_parallel(fill, row_blocks(self.mass), n_jobs, shares_memory=True)
        return with_data(self.mass, values)

    def _class_totals(self) -> Array:
        totals = np.zeros(self.mass.shape[1])
        np.add.at(totals, self.mass.indices, self.mass.data)
        return totals

    def _assess(
        self, start: int, stop: int, totals: Array, smoothing: float
    ) -> tuple[Array, Array]:
        """For a range of edges: each entry's share of its edge, and each edge's signal."""
        mass, ones = row_range(self.mass, start, stop), np.ones(len(totals))
        n_with_edge = np.diff(mass.indptr)
        shares = mass.data / totals.take(mass.indices)
        shares /= np.repeat(with_data(mass, shares) @ ones, n_with_edge)
        # A class without examples so far is no alternative, and must not dilute the entropy.
        n_classes = max(int(np.count_nonzero(totals)), 2)
        entropy = np.zeros(stop - start)
        if smoothing:
            even = smoothing / (self.holders[start:stop] + smoothing) / n_classes
            shares += np.repeat(even, n_with_edge) * (1 - n_classes * shares)
            entropy += (n_classes - n_with_edge) * entr(even)
        entropy += with_data(mass, entr(shares)) @ ones
        signal = 1 - entropy / np.log(n_classes)
        signal[signal < 1e-12] = 0  # rounding error is not evidence
        return shares, signal


def mass_of_edge(sizes: Array, weights: Array) -> Array:
    """What each edge of a document adds, for documents with these numbers of edges."""
    return np.asarray(weights / np.sqrt(np.maximum(sizes, 1)))


def signal_of_single_edge(totals: Array, smoothing: float) -> float:
    """The signal of an edge of one document, among classes with these masses."""
    n_classes = max(int(np.count_nonzero(totals)), 2)
    return float(
        ClassMass(csr_array(np.eye(1, n_classes)), np.ones(1)).signal(
            smoothing, None, np.ones(n_classes)
        )[0]
    )
