"""Finding the vocabulary of a corpus: all its symbols, n-grams and edges, in sorted order."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import NamedTuple

import numpy as np

from ..kernels.neighbors import DistinctPairs, drop_repeats
from ..kernels.ngrams import NGramTable, count_keys, renumber
from ..params import GraphParams
from ..text.analyzers import Alphabet, index_symbols, sort_symbols
from ..utils.arrays import Array, GrowingArray, offsets_of, sort_with_order
from ..utils.parallel import count_threads, iter_ahead, run_parallel
from ..vocab import RankTable, Vocabulary, gram_keys, symbol_dtype
from .chunks import Chunk, chunk_slices
from .counting import Span


class NumberedCorpus(NamedTuple):
    """A corpus's vocabulary, and for each rank the vertex at each of the corpus's positions."""

    vocabulary: Vocabulary
    vertices: list[Array]
    spans: list[Span]


def number_corpus(
    chunks: Iterable[Chunk], params: GraphParams, n_positions: int, n_jobs: int | None
) -> NumberedCorpus:
    """``n_positions`` is a guess at the chunks' total length."""
    ngram_tables = [NGramTable(rank) for rank in params.ranks]
    growing = [GrowingArray(np.uint32, n_positions) for _ in params.ranks]
    symbols_seen, lengths = _SymbolsSeen(), []

    def number(chunk: Chunk) -> list[Array]:
        symbols = symbols_seen.add(chunk)
        lengths.append(chunk.offsets[1:] - chunk.offsets[:-1])
        by_rank = [chunk.blank_vertices(rank, params) for rank in params.ranks]
        for table, own in zip(ngram_tables, by_rank, strict=True):
            table.add(symbols, own)
        return by_rank

    for by_rank in iter_ahead(number, chunks, n_jobs):
        for of_corpus, own in zip(growing, by_rank, strict=True):
            of_corpus.append(own)
    alphabet, indices = symbols_seen.sort()
    offsets, vertices = offsets_of(np.concatenate(lengths)), [each.finish() for each in growing]
    slices = chunk_slices(offsets[1:] - offsets[:-1], params)
    spans = [Span.whole(offsets[rows.start : rows.stop + 1]) for rows in slices]
    tables = []
    for table, own in zip(ngram_tables, vertices, strict=True):
        grams = indices.take(table.ngrams)
        order = sort_with_order(gram_keys(grams, len(alphabet)))[1]
        places = np.empty(len(order), np.uint32)
        places[order] = np.arange(len(order), dtype=np.uint32)
        renumber(own, places)
        tables.append(
            RankTable(grams.take(order, axis=0), *_find_edges(own, spans, params, n_jobs))
        )
    return NumberedCorpus(Vocabulary(params, alphabet, tables), vertices, spans)


class _SymbolsSeen:
    """Gives a symbol the same code in every chunk: a character its code point."""

    def __init__(self) -> None:
        self._codes: defaultdict[Hashable, int] = defaultdict(count().__next__)
        self._counts = np.zeros(1, np.int64)  # of each code point

    def add(self, chunk: Chunk) -> Array:
        """The chunk's symbols as codes."""
        symbols, offsets, alphabet = chunk
        if alphabet is not None:
            renumber(symbols, np.fromiter(map(self._codes.__getitem__, alphabet), np.uint32))
            return symbols
        if (missing := int(symbols.max(initial=0)) + 1 - len(self._counts)) > 0:
            self._counts = np.concatenate([self._counts, np.zeros(missing, np.int64)])
        count_keys(symbols, self._counts)
        self._counts[0] -= len(offsets) - 1  # the empty position after each document
        return symbols

    def sort(self) -> tuple[Alphabet, Array]:
        """The sorted alphabet, and each code's index in it."""
        if self._codes:
            alphabet = sort_symbols(self._codes)
            indices = map(index_symbols(alphabet).get, self._codes)
            return alphabet, np.fromiter(indices, symbol_dtype(len(alphabet)), len(alphabet))
        code_points = self._counts.nonzero()[0]
        by_code = np.zeros(len(self._counts), symbol_dtype(len(code_points)))
        by_code[code_points] = np.arange(len(code_points))
        return tuple(map(chr, code_points.tolist())), by_code


def _find_edges(
    vertices: Array, spans: list[Span], params: GraphParams, n_jobs: int | None
) -> tuple[Array, Array]:
    """The sources and targets of the distinct edges, sorted."""
    n_parts = min(count_threads(n_jobs), len(spans))

    def of_part(number: int) -> Array:
        distinct = DistinctPairs(len(vertices) * params.reach // n_parts)
        waiting = spans[number * len(spans) // n_parts : (number + 1) * len(spans) // n_parts]
        while waiting:
            span = waiting.pop()
            if halves := span.halves(params):
                waiting += halves
            else:
                distinct.add(span.list_pairs(vertices, params)[0])
        return distinct.finish()

    pairs, *others = run_parallel(of_part, range(n_parts), n_jobs, shares_memory=True)
    if others:
        pairs = np.concatenate([pairs, *others])
        pairs.sort(kind="stable")  # which merges the sorted parts
        pairs = pairs[: drop_repeats(pairs)]
    sources, targets = np.empty((2, len(pairs)), np.int32)
    np.right_shift(pairs, 32, out=sources, casting="unsafe")
    np.copyto(targets, pairs, casting="unsafe")  # the low half
    return sources, targets
