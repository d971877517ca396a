"""Checking that the parts of a stored estimator agree, before anything computes with them."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import issparse

from ...exceptions import InputError
from ...graphs import Graphs
from ...search.spelling import PARAMS as SEARCH_PARAMS
from ...vocab import Vocabulary

# The axes of the fitted state, by name: edges or features, classes, and others that must match.
_AXES = {
    "vocabulary_": "e", "n_features_in_": "e", "classes_": "c", "class_count_": "c", "counts": "c",
    "mass": "ec", "sums": "ce", "centroids": "ce", "centroids_": "ce", "edge_gains_": "ce",
    "graphs": "eg", "intercepts": "g", "factors": "e", "total_graph": "e", "offsets": "c",
    "frequencies": "e",
    "noise_mask_": "e", "weights_": "e", "edge_weights_": "e", "idf_": "e",
    "table": "ge", "totals": "c", "bias": "g",
    "views_": "v", "view_weights_": "v", "dual_coef_": "tg", "features_": "e", "bounds_": "2e",
    "mean_": "e", "scale_": "e", "center_": "e", "min_": "e", "feature_names_in_": "e",
    "edge_counts": "te", "names_": "t", "excerpts_": "t",
}  # fmt: skip
_AXES_BY_NDIM = {"holders": ("e", "ce"), "coef_": ("e", "ge"), "intercept_": ("g",)}


def check_state(state: dict[str, Any]) -> None:
    sizes: dict[str, int] = {}
    for name, value in state.items():
        if (shape := _shape(name, value)) is None:
            continue
        options = _AXES_BY_NDIM.get(name) or [_AXES[name]]
        axes = next((each for each in options if len(each) == len(shape)), "")
        pairs = zip(axes, shape, strict=False)
        _require(bool(axes) and all(sizes.setdefault(a, size) == size for a, size in pairs), name)
    if "c" in sizes and "g" in sizes:  # two classes may share one graph
        _require(sizes["g"] in (sizes["c"], 1 if sizes["c"] == 2 else -1), "classes_")
    if "noise_mask_" in state:
        _require(len(state["noise_weights_"]) == state["noise_mask_"].sum(), "noise_weights_")
    if "sums" in state:
        parts = (("indices", "indptr"), (state["sums"], state["holders"]))
        _require(all(np.array_equal(*(getattr(m, p) for m in parts[1])) for p in parts[0]), "sums")
    if "columns_" in state:
        _check_columns(**state["columns_"])
    if "edge_counts" in state:
        _check_index(state)
    if isinstance(state.get("model"), dict):  # of an online classifier
        check_state(state["model"] | {"classes_": state["classes_"]})
    _require(len(set(map(len, state.get("cv_results_", {}).values()))) < 2, "cv_results_")
    for rarity in state.get("rarities_", {}).values():
        _require(len(rarity["common"]) == len(rarity["vocabulary"]), "rarities_")


def _check_columns(label_separator: Any, **roles: Any) -> None:
    _require(
        label_separator is None or (type(label_separator) is str and label_separator != ""),
        "columns_",
    )
    _require(all(set(map(type, names)) == {str} for names, _ in roles.values()), "columns_")


def _check_index(state: dict[str, Any]) -> None:
    counts, in_opening = state["edge_counts"], state["in_opening"]
    are_counts = issparse(counts) and counts.dtype.kind == "u" and counts.data.all()
    _require(are_counts and counts.has_canonical_format, "edge_counts")
    is_parallel = in_opening.dtype == np.uint8 and in_opening.shape == counts.data.shape
    _require(is_parallel and (in_opening <= counts.data).all(), "in_opening")
    _require(state["vocabulary_"].params == SEARCH_PARAMS, "vocabulary_")
    for name in ("excerpts_", *(() if state["names_"] is None else ["names_"])):
        _require(isinstance(state[name], list) and set(map(type, state[name])) == {str}, name)


def check_steps(steps: list[Any]) -> None:
    """A step that makes graphs must be as wide as the next one expects."""
    for step, following in pairwise(steps):
        makers = getattr(step, "parts_", [step])
        if not hasattr(step, "n_features_in_") and hasattr(following, "n_features_in_"):
            known = [getattr(each, "vocabulary_", None) for each in makers]
            if all(isinstance(each, Vocabulary) for each in known):
                _require(sum(map(len, known)) == following.n_features_in_, "vocabulary_")  # type: ignore[arg-type]


def _shape(name: str, value: Any) -> tuple[int, ...] | None:
    if name not in _AXES and name not in _AXES_BY_NDIM:
        return None
    if name == "n_features_in_":
        return (value,)
    if isinstance(value, Vocabulary | list):
        return (len(value),)
    value = value.matrix if isinstance(value, Graphs) else value
    return tuple(value.shape) or None if isinstance(value, np.ndarray) or issparse(value) else None


def _require(condition: bool, name: str) -> None:
    if not condition:
        raise InputError(f"{name} does not fit the rest of its estimator")
