"""The one reader: any supported file or folder -> a table."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from ...exceptions import InputError
from ...utils.checks import check_choice
from ...utils.terminal import note
from .delimited import read_delimited, sniff
from .documents import document_format, document_texts
from .folders import read_folder
from .lines import FASTTEXT_LABEL, read_fasta, read_fasttext, read_lines
from .source import Source, open_source
from .structured import parquet_parts, read_json, read_parquet, read_workbook
from .table import FORMATS, Format, ReadOptions, Table, TableOptions

_READERS: dict[str, Callable[[Source, ReadOptions], Table]] = {
    "csv": read_delimited,
    "tsv": read_delimited,
    "xlsx": read_workbook,
    "jsonl": read_json,
    "json": read_json,
    "parquet": lambda source, _: read_parquet(source.name, {source: {}}),
    "lines": read_lines,
    "fasttext": read_fasttext,
    "fasta": read_fasta,
}
_SUFFIXES = {f".{name}": name for name in _READERS} | {
    ".tsv": "csv",  # whatever its name says, the separator is checked
    ".ndjson": "jsonl",
    **dict.fromkeys([".fa", ".faa", ".fas", ".fna"], "fasta"),
}
_JSON_START = re.compile(r'(\[\s*)?\{\s*"(?:[^"\\]|\\.)*+"\s*:')
_SIGNATURES = {b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx", b"PAR1\x15": "parquet"}


@contextmanager
def open_table(
    path: str | Path,
    *,
    format: Format | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    expected: Iterable[str | int | None] = (),
    needs_columns: bool = False,
    likely: Iterable[str] = (),
) -> Iterator[Table]:
    """Open a file or folder as a table whose rows are read as they are needed.

    Parameters
    ----------
    path : str or Path
        ``"-"`` is standard input.
    format : str, optional
        Such as ``"csv"``, ``"jsonl"`` or ``"lines"``. By default found from the file, like the
        next three.
    encoding : str, optional
    header : bool, optional
        Whether a row names the columns.
    separator : str, optional
        The character between cells, or ``"tab"``.
    sheet : str, optional
        The sheet of a spreadsheet; by default the first visible one with data.
    expected : iterable of str
        Column names that the caller will ask for. They help to find the header.
    needs_columns : bool, default=False
        The caller needs several columns, so a text file is not taken as one text a line.
    likely : iterable of str
        Names that help to find the header too, but do not make a text file a table.

    Yields
    ------
    Table
        Its rows can be read once, inside the ``with`` block.
    """
    if format is not None:
        check_choice("format", format, FORMATS)
    separator = "\t" if separator in ("tab", "\\t") else separator
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(f"`separator` must be one character or 'tab', got {separator!r}.")
    names = tuple(str(name) for name in expected if name is not None)
    overrides = format, encoding, header, separator, sheet
    options = ReadOptions(*overrides, names, needs_columns, tuple(likely))
    if str(path) != "-" and Path(path).is_dir():
        parts = parquet_parts(Path(path)) if format in (None, "parquet") else {}
        yield read_parquet(str(path), parts) if parts else read_folder(Path(path), options)
        return
    if format in ("folder", "maildir"):
        raise InputError(f"{path} is not a folder.")
    with open_source(path, encoding) as source:
        found = format or recognise(source)
        if found in ("eml", "mbox", "html"):
            yield Table(source.name, ["text"], ([text] for text in document_texts(source, found)))
        else:
            yield _READERS.get(found, _read_unmarked)(source, options)


def read_table(
    path: str | Path,
    *,
    expected: Iterable[str | int | None] = (),
    needs_columns: bool = False,
    **options: Unpack[TableOptions],
) -> Table:
    """Read a whole table into memory.

    Parameters
    ----------
    path, expected, needs_columns, **options
        As in :func:`open_table`.

    Returns
    -------
    Table
        Its rows are a list.
    """
    with open_table(path, expected=expected, needs_columns=needs_columns, **options) as table:
        return replace(table, rows=list(table.rows))


def read_text(path: str | Path, encoding: str | None = None) -> str:
    """Read a whole file as one text.

    Parameters
    ----------
    path : str or Path
        ``"-"`` is standard input.
    encoding : str, optional
        Guessed if not given.

    Returns
    -------
    str
        Without line feeds at its end.
    """
    with open_source(path, encoding) as source:
        return "\n\n".join(document_texts(source))


def recognise(source: Source) -> str:
    if found := document_format(source):
        return found
    with source.binary() as file:
        start = file.read(1000)
    if start.startswith(b"PK") and start[30:].startswith(b"model.json"):
        raise InputError(f"{source.name} is a saved model, not a file of texts.")
    for signature, name in _SIGNATURES.items():
        if start.startswith(signature):
            return name
    if source.suffix in _SUFFIXES:
        return _SUFFIXES[source.suffix]
    opening = list(map(str.strip, source.opening(3)))
    if opening and FASTTEXT_LABEL.search(opening[0]):
        return "fasttext"
    if _JSON_START.match("".join(opening)):
        return "jsonl"
    return ""


def _read_unmarked(source: Source, options: ReadOptions) -> Table:
    """Plain text is one text a line, unless a header, tabs throughout or the caller say not."""
    dialect = sniff(source, options)
    is_table = (
        options.needs_columns
        or options.separator is not None
        or dialect.is_certain
        or any(name != "text" for name in options.expected)
        or dialect.n_known_names >= (1 if options.expected or not source.suffix else 2)
    )
    if not is_table and dialect.separator == "\t":
        # A tab that only indents a line parts no cells.
        is_table = all("\t" in line for line in source.table_lines("\n") if line.strip()) and any(
            "\t" in line.strip() for line in source.lines("\n")
        )
    if is_table:
        table = read_delimited(source, options, dialect)
        if len(table.columns) == 1 and dialect.n_known_names and not options.expected:
            note(f"{source.name}: took {table.columns} as the header; see `header=False`.")
        return table
    if dialect.separator is not None:
        note(f"{source.name}: read as one text a line; `format='csv'` reads it as a table.")
    return read_lines(source, options)
