"""What the online models share: a text as hashed edges, and counts that can fade.

Nothing here costs time in proportion to the number of columns or of texts seen, except an
occasional rescaling whose share per text is constant.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import Array

_SMALLEST_SCALE = 1e-12


@dataclass(frozen=True, eq=False)
class HashedGraph:
    """One text's sorted columns and their weights."""

    columns: Array
    weights: Array

    @cached_property
    def digest(self) -> int:
        """Equal for texts that a model cannot tell apart. Model files hold it."""
        hashed = blake2b(self.columns.astype("<i4").tobytes(), digest_size=8)
        return int.from_bytes(hashed.digest(), "little", signed=True)


class RunningModel(ABC):
    """Per class: its texts, each edge's document frequency, and a subclass's ``table``.

    To fade the two large arrays without visiting them, they hold their values / ``scale``.
    """

    table: Array

    def __init__(self, n_classes: int, n_features: int):
        self.frequencies = np.zeros((n_classes, n_features))
        self.totals = np.zeros(n_classes)
        self.scale = 1.0
        self.clock = 0  # the number of texts learned

    @abstractmethod
    def score(self, graph: HashedGraph) -> Array:
        """A score per class, or for two classes perhaps only the second's lead."""

    @abstractmethod
    def learn(self, graph: HashedGraph, class_index: int, is_correction: bool = False) -> Array:
        """Learn one text of a class, and return its scores from before."""

    def count(self, graph: HashedGraph, class_index: int, amount: float) -> None:
        """Add a text to a class, or with a negative amount take it out."""
        counts = self.frequencies[class_index].take(graph.columns) + amount / self.scale
        if amount < 0:
            counts[counts * self.scale < -1e-9 * amount] = 0  # only rounding error is left
        self.frequencies[class_index][graph.columns] = counts
        self.totals[class_index] = max(self.totals[class_index] + amount, 0)

    def tick(self, half_life: float | None) -> None:
        """Make everything one text older."""
        self.clock += 1
        if half_life is not None:
            self._fade(0.5 ** (1 / half_life), half_life)

    def _fade(self, factor: float, half_life: float) -> None:
        self.totals *= factor
        self.scale *= factor
        if self.scale < _SMALLEST_SCALE:
            self.frequencies *= self.scale
            self.table *= self.scale
            self.scale = 1.0

    def export_state(self) -> dict[str, Any]:
        return {
            "holders": csr_array(self.frequencies),
            "table": csr_array(self.table),
            "totals": self.totals,
            "scale": self.scale,
            "clock": self.clock,
        }

    def import_state(self, state: dict[str, Any]) -> None:
        state["holders"].toarray(out=self.frequencies)
        state["table"].toarray(out=self.table)
        self.totals[:] = state["totals"]
        self.scale, self.clock = float(state["scale"]), int(state["clock"])
