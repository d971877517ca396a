"""The inverted index: for each edge, the texts that hold it, with a weight each."""

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import Array, concatenated_ranges
from ..utils.sparse import kept_column_indices

_FEW_ENTRIES = 12_000  # SciPy is faster per entry, but takes as long as this many to start
_COMMON_SHARE = 1 / 6  # an edge of more texts than this is also kept as a dense row
_DENSE_CELLS = 1 << 18


class Postings:
    """A matrix of texts x edges, stored by edge."""

    def __init__(self, weights: csr_array):
        self._by_edge = weights.tocsc()
        self.n_texts: int = weights.shape[0]
        self.frequencies: Array = np.diff(self._by_edge.indptr)  # document frequencies
        is_common = self.frequencies > _COMMON_SHARE * self.n_texts
        self._dense_rows = kept_column_indices(is_common)
        self._dense = self._by_edge[:, is_common].T.toarray()

    def sums(self, edges: Array, factors: Array) -> Array:
        """For each text, the sum of factor x weight over these edges."""
        lengths = self.frequencies.take(edges)
        if lengths.sum() <= _FEW_ENTRIES:
            return self._sum_few(edges, factors, lengths)
        rows = self._dense_rows.take(edges)
        is_rare = rows < 0
        sums = self._sum_sparse(edges[is_rare], factors[is_rare], lengths[is_rare])
        rows, factors = rows[~is_rare], factors[~is_rare].astype(self._dense.dtype)
        step = _DENSE_CELLS // self.n_texts + 1
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            # Unlike BLAS, einsum adds in one order for every text, so that copies tie.
            sums += np.einsum("i,ij->j", factors[part], self._dense.take(rows[part], axis=0))
        return sums

    def _sum_sparse(self, edges: Array, factors: Array, lengths: Array) -> Array:
        if lengths.sum() <= _FEW_ENTRIES:
            return self._sum_few(edges, factors, lengths)
        matrix = self._by_edge
        return np.asarray(matrix[:, edges] @ factors.astype(matrix.dtype), np.float64)

    def _sum_few(self, edges: Array, factors: Array, lengths: Array) -> Array:
        matrix = self._by_edge
        entries = concatenated_ranges(matrix.indptr.take(edges), lengths)
        terms = factors.repeat(lengths) * matrix.data.take(entries)
        return np.asarray(np.bincount(matrix.indices.take(entries), terms, self.n_texts), float)
