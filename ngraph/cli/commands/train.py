"""``ngraph train``"""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from ...exceptions import InputError
from ...params import MEASURES
from ...utils.terminal import note
from .. import options
from ..classification import (
    build_pipeline,
    count_texts,
    graph_options,
    labelled_files,
    name_columns,
    on_table,
    require_room_to_train,
    text_parts,
)
from ..destinations import CLASSIFIER, check_output, force_option
from ..output import progress, progress_of_steps
from ..scheduler import scheduler_option, shared_paths

if TYPE_CHECKING:
    from ...io.texts import TextFile

_NEED_ALL_TEXTS = "--min-df, --remove-noise and other columns than texts need all rows at once"


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="MODEL", help="The model file to write.")
@force_option
@graph_options
@options.classifier_options
@click.option(
    "--n-features",
    type=click.IntRange(1, 2**30),
    metavar="N",
    help="Hash the edges into N columns, such as 4194304, so that any amount of text fits.",
)
@options.labelled_texts_options
@options.table_options
@options.jobs_option
@scheduler_option
def train(
    files: tuple[str, ...],
    output: str,
    force: bool,
    graph: dict[str, Any],
    classifier: dict[str, Any],
    n_features: int | None,
    reading: dict[str, Any],
    others: dict[str, Any],
    n_jobs: int,
    scheduler: str | None,
) -> None:
    """Train a classifier on labelled FILEs and save it.

    A FILE is a table, fastText lines, or a folder with a subfolder per class. With
    --n-features, the texts are learned a part at a time, so they need not fit in memory.

    \b
    Examples:
      ngraph train examples/requests.csv --output requests.ngraph
      ngraph train examples/requests.csv --output requests.ngraph --class-weight balanced
      ngraph train reviews.xlsx -o reviews.ngraph --text-column review --label-column stars
      ngraph train part-*.jsonl.gz -o large.ngraph --n-features 4194304
    """
    from ... import save_model

    check_output(output, CLASSIFIER, files, force, by_class=True)
    options.check_standard_input(*files)
    pipeline = build_pipeline(graph, classifier, n_jobs if scheduler is None else 1)
    pipeline.set_params(graphs__n_features=n_features)
    is_large = n_features is not None or scheduler is not None
    needs_all = classifier["noise"] or classifier["min_df"] != 1 or any(others.values())
    if scheduler is not None and needs_all:
        raise click.UsageError(f"{_NEED_ALL_TEXTS}, so they cannot go with --scheduler.")
    if n_features is not None and (classifier["min_df"] != 1 or classifier["measure"] in MEASURES):
        raise click.UsageError("--min-df and a published --measure cannot go with --n-features.")
    paths = files if scheduler is None else shared_paths(files)
    sources = labelled_files(paths, pipeline, reading, others)
    is_counted = not hasattr(pipeline, "predict_proba") and len(files) > 1
    if (is_large or is_counted) and not needs_all:
        pipeline = _train_in_parts(pipeline, sources, scheduler)
        n_texts = count_texts(pipeline)
    else:
        if is_large:
            note(f"{_NEED_ALL_TEXTS}, so all are read into memory.")
        pipeline, n_texts = _train_at_once(pipeline, sources)
    pipeline.columns_ = sources[0]._columns_read()
    save_model(pipeline, output)
    if len(pipeline.classes_) == n_texts > 2:
        note("Every text has a label of its own. If that is not meant, check --label-column.")
    note(f"Learned {len(pipeline.classes_)} classes from {n_texts} texts; wrote {output}.")


def _counted_rows(sources: list["TextFile"], advance: Callable[[], object]) -> Iterator[Any]:
    for row in chain.from_iterable(sources):
        advance()
        yield row


def _train_at_once(pipeline: Any, sources: list["TextFile"]) -> tuple[Any, int]:
    from ...io.labels import unify_label_sets

    with progress("Reading") as advance:
        rows = list(_counted_rows(sources, advance))
    if not any(not isinstance(text, str) or text.strip() for text, _ in rows):
        raise InputError("Found no text with a label. Check --text-column.")
    texts, labels = map(list, zip(*rows, strict=True))
    labels = unify_label_sets(labels)
    can_stream = not sources[0]._cell_columns()
    require_room_to_train(pipeline, text_parts(texts, sources[0]), labels, can_stream)
    with progress_of_steps():
        model = on_table(pipeline, sources[0]).fit(texts, labels)
    name_columns(model, sources[0])
    return model, len(texts)


def _train_in_parts(pipeline: Any, sources: list["TextFile"], scheduler: str | None) -> Any:
    from ...streaming.training import fit_rows

    if scheduler is not None:
        from ... import cluster

        with cluster.connect(scheduler):
            return cluster.fit(sources, pipeline)
    with progress_of_steps():
        return fit_rows(pipeline, chain.from_iterable(sources), as_typed=True)
