"""The entry points, which choose between learning by margin and counting."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ..classification.labels import read_labels
from ..classification.merging import frequencies_of
from ..estimators.inputs import Documents, Labels
from ..exceptions import InputError
from ..io.labels import unify_labels
from ..io.texts import TextFile
from ..text.cells import spelling_key
from ..text.documents import as_list
from ..utils.progress import showing_progress
from .by_margin import learn_stream
from .counting import count_rows, fit_counts
from .margin_model import MarginModel
from .pipelines import Rows, Steps, unfitted_copy


def fit_stream(rows: Rows, model: Pipeline | None = None, *, verbose: bool = False) -> Pipeline:
    """Train on (text, label) pairs from any iterable, holding only a part of them at a time.

    The rows are read once, in any order, and the classes need not be known beforehand. To learn by
    margin, they are shuffled in a private temporary file. With ``measure="evidence"`` or a
    published measure they are only counted, and the result is exactly that of ``fit``.

    Parameters
    ----------
    rows : iterable of (text, label), or a data frame with those columns
        By margin, a text may have a list of labels.
    model : Pipeline, optional
        :func:`~ngraph.linear_pipeline`, or an :class:`~ngraph.NGramGraphTransformer` and a
        :class:`~ngraph.CentroidGraphClassifier`; it is not changed. By default the latter, with
        ``n_features=2**22``. Without ``n_features``, memory grows with the distinct edges.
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
    with showing_progress(verbose):
        return fit_rows(model, rows, as_typed=isinstance(rows, TextFile))


def merge_models(models: Iterable[Pipeline]) -> Pipeline:
    """Join fitted pipelines into one that has learned from all their texts.

    They need the same graph parameters and measure, but may know different classes and edges. By
    margin the result is close to training once, and by any other measure it is exactly that.

    Parameters
    ----------
    models : iterable of Pipeline
        Such as :func:`fit_stream` takes. They are not changed.

    Returns
    -------
    Pipeline
        With the parameters of the first.

    Examples
    --------
    >>> first = fit_stream([("the harbour is shut", "en"), ("der Hafen ist zu", "de")])
    >>> second = fit_stream([("the ferry is late", "en"), ("le port est fermé", "fr")])
    >>> merge_models([first, second]).classes_.tolist()
    ['de', 'en', 'fr']
    """
    return merge(models, as_typed=False)


def update_model(
    model: Pipeline, texts: Documents, labels: Labels, *, verbose: bool = False
) -> Pipeline:
    """Return a model that has also learned these texts, with their new edges and new classes.

    It does not need the texts that the model was trained on. If the new ones cover most classes,
    the probabilities are calibrated again.

    Parameters
    ----------
    model : fitted Pipeline
        Such as :func:`fit_stream` takes. It is not changed.
    texts : iterable of str
    labels : array-like
        As in ``fit``. A model of one label a text cannot take several. A label that differs from a
        known class only in case or spacing is refused.
    verbose : bool, default=False
        Show progress, in a terminal or a notebook.

    Returns
    -------
    Pipeline

    Examples
    --------
    >>> from ngraph import linear_pipeline
    >>> model = linear_pipeline().fit(["the harbour is shut", "der Hafen ist zu"], ["en", "de"])
    >>> update_model(model, ["le port est fermé"], ["fr"]).predict(["est fermé"]).tolist()
    ['fr']
    """
    check_fitted(model)
    texts = as_list(texts)
    if isinstance(labels, str):
        raise InputError("Expected a label for each text, got one. Pass [label] * len(texts).")
    found = read_labels(list(labels) if isinstance(labels, Iterator) else labels, len(texts))
    classes, matrix = found.classes, found.matrix
    if found.is_by_position and not isinstance(classes[0], str):
        classes, matrix = model.classes_, found.on(model.classes_)
    _refuse_other_spellings(model.classes_.tolist(), classes.tolist())
    own: Any = classes[matrix.indices].tolist()
    if found.multilabel:
        own = map(frozenset, map(np.ndarray.tolist, np.split(np.array(own), matrix.indptr[1:-1])))
    with showing_progress(verbose):
        return update(model, zip(texts, own, strict=False), as_typed=False)


def fit_rows(model: Pipeline | None, rows: Rows, as_typed: bool) -> Pipeline:
    """Labels ``as_typed`` may spell a class in several ways."""
    model = unfitted_copy(model)
    if Steps.of(model).by_margin:
        return learn_stream(model, rows, as_typed)
    return fit_counts(model, count_rows(model, rows), as_typed)


def update(model: Pipeline, rows: Rows, as_typed: bool) -> Pipeline:
    if check_fitted(model).by_margin:
        start = MarginModel.of(model)
        return _like(model, learn_stream(start.pipeline, rows, as_typed, start))
    fresh = unfitted_copy(model)
    old, new = model[-1]._current_counts(), count_rows(fresh, rows, parses_lists=False)
    return _like(model, fit_counts(fresh, new, as_typed, old))


def merge(models: Iterable[Pipeline], as_typed: bool) -> Pipeline:
    if isinstance(models, Pipeline):
        raise InputError("Expected several models to merge, got one. Pass [first, second].")
    models = iter(models)
    if (first := next(models, None)) is None:
        raise InputError("Expected at least one model to merge.")
    steps = check_fitted(first)
    total: Any = MarginModel.of(first) if steps.by_margin else first[-1]._current_counts()
    spellings = _class_sizes(first)
    for model in models:
        _require_same(steps.settings(), check_fitted(model).settings())
        part: Any = MarginModel.of(model) if steps.by_margin else model[-1]._current_counts()
        if as_typed and steps.by_margin:
            spellings += _class_sizes(model)
            total, part = (_respelled(each, spellings) for each in (total, part))
        total = total.merge(part)
    if steps.by_margin:
        return _like(first, total.fitted_pipeline())
    return _like(first, fit_counts(unfitted_copy(first), total, as_typed))


def check_fitted(model: Pipeline) -> Steps:
    """Refuse a model that cannot be merged or updated."""
    steps = Steps.of(model)
    check_is_fitted(model)
    steps.check()
    if steps.by_margin:
        frequencies_of(steps.classifier._current_counts().model)  # type: ignore[arg-type]
    return steps


def _refuse_other_spellings(known: list[Any], labels: list[Any]) -> None:
    """Python takes labels as they are, and a class that is split in two cannot be joined again."""
    by_key = {spelling_key(each): each for each in known if isinstance(each, str)}
    for label in sorted(set(labels) - set(known), key=str):
        if isinstance(label, str) and spelling_key(label) in by_key:
            raise InputError(
                f"The label {label!r} looks like another spelling of the class "
                f"{by_key[spelling_key(label)]!r}. Spell them alike, or give it a different name."
            )


def _require_same(mine: dict[tuple[int, str], Any], theirs: dict[tuple[int, str], Any]) -> None:
    for key in mine | theirs:
        if mine.get(key) != theirs.get(key):
            raise InputError(
                f"These models were trained with different parameters (`{key[1]}="
                f"{mine.get(key)!r}` against `{key[1]}={theirs.get(key)!r}`), so they cannot be "
                "merged. Train them with the same ones."
            )


def _class_sizes(model: Pipeline) -> Counter[Any]:
    sizes = np.ceil(model[-1].class_count_ + 1e-9).astype(int).tolist()
    return Counter(dict(zip(model.classes_.tolist(), sizes, strict=True)))


def _respelled(part: MarginModel, spellings: Counter[Any]) -> MarginModel:
    """With each class spelled as most texts have it, unless that would join two of its own."""
    if set(map(type, spellings)) != {str}:
        return part
    usual = dict(zip(spellings, unify_labels(spellings), strict=True))
    labels = part.counts.classes.tolist()
    names = np.array([usual.get(label, label) for label in labels])
    if names.tolist() == labels or len(set(names)) < len(names):
        return part
    counts, order = replace(part.counts, classes=names), np.argsort(names)
    return replace(part, counts=counts.with_classes(names[order], counts.sizes[order]))


def _like(old: Pipeline, new: Pipeline) -> Pipeline:
    """Pass on the columns that the old model reads, and its unit of sample weights."""
    if hasattr(old, "columns_"):
        new.columns_ = old.columns_
    new[-1]._weight_unit_ = old[-1]._weight_unit_
    return new
