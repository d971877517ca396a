"""Texts and their labels, out of any table."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import compress
from operator import itemgetter
from pathlib import Path
from typing import Any, Self, Unpack

from ..exceptions import InputError
from ..text.columns import CATEGORY, LABEL, NUMBER, SPLIT, TEXT
from ..utils.roles import Role
from ..utils.tables import name_key
from ..utils.terminal import caution, note
from .labels import label_reader, refuse_joined, unify_label_sets
from .reading.table import Table, TableOptions
from .roles import Columns, Remembered, as_columns, first, join_cells, open_columns


@dataclass(frozen=True)
class Texts:
    """Texts as :func:`read_texts` returns them.

    Attributes
    ----------
    texts : list of str
    labels : list of str or None
        None with ``labelled=False``. With several labels a text, a tuple of them each.
    splits : list of str or None
        The cells of a column named ``split``, if there is one.
    rows : list of int or None
        Each text's number among the file's rows, from 1 after the header.
    """

    texts: list[str]
    labels: list[Any] | None = None
    splits: list[str] | None = None
    rows: list[int] | None = field(default=None, compare=False, repr=False)

    def without_test_rows(self) -> "Texts":
        """Leave out the rows that the ``split`` column marks as test.

        Returns
        -------
        Texts
        """
        if self.splits is None:
            return self
        keep = [name_key(mark) != "test" for mark in self.splits]
        kept: Any = (each and list(compress(each, keep)) for each in vars(self).values())
        return Texts(*kept)


class TextFile:
    """A file or folder as an iterable of (text, label) rows, opened anew for each pass.

    Rows without a label are skipped. With ``labelled=False`` it yields the texts alone.

    Parameters
    ----------
    path, text_column, label_column, label_separator, labelled, multilabel, **options
        As in :func:`~ngraph.io.read_texts`.
    """

    def __init__(
        self,
        path: str | Path,
        text_column: Columns = None,
        label_column: Columns = None,
        *,
        label_separator: str | None = None,
        labelled: bool = True,
        multilabel: bool = False,
        **options: Unpack[TableOptions],
    ):
        if label_separator == "":
            raise InputError("`label_separator` must not be empty. 'none' keeps the cells whole.")
        self.path: str | Path | Table = path
        self.labelled, self.options = labelled, options
        self.label_separator, self.multilabel = label_separator, multilabel
        self.columns: dict[Role, Columns] = {TEXT: text_column, LABEL: label_column}
        self._remembered: dict[Role, Remembered] = {}
        self._found: dict[Role, list[str]] = {}
        self._keeps_cells = False

    def _read_as(self, model: Any) -> Self:
        """Unless told otherwise, read the columns that a model was trained on."""
        stored = getattr(model, "columns_", {})
        for role in (TEXT, LABEL) if self.labelled else (TEXT,):
            if str(role) in stored:
                self._remembered[role] = Remembered(*stored[str(role)])
        self.label_separator = self.label_separator or stored.get("label_separator")
        return self

    def _keep_cells(self, numbers: Columns = None, categories: Columns = None) -> Self:
        """In place of a text, give a tuple of the cells of its columns, and then of these."""
        self.columns |= {NUMBER: numbers, CATEGORY: categories}
        self._keeps_cells = True
        return self

    def _cell_columns(self) -> dict[str, list[str]]:
        """After :meth:`_keep_cells` and reading, the names of the cells by their kind."""
        kinds = {"text": TEXT, "numbers": NUMBER, "categories": CATEGORY}
        return {kind: self._found[role] for kind, role in kinds.items() if self._keeps_cells}

    def _columns_read(self) -> dict[str, Any]:
        """What a model that has learned this file remembers as ``columns_``."""
        stored: dict[str, Any] = {"label_separator": self.label_separator}
        for role, columns in self.columns.items():
            # Workers on a cluster may have opened the file, and then only given names are known.
            named = [each for each in map(str, as_columns(columns)) if not each.isdecimal()]
            names = self._found.get(role, named)
            # Without a header a column has only its place, which a guess must not carry over.
            if names and (columns or not all(map(str.isdecimal, names))):
                stored[str(role)] = [names, bool(columns)]
        return stored

    @contextmanager
    def open(self) -> Iterator[tuple[Table, int, int | None]]:
        """Open the whole table.

        Returns
        -------
        context manager of (Table, int, int or None)
            The table, and the indices of its text and label columns.
        """
        with self._open() as (table, text, labels):
            yield table, text, first(labels)

    @contextmanager
    def _open(self) -> Iterator[tuple[Table, int, list[int]]]:
        with open_columns(
            self.path,
            self.columns,
            needs_columns=self.labelled,
            remembered=self._remembered,
            joins_texts=False,
            **self.options,
        ) as (table, found):
            if table.is_tabular or self._keeps_cells:
                self._found = {role: [table.columns[i] for i in own] for role, own in found.items()}
            if self._keeps_cells:
                cells = [*found[TEXT], *found[NUMBER], *found[CATEGORY]]
                if self.labelled and set(cells) & set(found[LABEL]):
                    raise InputError("The model must not be given its `label_column` as an input.")
                table.rows = ([*row, tuple(row[i] for i in cells)] for row in table.rows)  # type: ignore[list-item]
            text = len(table.columns) if self._keeps_cells else join_cells(table, found[TEXT])
            yield table, text, found[LABEL] if self.labelled else []

    def __iter__(self) -> Iterator[Any]:
        has_test_rows = False
        with self._open() as (table, text_index, labels):
            for text, label, split, _ in self._rows(table, text_index, labels):
                has_test_rows |= split is not None and name_key(split) == "test"
                yield (text, label) if self.labelled else text
        if has_test_rows and self.labelled:
            note(f"{table.name}: took all rows, also those that the split column marks as test.")

    def _rows(self, table: Table, text: int, labels: list[int]) -> Iterator[tuple[Any, ...]]:
        """Each row's text, label, split and number. Rows with a blank label are skipped."""
        split = first(SPLIT.find(table.columns, [text, *labels]))
        read = labels and label_reader(table, labels, self.label_separator, self.multilabel)
        n_rows, n_kept, seen = 0, 0, set()
        for row in table.rows:
            n_rows += 1
            if not labels or any(row[index].strip() for index in labels):
                n_kept += 1
                seen.add(label := read(row) if read else None)
                yield row[text], label, None if split is None else row[split], n_rows
        if n_rows and not n_kept:
            raise InputError(f"{table.name} has no row with a label.")
        if n_kept < n_rows:
            caution(f"{table.name}: skipped {n_rows - n_kept} row(s) without a label.")
        if table.is_tabular and self.label_separator is None:
            refuse_joined(seen, table.name)

    def _read(self) -> Texts:
        with self._open() as (table, text, label):
            rows = list(self._rows(table, text, label))
        texts, labels, marks, numbers = (list[Any](map(itemgetter(i), rows)) for i in range(4))
        if self.labelled and not rows:
            raise InputError(f"{table.name} has no row with a label.")
        if self.labelled and not (self._keeps_cells or any(map(str.strip, texts))):
            is_named = text < len(table.columns)
            name = f"column {table.columns[text]!r}" if is_named else "`text_column`"
            raise InputError(f"The {name} of {table.name} holds no text.")
        splits = marks if SPLIT.find(table.columns, [text, *label]) else None
        return Texts(texts, unify_label_sets(labels) if self.labelled else None, splits, numbers)


def read_texts(
    path: str | Path,
    text_column: Columns = None,
    label_column: Columns = None,
    *,
    label_separator: str | None = None,
    labelled: bool = True,
    multilabel: bool = False,
    **options: Unpack[TableOptions],
) -> Texts:
    """Read the texts of a file or folder, and their labels.

    Rows without a label are skipped. Labels that differ only in case or spacing become one.

    Parameters
    ----------
    path : str or Path
        ``"-"`` is standard input.
    text_column, label_column : str or int, optional
        A name, or a number from 1. Found where that is obvious. A list of text columns is joined,
        a line each. A list of label columns gives each label a column of 0 and 1, or yes and no.
    label_separator : str, optional
        What stands between the labels in a cell, such as ``"|"``. Without it, a label whose parts
        are labels too is an error. ``"none"`` keeps every cell whole, also a list in print.
    labelled : bool, default=True
        Whether to read labels.
    multilabel : bool, default=False
        Allow several labels a text: a list in the cell, or fastText's repeated labels.
    **options
        ``format``, ``encoding``, ``header``, ``separator`` and ``sheet``, as in :func:`open_table`.

    Returns
    -------
    Texts
    """
    kinds: dict[str, Any] = {"labelled": labelled, "multilabel": multilabel} | options
    file = TextFile(path, text_column, label_column, label_separator=label_separator, **kinds)
    return file._read()
