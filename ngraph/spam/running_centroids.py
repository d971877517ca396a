"""The published online model: a centroid per class, and the most similar wins."""

from typing import Any

import numpy as np

from ..overlap.all_pairs import Term
from ..overlap.formulas import Measure
from ..params import GraphParams
from ..utils.arrays import Array
from .running import HashedGraph, RunningModel


class RunningCentroids(RunningModel):
    """``table`` sums each edge's weights. Hashing leaves one rank, with an arc per column."""

    def __init__(self, n_classes: int, n_features: int, measure: str):
        super().__init__(n_classes, n_features)
        self.table = np.zeros((n_classes, n_features))
        self.sizes = np.zeros(n_classes, np.int64)
        self.measure = Measure(measure, GraphParams())

    def score(self, graph: HashedGraph) -> Array:
        frequencies = self.frequencies.take(graph.columns, axis=1)
        is_common = frequencies > 0
        terms: Array = is_common
        if self.measure.term is Term.RATIO:
            means = self.table.take(graph.columns, axis=1) / np.where(is_common, frequencies, 1)
            terms = is_common * np.minimum(means, graph.weights) / np.maximum(means, graph.weights)
        overlap, own_size = terms.sum(axis=1), np.array([[len(graph.columns)]])
        return self.measure.score(lambda rank: overlap, own_size, self.sizes[:, None])

    def learn(self, graph: HashedGraph, class_index: int, is_correction: bool = False) -> Array:
        scores = self.score(graph)
        self.count(graph, class_index, 1)
        return scores

    def count(self, graph: HashedGraph, class_index: int, amount: float) -> None:
        frequencies = self.frequencies[class_index]
        self.sizes[class_index] -= np.count_nonzero(frequencies.take(graph.columns))
        super().count(graph, class_index, amount)
        self.sizes[class_index] += np.count_nonzero(frequencies.take(graph.columns))
        self.table[class_index][graph.columns] += amount / self.scale * graph.weights

    def _fade(self, factor: float, half_life: float) -> None:
        super()._fade(factor, half_life)
        if self.scale == 1:  # just rescaled, so the oldest edges may have faded to nothing
            self.sizes = np.count_nonzero(self.frequencies, axis=1)

    def import_state(self, state: dict[str, Any]) -> None:
        super().import_state(state)
        self.sizes = np.count_nonzero(self.frequencies, axis=1)
