"""From the rows of a CSV file or a sheet to a table: title rows, the header, blank rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ...exceptions import InputError
from ...text.columns import TEXT
from ...utils.tables import name_key
from ...utils.terminal import caution, note
from .columns import KNOWN_NAMES, is_categorical, is_number
from .table import SAMPLE_ROWS, ReadOptions, Row, Table

MAX_TITLE_ROWS = 20
MAX_COLUMNS = 100_000
_MAX_NAME_LENGTH = 60
_MAX_LABEL_LENGTH = 20
_ROW_COUNT = re.compile(r"\s*\((\d{1,12}) (\D{1,40})\)\s*")

NumberedRow = tuple[int, Row]


def _n_filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def is_row_count(text: str) -> bool:
    """As the "(12 rows affected)" with which a SQL console ends, in any language."""
    return bool(_ROW_COUNT.fullmatch(text))


def count_known_names(row: Row, options: ReadOptions) -> int:
    keys = {name_key(cell) for cell in row if not is_number(cell)}
    return len(keys & (KNOWN_NAMES | set(map(name_key, options.expected + options.likely))))


def could_be_names(row: Row) -> bool:
    return all(len(cell) <= _MAX_NAME_LENGTH and len(cell.split()) <= 3 for cell in row)


def mostly_reach(rows: Sequence[Row], width: int) -> bool:
    return 2 * sum(len(row) >= width for row in rows) >= len(rows)


def find_named_header(rows: Sequence[Row], options: ReadOptions) -> int | None:
    """The first row that names a usual or an expected column and is preceded only by titles."""
    if options.header is False:
        return None
    for index, row in enumerate(rows[:MAX_TITLE_ROWS]):
        if not count_known_names(row, options):
            continue
        below = [other for other in rows[index + 1 :] if other != row]
        width, above = _n_filled(row), max(map(_n_filled, rows[:index]), default=0)
        others = [other for other in rows[:index] if _n_filled(other) >= width] + below
        n_known = count_known_names(_names_over(row, others, options), options)
        # Skip the rows above as titles only if the rows below are as wide as this header.
        is_wider = above < width and mostly_reach(below, width)
        if n_known and (not above or is_wider or (n_known > 1 and mostly_reach(below, 2))):
            return index
    return None


def _names_over(row: Row, others: list[Row], options: ReadOptions) -> Row:
    """The known names in a row, less those that are labels which happen to be such a word."""
    names = []
    is_alone_in_prose = count_known_names(row, options) == 1 and not could_be_names(row)
    for index, cell in enumerate(row):
        if not count_known_names([cell], options):
            continue
        column = [other[index].strip() for other in others if index < len(other)]
        recurs = cell.strip() in column
        # A cell such as "review" is a label if it has a sentence beside it and short words below.
        is_misplaced = (
            name_key(cell) in TEXT.vague - set(map(name_key, options.expected))
            and is_alone_in_prose
            and bool(column)
            and all(len(value) <= _MAX_LABEL_LENGTH and " " not in value for value in column)
        )
        if not (recurs or is_misplaced):
            names.append(cell)
    return names


def _find_header(name: str, rows: list[Row], options: ReadOptions) -> int | None:
    if (named := find_named_header(rows, options)) is not None or options.header is False:
        return named
    usual = sorted(map(_n_filled, rows))[len(rows) // 2]
    index = next(i for i, row in enumerate(rows) if _n_filled(row) >= min(usual, 2))
    first, below = rows[index], rows[index + 1 :]
    if options.header:
        return index
    columns = [[row[i] for row in below if i < len(row)] for i in range(len(first))]
    # For each column of labels or numbers: is the first row's cell one of the same kind?
    fits_in = [
        is_number(cell) if all(map(is_number, column)) else name_key(cell) in map(name_key, column)
        for cell, column in zip(first, columns, strict=True)
        if cell.strip()
        and column
        and (is_categorical([cell, *column]) or all(map(is_number, column)))
    ]
    is_numbering = first == list(map(str, range(len(first))))  # as pandas names unnamed columns
    if fits_in and all(fits_in) and not is_numbering:
        note(f"{name}: found no header; `header=True` overrides that.")
        return None
    if fits_in and not any(fits_in) and could_be_names(first):
        note(f"{name}: took {[cell for cell in first if cell]} as the header; see `header=False`.")
        return index
    shown = ", ".join(f"{number} {cell!r:.42}" for number, cell in enumerate(first, 1))
    raise InputError(
        f"Cannot tell whether the first row of {name} is a header: {shown}. "
        "Give `header=True` or `header=False`."
    )


def table_from_grid(name: str, grid: Iterable[NumberedRow], options: ReadOptions) -> Table:
    """``grid`` yields each row with its line number, blank ones too."""
    remaining = _without_footer(name, grid)
    sample = list(islice(remaining, SAMPLE_ROWS))
    if too_wide := [line for line, row in sample if len(row) > MAX_COLUMNS]:
        raise InputError(
            f"{name}, line {too_wide[0]}: over {MAX_COLUMNS:,} cells. Try `format='lines'`."
        )
    filled = [index for index, (_, row) in enumerate(sample) if _n_filled(row)]
    if not filled:
        raise InputError(f"{name} is empty.")
    found = _find_header(name, [sample[index][1] for index in filled], options)
    header = None if found is None else sample[filled[found]][1]
    if found:
        note(f"{name}: skipped {found} title row(s) above the header.")
    body = sample if found is None else sample[filled[found] + 1 :]
    if header and body and re.fullmatch("[ :]*---[-+: ]*", "".join(body[0][1])):
        body = body[1:]  # the rule that Markdown and SQL consoles draw under a header
    if header and _have_row_numbers([row for _, row in body if _n_filled(row)], len(header)):
        note(f"{name}: took the extra cell at the start of each row as its number.")
        header = ["", *header]
    if header is None:
        columns = [str(index + 1) for index in range(max(_width(row) for _, row in body))]
    else:  # a column without a name stays if it holds something, as a pandas index does
        width = max([_width(header), *(_width(row[: len(header)]) for _, row in body)])
        columns = [cell.strip() for cell in header[:width]]
    rows = _data_rows(name, chain(body, remaining), len(columns), header)
    return Table(name, columns, rows, is_tabular=header is not None or len(columns) > 1)


def _without_footer(name: str, grid: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    """Leave out a last line that counts the rows above it."""
    held: list[NumberedRow] = []
    n_rows = 0
    for line, row in grid:
        n_rows += any(row)
        if held and _n_filled(row):
            yield from held
            held = []
        if held or (row and is_row_count(row[0]) and _n_filled(row) == 1):
            held.append((line, row))
        else:
            yield line, row
    if held and (count := _ROW_COUNT.fullmatch(held[0][1][0])):
        # The count may leave out four lines: itself, the header, its rule and a title.
        if re.match(r"rows?\b", count[2]) or 1 <= n_rows - int(count[1]) <= 4:
            note(f"{name}, line {held[0][0]}: skipped the count of rows.")
        else:
            yield from held


def _have_row_numbers(rows: list[Row], width: int) -> bool:
    """R starts each row with its number, and gives that column no place in the header."""
    numbers = {row[0] for row in rows if len(row) == width + 1 and row[0].isdecimal()}
    if not len(numbers) == len(rows) > 1 or all(row[1].startswith(" ") for row in rows):
        return False  # in "12, High Street", the number is part of a text
    return any(row[-1].strip() for row in rows)


def _width(row: Row) -> int:
    return max((index + 1 for index, cell in enumerate(row) if cell.strip()), default=0)


def _data_rows(
    name: str, rows: Iterable[NumberedRow], width: int, header: Row | None
) -> Iterator[Row]:
    n_blank = n_skipped = 0
    for line, row in rows:
        if not _n_filled(row) and (width > 1 or row != [""]):
            n_blank += 1
            continue
        if width == 1:  # with one column, a blank row before the end is a blank text
            yield from ([""] for _ in range(n_blank))
        else:
            n_skipped += n_blank
        n_blank = 0
        if width > 1 and row == header:
            note(f"{name}, line {line}: skipped a repeated header.")
        elif _n_filled(row[max(width, len(header or ())) :]):
            raise InputError(
                f"{name}, line {line}: {len(row)} cells where {width} are expected. "
                "Put a cell that holds the separator in double quotes, and name every column."
            )
        else:
            if _n_filled(row[width:]):
                caution(f"{name}, line {line}: ignored cells in columns that have no name.")
            yield row[:width] + [""] * (width - len(row))
    if n_skipped:
        note(f"{name}: skipped {n_skipped} blank row(s) between the others.")
