"""A table's cells as numbers, categories or vectors, whether they are typed or written out."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from ..exceptions import InputError
from ..utils.arrays import Array
from ..utils.tables import TypedCell, cell_text, is_blank

_DECORATION = re.compile(r"[\s'’%$€£¥₹]")
_ASCII_SIGNS = str.maketrans("\u2212\uff0d\uff0c\uff0e", "--,.")  # a minus, and full-width signs
# Digits in groups of three and a decimal point, or the same with point and comma swapped.
_WITH_POINT = re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*([eE][+-]?\d+)?)?")
_WITH_COMMA = re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+([eE][+-]?\d+)?)?")
_LARGEST = 1e20  # the classifier keeps numbers in 32 bits
WHOLE_FLOAT = re.compile(r"(0|-?[1-9][0-9]*)\.0")  # a column with a blank is saved as floats
_FLAGS = {"true": "1", "false": "0"}


def decimal_mark(cells: Iterable[Any]) -> str:
    """The point or the comma, if a column's cells show which of them it uses, and else ""."""
    written = {cell for cell in cells if type(cell) is str}
    marks = {_possible_marks(_bare(cell)) for cell in written} & {".", ","}
    return marks.pop() if len(marks) == 1 else ""


def cell_numbers(cells: Sequence[Any], column: str, usual_mark: str = "") -> Array:
    """NaN for a blank. A number may have a currency sign, groups of digits or a decimal comma.

    What ``1,234`` and ``1.234`` mean follows from the other cells, or else from ``usual_mark``.
    """
    mark = decimal_mark(cells) or usual_mark
    return np.array([_cell_number(cell, column, mark) for cell in cells], float)


def _cell_number(cell: Any, column: str, mark: str) -> float:
    if is_blank(cell) or (isinstance(cell, str) and cell.strip() == "NA"):
        return math.nan
    value = cell.value if isinstance(cell, TypedCell) else cell
    if not isinstance(value, Real | Decimal):
        value = _plain(str(cell), column, mark)
    try:
        number = float(value)
    except (OverflowError, ValueError):
        raise InputError(
            f"The column {column!r} holds {cell!r:.40}, where it needs a number. "
            "If the number is unknown, leave such cells empty."
        ) from None
    if abs(number) > _LARGEST:
        raise InputError(
            f"The column {column!r} holds {cell!r:.40}, and its numbers must be under {_LARGEST:g}."
        )
    return number


def _bare(cell: str) -> str:
    return _DECORATION.sub("", cell).translate(_ASCII_SIGNS)


def _possible_marks(text: str) -> str:
    """Which of the point and the comma could be this number's decimal mark."""
    return "." * bool(_WITH_POINT.fullmatch(text)) + "," * bool(_WITH_COMMA.fullmatch(text))


def _plain(cell: str, column: str, mark: str) -> str:
    text = _bare(cell)
    if not (possible := _possible_marks(text)):
        return _FLAGS.get(text.lower(), text)
    mark = possible if len(possible) == 1 else mark
    if not mark and "," in text:
        raise InputError(
            f"The column {column!r} holds {cell!r}, whose comma may mark thousands or decimals. "
            "Save the numbers without separators for thousands, and with a decimal point."
        )
    return text.replace(".", "").replace(",", ".") if mark == "," else text.replace(",", "")


def cell_category(cell: Any) -> str:
    """One spelling for a category, whatever its case, its spacing, or the type of its column."""
    key = spelling_key(cell_text(cell))
    return "" if is_blank(cell) and key != "none" else key  # "None" is a usual category


def spelling_key(text: str) -> str:
    """What the spellings of one label or category have in common."""
    key = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return whole[1] if (whole := WHOLE_FLOAT.fullmatch(key)) else key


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
