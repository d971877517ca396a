"""Texts and their labels, out of any table."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

from ..exceptions import InputError
from ..utils.terminal import note
from .reading.columns import choose_columns
from .reading.reader import open_table
from .reading.table import Table, name_key


@dataclass(frozen=True)
class Texts:
    """Texts, with their labels and the cells of a ``split`` column where there are any."""

    texts: list[str]
    labels: list[str] | None = None
    splits: list[str] | None = None

    def without_test_rows(self) -> "Texts":
        if self.splits is None:
            return self
        keep = [mark.strip().casefold() != "test" for mark in self.splits]
        labels = None if self.labels is None else list(compress(self.labels, keep))
        return Texts(list(compress(self.texts, keep)), labels, list(compress(self.splits, keep)))


@contextmanager
def open_texts(
    path: str | Path,
    text_column: str | int | None = None,
    label_column: str | int | None = None,
    *,
    labelled: bool,
    **options: Any,
) -> Iterator[tuple[Table, int, int | None]]:
    """Open a table for streaming, with the places of its text and label columns."""
    expected = text_column, label_column
    with open_table(path, expected=expected, needs_columns=labelled, **options) as table:
        text, label = choose_columns(table, text_column, label_column, labelled)
        for place in (text, label):
            if place is not None and table.columns[place] in table.nested:
                raise InputError(
                    f"The column {table.columns[place]!r} of {table.name} holds lists or objects, "
                    "where each row needs one value."
                )
        yield table, text, label


def read_texts(
    path: str | Path,
    text_column: str | int | None = None,
    label_column: str | int | None = None,
    *,
    labelled: bool = True,
    **options: Any,
) -> Texts:
    """Read the texts of a file or folder and, if ``labelled``, their labels.

    Columns are given by name or by number from 1, and found where that is obvious. Rows without
    a label are skipped. Labels that differ only in case or spacing become one. The other options
    are those of :func:`open_table`.
    """
    with open_texts(path, text_column, label_column, labelled=labelled, **options) as opened:
        table, text, label = opened
        keys = [name_key(name) for name in table.columns]
        has_split = "split" in keys and keys.index("split") not in (text, label)
        split = keys.index("split") if has_split else text
        rows = [(row[text], "" if label is None else row[label], row[split]) for row in table.rows]
    if label is None:
        return Texts(
            [row[0] for row in rows], None, [row[2] for row in rows] if has_split else None
        )
    kept = [row for row in rows if row[1].strip()]
    if not kept:
        raise InputError(f"{table.name} has no row with a label.")
    if not any(row[0].strip() for row in kept):
        raise InputError(f"The column {table.columns[text]!r} of {table.name} holds no text.")
    if len(kept) < len(rows):
        note(f"{table.name}: skipped {len(rows) - len(kept)} row(s) without a label.")
    texts, labels, splits = map(list, zip(*kept, strict=True))
    return Texts(texts, unify_labels(labels), splits if has_split else None)


def _label_key(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def unify_labels(labels: list[str], known: Iterable[str] = ()) -> list[str]:
    """Spell each class one way: as in ``known``, or else as it is most often typed."""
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
