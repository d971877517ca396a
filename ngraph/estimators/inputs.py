"""Labels and sample weights, as every supervised estimator reads them."""

from typing import Any

import numpy as np
from sklearn.utils import assert_all_finite, check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ..exceptions import InputError
from ..utils.arrays import Array, find_sorted


def check_labels(estimator: Any, y: Any, n_rows: int | None) -> Array:
    if y is None:
        raise InputError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None."
        )
    if isinstance(y, list | tuple) and len(set(map(type, y))) > 1:
        _refuse_missing(y)  # before NumPy turns a NaN among strings into the label "nan"
    labels: Array = column_or_1d(y, warn=True)
    if n_rows is not None and len(labels) != n_rows:
        raise InputError(f"Got {n_rows} documents but {len(labels)} labels.")
    if labels.dtype == object:
        _refuse_missing(labels)
    assert_all_finite(labels, input_name="y")
    if labels.dtype.kind not in "USiub":  # its warning about many classes does not apply here
        check_classification_targets(labels)
    return labels


def _refuse_missing(labels: Any) -> None:
    for position, label in enumerate(labels):
        is_nan = isinstance(label, float | np.floating) and np.isnan(label)
        if label is None or is_nan or type(label).__name__ == "NAType":
            raise InputError(f"The label at position {position} is {label!r}. Drop that row.")


def check_sample_weight(sample_weight: Any, n_rows: int) -> Array:
    if sample_weight is None:
        return np.ones(n_rows)
    if np.isscalar(sample_weight):
        sample_weight = np.full(n_rows, sample_weight)
    weights: Array = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight must have shape ({n_rows},), got {weights.shape}.")
    if (weights < 0).any():
        raise InputError("sample_weight must not be negative.")
    return weights


def require_two_classes(estimator: Any, labels: Array, weights: Array | None = None) -> None:
    present = np.unique(labels if weights is None else labels[weights > 0]).tolist()
    if not present:
        raise InputError("Every sample weight is zero; at least two classes need a positive one.")
    if len(present) == 1:
        raise InputError(
            f"{type(estimator).__name__} needs examples of at least two classes, but got only "
            f"one class: {present[0]!r}."
        )


def class_members(classes: Array, labels: Array) -> Array:
    """Each label's place among the sorted classes."""
    if (is_unknown := ~np.isin(labels, classes)).any():
        raise InputError(
            f"The label {labels[is_unknown].tolist()[0]!r} is not among classes={classes.tolist()}."
        )
    return find_sorted(classes, labels)


def best_classes(scores: Array, class_counts: Array) -> Array:
    """The place of each row's highest score; of equals, that of the most frequent class."""
    by_frequency = np.argsort(-class_counts, kind="stable")
    return np.asarray(by_frequency[scores[:, by_frequency].argmax(axis=1)])
