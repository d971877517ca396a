"""The two scores of a search: BM25 for relevance, and a cosine for similarity."""

from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import Array, sort_with_order
from ..utils.sparse import column_sums, row_blocks, row_range, row_sums, with_data
from .postings import Postings, QueryWeights
from .spelling import Counts

K1, B = 2.0, 0.75
OPENING_BONUS = 2  # an occurrence in the opening counts this many times more
MAX_RECURRENCE = 8  # or one text of a repeated word would decide that word's weight
LONG_QUERY, LENGTH_DISCOUNT = 0.25, 0.25
_CHANCE_COSINE = 0.1  # unrelated texts seldom reach this on their rarer edges
_NO_FACTORS = np.zeros(0)


class QueryScorer(Protocol):
    postings: Postings

    def weigh(self, queries: Counts, threshold: float) -> QueryWeights: ...


def _rows_of_entries(queries: Counts) -> tuple[Array, int]:
    sizes = queries.indptr[1:] - queries.indptr[:-1]
    return np.arange(len(sizes)).repeat(sizes), len(sizes)


def _damp(counts: Array) -> Array:
    damped: Array = np.log(counts, dtype=np.float64)
    damped += 1
    return damped


class BM25:
    """BM25 on edges, as a share of what a copy of the query would score.

    An edge's idf is multiplied by its mean count in the texts that hold it. The words of a topic
    recur within a text, whereas rare words without one, such as "what" among abstracts, do not.

    A long text holds many of a long query's edges by chance. So if the query has ``LONG_QUERY`` of
    the mean length, a longer text is discounted by the ratio of the two to ``LENGTH_DISCOUNT``.
    """

    def __init__(self, counts: csr_array, in_opening: Array):
        boosted = in_opening * np.float32(OPENING_BONUS)
        np.add(boosted, counts.data, out=boosted, casting="unsafe")
        lengths = row_sums(counts, boosted)
        self._mean_length = float(lengths.sum() / max(np.count_nonzero(lengths), 1)) or 1.0
        boosted /= boosted + np.repeat(self._half_point(lengths), np.diff(counts.indptr))
        discounts = np.maximum(lengths, 1, dtype=np.float64) ** -LENGTH_DISCOUNT
        self.postings = Postings(with_data(counts, boosted), discounts, keeps_rows=False)
        recurrences = with_data(counts, np.minimum(counts.data, MAX_RECURRENCE))
        frequencies = self.postings.frequencies
        mean_counts = column_sums(recurrences, presence=False) / np.maximum(frequencies, 1)
        idf = np.log((counts.shape[0] + 1) / (np.pad(frequencies, (0, 1)) + 0.5))
        self._edge_weights = idf * np.append(mean_counts, 1)  # the last is an unknown edge's

    def _half_point(self, lengths: Array) -> Array:
        """The count at which an edge gives half of its weight, in texts of these lengths."""
        return K1 * (1 - B) + lengths * (K1 * B / self._mean_length)

    def weigh(self, queries: Counts, threshold: float) -> QueryWeights:
        rows, n_rows = _rows_of_entries(queries)
        factors = _damp(queries.counts) * self._edge_weights.take(queries.edges, mode="clip")
        boosted = queries.in_opening * float(OPENING_BONUS) + queries.counts
        lengths = np.bincount(rows, boosted, n_rows)
        of_copy = factors * boosted / (boosted + self._half_point(lengths).take(rows))
        factors /= np.bincount(rows, of_copy, n_rows).take(rows)
        is_long = lengths >= LONG_QUERY * self._mean_length
        boosts = np.where(is_long, lengths**LENGTH_DISCOUNT, np.inf)
        return QueryWeights(factors, _NO_FACTORS, np.zeros(n_rows), boosts)


def unit_rows(counts: csr_array) -> tuple[csr_array, Array]:
    """The graphs as the cosine weighs them, and the edges' weights, lastly an unknown edge's."""
    frequencies = np.append(column_sums(counts), 0)
    # This idf is at least 1, so that what near-copies share counts in a tiny corpus too.
    edge_weights = np.sqrt(1 + np.log((1 + counts.shape[0]) / (1 + frequencies)))
    scaled = np.empty(counts.nnz, np.float32)
    for start, stop in row_blocks(counts):
        block = row_range(counts, start, stop)
        weights = _damp(block.data)
        weights *= edge_weights.take(block.indices)
        weights /= np.repeat(np.sqrt(row_sums(block, weights**2)), np.diff(block.indptr))
        scaled[counts.indptr[start] : counts.indptr[stop]] = weights
    return with_data(counts, scaled), edge_weights


class Cosine:
    """The cosine of graphs whose edges weigh (1 + ln count) x the root of their idf."""

    def __init__(self, counts: csr_array):
        rows, self._edge_weights = unit_rows(counts)
        self.postings = Postings(rows, np.ones(counts.shape[0]), keeps_rows=True)
        frequencies = np.append(self.postings.frequencies, 0).astype(np.int64)
        self._n_lacking = counts.shape[0] - frequencies  # texts, for each edge

    def weigh(self, queries: Counts, threshold: float) -> QueryWeights:
        rows, n_rows = _rows_of_entries(queries)
        weights = _damp(queries.counts) * self._edge_weights.take(queries.edges, mode="clip")
        weights /= np.sqrt(np.bincount(rows, weights**2, n_rows)).take(rows)
        if threshold <= _CHANCE_COSINE:
            return QueryWeights(weights, _NO_FACTORS, np.zeros(n_rows), np.ones(n_rows))

        # The commonest edges take most of the time, and add at most their norm to any cosine.
        # So the others are summed first, and show which texts can still reach the threshold.
        weights[queries.edges >= len(self.postings.frequencies)] = 0
        order = sort_with_order(rows << 32 | self._n_lacking.take(queries.edges, mode="clip"))[1]
        squares = np.square(weights.take(order)).cumsum()
        squares -= np.append(0, squares).take(queries.indptr.take(rows))
        late = np.zeros(len(weights))
        late[order] = weights.take(order) * (squares < (threshold - _CHANCE_COSINE) ** 2)
        norms = np.sqrt(np.bincount(rows, late**2, n_rows))
        return QueryWeights(weights - late, late, norms, np.ones(n_rows))
