"""A table's cells as numbers or vectors, whether they are typed or written out."""

import math
import re
from numbers import Real
from typing import Any

from ..exceptions import InputError
from ..utils.tables import is_blank

_DECORATION = re.compile(r"[\s'’%$€£¥₹]")
# Digits in groups of three and a decimal point, or the same with point and comma swapped.
_WITH_POINT = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_WITH_COMMA = re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+([eE][+-]?\d+)?)?")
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
