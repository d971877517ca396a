"""Lists of labels that a table holds in print, such as ``['late', 'refund']`` or ``[0 1 1]``."""

import re
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

from ..exceptions import InputError
from ..utils.tables import parse_nested

_NAMES_START = re.compile(r"""\[\s*\]|[\[{(]\s*["']""")
_EMPTY = "()", "{}", "set()"
_NUMPY_SCALAR = re.compile(r"""np\.\w+\(([\d.+-]+|'[^']*'|"[^"]*")\)""")  # as in np.int64(3)
_NUMBER = re.compile(r"[+-]?\d+\.?\d*(?:e[+-]?\d+)?|true|false", re.I)
_NUMBERS = rf"\s*(?:(?:{_NUMBER.pattern})(?:[,\s]+|(?=[\]}})])))*+"
# A tuple has a comma, so "(1)" is none.
_LIST_OF_NUMBERS = re.compile(rf"\[{_NUMBERS}\]|\{{{_NUMBERS}\}}|\((?=.*,){_NUMBERS}\)", re.I)
_BRACKETED = re.compile(r"[\[{]([^\[\]{}]*)[\]}]")


def parse_label_cells(cells: Sequence[Any]) -> list[Any]:
    """A column's cells, with each printed list as a list."""
    printed = {cell for cell in cells if isinstance(cell, str)}
    has_numbers = lists_numbers(printed)
    parsed = {cell: parse_label_cell(cell, has_numbers) for cell in printed}
    return [parsed[cell] if isinstance(cell, str) else cell for cell in cells]


def lists_numbers(cells: Iterable[str]) -> bool:
    """Whether a column's cells list numbers. If all are like ``[0, 5]``, they are intervals."""
    lists = [parse_label_cell(cell, True) for cell in set(cells) if cell.strip()]
    if any(isinstance(each, str) and each[0] in "[(" for each in lists):
        return False  # such as "(5, 10]"
    lists = [each for each in lists if isinstance(each, list)]
    return any(len(each) != 2 or each in ([0, 0], [1, 0], [1, 1]) for each in lists)


def parse_label_cell(cell: str, has_numbers: bool) -> Any:
    """A printed list, tuple, set or array as a list, and any other cell as it is."""
    text = cell.strip()
    if not text.endswith(("]", ")", "}")):
        return cell
    if text in _EMPTY:
        return []
    text = _NUMPY_SCALAR.sub(r"\1", text)
    if has_numbers and _LIST_OF_NUMBERS.fullmatch(text):
        numbers = _NUMBER.findall(text.lower().replace("true", "1").replace("false", "0"))
        return [int(x) if x.isdecimal() else _whole(float(x)) for x in numbers]
    found = parse_nested(text) if _NAMES_START.match(text) else cell
    if isinstance(found, set):
        return sorted(found, key=str)
    return cell if isinstance(found, str) else found


def split_label_cell(cell: str, separator: str) -> list[str]:
    """A cell's parts. Commas may stand inside brackets, as in SQL's ``{late,"no refund"}``."""
    text = cell.strip()
    if separator == "," and (inside := _BRACKETED.fullmatch(text)):
        return [part.strip().strip('"') for part in inside[1].split(",")]
    return [part.strip() for part in text.split(separator)]


def refuse_scores(items: Iterable[Any]) -> None:
    if any(isinstance(item, Real) and 0 < float(item) < 1 for item in items):
        raise InputError("A list of labels holds a fraction. Round such scores to 0 and 1.")


def _whole(number: float) -> float:
    return int(number) if number.is_integer() else number
