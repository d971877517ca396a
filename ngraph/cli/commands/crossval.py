"""``ngraph crossval``"""

from typing import Any

import click

from ...exceptions import InputError
from .. import options
from ..classification import (
    build_pipeline,
    graph_options,
    labelled_files,
    on_table,
    require_room_to_train,
    text_parts,
)
from ..destinations import PREDICTIONS, check_output, force_option
from ..output import progress, save_rows
from ..report import print_report

_OTHER_FORMATS = ".xlsx", ".xls", ".ods", ".parquet", ".tsv", ".gz"  # CSV must not pass for these


@click.command()
@click.argument("file")
@click.option("--folds", type=click.IntRange(2), help="5 by default. Overrides a split column.")
@options.seed_option
@click.option(
    "--predictions",
    metavar="FILE",
    help="Write each tested row's prediction, with the likeliest labelling mistakes first.",
)
@force_option
@graph_options
@options.classifier_options
@options.labelled_texts_options
@options.table_options
@options.jobs_option
@options.format_option()
def crossval(
    file: str,
    folds: int | None,
    seed: int,
    predictions: str | None,
    force: bool,
    graph: dict[str, Any],
    classifier: dict[str, Any],
    reading: dict[str, Any],
    others: dict[str, Any],
    n_jobs: int,
    output_format: str,
) -> None:
    """Estimate the accuracy on a labelled FILE.

    Trains on one part and tests on the rest: by the file's own `split` column (train and test)
    if it has one, and otherwise on shuffled, stratified folds. Equal texts stay in one fold.

    \b
    Examples:
      ngraph crossval examples/requests.csv --predictions doubts.csv
      ngraph crossval reviews.xlsx --text-column review --label-column stars --lmin 4
    """
    from ...tuning import choose_splits, predict_splits

    pipeline = build_pipeline(graph, classifier, n_jobs)
    if predictions:
        if predictions == "-" or predictions.lower().endswith(_OTHER_FORMATS):
            raise InputError("--predictions writes a file that ends in .csv, .json or .jsonl.")
        check_output(predictions, PREDICTIONS, [file], force, by_class=True)
        if not hasattr(pipeline, "predict_proba"):
            raise InputError("--predictions needs probabilities, which this --measure lacks.")
    [source] = labelled_files([file], pipeline, reading, others)
    data = source._read()
    texts = text_parts(data.texts, source)
    splits, method = choose_splits(texts, data.labels, data.splits, folds, seed)
    require_room_to_train(pipeline, [texts[row] for row in splits[0][0]], data.labels)
    with progress("Testing", len(splits)) as advance:
        found = predict_splits(on_table(pipeline, source), data.texts, data.labels, splits, advance)
    if predictions:
        tested = [row for _, rows in splits for row in rows.tolist()]
        _save(predictions, found, [data.rows[i] for i in tested], [texts[i] for i in tested])
    print_report(found, output_format, method=method)


def _save(path: str, found: Any, numbers: list[int], texts: list[str]) -> None:
    classes, chances, doubts = found.doubts()
    columns = ["row", "label", "predicted", "doubt", "text", *(f"p {name}" for name in classes)]
    cells = numbers, found.labels, found.predicted, doubts, texts
    order = sorted(range(len(numbers)), key=lambda row: (-doubts[row], numbers[row]))
    save_rows(path, columns, ([*(each[i] for each in cells), *chances[i].tolist()] for i in order))
