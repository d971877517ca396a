"""Which texts an online classifier learned last, and as what."""

import numpy as np

from ..utils.arrays import Array

_DIGEST, _CLASS, _TIME = range(3)


class Ledger:
    """A ring of (digest, class index, time). A class index of -1 marks a free slot."""

    def __init__(self, size: int):
        self.entries: Array = np.full((3, size), -1, np.int64)

    def find(self, digest: int) -> tuple[int, int] | None:
        """The class index and the time at which a text was last learned."""
        found = self.entries[:, np.flatnonzero(self.entries[_DIGEST] == digest)]
        found = found[:, found[_CLASS] >= 0]
        if not found.size:
            return None
        _, class_index, time = found[:, found[_TIME].argmax()].tolist()
        return class_index, time

    def add(self, digest: int, class_index: int, time: int) -> None:
        self.entries[:, time % self.entries.shape[1]] = digest, class_index, time

    def export_state(self) -> Array:
        return self.entries[:, self.entries[_CLASS] >= 0]

    def import_state(self, entries: Array) -> None:
        self.entries[:, entries[_TIME] % self.entries.shape[1]] = entries
