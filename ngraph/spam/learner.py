"""The online classifier without scikit-learn, which takes longer to import than mail to check."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..exceptions import InputError
from ..extraction.hashing import check_n_features, hashed_matrix
from ..params import MEASURES, GraphParams
from ..text.analyzers import Symbols, analyze
from ..utils.arrays import Array
from ..utils.batches import batches
from ..utils.checks import NONE, check_params, integer, number, one_of
from .ledger import Ledger
from .running import HashedGraph, RunningModel
from .running_centroids import RunningCentroids
from .running_margin import RunningMargin

MAX_CELLS = 1 << 28
MAX_REMEMBERED = 10**7

_CONSTRAINTS = {
    "measure": one_of("margin", *(measure for measure in MEASURES if measure != "cosine")),
    "threshold": number("a finite number", math.isfinite) | NONE,
    "half_life": number("at least 1 text", lambda x: x >= 1) | NONE,
    "max_length": integer(1),
    "remember": integer(0, MAX_REMEMBERED),
}
_FREE_TO_CHANGE = ("threshold", "half_life", "max_length", "random_state")


class Learner:
    """Scores and learns checked texts. ``params`` are all those of ``OnlineGraphClassifier``."""

    def __init__(self, classes: Array, params: Mapping[str, Any]):
        self.classes, self.params = classes, dict(params)
        self.set_params()
        measure = params["measure"]
        self._graph_params = GraphParams.of(SimpleNamespace(**params))
        shape = len(classes), check_n_features(params["n_features"])
        if math.prod(shape) > MAX_CELLS:
            raise InputError(
                f"{shape[0]:,} classes x {shape[1]:,} features are more than the limit of "
                f"{MAX_CELLS:,}. Lower `n_features`, or use CentroidGraphClassifier."
            )
        self.ledger = Ledger(params["remember"])
        self.model: RunningModel = (
            RunningMargin(*shape) if measure == "margin" else RunningCentroids(*shape, measure)
        )

    def set_params(self, **changes: Any) -> None:
        """Refuses a change that what has been learned would not survive."""
        params = self.params | changes
        check_params(SimpleNamespace(**params), _CONSTRAINTS)
        if params["threshold"] and (n_classes := len(self.classes)) > 2:
            raise InputError(f"`threshold` needs two classes, not {n_classes}. Leave it out.")
        for name, value in changes.items():
            if name not in _FREE_TO_CHANGE and self.params[name] != value:
                raise InputError(f"`{name}` changed after learning began; call fit.")
        self.params = params

    @property
    def threshold(self) -> float:
        return float(self.params["threshold"] or 0)

    def decide(self, texts: list[Any]) -> Array:
        """A score per class, or for two classes the second's lead less the threshold."""
        return self._decisions([self.model.score(graph) for graph in self._graphs(texts)])

    def learn(self, texts: list[Any], class_indices: list[int]) -> Array:
        """Returns each text's decision from just before it was learned."""
        pairs = zip(self._graphs(texts), class_indices, strict=True)
        return self._decisions([self._learn_one(*pair) for pair in pairs])

    def learned_as(self, texts: list[Any]) -> list[Any]:
        """Each text's label if the ledger holds it, otherwise None."""
        entries = [self.ledger.find(graph.digest) for graph in self._graphs(texts)]
        labels = self.classes.tolist()
        return [None if entry is None else labels[entry[0]] for entry in entries]

    def export_state(self) -> dict[str, Any]:
        return {
            "classes_": self.classes,
            "model": self.model.export_state(),
            "ledger": self.ledger.export_state(),
            "threshold_by_name": False,
        }

    def import_state(self, state: dict[str, Any]) -> None:
        self.model.import_state(state["model"])
        self.ledger.import_state(state["ledger"])
        # Files without this key had a threshold of 0.2 by default if their second class was "spam".
        if state.get("threshold_by_name", True) and self.params["threshold"] is None:
            is_spam = len(self.classes) == 2 and str(self.classes[1]).lower() == "spam"
            if is_spam and self.params["measure"] == "margin":
                self.set_params(threshold=0.2)

    def _graphs(self, texts: list[Any]) -> Iterator[HashedGraph]:
        # Cut after analysis, so that equal texts are cut alike, and then analyse no further.
        length, n_features = self.params["max_length"], self.params["n_features"]
        starts = (analyze(text, self._graph_params)[:length] for text in texts)
        reads_characters = self._graph_params.analyzer == "char"
        params = replace(
            self._graph_params,
            analyzer="char" if reads_characters else "sequence",
            lowercase=False,
            strip_accents=False,
            preprocessor=None,
        )
        if len(texts) == 1 and reads_characters:
            return iter([_hash_one(str(next(starts)), params, n_features)])
        return (
            graph
            for batch in batches(starts, len)
            for graph in _hash_all(batch, params, n_features)
        )

    def _learn_one(self, graph: HashedGraph, class_index: int) -> Array:
        model, remembers, half_life = self.model, self.params["remember"], self.params["half_life"]
        entry = self.ledger.find(graph.digest) if remembers else None
        if entry is None:
            scores = model.learn(graph, class_index)
        else:
            scores, (old_index, learned_at) = model.score(graph), entry
            if old_index == class_index:
                return scores
            half_lives = (model.clock - learned_at) / (half_life or math.inf)
            model.count(graph, old_index, -(0.5**half_lives))
            model.learn(graph, class_index, is_correction=True)
        if remembers:
            self.ledger.add(graph.digest, class_index, model.clock)
        model.tick(half_life)
        return scores

    def _decisions(self, rows: list[Array]) -> Array:
        scores = np.array(rows).reshape(len(rows), len(self.model.table))
        if len(self.classes) > 2:
            return scores
        lead: Array = scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]
        return lead - self.threshold


def _hash_all(texts: list[Symbols], params: GraphParams, n_features: int) -> list[HashedGraph]:
    matrix = hashed_matrix(texts, params, n_features, np.float32, None)
    return [
        HashedGraph(matrix.indices[start:stop].astype(np.intp), matrix.data[start:stop].copy())
        for start, stop in pairwise(matrix.indptr.tolist())
    ]


@lru_cache(maxsize=1)  # a text that was just scored is usually learned next
def _hash_one(text: str, params: GraphParams, n_features: int) -> HashedGraph:
    return _hash_all([text], params, n_features)[0]
