"""What any fitted text classifier says of some texts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from ..exceptions import InputError
from ..utils.arrays import Array


def require_text_classifier(model: Any, name: str) -> Any:
    from sklearn.base import is_classifier  # late, as a plain model predicts without it

    if not (hasattr(model, "predict") and is_classifier(model) and hasattr(model, "classes_")):
        raise InputError(f"{name} holds a {type(model).__name__}, not a trained classifier.")
    return model


class Prediction(NamedTuple):
    """What any classifier says of some texts."""

    labels: Array  # with several labels a text, a 0/1 matrix
    scores: Array  # texts x classes
    decisions: Array  # the same, but logits where the scores are calibrated probabilities
    is_known: Array  # False for a text without any edge that the model knows

    def label_scores(self, classes: Array) -> Array:
        """The score of each text's own label."""
        order = np.argsort(classes)
        indices = order[np.searchsorted(classes, self.labels, sorter=order)]
        return self.scores[np.arange(len(indices)), indices]


def predict_fully(model: Any, texts: Sequence[str]) -> Prediction:
    """Labels and scores, which are probabilities if the model has any. Graphs are built once."""
    features: Any = texts
    while hasattr(model, "named_steps"):
        features = model[:-1].transform(features) if len(model) > 1 else features
        model = model[-1]
    if hasattr(model, "_predict_fully"):
        return model._predict_fully(features)
    method = "predict_proba" if hasattr(model, "predict_proba") else "decision_function"
    labels, scores = model.predict(features), getattr(model, method)(features)
    scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    return Prediction(
        labels.toarray() if issparse(labels) else labels,
        scores,
        scores,
        np.diff(features.tocsr().indptr) > 0 if issparse(features) else np.ones(len(texts), bool),
    )


def predict_with_scores(model: Any, texts: Sequence[str]) -> tuple[Array, Array]:
    """Each text's label and that label's score; with several labels a text, a row of each."""
    found = predict_fully(model, texts)
    is_single = found.labels.ndim == 1
    return found.labels, found.label_scores(model.classes_) if is_single else found.scores
