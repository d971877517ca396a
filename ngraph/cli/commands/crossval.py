"""``ngraph crossval``"""

from typing import Any

import click

from .. import options
from ..classification import (
    build_pipeline,
    graph_options,
    require_room_to_train,
    takes_several_labels,
)
from ..output import progress
from ..report import print_report


@click.command()
@click.argument("file")
@click.option("--folds", type=click.IntRange(2), help="5 by default. Overrides a split column.")
@options.seed_option
@graph_options
@options.classifier_options
@options.labelled_texts_options
@options.jobs_option
@options.format_option()
def crossval(
    file: str,
    folds: int | None,
    seed: int,
    graph: dict[str, Any],
    classifier: dict[str, Any],
    reading: dict[str, Any],
    n_jobs: int,
    output_format: str,
) -> None:
    """Estimate the accuracy on a labelled FILE.

    Trains on one part and tests on the rest: by the file's own `split` column (train and test)
    if it has one, and otherwise on shuffled, stratified folds. Equal texts stay in one fold.

    \b
    Examples:
      ngraph crossval examples/requests.csv
      ngraph crossval reviews.xlsx --text-column review --label-column stars --lmin 4
    """
    from ...io import read_texts
    from ...tuning import choose_splits, predict_splits

    pipeline = build_pipeline(graph, classifier, n_jobs)
    data = read_texts(file, multilabel=takes_several_labels(pipeline), **reading)
    assert data.labels is not None
    splits, method = choose_splits(data.texts, data.labels, data.splits, folds, seed)
    require_room_to_train(pipeline, [data.texts[row] for row in splits[0][0]])
    with progress("Testing", len(splits)) as advance:
        outcome = predict_splits(pipeline, data.texts, data.labels, splits, advance)
    print_report(outcome, output_format, method=method)
