"""Which estimators a model file can hold, and each as a name, parameters and fitted state."""

import importlib
import inspect
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ...exceptions import InputError
from .consistency import check_steps

State = dict[str, Any] | None

# Only these are ever looked up, so a file cannot name other code.
_OUR_PACKAGES = ("ngraph", "ngraph.semantics")
_THEIR_CLASSES = {
    "sklearn.svm": "LinearSVC LinearSVR",
    "sklearn.linear_model": (
        "ElasticNet ElasticNetCV Lasso LassoCV LinearRegression LogisticRegression Perceptron "
        "LogisticRegressionCV PassiveAggressiveClassifier Ridge RidgeCV RidgeClassifier "
        "RidgeClassifierCV SGDClassifier SGDRegressor"
    ),
    "sklearn.preprocessing": (
        "LabelBinarizer MaxAbsScaler MinMaxScaler Normalizer OneHotEncoder RobustScaler "
        "StandardScaler"
    ),
    "sklearn.feature_extraction.text": "TfidfTransformer",
    "sklearn.frozen": "FrozenEstimator",
    "sklearn.multiclass": "OneVsRestClassifier",
    "sklearn.pipeline": "FeatureUnion",
    f"{__package__}.composites": (
        "CalibratedClassifierCV ColumnTransformer TunedThresholdClassifierCV"
    ),
}
_THEIR_MODULES = {
    name: module for module, names in _THEIR_CLASSES.items() for name in names.split()
}
_THEIR_STATE = {
    "classes_", "coef_", "intercept_", "idf_", "n_features_in_", "feature_names_in_", "t_",
    "mean_", "var_", "scale_", "center_", "min_", "max_abs_", "data_min_", "data_max_",
    "data_range_", "n_samples_seen_", "categories_", "estimators_", "label_binarizer_", "y_type_",
    "sparse_input_", "transformers_", "output_indices_", "sparse_output_", "estimator_",
    "best_threshold_", "best_score_", "positive_index_",
}  # fmt: skip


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
        columns = {"columns_": estimator.columns_} if hasattr(estimator, "columns_") else None
        return "Pipeline", {"steps": [list(step) for step in estimator.steps]}, columns
    found = _find_class(kind.__name__)
    is_composite = found is not None and found.__module__.endswith("composites")
    if kind is not found and not (is_composite and kind is found.__base__):
        if kind.__name__ == "_ConstantPredictor":
            raise InputError(
                "Cannot save a label that no text has, or every text. Drop its column."
            )
        hint = " Save its `best_estimator_`." if hasattr(estimator, "best_estimator_") else ""
        raise InputError(
            f"Cannot save a {kind.__name__}. A model file holds ngraph's estimators, pipelines, "
            f"and scikit-learn's {', '.join(sorted(_THEIR_MODULES))}.{hint}"
        )
    if hasattr(estimator, "_saved_arguments"):  # a thesaurus, which its arguments define
        return kind.__name__, estimator._saved_arguments(), {}
    params, is_fitted = estimator.get_params(deep=False), _is_fitted(estimator)
    if not isinstance(params.get("cv"), int | float | str | None):
        del params["cv"]  # only fit needs the splitter
    if kind.__name__ not in _THEIR_MODULES:
        return kind.__name__, params, estimator._export_state() if is_fitted else None
    # Defaults are left out: scikit-learn renames and retires them.
    defaults = inspect.signature(kind).parameters
    params = {
        k: v for k, v in params.items() if k in defaults and repr(v) != repr(defaults[k].default)
    }
    if not is_fitted or kind.__name__ in ("FeatureUnion", "FrozenEstimator"):
        return kind.__name__, params, None
    state = {
        name: getattr(estimator, name) for name in sorted(_THEIR_STATE & vars(estimator).keys())
    }
    if is_classifier(estimator) and "coef_" in state:
        if estimator.predict(csr_array((1, estimator.n_features_in_))).ndim > 1:
            raise InputError("Cannot save a linear classifier that gives several labels to a text.")
        state["classes_"] = estimator.classes_
    return kind.__name__, params, state | _composites().describe(estimator, params)


def _composites() -> Any:
    return importlib.import_module(f"{__package__}.composites")  # late, as its imports are slow


def _is_fitted(estimator: Any) -> bool:
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


def rebuild_estimator(name: str, params: dict[str, Any], state: State) -> Any:
    """The inverse of :func:`describe_estimator`."""
    if name == "Pipeline":
        check_steps([step for _, step in params["steps"]])
        pipeline = Pipeline([tuple(step) for step in params["steps"]])
        if state:
            pipeline.columns_ = state["columns_"]
        return pipeline
    name, params = _successor(name, params, state)
    kind = _find_class(name)
    if kind is None:
        raise InputError(f"unknown estimator {name!r}; a newer ngraph may read it")
    if name in _THEIR_MODULES:
        return _rebuild_theirs(kind, params, dict(state or {}))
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


def _rebuild_theirs(kind: Any, params: dict[str, Any], state: dict[str, Any]) -> Any:
    known = inspect.signature(kind).parameters
    params = {name: value for name, value in params.items() if name in known}
    if state and kind.__name__.startswith("RidgeClassifier"):
        # It keeps its classes in private state, which only a fit can set.
        classes = np.repeat(state.pop("classes_"), 2)
        estimator = kind().fit(np.arange(len(classes))[:, None], classes).set_params(**params)
    else:
        estimator = kind(**params)
    if state.keys() & {"members", "categories_"}:
        _composites().restore(estimator, state)
    vars(estimator).update({name: state[name] for name in state.keys() & _THEIR_STATE})
    return estimator
