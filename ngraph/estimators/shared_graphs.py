"""Building the graphs of a setting once, for all the folds of a grid search."""

import copy
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline

from ..matrix import GraphMatrix
from ..text.documents import check_documents
from ..utils.parallel import count_threads
from ..utils.progress import progress
from .centroid import CentroidGraphClassifier
from .char_word import CharWordGraphTransformer
from .inputs import Documents
from .transformer import NGramGraphTransformer
from .weighter import EdgeWeighter

GRAPH_TRANSFORMERS = NGramGraphTransformer, CharWordGraphTransformer
# An edge that only test texts have is an empty column in training. These steps ignore it.
_IGNORING_EMPTY_COLUMNS = CentroidGraphClassifier, EdgeWeighter
_Scorer = type(get_scorer("accuracy"))  # what make_scorer returns

Build = Callable[[Any], tuple[Any, GraphMatrix]]  # a transformer -> a fitted copy, and its graphs


class SharedGraphs(BaseEstimator):
    """Stands in for a transformer, and looks texts up in the graphs of the whole corpus."""

    def __init__(self, transformer: Any, build: Build, rows: dict[str, int]):
        self.transformer = transformer
        self.build = build
        self.rows = rows
        self._lock = threading.Lock()

    def __sklearn_clone__(self) -> Self:
        return copy.copy(self)

    def __repr__(self) -> str:
        return repr(self.transformer)  # a verbose search prints this, and must not print the texts

    def fit_transform(self, X: Documents, y: object = None) -> Any:
        with self._lock:  # the first fold builds the graphs, and the others wait for them
            self.transformer_, self.graphs_ = self.build(self.transformer)
        graphs = self.transform(X)
        # Texts without an edge give no column of their own, and must fail as in GridSearchCV.
        return graphs if graphs.nnz else clone(self.transformer).fit_transform(X)

    def transform(self, X: Documents) -> Any:
        return self.graphs_[np.fromiter(map(self.rows.__getitem__, check_documents(X)), np.intp)]


@contextmanager
def sharing_graphs(
    search: Any, candidates: list[dict[str, Any]], texts: list[Any]
) -> Iterator[list[dict[str, Any]]]:
    """Yield the candidates, with SharedGraphs as first step wherever that changes no score."""
    can_share = set(map(type, texts)) == {str} and _reads_only_predictions(search.scoring)
    transformers = [
        _shareable_transformer(search.estimator, each) if can_share else None for each in candidates
    ]
    if not (waiting := set(transformers) - {None}):
        yield candidates
        return
    first, rows = search.estimator.steps[0][0], dict(zip(texts, range(len(texts)), strict=True))

    def share(candidate: dict[str, Any], transformer: Any) -> dict[str, Any]:
        if transformer is None:
            return candidate
        others = {name: v for name, v in candidate.items() if not name.startswith(f"{first}__")}
        return others | {first: SharedGraphs(transformer, build, rows)}

    # A setting's folds are fitted one after another, so each thread needs only the latest graphs.
    @lru_cache(count_threads(search.n_jobs))
    def build(transformer: Any) -> tuple[Any, GraphMatrix]:
        advance(int(transformer in waiting))  # the final fit does not count again
        waiting.discard(transformer)
        fitted = clone(transformer)
        return fitted, fitted.fit_transform(texts)

    with progress("Tuning", len(waiting)) as advance:
        yield list(map(share, candidates, transformers))


def configured(estimator: Any, params: dict[str, Any]) -> Any:
    """An unfitted copy with these parameters, which shares no step with the grid."""
    return clone(estimator).set_params(**clone(params, safe=False))


def _reads_only_predictions(scoring: Any) -> bool:
    """A name or a scorer does. A function may look into the pipeline, so it gets the real one."""
    metrics = scoring.values() if isinstance(scoring, dict) else [scoring]
    return all(type(each) is _Scorer or not callable(each) for each in metrics)


def _shareable_transformer(estimator: Any, candidate: dict[str, Any]) -> Any:
    """The candidate's first step, or None if it has to be fitted on each fold."""
    if type(estimator) is not Pipeline:
        return None
    pipeline = configured(estimator, candidate)
    first, *later = (step for _, step in pipeline.steps)
    is_shareable = (
        pipeline.memory is None
        and type(first) in GRAPH_TRANSFORMERS
        and isinstance(first.min_df, Integral)
        and first.min_df == 1
        and all(type(step) in _IGNORING_EMPTY_COLUMNS for step in later)
    )
    return first if later and is_shareable else None
