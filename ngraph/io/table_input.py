"""Feeding the cells of a file to a model that was fitted on a data frame."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import (
    _safe_indexing,  # public and documented, despite its name
    get_tags,
)

from ..exceptions import InputError
from ..explaining.anatomy import steps_of
from ..text.cells import cell_numbers
from ..utils.arrays import Array
from ..utils.tables import cell_text, is_blank

Reader = Callable[[Sequence[str]], Any]  # from a column's cells to its values


class TableInput:
    """Turns tuples of cells into the array that a loaded model's ColumnTransformer then takes.

    Attributes
    ----------
    names : list of str
        The columns that the model reads, in the order of the cells.
    has_names : bool
        False if it was fitted on an array, whose columns have only numbers.
    """

    def __init__(self, transformers: list[Any]):
        """Changes the transformers, which are alike, so that they read by position."""
        first = transformers[0]
        self.has_names = hasattr(first, "feature_names_in_")
        every = [str(name) for name in getattr(first, "feature_names_in_", ())]
        every = every or [str(number + 1) for number in range(first.n_features_in_)]
        # A column that two steps read comes twice, as each may need it in another type.
        self._readers: list[tuple[str, Reader]] = []
        places = {}
        for name, step, columns in first._used_transformers():
            chosen = np.atleast_1d(_select(every, columns)).tolist()
            own = [len(self._readers) + index for index in range(len(chosen))]
            places[name] = own[0] if np.isscalar(columns) else own
            self._readers += [(each, _reader(step, i, each)) for i, each in enumerate(chosen)]
        self.names = [name for name in every if name in dict(self._readers)]
        for each in transformers:
            each.transformers_ = [(n, s, places.get(n, [])) for n, s, _ in each.transformers_]
            each.feature_names_in_ = np.array([name for name, _ in self._readers], object)

    @classmethod
    def of(cls, model: Any) -> "TableInput | None":
        """None for a model that reads texts."""
        members = getattr(steps_of(model)[0], "calibrated_classifiers_", None)
        members = [each.estimator for each in members] if members else [model]
        firsts = [each for member in members for each in _first_steps(member)]
        return cls(firsts) if isinstance(firsts[0], ColumnTransformer) else None

    def __call__(self, rows: Sequence[Sequence[str]]) -> Array:
        # The steps saw names when they were fitted, and here the cells are chosen by those names.
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        table = np.empty((len(rows), len(self._readers)), object)
        cells = dict(zip(self.names, zip(*rows, strict=True), strict=True))
        for place, (name, read) in enumerate(self._readers):
            table[:, place] = read(cells[name])
        return table


def _first_steps(model: Any) -> list[Any]:
    first = steps_of(model)[0]
    members = getattr(first, "estimators_", None)  # of one against the rest
    return [steps_of(each)[0] for each in members] if members else [first]


def _select(names: list[str], columns: Any) -> Any:
    if isinstance(columns, slice) and str in (type(columns.start), type(columns.stop)):
        last = None if columns.stop is None else names.index(columns.stop) + 1
        return names[columns.start and names.index(columns.start) : last]
    are_names = np.asarray(columns).dtype.kind in "UO" and not isinstance(columns, slice)
    return columns if are_names else _safe_indexing(np.array(names), columns)


def _reader(step: Any, position: int, column: str) -> Reader:
    """A reader that gives what the step expects at this position among its columns."""
    first = next(iter(steps_of(step)), None)
    if hasattr(first, "has_gaps_"):  # a ColumnReader, which reads cells as they are written
        return list
    if isinstance(first, FeatureUnion):
        return _reader(first.transformer_list[0][1], position, column)
    if isinstance(first, OneHotEncoder):
        known = {cell_text(each).strip(): each for each in first.categories_[position].tolist()}
        is_strict = first.handle_unknown == "error"
        return lambda cells: [_category(known, is_strict, column, cell) for cell in cells]
    return list if first and get_tags(first).input_tags.string else partial(_numbers, column)


def _numbers(column: str, cells: Sequence[str]) -> Array:
    if np.isnan(numbers := cell_numbers(cells, column)).any():
        raise InputError(f"The column {column!r} has a blank cell, where the model needs a number.")
    return numbers


def _category(known: dict[str, Any], is_strict: bool, column: str, cell: str) -> Any:
    spellings = cell.strip(), cell.strip().removesuffix(".0"), cell.strip().capitalize()
    for spelling in (*spellings, *[""] * is_blank(cell)):
        if spelling in known:
            return known[spelling]
    if is_strict:
        raise InputError(f"The column {column!r} holds {cell!r:.40}, which the model has not seen.")
    # An unseen category must have the type of the known ones, with which the encoder compares it.
    return cell if any(isinstance(each, str) for each in known.values()) else np.inf
