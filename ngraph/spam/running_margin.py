"""The default online model: class graphs that move only when a text's margin is too small."""

from typing import Any, NamedTuple

import numpy as np

from ..exceptions import InputError
from ..utils.arrays import Array, offsets_of
from .running import HashedGraph, RunningModel

OVERSHOOT = 1.5  # a step goes this much of the way to the margin; below 2 it converges
BIAS_EDGE = 0.1  # the value of an extra edge that every text holds
EXAMPLES_PER_CLASS = 256
MAX_REHEARSALS = 16


class Example(NamedTuple):
    learned_at: int
    columns: Array


class RunningMargin(RunningModel):
    """Passive-aggressive learning, each class against the rest. Two classes need one row.

    Steps alone would favour whichever class came last: after a folder of spam, all mail would be
    spam. So each step is followed by steps on a few recent examples of the other classes.
    """

    def __init__(self, n_classes: int, n_features: int):
        super().__init__(n_classes, n_features)
        self.scored = slice(1 if n_classes == 2 else 0, None)
        self.targets = (2 * np.eye(n_classes, dtype=np.float32) - 1)[:, self.scored]
        self.table = np.zeros((self.targets.shape[1], n_features), np.float32)
        self.bias = np.zeros(len(self.table))
        # By digest, the oldest first.
        self.examples: list[dict[int, Example]] = [{} for _ in range(n_classes)]

    def score(self, graph: HashedGraph) -> Array:
        return self._score(graph.columns, self._edge_weights(graph.columns))

    def learn(self, graph: HashedGraph, class_index: int, is_correction: bool = False) -> Array:
        weights = self._edge_weights(graph.columns)
        # A correction stops at the margin. Overshooting would bias the model towards the new label.
        scores = self._step(graph.columns, weights, class_index, 1 if is_correction else OVERSHOOT)
        self.count(graph, class_index, 1)
        self._keep(graph, class_index)
        if (scores * self.targets[class_index]).min() < 1:
            self._rehearse(class_index)
            # Rehearsing must not undo what was just learned.
            self._step(graph.columns, weights, class_index, 1)
        return scores

    def _edge_weights(self, columns: Array, own_class: int | None = None) -> Array:
        """Rows x edges, of unit length: an edge's idf times its log odds for the class."""
        counts = self.frequencies.take(columns, axis=1).astype(np.float32)
        counts *= self.scale
        totals, total = self.totals[self.scored, None], float(self.totals.sum())
        if own_class is not None:  # leave the example's own edges out of the counts
            counts[own_class] = np.maximum(counts[own_class] - 1, 0)
        anywhere, prior = counts.sum(axis=0), 2 / (total + 2)
        inside = counts[self.scored] / (totals + 1).astype(np.float32) + prior
        outside = (anywhere - counts[self.scored]) / (total - totals + 1).astype(np.float32) + prior
        weights: Array = np.abs(np.log(inside / outside)) + 0.5
        weights *= np.log((total + 2) / (anywhere + 1)) + 0.1
        weights /= np.sqrt(np.square(weights).sum(axis=1, keepdims=True))
        return weights

    def _score(self, columns: Array, weights: Array) -> Array:
        products = (self.table.take(columns, axis=1) * weights).sum(axis=1, dtype=np.float64)
        return products * self.scale + self.bias * BIAS_EDGE

    def _step(self, columns: Array, weights: Array, class_index: int, reach: float) -> Array:
        scores, targets = self._score(columns, weights), self.targets[class_index]
        shortfalls = 1 - targets * scores
        for row in np.flatnonzero(shortfalls > 0):
            rate = float(reach * targets[row] * shortfalls[row]) / (1 + BIAS_EDGE**2)
            self.table[row][columns] += rate / self.scale * weights[row]
            self.bias[row] += rate * BIAS_EDGE
        return scores

    def _keep(self, graph: HashedGraph, class_index: int) -> None:
        for examples in self.examples:
            examples.pop(graph.digest, None)
        own = self.examples[class_index]
        own[graph.digest] = Example(self.clock, graph.columns.astype(np.int32))
        if len(own) > EXAMPLES_PER_CLASS:
            del own[next(iter(own))]

    def _rehearse(self, class_index: int) -> None:
        others = [c for c, examples in enumerate(self.examples) if examples and c != class_index]
        if not others:
            return
        latest = max(next(reversed(self.examples[other].values())).learned_at for other in others)
        # Rehearse more, the longer it is since a text of another class was learned.
        n_turns = min(2 + (self.clock - latest) // 8, MAX_REHEARSALS)
        for turn in range(n_turns + 1):
            # A hash of the clock, and no random generator, so batches and saving change nothing.
            draw = ((self.clock * (MAX_REHEARSALS + 1) + turn) * 2654435761 >> 8) % 2**24
            chosen = others[draw % len(others)] if turn else class_index
            examples = list(self.examples[chosen].values())
            columns = examples[draw // len(others) % len(examples)].columns.astype(np.intp)
            self._step(columns, self._edge_weights(columns, chosen), chosen, OVERSHOOT)

    def _fade(self, factor: float, half_life: float) -> None:
        super()._fade(factor, half_life)
        self.bias *= factor
        for examples in self.examples:  # rehearsing the old would undo the forgetting
            while examples and self.clock - next(iter(examples.values())).learned_at > half_life:
                del examples[next(iter(examples))]

    def export_state(self) -> dict[str, Any]:
        examples = [
            {
                "digests": np.array(list(kept), np.int64),
                "learned_at": np.array([each.learned_at for each in kept.values()], np.int64),
                "offsets": offsets_of([len(each.columns) for each in kept.values()]),
                "columns": np.concatenate(
                    [np.empty(0, np.int32), *(each.columns for each in kept.values())]
                ),
            }
            for kept in self.examples
        ]
        return super().export_state() | {"bias": self.bias, "examples": examples}

    def import_state(self, state: dict[str, Any]) -> None:
        super().import_state(state)
        self.bias[:] = state["bias"]
        for kept, saved in zip(self.examples, state["examples"], strict=True):
            if ((saved["columns"] < 0) | (saved["columns"] >= self.table.shape[1])).any():
                raise InputError("an example has columns beyond n_features")
            if saved["offsets"][-1] != len(saved["columns"]):
                raise InputError("the examples do not fit their offsets")
            rows = np.split(saved["columns"], saved["offsets"][1:-1])
            examples = map(Example, saved["learned_at"].tolist(), rows)
            kept.update(zip(saved["digests"].tolist(), examples, strict=True))
