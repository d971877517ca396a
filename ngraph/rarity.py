"""Rarity: an idf learnt once, for graphs that are built later."""

from typing import NamedTuple, Self

import numpy as np

from .graphs import GraphSet
from .ops import inverse_frequency
from .utils.arrays import Array
from .utils.sparse import column_sums
from .vocab import Vocabulary


class Rarity(NamedTuple):
    """The idf of the edges that are common in some documents, and one idf for all others."""

    vocabulary: Vocabulary
    common: Array
    other: float

    @classmethod
    def learn(cls, graphs: GraphSet, min_frequency: int = 0) -> Self:
        """Learn from a graph per document. Lower document frequencies count as the minimum."""
        frequencies = column_sums(graphs.matrix)
        kept = np.flatnonzero(frequencies > min_frequency)
        values = inverse_frequency(np.append(frequencies[kept], min_frequency), len(graphs))
        return cls(graphs.vocabulary.select(kept), values[:-1], max(float(values[-1]), 1.0))

    def of(self, vocabulary: Vocabulary) -> Array:
        """The idf of each edge of another vocabulary."""
        return np.append(self.common, self.other)[self.vocabulary.locate(vocabulary)]
