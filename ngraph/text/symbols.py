"""*Symbols* in Giannakopoulos's sense: strings that occur more often than by chance.

Here a character is whatever the analyzer yields, so symbols may be made of words or items too.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from ..params import GraphOptions, GraphParams
from ..utils.arrays import Array, lengths_of, offsets_of, run_offsets, sort_with_order
from ..utils.sparse import make_csr
from .analyzers import Symbols, analyze, encode, join_ngrams
from .documents import check_documents

# A repeated text would otherwise be one symbol, thousands of characters long.
MAX_SYMBOL_LENGTH = 20
MAX_RANK = 6


@dataclass(frozen=True)
class SymbolScan:
    """A corpus cut into symbols.

    Attributes
    ----------
    lengths : ndarray
        The length of each piece, in reading order.
    symbols : list
        The distinct symbols, shortest first.
    n_symbols, n_others : ndarray of shape (6,)
        For ranks 1 to 6, each document's distinct n-grams that are symbols, and that are not.
    """

    lengths: Array
    symbols: list[Any]
    n_symbols: Array
    n_others: Array


def scan_symbols(documents: list[Symbols], params: GraphParams) -> SymbolScan:
    """Grow X by the next character y while count(Xy) > ceil(count(X) / alphabet size)."""
    alphabet, characters = encode(documents, params)
    sizes = lengths_of(documents)
    reach = np.zeros(len(characters), np.int64)  # of a symbol that would start at each position
    by_length = list(_grow(characters, sizes, len(alphabet), reach))
    starts = _follow(reach)
    spellings = np.fromiter(alphabet, object, len(alphabet))
    symbols: list[Any] = []
    n_symbols, n_all = np.zeros((2, MAX_RANK), np.int64)
    for length, (positions, gram_ids, frequencies) in enumerate(by_length, 1):
        found = starts[reach[starts] == length]
        ids, first = np.unique(gram_ids[positions.searchsorted(found)], return_index=True)
        grams = characters[found[first, None] + np.arange(length)]
        symbols += join_ngrams(spellings[grams].tolist(), params)
        if length <= MAX_RANK:
            n_symbols[length - 1], n_all[length - 1] = frequencies[ids].sum(), frequencies.sum()
    return SymbolScan(reach[starts], symbols, n_symbols, n_all - n_symbols)


def _grow(
    characters: Array, sizes: Array, n_characters: int, reach: Array
) -> Iterator[tuple[Array, Array, Array]]:
    """Fill in ``reach``, and yield the n-grams that still grow, length by length.

    Each result is their positions, their ids, and the document frequency of each id.
    """
    documents = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    ends = offsets_of(sizes)[1:].take(documents)
    positions = np.arange(len(characters))
    ids, needed = np.zeros((2, len(characters)), np.int64)
    is_growing = np.ones(len(characters), bool)
    for length in range(1, MAX_SYMBOL_LENGTH + 1):
        fits = positions + length <= ends.take(positions)
        # Whether a string still grows depends on the string alone, so its count stays exact.
        kept = np.flatnonzero(fits & is_growing if length > MAX_RANK else fits)
        positions, needed, is_growing = positions[kept], needed[kept], is_growing[kept]
        keys, order = sort_with_order(ids[kept] * n_characters + characters[positions + length - 1])
        runs = run_offsets(keys)
        counts, ids = np.diff(runs), np.empty(len(keys), np.int64)
        ids[order] = np.repeat(np.arange(len(counts)), counts)
        frequencies = counts
        if length <= MAX_RANK:  # the sort is stable, so an n-gram's documents come in order
            is_new = np.diff(documents.take(positions).take(order), prepend=-1) != 0
            is_new[runs[:-1]] = True
            frequencies = np.add.reduceat(is_new, runs[:-1], dtype=np.int64)
        is_growing &= counts.take(ids) > needed
        reach[positions[is_growing]] = length
        needed = (-(-counts // max(n_characters, 1))).take(ids)
        yield positions[is_growing], ids[is_growing], frequencies


def _follow(reach: Array) -> Array:
    """The positions visited by jumping ``reach`` ahead, from the first position to the end."""
    end = len(reach)
    indptr = np.append(np.arange(end + 1), end)
    jumps = make_csr(np.ones(end), np.arange(end) + reach, indptr, end + 1)
    return breadth_first_order(jumps, 0, return_predecessors=False)[:-1]


def extract_symbols(texts: Iterable[object], **params: Unpack[GraphOptions]) -> list[Any]:
    """Find the *symbols* of a corpus: strings that occur more often than chance would have it.

    Parameters
    ----------
    texts : iterable of str
    **params
        ``analyzer``, ``lowercase``, ``strip_accents`` and ``preprocessor``, as in
        :class:`~ngraph.NGramGraphTransformer`.

    Returns
    -------
    list of str, or of tuple for sequences
        The distinct symbols, shortest first.

    References
    ----------
    Giannakopoulos (2010), "N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems (Part I)".

    Examples
    --------
    >>> extract_symbols(["the cat", "the dog", "the hen", "a theory"])[-1]
    'the '
    """
    checked = GraphParams.check(**params)
    documents = [analyze(text, checked) for text in check_documents(texts, checked.analyzer)]
    return scan_symbols(documents, checked).symbols
