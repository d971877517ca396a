"""The one reader of labels, for arrays, files, frames, streams and Dask.

A text has one label or a list of them. Lists of 0 and 1 that are all equally long mark labels by
their position, as the rows of an indicator matrix do.
"""

from collections.abc import Iterator, Sequence, Set
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse

from ..exceptions import InputError
from ..text.label_cells import parse_label_cells, refuse_scores
from ..utils.arrays import Array, lengths_of, offsets_of
from ..utils.sparse import canonical, make_csr, require_valid_indices, with_columns
from ..utils.tables import column_values, frame_columns, is_frame, is_missing
from ..utils.terminal import warn_user

_LISTS = list, tuple, Set, np.ndarray
_BITS = {0, 1, "0", "1"}


class Targets(NamedTuple):
    """The classes, which are sorted unless a data frame names them, and who has which."""

    classes: Array
    matrix: csr_array  # texts x classes, 0/1
    multilabel: bool
    is_by_position: bool = False  # the columns of an indicator matrix, whatever their names

    def require_single(self) -> None:
        if self.multilabel:
            raise InputError(
                "This model takes one label a text: y should be a 1d array. Several need learning "
                "by margin, without noise removal."
            )

    @property
    def single(self) -> Array:
        """Each text's only label."""
        self.require_single()
        return self.classes.take(self.matrix.indices)

    def on(self, classes: Array, ignore_new: bool = False) -> csr_array:
        """The matrix with a column for each of these classes."""
        places = {label: place for place, label in enumerate(classes.tolist())}
        columns = np.array([places.get(label, -1) for label in self.classes.tolist()], int)
        is_new, are_both_named = columns < 0, _are_names(classes) and _are_names(self.classes)
        if self.is_by_position and not are_both_named:
            if len(classes) != len(self.classes):
                raise InputError(f"Expected a 0/1 column for each of {len(classes)} labels.")
            return self.matrix
        if is_new.any() and not ignore_new:
            new = self.classes[is_new].tolist()[0]
            raise InputError(f"The label {new!r} is not among the labels in fit: {list(places)}.")
        known = np.flatnonzero(~is_new)
        return canonical(with_columns(self.matrix[:, known], columns[known], len(classes)))


def read_labels(y: Any, n_rows: int | None = None) -> Targets:
    """From a label or a list of labels for each text, a 0/1 matrix, or a frame of 0/1 columns."""
    targets = _read(y)
    if n_rows not in (None, targets.matrix.shape[0]):
        raise InputError(f"Got {n_rows} documents but {targets.matrix.shape[0]} labels.")
    return targets


def _warn_of_printed_lists(classes: Array) -> None:
    """A data frame that was read from a CSV file holds its lists as strings."""
    if not (_are_names(classes) and classes[0].endswith(("]", ")", "}"))):
        return
    if all(isinstance(each, list) for each in parse_label_cells(classes.tolist())):
        warn_user(
            f"Every label is a list in print, such as {classes[-1]!s:.60}, and is taken as one "
            "class. For several labels a text, pass lists, or read the file with read_texts.",
            UserWarning,
        )


def one_hot(indices: Array, n_classes: int) -> csr_array:
    return make_csr(np.ones(len(indices)), indices, np.arange(len(indices) + 1), n_classes)


def _read(y: Any) -> Targets:
    is_lazy = hasattr(type(y), "__dask_graph__")
    if is_frame(y):
        columns = frame_columns(y)
        if len(columns) != 1:
            names = list(columns) if set(map(type, columns)) == {str} else None
            return _of_indicator(np.array(list(columns.values()), object).T, names)
        [y] = columns.values()
    elif isinstance(y, Iterator):
        y = list(y)
    elif not isinstance(y, Sequence) and not issparse(y):
        is_column = hasattr(type(y), "to_pylist") or hasattr(type(y), "to_list") or is_lazy
        y = column_values(y) if is_column and not hasattr(y, "iloc") else np.asarray(y)
    if issparse(y) or (isinstance(y, np.ndarray) and y.ndim == 2 and y.shape[1] != 1):
        return _of_indicator(y, None)
    if isinstance(y, list | tuple) or (getattr(y, "ndim", 0) == 1 and y.dtype == object):
        if is_lazy:  # Dask turns lists into their printed form
            y = parse_label_cells(y)
        kinds = set(map(type, y))
        if kinds != {str}:
            _refuse_missing(y)  # before NumPy turns a NaN among strings into the label "nan"
        if any(issubclass(kind, (*_LISTS, dict)) for kind in kinds):
            return _of_lists([row if isinstance(row, _LISTS) else [row] for row in y], kinds)
    targets = _of_single(y)
    _warn_of_printed_lists(targets.classes)
    return targets


def _of_single(y: Any) -> Targets:
    labels = np.asarray(y)
    if labels.ndim != 1 or labels.dtype.kind not in "USiub":
        # Late, as the command line reads strings without scikit-learn.
        from sklearn.utils import assert_all_finite, column_or_1d
        from sklearn.utils.multiclass import check_classification_targets

        labels = column_or_1d(labels, warn=True)
        assert_all_finite(labels, input_name="y")
        if labels.dtype.kind not in "USiub" and set(map(type, labels)) != {str}:
            check_classification_targets(labels)
    classes, indices = np.unique(labels, return_inverse=True)
    return Targets(classes, one_hot(indices, len(classes)), False)


def _of_lists(rows: list[Any], kinds: set[type]) -> Targets:
    lengths, items = lengths_of(rows), list(chain.from_iterable(rows))
    if any(issubclass(kind, (*_LISTS, dict)) for kind in set(map(type, items))):
        raise InputError("Several labels a text must be a flat list.")
    if not any(issubclass(kind, Set) for kind in kinds) and (lengths == lengths[0]).all():
        if lengths[0] == 1:
            return _of_single(items)
        if lengths[0] and set(items) <= _BITS:
            return _of_indicator(np.array(items, float).reshape(len(rows), -1), None)
    if any(map(is_missing, set(items))):
        raise InputError("A list of labels holds a missing value. Drop it.")
    refuse_scores(set(items))
    classes, each, _, _ = _of_single(items)
    matrix = canonical(make_csr(each.data, each.indices, offsets_of(lengths), len(classes)))
    if matrix.nnz < len(items) and all(str(label).lstrip("-")[:1].isdigit() for label in classes):
        raise InputError(
            "A list of labels repeats a number. Give each text either the numbers of its labels, "
            "or a 0 or 1 for every label, in lists of equal length."
        )
    matrix.data[:] = 1
    return Targets(classes, matrix, True)


def _of_indicator(y: Any, names: list[Any] | None) -> Targets:
    if issparse(y):
        require_valid_indices(y)
    values = y.tocsr().data if issparse(y) else y
    is_known = values.dtype != object or not any(map(is_missing, set(values.flat)))
    if y.ndim != 2 or not (y.shape[1] and is_known and ((values == 0) | (values == 1)).all()):
        raise InputError("Several labels a text must be a matrix of 0 and 1, a column per label.")
    classes = np.arange(y.shape[1]) if names is None else np.array(names)
    return Targets(classes, canonical(y.astype(np.float64)), True, True)


def _are_names(classes: Array) -> bool:
    return bool(len(classes)) and isinstance(classes[0], str)


def _refuse_missing(labels: Any) -> None:
    for position, label in enumerate(labels):
        if is_missing(label):
            raise InputError(f"The label at position {position} is {label!r}. Drop that row.")
