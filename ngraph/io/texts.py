"""Texts and their labels, out of any table."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, compress, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from ..exceptions import InputError
from ..utils.tables import parse_nested
from ..utils.terminal import note
from .reading.columns import choose_columns
from .reading.reader import open_table
from .reading.table import Row, Table, TableOptions, name_key

TextColumns = str | int | Sequence[str | int] | None
_LIST_OF_NAMES = re.compile(r"""\[\s*["'\]]""")  # in a CSV file, [0, 5] may be one class
_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]*)\.0")  # as a column with a blank is saved as floats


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

    def labels_of(self, row: Row, multilabel: bool) -> str | tuple[str, ...]:
        """A row's label, or with ``multilabel`` those that its cell lists."""
        assert self.label is not None
        cell, is_nested = row[self.label], self.table.columns[self.label] in self.table.nested
        if cell[0] not in "[{" or not (is_nested or _LIST_OF_NAMES.match(cell)):
            return cell
        items = parse_nested(cell)
        if is_nested and isinstance(items, str):  # such as a list of numbers
            with suppress(ValueError):
                items = json.loads(cell)
        if isinstance(items, str):
            return cell
        if not (multilabel and isinstance(items, list)) or any(
            isinstance(each, list | dict) for each in items
        ):
            raise InputError(
                f"The column {self.table.columns[self.label]!r} of {self.table.name} holds "
                f"{cell:.60}, where each row needs one value. Several labels a text must be a flat "
                "list, and need a model that is trained by margin, without noise removal."
            )
        return tuple(str(each) for each in items if each is not None and str(each).strip())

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
    text_column: TextColumns = None,
    label_column: str | int | None = None,
    *,
    labelled: bool,
    **options: Unpack[TableOptions],
) -> Iterator[TextTable]:
    """Open a table for streaming, and choose its text and label columns."""
    several = [text_column] if isinstance(text_column, str | int) else list(text_column or ())
    expected = *several, label_column
    with open_table(path, expected=expected, needs_columns=labelled, **options) as table:
        text, label = choose_columns(table, next(iter(several), None), label_column, labelled)
        joined = [text, *map(table.find, several[1:])]
        for index in joined:
            table.check_not_nested(index)
        if label in joined:
            raise InputError("`text_column` and `label_column` name the same column.")
        if several[1:]:  # the joined text stands past the named columns
            table.rows = (
                [*row, "\n".join(filter(None, itemgetter(*joined)(row)))] for row in table.rows
            )
            text = len(table.columns)
        yield TextTable(table, text, label)


def read_texts(
    path: str | Path,
    text_column: TextColumns = None,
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
    with open_texts(path, text_column, label_column, labelled=labelled, **options) as opened:
        (table, text, _), split = opened, opened.split
        rows = [  # the other columns of a wide table are not held
            (row[text], labelled and opened.labels_of(row, multilabel), row[split or 0])
            for row in opened.usable_rows()
        ]
    texts, labels, marks = (list[Any](map(itemgetter(index), rows)) for index in range(3))
    if labelled and not rows:
        raise InputError(f"{table.name} has no row with a label.")
    if labelled and not any(map(str.strip, texts)):
        name = f"column {table.columns[text]!r}" if text < len(table.columns) else "`text_column`"
        raise InputError(f"The {name} of {table.name} holds no text.")
    return Texts(
        texts, unify_label_sets(labels) if labelled else None, None if split is None else marks
    )


def unify_label_sets(
    labels: Sequence[str | tuple[str, ...]], known: Iterable[str] = ()
) -> list[Any]:
    """:func:`unify_labels` where a text may have several. If all have one, they are strings."""
    sets = [(each,) if isinstance(each, str) else each for each in labels]
    names = iter(unify_labels(list(chain.from_iterable(sets)), known))
    if all(len(each) == 1 for each in sets):
        return list(names)
    return [tuple(sorted(set(islice(names, len(each))))) for each in sets]


def _label_key(label: str) -> str:
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(key)) else key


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
        usual = key if len(counts) > 1 and _WHOLE_NUMBER.fullmatch(usual) else usual
        usual = preferred.get(key, unicodedata.normalize("NFC", usual))
        names = {label: label if label in known else usual for label in counts}
        if len(counts) > 1 and set(names.values()) == {usual}:
            note(f"Took the labels {sorted(counts)} as one class, {usual!r}.")
        renamed |= names
    return [renamed[label] for label in labels]
