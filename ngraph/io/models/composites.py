"""scikit-learn's estimators that wrap others, as a model file holds them.

Their fitted state is partly private, and changes between versions. So a file holds what that state
means, and it opens as a subclass that predicts from public attributes alone.
"""

import copy
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special
from sklearn import calibration, compose, model_selection
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.utils import _safe_indexing  # public and documented, despite its name

from ...exceptions import InputError
from ...utils.arrays import Array

Fields = dict[str, Any]


class ColumnTransformer(compose.ColumnTransformer):  # type: ignore[misc]
    """One that was loaded from a model file."""

    def transform(self, X: Any, **params: Any) -> Any:
        if isinstance(X, list | tuple):
            X = np.array(X, object)
        names = getattr(self, "feature_names_in_", None) if hasattr(X, "columns") else None
        blocks = []
        for name, step, columns in self._used_transformers():
            if names is not None and np.asarray(columns).dtype.kind not in "UO":
                columns = np.asarray(names[columns]).tolist()
            block = _safe_indexing(X, columns, axis=1)
            block = np.asarray(block, float) if step == "passthrough" else step.transform(block)
            blocks.append(sparse.csr_array(block) * (self.transformer_weights or {}).get(name, 1))
        joined = sparse.hstack(blocks, format="csr")
        return joined if self.sparse_output_ else joined.toarray()

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names, known = [], getattr(self, "feature_names_in_", None)
        known = np.char.mod("x%d", range(self.n_features_in_)) if known is None else known
        for name, step, columns in self._used_transformers():
            own = columns if np.asarray(columns).dtype.kind in "U" else known[columns]
            if step != "passthrough":
                own = step.get_feature_names_out(np.atleast_1d(own))
            names += [f"{name}__{each}" if self.verbose_feature_names_out else each for each in own]
        return np.array(names, object)

    def _used_transformers(self) -> list[tuple[str, Any, Any]]:
        """Those of ``transformers_`` that give at least one column."""
        spans = self.output_indices_
        return [each for each in self.transformers_ if spans[each[0]].stop > spans[each[0]].start]


def _describe_columns(model: Any, params: Fields) -> Fields:
    def plain(step: Any) -> Any:
        return "passthrough" if isinstance(step, FunctionTransformer) and not step.func else step

    fitted = [(name, plain(step), _listed(columns)) for name, step, columns in model.transformers_]
    chosen = {name: columns for name, _, columns in fitted}  # what any selector has found
    params["transformers"] = [(name, step, chosen[name]) for name, step, _ in model.transformers]
    return {"transformers_": fitted}


def _listed(columns: Any) -> Any:
    with warnings.catch_warnings():  # scikit-learn 1.6 warns when the remainder's columns are read
        warnings.simplefilter("ignore", FutureWarning)
        return columns if np.isscalar(columns) or isinstance(columns, slice) else list(columns)


@dataclass
class _Calibrated:
    """A classifier, and for each of its scores a curve that gives a probability."""

    estimator: Any
    reads: str  # a key of _RESPONSES
    curves: list[Fields]

    def predict_proba(self, X: Any) -> Array:
        scores = _RESPONSES[self.reads](self.estimator, X)
        if "beta_" in self.curves[0]:
            scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
            return np.asarray(special.softmax(self.curves[0]["beta_"] * scores, axis=1))
        columns = scores.reshape(len(scores), -1).T[-len(self.curves) :]
        found = np.column_stack(list(map(_follow_curve, self.curves, columns)))
        if len(self.curves) == 1:
            return np.hstack([1 - found, found])
        found[~found.any(axis=1)] = 1
        return np.asarray(found / found.sum(axis=1, keepdims=True))


def _follow_curve(curve: Fields, scores: Array) -> Any:
    if "a_" in curve:
        return special.expit(-(curve["a_"] * scores + curve["b_"]))
    return np.interp(scores, curve["X_thresholds_"], curve["y_thresholds_"])


def _clipped(estimator: Any, X: Any) -> Array:
    found = estimator.predict_proba(X)
    return np.asarray(found.clip(np.finfo(found.dtype).eps, 1 - np.finfo(found.dtype).eps))


_RESPONSES: dict[str, Callable[[Any, Any], Array]] = {
    "decision": lambda estimator, X: estimator.decision_function(X),
    "probability": lambda estimator, X: estimator.predict_proba(X),
    "log_odds": lambda estimator, X: special.logit(_clipped(estimator, X)),
    "log_probability": lambda estimator, X: np.log(_clipped(estimator, X)),
}
_CURVE_FIELDS = "a_", "b_", "beta_", "X_thresholds_", "y_thresholds_"


class CalibratedClassifierCV(calibration.CalibratedClassifierCV):  # type: ignore[misc]
    """One that was loaded from a model file."""

    def predict_proba(self, X: Any) -> Array:
        return np.asarray(
            np.mean([m.predict_proba(X) for m in self.calibrated_classifiers_], axis=0)
        )


class _Probe(LogisticRegression):  # type: ignore[misc]
    """Answers in place of a classifier, to show how its wrapper reads it."""

    @classmethod
    def like(cls, estimator: Any) -> tuple[Any, Array]:
        X, probe = np.linspace(-2, 2, 9)[:, None], cls()
        probe.classes_, probe.n_features_in_ = estimator.classes_, 1
        slopes = np.linspace(1, -1, len(estimator.classes_))[:, None]
        probe.coef_ = slopes[:1] if len(slopes) == 2 else slopes
        probe.intercept_, probe.original = np.zeros(len(probe.coef_)), estimator
        return probe, X

    def __getattribute__(self, name: str) -> Any:
        if name in ("decision_function", "predict_proba"):
            getattr(self.original, name)  # raises if the classifier lacks it
        return super().__getattribute__(name)

    def predict_proba(self, X: Array) -> Array:
        scores = LogisticRegression.decision_function(self, X) / 2  # unlike the decisions
        both = np.column_stack([-scores, scores]) * 1.5 if scores.ndim == 1 else scores
        return np.asarray(special.softmax(both, axis=1))


def _describe_calibration(model: Any, params: Fields) -> Fields:
    return {"members": [vars(_describe_member(model, m)) for m in model.calibrated_classifiers_]}


def _describe_member(model: Any, member: Any) -> _Calibrated:
    if isinstance(member, _Calibrated):
        return member
    if len(member.estimator.classes_) != len(model.classes_):
        raise InputError("Cannot save a calibration one of whose folds lacked a class. Lower `cv`.")
    curves = [
        {n: getattr(c, n) for n in _CURVE_FIELDS if hasattr(c, n)} for c in member.calibrators
    ]
    # Which scores the curves read depends on the version of scikit-learn, so try each.
    probed, (probe, X) = copy.copy(member), _Probe.like(member.estimator)
    probed.estimator = probe
    for reads in _RESPONSES:
        if hasattr(probe, "decision_function" if reads == "decision" else "predict_proba"):
            found = _Calibrated(probe, reads, curves).predict_proba(X)
            if np.allclose(found, probed.predict_proba(X), rtol=1e-6, atol=1e-9):
                return _Calibrated(member.estimator, reads, curves)
    raise InputError("Cannot save this calibration: a newer ngraph may know its method.")


class TunedThresholdClassifierCV(model_selection.TunedThresholdClassifierCV):  # type: ignore[misc]
    """One that was loaded from a model file."""

    def predict(self, X: Any) -> Array:
        method = self.response_method
        if method == "auto":
            method = (
                "predict_proba"
                if hasattr(self.estimator_, "predict_proba")
                else "decision_function"
            )
        scores, positive = getattr(self.estimator_, method)(X), self.positive_index_
        scores = scores[:, positive] if scores.ndim == 2 else scores if positive else -scores
        return np.asarray(
            self.classes_[np.where(scores >= self.best_threshold_, positive, 1 - positive)]
        )


def _describe_threshold(model: Any, params: Fields) -> Fields:
    if callable(params.get("scoring")):  # only fit needs it, and a file holds no code
        del params["scoring"]
    # Below any threshold, it answers with its positive class.
    probed, (probe, X) = copy.copy(model), _Probe.like(model.estimator_)
    probed.estimator_, probed.best_threshold_ = probe, -np.inf
    return {"positive_index_": int(probed.predict(X)[0] == model.classes_[1])}


def _describe_one_hot(model: Any, params: Fields) -> Fields:
    if model.min_frequency is not None or model.max_categories is not None:
        raise InputError("Cannot save a OneHotEncoder with `min_frequency` or `max_categories`.")
    return {"categories_": model.categories_}


def describe(model: Any, params: Fields) -> Fields:
    """The state that plain attributes do not give. May simplify ``params``."""
    kinds = (
        (compose.ColumnTransformer, _describe_columns),
        (calibration.CalibratedClassifierCV, _describe_calibration),
        (model_selection.TunedThresholdClassifierCV, _describe_threshold),
        (OneHotEncoder, _describe_one_hot),
    )
    return next((how(model, params) for kind, how in kinds if isinstance(model, kind)), {})


def restore(model: Any, state: Fields) -> None:
    """Undo :func:`describe`, as far as setting attributes would not."""
    if isinstance(model, CalibratedClassifierCV):
        model.calibrated_classifiers_ = [_Calibrated(**fields) for fields in state["members"]]
    elif isinstance(model, OneHotEncoder):  # a fit on every category sets its private state
        longest = max(map(len, state["categories_"]))
        model.fit(
            np.column_stack([np.resize(c.astype(object), longest) for c in state["categories_"]])
        )
