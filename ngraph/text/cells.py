"""A table's cells as numbers, categories or vectors, whether they are typed or written out."""

import math
import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from ..exceptions import InputError
from ..utils.arrays import Array
from ..utils.tables import cell_text, is_blank

_DECORATION = re.compile(r"[\s'’%$€£¥₹]")
# Digits in groups of three and a decimal point, or the same with point and comma swapped.
_WITH_POINT = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_WITH_COMMA = re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+([eE][+-]?\d+)?)?")
_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0")
_FLAGS = {"true": "1", "false": "0"}


def cell_number(cell: Any, column: str) -> float:
    """NaN for a blank. A number may have a currency sign, groups of digits or a decimal comma."""
    if is_blank(cell) or (isinstance(cell, str) and cell.strip() == "NA"):
        return math.nan
    try:
        number = float(cell if isinstance(cell, Real) else _plain(str(cell), column))
    except (OverflowError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        number = math.inf
    if math.isinf(number):
        raise InputError(f"The column {column!r} holds {cell!r:.40}, where it needs a number.")
    return number


def _plain(cell: str, column: str) -> str:
    text = _DECORATION.sub("", cell).replace("\N{MINUS SIGN}", "-")
    if "," not in text and text.count(".") < 2:
        return _FLAGS.get(text.lower(), text)
    has_point, has_comma = _WITH_POINT.fullmatch(text), _WITH_COMMA.fullmatch(text)
    if has_point and has_comma:
        raise InputError(
            f"The column {column!r} holds {cell!r}, whose comma may mark thousands or decimals. "
            "Save the numbers without separators for thousands, and with a decimal point."
        )
    if has_point:
        return text.replace(",", "")
    return text.replace(".", "").replace(",", ".") if has_comma else text


def cell_category(cell: Any) -> str:
    """One spelling for a category, whatever its case, its spacing, or the type of its column."""
    text = "" if is_blank(cell) and cell != "None" else " ".join(cell_text(cell).casefold().split())
    return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(text)) else text


def cell_vectors(cells: Sequence[Any], column: str, width: int | None) -> Array:
    """A row for each cell, which is a number, an array, or one in print. A blank gives NaN."""

    def read(cell: Any) -> Array:
        if is_blank(cell):
            return np.zeros(0)
        items = cell.strip("[]() \n").replace(",", " ").split() if isinstance(cell, str) else cell
        return np.asarray(items, float).reshape(-1)

    try:
        vectors = list(map(read, cells))
    except (TypeError, ValueError) as error:
        raise InputError(f"The column {column!r} must hold vectors of numbers: {error}.") from None
    widths = set(map(len, vectors)) - {0} | ({width} if width else set())
    if len(widths) != 1:
        raise InputError(
            f"The column {column!r} must hold vectors of one length, got {sorted(widths)}."
        )
    gap = np.full(widths.pop(), np.nan)
    table = np.array([each if len(each) else gap for each in vectors]).reshape(-1, len(gap))
    if np.isinf(table).any():
        raise InputError(f"The column {column!r} holds an infinite number.")
    return table
