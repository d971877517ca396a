"""The one reader of columns: it takes a list of roles, and finds the columns that play them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from ..exceptions import InputError
from ..text.columns import CATEGORY, LABEL, NUMBER, TEXT
from ..utils.roles import Role, find_two
from ..utils.tables import cell_items, cell_text, name_key
from .reading.columns import guess_text_and_label
from .reading.reader import open_table
from .reading.table import Table, TableOptions

Columns = str | int | Sequence[str | int] | None  # names, or numbers from 1


class Remembered(NamedTuple):
    """The columns that played a role when a model was trained."""

    names: list[str]
    were_given: bool  # by the user, so that no other column may stand in for them


@contextmanager
def open_columns(
    path: str | Path | Table,
    roles: Mapping[Role, Columns],
    *,
    expected: Iterable[str] = (),
    needs_columns: bool = False,
    remembered: Mapping[Role, Remembered] = {},
    joins_texts: bool = True,
    **options: Unpack[TableOptions],
) -> Iterator[tuple[Table, dict[Role, list[int]]]]:
    """Open a table, with the indices of each role's columns, which may be none.

    ``roles`` maps each role to the columns that the user gave for it. A role without any goes to
    the ``remembered`` ones, or else to those with its usual names. Texts and labels are also told
    by their cells; labels are looked for only with ``needs_columns``. With ``joins_texts``, several
    text columns become one, which stands past the named columns. The other arguments are those of
    ``open_table``.
    """
    given = {role: as_columns(columns) for role, columns in roles.items()}
    hints: dict[str, Any] = {
        "expected": chain(*given.values(), expected),
        "likely": [name for each in remembered.values() for name in each.names],
    }
    with (
        nullcontext(path)
        if isinstance(path, Table)
        else open_table(path, needs_columns=needs_columns, **hints, **options)
    ) as table:
        found = {role: list(map(table.find, columns)) for role, columns in given.items()}
        for role, earlier in remembered.items():
            found[role] = found[role] or _find_again(table, role, earlier)
        if TEXT in found:
            found |= _text_and_label(table, found, needs_columns)
            found[TEXT] = [join_cells(table, found[TEXT])] if joins_texts else found[TEXT]
        taken = set(chain(*found.values()))
        for role in found.keys() - {LABEL, NUMBER, CATEGORY}:
            found[role] = found[role] or role.find(table.columns, taken)
        yield table, found


def as_columns(columns: Columns) -> list[str | int]:
    return [columns] if isinstance(columns, str | int) else list(columns or ())


def first(indices: list[int]) -> int | None:
    return indices[0] if indices else None


def join_cells(table: Table, columns: list[int]) -> int:
    """The index of a column that holds these columns' texts, a line each."""
    for index in columns:
        table.check_not_nested(index)
    if len(columns) == 1:
        return columns[0]
    table.rows = ([*row, "\n".join(filter(None, (row[i] for i in columns)))] for row in table.rows)
    return len(table.columns)


def _find_again(table: Table, role: Role, earlier: Remembered) -> list[int]:
    if not table.is_tabular:
        return []
    keys = set(map(name_key, table.columns))
    missing = [name for name in earlier.names if name_key(name) not in keys]
    if missing and earlier.were_given:
        raise InputError(
            f"The model was trained on the column {missing[0]!r}, which {table.name} lacks. "
            f"Rename its column, or give `{role}_column`, one of: {table.describe_columns()}."
        )
    return [] if missing else list(map(table.find, earlier.names))


def _text_and_label(
    table: Table, given: dict[Role, list[int]], labelled: bool
) -> dict[Role, list[int]]:
    texts, labels = given[TEXT], given.get(LABEL, [])
    taken = set(chain(*given.values()))
    text, label = guess_text_and_label(table, first(texts), first(labels), labelled, taken)
    labels = labels or ([] if label is None else [label])
    if label == text or (labelled and set(labels) & set(texts)):
        raise InputError("`text_column` and `label_column` name the same column.")
    return {TEXT: texts or [text], LABEL: labels}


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
