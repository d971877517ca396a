"""``ngraph link``"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...exceptions import InputError
from ...io.reading.table import Table
from ...utils.tables import name_key
from ...utils.terminal import note
from .. import options
from ..output import print_rows, progress_of_steps, unique_names

if TYPE_CHECKING:
    from ...linking.result import Linkage
    from ...utils.arrays import Array

# These words help to find the header in a table that holds no numbers.
_USUAL_NAMES = (
    "name", "first name", "last name", "full name", "surname", "address", "street", "city",
    "town", "postcode", "zip", "country", "phone", "company", "title", "authors", "year",
    "product", "description",
)  # fmt: skip


@click.command()
@click.argument("file")
@click.argument("other", required=False)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="C[=C]",
    help="A column to compare, and its name in OTHER if that differs. Repeat for more. "
    "By default all shared columns except row ids.",
)
@click.option(
    "--weight",
    "weights",
    multiple=True,
    metavar="C=W",
    help="Other columns weigh 1. 0 leaves a column out.",
)
@click.option("--exact", multiple=True, metavar="C[=C]", help="A column that must be equal.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    help="The lowest probability of a link; 0.5 if not given.",
)
@click.option("--many-to-one", is_flag=True, help="Rows of FILE may share a partner in OTHER.")
@click.option(
    "--method",
    type=click.Choice(["columns", "published"]),
    default="columns",
    help="Column by column, or whole records as published.",
)
@click.option("--candidates", "n_candidates", default=10, help="Likely partners tried for a row.")
@click.option("--pairs", is_flag=True, help="Print the linked rows side by side instead.")
@click.option(
    "--possible",
    is_flag=True,
    help="Print the near misses side by side instead, best first, with the columns that differ.",
)
@options.graph_options(lmin=2, dwin=2, lowercase=True, strip_accents=True, pad=True)
@options.reading_options
@options.jobs_option
@options.format_option("csv")
def link(
    file: str,
    other: str | None,
    columns: Sequence[str],
    weights: Sequence[str],
    exact: Sequence[str],
    many_to_one: bool,
    pairs: bool,
    possible: bool,
    graph: dict[str, Any],
    reading: dict[str, Any],
    output_format: str,
    **settings: Any,
) -> None:
    """Find the duplicates in FILE, or link its rows to those of OTHER.

    Prints every row as it was, with its `cluster`, the `score` of its best link, and `keep`,
    which is true for the fullest row of each cluster. With two files, the rows of OTHER follow
    those of FILE, and `source` names the file.

    \b
    Examples:
      ngraph link examples/customers.csv
      ngraph link examples/customers.csv --possible
      ngraph link examples/customers.csv --exact postcode --weight name=2
      ngraph link examples/orders.csv examples/customers.csv --column buyer=name --many-to-one
    """
    from ...linking.linker import Linker

    if other is None and many_to_one:
        raise click.UsageError("--many-to-one needs a second file.")
    if pairs and possible:
        raise click.UsageError("Give either --pairs or --possible.")
    options.check_standard_input(file, other)
    named = [part for given in (*columns, *exact) for part in given.split("=")]
    tables = [_read(path, named, reading) for path in (file, other) if path is not None]
    if not columns and all(Path(path).is_dir() for path in (file, other) if path is not None):
        columns = ["text"]  # the names of two files always differ, and would contradict
    linker = Linker(
        [_name_pair(tables, given) for given in columns] or None,
        weights=dict(_weight(tables[0], given) for given in weights) or None,
        exact=[_name_pair(tables, given) for given in exact],
        relation="many-to-one" if many_to_one else "one-to-one",
        **graph,
        **settings,
    )
    data = list(map(_by_column, tables))
    with progress_of_steps():
        result = linker.deduplicate(*data) if other is None else linker.link(*data)
    note(
        f"{len(result.pairs):,} link(s) at threshold {result.threshold:.3f}: "
        f"{len(result.labels):,} rows in {len(result.best):,} clusters."
    )
    if len(result.possible) and not possible:
        note(f"{len(result.possible):,} near miss(es); --possible lists them.")
    if possible:
        differences = (", ".join(map(str, names)) for names in result.possible_differences)
        header, rows = _side_by_side(tables, result.possible, result.possible_scores)
        header.append("differences")
        rows = ([*row, names] for row, names in zip(rows, differences, strict=True))
    elif pairs:
        header, rows = _side_by_side(tables, result.pairs, result.scores)
    else:
        header, rows = _with_clusters(tables, data, result)
    print_rows(header, rows, output_format)


def _by_column(table: Table) -> dict[str, list[str]]:
    names = unique_names(table.columns)
    return {name: [row[index] for row in table.rows] for index, name in enumerate(names)}


def _read(path: str, named: list[str], reading: dict[str, Any]) -> Table:
    from ...io import read_table

    is_plain_list = not named and Path(path).suffix.lower() == ".txt"
    return read_table(path, expected=() if is_plain_list else [*named, *_USUAL_NAMES], **reading)


def _name(table: Table, column: str) -> str:
    return unique_names(table.columns)[table.find(column)]


def _name_pair(tables: list[Table], given: str) -> tuple[str, str]:
    left, is_pair, right = given.partition("=")
    if not is_pair or given in tables[0].columns:
        left = right = given
    names = [_name(table, c) for table, c in zip(tables, (left, right), strict=False)]
    return names[0], names[-1]


def _weight(table: Table, given: str) -> tuple[str, float]:
    column, _, number = given.rpartition("=")
    try:
        weight = float(number if column else "")
    except ValueError:
        raise InputError(f"--weight takes COLUMN=NUMBER, such as name=2, got {given!r}.") from None
    return _name(table, column), weight


def _with_clusters(
    tables: list[Table], data: list[dict[str, list[str]]], result: "Linkage"
) -> tuple[list[str], Iterator[list[Any]]]:
    from ...linking.tables import ADDED_COLUMNS, added_columns

    header, indices = _shared_header(tables)
    # An earlier run's verdict is replaced, lest the user filter on the wrong ``keep``.
    needed: set[int] = set()
    for columns, own in zip(data, indices, strict=True):
        earlier = [name for name in added_columns(columns) if str(name).startswith(ADDED_COLUMNS)]
        needed |= {index for name, index in zip(columns, own, strict=True) if name not in earlier}
    shown = sorted(needed)
    header = [header[index] for index in shown]
    added_names = ["source", *ADDED_COLUMNS] if len(tables) > 1 else ADDED_COLUMNS
    added = zip(
        result.labels.tolist(),
        result.row_scores.round(4).tolist(),
        result.keep.tolist(),
        strict=True,
    )

    def rows() -> Iterator[list[Any]]:
        for table, own in zip(tables, indices, strict=True):
            source = [table.name] if len(tables) > 1 else []
            for row in table.rows:
                cells = dict(zip(own, row, strict=True))
                spread = [cells.get(index, "") for index in shown]
                yield [*spread, *source, *next(added)]

    # The user's own names stay; ours are numbered if they clash.
    ours = unique_names([*header, *added_names])[len(header) :]
    return [*header, *ours], rows()


def _shared_header(tables: list[Table]) -> tuple[list[str], list[list[int]]]:
    """The columns of all tables, those of one name together, and where each table's go."""
    header: list[str] = []
    indices: list[list[int]] = [[] for _ in tables]
    for table, own in zip(tables, indices, strict=True):
        for name in table.columns:
            same = (p for p, known in enumerate(header) if name_key(known) == name_key(name))
            own.append(next((index for index in same if index not in own), len(header)))
            if own[-1] == len(header):
                header.append(name)
    return header, indices


def _side_by_side(
    tables: list[Table], pairs: "Array", scores: "Array"
) -> tuple[list[str], Iterator[list[Any]]]:
    left, right = tables[0], tables[-1]
    header = [f"left_{name}" for name in left.columns] + [f"right_{name}" for name in right.columns]
    left_rows, right_rows = list(left.rows), list(right.rows)
    links = zip(pairs.tolist(), scores.round(4).tolist(), strict=True)
    return [*header, "score"], ([*left_rows[i], *right_rows[j], score] for (i, j), score in links)
