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
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..exceptions import InputError
from ..params import Analyzer
from ..utils.batches import text_size
from ..utils.progress import progress
from ..utils.tables import is_missing
from .pipelines import Rows, Steps, read_batches

# What is learned at once: about ten million characters with the default graphs.
BUCKET_PAIRS = 1 << 25
# All the copies of a text land in one bucket, which must not outweigh the other buckets.
MOST_COPIES = 10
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
        with _explaining_errors():
            database.execute("PRAGMA temp_store = FILE")
            database.execute("PRAGMA journal_mode = OFF")
            database.execute("CREATE TABLE rows (key INT, cost INT, label INT, text BLOB)")
        with progress("Reading") as advance:
            for texts, labels in read_batches(steps, rows):
                labels = [_hashable(x, i) for i, x in enumerate(labels, self.labels.total())]
                self.labels.update(labels)
                texts = [_plain(text, steps.graphs.analyzer) for text in texts]
                costs = np.fromiter(map(text_size, texts), int) * steps.pairs_per_symbol
                # One protocol, so that every version of Python gives the rows the same order.
                blobs = list(map(partial(pickle.dumps, protocol=4), texts))
                numbers = [codes.setdefault(label, len(codes)) for label in labels]
                columns = map(zlib.crc32, blobs), (costs + _PAIRS_PER_TEXT).tolist(), numbers, blobs
                with _explaining_errors():
                    database.executemany(
                        "INSERT INTO rows VALUES (?, ?, ?, ?)", zip(*columns, strict=True)
                    )
                self.cost += sum(columns[1])
                advance(len(texts))
        self._labels = list(codes)

    def rows(self, after: int = -1) -> Iterator[Row]:
        """The rows whose key is above ``after``."""
        query = (
            "SELECT key, cost, text, label, count(*) FROM rows WHERE key > ? "
            "GROUP BY key, text, label ORDER BY key, text, label"
        )
        with _explaining_errors():
            for key, cost, text, label, n_copies in self._database.execute(query, [after]):
                yield Row(key, cost, pickle.loads(text), self._labels[label], n_copies)

    def surplus(self) -> Counter[Hashable]:
        """For each label, how many rows repeat a text more than ``MOST_COPIES`` times."""
        query = (
            "SELECT label, sum(n) FROM (SELECT label, count(*) - ? AS n FROM rows "
            "GROUP BY key, label HAVING n > 0) GROUP BY label"
        )
        with _explaining_errors():
            found = self._database.execute(query, [MOST_COPIES]).fetchall()
        return Counter({self._labels[label]: n_rows for label, n_rows in found})


@contextmanager
def shuffled(steps: Steps, rows: Rows) -> Iterator[Shuffled]:
    with closing(sqlite3.connect("")) as database:  # without a name, it is temporary
        yield Shuffled(database, steps, rows)


@contextmanager
def _explaining_errors() -> Iterator[None]:
    """Only around our own statements, as the user's rows may come from SQLite too."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith(_DISK_ERRORS):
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


def _plain(text: Any, analyzer: Analyzer) -> Any:
    """A subclass of str, such as NumPy's, would get another key, and an iterator has no pickle."""
    if isinstance(text, str) and not callable(analyzer):
        return str.__str__(text)
    return list(text) if isinstance(text, Iterator) else text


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
