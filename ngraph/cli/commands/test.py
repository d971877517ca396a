"""``ngraph test``"""

from typing import Any

import click

from ...exceptions import InputError
from .. import options
from ..classification import load_classifier, print_report
from ..output import progress

# The confusion matrix grows with their square, and so many mean a wrong column.
MAX_UNKNOWN_LABELS = 500


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.argument("file")
@options.labelled_options()
@options.jobs_option
@options.format_option()
def test(
    model_file: str,
    file: str,
    reading: dict[str, Any],
    n_jobs: int,
    output_format: str,
) -> None:
    """Check a trained MODEL against a labelled FILE.

    Prints the accuracy, a report per class and the confusion matrix.

    \b
    Example:
      ngraph test requests.ngraph held-out.csv --format json
    """
    from ...io.texts import read_texts, unify_labels
    from ...utils.batches import batches
    from ...utils.terminal import note

    model = load_classifier(model_file, n_jobs)
    data = read_texts(file, **reading)
    classes = [str(label) for label in model.classes_]
    labels = unify_labels(data.labels or [], known=classes)
    if unknown := sorted(set(labels) - set(classes)):
        unseen = f"The model has never seen {len(unknown)} of these labels, such as {unknown[0]!r}."
        if len(unknown) > max(MAX_UNKNOWN_LABELS, len(classes)):
            raise InputError(f"{unseen} Its own are like {classes[0]!r}. Check --label-column.")
        note(unseen)
    if any(mark.strip().casefold() == "train" for mark in data.splits or ()):
        note("Tested on all rows, also those that the split column marks as train.")
    predicted: list[str] = []
    with progress("Testing", len(labels)) as advance:
        for batch in batches(data.texts, len):
            predicted += map(str, model.predict(batch))
            advance(len(batch))
    print_report(labels, predicted, output_format, method="saved model", with_confusion=True)
