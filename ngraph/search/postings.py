"""The inverted index: for each edge, the texts that hold it, with a weight each."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..kernels.compiling import as_input
from ..kernels.search import rank_texts
from ..utils.arrays import Array
from ..utils.sparse import kept_column_indices
from .matches import Matches
from .spelling import Counts

_COMMON_SHARE = 1 / 4  # an edge of more texts than this is faster to add as a dense row
_ROW_COST = 2  # of reading an entry of a text's row, against adding one of the postings


class QueryWeights(NamedTuple):
    """What ``rank_texts`` needs of some queries: factors by entry, the rest by query."""

    factors: Array
    late_factors: Array
    most_late: Array
    boosts: Array


class Postings:
    """A matrix of texts x edges, stored by edge. With ``keeps_rows`` it serves late factors too."""

    def __init__(self, weights: csr_array, discounts: Array, keeps_rows: bool):
        by_edge, self._discounts = weights.tocsc(), discounts
        self.frequencies: Array = np.diff(by_edge.indptr)  # document frequencies
        is_common = self.frequencies > _COMMON_SHARE * weights.shape[0]
        dense = by_edge[:, is_common].T.toarray(order="C").ravel()
        dense_rows, rows = kept_column_indices(is_common), weights if keeps_rows else weights[:0]
        self._index = *_parts(by_edge), as_input(dense_rows, np.uint32), dense, *_parts(rows)

    def rank(self, queries: Counts, weights: QueryWeights, k: int, threshold: float) -> Matches:
        """For each query, the best k texts that match and reach the threshold."""
        n_queries = len(weights.boosts)
        offsets = np.empty(n_queries + 1, np.int64)
        texts, scores = np.empty(n_queries * k, np.int64), np.empty(n_queries * k)
        n_edges = len(self.frequencies) if len(weights.late_factors) else 0
        scratch = np.zeros(len(self._discounts)), np.zeros(n_edges)
        index = *self._index, _ROW_COST, self._discounts
        rest: tuple[Any, ...] = *index, k, threshold, *scratch, offsets, texts, scores
        rank_texts(queries.indptr, queries.edges, *weights, *rest)
        # Copies free the unused room. By BM25, a text that repeats the query can outscore a copy.
        return Matches(offsets, texts[: offsets[-1]].copy(), np.minimum(scores[: offsets[-1]], 1))


def _parts(matrix: csr_array) -> tuple[Array, Array, Array]:
    weights = matrix.data.astype(np.float32, copy=False)
    return matrix.indptr.astype(np.int64), as_input(matrix.indices, np.uint32), weights
