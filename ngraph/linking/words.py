"""Telling a different word from a different spelling.

"Jane Smith" is about as similar to "John Smith" as "J. Smyth" is. But only the first two
*differ*: each has a stray word, one that nothing in the other accounts for. A word is accounted
for by itself, a misspelling, an abbreviation, or its two halves.
"""

from itertools import chain
from operator import eq
from typing import NamedTuple

import numpy as np
import regex
from scipy.sparse import csr_array

from ..utils.arrays import (
    Array,
    concatenated_ranges,
    lengths_of,
    number_as_seen,
    number_keys,
    offsets_of,
)
from ..utils.sparse import canonical, column_sums, entry_rows, make_csr
from .cells import batches, compare_graphs, distinct_pairs
from .records import Cells, Records

_SHORT_CELL = 12  # words; in a longer cell one stray word is no difference, unless a number
_MAX_WORD_PAIRS = 100  # beyond this, two cells differ too much to be searched for misspellings
_LONG_WORD = 7  # letters; it may have several slips, if its graph stays alike
_MIN_LIKENESS, _LENIENT_LIKENESS = 0.65, 0.35
# "Acme" is "Acme Ltd", though "Acme GmbH" is not, nor "Acme Zero". So with 6, 6' and 6".
_OPTIONAL_WORDS = {
    "ag", "and", "bv", "co", "company", "corp", "corporation", "gmbh", "inc", "incorporated",
    "limited", "llc", "llp", "ltd", "plc", "pty", "sarl", "srl", "the", "'", '"',
}  # fmt: skip
_TWO_SHORT_NUMBERS = regex.compile(r"(?<!\d ?)(\d{1,3}) (\d{1,2})(?<!\d{3} \d{2})(?! ?\d)")
_DIGITS = regex.compile(r"\d+")
# One Chinese or Korean character says as much as a short word, so changing it is no slip.
_WORD = regex.compile(r"[\p{Han}\p{Hangul}]|[^ \p{Han}\p{Hangul}]+")
# Series whose members are a letter apart: Roman numerals, sizes, June and July in many languages.
_RANK = regex.compile(r"[ivx]+|x+[sl]|jui?[ln](?:[eiy]|[hi]o)?", regex.IGNORECASE)
_DOUBLED = regex.compile(r"(.)\1+")
_VOWELS = frozenset("aeiouαεηιουωаеиоуыэюяіє")  # Latin, Greek and Cyrillic


class _Leftovers(NamedTuple):
    """For some pairs of cells, the words of each that the other lacks, and how those pair up."""

    sides: tuple[csr_array, csr_array]  # pairs x words
    entries: tuple[Array, Array]  # into each side
    words: Array  # 2 x word pairs


def _split(text: str) -> list[str]:
    return text.split() if text.isascii() else _WORD.findall(text)


def word_matrix(texts: list[str]) -> tuple[list[str], csr_array]:
    """The distinct words of cleaned texts, and texts x words, 0/1."""
    # Tuples of strings, unlike lists, soon leave the garbage collector's rounds.
    split = [tuple(_split(text)) for text in texts]
    words, numbers = number_as_seen(chain.from_iterable(split))
    offsets = offsets_of(lengths_of(split))
    matrix = make_csr(np.ones(len(numbers), np.int32), numbers, offsets, len(words))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return words, matrix


class WordCheck:
    """Compares the cells of one column word by word."""

    def __init__(self, records: Records, cells: Cells):
        self.records = records
        self.texts = np.array(cells.texts, object)
        words, self.held = word_matrix(cells.texts)
        self.words = np.array(words, object)
        self.frequencies = column_sums(self.held, cells.counts)
        self.lengths = np.fromiter(map(len, words), np.int64)
        self.initials = np.fromiter((ord(word[0]) for word in words), np.int64)
        self.finals = np.fromiter((ord(word[-1]) for word in words), np.int64)
        self.has_digit = np.fromiter((any(map(str.isdigit, word)) for word in words), bool)
        self.is_number = np.fromiter(map(str.isdigit, words), bool)
        self.is_optional = np.fromiter((word.lower() in _OPTIONAL_WORDS for word in words), bool)
        self.is_rank = np.fromiter((bool(_RANK.fullmatch(word)) for word in words), bool)
        wordings = [_DIGITS.sub("0", text) for text in cells.texts]
        self.wordings = number_as_seen(wordings)[1]
        self.unspaced = number_as_seen(map(_without_spacing, cells.texts, wordings))[1]
        self.is_signed = np.fromiter((word != word.strip("+-#") for word in words), bool)

    def __call__(self, cells: Array, lenient: bool) -> tuple[Array, Array]:
        """For pairs of cells: whether they differ, and whether either says more.

        ``lenient`` allows for both cells being misspelt, as two copies of a third may be.
        """
        n_stray, n_numbers, n_optional = self.count_stray_words(cells, lenient)
        n_words = np.diff(self.held.indptr)[cells]
        differs = n_stray.min(axis=0) * _SHORT_CELL >= n_words.min(axis=0)
        # "2 x 4" has the words of "4 x 2", but other numbers in the same places.
        differs |= np.equal(*self.wordings[cells]) & np.not_equal(*self.unspaced[cells])
        return differs | n_numbers.all(axis=0), (n_stray > n_optional).any(axis=0)

    def count_stray_words(self, cells: Array, lenient: bool = False) -> Array:
        """3 x 2 x pairs: each cell's stray words, those with a digit, and the optional ones."""
        n_words = np.diff(self.held.indptr)[cells]
        counts = np.zeros((3, *cells.shape), np.int32)
        for batch in batches(n_words.sum(axis=0) + n_words.prod(axis=0).clip(0, _MAX_WORD_PAIRS)):
            counts[..., batch] = self._count_unaccounted(self._leftovers(cells[:, batch]), lenient)
        may_be_turned = ~counts[0].all(axis=0) & (n_words.min(axis=0) >= 3)
        at = np.flatnonzero(may_be_turned & (n_words.max(axis=0) <= _SHORT_CELL))
        at = at[np.fromiter(map(_trade_places, *self.texts[cells[:, at]]), bool)]
        counts[0][:, at] += 1  # as if each had a word of its own
        counts[..., self.unspaced[cells[0]] == self.unspaced[cells[1]]] = 0
        return counts

    def may_be_two_words(self, cells: Array) -> Array:
        """For pairs of cells that are alike: whether each is one word, and maybe a real one."""
        is_lone = (np.diff(self.held.indptr)[cells] == 1).all(axis=0)
        words = self.words[self.held.indices[self.held.indptr[cells[:, is_lone]]]]
        is_lone[is_lone] = ~np.fromiter(map(_is_plain_slip, *words), bool)
        return is_lone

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

    def _count_unaccounted(self, rest: _Leftovers, lenient: bool) -> Array:
        words, indices = distinct_pairs(rest.words)
        may_vary = ~self.is_rank[words].all(axis=0)  # Henry VII is no slip for Henry VIII
        may_vary &= ~self.is_signed[words].any(axis=0)
        is_misspelt = (may_vary & self._are_misspelt(words, lenient))[indices]
        is_abbreviated = (may_vary & self._are_abbreviated(words))[indices]
        # A misspelt surname is spoken for, and cannot also be what a first name abbreviates.
        for entries in rest.entries:
            is_abbreviated &= ~np.isin(entries, entries[is_misspelt])
        is_accounted = is_misspelt | is_abbreviated | self._are_halves(rest, words, indices)
        counts = []
        for side, entries in zip(rest.sides, rest.entries, strict=True):
            is_stray = np.ones(side.nnz, bool)
            is_stray[entries[is_accounted]] = False
            masks = [is_stray & kind[side.indices] for kind in (self.has_digit, self.is_optional)]
            masks.insert(0, is_stray)
            counts.append(
                [np.bincount(entry_rows(side)[m], minlength=side.shape[0]) for m in masks]
            )
        return np.stack(counts, axis=1)

    def _are_halves(self, rest: _Leftovers, words: Array, indices: Array) -> Array:
        """For each pair of leftovers: whether one is "mc" or "donald", the other "mcdonald"."""
        short, long = self._shorter_first(words)
        is_head, is_tail = np.zeros((2, len(short)), bool)
        for found, letters, test in (
            (is_head, self.initials, str.startswith),
            (is_tail, self.finals, str.endswith),
        ):
            at = np.flatnonzero(letters[short] == letters[long])
            found[at] = np.fromiter(map(test, self.words[long[at]], self.words[short[at]]), bool)
        is_head, is_tail = is_head[indices], is_tail[indices]
        lengths = self.lengths[rest.words]
        wholes = np.where(lengths[0] > lengths[1], 2 * rest.entries[0], 2 * rest.entries[1] + 1)
        # A head and a tail of one word fit together if they meet at the same letter.
        starts = wholes * (lengths.max(initial=0) + 1)
        heads, tails = starts + lengths.min(axis=0), starts + np.ptp(lengths, axis=0)
        is_head &= ~self.is_number[long[indices]]
        is_tail &= ~self.is_number[long[indices]]
        is_half = np.zeros(len(indices), bool)
        is_half[is_head] = np.isin(heads[is_head], tails[is_tail])
        is_half[is_tail] |= np.isin(tails[is_tail], heads[is_head])
        return is_half

    def _shorter_first(self, words: Array) -> Array:
        return np.where(np.less(*self.lengths[words]), words, words[::-1])

    def _are_misspelt(self, words: Array, lenient: bool) -> Array:
        lengths, frequencies = (
            np.sort(self.lengths[words], axis=0),
            np.sort(self.frequencies[words], axis=0),
        )
        is_possible = (lengths[1] >= 4) & (lengths[1] - lengths[0] <= 2)
        # "Mark" and "Mary" are two names if both are in use; a slip is much rarer than its word.
        is_possible &= (frequencies[0] <= 2) | (5 * frequencies[0] <= frequencies[1])
        is_possible &= ~self.has_digit[words].all(axis=0)  # a wrong digit makes another number
        # A digit may stand for a letter, but one that is added numbers the word: "smith2".
        is_possible &= ~self.has_digit[words].any(axis=0) | (lengths[0] == lengths[1])
        words, is_long = words[:, is_possible], lenient | (lengths[0, is_possible] >= _LONG_WORD)
        likeness = _LENIENT_LIKENESS if lenient else _MIN_LIKENESS
        is_slip = np.fromiter(map(_differ_by_one_slip, *self.words[words]), bool)
        is_slip[is_long] |= self._likeness(words[:, is_long]) >= likeness
        is_possible[is_possible] = is_slip
        return is_possible

    def _likeness(self, words: Array) -> Array:
        used, pairs = number_keys(words.ravel())
        letters = self.records.graphs(
            self.words[used], lmin=1, lmax=1, dwin=2, window="symmetric", analyzer="char", pad=True
        )
        return compare_graphs(letters, pairs.reshape(2, -1), "cosine")

    def _are_abbreviated(self, words: Array) -> Array:
        short, long = self._shorter_first(words)
        is_possible = np.equal(*self.initials[words]) & ~self.has_digit[words].any(axis=0)
        is_possible &= 5 * self.lengths[short] <= 3 * self.lengths[long]
        candidates = self.words[short[is_possible]], self.words[long[is_possible]]
        is_possible[is_possible] = np.fromiter(map(_abbreviates, *candidates), bool)
        return is_possible


def _without_spacing(text: str, wording: str) -> str:
    """A long number may be grouped in any way, but "flat 1, 12" is not "flat 11, 2"."""
    if "0 0" in wording:
        text = _TWO_SHORT_NUMBERS.sub(r"\1/\2", text)
    return text.replace(" ", "")


def _trade_places(first: str, second: str) -> bool:
    """Whether one text has "A to B" and the other "B to A", with any word but "and" between.

    "Smith, John" only moves a word to the front, which changes no meaning.
    """
    a, b = _split(first), _split(second)
    if len(a) == len(b) and sum(map(eq, a, b)) >= len(a) - 1:  # the usual case, and quick
        return False
    shared = set(a) & set(b)
    # A misspelt or abbreviated word is still known by its initial.
    a, b = ([word if word in shared else word[0] for word in own] for own in (a, b))
    # A word that recurs, as a surname in a list of authors, is no pivot.
    for word in (word for word in shared if a.count(word) == b.count(word) == 1):
        i, j = a.index(word), b.index(word)
        forth, back = _overlap(a[:i], b[j + 1 :]), _overlap(b[:j], a[i + 1 :])
        are_two = set(forth) - set(back) and set(back) - set(forth)
        if are_two and word.lower() not in _OPTIONAL_WORDS:
            return True
    return False


def _overlap(before: list[str], after: list[str]) -> list[str]:
    """The most words that end ``before`` and also begin ``after``."""
    endings = (before[start:] for start in range(len(before)))
    return next((words for words in endings if words == after[: len(words)]), [])


def _differ_by_one_slip(first: str, second: str) -> bool:
    """A letter dropped, added or changed, or two swapped. Graphs are too coarse for short words."""
    if first[0] != second[0] and first[-1] != second[-1]:
        return False
    start = [*map(eq, first, second), False].index(False)
    a, b = first[start:], second[start:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def _is_plain_slip(first: str, second: str) -> bool:
    """A slip that seldom makes another word: letters swapped, doubled, or dropped inside it.

    Real words mostly differ at an end, as Iran and Iraq do, or in a letter, as Iceland and Ireland.
    """
    if sorted(first) == sorted(second) or _DOUBLED.sub(r"\1", first) == _DOUBLED.sub(r"\1", second):
        return True
    is_inside = first[0] == second[0] and first[-1] == second[-1]
    is_telling = len(first) != len(second) or len(first) > _LONG_WORD
    return is_inside and is_telling and _differ_by_one_slip(first, second)


def _abbreviates(short: str, long: str) -> bool:
    """As "Rob" does "Robert", and "Ltd" does "Limited"; "Ann" does not abbreviate "Adrianna"."""
    letters = iter(long)
    is_contraction = _VOWELS.isdisjoint(short[1:]) and short[-1] == long[-1]
    is_contraction |= _VOWELS.isdisjoint(short)
    return long.startswith(short) or (is_contraction and all(c in letters for c in short))
