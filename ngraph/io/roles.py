"""The one reader of columns: it takes a list of roles, and finds the columns that play them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Unpack

from ..exceptions import InputError
from ..text.columns import LABEL, TEXT
from ..utils.roles import Role, find_two
from ..utils.tables import cell_items, cell_text
from .reading.columns import guess_text_and_label
from .reading.reader import open_table
from .reading.table import Table, TableOptions

Columns = str | int | Sequence[str | int] | None  # names, or numbers from 1


@contextmanager
def open_columns(
    path: str | Path,
    roles: Mapping[Role, Columns],
    *,
    expected: Iterable[str] = (),
    needs_columns: bool = False,
    **options: Unpack[TableOptions],
) -> Iterator[tuple[Table, dict[Role, list[int]]]]:
    """Open a table, with the indices of each role's columns, which may be none.

    ``roles`` maps each role to the columns that the user gave for it. A role without any goes to
    the columns with its usual names. Texts and labels are also told by their cells, and are one
    column each; labels are looked for only with ``needs_columns``. The other arguments are those
    of ``open_table``.
    """
    given = {
        role: [columns] if isinstance(columns, str | int) else list(columns or ())
        for role, columns in roles.items()
    }
    names = chain(*given.values(), expected)
    with open_table(path, expected=names, needs_columns=needs_columns, **options) as table:
        found = {role: list(map(table.find, columns)) for role, columns in given.items()}
        if TEXT in found:
            found |= _text_and_label(table, found[TEXT], found.get(LABEL, []), needs_columns)
        taken = set(chain(*found.values()))
        for role in found.keys() - {LABEL}:
            found[role] = found[role] or role.find(table.columns, taken)
        yield table, found


def first(indices: list[int]) -> int | None:
    return indices[0] if indices else None


def _text_and_label(
    table: Table, texts: list[int], labels: list[int], labelled: bool
) -> dict[Role, list[int]]:
    """Several text columns are joined into one, which stands past the named columns."""
    text, label = guess_text_and_label(table, first(texts), first(labels), labelled)
    texts = texts or [text]
    if label == text or (labelled and label in texts):
        raise InputError("`text_column` and `label_column` name the same column.")
    for index in texts:
        table.check_not_nested(index)
    if len(texts) > 1:
        parts_of = itemgetter(*texts)
        table.rows = ([*row, "\n".join(filter(None, parts_of(row)))] for row in table.rows)
        text = len(table.columns)
    return {TEXT: [text], LABEL: [] if label is None else [label]}


def read_pairs(
    path: str | Path,
    roles: tuple[Role, Role],
    *,
    symmetric: bool = False,
    **options: Unpack[TableOptions],
) -> list[tuple[str, str]]:
    """The cells of two roles. A list in the second gives a pair for each of its items.

    If the roles are ``symmetric``, a table of two columns may have any names.
    """
    names = roles[0].names + roles[1].names
    with open_table(path, expected=names, needs_columns=True, **options) as table:
        try:
            left, right = find_two(table.columns, roles, table.name)
        except InputError:
            if not symmetric or len(table.columns) != 2:
                raise
            left, right = 0, 1
        return [
            (row[left].strip(), cell_text(item).strip())
            for row in table.rows
            for item in cell_items(row[right]) or [""]
        ]
