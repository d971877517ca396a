"""Evidence: how strongly each edge speaks for each class. It is noise removal made gradual."""

from collections.abc import Sized
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..exceptions import InputError
from ..matrix import Attachment
from ..utils.arrays import Array
from ..utils.groups import add_rows
from ..utils.parallel import run_parallel
from ..utils.sparse import (
    canonical,
    column_sums,
    entry_rows,
    row_blocks,
    row_range,
    with_columns,
    with_data,
    with_rows,
)
from ..vocab import Vocabulary
from .interface import Context, Scores, Settings
from .scorer import EdgeScorer
from .signal import edge_signal, mass_of_edge


@dataclass(frozen=True)
class ClassMass:
    """The additive state behind evidence, so batches may arrive in any order."""

    # Edges x classes: each document with the edge adds 1 / sqrt(its number of edges).
    mass: csr_array
    holders: Array  # each edge's document frequency, under the name that model files give it
    multilabel = False

    def __post_init__(self) -> None:
        if self.holders.shape != self.mass.shape[:1]:  # as in a damaged file
            raise InputError("the document frequencies do not fit the edges")

    @classmethod
    def empty(cls, n_classes: int, n_columns: int) -> "ClassMass":
        return cls(csr_array((n_columns, n_classes)), np.zeros(n_columns))

    @classmethod
    def of(
        cls,
        matrix: csr_array,
        classes: Sized,
        class_indices: Array,
        weights: Array | None = None,
        n_jobs: int | None = None,
    ) -> "ClassMass":
        weights = np.ones(len(class_indices)) if weights is None else weights
        amounts = mass_of_edge(np.diff(matrix.indptr), weights)
        mass = add_rows(matrix, class_indices, len(classes), amounts, presence=True, n_jobs=n_jobs)
        return cls(mass.T.tocsr(), column_sums(matrix, weights, n_jobs=n_jobs))

    @property
    def shape(self) -> tuple[int, ...]:
        """Classes x edges."""
        return tuple(self.mass.shape[::-1])

    def learn(
        self, matrix: csr_array, targets: csr_array, weights: Array, settings: Settings
    ) -> "ClassMass":
        classes = range(self.shape[0])
        return self.merge(ClassMass.of(matrix, classes, targets.indices, weights, settings.n_jobs))

    def predictor(self, vocabulary: Vocabulary | None, settings: Settings) -> "EvidencePredictor":
        return EvidencePredictor(self.evidence(settings.n_jobs))

    def export_state(self) -> dict[str, Any]:
        return vars(self)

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
        return np.diff(self.mass.indptr)

    def signal(self, smoothing: float = 0) -> Array:
        """Per edge: 0 if it is spread evenly over the classes, 1 if one class has it all."""
        totals, blocks = self._class_totals(), row_blocks(self.mass)
        return np.concatenate([self._assess(*block, totals, smoothing)[1] for block in blocks])

    def evidence(self, n_jobs: int | None) -> csr_array:
        """Edges x classes: share x signal x log(1 + document frequency)."""
        totals = self._class_totals()
        indptr, values = self.mass.indptr, np.empty(self.mass.nnz)

        def fill(block: tuple[int, int]) -> None:
            start, stop = block
            shares, signal = self._assess(start, stop, totals, 0)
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
        shares = np.divide(mass.data, totals.take(mass.indices), dtype=np.float64)
        # A class without examples so far is no alternative, and must not dilute the entropy.
        n_classes = int(np.count_nonzero(totals))
        frequencies = self.holders[start:stop].astype(float)
        signal = edge_signal([(entry_rows(mass), shares)], frequencies, n_classes, smoothing)
        shares /= np.repeat(with_data(mass, shares) @ ones, np.diff(mass.indptr))
        return shares, signal


class EvidencePredictor:
    """Each of a text's edges votes once, with its row of a table of edges x classes."""

    def __init__(self, table: csr_array):
        self.table, self._scorer = table, EdgeScorer(table)

    def score(self, matrix: csr_array, attachment: Attachment | None, context: Context) -> Scores:
        scores, sizes = self._scorer(matrix, context.settings.n_jobs), context.class_sizes
        is_known = np.any(scores, axis=1)
        scores[~is_known] = sizes if sizes.any() else 1
        scores /= scores.sum(axis=1, keepdims=True)
        return Scores(scores, scores, scores, is_known)

    def contributions(self, row: csr_array, attachment: Attachment | None) -> Array:
        evidence = self._scorer.rows(row.indices)
        return np.divide(evidence, evidence.sum() or 1)

    def strengths(self, class_index: int) -> Array:
        return self.table @ np.eye(1, self.table.shape[1], class_index)[0]

    def weigh(self, matrix: csr_array) -> Array:
        return np.ones(matrix.nnz, matrix.dtype)

    def coefficients(self) -> tuple[csr_array, Array]:
        table = self.table[:, [1]] - self.table[:, [0]] if self.table.shape[1] == 2 else self.table
        return table, np.zeros(table.shape[1])
