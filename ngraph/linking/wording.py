"""Whether two tables word the same thing differently by habit, or list different things.

"iPhone 13 Pro" is another model than "iPhone 13", but "Aalborg University Hospital" is a fuller
name for "Aalborg Hospital". No pair shows which it is, but all the likely pairs together do.
"""

import numpy as np

from ..utils.arrays import Array
from ..utils.sparse import canonical, entry_rows
from .comparison import Column, Outcome, differ, disagree

_VARIANT_WORDS = 2
_REWORDING_ODDS = 3  # well over even, as the variants without a partner count as reworded too
_FREE_ODDS, _PRIOR_PAIRS = 0.5, 3  # for rewordings that are each of their own kind


class Wording:
    """How the cells of listed pairs disagree in one column. ``likely`` is each pair's posterior."""

    def __init__(self, column: Column, pairs: Array, outcomes: Array):
        self._outcomes, self._disagrees = outcomes, disagree(outcomes)
        self._is_doubtful = column.are_doubtful(pairs, outcomes)
        cells = column.cells.numbers[pairs[:, self._disagrees]]
        n_stray, n_numbers = np.zeros((2, *pairs.shape), np.int32)
        counts = column.words.count_stray_words(cells)
        n_stray[:, self._disagrees], n_numbers[:, self._disagrees] = counts[:2]
        self._is_variant = self._disagrees & (n_stray.max(axis=0) <= _VARIANT_WORDS)
        self.is_swap = differ(outcomes) & (n_stray == 1).all(axis=0)  # one word for another
        self.is_renumbered = n_numbers.all(axis=0)
        self._is_reworded = self._disagrees & ~self.is_swap & ~self.is_renumbered
        self._held, self._cells = column.words.held, column.cells.numbers[pairs]

    def _rewords_freely(self, likely: Array) -> bool:
        """Whether the sources reword freely.

        Variants differ by the same few words again and again, and relatives swap one word. So a
        pair counts only as far as its rarest extra word is its own.
        """
        at = np.flatnonzero(self._is_reworded & (likely >= 0.5))
        first, second = (self._held[cells] for cells in self._cells[:, at])
        extra = canonical(first != second)
        own = np.zeros(len(at))
        np.maximum.at(own, entry_rows(extra), 1 / np.bincount(extra.indices)[extra.indices])
        n_agreeing = likely @ (self._outcomes >= Outcome.ALIKE)
        n_others = max(_FREE_ODDS * n_agreeing, likely @ (self.is_swap & ~self.is_renumbered))
        return bool(own @ likely[at] >= n_others + _PRIOR_PAIRS)

    def are_unusual(self, likely: Array) -> Array:
        """Whether two cells are further apart than the sources are by habit.

        Where partners are mostly spelt the same, "Iraq" is no slip for "Iran".
        """
        counts = np.bincount(self._outcomes, likely, len(Outcome))
        n_equal, n_alike = counts[Outcome.EQUAL] + 1, counts[Outcome.ALIKE]  # one pair is no habit
        n_reworded = likely @ self._disagrees
        is_usual = n_reworded >= _REWORDING_ODDS * (n_equal + n_alike) or self._rewords_freely(
            likely
        )
        is_misspelt = self._is_doubtful & (n_reworded + n_alike < n_equal)
        return (self._is_variant & (not is_usual)) | is_misspelt

    def as_lone_column(self, likely: Array) -> Array:
        """The outcomes for the guard, if there is no other column to show how noisy this one is.

        Only a swapped word then is a difference, and among free rewordings only a swapped number.
        """
        is_guarded = self.is_swap & (self.is_renumbered | (not self._rewords_freely(likely)))
        return np.where(differ(self._outcomes) & ~is_guarded, Outcome.EXTENDED, self._outcomes)
