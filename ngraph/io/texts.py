"""Texts and their labels, out of any table."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress
from operator import itemgetter
from pathlib import Path
from typing import Any, Unpack

from ..exceptions import InputError
from ..text.columns import LABEL, SPLIT, TEXT
from ..utils.tables import name_key
from ..utils.terminal import note
from .labels import labels_in, unify_label_sets
from .reading.table import Table, TableOptions
from .roles import Columns, first, open_columns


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
    """

    texts: list[str]
    labels: list[Any] | None = None
    splits: list[str] | None = None

    def without_test_rows(self) -> "Texts":
        """Leave out the rows that the ``split`` column marks as test.

        Returns
        -------
        Texts
        """
        if self.splits is None:
            return self
        keep = [name_key(mark) != "test" for mark in self.splits]
        labels = None if self.labels is None else list(compress(self.labels, keep))
        return Texts(list(compress(self.texts, keep)), labels, list(compress(self.splits, keep)))


class TextFile:
    """A file or folder as an iterable of (text, label) rows, opened anew for each pass.

    Rows without a label are skipped. With ``labelled=False`` it yields the texts alone.

    Parameters
    ----------
    path, text_column, label_column, labelled, multilabel, **options
        As in :func:`~ngraph.io.read_texts`.
    """

    def __init__(
        self,
        path: str | Path,
        text_column: Columns = None,
        label_column: str | int | None = None,
        *,
        labelled: bool = True,
        multilabel: bool = False,
        **options: Unpack[TableOptions],
    ):
        self.path, self.labelled, self.options = path, labelled, options
        self.columns, self.multilabel = (text_column, label_column), multilabel

    @contextmanager
    def open(self) -> Iterator[tuple[Table, int, int | None]]:
        """Open the whole table.

        Returns
        -------
        context manager of (Table, int, int or None)
            The table, and the indices of its text and label columns.
        """
        roles = dict(zip((TEXT, LABEL), self.columns, strict=True))
        opening = open_columns(self.path, roles, needs_columns=self.labelled, **self.options)
        with opening as (table, found):
            yield table, found[TEXT][0], first(found[LABEL]) if self.labelled else None

    def __iter__(self) -> Iterator[Any]:
        has_test_rows = False
        with self.open() as (table, text_index, label_index):
            for text, label, split in _rows(table, text_index, label_index, self.multilabel):
                has_test_rows |= split is not None and name_key(split) == "test"
                yield (text, label) if self.labelled else text
        if has_test_rows and self.labelled:
            note(f"{table.name}: took all rows, also those that the split column marks as test.")


def _rows(
    table: Table, text: int, label: int | None, multilabel: bool
) -> Iterator[tuple[str, Any, str | None]]:
    """Each row's text, label and split. Rows with a blank label are skipped."""
    split = first(SPLIT.find(table.columns, [text, label]))
    n_rows = n_kept = 0
    for row in table.rows:
        n_rows += 1
        if label is None or row[label].strip():
            n_kept += 1
            labels = None if label is None else labels_in(row[label], table, label, multilabel)
            yield row[text], labels, None if split is None else row[split]
    if n_rows and not n_kept:
        raise InputError(f"{table.name} has no row with a label.")
    if n_kept < n_rows:
        note(f"{table.name}: skipped {n_rows - n_kept} row(s) without a label.")


def read_texts(
    path: str | Path,
    text_column: Columns = None,
    label_column: str | int | None = None,
    *,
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
        a line each.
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
    file = TextFile(path, text_column, label_column, labelled=labelled, **options)
    with file.open() as (table, text, label):
        rows = list(_rows(table, text, label, multilabel))
    texts, labels, marks = (list[Any](map(itemgetter(index), rows)) for index in range(3))
    if labelled and not rows:
        raise InputError(f"{table.name} has no row with a label.")
    if labelled and not any(map(str.strip, texts)):
        name = f"column {table.columns[text]!r}" if text < len(table.columns) else "`text_column`"
        raise InputError(f"The {name} of {table.name} holds no text.")
    splits = marks if SPLIT.find(table.columns, [text, label]) else None
    return Texts(texts, unify_label_sets(labels) if labelled else None, splits)
