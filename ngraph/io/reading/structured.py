"""Formats that know their own cells: spreadsheets, JSON and Parquet."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ...exceptions import InputError, MissingExtraError
from ...utils.tables import cell_text, typed_cell
from ...utils.terminal import note
from .header import table_from_grid
from .source import Source
from .table import ReadOptions, Row, Table


def as_cell(value: Any) -> str:
    """A typed value as a cell. Lists, objects and booleans are spelled as in JSON."""
    if isinstance(value, bytes):  # older writers store strings so; a picture must not stop us
        return value.decode(errors="backslashreplace")
    if isinstance(value, list | dict | bool):
        text = json.dumps(value, ensure_ascii=False, default=as_cell)
        return typed_cell(json.loads(text), text)
    is_json = value is None or isinstance(value, int | float)
    return typed_cell(value, cell_text(value)) if is_json else cell_text(value)


def read_workbook(source: Source, options: ReadOptions) -> Table:
    try:
        with source.binary() as file:
            book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if options.sheet is not None and options.sheet not in names:
            raise InputError(f"{source.name} has no sheet {options.sheet!r}; it has {names}.")
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        wanted = shown if options.sheet is None else [options.sheet]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
        if (sheet := next((each for each in sheets if each.height), None)) is None:
            raise InputError(f"{source.name} is empty in {wanted}; `sheet` picks one of {names}.")
        values = list(sheet.iter_rows())
    except CalamineError as error:
        raise InputError(f"{source.name} is not a readable spreadsheet: {error}.") from None
    except BaseException as error:  # a panic in Rust is no Exception, and cannot be imported
        if type(error).__name__ not in ("PanicException", "OverflowError"):
            raise
        raise InputError(
            f"{source.name} has a cell that cannot be read, such as a date or a duration out of "
            f"range ({error}). Format it as a number, or save the sheet as CSV."
        ) from None
    if len(names) > 1 and options.sheet is None:
        note(f"{source.name}: read the sheet {sheet.name!r} of {names}; `sheet` picks another.")
    rows = (list(map(_sheet_cell, row)) for row in values)
    return table_from_grid(source.name, enumerate(rows, 1), options)


def _sheet_cell(value: Any) -> str:
    """A whole number with every stored digit, and a fraction to the 15 that a sheet shows."""
    if isinstance(value, bool):
        return typed_cell(value, str(value).upper())
    if isinstance(value, float):
        value = int(cell_text(value)) if value.is_integer() and abs(value) < 1e21 else value
    return as_cell(float(f"{value:.15g}") if isinstance(value, float) else value)


def read_json(source: Source, options: ReadOptions) -> Table:
    """One object a line, or one array of objects. Any object may bring a column."""
    columns: dict[str, None] = {}
    nested: set[str] = set()
    for record in _json_records(source):
        columns |= dict.fromkeys(record)
        nested.update(key for key, value in record.items() if isinstance(value, list | dict))
    if not columns:
        raise InputError(f"{source.name} is empty.")
    if nested == columns.keys() and len(list(islice(_json_records(source), 2))) == 1:
        raise InputError(f"{source.name} holds columns, not rows. Save it with orient='records'.")
    rows = ([as_cell(record.get(key)) for key in columns] for record in _json_records(source))
    return Table(source.name, list(columns), rows, nested, is_tabular=True)


def _json_records(source: Source) -> Iterator[dict[str, Any]]:
    lines = ((n, line) for n, line in enumerate(source.table_lines(None), 1) if line.strip())
    for number, line in lines:
        is_array = line.lstrip().startswith("[")
        try:
            value = json.loads(line + "".join(rest for _, rest in lines) if is_array else line)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "nested too deeply, or a number is too long")
            line_number = number + getattr(error, "lineno", 1) - 1 if is_array else number
            raise InputError(
                f"{source.name}, line {line_number}: not valid JSON ({reason}). "
                "Expected one object a line, or one array of objects."
            ) from None
        for record in value if is_array else [value]:
            if not isinstance(record, dict):
                raise InputError(f"{source.name}, line {number}: {record!r:.40} is not an object.")
            yield record


def parquet_parts(folder: Path) -> dict[Source, dict[str, str]]:
    """The files of a folder that holds one table, as Spark and Dask write it; else nothing.

    Each comes with the cells that subfolders named ``column=value`` give to its rows.
    """
    parts = {}
    for path in folder.rglob("*"):
        names = path.relative_to(folder).parts
        if path.is_file() and not any(name[0] in "._" for name in names):
            if path.suffix.lower() != ".parquet":
                return {}
            pairs = (name.split("=", 1) for name in names[:-1] if "=" in name)
            cells = {k: unquote(v).replace("__HIVE_DEFAULT_PARTITION__", "") for k, v in pairs}
            parts[Source(path, str(path), None)] = cells
    return parts


@contextmanager
def _open_parquet(source: Source) -> Iterator[Any]:
    try:
        import pyarrow.parquet
    except ImportError as error:
        advice = 'pip install ".[parquet]" (in a clone), or pip install pyarrow'
        raise MissingExtraError(f"{source.name} is Parquet, which needs: {advice}.") from error
    try:
        with source.binary() as file:
            yield pyarrow.parquet.ParquetFile(file)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{source.name} is not a readable Parquet file: {error}") from None


def read_parquet(name: str, parts: dict[Source, dict[str, str]]) -> Table:
    files = sorted(parts, key=lambda part: re.sub(r"\d+", lambda n: n[0].zfill(20), part.name))
    with _open_parquet(files[0]) as file:
        schema = file.schema_arrow
    added = [key for key in parts[files[0]] if key not in schema.names]

    def rows() -> Iterator[Row]:
        for part in files:
            with _open_parquet(part) as file:
                if file.schema_arrow.names != schema.names or [*parts[part]] != [*parts[files[0]]]:
                    raise ValueError(f"its columns are not those of {files[0].name}.")
                for batch in file.iter_batches(1000):
                    for values in zip(*map(_values, batch.columns), strict=True):
                        yield [*map(as_cell, values), *(parts[part][key] for key in added)]

    nested = {field.name for field in schema if field.type.num_fields}
    return Table(name, schema.names + added, rows(), nested, is_tabular=True)


def _values(column: Any) -> Any:
    import pyarrow

    if column.type == pyarrow.float32():  # or else 0.1 would be 0.10000000149011612
        column = column.cast("string").cast("float64")
    elif pyarrow.types.is_timestamp(column.type):  # Python has no nanoseconds
        column = column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    return column.to_pylist()
