"""Applying any fitted text classifier to a stream, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline

from ..exceptions import InputError
from ..utils.arrays import Array

Item = TypeVar("Item")

BATCH_CHARACTERS = 1 << 21
BATCH_ROWS = 4096


def require_text_classifier(model: Any, name: str) -> Any:
    if not (hasattr(model, "predict") and is_classifier(model) and hasattr(model, "classes_")):
        raise InputError(f"{name} holds a {type(model).__name__}, not a trained classifier.")
    return model


def batches(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Group items so that memory stays bounded, be they many and short or few and long."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= BATCH_CHARACTERS or len(batch) == BATCH_ROWS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def predict_with_scores(model: Any, texts: Sequence[str]) -> tuple[Array, Array]:
    """Each text's label, and the score of that label. The graphs are built once for both."""
    features: Any = texts
    while isinstance(model, Pipeline):
        features = model[:-1].transform(features) if len(model) > 1 else features
        model = model[-1]
    methods = "class_scores", "decision_function", "predict_proba"
    scores = next(getattr(model, name) for name in methods if hasattr(model, name))(features)
    return model.predict(features), np.abs(scores) if scores.ndim == 1 else scores.max(axis=1)
