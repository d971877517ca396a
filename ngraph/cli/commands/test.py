"""``ngraph test``"""

from typing import Any

import click

from ...exceptions import InputError
from ...utils.terminal import note
from .. import options
from ..classification import load_classifier, model_sources
from ..output import progress
from ..report import print_report

# The confusion matrix grows with their square, and so many mean a wrong column.
MAX_UNKNOWN_LABELS = 500


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.argument("file")
@options.labelled_texts_options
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

    Prints the accuracy, macro F1, a report per class, the accuracy at some levels of confidence,
    and which classes were confused. It reads the columns that the model was trained on.

    \b
    Example:
      ngraph test requests.ngraph held-out.csv --format json
    """
    from ...io.labels import unify_label_sets
    from ...tuning import Predictions
    from ...utils.batches import batches, text_size

    model = load_classifier(model_file, n_jobs)
    [source], as_input = model_sources(model, [file], reading, multilabel=True)
    data = source._read()
    classes = [str(label) for label in model.classes_]
    labels = unify_label_sets(data.labels or [], known=classes)
    names = {name for each in labels for name in ([each] if isinstance(each, str) else each)}
    if unknown := sorted(names - set(classes)):
        unseen = f"The model has never seen {len(unknown)} of these labels, such as {unknown[0]!r}."
        if len(unknown) > max(MAX_UNKNOWN_LABELS, len(classes)):
            raise InputError(f"{unseen} Its own are like {classes[0]!r}. Check --label-column.")
        note(unseen)
    if any(mark.strip().casefold() == "train" for mark in data.splits or ()):
        note("Tested on all rows, also those that the split column marks as train.")
    parts = []
    with progress("Testing", len(labels)) as advance:
        for batch in batches(zip(data.texts, labels, strict=True), lambda row: text_size(row[0])):
            texts, own = map(list, zip(*batch, strict=True))
            parts.append(Predictions.of(model, as_input(texts), own)._replace(scores=[]))
            advance(len(batch))
    print_report(Predictions.join(parts), output_format, method="saved model", with_confusion=True)
