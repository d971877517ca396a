"""Which texts an online classifier learned last, and as what."""

import numpy as np

from ..utils.arrays import Array

_DIGEST, _MEMBER, _TIME = range(3)


class Ledger:
    """A ring of (digest, class number, time). A class number of -1 marks a free place."""

    def __init__(self, size: int):
        self.entries: Array = np.full((3, size), -1, np.int64)

    def find(self, digest: int) -> tuple[int, int] | None:
        """The class and the time of a text's latest lesson."""
        found = self.entries[:, np.flatnonzero(self.entries[_DIGEST] == digest)]
        found = found[:, found[_MEMBER] >= 0]
        if not found.size:
            return None
        _, member, time = found[:, found[_TIME].argmax()].tolist()
        return member, time

    def add(self, digest: int, member: int, time: int) -> None:
        self.entries[:, time % self.entries.shape[1]] = digest, member, time

    def export_state(self) -> Array:
        used: Array = self.entries[:, self.entries[_MEMBER] >= 0]
        return used

    def import_state(self, entries: Array) -> None:
        self.entries[:, entries[_TIME] % self.entries.shape[1]] = entries
