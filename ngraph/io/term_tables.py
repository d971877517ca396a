"""Files that pair a term with something: definitions, links, other terms, or synonyms."""

import json
import re
from pathlib import Path
from typing import Any, Unpack

from ..exceptions import InputError
from ..utils.tables import cell_items, cell_text, find_two, usual_names
from .reading.reader import read_table, read_text
from .reading.table import TableOptions


def read_definitions(path: str | Path, **options: Unpack[TableOptions]) -> list[tuple[str, str]]:
    """Rows of (term, definition). The options are those of :func:`open_table`."""
    return _read_two(path, ("term", "definition"), options)


def read_links(path: str | Path, **options: Unpack[TableOptions]) -> list[tuple[str, str]]:
    """Rows of (article, link). The options are those of :func:`open_table`."""
    return _read_two(path, ("article", "link"), options)


def read_term_pairs(path: str | Path, **options: Unpack[TableOptions]) -> list[tuple[str, str]]:
    """Rows of (word1, word2). The options are those of :func:`open_table`."""
    return _read_two(path, ("word1", "word2"), options)


def read_synonyms(path: str, encoding: str | None = None) -> dict[str, Any]:
    """Read a JSON object of lists, or lines that each hold a word and then its synonyms.

    Colons, commas, semicolons or tabs separate the entries of a line.
    """
    text = read_text(path, encoding)
    if text.lstrip().startswith("{"):
        try:
            return dict(json.loads(text))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON: {error}.") from None
    synonyms: dict[str, list[str]] = {}
    for line in text.splitlines():
        if entries := [entry for cell in re.split("[:,;\t]", line) if (entry := cell.strip(' "'))]:
            synonyms.setdefault(entries[0], []).extend(entries[1:])
    if not any(synonyms.values()):
        raise InputError(f"{path} holds no synonyms. Write lines such as 'cost: price, fee'.")
    return synonyms


def _read_two(
    path: str | Path, roles: tuple[str, str], options: TableOptions
) -> list[tuple[str, str]]:
    """A cell of the second column that holds a list gives a row for each of its items."""
    table = read_table(path, expected=usual_names(*roles), needs_columns=True, **options)
    try:
        first, second = find_two(table.columns, roles, table.name)
    except InputError:
        if roles != ("word1", "word2") or len(table.columns) != 2:
            raise
        first, second = 0, 1  # two terms play the same role, whatever their names
    return [
        (row[first].strip(), cell_text(item).strip())
        for row in table.rows
        for item in cell_items(row[second]) or [""]
    ]
