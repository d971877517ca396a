"""``ngraph train``"""

from typing import Any

import click

from . import options
from .classification import build_pipeline
from .output import progress


@click.command()
@click.argument("file")
@click.option("-o", "--output", required=True, metavar="MODEL", help="The model file to write.")
@options.text_column_option
@options.label_column_option
@options.graph_options()
@options.classifier_options
@options.reading_options
@options.jobs_option
def train(
    file: str,
    output: str,
    text_column: str | None,
    label_column: str | None,
    graph: dict[str, Any],
    classifier: dict[str, Any],
    reading: dict[str, Any],
    n_jobs: int,
) -> None:
    """Train a classifier on a labelled FILE and save it.

    FILE is a table, fastText lines, or a folder with a subfolder per class.

    \b
    Examples:
      ngraph train examples/requests.csv --output requests.ngraph
      ngraph train examples/requests.csv --output requests.ngraph --model linear
      ngraph train reviews.xlsx -o reviews.ngraph --text-column review --label-column stars
    """
    from .. import save_model
    from ..io import read_texts
    from ..io.table import note

    options.check_output(output, file)
    pipeline = build_pipeline(graph, classifier, n_jobs)
    with progress("Reading, training, saving", 3) as advance:
        data = read_texts(file, text_column, label_column, **reading)
        if data.splits and "test" in (mark.strip().casefold() for mark in data.splits):
            note("Training on all rows, also those that the split column marks as test.")
        advance()
        pipeline.fit(data.texts, data.labels)
        advance()
        save_model(pipeline, output)
    note(f"Learned {len(pipeline.classes_)} classes from {len(data.texts)} texts; wrote {output}.")
