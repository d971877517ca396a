"""CSV and TSV. The dialect is decided once; the strict ``csv`` reader then drops nothing."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import regex

from ...exceptions import InputError
from ...utils.terminal import note
from .columns import is_categorical, is_number
from .header import (
    NumberedRow,
    could_be_names,
    count_known_names,
    find_named_header,
    is_row_count,
    mostly_reach,
    table_from_grid,
)
from .source import Source
from .table import SAMPLE_ROWS, ReadOptions, Row, Table

MAX_CELL_LENGTH = 1 << 28
_SEPARATORS = "\t;|,"  # in a tie the first wins, as it is rarer in texts and numbers
_DECLARATION = re.compile(r'"?sep=([^"\r\n])"?\s*', re.I)  # a first line that Excel obeys
_SAMPLE_CELLS = 1000
# R's write.table: spaces part cells, every text is quoted, and a quote inside is escaped.
_R_CELL = r'(?:"(?:\\"|""|[^"])*+(?:"|\Z)|[-+]?[\d.][\d.:e+-]*+|NA|NaN|-?Inf|TRUE|FALSE)'
_R_TABLE = re.compile(rf'(?=[^\n]*")(?:{_R_CELL}(?: {_R_CELL})++\n?){{2,}}+')
_RULER = re.compile(r"-+(?: +-+)+\s*")  # under the names, as wide as each column
_AFTER_WIDE = regex.compile(r"(?<=[\p{East_Asian_Width=Wide}\p{East_Asian_Width=Fullwidth}])")
_FILLER = "\uffff"  # a Unicode noncharacter, which no text holds
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')


@dataclass(frozen=True)
class Dialect:
    separator: str | None  # None in a table of one column
    n_known_names: int = 0  # in a header that has rows of its own width below it
    spaced: bool = False  # a space follows each separator
    punctuation: str | None = None  # a would-be separator that was left in the texts
    is_declared: bool = False  # by the first line, which is then no row
    is_from_r: bool = False
    starts: tuple[int, ...] = ()  # of columns of fixed width
    is_certain: bool = False  # the layout alone shows that this is a table


def sniff(source: Source, options: ReadOptions) -> Dialect:
    """The separator that gives a header with known names, or else rows of the most even width."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    lines = source.opening(SAMPLE_ROWS)
    if lines and (declared := _DECLARATION.fullmatch(lines[0])):
        return Dialect(options.separator or declared[1], is_declared=True, is_certain=True)
    if options.separator in (None, " ") and (
        spaced := _r_dialect(lines, options) or _ruled_dialect(lines, options)
    ):
        return spaced
    grids = {
        each: [row[:_SAMPLE_CELLS] for row in csv.reader(lines, delimiter=each)]
        for each in options.separator or _SEPARATORS
    }
    headed = [_with_header(each, grid, options) for each, grid in grids.items()]
    if any(headed):
        return min(filter(None, headed), key=lambda found: found[0])[1]
    if options.separator:
        return Dialect(options.separator)
    n_tabbed = sum("\t" in line for line in lines)
    if n_tabbed and (n_tabbed == len(lines) or options.format == "tsv" or source.suffix == ".tsv"):
        return Dialect("\t")  # a stray quote would spoil the test of even widths below
    separator = max(grids, key=lambda each: _evenness(grids[each]))
    if not _evenness(grids[separator]):
        return Dialect(None)
    if separator in ",;" and _is_punctuation(grids[separator], options):
        return Dialect(None, punctuation=separator)
    return Dialect(separator)


def _r_dialect(lines: list[str], options: ReadOptions) -> Dialect | None:
    """Quoted phrases may be a list of texts too, unless the first line stands out as a header."""
    if not _R_TABLE.fullmatch("".join(lines)):
        return None
    first, second = (_QUOTED.sub('"', line).split() for line in [*lines, ""][:2])
    n_known = count_known_names(_QUOTED.findall(lines[0]), options)
    return Dialect(" ", n_known, is_from_r=True, is_certain=set(first) == {'"'} and first != second)


def _ruled_dialect(lines: list[str], options: ReadOptions) -> Dialect | None:
    """Columns that a ruler marks, as in SQL consoles. It may also underline a title's words."""
    # sqlcmd may first say which database it uses.
    for below, (names, ruler) in enumerate(pairwise(lines[:3]), 2):
        if _RULER.fullmatch(ruler):
            starts = tuple(run.start() for run in re.finditer("-+", ruler))
            if not (cells := _cut(names, starts)) or not all(cells):
                break
            rows = list(filter(str.strip, lines[below:]))
            is_certain = bool(rows) and (
                is_row_count(rows[-1]) or all(_cut(row, starts) for row in rows)
            )
            n_known = count_known_names(cells, options)
            return Dialect(" ", n_known, starts=starts, is_certain=is_certain)
    return None


def _cut(line: str, starts: tuple[int, ...]) -> Row | None:
    """The cells of a line, or None if a word crosses from one column into the next."""
    # Some consoles count a Chinese character as two places: take the count that fills more cells.
    spellings = [line] if line.isascii() else [line, _AFTER_WIDE.sub(_FILLER, line)]
    cuts = [
        [each[a:b].replace(_FILLER, "").strip() for a, b in pairwise([*starts, len(each)])]
        for each in spellings
        if not any(each[start - 1 : start].strip() for start in starts[1:])
    ]
    return min(cuts, key=lambda cells: cells.count(""), default=None)


def _evenness(grid: list[Row]) -> float:
    """The share of the rows that have the most common width; 0 if that is one cell."""
    widths = Counter(map(len, grid))
    width = max(widths, key=lambda each: (widths[each], each), default=1)
    return widths[width] / len(grid) if width > 1 else 0


def _with_header(
    separator: str, grid: list[Row], options: ReadOptions
) -> tuple[tuple[float, ...], Dialect] | None:
    """The dialect, and its rank, if this separator gives a header with a known name."""
    rows = [[cell.strip(' "') for cell in row] for row in grid]
    if (index := find_named_header(rows, options)) is None:
        return None
    header, below = grid[index], rows[index + 1 :]
    n_known = count_known_names(rows[index], options)
    is_borne_out = bool(below or options.expected) and mostly_reach(below, len(header))
    n_known = n_known if is_borne_out or n_known > 1 else 0
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    dialect = Dialect(separator if len(header) > 1 else options.separator, n_known, spaced)
    return (index, -n_known, -_evenness(grid[index:])), dialect


def _is_punctuation(rows: list[Row], options: ReadOptions) -> bool:
    """Whether the commas or semicolons belong to the sentences of a single column."""
    n_tight = sum(any(not cell.startswith(" ") for cell in row[1:]) for row in rows)
    if options.needs_columns or 2 * n_tight >= len(rows):
        return False
    if len(set(map(len, rows))) > 1:
        return True
    columns = zip(*rows, strict=True)
    has_labels = any(
        is_categorical(each) or all(map(is_number, each[1:])) for each in columns if each[1:]
    )
    return not (has_labels or (options.header is not False and could_be_names(rows[0])))


def read_delimited(source: Source, options: ReadOptions, dialect: Dialect | None = None) -> Table:
    dialect = dialect or sniff(source, options)
    if dialect.punctuation:
        note(f"{source.name}: read as one column; `separator` '{dialect.punctuation}' splits it.")
    if dialect.separator is None:
        grid = _one_column(source)
    elif dialect.starts:
        grid = _fixed_width(source, dialect.starts)
        options = replace(options, header=options.header is not False)
    elif dialect.separator == "\t" and not _tabs_use_quotes(source, dialect):
        split = (line.rstrip("\r\n").split("\t") for line in source.table_lines())
        grid = enumerate(split, 1)
    else:
        grid = _parse(source, dialect)
    if dialect.is_declared:
        next(row for _, row in grid if "".join(row).strip())
    return table_from_grid(source.name, grid, options)


def _parse(source: Source, dialect: Dialect) -> Iterator[NumberedRow]:
    lines, separator = source.table_lines(), dialect.separator or ","
    if dialect.is_from_r:  # it escapes no backslash, so the reader's escapechar would drop those
        lines = (line.replace('\\"', '""') for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=dialect.spaced, strict=True)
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


def _fixed_width(source: Source, starts: tuple[int, ...]) -> Iterator[NumberedRow]:
    is_below_ruler = False
    for number, line in enumerate(source.table_lines(), 1):
        cells = [line.strip()] if is_row_count(line) else _cut(line, starts)
        if cells is None and is_below_ruler:
            raise InputError(
                f"{source.name}, line {number}: does not fit the columns that the dashes mark. "
                "Export the table as CSV, or give `format='lines'`."
            )
        is_below_ruler |= bool(_RULER.fullmatch(line))
        yield number, cells or [line.strip()]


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
    # On Windows, a CSV writer whose file was opened as text doubles each carriage return.
    pairs = enumerate(pairwise(chain([""], source.table_lines())), 1)
    lines = ((n, line) for n, (last, line) in pairs if not (last[-1:] == "\r" and line == "\r\n"))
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
