"""The inverted index: for each edge, the texts that hold it, with a weight each."""

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import Array, concatenated_ranges

_FEW_ENTRIES = 12_000  # SciPy is faster per entry, but takes as long as this many to start


class Postings:
    """A matrix of texts x edges, stored by edge."""

    def __init__(self, weights: csr_array):
        self._by_edge = weights.tocsc()
        self.n_texts: int = weights.shape[0]
        self.frequencies: Array = np.diff(self._by_edge.indptr)  # document frequencies

    def sums(self, edges: Array, factors: Array) -> Array:
        """For each text, the sum of factor x weight over these edges."""
        matrix, lengths = self._by_edge, self.frequencies.take(edges)
        if lengths.sum() > _FEW_ENTRIES:
            return np.asarray(matrix[:, edges] @ factors.astype(matrix.dtype), np.float64)
        entries = concatenated_ranges(matrix.indptr.take(edges), lengths)
        terms = factors.repeat(lengths) * matrix.data.take(entries)
        return np.bincount(matrix.indices.take(entries), terms, self.n_texts)
