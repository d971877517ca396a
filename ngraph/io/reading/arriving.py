"""Standard input as a table whose rows can be used as they arrive, without waiting for its end."""

import codecs
import json
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from ...exceptions import InputError
from .source import known_codec
from .structured import as_cell
from .table import Table

_NAME = "standard input"
_READ_BYTES = 1 << 16
_UNDECODED = re.compile("[\udc80-\udcff]")


class ArrivingLines:
    """One text a line, or one JSON object a line, of which the first names the columns.

    Without a ``format``, the first line decides.
    """

    def __init__(self, format: str | None, encoding: str | None, before_waiting: Callable[[], Any]):
        if format not in (None, "lines", "jsonl"):
            raise InputError("Only `format='lines'` and `format='jsonl'` can be read line by line.")
        if sys.stdin is None:
            raise InputError("Standard input is closed.")
        self._format, self._before_waiting = format, before_waiting
        self._encoding = known_codec(encoding or "utf-8")
        self._waiting: deque[dict[str, Any] | InputError] = deque()

    @property
    def is_drained(self) -> bool:
        """Whether the rows so far must be answered now, as no other is at hand."""
        return not self._waiting or isinstance(self._waiting[0], InputError)

    def table(self) -> Table:
        """Waits for the first line."""
        records = self._records()
        first = [record] if (record := next(records, None)) is not None else []
        columns = list(first[0]) if first else ["text"]
        rows = ([as_cell(each.get(name)) for name in columns] for each in chain(first, records))
        is_tabular = self._format == "jsonl" and bool(first)
        return Table(_NAME, columns, rows, is_tabular=is_tabular, sample_rows=1)

    def _records(self) -> Iterator[dict[str, Any]]:
        decoder = codecs.getincrementaldecoder(self._encoding)("surrogateescape")
        unfinished: list[str] = []
        n_lines, has_ended = 0, False
        while not has_ended:
            self._before_waiting()
            has_ended = not (data := sys.stdin.buffer.read1(_READ_BYTES))  # type: ignore[union-attr]
            *lines, rest = decoder.decode(data, final=has_ended).split("\n")
            if lines or (has_ended and (rest or any(unfinished))):
                lines, rest = (lines, rest) if lines else ([rest], "")
                lines[0], unfinished = "".join([*unfinished, lines[0]]), []
            unfinished.append(rest)
            self._waiting.extend(self._parse(x, n) for n, x in enumerate(lines, n_lines + 1))
            n_lines += len(lines)
            while self._waiting:
                if isinstance(record := self._waiting.popleft(), InputError):
                    raise record
                yield record

    def _parse(self, line: str, number: int) -> dict[str, Any] | InputError:
        line = line.removeprefix("\ufeff").removesuffix("\r")
        if _UNDECODED.search(line):
            return InputError(
                f"{_NAME}, line {number}: not valid {self._encoding}; see `encoding`."
            )
        record = None if self._format == "lines" else _json_object(line)
        self._format = self._format or ("jsonl" if record else "lines")
        if self._format == "lines":
            return {"text": line}
        if record is None:
            return InputError(f"{_NAME}, line {number}: not a JSON object.")
        if not record and number == 1:
            return InputError(f"{_NAME}, line 1: the first object must name the columns.")
        return record


def _json_object(line: str) -> dict[str, Any] | None:
    try:
        record = json.loads(line.strip() or "{}")
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
