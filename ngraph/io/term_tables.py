"""Files that pair a term with something: definitions, links, other terms, or synonyms."""

import json
import re
from pathlib import Path
from typing import Any, Unpack

from ..exceptions import InputError
from ..utils.terminal import note
from .reading.reader import read_table, read_text
from .reading.table import Table, TableOptions, name_key

_TERM = ("term", "word", "lemma", "headword")
_DEFINITION = ("definition", "definitions", "description", "gloss", "meaning", "sense", "senses",
               "synonyms")  # fmt: skip
_ARTICLE = ("article", "title", "page", "source", "from")
_LINK = ("link", "links", "target", "to")
_FIRST = ("word1", "word 1", "term1", "term 1", "first")
_SECOND = ("word2", "word 2", "term2", "term 2", "second")


def read_definitions(path: str | Path, **options: Unpack[TableOptions]) -> list[tuple[str, str]]:
    """Rows of (term, definition). The options are those of :func:`open_table`."""
    return _read_two(path, _TERM, _DEFINITION, options)


def read_links(path: str | Path, **options: Unpack[TableOptions]) -> list[tuple[str, str]]:
    """Rows of (article, link). The options are those of :func:`open_table`."""
    return _read_two(path, _ARTICLE, _LINK, options)


def read_term_pairs(path: str | Path, **options: Unpack[TableOptions]) -> list[tuple[str, str]]:
    """Rows of (word1, word2). The options are those of :func:`open_table`."""
    return _read_two(path, _FIRST, _SECOND, options)


def read_synonyms(path: str, encoding: str | None = None) -> dict[str, Any]:
    """Read a JSON object of lists, or lines that each hold a word and then its synonyms.

    Colons, commas, semicolons or tabs separate the entries of a line.
    """
    text = read_text(path, encoding)
    if text.lstrip().startswith("{"):
        try:
            return dict(json.loads(text))
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON: {error}.") from None
    synonyms: dict[str, list[str]] = {}
    for line in text.splitlines():
        if entries := [entry for cell in re.split("[:,;\t]", line) if (entry := cell.strip(' "'))]:
            synonyms.setdefault(entries[0], []).extend(entries[1:])
    if not any(synonyms.values()):
        raise InputError(f"{path} holds no synonyms. Write lines such as 'cost: price, fee'.")
    return synonyms


def _read_two(
    path: str | Path, firsts: tuple[str, ...], seconds: tuple[str, ...], options: TableOptions
) -> list[tuple[str, str]]:
    """A cell of the second column that holds a list gives a row for each of its items."""
    table = read_table(path, expected=firsts + seconds, needs_columns=True, **options)
    first, second = _choose(table, firsts, seconds)
    is_nested = table.columns[second] in table.nested
    return [
        (row[first].strip(), item.strip())
        for row in table.rows
        for item in (_items(row[second]) if is_nested else [row[second]])
    ]


def _choose(table: Table, firsts: tuple[str, ...], seconds: tuple[str, ...]) -> tuple[int, int]:
    keys = list(map(name_key, table.columns))
    first, second = (
        next((keys.index(name) for name in names if name in keys), None)
        for names in (firsts, seconds)
    )
    if first is not None and second is not None:
        return first, second
    if len(keys) != 2:
        raise InputError(
            f"{table.name} needs two columns, or among more the columns {firsts[0]!r} and "
            f"{seconds[0]!r}; it has {table.describe_columns()}."
        )
    first = int(first == 1 or second == 0)
    note(f"{table.name}: took column {table.columns[first]!r} as {firsts[0]!r}.")
    return first, 1 - first


def _items(cell: str) -> list[str]:
    try:
        value = json.loads(cell) if cell.startswith("[") else [cell]
    except ValueError:
        return [cell]
    return [item if isinstance(item, str) else json.dumps(item) for item in value if item] or [""]
