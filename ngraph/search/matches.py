"""The results of a search, in memory that follows the matches and not the most that were asked."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ..exceptions import InputError
from ..measures import MAX_DENSE_CELLS, Neighbors
from ..utils.arrays import Array, concatenated_ranges, offsets_of
from ..utils.memory import lack_of_room, room_for

_CELL_BYTES, _MATCH_BYTES = 17, 72  # at the peak, while the lists are joined and copied


class Matches(NamedTuple):
    """Each query's texts and their scores as CSR rows, the best first."""

    offsets: Array
    texts: Array
    scores: Array

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            offsets_of(np.concatenate([np.empty(0, np.int64), *(each.counts for each in parts)])),
            np.concatenate([np.empty(0, np.int64), *(each.texts for each in parts)]),
            np.concatenate([np.empty(0), *(each.scores for each in parts)]),
        )

    @property
    def counts(self) -> Array:
        return np.diff(self.offsets)

    @property
    def queries(self) -> Array:
        return np.arange(len(self.offsets) - 1).repeat(self.counts)

    def of_others(self, rows: Array, k: int) -> "Matches":
        """For each text i, the first k of the list ``rows[i]``, without i itself."""
        counts = self.counts[rows]
        require_room_for_matches(int(counts.sum()))
        entries = concatenated_ranges(self.offsets[rows], counts)
        queries = np.arange(len(rows)).repeat(counts)
        is_other = self.texts[entries] != queries
        counts = np.bincount(queries[is_other], minlength=len(rows))
        kept = np.minimum(counts, k)
        entries = entries[is_other][concatenated_ranges(offsets_of(counts)[:-1], kept)]
        return Matches(offsets_of(kept), self.texts[entries], self.scores[entries])

    def as_table(self, k: int) -> Neighbors:
        is_filled = np.arange(k) < self.counts[:, None]
        table = Neighbors(np.full(is_filled.shape, -1), np.zeros(is_filled.shape))
        table.indices[is_filled], table.scores[is_filled] = self.texts, self.scores
        return table


def require_room_for_table(n_queries: int, k: int) -> None:
    if n_queries * k > MAX_DENSE_CELLS:
        raise InputError(f"More than {MAX_DENSE_CELLS:,} neighbours in all; lower `k`.")
    if (needed := n_queries * k * _CELL_BYTES) > (room := room_for(needed)):
        raise lack_of_room("A table of so many neighbours", needed, room, "Lower `k`.")


def require_room_for_matches(count: int) -> None:
    if (needed := count * _MATCH_BYTES) > (room := room_for(needed)):
        remedy = "Lower `k`, or raise `threshold`."
        raise lack_of_room("Listing the matches found so far", needed, room, remedy)
