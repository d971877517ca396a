"""``ngraph predict``"""

import os
import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import click

from ...exceptions import InputError
from .. import options
from ..classification import load_classifier
from ..output import print_rows, progress, say
from ..scheduler import scheduler_option, shared_paths


def _explain(model: Any, text: str) -> Any:
    from ... import explain

    return explain(model, text, top=5)


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--keep-columns", is_flag=True, help="Print the input's columns too.")
@click.option("--explain", is_flag=True, help="Mark the spans [for] and {against} each label.")
@options.text_options
@options.jobs_option
@scheduler_option
@options.format_option("csv")
def predict(
    model_file: str,
    files: tuple[str, ...],
    keep_columns: bool,
    explain: bool,
    reading: dict[str, Any],
    n_jobs: int,
    scheduler: str | None,
    output_format: str,
) -> None:
    """Label each text of the FILEs with a trained MODEL.

    Prints a row for each input row, with its `label` and that label's `score`.

    \b
    Examples:
      ngraph predict requests.ngraph new.xlsx --keep-columns > labelled.csv
      echo "Where is my parcel?" | ngraph predict requests.ngraph --explain
    """
    from ...io.text_files import TextFile

    files = files or ("-",)
    if files.count("-") > 1:
        raise click.UsageError("Standard input can be read only once.")
    paths = files if scheduler is None else shared_paths(files)
    sources = [TextFile(path, labelled=False, **reading) for path in paths]
    model = load_classifier(model_file, n_jobs if scheduler is None else 1)
    if explain and sys.stdout.isatty() and not (keep_columns or options.was_given("output_format")):
        for text in chain.from_iterable(sources):
            why = _explain(model, text)
            say((repr(why) if os.environ.get("NO_COLOR") else why.to_ansi()) + "\n")
        return
    job = _Job(model, keep_columns, explain)
    if scheduler is None:
        _print((_table(job, source) for source in sources), files, output_format)
        return
    from ... import cluster

    with cluster.connect(scheduler):
        _print(map(iter, cluster.map_in_order(_whole_table, job, sources)), files, output_format)


class _Job(NamedTuple):
    model: Any
    keep_columns: bool
    explain: bool


def _table(job: _Job, source: Any) -> Iterator[list[Any]]:
    """The output for one file: the names of the columns, and then the rows."""
    from ...streaming import predict_with_scores
    from ...utils.batches import batches

    added = ["label", "score", *(["explanation", "edges"] if job.explain else [])]
    with source.open() as (table, text, _):
        kept = [f"input_{name}" if name in added else name for name in table.columns]
        yield [*kept, *added] if job.keep_columns else added
        for batch in batches(table.rows, lambda row: sum(map(len, row))):
            results = predict_with_scores(job.model, [row[text] for row in batch])
            for row, *result in zip(batch, *(each.tolist() for each in results), strict=True):
                if job.explain:
                    why = _explain(job.model, row[text])
                    edges = "; ".join(f"{a!r} {b!r} {weight:+.3g}" for a, b, weight in why.edges)
                    result += [why.highlighted.to_plain(), edges]
                yield [*row, *result] if job.keep_columns else result


def _whole_table(job: _Job, source: Any) -> list[list[Any]]:
    return list(_table(job, source))


def _print(tables: Iterator[Iterator[Any]], files: tuple[str, ...], output_format: str) -> None:
    first = next(tables)
    columns = next(first)

    def rows() -> Iterator[list[Any]]:
        for file, table in zip(files, chain([first], tables), strict=True):
            if table is not first and next(table) != columns:
                raise InputError(f"{file} has other columns than {files[0]}; drop --keep-columns.")
            for row in table:
                advance()
                yield row

    with progress("Predicting", beside_results=True) as advance:
        print_rows(columns, rows(), output_format)
