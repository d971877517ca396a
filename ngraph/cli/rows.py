"""For commands that look at all the rows of a file, and then print them with more columns."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..exceptions import InputError
from .output import print_rows

_TABLE_WIDTH = 60  # characters of a cell


class Rows(NamedTuple):
    texts: list[str]
    columns: list[str]
    cells: list[list[str]]


def read_rows(path: str, reading: dict[str, Any], keeps_cells: bool = True) -> Rows:
    from ..io.roles import open_columns
    from ..text.columns import TEXT

    options = dict(reading)
    with open_columns(path, {TEXT: options.pop("text_column")}, **options) as (table, found):
        [text], rows = found[TEXT], Rows([], list(table.columns), [])
        for row in table.rows:
            rows.texts.append(row[text])
            if keeps_cells:
                rows.cells.append(row[: len(rows.columns)])
    require_text(path, rows.texts)
    return rows


def require_text(path: str, texts: list[str]) -> None:
    if not any(map(str.strip, texts)):
        raise InputError(f"{path} holds no text.")


def print_beside(
    columns: list[str],
    cells: Iterable[Sequence[Any]],
    added: dict[str, Any],
    output_format: str,
) -> None:
    """Print rows with the ``added`` columns. An input's column of such a name is renamed."""
    rows = ([*own, *new] for own, *new in zip(cells, *added.values(), strict=True))
    if output_format == "table":
        rows = (
            [shortened(each) if isinstance(each, str) else each for each in row] for row in rows
        )
    print_rows(names_beside(columns, list(added)), rows, output_format)


def names_beside(columns: list[str], added: list[str]) -> list[str]:
    """An input's column names and the added ones, which keep theirs."""
    kept = list(columns)
    for position, name in enumerate(columns):
        while name in added and kept[position] in (*columns, *added):
            kept[position] = f"input_{kept[position]}"
    return [*kept, *added]


def shortened(text: str) -> str:
    from ..search.index import excerpt

    return excerpt(text, _TABLE_WIDTH)
