"""What every table shares, in a file or in memory: missing values, cells as text, data frames.

The command line imports this module at its start, so it loads narwhals only on meeting a frame.
"""

import ast
import json
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import wraps
from numbers import Integral, Number, Real
from typing import Any, TypeVar

from ..exceptions import InputError

Step = TypeVar("Step", bound=type)

# What programs print for a missing value. Case counts, as Nan, Nat and Null are names.
_PRINTED_GAPS = frozenset(
    ["", "nan", "NaN", "NaT", "<NA>", "None", "null", "NULL", "N/A", "n/a", "#N/A", r"\N"]
)
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_ARRAY_OF_STRINGS = re.compile(rf"\[(?:(?:{_STRING.pattern})\s*+)++\]")
_NESTED_START = re.compile(r"""\[\s*(["'\]{\[]|null\b|None\b)|\{\s*["'}]|\(["'].*,.*\)$""")


class TypedCell(str):
    """The text of a number, a boolean, a null or a list, which becomes ``value`` again in JSON."""

    __slots__ = ("value",)
    value: Any


def is_missing(value: Any) -> bool:
    """Whether a value is None, or the NaN, NaT or NA of any library. No string is."""
    if value is None or type(value).__name__ in ("NAType", "MaskedConstant"):
        return True
    can_differ = isinstance(value, Number | datetime) or type(value).__name__ == "datetime64"
    return can_differ and bool(value != value)


def is_blank(value: Any) -> bool:
    """Whether a value is missing, white space, or a missing value in print, such as ``"nan"``."""
    return value.strip() in _PRINTED_GAPS if isinstance(value, str) else is_missing(value)


def cell_text(value: Any) -> str:
    """A single value as text. One gap turns whole numbers into floats, so 7.0 is ``"7"``."""
    if isinstance(value, str):
        return value
    if is_missing(value):
        return ""
    is_fractional_type = isinstance(value, Real | Decimal) and not isinstance(value, Integral)
    if is_fractional_type and abs(value) < 1e21 and value == int(value):
        return str(int(Decimal(str(value))))  # the stored digits, without those of binary rounding
    return str(value)


def typed_cell(value: Any, text: str) -> TypedCell:
    cell = TypedCell(text)
    cell.value = value
    return cell


def parse_nested(cell: str) -> Any:
    """A list or an object as JSON, Python or NumPy prints it; any other cell as it is."""
    text = cell.strip()
    if _NESTED_START.match(text):
        if _ARRAY_OF_STRINGS.fullmatch(text):  # without commas, Python would join the strings
            text = f"[{','.join(_STRING.findall(text))}]"
        for parse in (json.loads, ast.literal_eval):
            try:
                value = parse(text)
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
            return list(value) if isinstance(value, tuple) else value
    return cell


def cell_items(cell: Any) -> list[Any]:
    """The values in a cell that holds one, a list or a printed list, without the missing ones."""
    if isinstance(cell, TypedCell) and isinstance(cell.value, list):
        cell = cell.value
    value = parse_nested(cell) if isinstance(cell, str) else cell
    is_list = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1
    items = column_values(value) if is_list else [cell]
    return [x for x in items if (x.strip() if isinstance(x, str) else not is_missing(x))]


def name_key(name: Hashable) -> str:
    """A column name without its case, spacing or punctuation between words."""
    words = re.split(r"[\s_\-]+", unicodedata.normalize("NFKC", str(name)).casefold())
    return " ".join(filter(None, words))


def is_frame(data: Any) -> bool:
    """Whether this is a data frame of pandas, polars, pyarrow, Dask or the like."""
    if not hasattr(type(data), "columns"):
        return False
    if hasattr(type(data), "__dask_graph__"):
        return bool(data.ndim == 2)
    from narwhals.stable.v2 import DataFrame, LazyFrame

    return isinstance(_wrap(data), DataFrame | LazyFrame)


def _wrap(data: Any) -> Any:
    from narwhals.exceptions import DuplicateError
    from narwhals.stable.v2 import from_native

    try:
        return from_native(data, pass_through=True)
    except DuplicateError:
        names = list(getattr(data, "column_names", data.columns))
        raise InputError(f"The column names {names} repeat. Rename one of each.") from None


def _collect(frame: Any) -> Any:
    # Narwhals is giving up Dask, whose frames compute to those of pandas.
    wrapped = _wrap(frame.compute() if hasattr(type(frame), "__dask_graph__") else frame)
    return wrapped.collect() if hasattr(wrapped, "collect") else wrapped


def frame_columns(frame: Any) -> dict[Hashable, list[Any]]:
    """A data frame's columns by name, as lists of Python values. A lazy frame is computed."""
    return {column.name: column.to_list() for column in _collect(frame).iter_columns()}


def frame_array(frame: Any) -> Any:
    """A data frame as a NumPy array of rows, with NaN for a missing value."""
    import numpy as np

    array = _collect(frame).to_numpy()
    if array.dtype != object:
        return array
    return np.where(np.vectorize(is_missing, [bool])(array), np.nan, array)


def column_values(column: Iterable[Any]) -> list[Any]:
    """A series or an array of any library, or any other iterable, as a list of Python values."""
    if getattr(getattr(column, "dtype", None), "kind", None) in ("m", "M"):
        return list(column)  # `tolist` would turn nanoseconds into integers
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(type(column), method):
            return list(getattr(column, method)())
    return list(column)


def keeps_row_index(step: Step) -> Step:
    """Make a transformer hand on the index of pandas rows, by which a ColumnTransformer joins.

    scikit-learn does so from frame to frame, but not across a sparse matrix.
    """

    def wrap(method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def wrapped(self: Any, X: Any, *args: Any, **kwargs: Any) -> Any:
            result = method(self, X, *args, **kwargs)
            index = X.index if hasattr(type(X), "iloc") else getattr(X, "_row_index", None)
            if index is not None:
                with suppress(AttributeError):  # an array or a list has no place for it
                    setattr(result, "index" if hasattr(result, "iloc") else "_row_index", index)
            return result

        return wrapped

    for name in {"transform", "fit_transform"} & vars(step).keys():
        setattr(step, name, wrap(vars(step)[name]))
    return step
