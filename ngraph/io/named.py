"""Whole documents with the names of their sources, out of files, folders and tables."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Unpack

from ..exceptions import InputError
from ..text.columns import LABEL, NAME, TEXT
from .reading.reader import read_text, recognise
from .reading.source import open_source
from .reading.structured import parquet_parts
from .reading.table import TableOptions
from .roles import Columns, first, open_columns


class Document(NamedTuple):
    """A text, from a file or from a row of a table, counted from 1 below the header."""

    text: str
    file: str
    row: int | None = None
    label: str | None = None

    @property
    def source(self) -> str:
        return self.file if self.row is None else f"{self.file}, row {self.row}"


def read_documents(
    paths: str | Path | Iterable[str | Path],
    text_column: str | None = None,
    label_column: str | None = None,
    *,
    named: bool = False,
    text_files: bool = False,
    find_tables: bool = True,
    **options: Unpack[TableOptions],
) -> list[Document]:
    """Read a document from each text file, each file of a folder, and each row of a table.

    A file is a table if its ending or first bytes say so, or if an option for tables is given.

    Parameters
    ----------
    paths : str or Path, or an iterable of them
    text_column, label_column : str, optional
        A name, or a number from 1.
    named : bool, default=False
        Take a column such as ``name`` or ``id`` as the default ``label_column``.
    text_files : bool, default=False
        Apply the options for tables only to recognised tables, and keep other files whole.
    find_tables : bool, default=True
        If False, only the options make a file a table.
    **options
        ``format``, ``encoding``, ``header``, ``separator`` and ``sheet``, as in :func:`open_table`.

    Returns
    -------
    list of Document
        Each has a ``text``, its ``file`` and ``row``, and a ``label``.
    """
    for_tables = [text_column, label_column, *(v for k, v in options.items() if k != "encoding")]
    wants_tables = not text_files and any(option is not None for option in for_tables)
    documents: list[Document] = []
    for path in map(str, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if os.path.isdir(path) and not parquet_parts(Path(path)):
            documents += _files(path, label_column, options)
        elif os.path.isdir(path) or wants_tables or (find_tables and _is_table(path)):
            documents += _rows(path, text_column, label_column, named, options)
        else:
            documents.append(Document(read_text(path, options.get("encoding")), path))
    return documents


def read_named_texts(
    arguments: Sequence[str],
    literal: bool,
    text_column: str | None = None,
    *,
    short: bool = False,
    **options: Unpack[TableOptions],
) -> tuple[list[str], list[str]]:
    """The names and texts of some documents or, if ``literal``, of the arguments themselves.

    Several files are a text each, unless an option for tables is given. ``short`` leaves the
    folders out of names that differ without them.
    """
    if literal:
        return list(arguments), list(arguments)
    for path in arguments:
        check_is_path(path)
    is_alone = len(arguments) == 1
    documents = read_documents(arguments, text_column, named=True, find_tables=is_alone, **options)

    def name(each: Document) -> str:
        if not is_alone or each.file == arguments[0]:
            return f"row {each.row}" if is_alone and each.row else each.source
        return each.file.removeprefix(os.path.join(arguments[0], ""))

    names = list(map(name, documents))
    labels = [(each.label or "").strip() for each in documents]
    names = first_distinct(labels, list(map(os.path.basename, names)) if short else names, names)
    composed = [unicodedata.normalize("NFC", name) for name in names]  # macOS decomposes them
    names = composed if len(set(composed)) == len(set(names)) else names
    return names, [each.text for each in documents]


def read_named_rows(
    path: str,
    name_column: str | None = None,
    text_column: Columns = None,
    **options: Unpack[TableOptions],
) -> tuple[list[str], list[str]]:
    """The names and texts of a table's rows, a file's lines or a folder's files.

    Without ``name_column`` a column such as ``id`` names them, if it tells them all apart.
    """
    with open_columns(path, {TEXT: text_column, NAME: None}, **options) as (table, found):
        [text] = found[TEXT]
        name = first(found[NAME]) if name_column is None else table.find(name_column)
        rows = [("" if name is None else row[name].strip(), row[text]) for row in table.rows]
    names = [name for name, _ in rows]
    if name_column is None:
        is_folder = os.path.isdir(path) and all(names)  # one of its files may hold several texts
        numbered = [f"{n}, row {i}" if is_folder else f"row {i}" for i, n in enumerate(names, 1)]
        names = first_distinct(names, numbered)
    return names, [text for _, text in rows]


def first_distinct(*namings: list[str]) -> list[str]:
    """The first list of names that has no blank and no repeat, or else the last."""
    return next((each for each in namings if all(each) and len({*each}) == len(each)), namings[-1])


def check_is_path(argument: str) -> None:
    """Refuse a missing file, which is often a text given without ``literal``."""
    if argument != "-" and not os.path.exists(argument):
        raise InputError(
            f"{argument:.60}: no such file. To pass the text itself, add `literal=True`."
        )


def _is_table(path: str) -> bool:
    if path == "-" or not os.path.isfile(path):  # a pipe can be read only once
        return False
    with open_source(path, None) as source:
        return recognise(source) not in ("", "eml", "html")


def _files(folder: str, label_column: str | None, options: TableOptions) -> Iterator[Document]:
    with open_columns(folder, {LABEL: label_column}, **options) as (table, found):
        label = first(found[LABEL])
        for row in table.rows:
            file = os.path.join(folder, row[0])
            yield Document(row[-1], file, label=None if label is None else row[label])


def _rows(
    path: str, text_column: str | None, label_column: str | None, named: bool, options: TableOptions
) -> Iterator[Document]:
    roles = {TEXT: text_column, LABEL: label_column, NAME: None}
    with open_columns(path, roles, expected=NAME.names if named else (), **options) as opened:
        table, found = opened
        [text], label = found[TEXT], first(found[LABEL])
        if label is None and named:
            others = [index for index, name in enumerate(table.columns) if name and index != text]
            label = first(found[NAME] or (others if len(others) == 1 else []))
        for number, row in enumerate(table.rows, 1):
            yield Document(row[text], table.name, number, None if label is None else row[label])
