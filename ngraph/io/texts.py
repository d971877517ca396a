"""Texts and their labels, out of any table."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, Unpack

from ..exceptions import InputError
from ..utils.terminal import note
from .reading.columns import choose_columns
from .reading.reader import open_table
from .reading.table import Row, Table, TableOptions, name_key


@dataclass(frozen=True)
class Texts:
    """Texts as :func:`read_texts` returns them.

    Attributes
    ----------
    texts : list of str
    labels : list of str or None
        None with ``labelled=False``.
    splits : list of str or None
        The cells of a column named ``split``, if there is one.
    """

    texts: list[str]
    labels: list[str] | None = None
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


class TextTable(NamedTuple):
    """An open table, and the indices of its text and label columns."""

    table: Table
    text: int
    label: int | None

    @property
    def split(self) -> int | None:
        """The index of the column that marks rows as train or test."""
        named = (i for i, name in enumerate(self.table.columns) if name_key(name) == "split")
        return next((index for index in named if index not in (self.text, self.label)), None)

    def usable_rows(self) -> Iterator[Row]:
        """The rows that have a label, or all rows if there is no label column."""
        n_rows = n_kept = 0
        for row in self.table.rows:
            n_rows += 1
            if self.label is None or row[self.label].strip():
                n_kept += 1
                yield row
        if n_rows and not n_kept:
            raise InputError(f"{self.table.name} has no row with a label.")
        if n_kept < n_rows:
            note(f"{self.table.name}: skipped {n_rows - n_kept} row(s) without a label.")


@contextmanager
def open_texts(
    path: str | Path,
    text_column: str | int | None = None,
    label_column: str | int | None = None,
    *,
    labelled: bool,
    **options: Unpack[TableOptions],
) -> Iterator[TextTable]:
    """Open a table for streaming, and choose its text and label columns."""
    expected = text_column, label_column
    with open_table(path, expected=expected, needs_columns=labelled, **options) as table:
        text, label = choose_columns(table, text_column, label_column, labelled)
        for index in (text,) if label is None else (text, label):
            table.check_not_nested(index)
        yield TextTable(table, text, label)


def read_texts(
    path: str | Path,
    text_column: str | int | None = None,
    label_column: str | int | None = None,
    *,
    labelled: bool = True,
    **options: Unpack[TableOptions],
) -> Texts:
    """Read the texts of a file or folder, and their labels.

    Rows without a label are skipped. Labels that differ only in case or spacing become one.

    Parameters
    ----------
    path : str or Path
        ``"-"`` is standard input.
    text_column, label_column : str or int, optional
        A name, or a number from 1. Found where that is obvious.
    labelled : bool, default=True
        Whether to read labels.
    **options
        ``format``, ``encoding``, ``header``, ``separator`` and ``sheet``, as in :func:`open_table`.

    Returns
    -------
    Texts
    """
    with open_texts(path, text_column, label_column, labelled=labelled, **options) as opened:
        (table, text, label), split = opened, opened.split
        kept = text, label or 0, split or 0  # the other columns of a wide table are not held
        rows = list(map(itemgetter(*kept), opened.usable_rows()))
    texts, labels, marks = ([row[index] for row in rows] for index in range(3))
    if labelled and not rows:
        raise InputError(f"{table.name} has no row with a label.")
    if labelled and not any(map(str.strip, texts)):
        raise InputError(f"The column {table.columns[text]!r} of {table.name} holds no text.")
    return Texts(
        texts, unify_labels(labels) if labelled else None, None if split is None else marks
    )


def _label_key(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def unify_labels(labels: Collection[str], known: Iterable[str] = ()) -> list[str]:
    """Spell each class one way: as in ``known``, or else as it is most often typed.

    ``labels`` may also map distinct labels to their numbers of rows.
    """
    known = list(known)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for label, count in Counter(labels).items():
        spellings[_label_key(label)][label] = count
    preferred = {_label_key(label): label for label in known}
    renamed: dict[str, str] = {}
    for key, counts in spellings.items():
        usual = min(counts, key=lambda label: (-counts[label], label)).strip()
        usual = preferred.get(key, unicodedata.normalize("NFC", usual))
        names = {label: label if label in known else usual for label in counts}
        if len(counts) > 1 and set(names.values()) == {usual}:
            note(f"Took the labels {sorted(counts)} as one class, {usual!r}.")
        renamed |= names
    return [renamed[label] for label in labels]
