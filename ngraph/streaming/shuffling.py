"""Shuffling a stream on disk, so that each part of it is like the whole.

The rows go to a temporary SQLite database, which sorts them by a hash of their text. Only this
process can open it, and it leaves no file behind, however the process ends.
"""

import errno
import pickle
import sqlite3
import zlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Set
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import numpy as np

from ..exceptions import InputError
from ..utils.batches import text_size
from ..utils.progress import progress
from ..utils.tables import is_missing
from .pipelines import Rows, Steps, read_batches

# What is learned at once: about ten million characters with the default graphs.
BUCKET_PAIRS = 1 << 25
_DISK_ERRORS = "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN"
_PAIRS_PER_TEXT = 256  # what a text costs beside its edges


class Row(NamedTuple):
    key: int  # the rows are sorted by it
    cost: int
    text: Any
    label: Hashable
    n_copies: int


class Shuffled:
    """The distinct rows of a stream, in an order that follows from their texts alone."""

    def __init__(self, database: sqlite3.Connection, steps: Steps, rows: Rows):
        self._database, self.labels = database, Counter[Hashable]()
        self.cost = 0
        codes: dict[Hashable, int] = {}
        database.execute("CREATE TABLE rows (key INTEGER, cost INTEGER, text BLOB, label INTEGER)")
        with progress("Reading") as advance:
            for texts, labels in read_batches(steps, rows):
                labels = [_hashable(x, i) for i, x in enumerate(labels, self.labels.total())]
                self.labels.update(labels)
                texts = [list(x) if isinstance(x, Iterator) else x for x in texts]
                costs = np.fromiter(map(text_size, texts), int) * steps.pairs_per_symbol
                blobs = list(map(pickle.dumps, texts))
                numbers = [codes.setdefault(label, len(codes)) for label in labels]
                columns = map(zlib.crc32, blobs), (costs + _PAIRS_PER_TEXT).tolist(), blobs, numbers
                database.executemany(
                    "INSERT INTO rows VALUES (?, ?, ?, ?)", zip(*columns, strict=True)
                )
                self.cost += sum(columns[1])
                advance(len(texts))
        self._labels = list(codes)

    def rows(self, after: int = -1) -> Iterator[Row]:
        """Those whose key is above ``after``."""
        found = self._database.execute(
            "SELECT key, cost, text, label, count(*) FROM rows WHERE key > ? "
            "GROUP BY key, text, label ORDER BY key, text, label",
            [after],
        )
        for key, cost, text, label, n_copies in found:
            yield Row(key, cost, pickle.loads(text), self._labels[label], n_copies)


@contextmanager
def shuffled(steps: Steps, rows: Rows) -> Iterator[Shuffled]:
    try:
        with closing(sqlite3.connect("")) as database:  # without a name, it is temporary
            database.execute("PRAGMA temp_store = FILE")
            database.execute("PRAGMA journal_mode = OFF")
            yield Shuffled(database, steps, rows)
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith(_DISK_ERRORS):  # the user's rows may be a query
            raise
        raise OSError(
            errno.ENOSPC,
            f"Cannot keep the texts in a temporary file ({error}). That takes about twice their "
            "size. Free some disk space, or set TMPDIR to a folder that has it.",
        ) from error
    except sqlite3.DataError as error:
        raise InputError("A text is longer than the billion bytes that a stream allows.") from error


def buckets(rows: Iterable[Row], limit: int) -> Iterator[tuple[list[Row], bool]]:
    """Groups of rows that cost about ``limit``, each with whether more follow."""
    bucket: list[Row] = []
    cost = 0
    for row in rows:
        if cost >= limit:
            yield bucket, True
            bucket, cost = [], 0
        bucket.append(row)
        cost += row.cost
    if bucket:
        yield bucket, False


def _hashable(label: Any, position: int) -> Hashable:
    if isinstance(label, str):
        return label
    if is_missing(label):
        raise InputError(f"The label at position {position} is {label!r}. Drop that row.")
    label = label.tolist() if isinstance(label, np.ndarray) else label
    label = frozenset(label) if isinstance(label, Set) else label
    label = tuple(label) if isinstance(label, list) else label
    try:
        hash(label)
    except TypeError:
        raise InputError("Several labels a text must be a flat list.") from None
    return label
