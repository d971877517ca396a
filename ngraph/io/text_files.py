"""Files as streams of rows that open only when read, on whichever machine reads them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, cast

from ..exceptions import InputError
from ..utils.terminal import note
from .reading.table import Table, name_key
from .texts import open_texts, unify_labels


class TextFile:
    """The (text, label) rows of a file or folder, or without ``labelled`` its texts.

    The arguments are those of :func:`~ngraph.io.read_texts`. Rows without a label are skipped.
    """

    def __init__(
        self,
        path: str | Path,
        text_column: str | int | None = None,
        label_column: str | int | None = None,
        *,
        labelled: bool = True,
        **options: Any,
    ):
        self.path = path
        self.columns = text_column, label_column
        self.options = options | {"labelled": labelled}

    def open(self) -> AbstractContextManager[tuple[Table, int, int | None]]:
        """The whole table, with the places of its text and label columns."""
        return open_texts(self.path, *self.columns, **self.options)

    def __iter__(self) -> Iterator[Any]:
        with self.open() as (table, text, label):
            if label is None:
                yield from (row[text] for row in table.rows)
                return
            yield from _labelled_rows(table, text, label)


def _labelled_rows(table: Table, text: int, label: int) -> Iterator[tuple[str, str]]:
    others = (place for place in range(len(table.columns)) if place not in (text, label))
    split = next((place for place in others if name_key(table.columns[place]) == "split"), None)
    n_kept = n_skipped = 0
    has_test_rows = False
    for row in table.rows:
        if not row[label].strip():
            n_skipped += 1
            continue
        n_kept += 1
        has_test_rows |= split is not None and row[split].strip().casefold() == "test"
        yield row[text], row[label]
    if n_skipped and not n_kept:
        raise InputError(f"{table.name} has no row with a label.")
    if n_skipped:
        note(f"{table.name}: skipped {n_skipped} row(s) without a label.")
    if has_test_rows:
        note(f"{table.name}: took all rows, also those that the split column marks as test.")


def unify_counted_labels(counts: dict[str, int]) -> list[str]:
    """:func:`~ngraph.io.texts.unify_labels` for distinct labels with their numbers of rows."""
    return unify_labels(cast(list[str], Counter(counts)))
