"""CSV and TSV. DuckDB tells the separator; the strict ``csv`` reader then drops nothing."""

import csv
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import duckdb

from .columns import SAMPLE_ROWS
from .grid import NumberedRow, count_known_names, find_named_header, table_from_grid
from .source import Source
from .table import ReadOptions, Table

MAX_CELL_LENGTH = 1 << 28
_SEPARATORS = re.compile("[,;\t|]")
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')


@dataclass(frozen=True)
class Dialect:
    separator: str | None  # None in a table of one column
    n_known_names: int = 0
    spaced: bool = False  # a space follows each separator


def sniff(source: Source, options: ReadOptions) -> Dialect:
    lines = [line for line in islice(source.lines(None), SAMPLE_ROWS) if line.strip()]
    rough = [[cell.strip('" \n') for cell in _SEPARATORS.split(line, 1000)] for line in lines]
    start = find_named_header(rough, options)
    separator = options.separator
    if separator is None and lines:
        is_tabbed = options.format == "tsv" or (source.suffix == ".tsv" and start is None)
        is_tabbed = is_tabbed and any("\t" in line for line in lines)
        separator = "\t" if is_tabbed else _ask_duckdb(lines[start:], start is not None)
    if start is None:
        return Dialect(separator)
    header = lines[start]
    spaced = separator is not None and header.count(separator) == header.count(separator + " ")
    return Dialect(separator, count_known_names(rough[start], options), spaced)


def _ask_duckdb(lines: list[str], starts_with_header: bool) -> str | None:
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as connection:
        sample = Path(folder, "sample.csv")
        # A header alone settles it; below one, DuckDB would weigh the commas in the texts too.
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
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    if dialect.separator is None:
        grid = _one_column(source)
    elif dialect.separator == "\t" and not _tabs_use_quotes(source, dialect):
        split = (line.rstrip("\r\n").split("\t") for line in source.lines())
        grid = enumerate(split, 1)
    else:
        grid = _parse(source, dialect)
    return table_from_grid(source.name, grid, options)


def _parse(source: Source, dialect: Dialect) -> Iterator[NumberedRow]:
    lines = source.lines()
    reader = csv.reader(
        lines, delimiter=dialect.separator or ",", skipinitialspace=dialect.spaced, strict=True
    )
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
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
    return not joined or len({line.count("\t") for line in source.lines() if line.strip()}) > 1


def _one_column(source: Source) -> Iterator[NumberedRow]:
    """A line is a cell, commas and all. Only a cell quoted as a whole may span lines."""
    lines = enumerate(source.lines(), 1)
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
