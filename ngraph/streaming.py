"""Training and predicting on more texts than fit in memory, and joining models trained apart."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from .classification.counts import AdditiveModel, ClassCounts
from .classification.labels import read_labels
from .estimators.centroid import CentroidGraphClassifier
from .estimators.inputs import require_two_classes
from .estimators.transformer import NGramGraphTransformer
from .exceptions import InputError
from .extraction.corpus import build_matrix
from .params import MEASURES, GraphParams
from .text.columns import LABEL, TEXT
from .text.label_cells import parse_label_cells
from .utils.batches import batches, text_size
from .utils.progress import progress
from .utils.roles import frame_pairs
from .utils.tables import is_frame

DEFAULT_FEATURES = 1 << 22
# Adding a batch takes time in the size of the model, so training joins this many usual batches.
_BATCHES_AT_ONCE = 4

Rename = Callable[[dict[Any, int]], Sequence[Any]]


def fit_stream(
    rows: Iterable[Collection[object]], model: Pipeline | None = None, *, verbose: bool = False
) -> Pipeline:
    """Train on (text, label) pairs from any iterable, holding only a batch at a time.

    The classes need not be known beforehand. The result is that of ``fit`` on all the rows with
    ``measure="evidence"``, whose counts add up, or with the model's classic measure.

    Parameters
    ----------
    rows : iterable of (text, label), or a data frame with those columns
    model : Pipeline, optional
        An :class:`~ngraph.NGramGraphTransformer` and a :class:`~ngraph.CentroidGraphClassifier`;
        it is not changed. By default with ``n_features=2**22``. Without ``n_features``, memory
        grows with the number of distinct edges.
    verbose : bool, default=False
        Show progress, in a terminal or a notebook.

    Returns
    -------
    Pipeline
        A fitted copy of ``model``.

    Examples
    --------
    >>> rows = iter([("the harbour is shut", "en"), ("der Hafen ist zu", "de")])
    >>> fit_stream(rows).predict(["im Hafen"]).tolist()
    ['de']
    """
    model = check_additive(model)
    return fit_counts(model, count_rows(model, rows, verbose))


def merge_models(models: Iterable[Pipeline]) -> Pipeline:
    """Return the model that training on all the texts of these fitted pipelines would give.

    They need the same parameters, but may know different classes and edges.

    Parameters
    ----------
    models : iterable of Pipeline
        Such as :func:`fit_stream` returns. They are not changed.

    Returns
    -------
    Pipeline

    Examples
    --------
    >>> first = fit_stream([("the harbour is shut", "en"), ("der Hafen ist zu", "de")])
    >>> second = fit_stream([("the ferry is late", "en"), ("le port est fermé", "fr")])
    >>> merge_models([first, second]).classes_.tolist()
    ['de', 'en', 'fr']
    """
    return fit_counts(*count_models(models))


def count_models(models: Iterable[Pipeline]) -> tuple[Pipeline, ClassCounts | None]:
    """An unfitted copy of the first model, and the counts of them all."""
    if isinstance(models, Pipeline):
        raise InputError("Expected several models to merge, got one. Pass [first, second].")
    template, total = None, None
    for model in models:
        if isinstance(model, Pipeline) and hasattr(model[-1], "_counts_"):
            model[-1]._counts_.require_counted()
        checked = check_additive(model)
        check_is_fitted(model)
        template = checked if template is None else template
        if (theirs := _settings(checked)) != (mine := _settings(template)):
            name = next(key for key in mine | theirs if mine.get(key) != theirs.get(key))
            raise InputError(
                f"These models were trained with different parameters (`{name[1]}="
                f"{mine.get(name)!r}` against `{name[1]}={theirs.get(name)!r}`), "
                "so they cannot be merged."
            )
        total = add_counts(total, model[-1]._current_counts())
    if template is None:
        raise InputError("Expected at least one model to merge.")
    return template, total


def _settings(model: Pipeline) -> dict[tuple[int, str], Any]:
    """What decides the columns and the scores, by step number and name."""
    *others, graphs, classifier = (step for _, step in model.steps)
    by_step = [step.get_params() | {"step": type(step).__name__} for step in others]
    by_step.append(vars(GraphParams.of(graphs)) | {"n_features": graphs.n_features})
    by_step.append({"measure": "evidence" if classifier.measure == "auto" else classifier.measure})
    return {(i, name): value for i, step in enumerate(by_step) for name, value in step.items()}


def check_additive(model: Pipeline | None) -> Pipeline:
    """Return an unfitted copy of a pipeline that can be trained in parts, or say why it cannot."""
    if model is None:
        graphs = NGramGraphTransformer(n_features=DEFAULT_FEATURES)
        return Pipeline([("graphs", graphs), ("clf", CentroidGraphClassifier())])
    steps = [step for _, step in model.steps] if isinstance(model, Pipeline) else []
    if (
        len(steps) < 2
        or not isinstance(steps[-1], CentroidGraphClassifier)
        or not isinstance(steps[-2], NGramGraphTransformer)
        or any(get_tags(step).requires_fit for step in steps[:-2])
    ):
        raise InputError(
            "Training in parts and merging need a pipeline of an NGramGraphTransformer and a "
            "CentroidGraphClassifier. Other models, and noise removal, do not add up."
        )
    graphs, classifier = steps[-2:]
    GraphParams.of(graphs)
    if graphs.min_df != 1 or isinstance(graphs.min_df, float) or classifier.sequential:
        raise InputError("`min_df` and `sequential` need all texts at once; leave them out.")
    classifier._check_params()
    if classifier.measure in MEASURES and graphs.n_features is not None:
        raise InputError(
            f"`measure={classifier.measure!r}` needs whole graphs; leave out `n_features`."
        )
    return clone(model)


def count_rows(
    model: Pipeline, rows: Iterable[Collection[object]], verbose: bool = False
) -> ClassCounts | None:
    """Count the rows for a pipeline that passed :func:`check_additive`. None if there are none."""
    total = None
    rows = frame_pairs(rows, (TEXT, LABEL)) if is_frame(rows) else rows
    # Larger graphs get fewer texts at a time, so that a batch takes about the same memory.
    cost = max(GraphParams.of(model[-2]).pairs_per_symbol // GraphParams().pairs_per_symbol, 1)
    small_batches = batches(map(_check_row, rows), lambda row: text_size(row[0]) * cost)
    with progress("Training", verbose=verbose) as advance:
        while batch := list(chain.from_iterable(islice(small_batches, _BATCHES_AT_ONCE))):
            total = add_counts(total, _count_batch(model, batch))
            advance(len(batch))
    return total


def _check_row(row: Any) -> tuple[Any, ...]:
    if isinstance(row, str | bytes | dict) or not isinstance(row, Collection) or len(row) != 2:
        raise InputError(
            f"Expected rows of (text, label), got {row!r:.40}. Try zip(texts, labels)."
        )
    return tuple(row)


def _count_batch(model: Pipeline, batch: list[Any]) -> ClassCounts:
    texts, labels = map(list, zip(*batch, strict=True))
    for _, step in model.steps[:-2]:
        texts = step.transform(texts)
    transformer, classifier = model[-2], model[-1]
    if transformer.n_features is None:
        params = GraphParams.of(transformer)
        matrix, vocabulary = build_matrix(texts, params, np.float64, transformer.n_jobs)
    else:
        matrix, vocabulary = transformer.transform(texts), None
    found = read_labels(parse_label_cells(labels))
    found.require_single()
    counts = ClassCounts.empty(classifier, found.classes, matrix.shape[1], vocabulary)
    return counts.learn(matrix, found.matrix, np.ones(len(batch)), classifier)


def add_counts(first: ClassCounts | None, second: ClassCounts | None) -> ClassCounts | None:
    """The sum of two counts, where None stands for no rows."""
    if first is None or second is None:
        return second if first is None else first
    return first.merge(second)


def fit_counts(
    model: Pipeline, counts: ClassCounts | None, rename: Rename | None = None
) -> Pipeline:
    """Fit ``model`` from class counts. ``rename`` maps {label: count} to final names."""
    if counts is None:
        raise InputError("Cannot fit on no texts. A generator can be read only once.")
    if rename is not None:
        labels, sizes = counts.classes.tolist(), counts.sizes.astype(int).tolist()
        if (names := list(rename(dict(zip(labels, sizes, strict=True))))) != labels:
            counts = counts.rename(names)
    require_two_classes(model[-1], counts.classes)
    assert isinstance(counts.model, AdditiveModel)
    if not counts.model.holders.sum():
        raise InputError("These texts have no edge at all. Lower `lmin`, or set `pad=True`.")
    model[-1]._set_counts(counts)._hashing_ = model[-2]._hashing()
    if model[-2].n_features is None:
        model[-2].vocabulary_ = counts.vocabulary
    return model
