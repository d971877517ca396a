"""A fitted model's parts: which classifiers make a score, and which edges their columns are."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import _safe_indexing  # public and documented, despite its name
from sklearn.utils.validation import check_is_fitted

from ..exceptions import InputError
from ..utils.arrays import Array
from ..vocab import Vocabulary


class ScorePart(NamedTuple):
    """One classifier's part in a score: its class scores times ``weights``."""

    steps: list[Any]
    classifier: Any
    weights: Array


class Columns(NamedTuple):
    """Consecutive columns of a classifier's input: a vocabulary's edges, or named features."""

    start: int
    names: Vocabulary | list[str]
    select: Callable[[Any], Any]  # from the model's input to the documents that they describe
    source: str = ""


def steps_of(model: Any) -> list[Any]:
    """A model as a flat list of steps, without the wrappers that only choose or threshold."""
    if (inner := _wrapped(model)) is not None:
        return steps_of(inner)
    if isinstance(model, Pipeline):
        return [step for _, part in model.steps for step in steps_of(part)]
    return [] if model is None or isinstance(model, str) else [model]


def has_threshold(model: Any) -> bool:
    """Whether a wrapper may predict another class than the last of :func:`steps_of` does."""
    if isinstance(model, FixedThresholdClassifier | TunedThresholdClassifierCV):
        return True
    inner = model[-1] if isinstance(model, Pipeline) else _wrapped(model)
    return inner is not None and has_threshold(inner)


def _wrapped(model: Any) -> Any:
    """The estimator inside a wrapper that only chooses, thresholds or freezes it; or None."""
    if hasattr(model, "get_support") and not hasattr(model, "predict"):
        return None  # a selector of columns, whose estimator only ranked them
    for name in ("best_estimator_", "estimator_"):
        if name in getattr(model, "__dict__", ()):
            return getattr(model, name)
    return model.estimator if type(model).__name__ == "FrozenEstimator" else None


def classes_of(last: Any) -> list[Any]:
    """The classes of a model's last step, or the numbers of its clusters."""
    check_is_fitted(last)
    if hasattr(last, "classes_"):
        return np.asarray(last.classes_).tolist()
    if hasattr(last, "edge_strengths"):
        return list(range(last.n_clusters))
    raise InputError(
        f"Can explain classifiers and CentroidGraphClustering, not {type(last).__name__}."
    )


def parts_of(model: Any, weights: Array) -> Iterator[ScorePart]:
    """The parts whose sum is a model's class scores times ``weights``, before any calibration."""
    *steps, last = steps_of(model)
    if members := getattr(last, "calibrated_classifiers_", None):
        inner = [(member.estimator, weights / len(members)) for member in members]
    elif isinstance(last, OneVsRestClassifier) and len(last.estimators_) == 1:
        inner = [(last.estimators_[0], weights)]
    elif isinstance(last, OneVsRestClassifier):
        inner = [
            (last.estimators_[i], weights[i] * np.array([-1, 1])) for i in weights.nonzero()[0]
        ]
    elif hasattr(last, "edge_contributions") or hasattr(last, "coef_"):
        yield ScorePart(steps, last, weights)
        return
    else:
        raise InputError(f"Can explain centroid and linear models, not {type(last).__name__}.")
    for estimator, own in inner:
        for part in parts_of(estimator, own):
            yield part._replace(steps=steps + part.steps)


def columns_of(part: ScorePart) -> list[Columns]:
    columns = _columns(part.steps)
    if not part.steps and getattr(part.classifier, "vocabulary_", None) is not None:
        columns = [Columns(0, part.classifier.vocabulary_, transformed([]))]
    has_edges = any(isinstance(each.names, Vocabulary) for each in columns)
    if not has_edges or sum(len(each.names) for each in columns) != part.classifier.n_features_in_:
        raise InputError(
            "This model cannot name its edges. That takes texts, NGramGraphTransformer without "
            "`n_features`, and later steps that keep its columns."
        )
    return columns


def transformed(steps: list[Any]) -> Callable[[Any], Any]:
    def transform(X: Any) -> Any:
        for step in steps:
            X = step.transform(X)
        return X

    return transform


def _columns(steps: list[Any]) -> list[Columns]:
    """Those that the first step with edges gives, or none. Later steps are trusted to keep them."""
    for index, step in enumerate(steps):
        before = transformed(steps[:index])
        if members := _members(step):
            return _side_by_side(members, before)
        if isinstance(getattr(step, "vocabulary_", None), Vocabulary):
            return [Columns(0, step.vocabulary_, before)]
    return []


def _members(step: Any) -> list[tuple[str, Any, Any]]:
    """(name, transformer, the input's columns or None) of a step that joins several."""
    if isinstance(step, ColumnTransformer):
        spans = step.output_indices_
        return [each for each in step.transformers_ if spans[each[0]].stop > spans[each[0]].start]
    if isinstance(step, FeatureUnion):
        return [(name, each, None) for name, each in step.transformer_list if each != "drop"]
    return [("", part, None) for part in getattr(step, "parts_", ())]


def _side_by_side(
    members: list[tuple[str, Any, Any]], before: Callable[[Any], Any]
) -> list[Columns]:
    joined: list[Columns] = []
    for name, member, chosen in members:
        start = sum(len(each.names) for each in joined)
        found = _columns(steps_of(member)) or [Columns(0, _feature_names(member, chosen), before)]
        for each in found:

            def select(X: Any, chosen: Any = chosen, then: Any = each.select) -> Any:
                X = before(X)
                if chosen is not None and len(getattr(X, "shape", ())) != 2:
                    raise InputError("This model reads a table, so pass one with its columns.")
                return then(X if chosen is None else _safe_indexing(X, chosen, axis=1))

            source = each.source or ("" if chosen is None else name)
            joined.append(Columns(start + each.start, each.names, select, source))
    return joined


def _feature_names(member: Any, chosen: Any) -> list[str]:
    try:
        return list(map(str, chosen if member == "passthrough" else member.get_feature_names_out()))
    except (AttributeError, TypeError, ValueError):  # columns_of then finds too few columns
        return []
