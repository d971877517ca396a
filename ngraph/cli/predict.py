"""``ngraph predict``"""

import os
import sys
from collections.abc import Iterator
from typing import Any

import click

from . import options
from .classification import load_classifier
from .output import print_rows, progress, say


def _explanation(model: Any, text: str) -> list[str]:
    from .. import explain

    why = explain(model, text, top=5)
    edges = "; ".join(
        f"{source!r} {target!r} {weight:+.3g}" for source, target, weight in why.edges
    )
    return [why.highlighted.to_plain(), edges]


def _print_explanation(model: Any, text: str) -> None:
    from .. import explain

    why = explain(model, text, top=5)
    say(repr(why) if os.environ.get("NO_COLOR") else why.to_ansi())
    say()


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.argument("file", default="-")
@options.text_column_option
@click.option("--keep-columns", is_flag=True, help="Print the input's columns too.")
@click.option("--explain", is_flag=True, help="Mark the spans [for] and {against} each label.")
@options.reading_options
@options.jobs_option
@options.format_option("csv")
def predict(
    model_file: str,
    file: str,
    text_column: str | None,
    keep_columns: bool,
    explain: bool,
    reading: dict[str, Any],
    n_jobs: int,
    output_format: str,
) -> None:
    """Label each text of FILE with a trained MODEL.

    Prints a row for each input row, with its `label` and that label's `score`.

    \b
    Examples:
      ngraph predict requests.ngraph new.xlsx --keep-columns > labelled.csv
      echo "Where is my parcel?" | ngraph predict requests.ngraph --explain
    """
    from ..estimators.prediction import batches, predict_with_scores
    from ..io.texts import open_texts

    model = load_classifier(model_file, n_jobs)
    added = ["label", "score", *(["explanation", "edges"] if explain else [])]
    with (
        open_texts(file, text_column, labelled=False, **reading) as (table, text, _),
        progress("Predicting", beside_results=True) as advance,
    ):

        def rows() -> Iterator[list[Any]]:
            for batch in batches(table.rows, lambda row: sum(map(len, row))):
                results = predict_with_scores(model, [row[text] for row in batch])
                for row, *result in zip(batch, *results, strict=True):
                    result += _explanation(model, row[text]) if explain else []
                    yield [*row, *result] if keep_columns else result
                advance(len(batch))

        if (
            explain
            and sys.stdout.isatty()
            and not (keep_columns or options.was_given("output_format"))
        ):
            for row in table.rows:
                _print_explanation(model, row[text])
            return
        kept = [f"input_{name}" if name in added else name for name in table.columns]
        print_rows([*kept, *added] if keep_columns else added, rows(), output_format)
