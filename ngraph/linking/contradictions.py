"""Telling a different word from a different spelling.

"Jane Smith" is about as similar to "John Smith" as "J. Smyth" is. But only the first two
*contradict* each other: each has a word that nothing in the other accounts for. A word is
accounted for by itself, a misspelling, an abbreviation, or a wording that the table uses for it.
"""

from collections.abc import Iterable
from itertools import takewhile
from operator import eq
from typing import NamedTuple

import numpy as np
import regex
from scipy.sparse import csr_array

from ..utils.arrays import Array, concatenated_ranges, number_as_seen, number_keys, offsets_of
from ..utils.sparse import canonical, column_sums, entry_rows, make_csr
from .cells import batches, compare_graphs, distinct_pairs
from .records import Cells, Records

_SHORT_CELL = 12  # words; in a longer cell one stray word is only part of a contradiction
_MAX_WORD_PAIRS = 100  # beyond this, two cells differ too much to be searched for misspellings
_LONG_WORD = 7  # letters; it may have several slips, if its graph stays alike
_MIN_LIKENESS, _LENIENT_LIKENESS = 0.65, 0.35
_MIN_REWORDINGS = 5
_TWO_SHORT_NUMBERS = regex.compile(r"(?<!\d ?)(\d{1,3}) (\d{1,2})(?<!\d{3} \d{2})(?! ?\d)")


class _Leftovers(NamedTuple):
    """For some pairs of cells, the words of each that the other lacks, and how those pair up."""

    sides: tuple[csr_array, csr_array]  # pairs x words
    entries: tuple[Array, Array]  # into each side
    words: Array  # 2 x word pairs


class Verdict(NamedTuple):
    """Columns x pairs, from 0 to 1."""

    contradiction: Array
    agreement: Array  # the share of both cells' words that are accounted for

    def credit(self, similarities: Array) -> Array:
        """What the cells gain where their words agree better than their letters do.

        "Smith, J." and "John Smith" share few edges, though every word is accounted for.
        """
        gain = np.maximum(self.agreement - similarities, 0) * (1 - self.contradiction)
        return np.asarray(gain / 2)


def check_words(checks: Iterable["WordCheck"], pairs: Array, lenient: bool = False) -> Verdict:
    """``lenient`` allows for both cells being misspelt, as two copies of a third may be."""
    return Verdict(*np.stack([check(pairs, lenient) for check in checks], axis=1))


class WordCheck:
    """Compares the cells of one column word by word."""

    def __init__(self, records: Records, cells: Cells):
        self.records, self.cells = records, cells
        split = [text.split() for text in cells.texts]
        words, numbers = number_as_seen(word for own in split for word in own)
        offsets = offsets_of([len(own) for own in split])
        self.held = make_csr(np.ones(len(numbers), np.int32), numbers, offsets, len(words))
        self.held.sum_duplicates()
        self.held.data[:] = 1
        self.words = np.array(words, object)
        self.frequencies = column_sums(self.held, cells.counts)
        self.lengths = np.fromiter(map(len, words), np.int64)
        self.initials = np.fromiter((ord(word[0]) for word in words), np.int64)
        self.has_digit = np.fromiter((any(map(str.isdigit, word)) for word in words), bool)
        self.is_roman = np.fromiter((not word.lower().strip("ivx") for word in words), bool)
        self.unspaced = number_as_seen(map(_without_spacing, cells.texts))[1]
        self.rewordings = np.empty(0, np.int64)

    def __call__(self, pairs: Array, lenient: bool) -> Array:
        """The two rows of a :class:`Verdict` on these pairs of records."""
        cells, indices = distinct_pairs(self.cells.numbers[pairs])
        n_words = np.diff(self.held.indptr)[cells]
        n_stray = np.zeros(cells.shape)
        for batch in batches(n_words.sum(axis=0) + n_words.prod(axis=0).clip(0, _MAX_WORD_PAIRS)):
            n_stray[:, batch] = self._count_stray_words(self._leftovers(cells[:, batch]), lenient)
        n_stray[:, self.unspaced[cells[0]] == self.unspaced[cells[1]]] = 0
        contradiction = n_stray.min(axis=0) * _SHORT_CELL / np.maximum(n_words.min(axis=0), 1)
        agreement = 1 - n_stray.sum(axis=0) / np.maximum(n_words.sum(axis=0), 1)
        return np.stack([np.minimum(contradiction, 1), agreement * n_words.all(axis=0)])[:, indices]

    def learn_rewordings(self, close_pairs: Array) -> None:
        """Note the words that keep facing one phrase: "VLDB" and "Very Large Data Bases".

        A swap of one word for another teaches nothing, as it is also how a couple differs.
        """
        rest = self._leftovers(self.cells.numbers[close_pairs])
        sizes = np.stack([np.diff(side.indptr) for side in rest.sides])
        is_phrase = (sizes.max(axis=0) >= 3)[entry_rows(rest.sides[0])[rest.entries[0]]]
        is_usable = is_phrase & ~self.has_digit[rest.words].any(axis=0)
        words, indices = distinct_pairs(np.sort(rest.words[:, is_usable], axis=0))
        together = np.bincount(indices)
        is_mutual = np.asarray(sizes.all(axis=0), float)
        in_all = np.add(*(column_sums(side, is_mutual) for side in rest.sides))
        is_habit = together >= np.maximum(_MIN_REWORDINGS, in_all[words].max(axis=0) / 3)
        self.rewordings = self._keys(words[:, is_habit])

    def _keys(self, words: Array) -> Array:
        return np.asarray(words.min(axis=0) * len(self.words) + words.max(axis=0))

    def _leftovers(self, cells: Array) -> _Leftovers:
        first, second = self.held[cells[0]], self.held[cells[1]]
        first, second = canonical(first > second), canonical(second > first)
        n_first, n_second = (np.diff(side.indptr).astype(np.int64) for side in (first, second))
        rows = entry_rows(first)
        n_partners = np.where(n_first * n_second <= _MAX_WORD_PAIRS, n_second, 0)[rows]
        in_first = np.repeat(np.arange(first.nnz), n_partners)
        in_second = concatenated_ranges(second.indptr[rows], n_partners)
        words = np.stack([first.indices[in_first], second.indices[in_second]]).astype(np.int64)
        return _Leftovers((first, second), (in_first, in_second), words)

    def _count_stray_words(self, rest: _Leftovers, lenient: bool) -> Array:
        """2 x pairs: the words of each side that nothing accounts for."""
        words, indices = distinct_pairs(rest.words)
        is_variant = self._are_misspelt(words, lenient) | self._are_abbreviated(words)
        is_variant &= ~self.is_roman[words].all(axis=0)  # Henry VII is no slip for Henry VIII
        is_variant |= np.isin(self._keys(words), self.rewordings)
        counts = []
        for side, entries in zip(rest.sides, rest.entries, strict=True):
            is_stray = np.ones(side.nnz, bool)
            is_stray[entries[is_variant[indices]]] = False
            counts.append(np.bincount(entry_rows(side)[is_stray], minlength=side.shape[0]))
        return np.stack(counts)

    def _are_misspelt(self, words: Array, lenient: bool) -> Array:
        lengths, frequencies = (
            np.sort(self.lengths[words], axis=0),
            np.sort(self.frequencies[words], axis=0),
        )
        is_possible = (lengths[1] >= 4) & (lengths[1] - lengths[0] <= 2)
        # "Mark" and "Mary" are two names if both are in use; a slip is much rarer than its word.
        is_possible &= (frequencies[0] <= 2) | (5 * frequencies[0] <= frequencies[1])
        # A wrong digit makes another number, unless it is long and other columns can vouch.
        may_slip = (lengths[1] >= 5) & (len(self.records.columns) >= 3)
        is_possible &= may_slip | ~self.has_digit[words].all(axis=0)
        words, is_long = words[:, is_possible], lenient | (lengths[0, is_possible] >= _LONG_WORD)
        likeness = _LENIENT_LIKENESS if lenient else _MIN_LIKENESS
        is_slip = np.fromiter(map(_differ_by_one_slip, *self.words[words]), bool)
        is_slip[is_long] |= self._likeness(words[:, is_long]) >= likeness
        is_possible[is_possible] = is_slip
        return np.asarray(is_possible)

    def _likeness(self, words: Array) -> Array:
        used, pairs = number_keys(words.ravel())
        letters = self.records.graphs(
            self.words[used], lmin=1, lmax=1, dwin=2, window="symmetric", analyzer="char", pad=True
        )
        return compare_graphs(letters, pairs.reshape(2, -1), "cosine")

    def _are_abbreviated(self, words: Array) -> Array:
        short, long = np.where(np.less(*self.lengths[words]), words, words[::-1])
        is_possible = (self.initials[short] == self.initials[long]) & ~self.has_digit[short]
        is_possible &= 5 * self.lengths[short] <= 3 * self.lengths[long]
        candidates = self.words[short[is_possible]], self.words[long[is_possible]]
        is_possible[is_possible] = np.fromiter(map(_abbreviates, *candidates), bool)
        return np.asarray(is_possible)


def _without_spacing(text: str) -> str:
    """A long number may be grouped in any way, but "flat 1, 12" is not "flat 11, 2"."""
    return _TWO_SHORT_NUMBERS.sub(r"\1/\2", text).replace(" ", "")


def _differ_by_one_slip(first: str, second: str) -> bool:
    """A letter dropped, added or changed, or two swapped. Graphs are too coarse for short words."""
    if first[0] != second[0] and first[-1] != second[-1]:
        return False
    start = len(list(takewhile(bool, map(eq, first, second))))
    a, b = first[start:], second[start:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def _abbreviates(short: str, long: str) -> bool:
    """As "Rob" does "Robert", and "Ltd" does "Limited"; "Ann" does not abbreviate "Adrianna"."""
    letters = iter(long)
    is_contraction = set(short[1:]).isdisjoint("aeiou") and short[-1] == long[-1]
    is_contraction |= set(short).isdisjoint("aeiou")
    return long.startswith(short) or (is_contraction and all(c in letters for c in short))
