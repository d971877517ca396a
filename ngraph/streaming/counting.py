"""Learning in parts by evidence or a published measure, whose counts add up exactly."""

import numpy as np
from sklearn.pipeline import Pipeline

from ..classification.counts import AdditiveModel, ClassCounts
from ..classification.labels import read_labels
from ..estimators.inputs import require_two_classes
from ..exceptions import InputError
from ..extraction.corpus import build_matrix
from ..io.labels import respell
from ..params import GraphParams
from ..text.label_cells import parse_label_cells
from ..utils.progress import progress
from .pipelines import Rows, Steps, read_batches

# Adding a batch takes time in the size of the model, so training joins this many usual batches.
_BATCHES_AT_ONCE = 4


def count_rows(model: Pipeline, rows: Rows, parses_lists: bool = True) -> ClassCounts | None:
    """None if there are no rows. ``parses_lists`` finds printed lists of labels, to refuse them."""
    steps, total = Steps.of(model), None
    with progress("Training") as advance:
        for texts, labels in read_batches(steps, rows, _BATCHES_AT_ONCE):
            counts = _count_batch(
                steps, texts, parse_label_cells(labels) if parses_lists else labels
            )
            total = counts if total is None else total.merge(counts)
            del counts
            advance(len(texts))
    return total


def _count_batch(steps: Steps, texts: list[object], labels: list[object]) -> ClassCounts:
    _, graphs, _, classifier = steps
    if graphs.n_features is None:
        matrix, vocabulary = build_matrix(texts, GraphParams.of(graphs), np.float64, graphs.n_jobs)
    else:
        matrix, vocabulary = graphs.transform(texts), None
    found = read_labels(labels)
    found.require_single()
    counts = ClassCounts.empty(classifier, found.classes, matrix.shape[1], vocabulary)
    return counts.learn(matrix, found.matrix, np.ones(len(texts)), classifier)


def fit_counts(
    model: Pipeline, counts: ClassCounts | None, as_typed: bool, start: ClassCounts | None = None
) -> Pipeline:
    """Fit ``model`` from class counts, which are added to any ``start``.

    Labels ``as_typed`` may spell a class in several ways. Those of ``start`` stay as they are.
    """
    if counts and as_typed and isinstance(counts.classes[0], str):
        spellings = read_labels(counts.classes)
        known = start.classes if start else None
        counts = counts.rename(respell(spellings, counts.sizes, known).single.tolist())
    counts = start.merge(counts) if start and counts else counts or start
    if counts is None:
        raise InputError("Cannot fit on no texts. A generator can be read only once.")
    require_two_classes(model[-1], counts.classes)
    assert isinstance(counts.model, AdditiveModel)
    if not counts.model.holders.sum():
        raise InputError("These texts have no edge at all. Lower `lmin`, or set `pad=True`.")
    _, graphs, _, classifier = Steps.of(model)
    classifier._set_counts(counts)._hashing_ = graphs._hashing()
    if graphs.n_features is None:
        graphs.vocabulary_ = counts.vocabulary
    return model
