"""The indexed texts, and the best of them for each query."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, Self, get_args

import numpy as np
from scipy.sparse import csr_array

from ..measures import Neighbors
from ..utils.arrays import Array, number_as_seen
from ..utils.parallel import iter_parallel
from ..utils.progress import progress
from ..utils.sparse import row_range, with_data
from ..vocab import Vocabulary
from .graphs import count_edges, count_short
from .scoring import BM25, Cosine, Query, Scorer

SearchMeasure = Literal["bm25", "cosine"]
SEARCH_MEASURES = get_args(SearchMeasure)
NO_MATCH = -1

_DECIMALS = 6  # scores are rounded, so that a copy scores exactly 1 and equal scores tie
_ROUNDING = 10.0**-_DECIMALS
_SAMPLE_STEP = 16
_BLOCK_QUERIES = 256
_SHORT_QUERY = 10_000  # characters, well within one chunk


class Corpus:
    """The graphs of the indexed texts. Each scorer is derived from them when first used."""

    def __init__(self, vocabulary: Vocabulary, counts: csr_array, in_opening: Array):
        self.vocabulary, self.counts, self.in_opening = vocabulary, counts, in_opening

    @classmethod
    def build(cls, spelled: list[str], n_jobs: int | None) -> Self:
        both, vocabulary, in_opening = count_edges(spelled, n_jobs)
        counts = row_range(both, 0, len(spelled))
        narrow = counts.data.astype(np.min_scalar_type(counts.data.max(initial=0)))
        return cls(vocabulary, with_data(counts, narrow), in_opening)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.vocabulary, self.counts, self.in_opening)

    @cached_property
    def bm25(self) -> BM25:
        return BM25(self.counts, self.in_opening)

    @cached_property
    def cosine(self) -> Cosine:
        return Cosine(self.counts)

    def search_one(
        self, spelled: str, measure: str, k: int, threshold: float
    ) -> tuple[Array, Array]:
        """The matches of one query and their scores, without the fixed costs of a batch."""
        if len(spelled) > _SHORT_QUERY:
            [query] = self._read([spelled])
        else:
            counts, own, in_opening = count_short(spelled)
            query = Query(self.vocabulary.locate(own), counts, in_opening)
        return _best(getattr(self, measure), query, k, threshold)

    def search(
        self, spelled: list[str], measure: str, k: int, threshold: float, n_jobs: int | None
    ) -> Neighbors:
        """The best k texts for each query."""
        if len(spelled) == 1:
            found = _no_matches(1, k)
            _put(found, 0, *self.search_one(spelled[0], measure, k, threshold))
            return found

        def read(rows: slice) -> Iterable[Query]:
            return self._read(spelled[rows])

        return _rank(read, len(spelled), getattr(self, measure), k, threshold, n_jobs)

    def _read(self, spelled: list[str]) -> Iterable[Query]:
        counts, own, in_opening = count_edges(spelled, None)
        columns = self.vocabulary.locate(own)
        for ends in pairwise(counts.indptr[: len(spelled) + 1].tolist()):
            edges, *amounts = _row(counts, in_opening, *ends)
            yield Query(columns.take(edges), *amounts)

    def search_itself(
        self, measure: str, k: int, threshold: float, n_jobs: int | None
    ) -> Neighbors:
        """The best k other texts for each text. Equal graphs are searched for only once."""
        ends = list(pairwise(self.counts.indptr.tolist()))
        graphs = (_row(self.counts, self.in_opening, *each) for each in ends)
        _, kinds = number_as_seen(map(b"".join, graphs))  # type: ignore[arg-type, unused-ignore]
        examples = np.unique(kinds, return_index=True)[1]

        def read(rows: slice) -> Iterable[Query]:
            for row in examples[rows]:
                yield Query(*_row(self.counts, self.in_opening, *ends[row]))

        found = _rank(read, len(examples), getattr(self, measure), k + 1, threshold, n_jobs)
        indices, scores = found.indices[kinds], found.scores[kinds]
        is_other = indices != np.arange(len(kinds))[:, None]
        is_other[is_other.all(axis=1), -1] = False
        shape = len(kinds), k
        return Neighbors(indices[is_other].reshape(shape), scores[is_other].reshape(shape))


def _row(counts: csr_array, in_opening: Array, start: int, stop: int) -> tuple[Array, Array, Array]:
    return counts.indices[start:stop], counts.data[start:stop], in_opening[start:stop]


def _rank(
    read: Callable[[slice], Iterable[Query]],
    n_queries: int,
    scorer: Scorer,
    k: int,
    threshold: float,
    n_jobs: int | None,
) -> Neighbors:
    """Score the queries that ``read(rows)`` gives, holding one row of scores a thread."""
    found = _no_matches(n_queries, k)

    def fill(start: int) -> int:
        stop = min(start + _BLOCK_QUERIES, n_queries)
        for row, query in enumerate(read(slice(start, stop)), start):
            _put(found, row, *_best(scorer, query, k, threshold))
        return stop - start

    starts = range(0, n_queries, _BLOCK_QUERIES)
    with progress("Searching", n_queries) as advance:
        for n_done in iter_parallel(fill, starts, n_jobs, shares_memory=True):
            advance(n_done)
    return found


def _no_matches(n_queries: int, k: int) -> Neighbors:
    return Neighbors(np.full((n_queries, k), NO_MATCH, np.int64), np.zeros((n_queries, k)))


def _put(found: Neighbors, row: int, texts: Array, scores: Array) -> None:
    found.indices[row, : len(texts)], found.scores[row, : len(texts)] = texts, scores


def _best(scorer: Scorer, query: Query, k: int, threshold: float) -> tuple[Array, Array]:
    """The k best texts that match and reach the threshold; of equals, the earlier."""
    if not (query.edges >= 0).any():
        return np.empty(0, np.int64), np.empty(0)
    scores = scorer.score(query, threshold - _ROUNDING)
    floor = threshold
    if len(sample := scores[::_SAMPLE_STEP]) > k:  # the kth best of some is reached by k of all
        floor = max(floor, np.sort(sample)[-k])
    texts = (scores > max(floor - _ROUNDING, 0)).nonzero()[0]
    scores = scores.take(texts)
    if len(texts) > k:
        kept = (scores >= np.partition(scores, -k)[-k] - _ROUNDING).nonzero()[0]
        texts, scores = texts.take(kept), scores.take(kept)
    scores = np.maximum(scores.round(_DECIMALS), _ROUNDING)
    best = (-scores).argsort(kind="stable")[: min(k, np.count_nonzero(scores >= threshold))]
    # By BM25, a text that repeats the query can outscore a copy of it.
    return texts.take(best), np.minimum(scores.take(best), 1.0)
