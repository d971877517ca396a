"""The indexed texts, and the best of them for each query."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import (
    Array,
    bounded_slices,
    concatenated_ranges,
    lengths_of,
    number_as_seen,
    offsets_of,
)
from ..utils.parallel import iter_parallel
from ..utils.progress import progress
from ..utils.sparse import column_sums, kept_column_indices, make_csr, stack_rows, with_columns
from ..vocab import Vocabulary
from .duplicates import group_similar
from .matches import Matches, require_room_for_matches
from .scorers import BM25, Cosine, QueryScorer, unit_rows
from .spelling import Counts, count_queries, count_texts

_BLOCK_QUERIES, _BLOCK_SIZE = 256, 1 << 17  # at most so many, with about so many edges in all
_BLOCK_MATCHES = 1 << 20  # and with room for about so many matches


class IndexedGraphs:
    """The graphs of the indexed texts. Each scorer is derived from them when first used."""

    def __init__(self, vocabulary: Vocabulary, counts: csr_array, in_opening: Array):
        self.vocabulary, self.counts, self.in_opening = vocabulary, counts, in_opening

    @classmethod
    def build(cls, spelled: list[str], n_jobs: int | None) -> Self:
        (indptr, edges, counts, in_opening), vocabulary = count_texts(spelled, n_jobs)
        narrow = counts.astype(np.min_scalar_type(counts.max(initial=0)))
        matrix = make_csr(narrow, edges, indptr, len(vocabulary))
        return cls(vocabulary, matrix, in_opening.astype(np.uint8))

    def followed_by(self, other: Self) -> Self:
        """As if the texts of both had been indexed at once."""
        vocabulary, columns = Vocabulary.merge([self.vocabulary, other.vocabulary])
        parts = zip((self.counts, other.counts), columns, strict=True)
        dtype = np.result_type(self.counts.dtype, other.counts.dtype)
        counts = stack_rows([with_columns(*part, len(vocabulary)) for part in parts], dtype)
        return type(self)(vocabulary, counts, np.append(self.in_opening, other.in_opening))

    def select(self, is_kept: Array) -> Self:
        """As if only these texts had been indexed. No edge of the others is left."""
        counts = self.counts[is_kept]
        is_used = column_sums(counts) > 0
        vocabulary = self.vocabulary.select(np.flatnonzero(is_used))
        counts = with_columns(counts, kept_column_indices(is_used), len(vocabulary))
        in_opening = self.in_opening[is_kept.repeat(np.diff(self.counts.indptr))]
        return type(self)(vocabulary, counts, in_opening)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.vocabulary, self.counts, self.in_opening)

    @cached_property
    def bm25(self) -> BM25:
        return BM25(self.counts, self.in_opening)

    @cached_property
    def cosine(self) -> Cosine:
        return Cosine(self.counts)

    def search(
        self, spelled: list[str], measure: str, k: int, threshold: float, n_jobs: int | None
    ) -> Matches:
        """The best k texts for each query."""
        scorer = getattr(self, measure)
        if len(spelled) == 1:  # without the fixed costs of a batch
            return _rank(count_queries(spelled, self.vocabulary), scorer, k, threshold)

        def read(rows: slice) -> Counts:
            return count_queries(spelled[rows], self.vocabulary)

        return _rank_in_blocks(read, lengths_of(spelled), scorer, k, threshold, n_jobs)

    def search_itself(self, measure: str, k: int, threshold: float, n_jobs: int | None) -> Matches:
        """The best k other texts for each text. Equal graphs are searched for only once."""
        indptr, parts = self.counts.indptr, (self.counts.indices, self.counts.data, self.in_opening)
        examples, kinds = self._distinct()
        sizes = np.diff(indptr)[examples]

        def read(rows: slice) -> Counts:
            entries = concatenated_ranges(indptr[examples[rows]], sizes[rows])
            return Counts(offsets_of(sizes[rows]), *(each.take(entries) for each in parts))

        found = _rank_in_blocks(read, sizes, getattr(self, measure), k + 1, threshold, n_jobs)
        return found.of_others(kinds, k)

    def duplicates(self, threshold: float, n_jobs: int | None) -> Array:
        """Each text's group, numbered in the order of their first texts."""
        examples, kinds = self._distinct()
        groups = group_similar(unit_rows(self.counts)[0][examples], threshold, n_jobs)[kinds]
        empty = np.flatnonzero(np.diff(self.counts.indptr) == 0)
        groups[empty] = len(groups) + empty  # an empty text matches nothing, not even another
        return number_as_seen(groups.tolist())[1]

    def _distinct(self) -> tuple[Array, Array]:
        """The first text that has each distinct graph, and each text's index among those."""
        indptr, parts = self.counts.indptr, (self.counts.indices, self.counts.data, self.in_opening)
        graphs = ([each[start:stop] for each in parts] for start, stop in pairwise(indptr.tolist()))
        _, kinds = number_as_seen(map(b"".join, graphs))  # type: ignore[arg-type, unused-ignore]
        return np.unique(kinds, return_index=True)[1], kinds


def _rank(queries: Counts, scorer: QueryScorer, k: int, threshold: float) -> Matches:
    return scorer.postings.rank(queries, scorer.weigh(queries, threshold), k, threshold)


def _rank_in_blocks(
    read: Callable[[slice], Counts],
    sizes: Array,
    scorer: QueryScorer,
    k: int,
    threshold: float,
    n_jobs: int | None,
) -> Matches:
    """Rank the queries that ``read(rows)`` gives, which have about these ``sizes``."""

    def rank(rows: slice) -> Matches:
        return _rank(read(rows), scorer, k, threshold)

    n_queries = max(min(_BLOCK_QUERIES, _BLOCK_MATCHES // max(k, 1)), 1)
    blocks = bounded_slices(np.maximum(sizes, _BLOCK_SIZE // n_queries), _BLOCK_SIZE)
    parts, n_found = [], 0
    with progress("Searching", len(sizes)) as advance:
        for part in iter_parallel(rank, blocks, n_jobs, shares_memory=True):
            parts.append(part)
            n_found += len(part.texts)
            require_room_for_matches(n_found)
            advance(len(part.counts))
    return Matches.join(parts)
