"""Printing results: a table for people, CSV or JSON for scripts. Users' text stays text."""

import csv
import io
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from operator import is_not
from typing import Any, TextIO

from ..io.atomic import atomic_write
from ..utils import progress as bars
from ..utils.tables import TypedCell
from ..utils.terminal import note, printable
from .errors import discard_stdout, is_closed_pipe

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
# Digits, blanks and these signs can call nothing: phone numbers, amounts and percentages.
_NUMBER = re.compile(r"[\d+\-().,% \xa0\u202f]+|[+-]\d+(\.\d+)?[eE][+-]?\d+")


def spreadsheet_safe(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


@contextmanager
def _utf8_stdout() -> Iterator[TextIO]:
    """Data is UTF-8 with untouched line ends, whatever the platform's habits."""
    sys.stdout.flush()
    stream = io.TextIOWrapper(
        sys.stdout.buffer, "utf-8", "backslashreplace", "", write_through=True
    )
    try:
        yield stream
    finally:
        stream.detach()


def _plain(value: Any) -> Any:
    """NumPy values as Python's, and NaN, which JSON lacks, as None."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_all(write: Callable[[], None]) -> bool:
    """False if the reader left early. For commands whose exit code must not then become 0."""
    try:
        write()
        sys.stdout.flush()
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        discard_stdout()
        return False
    return True


def print_json(value: Any) -> None:
    with _utf8_stdout() as stream:
        stream.write(json.dumps(_plain(value), ensure_ascii=False, indent=2) + "\n")


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], format: str) -> None:
    """Print rows as ``table``, ``csv``, ``json`` or ``jsonl``. All but the first stream."""
    if format == "table":
        _print_table(columns, [_plain(row) for row in rows])
        return
    with _utf8_stdout() as stream:
        if format == "csv":
            _write_csv(stream, columns, rows)
        else:
            _write_json(stream, unique_names(columns), rows, as_array=format == "json")


def save_rows(path: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write CSV, or JSON if the file's name ends so."""
    ending = path.lower().rpartition(".")[2]
    with atomic_write(path) as file:
        stream = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        if ending in ("json", "jsonl"):
            _write_json(stream, unique_names(columns), rows, as_array=ending == "json")
        else:
            _write_csv(stream, columns, (list(map(list_as_json, row)) for row in rows))
        stream.detach()


def list_as_json(cell: Any) -> Any:
    """A list of labels for a CSV file, as ``train`` reads it back."""
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | tuple) else cell


def unique_names(columns: Sequence[str]) -> list[str]:
    """Number the repeats of a name, so that no column hides another."""
    names: dict[str, None] = {}
    for column in columns:
        name, number = column, 1
        while name in names:
            number += 1
            name = f"{column}_{number}"
        names[name] = None
    return list(names)


def _write_csv(stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    class Lines:
        def write(self, line: str) -> None:
            stream.write(line[:-2] + "\n")

    # The writer quotes only the characters of its own line end, and both kinds need quoting.
    writer = csv.writer(Lines(), lineterminator="\r\n")
    n_defused = 0
    for row in chain([columns], map(_plain, rows)):
        writer.writerow(safe := list(map(spreadsheet_safe, row)))
        n_defused += sum(map(is_not, safe, row))
    if n_defused:
        note(
            f"Put an apostrophe before {n_defused:,} cell(s) that a spreadsheet would run as a "
            "formula. JSON output keeps them as they are."
        )


def _write_json(
    stream: TextIO, columns: list[str], rows: Iterable[Sequence[Any]], as_array: bool
) -> None:
    stream.write("[" if as_array else "")
    for number, row in enumerate(rows):
        values = _plain([cell.value if isinstance(cell, TypedCell) else cell for cell in row])
        record = json.dumps(dict(zip(columns, values, strict=True)), ensure_ascii=False)
        stream.write(f"{',' * bool(number)}\n{record}" if as_array else f"{record}\n")
    stream.write("\n]\n" if as_array else "")


def _print_table(columns: Sequence[str], rows: list[list[Any]]) -> None:
    def show(cell: Any) -> str:
        return (
            f"{cell:.4f}"
            if isinstance(cell, float)
            else printable("" if cell is None else str(cell))
        )

    lines = [[show(cell) for cell in row] for row in [columns, *rows]]
    widths = [max(_width(line[index]) for line in lines) for index in range(len(columns))]
    is_text = [any(isinstance(row[index], str) for row in rows) for index in range(len(columns))]
    for line in lines:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = zip(line, gaps, is_text, strict=True)
        say("  ".join(cell + gap if left else gap + cell for cell, gap, left in cells).rstrip())


def _width(text: str) -> int:
    """The terminal columns that printable text takes."""
    if text.isascii():  # the tables of widths are slow to import
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)


def say(line: str = "") -> None:
    """Print for people: as UTF-8 to a file or a pipe, and to a terminal in its own encoding."""
    stream = sys.stdout
    if isinstance(stream, io.TextIOWrapper) and stream.encoding != "utf-8" and not stream.isatty():
        stream.reconfigure(encoding="utf-8")
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding))


def progress(
    description: str, total: int | None = None, *, beside_results: bool = False
) -> AbstractContextManager[bars.Advance]:
    """Show a bar while stderr is a terminal. Yields a function that advances it by a count.

    Results that stream to the same terminal would tear the bar; ``beside_results`` drops it then.
    """
    is_shown = sys.stderr.isatty() and not (beside_results and sys.stdout.isatty())
    return bars.progress(description, total, is_shown)


def progress_of_steps() -> AbstractContextManager[None]:
    """While stderr is a terminal, the library shows a bar for each long step."""
    return bars.showing_progress(sys.stderr.isatty())
