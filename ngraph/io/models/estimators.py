"""Which estimators a model file can hold, and each as a name, parameters and fitted state."""

import importlib
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ...exceptions import InputError

State = dict[str, Any] | None

# Only these are ever looked up, so a file cannot name other code.
_OUR_PACKAGES = ("ngraph", "ngraph.semantics")
_THEIR_MODULES = {
    "LinearSVC": "sklearn.svm",
    "LinearSVR": "sklearn.svm",
    "Normalizer": "sklearn.preprocessing",
    "TfidfTransformer": "sklearn.feature_extraction.text",
} | dict.fromkeys(
    [
        "ElasticNet", "ElasticNetCV", "Lasso", "LassoCV", "LinearRegression", "LogisticRegression",
        "LogisticRegressionCV", "PassiveAggressiveClassifier", "Perceptron", "Ridge", "RidgeCV",
        "RidgeClassifier", "RidgeClassifierCV", "SGDClassifier", "SGDRegressor",
    ],
    "sklearn.linear_model",
)  # fmt: skip
_THEIR_STATE = ("classes_", "coef_", "intercept_", "idf_", "n_features_in_", "t_")


def _find_class(name: str) -> Any:
    if name in _THEIR_MODULES:
        return getattr(importlib.import_module(_THEIR_MODULES[name]), name, None)
    for package in map(importlib.import_module, _OUR_PACKAGES):
        kind = getattr(package, name) if name in package.__all__ else None
        if hasattr(kind, "_import_state") or hasattr(kind, "_saved_arguments"):
            return kind
    return None


def describe_estimator(estimator: Any) -> tuple[str, dict[str, Any], State]:
    """The class name, the parameters and the fitted state, which is None before ``fit``."""
    kind = type(estimator)
    if kind is Pipeline:
        return "Pipeline", {"steps": [list(step) for step in estimator.steps]}, None
    if _find_class(kind.__name__) is not kind:
        hint = " Save its `best_estimator_`." if hasattr(estimator, "best_estimator_") else ""
        raise InputError(
            f"Cannot save a {kind.__name__}. A model file holds ngraph's estimators, pipelines, "
            f"and scikit-learn's {', '.join(sorted(_THEIR_MODULES))}.{hint}"
        )
    if hasattr(estimator, "_saved_arguments"):  # a thesaurus, which its arguments define
        return kind.__name__, estimator._saved_arguments(), {}
    params, is_fitted = estimator.get_params(deep=False), _is_fitted(estimator)
    if kind.__name__ not in _THEIR_MODULES:
        return kind.__name__, params, estimator._export_state() if is_fitted else None
    # Defaults are left out: scikit-learn renames and retires them.
    defaults = kind().get_params(deep=False)
    params = {name: value for name, value in params.items() if repr(value) != repr(defaults[name])}
    if not is_fitted:
        return kind.__name__, params, None
    blank = csr_array((1, estimator.n_features_in_))
    if is_classifier(estimator) and estimator.predict(blank).ndim > 1:
        raise InputError("Cannot save a classifier that gives several labels to one text.")
    state = {name: getattr(estimator, name) for name in _THEIR_STATE if hasattr(estimator, name)}
    return kind.__name__, params, state


def _is_fitted(estimator: Any) -> bool:
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


def rebuild_estimator(name: str, params: dict[str, Any], state: State) -> Any:
    """The inverse of :func:`describe_estimator`."""
    if name == "Pipeline":
        return Pipeline([tuple(step) for step in params["steps"]])
    name, params = _successor(name, params, state)
    kind = _find_class(name)
    if kind is None:
        raise InputError(f"unknown estimator {name!r}; a newer ngraph may read it")
    if name in _THEIR_MODULES:
        return _rebuild_theirs(kind(), params, dict(state or {}))
    estimator = kind(**params)
    if state is not None and not hasattr(kind, "_saved_arguments"):
        estimator._import_state(state)
    return estimator


def _successor(name: str, params: dict[str, Any], state: State) -> tuple[str, dict[str, Any]]:
    """For a model that scikit-learn has retired, the one that predicts alike from its state."""
    if name == "PassiveAggressiveClassifier" and _find_class(name) is None:
        rule = "pa2" if params.get("loss") == "squared_hinge" else "pa1"
        rate = {"learning_rate": rule, "eta0": params.get("C", 1.0)}
        return "SGDClassifier", params | {"loss": "hinge", "penalty": None} | rate
    is_one_against_rest = params.get("solver") == "liblinear" or params.get("multi_class") == "ovr"
    is_multiclass = name == "LogisticRegression" and len((state or {}).get("classes_", ())) > 2
    if is_multiclass and is_one_against_rest and not hasattr(_find_class(name)(), "multi_class"):
        return "SGDClassifier", {"loss": "log_loss"}
    return name, params


def _rebuild_theirs(estimator: Any, params: dict[str, Any], state: dict[str, Any]) -> Any:
    if state and type(estimator).__name__.startswith("RidgeClassifier"):
        # It keeps its classes in private state, which only a fit can set.
        classes = np.repeat(state.pop("classes_"), 2)
        estimator.fit(np.arange(len(classes))[:, None], classes)
    known = estimator.get_params(deep=False)
    estimator.set_params(**{name: value for name, value in params.items() if name in known})
    for name in state.keys() & _THEIR_STATE:
        setattr(estimator, name, state[name])
    return estimator
