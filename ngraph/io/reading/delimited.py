"""CSV and TSV. DuckDB tells the separator; the strict ``csv`` reader then drops nothing."""

import csv
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import duckdb

from ...exceptions import InputError
from ...utils.terminal import note
from .columns import SAMPLE_ROWS, is_categorical, is_number
from .header import (
    NumberedRow,
    could_be_names,
    count_known_names,
    find_named_header,
    mostly_reach,
    table_from_grid,
)
from .source import Source
from .table import ReadOptions, Row, Table

MAX_CELL_LENGTH = 1 << 28
_SEPARATORS = ",;\t|"
_SAMPLE_CELLS = 1000
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')


@dataclass(frozen=True)
class Dialect:
    separator: str | None  # None in a table of one column
    n_known_names: int = 0  # in a header that has rows of its own width below it
    spaced: bool = False  # a space follows each separator
    punctuation: str | None = None  # a would-be separator that was left in the texts


def sniff(source: Source, options: ReadOptions) -> Dialect:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    lines = [line for line in islice(source.table_lines(None), SAMPLE_ROWS) if line.strip()]
    start, n_known = _named_header_line(lines, options)
    separator = options.separator
    if separator is None and lines:
        is_tabbed = options.format == "tsv" or (source.suffix == ".tsv" and start is None)
        is_tabbed = is_tabbed and any("\t" in line for line in lines)
        separator = "\t" if is_tabbed else _ask_duckdb(lines[start:], start is not None)
        if separator and start is None and _is_punctuation(separator, lines, options):
            return Dialect(None, punctuation=separator)
    if start is None:
        return Dialect(separator)
    header = lines[start]
    spaced = separator is not None and header.count(separator) == header.count(separator + " ")
    return Dialect(separator, n_known, spaced)


def _named_header_line(lines: list[str], options: ReadOptions) -> tuple[int | None, int]:
    """The first line that is a header under some separator, and ``Dialect.n_known_names``."""
    found = []
    for separator in options.separator or _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
        ends, rows = [0], []
        for row in reader:
            rows.append(row[:_SAMPLE_CELLS])
            ends.append(reader.line_num)
        if (index := find_named_header(rows, options)) is not None:
            header, below = rows[index], rows[index + 1 :]
            n_known = count_known_names(header, options)
            is_borne_out = bool(below or options.expected) and mostly_reach(below, len(header))
            found.append((ends[index], n_known if is_borne_out or n_known > 1 else 0))
    return min(found, key=lambda each: (each[0], -each[1]), default=(None, 0))


def _is_punctuation(separator: str, lines: list[str], options: ReadOptions) -> bool:
    """Whether the commas or semicolons belong to the sentences of a single column."""
    if options.needs_columns or separator not in ",;":
        return False
    rows: list[Row] = list(csv.reader(lines, delimiter=separator))
    n_tight = sum(any(not cell.startswith(" ") for cell in row[1:]) for row in rows)
    if 2 * n_tight >= len(rows):
        return False
    if len(set(map(len, rows))) > 1:
        return True
    columns = zip(*rows, strict=True)
    has_labels = any(
        is_categorical(each) or all(map(is_number, each[1:])) for each in columns if each[1:]
    )
    return not (has_labels or (options.header is not False and could_be_names(rows[0])))


def _ask_duckdb(lines: list[str], starts_with_header: bool) -> str | None:
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as connection:
        sample = Path(folder, "sample.csv")
        # Given a header, sniff that line only: DuckDB would also count the commas in the texts.
        size = sample.write_bytes(
            "".join(lines[:1] if starts_with_header else lines).encode(errors="replace")
        )
        query = (
            "SELECT Delimiter, len(Columns) FROM sniff_csv(?, all_varchar = true, comment = '',"
            " strict_mode = false, max_line_size = ?)"
        )
        try:
            [(separator, n_columns)] = connection.execute(
                query, [str(sample), size + 99]
            ).fetchall()
        except duckdb.Error:
            return None
    return str(separator) if n_columns > 1 else None


def read_delimited(source: Source, options: ReadOptions, dialect: Dialect | None = None) -> Table:
    dialect = dialect or sniff(source, options)
    if dialect.punctuation:
        note(f"{source.name}: read as one column; `separator` '{dialect.punctuation}' splits it.")
    if dialect.separator is None:
        grid = _one_column(source)
    elif dialect.separator == "\t" and not _tabs_use_quotes(source, dialect):
        split = (line.rstrip("\r\n").split("\t") for line in source.table_lines())
        grid = enumerate(split, 1)
    else:
        grid = _parse(source, dialect)
    return table_from_grid(source.name, grid, options)


def _parse(source: Source, dialect: Dialect) -> Iterator[NumberedRow]:
    lines = source.table_lines()
    reader = csv.reader(
        lines, delimiter=dialect.separator or ",", skipinitialspace=dialect.spaced, strict=True
    )
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source.name}, line {line}: broken quoting ({error}). A cell that starts with a "
            'double quote must end with one, and write those inside it as "".'
        ) from None


def _tabs_use_quotes(source: Source, dialect: Dialect) -> bool:
    """Many TSV writers never quote. Then two stray quotes must not join the rows between them."""
    try:
        joined = sum(
            "\n" in cell and "\t" in cell for _, row in _parse(source, dialect) for cell in row
        )
    except ValueError:
        return False
    return (
        not joined or len({line.count("\t") for line in source.table_lines() if line.strip()}) > 1
    )


def _one_column(source: Source) -> Iterator[NumberedRow]:
    """A line is a cell, commas and all. Only a cell quoted as a whole may span lines."""
    lines = enumerate(source.table_lines(), 1)
    for number, line in lines:
        held, n_quotes = [line], line.count('"')
        while line.startswith('"') and n_quotes % 2 and (following := next(lines, None)):
            held.append(following[1])
            n_quotes += following[1].count('"')
        if quoted := _QUOTED.fullmatch("".join(held).rstrip()):
            yield number, [quoted[1].replace('""', '"')]
        else:
            for offset, each in enumerate(held):
                yield number + offset, [each.rstrip("\r\n")] if each.strip() else []
