"""Formats that know their own cells: spreadsheets, JSON and Parquet."""

import datetime
import glob
import json
from collections.abc import Iterator
from typing import Any

import duckdb
from python_calamine import CalamineError, CalamineWorkbook

from ...exceptions import InputError
from ...utils.terminal import note
from .header import table_from_grid
from .source import Source
from .table import ReadOptions, Row, Table

_NESTED_TYPES = ("STRUCT", "MAP")


def read_workbook(source: Source, options: ReadOptions) -> Table:
    try:
        with source.binary() as file:
            book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if options.sheet is not None and options.sheet not in names:
            raise InputError(f"{source.name} has no sheet {options.sheet!r}; it has {names}.")
        wanted = names if options.sheet is None else [options.sheet]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
        sheet = next((each for each in sheets if each.height), None)
    except CalamineError as error:
        raise InputError(f"{source.name} is not a readable spreadsheet: {error}.") from None
    if sheet is None:
        raise InputError(f"{source.name} is empty.")
    if len(names) > 1 and options.sheet is None:
        note(f"{source.name}: read the sheet {sheet.name!r} of {names}; `sheet` picks another.")
    rows = ([_sheet_cell(cell) for cell in row] for row in sheet.iter_rows())
    return table_from_grid(source.name, enumerate(rows, 1), options)


def _sheet_cell(value: Any) -> str:
    """A cell as the spreadsheet shows it, and would save it to CSV."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    return value.isoformat(" ") if isinstance(value, datetime.datetime) else str(value)


def read_json(source: Source, options: ReadOptions) -> Table:
    """One object a line, or one array of objects. Any object may bring a column."""
    columns: dict[str, None] = {}
    nested: set[str] = set()
    for record in _json_records(source):
        columns |= dict.fromkeys(record)
        nested.update(key for key, value in record.items() if isinstance(value, list | dict))
    if not columns:
        raise InputError(f"{source.name} is empty.")
    rows = ([_json_cell(record.get(key)) for key in columns] for record in _json_records(source))
    return Table(source.name, list(columns), rows, nested)


def _json_cell(value: Any) -> str:
    if value is None or value != value:  # pandas and Python write a missing value as NaN
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _json_records(source: Source) -> Iterator[dict[str, Any]]:
    lines = ((n, line) for n, line in enumerate(source.table_lines(None), 1) if line.strip())
    for number, line in lines:
        is_array = line.lstrip().startswith("[")
        try:
            value = json.loads(line + "".join(rest for _, rest in lines) if is_array else line)
        except (json.JSONDecodeError, RecursionError) as error:
            reason = getattr(error, "msg", "nested too deeply")
            line_number = number + getattr(error, "lineno", 1) - 1 if is_array else number
            raise InputError(
                f"{source.name}, line {line_number}: not valid JSON ({reason}). "
                "Expected one object a line, or one array of objects."
            ) from None
        for record in value if is_array else [value]:
            if not isinstance(record, dict):
                raise InputError(f"{source.name}, line {number}: {record!r:.40} is not an object.")
            yield record


def read_parquet(source: Source, options: ReadOptions) -> Table:
    def fail(error: duckdb.Error) -> InputError:
        return InputError(f"{source.name} is not a readable Parquet file: {error}")

    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    table = "read_parquet(?, hive_partitioning = false)"
    path = [glob.escape(str(source.path.resolve()))]
    try:
        schema = connection.execute(f"DESCRIBE SELECT * FROM {table}", path).fetchall()
        columns = [name for name, *_ in schema]
        nested = {
            n for n, kind, *_ in schema if kind.endswith("]") or kind.startswith(_NESTED_TYPES)
        }
        cells = [
            f"coalesce(CAST({'to_json' * (name in nested)}(#{number}) AS VARCHAR), '')"
            for number, name in enumerate(columns, 1)
        ]
        result = connection.execute(f"SELECT {', '.join(cells)} FROM {table}", path)
    except duckdb.Error as error:
        raise fail(error) from None

    def rows() -> Iterator[Row]:
        with connection:
            try:
                while batch := result.fetchmany(1000):
                    yield from map(list, batch)
            except duckdb.Error as error:
                raise fail(error) from None

    return Table(source.name, columns, rows(), nested)
