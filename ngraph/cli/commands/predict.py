"""``ngraph predict``"""

import math
import os
import sys
from collections.abc import Callable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from ...exceptions import InputError
from ...utils.terminal import note
from .. import options
from ..classification import load_classifier, model_sources
from ..output import list_as_json, print_rows, progress, say
from ..rows import names_beside
from ..scheduler import scheduler_option, shared_paths

if TYPE_CHECKING:
    from ...classification.prediction import Prediction


def _explain(model: Any, text: str) -> Any:
    from ... import explain

    return explain(model, text if isinstance(text, str) else list(text), top=5)


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--keep-columns", is_flag=True, help="Print the input's columns too.")
@click.option("--explain", is_flag=True, help="Mark the spans [for] and {against} each label.")
@click.option("--top-k", type=click.IntRange(1), metavar="K", help="Print the K likeliest labels.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Leave a label blank if its probability is below P.",
)
@click.option(
    "--line-buffered",
    is_flag=True,
    help="Answer each line of standard input as it arrives, for a program that keeps this open.",
)
@options.unlabelled_texts_options
@options.jobs_option
@scheduler_option
@options.format_option("csv")
def predict(
    model_file: str,
    files: tuple[str, ...],
    keep_columns: bool,
    explain: bool,
    top_k: int | None,
    min_confidence: float | None,
    line_buffered: bool,
    reading: dict[str, Any],
    n_jobs: int,
    scheduler: str | None,
    output_format: str,
) -> None:
    """Label each text of the FILEs with a trained MODEL.

    Prints a row for each input row, with its `label` and that label's probability as `score`. A
    text without any edge that the model knows gets no label. If the model gives several labels a
    text, both are lists. It reads the columns that the model was trained on.

    \b
    Examples:
      ngraph predict requests.ngraph new.xlsx --keep-columns > labelled.csv
      echo "Where is my parcel?" | ngraph predict requests.ngraph --explain
    """
    from ...io.models.plain_classifier import load_plain_classifier
    from ...io.reading.arriving import ArrivingLines

    files = files or ("-",)
    options.check_standard_input(*files)
    paths = files if scheduler is None else shared_paths(files)
    if line_buffered and (files != ("-",) or output_format not in ("csv", "jsonl")):
        raise click.UsageError("--line-buffered reads standard input, and prints csv or jsonl.")
    model: Any = None if explain or scheduler else load_plain_classifier(model_file, n_jobs)
    model = model or load_classifier(model_file, n_jobs if scheduler is None else 1)
    if min_confidence is not None and (
        math.isnan(min_confidence) or not hasattr(model, "predict_proba")
    ):
        raise InputError(
            "--min-confidence needs a number, and a model with probabilities: one that was "
            "trained without --measure."
        )
    sources, as_input = model_sources(model, paths, reading, labelled=False)
    arriving = None
    if line_buffered:
        arriving = ArrivingLines(reading["format"], reading["encoding"], sys.stdout.flush)
        sources[0].path = arriving.table()
    if explain and sys.stdout.isatty() and not (keep_columns or options.was_given("output_format")):
        for text in chain.from_iterable(sources):
            why = _explain(model, as_input([text])[0])
            say((repr(why) if os.environ.get("NO_COLOR") else why.to_ansi()) + "\n")
        return
    top_k = top_k and min(top_k, len(model.classes_))
    job = _Job(model, as_input, keep_columns, explain, top_k, min_confidence)
    if scheduler is None:
        _print((_table(job, source, arriving) for source in sources), files, output_format)
        return
    from ... import cluster

    with cluster.connect(scheduler):
        _print(map(iter, cluster.map_in_order(_whole_table, job, sources)), files, output_format)


class _Job(NamedTuple):
    model: Any
    as_input: Callable[[list[Any]], Any]
    keep_columns: bool
    explain: bool
    top_k: int | None
    min_confidence: float | None


def _table(job: _Job, source: Any, arriving: Any = None) -> Iterator[list[Any]]:
    """The output for one file: the names of the columns, and then the rows."""
    from ...classification.prediction import predict_fully
    from ...utils.batches import BATCH_CHARACTERS, batches, text_size

    def size_of(row: list[Any]) -> int:
        return BATCH_CHARACTERS if arriving and arriving.is_drained else sum(map(text_size, row))

    added = ["label", "score"]
    added += [f"{name}_{rank}" for rank in range(2, (job.top_k or 1) + 1) for name in added]
    added += ["explanation", "edges", "rival"] if job.explain else []
    n_unknown = 0
    with source.open() as (table, text, _):
        yield names_beside(table.columns, added) if job.keep_columns else added
        for batch in batches(table.rows, size_of):
            found = predict_fully(job.model, job.as_input([row[text] for row in batch]))
            n_unknown += len(batch) - int(found.is_known.sum())
            for row, result in zip(batch, _answers(job, found), strict=True):
                if job.explain:
                    why = _explain(job.model, job.as_input([row[text]])[0])
                    edges = "; ".join(f"{a!r} {b!r} {weight:+.3g}" for a, b, weight in why.edges)
                    result += [why.highlighted.to_plain(), edges, why.rival]
                yield [*row[: len(table.columns)], *result] if job.keep_columns else result
    if n_unknown:
        note(f"{table.name}: {n_unknown} text(s) have no edge that the model knows, so no label.")


def _answers(job: _Job, found: "Prediction") -> Iterator[list[Any]]:
    """For each text, its labels and scores in turn. A label that is not given is None."""
    import numpy as np

    classes, floor = np.asarray(job.model.classes_), job.min_confidence
    order = np.argsort(-found.scores, axis=1, kind="stable")
    is_sure = found.scores >= (-np.inf if floor is None else floor)
    if found.labels.ndim == 2 and not job.top_k:
        is_given = (found.labels > 0 if floor is None else is_sure) & found.is_known[:, None]
        for scores, ranked, given in zip(found.scores, order, is_given, strict=True):
            chosen = ranked[given[ranked]]
            yield [classes[chosen].tolist(), scores[chosen].tolist()]
        return
    if found.labels.ndim == 1:  # the model's own choice comes first, whatever its threshold
        is_other = classes[order] != found.labels[:, None]
        order = np.take_along_axis(order, np.argsort(is_other, axis=1, kind="stable"), axis=1)
    best = order[:, : job.top_k or 1]
    cells = np.empty((len(best), 2 * best.shape[1]), object)
    cells[:, ::2], cells[:, 1::2] = classes[best], np.take_along_axis(found.scores, best, axis=1)
    cells[:, ::2][~np.take_along_axis(is_sure, best, axis=1)] = None
    cells[~found.is_known] = None
    yield from cells.tolist()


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
                yield row if "json" in output_format else list(map(list_as_json, row))

    with progress("Predicting", beside_results=True) as advance:
        print_rows(columns, rows(), output_format)
