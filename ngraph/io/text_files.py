"""Files as streams of rows that open only when read, on whichever machine reads them."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from .table import note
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

    def __iter__(self) -> Iterator[Any]:
        with open_texts(self.path, *self.columns, **self.options) as (table, text, label):
            if label is None:
                yield from (row[text] for row in table.rows)
                return
            n_skipped = 0
            for row in table.rows:
                if row[label].strip():
                    yield row[text], row[label]
                else:
                    n_skipped += 1
            if n_skipped:
                note(f"{table.name}: skipped {n_skipped} row(s) without a label.")


def unify_counted_labels(counts: dict[str, int]) -> list[str]:
    """:func:`~ngraph.io.texts.unify_labels` for distinct labels with their numbers of rows."""
    return unify_labels(cast(list[str], Counter(counts)))
