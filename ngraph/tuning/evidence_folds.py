"""The predictions of the evidence classifier on each fold, from counts that the folds share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin

from ..classification.counts import best_classes
from ..classification.evidence import ClassMass
from ..classification.scorer import EdgeScorer
from ..estimators.centroid import CentroidGraphClassifier
from ..estimators.inputs import keep_columns, read_classes
from ..utils.arrays import Array, number_keys
from ..utils.groups import add_rows
from ..utils.sparse import with_data, with_rows

_FEW_CLASSES = 12


class _Predicted(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Hands a scorer the labels that it is given as X."""

    classes_: Array

    def predict(self, X: Array) -> Array:
        return X


class EvidenceFolds:
    """For splits that train on all the texts that they do not test.

    Class mass adds up, so it is summed once for each *cell*: the texts of one class that the same
    splits test. A split then adds up its training cells.
    """

    def __init__(self, graphs: csr_array, labels: Array, splits: Sequence[tuple[Array, Array]]):
        self._graphs, self._labels = graphs, labels
        self._ones = np.ones(graphs.nnz, np.float32)
        self._cells = np.unique(labels, return_inverse=True)[1]
        for _, test in splits:
            self._cells = number_keys(2 * self._cells + np.bincount(test, None, len(labels)))[1]
        amounts = 1 / np.sqrt(np.maximum(np.diff(graphs.indptr), 1))
        n_cells = int(self._cells.max()) + 1
        self._mass = add_rows(graphs, self._cells, n_cells, amounts, presence=True)
        self._totals = self._mass.sum(axis=1)
        self._frequencies = _count_texts(self._presence(graphs))

    @staticmethod
    def suit(splits: Sequence[tuple[Array, Array]], n_texts: int) -> bool:
        return all((np.bincount(np.append(*split), None, n_texts) == 1).all() for split in splits)

    def fit(self, train: Array, test: Array) -> tuple[Any, Array]:
        """A stand-in for the classifier, and its predictions."""
        stand_in, unseen = _Predicted(), self._presence(self._graphs[test])
        stand_in.classes_, indices = read_classes(
            CentroidGraphClassifier(), self._labels[train], None
        )
        cells, examples = np.unique(self._cells[train], return_index=True)
        members = csr_array(
            (np.ones(len(cells)), (indices[examples], cells)),
            shape=(len(stand_in.classes_), len(self._totals)),
        )
        # Only the edges on both sides bear on the scores. The others count in the totals alone.
        in_test = _count_texts(unseen)
        is_kept = (in_test > 0) & (in_test < self._frequencies)
        edges = np.flatnonzero(is_kept)
        mass = (members @ keep_columns(self._mass, is_kept)).T.tocsr()[: len(edges)]
        counts = ClassMass(mass, (self._frequencies - in_test)[edges].astype(float))
        scores = _sum_evidence(unseen, edges, counts.evidence(totals=members @ self._totals))
        return stand_in, stand_in.classes_[best_classes(scores, np.bincount(indices))]

    def _presence(self, rows: csr_array) -> csr_array:
        return with_data(rows, self._ones[: rows.nnz])


def _count_texts(presence: csr_array) -> Array:
    """Each edge's document frequency. Single precision counts exactly up to 2**24."""
    n_texts = presence.shape[0]
    return np.asarray(np.ones(n_texts, np.float32 if n_texts <= 1 << 24 else float) @ presence)


def _sum_evidence(texts: csr_array, edges: Array, table: csr_array) -> Array:
    """Texts x classes, from a row of evidence for each of ``edges``. Exact as to who wins."""
    if table.shape[1] > _FEW_CLASSES:
        return EdgeScorer(with_rows(table, edges, texts.shape[1]))(texts)
    # SciPy multiplies by a few vectors in single precision twice as fast as by their matrix.
    sums, evidence = (
        np.empty((texts.shape[0], table.shape[1])),
        np.zeros(texts.shape[1], np.float32),
    )
    for column, of_class in enumerate(table.astype(np.float32).toarray().T):
        evidence[edges] = of_class
        sums[:, column] = texts @ evidence
    second, first = np.sort(sums)[:, -2:].T
    rounding = first * (np.diff(texts.indptr) + 1) * np.finfo(np.float32).eps
    close = np.flatnonzero(first - second < rounding)
    if len(close):
        sums[close] = (texts[close] @ with_rows(table, edges, texts.shape[1])).toarray()
    return sums
