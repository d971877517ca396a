"""Choosing graph parameters: grids, cross-validation, and a search that shares its graphs."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, product
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, hstack
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import check_scoring, get_scorer_names
from sklearn.model_selection import BaseCrossValidator, StratifiedKFold, check_cv
from sklearn.pipeline import Pipeline

from .classification.evidence import ClassMass
from .classification.scorer import EdgeScorer
from .estimators.centroid import CentroidGraphClassifier
from .estimators.inputs import (
    Documents,
    Labels,
    best_classes,
    check_labels,
    keep_columns,
    read_classes,
    read_label_sets,
)
from .estimators.prediction import predict_fully
from .estimators.selector import SignalToNoiseSelector
from .exceptions import InputError
from .extraction.corpus import build_matrix
from .matrix import Attachment, attach
from .params import GraphOptions, GraphParams, Setting, as_param_grid
from .text.documents import check_documents
from .utils.arrays import Array, number_as_seen
from .utils.checks import check_choice
from .utils.groups import add_rows
from .utils.parallel import run_parallel
from .utils.sparse import column_sums, with_data
from .utils.terminal import note

DEFAULT_FOLDS = 5
_UNUSED_SPLITS = {"dev", "val", "valid", "validation"}


def full_settings(
    ranks: Iterable[int], dwin: Iterable[int], max_ranks: int | None
) -> list[Setting]:
    """The settings of :func:`full_param_grid`, as plain dicts."""
    ordered, windows = sorted(set(ranks)), sorted(set(dwin))
    settings = [
        {"lmin": lmin, "lmax": lmax, "dwin": window}
        for lmin, lmax, window in product(ordered, ordered, windows)
        if lmin <= lmax and (max_ranks is None or lmax - lmin < max_ranks)
    ]
    if not settings:
        raise InputError(
            "A grid needs at least one rank and one window, and `max_ranks` of 1 or more."
        )
    for setting in settings:
        GraphParams.check(**setting)
    return settings


def full_param_grid(
    ranks: Iterable[int] = (1, 2, 3, 4, 5),
    dwin: Iterable[int] = (1, 2, 4),
    step: str | None = None,
    *,
    max_ranks: int | None = None,
) -> list[dict[str, list[int]]]:
    """Every ``lmin <= lmax`` among ``ranks`` with every window, for ``GridSearchCV``.

    Parameters
    ----------
    ranks : iterable of int, default=(1, 2, 3, 4, 5)
    dwin : iterable of int, default=(1, 2, 4)
    step : str, optional
        The transformer's name in a pipeline.
    max_ranks : int, optional
        The most ranks in one setting.

    Returns
    -------
    list of dict

    Examples
    --------
    >>> full_param_grid([3], [1, 2], step="graphs")[1]
    {'graphs__lmin': [3], 'graphs__lmax': [3], 'graphs__dwin': [2]}
    """
    return as_param_grid(full_settings(ranks, dwin, max_ranks), step)


def score_settings(
    texts: Documents,
    y: Labels,
    settings: Sequence[Setting],
    classifier: BaseEstimator | None = None,
    *,
    cv: int | BaseCrossValidator | Iterable[tuple[ArrayLike, ArrayLike]] = 3,
    scoring: str | Callable[..., float] | None = None,
    n_jobs: int | None = None,
    **params: Unpack[GraphOptions],
) -> Array:
    """Cross-validate settings of the graph parameters.

    The scores are those of ``GridSearchCV`` on a transformer and ``classifier``, but the folds
    share their graphs.

    Parameters
    ----------
    texts : iterable of str
    y : array-like of shape (n_texts,)
        The labels.
    settings : sequence of dict
        Each gives some of ``lmin``, ``lmax`` and ``dwin``.
    classifier : estimator, optional
        By default :class:`~ngraph.CentroidGraphClassifier`. It must ignore columns that no
        training row holds, as ngraph's own estimators do.
    cv : int, splitter or iterable of splits, default=3
    scoring : str or callable, optional
        As in ``GridSearchCV``; by default accuracy.
    n_jobs : int, optional
        Threads; -1 for one per core.
    **params
        The graph parameters that stay fixed.

    Returns
    -------
    ndarray of shape (n_settings, n_folds)
    """
    checked = [GraphParams.check(**{**params, **setting}) for setting in settings]
    texts = check_documents(texts, params.get("analyzer", "char"))
    return _score_graphs(texts, y, checked, classifier, cv, scoring, n_jobs)


def _score_graphs(
    texts: Sequence[Any],
    y: Labels,
    settings: list[GraphParams],
    classifier: Any,
    cv: Any,
    scoring: Any,
    n_jobs: int | None,
    beside: csr_array | None = None,
) -> Array:
    """``beside`` holds more columns, the same for every setting."""
    classifier = CentroidGraphClassifier() if classifier is None else classifier
    if isinstance(scoring, str):
        check_choice("scoring", scoring, get_scorer_names())
    scorer, label_sets = check_scoring(classifier, scoring), read_label_sets(y, len(texts))
    labels = (
        label_sets[1].toarray().astype(int)
        if label_sets
        else check_labels(classifier, y, len(texts))
    )
    splits = list(check_cv(cv, labels, classifier=True).split(np.zeros(len(labels)), labels))
    is_evidence = type(classifier) is CentroidGraphClassifier and classifier.measure == "evidence"

    def score(each: GraphParams) -> list[float]:
        matrix, vocabulary = build_matrix(texts, each, np.float32, None)
        if is_evidence and scoring in (None, "accuracy"):
            return list(_evidence_accuracies(matrix, labels, splits))
        graphs = attach(matrix, Attachment.complete(vocabulary, len(texts)))
        graphs = graphs if beside is None else hstack([matrix, beside], format="csr")
        return [
            scorer(clone(classifier).fit(graphs[train], labels[train]), graphs[test], labels[test])
            for train, test in splits
        ]

    return np.array(run_parallel(score, settings, n_jobs))


def _evidence_accuracies(
    matrix: csr_array, labels: Array, splits: list[tuple[Array, Array]]
) -> Iterator[float]:
    """Evidence on each split, without the edges that cannot bear on its scores.

    Most edges occur in one text only. In training those count towards nothing but the totals.
    """
    lengths = np.diff(matrix.indptr)
    is_shared = column_sums(matrix) > 1
    matrix = keep_columns(with_data(matrix, np.ones(matrix.nnz, np.int8)), is_shared)
    for train, test in splits:
        classes, indices = read_classes(CentroidGraphClassifier(), labels[train], None)
        known, amounts = matrix[train], 1 / np.sqrt(np.maximum(lengths[train], 1))
        by_class = add_rows(known, indices, len(classes), amounts, presence=True)
        mass = ClassMass(by_class.T.tocsr(), column_sums(known))
        totals = np.bincount(indices, amounts * lengths[train])
        scores = EdgeScorer(mass.evidence(totals=totals))(matrix[test])
        yield float(np.mean(classes[best_classes(scores, np.bincount(indices))] == labels[test]))


def choose_splits(
    texts: Sequence[str],
    labels: Sequence[Any],
    marks: Sequence[str] | None,
    folds: int | None,
    seed: int,
) -> tuple[list[tuple[Array, Array]], str]:
    """Return (train rows, test rows) pairs, and a few words on how they were chosen.

    Texts that differ only in case or spacing stay in one fold, or a model could just recall them.
    """
    if marks is not None and folds is None:
        return [_own_split(marks)], "the file's own split"
    if not labels:
        raise InputError("No row is left to train on: the split column marks all as test.")
    if len(set(labels)) < 2:
        raise InputError(f"Every text has the label {labels[0]!r}; two classes are needed.")
    groups = number_as_seen(" ".join(text.casefold().split()) for text in texts)[1]
    strata = [labels[row] for row in np.unique(groups, return_index=True)[1].tolist()]
    if isinstance(labels[0], tuple):  # sets of labels hardly recur
        strata = [index % 2 for index in range(len(strata))]
    # Two classes must reach every training part.
    largest, second_largest, *_ = *sorted(Counter(strata).values(), reverse=True), 0
    if second_largest < 2:
        raise InputError(
            "Two classes need at least two different texts each. Is the label column right?"
        )
    if folds is not None and folds > largest:
        raise InputError(f"{folds} folds are more than the texts of any class; lower `folds`.")
    folds = folds or min(DEFAULT_FOLDS, largest)
    splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
    tested = (np.isin(groups, test) for _, test in splitter.split(np.zeros(len(strata)), strata))
    return [(np.flatnonzero(~each), np.flatnonzero(each)) for each in tested], f"{folds} folds"


def _own_split(marks: Sequence[str]) -> tuple[Array, Array]:
    cleaned = np.array([mark.strip().casefold() for mark in marks], object)
    found = set(cleaned)
    if found - _UNUSED_SPLITS != {"train", "test"}:
        raise InputError(
            f"The split column must hold 'train' and 'test', but holds {sorted(found)[:6]}. "
            "Give `folds` to ignore it."
        )
    train, test = np.flatnonzero(cleaned == "train"), np.flatnonzero(cleaned == "test")
    if n_unused := len(marks) - len(train) - len(test):
        note(f"Left out {n_unused} validation row(s).")
    return train, test


class Outcome(NamedTuple):
    """True and predicted labels, or tuples of them, and the probabilities of the predictions."""

    labels: list[Any]
    predicted: list[Any]
    confidences: list[float] | None

    @classmethod
    def of(cls, model: Any, texts: Sequence[str], labels: list[Any]) -> "Outcome":
        found, classes = predict_fully(model, texts), np.asarray(model.classes_)
        if found.labels.ndim == 2:
            return cls(labels, [tuple(map(str, classes[row > 0])) for row in found.labels], None)
        scores = found.label_scores(classes).tolist() if hasattr(model, "predict_proba") else None
        return cls(labels, list(map(str, found.labels)), scores)

    @classmethod
    def join(cls, parts: Iterable["Outcome"]) -> "Outcome":
        labels, predicted, confidences = zip(*parts, strict=True)
        joined = None if None in confidences else list(chain(*confidences))
        return cls(list(chain(*labels)), list(chain(*predicted)), joined)


def predict_splits(
    model: BaseEstimator,
    texts: Sequence[str],
    labels: Sequence[Any],
    splits: list[tuple[Array, Array]],
    advance: Callable[[], object] = lambda: None,
) -> Outcome:
    """Train on each split, and predict its test rows."""
    parts = []
    for train, test in splits:
        known = [
            set(labels[row]) if isinstance(labels[row], tuple) else labels[row] for row in train
        ]
        fitted = clone(model).fit([texts[row] for row in train], known)
        parts.append(
            Outcome.of(fitted, [texts[row] for row in test], [labels[row] for row in test])
        )
        advance()
    return Outcome.join(parts)


def tune_parameters(
    texts: Sequence[str],
    labels: Sequence[Any] | None,
    pipeline: Pipeline,
    grid: list[Setting] | None,
    *,
    heuristic: bool,
    scoring: str,
    folds: int,
    seed: int,
    n_jobs: int | None,
) -> tuple[Setting, list[dict[str, Any]]]:
    """Return the best setting, and a row for each one rated, the best first.

    Without labels only the heuristic runs. Without a grid, its short list is searched.
    """
    selector, params = SignalToNoiseSelector(random_state=seed), pipeline[0].get_params()
    params = {
        name: params[name]
        for name in GraphOptions.__annotations__
        if name not in ("lmin", "lmax", "dwin")
    }
    if heuristic or labels is None or grid is None:
        shared = {name: value for name, value in params.items() if name in selector.get_params()}
        selector.set_params(**shared).fit(texts)
    if labels is None:
        table = selector.results_
        rows = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
        return selector.best_params_, sorted(rows, key=lambda row: -row["signal_to_noise"])
    settings = selector.short_list_ if grid is None else grid
    splits, _ = choose_splits(texts, labels, None, folds, seed)
    words = pipeline[0]._new_parts()[1:] if hasattr(pipeline[0], "word_dwin") else []
    beside = words[0]._fit_transform(texts, warn=False) if words else None
    checked = [GraphParams.check(**params | setting) for setting in settings]
    classifier = pipeline[-1] if len(pipeline) == 2 else pipeline[1:]
    scores = _score_graphs(texts, labels, checked, classifier, splits, scoring, n_jobs, beside)
    rows = [
        {**setting, scoring: by_fold.mean(), "deviation": by_fold.std()}
        for setting, by_fold in zip(settings, scores, strict=True)
    ]
    for row in rows if heuristic else ():
        row["signal_to_noise"] = selector.signal_to_noise(row["lmin"], row["lmax"])
    return settings[scores.mean(axis=1).argmax()], sorted(rows, key=lambda row: -row[scoring])
