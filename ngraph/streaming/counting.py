"""Learning in parts by evidence or a classic measure, whose counts add up exactly."""

import numpy as np
from sklearn.pipeline import Pipeline

from ..classification.counts import AdditiveModel, ClassCounts
from ..classification.labels import read_labels
from ..estimators.inputs import require_two_classes
from ..exceptions import InputError
from ..extraction.corpus import build_matrix
from ..io.labels import unify_labels
from ..params import GraphParams
from ..text.label_cells import parse_label_cells
from ..utils.progress import progress
from .pipelines import Rows, Steps, read_batches

# Adding a batch takes time in the size of the model, so training joins this many usual batches.
_BATCHES_AT_ONCE = 4


def count_rows(model: Pipeline, rows: Rows, total: ClassCounts | None = None) -> ClassCounts | None:
    """Added to any ``total`` so far. None if there are no rows at all."""
    steps = Steps.of(model)
    with progress("Training") as advance:
        for texts, labels in read_batches(steps, rows, _BATCHES_AT_ONCE):
            counts = _count_batch(steps, texts, labels)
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
    found = read_labels(parse_label_cells(labels))
    found.require_single()
    counts = ClassCounts.empty(classifier, found.classes, matrix.shape[1], vocabulary)
    return counts.learn(matrix, found.matrix, np.ones(len(texts)), classifier)


def fit_counts(model: Pipeline, counts: ClassCounts | None, as_typed: bool) -> Pipeline:
    """Fit ``model`` from class counts. Labels ``as_typed`` may spell a class in several ways."""
    if counts is None:
        raise InputError("Cannot fit on no texts. A generator can be read only once.")
    if as_typed and isinstance(counts.classes[0], str):
        labels, sizes = counts.classes.tolist(), counts.sizes.astype(int).tolist()
        if (names := unify_labels(dict(zip(labels, sizes, strict=True)))) != labels:
            counts = counts.rename(names)
    require_two_classes(model[-1], counts.classes)
    assert isinstance(counts.model, AdditiveModel)
    if not counts.model.holders.sum():
        raise InputError("These texts have no edge at all. Lower `lmin`, or set `pad=True`.")
    model[-1]._set_counts(counts)._hashing_ = model[-2]._hashing()
    if model[-2].n_features is None:
        model[-2].vocabulary_ = counts.vocabulary
    return model
