"""``ngraph link``"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...exceptions import InputError
from ...io.reading.table import Table
from ...utils.terminal import note
from .. import options
from ..output import print_rows, progress_of_steps, unique_names

if TYPE_CHECKING:
    from ...linking.result import Linkage
    from ..link_tables import Input, Rows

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
    help="Print the near misses side by side instead, best first, with what differs and why.",
)
@click.option(
    "--questions",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="Print the N pairs most worth a verdict instead, with an empty column for yes or no.",
)
@click.option(
    "--verdicts",
    multiple=True,
    metavar="FILE",
    help="Questions or near misses with your verdicts, to follow and learn from. Repeat for more.",
)
@click.option(
    "--into",
    metavar="EARLIER",
    help="An earlier output. Its rows come first and keep their clusters; those of FILE are added.",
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
    questions: int | None,
    verdicts: Sequence[str],
    into: str | None,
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
      ngraph link examples/customers.csv --questions 3
      ngraph link examples/customers.csv --exact postcode --weight name=2
      ngraph link examples/orders.csv examples/customers.csv --column buyer=name --many-to-one
    """
    from ...linking.earlier import NEW
    from ...linking.linker import Linker
    from ...linking.verdicts import Contradiction
    from ..link_tables import Input, by_column, carry_over, side_by_side, with_clusters
    from ..link_verdicts import question_rows, read_verdicts

    if other is None and many_to_one:
        raise click.UsageError("--many-to-one needs a second file.")
    if other is not None and into is not None:
        raise click.UsageError("--into takes one file of new rows.")
    if pairs + possible + bool(questions) > 1:
        raise click.UsageError("Give either --pairs, --possible or --questions.")
    if questions and settings["method"] == "published":
        raise click.UsageError("The published method asks no --questions.")
    options.check_standard_input(file, other, into, *verdicts)
    named = [part for given in (*columns, *exact) for part in given.split("=")]
    inputs = [Input.of(_read(path, named, reading)) for path in (file, other) if path is not None]
    if not columns and all(Path(path).is_dir() for path in (file, other) if path is not None):
        columns = ["text"]  # the names of two files always differ, and would contradict
    if into is not None:
        inputs.append(_read_earlier(into))
    tables = [each.table for each in inputs]
    compared, equal = ([_name_pair(tables, given) for given in own] for own in (columns, exact))
    earlier = [each.earlier for each in inputs]
    if into is not None:
        renamed = dict(compared + equal)
        new = replace(tables[0], columns=[renamed.get(name, name) for name in tables[0].columns])
        inputs, earlier = [inputs[1].followed_by(inputs[0]._replace(table=new))], earlier[::-1]
        tables = [inputs[0].table]
        compared, equal = ([(name, name) for _, name in own] for own in (compared, equal))
    linker = Linker(
        compared or None,
        weights=dict(_weight(tables[0], given) for given in weights) or None,
        exact=equal,
        relation="many-to-one" if many_to_one else "one-to-one",
        **graph,
        **settings,
    )
    answers = read_verdicts(verdicts, tables)
    known: dict[str, Any] = {"same": answers.same, "different": answers.different}
    is_new = inputs[0].earlier.ids == NEW
    if into is not None or (other is None and is_new.any() and not is_new.all()):
        known["previous"] = inputs[0].earlier.ids
    elif any((own.ids != NEW).any() for own in earlier):
        note(
            "The rows that an earlier run put together stay together. To start afresh, delete its "
            "columns 'cluster', 'score' and 'keep'."
        )
    run: Any = linker.deduplicate if other is None else linker.link
    try:
        with progress_of_steps():
            result = run(*map(by_column, tables), **known)
    except Contradiction as error:
        raise answers.explain(error.pairs) from None

    offset = 0 if other is None else len(is_new)
    different = [(i, offset + j) for i, j in answers.different]
    clusters = carry_over(result, earlier, different, keeps_rows="previous" in known)
    note(
        f"{len(result.pairs):,} link(s) at threshold {result.threshold:.3f}: "
        f"{len(result.labels):,} rows in {clusters.keep.sum():,} clusters."
    )
    if len(result.possible) and not possible:
        note(f"{len(result.possible):,} near miss(es); --possible lists them.")
    shown = [each.shown for each in inputs]
    if questions:
        asked = [(i, j) for i, j in result.questions.tolist() if (i, j) not in answers.unsure]
        header, rows = question_rows(inputs, asked[:questions])
        advice = "Write yes or no under 'verdict', and give the file back with --verdicts."
        note(advice if asked else "There is no pair left to ask about.")
    elif possible:
        header, rows = _near_misses(inputs, result)
    elif pairs:
        header, rows = side_by_side(shown, result.pairs.tolist(), score=result.scores.round(4))
    else:
        header, rows = with_clusters(shown, clusters)
    print_rows(header, rows, output_format)


def _near_misses(inputs: list["Input"], result: "Linkage") -> "Rows":
    from ..link_verdicts import question_rows

    return question_rows(
        inputs,
        result.possible.tolist(),
        score=result.possible_scores.round(4),
        differences=[", ".join(map(str, names)) for names in result.possible_differences],
        reason=result.possible_reasons,
    )


def _read_earlier(path: str) -> "Input":
    from ...io import read_table
    from ...linking.tables import ADDED_COLUMNS
    from ..link_tables import Input

    table = read_table(path, expected=ADDED_COLUMNS, header=True)
    earlier = Input.of(table)
    if earlier.table is table:
        raise InputError(
            "--into takes an output of link, with the columns 'cluster', 'score', and true or "
            f"false under 'keep'. {table.name} has {table.describe_columns()}. Link that file "
            "first, or restore those columns."
        )
    return earlier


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
