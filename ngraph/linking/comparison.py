"""How the cells of pairs of records compare: a cosine, and one of a few outcomes."""

from enum import IntEnum
from functools import cached_property
from itertools import combinations

import numpy as np
import regex

from ..utils.arrays import Array, number_as_seen
from .cells import CellSimilarity, distinct_pairs
from .records import Cells, Records
from .values import ValueCheck, closeness, quantities
from .words import WordCheck

_IDENTIFYING_SHARE = 0.75
_VAGUE_FACTOR = 0.4  # leaves a pair for review
OPPOSED_FACTOR = 0.1
_SIGNS = regex.compile(r"[-+#]|[\p{Sc}%‰'\"]")


class Outcome(IntEnum):
    """From no evidence to the strongest for a match."""

    BLANK = 0  # either cell
    DIFFERENT = 1
    SLIP = 2  # another value, though only by one character, or by two that change places
    EXTENDED = 3  # one cell has words that the other lacks
    ALIKE = 4  # every word is accounted for
    EQUAL = 5  # the same words, or the same value


def differ(outcomes: Array) -> Array:
    """Whether the cells contradict each other, if only by a slip."""
    return (outcomes == Outcome.DIFFERENT) | (outcomes == Outcome.SLIP)


def disagree(outcomes: Array) -> Array:
    """Whether the cells contradict each other, or one says more."""
    return (outcomes > Outcome.BLANK) & (outcomes < Outcome.ALIKE)


class Column:
    """Compares the cells of one column."""

    def __init__(self, records: Records, cells: Cells):
        self.cells = cells
        self.cosines = CellSimilarity(records, cells)
        self.words, self._values = WordCheck(records, cells), ValueCheck(cells)
        self.is_value = self._values.is_value[cells.numbers]  # of each record
        self.n_filled = max(int(self.cosines.is_filled.sum()), 1)
        self.holds_values = bool(2 * self.is_value.sum() > self.n_filled)

    def similarities(self, pairs: Array) -> Array:
        """From 0 to 1: the cosine of texts, the closeness of measures, NaN for a blank."""
        numbers = quantities(self.cells)
        if numbers is None:
            return self.cosines(pairs)
        numbers = numbers[self.cells.numbers]
        scores, is_text = closeness(numbers, pairs), np.isnan(numbers[pairs]).any(axis=0)
        scores[is_text] = self.cosines(pairs[:, is_text])
        return scores

    def outcomes(self, pairs: Array, lenient: bool = False) -> Array:
        """The :class:`Outcome` of each pair of records. ``lenient`` is as in ``WordCheck``."""
        is_known = self.cosines.is_filled[pairs].all(axis=0)
        cells, indices = distinct_pairs(np.sort(self.cells.numbers[pairs[:, is_known]], axis=0))
        are_values = self._values.is_value[cells].all(axis=0)
        is_equal = (cells[0] == cells[1]) | (are_values & self._values.are_equal(cells))
        found = np.where(is_equal, Outcome.EQUAL, Outcome.DIFFERENT)
        is_cut = ~is_equal & self._values.end_alike(cells)
        found[is_cut] = Outcome.EXTENDED
        is_text = ~is_equal & ~is_cut & (~are_values | np.equal(*self._values.numbers[cells]))
        found[is_text] = np.select(
            self.words(cells[:, is_text], lenient),
            [Outcome.DIFFERENT, Outcome.EXTENDED],
            Outcome.ALIKE,
        )
        is_other = are_values & (found == Outcome.DIFFERENT)
        found[is_other] = np.where(
            self._values.are_slips(cells[:, is_other]), Outcome.SLIP, Outcome.DIFFERENT
        )
        outcomes = np.zeros(pairs.shape[1], np.int8)
        outcomes[is_known] = found[indices]
        return outcomes

    def are_doubtful(self, pairs: Array, outcomes: Array) -> Array:
        """Whether two cells that are alike may as well be two words. They then prove nothing."""
        is_doubtful = outcomes == Outcome.ALIKE
        cells = self.cells.numbers[pairs[:, is_doubtful]]
        is_doubtful[is_doubtful] = self.words.may_be_two_words(cells)
        return is_doubtful

    def are_opposed(self, pairs: Array) -> Array:
        """Whether the two cells are equal but for a sign or a unit, which is never a typo."""
        bare, signs, units = self._signs[:, self.cells.numbers[pairs]]
        are_exchanged = units.all(axis=0) & np.not_equal(*units)
        return np.equal(*bare) & (np.not_equal(*signs) | are_exchanged)

    @cached_property
    def _signs(self) -> Array:
        """3 x texts: numbers for the text without signs, its signs, and its units or 0."""
        bare = [text.replace(" ", "") for text in self.cells.texts]
        signs, units = [""] * len(bare), [""] * len(bare)
        for index, text in enumerate(bare):
            if not text.isalnum() and (found := "".join(_SIGNS.findall(text))):
                bare[index], units[index] = _SIGNS.sub("", text), found.strip("-+#")
                signs[index] = "".join(filter("-+#".__contains__, found))
        return np.stack([number_as_seen(["", *each])[1][1:] for each in (bare, signs, units)])


def discount_opposed(columns: list[Column], pairs: Array) -> Array:
    """What is left of a pair's probability if one record is the other's opposite, as a refund."""
    is_opposed = np.any([column.are_opposed(pairs) for column in columns], axis=0)
    return np.where(is_opposed | _are_reversed(columns, pairs), OPPOSED_FACTOR, 1.0)


def _are_reversed(columns: list[Column], pairs: Array) -> Array:
    """Whether one value stands in two columns that no row fills both of, as debit and credit."""
    is_reversed = np.zeros(pairs.shape[1], bool)
    for first, second in combinations([c for c in columns if c.holds_values], 2):
        in_first, in_second = first.cosines.is_filled, second.cosines.is_filled
        if not (in_first & in_second).any():
            texts = first.cells.texts
            keys = number_as_seen([*texts, *second.cells.texts])[1]
            values = keys[
                np.where(in_first, first.cells.numbers, len(texts) + second.cells.numbers)
            ]
            is_reversed |= np.equal(*values[pairs]) & np.not_equal(*in_first[pairs])
    return is_reversed


def discount_unproven(agreement: Array, is_unproven: Array, worth: Array) -> Array:
    """What is left of a pair's probability if its best column ``is_unproven``.

    Like a town, such a cell identifies nobody, so the other columns must. Their ``agreement``
    (columns x pairs) is from 0 to 1.
    """
    others = np.arange(len(worth)) != worth.argmax()
    agreed = worth[others] @ agreement[others]
    return np.where(is_unproven, discount_vague(agreed, worth), 1.0)


def discount_vague(shared: Array, worth: Array) -> Array:
    """What is left of a pair's probability, given the ``worth`` of the columns that it shares.

    Together they must say about as much as the best column does: a town identifies nobody.
    """
    return np.where(shared >= _IDENTIFYING_SHARE * worth.max(), 1, _VAGUE_FACTOR)
