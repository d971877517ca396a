"""Files as streams of rows that open only when read, on whichever machine reads them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Unpack

from ..utils.terminal import note
from .reading.table import TableOptions, name_key
from .texts import TextColumns, TextTable, open_texts, unify_labels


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
        text_column: TextColumns = None,
        label_column: str | int | None = None,
        *,
        labelled: bool = True,
        multilabel: bool = False,
        **options: Unpack[TableOptions],
    ):
        self.path, self.labelled, self.options = path, labelled, options
        self.columns, self.multilabel = (text_column, label_column), multilabel

    def open(self) -> AbstractContextManager[TextTable]:
        """Open the whole table.

        Returns
        -------
        context manager of (Table, int, int or None)
            The table, and the indices of its text and label columns.
        """
        return open_texts(self.path, *self.columns, labelled=self.labelled, **self.options)

    def __iter__(self) -> Iterator[Any]:
        has_test_rows = False
        with self.open() as opened:
            (table, text, label), split = opened, opened.split
            for row in opened.usable_rows():
                has_test_rows |= split is not None and name_key(row[split]) == "test"
                yield (
                    row[text]
                    if label is None
                    else (row[text], opened.labels_of(row, self.multilabel))
                )
        if has_test_rows and self.labelled:
            note(f"{table.name}: took all rows, also those that the split column marks as test.")


def unify_counted_labels(counts: dict[str, int]) -> list[str]:
    """:func:`~ngraph.io.texts.unify_labels` for distinct labels with their numbers of rows."""
    return unify_labels(counts)
