"""The two scores of a search: BM25 for relevance, and a cosine for similarity."""

from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import Array, concatenated_ranges, find_sorted
from ..utils.sparse import column_sums, row_sums, with_data
from .postings import Postings

Lengths = TypeVar("Lengths", float, Array)

K1, B = 2.0, 0.75
OPENING_BONUS = 2  # an occurrence in the opening counts this many times more
MAX_RECURRENCE = 8  # or one text of a repeated word would decide that word's weight
LONG_QUERY, LENGTH_DISCOUNT = 0.25, 0.25
_CHANCE_COSINE = 0.1  # unrelated texts seldom reach this on their rarer edges
_SEARCH_COST = 10  # of looking up an entry of a row, against adding one of the postings


class Query(NamedTuple):
    """The graph of one query."""

    edges: Array  # increasing columns of the index, between which -1 stands for an unknown edge
    counts: Array
    in_opening: Array


class Scorer(Protocol):
    def score(self, query: Query, threshold: float) -> Array:
        """Each text's score. One that is below ``threshold`` may be given too low."""
        ...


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
        boosted += counts.data
        lengths = row_sums(counts, boosted)
        self._mean_length = float(lengths.sum() / max(np.count_nonzero(lengths), 1)) or 1.0
        boosted /= boosted + np.repeat(self._half_point(lengths), np.diff(counts.indptr))
        self._postings = Postings(with_data(counts, boosted))
        recurrences = with_data(counts, np.minimum(counts.data, MAX_RECURRENCE))
        frequencies = self._postings.frequencies
        mean_counts = column_sums(recurrences, presence=False) / np.maximum(frequencies, 1)
        idf = np.log((counts.shape[0] + 1) / (np.pad(frequencies, (0, 1)) + 0.5))
        self._edge_weights = idf * np.append(mean_counts, 1)  # the last is an unknown edge's
        self._discounts = np.maximum(lengths, 1, dtype=np.float64) ** -LENGTH_DISCOUNT

    def _half_point(self, lengths: Lengths) -> Lengths:
        """The count at which an edge gives half of its weight, in texts of these lengths."""
        return K1 * (1 - B) + lengths * (K1 * B / self._mean_length)

    def score(self, query: Query, threshold: float) -> Array:
        factors = _damp(query.counts) * self._edge_weights.take(query.edges)
        boosted = query.in_opening * float(OPENING_BONUS) + query.counts
        length = float(boosted.sum())
        factors /= factors @ (boosted / (boosted + self._half_point(length)))
        is_known = query.edges >= 0
        scores = self._postings.sums(query.edges[is_known], factors[is_known])
        if length >= LONG_QUERY * self._mean_length:
            scores *= np.minimum(self._discounts * length**LENGTH_DISCOUNT, 1)
        return scores


class Cosine:
    """The cosine of graphs whose edges weigh (1 + ln count) x the root of their idf."""

    def __init__(self, counts: csr_array):
        frequencies = np.append(column_sums(counts), 0)  # the last is an unknown edge's
        # This idf is at least 1, so that what near-copies share counts in a tiny corpus too.
        self._edge_weights = np.sqrt(1 + np.log((1 + counts.shape[0]) / (1 + frequencies)))
        weights = _damp(counts.data)
        weights *= self._edge_weights.take(counts.indices)
        weights /= np.repeat(np.sqrt(row_sums(counts, weights**2)), np.diff(counts.indptr))
        self._rows = with_data(counts, weights)
        self._postings = Postings(self._rows)

    def score(self, query: Query, threshold: float) -> Array:
        weights = _damp(query.counts) * self._edge_weights.take(query.edges)
        is_known = query.edges >= 0
        edges, weights = query.edges[is_known], weights[is_known] / np.sqrt(weights @ weights)
        if threshold <= _CHANCE_COSINE:
            return self._postings.sums(edges, weights)

        # The commonest edges take most of the time, and add at most their norm to any cosine.
        # So the others are summed first, and show which texts can still reach the threshold.
        frequencies = self._postings.frequencies.take(edges)
        order = np.argsort(-frequencies, kind="stable")
        norms = np.sqrt(np.square(weights.take(order)).cumsum())
        n_common = norms.searchsorted(threshold - _CHANCE_COSINE)
        common, rare = np.sort(order[:n_common]), order[n_common:]
        scores = self._postings.sums(edges.take(rare), weights.take(rare))
        if n_common:
            candidates = np.flatnonzero(scores >= threshold - norms[n_common - 1])
            scores[candidates] += self._products(candidates, edges[common], weights[common])
        return scores

    def _products(self, texts: Array, edges: Array, weights: Array) -> Array:
        """``Postings.sums`` for a few texts alone, from their own rows if those are shorter."""
        rows = self._rows
        starts = rows.indptr.take(texts)
        lengths = rows.indptr.take(texts + 1) - starts
        if _SEARCH_COST * lengths.sum() > self._postings.frequencies.take(edges).sum():
            return self._postings.sums(edges, weights).take(texts)
        entries = concatenated_ranges(starts, lengths)
        found = find_sorted(edges, rows.indices.take(entries))
        terms = np.append(weights, 0).take(found) * rows.data.take(entries)
        return np.bincount(np.repeat(np.arange(len(texts)), lengths), terms, len(texts))
