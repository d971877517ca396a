"""Predicting with a model of ``ngraph train`` without importing scikit-learn.

That import takes longer than labelling ten thousand short texts.
"""

from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from scipy.sparse import csr_array

from ...classification.counts import ClassCounts
from ...classification.edge_weights import weigh_graphs
from ...classification.prediction import Prediction
from ...exceptions import InputError
from ...extraction.corpus import join_kinds, project_matrix
from ...extraction.hashing import hashed_matrix
from ...params import GraphParams
from .archive import read_model, stored_classes
from .values import StoredEstimator

_PARTS = {"NGramGraphTransformer", "CharWordGraphTransformer", "EdgeWeighter"}


class _Graphs(NamedTuple):
    """A fitted NGramGraphTransformer."""

    params: dict[str, Any]
    vocabulary: Any  # None if it hashes

    @property
    def width(self) -> int:
        return int(self.params["n_features"] if self.vocabulary is None else len(self.vocabulary))

    def transform(self, texts: Sequence[str], n_jobs: int, warn: bool) -> csr_array:
        options = self.params["dtype"], n_jobs, warn
        if self.vocabulary is None:
            params = GraphParams.of(SimpleNamespace(**self.params))
            return hashed_matrix(texts, params, self.width, *options)
        return project_matrix(texts, self.vocabulary, *options)[0]


class PlainClassifier:
    """Graphs, perhaps an EdgeWeighter, and class graphs that were learned by margin."""

    predict_proba = True  # marks a model whose scores are probabilities

    def __init__(self, steps: list[Any], columns: dict[str, Any], n_jobs: int):
        first, *self._weighters, last = steps
        parts = first.state["parts_"] if "parts_" in (first.state or {}) else [first]
        self._kinds = [
            _Graphs(each.params, (each.state or {}).get("vocabulary_")) for each in parts
        ]
        self._settings: Any = SimpleNamespace(**last.params | {"n_jobs": n_jobs})
        self._counts = ClassCounts.from_state(last.state, self._settings)
        self._predictor = self._counts.model.predictor(None, self._settings)
        self.classes_, self.columns_ = self._counts.classes, columns
        self._is_hashed = self._kinds[0].vocabulary is None
        widths = [kind.width for kind in self._kinds]
        widths = widths if self._is_hashed else [sum(widths)]
        widths += [len(step.state["weights_"]) for step in self._weighters]
        if set(widths) != {self._counts.model.shape[1]}:
            raise InputError("the steps of its pipeline do not fit together")

    def _predict_fully(self, texts: Sequence[str]) -> Prediction:
        n_jobs, first = self._settings.n_jobs, self._kinds[0]
        parts = [kind.transform(texts, n_jobs, warn=kind is first) for kind in self._kinds]
        matrix = join_kinds(parts, self._is_hashed)
        for step in self._weighters:
            matrix = weigh_graphs(matrix, step.state["weights_"], step.params["max_count"])
        return self._counts.predict(self._predictor, matrix, None, self._settings)


def load_plain_classifier(path: str | Path, n_jobs: int) -> PlainClassifier | None:
    """None for any other model, which ``load_model`` opens."""
    names = stored_classes(path)
    if names[:2] != ["Pipeline", "CentroidGraphClassifier"] or not _PARTS.issuperset(names[2:]):
        return None

    def rebuild(stored: StoredEstimator) -> StoredEstimator | PlainClassifier | None:
        if stored.name != "Pipeline":
            return stored
        steps = [step for _, step in stored.params["steps"]]
        columns = stored.state["columns_"] if stored.state else {}
        return PlainClassifier(steps, columns, n_jobs) if _is_plain(steps) else None

    return read_model(path, rebuild)


def _is_plain(steps: list[Any]) -> bool:
    if not all(isinstance(step, StoredEstimator) and step.state is not None for step in steps):
        return False
    reads_texts = [step.name.endswith("Transformer") for step in steps]
    return reads_texts[0] and not any(reads_texts[1:]) and "graphs" in steps[-1].state
