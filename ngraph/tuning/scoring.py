"""Cross-validating many pipelines that differ in their parameters."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from typing import Any, TypeAlias, Unpack

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import check_scoring, get_scorer_names
from sklearn.model_selection import BaseCrossValidator, check_cv
from sklearn.pipeline import Pipeline

from ..estimators.base import Estimator
from ..estimators.centroid import CentroidGraphClassifier
from ..estimators.inputs import (
    Documents,
    Labels,
    check_labels,
    read_label_sets,
    require_two_classes,
)
from ..estimators.transformer import NGramGraphTransformer
from ..exceptions import InputError
from ..params import GraphOptions, GraphParams, Setting
from ..text.documents import check_documents
from ..utils.arrays import Array
from ..utils.checks import check_choice, check_integer
from ..utils.parallel import check_n_jobs, iter_parallel
from ..utils.progress import progress, showing_progress
from ..utils.terminal import warn_user
from .folds import FoldFitter, fold_fitter

Splitter: TypeAlias = int | BaseCrossValidator | Iterable[tuple[ArrayLike, ArrayLike]]
Metric = str | Callable[..., float]
Scoring = Metric | Sequence[str] | Mapping[str, Metric] | None
Split = tuple[Array, Array]
Candidate = Mapping[str, Any]  # what ``Pipeline.set_params`` takes
Result = dict[str, float] | InputError  # of one fit: its scores by name, or why it failed

ONLY_METRIC = "score"
_ON_LABELS = "accuracy", "balanced_accuracy", "f1", "precision", "recall", "jaccard", "matthews"


def score_settings(
    texts: Documents,
    y: Labels,
    settings: Sequence[Setting],
    classifier: BaseEstimator | None = None,
    *,
    cv: Splitter = 3,
    scoring: Metric | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
    **params: Unpack[GraphOptions],
) -> Array:
    """Cross-validate settings of the graph parameters.

    The scores are those of ``GridSearchCV`` on a transformer and ``classifier``, but a
    setting's folds share its graphs. :class:`~ngraph.GraphGridSearchCV` also fits the best.

    Parameters
    ----------
    texts : iterable of str
    y : array-like of shape (n_texts,)
        The labels.
    settings : sequence of dict
        Each gives some graph parameters, such as ``lmin``, ``lmax`` and ``dwin``.
    classifier : estimator, optional
        By default :class:`~ngraph.CentroidGraphClassifier`.
    cv : int, splitter or iterable of splits, default=3
    scoring : str or callable, optional
        As in ``GridSearchCV``; by default accuracy.
    n_jobs : int, optional
        Threads; -1 for one per core.
    verbose : bool, default=False
        Show a progress bar.
    **params
        The graph parameters that stay fixed.

    Returns
    -------
    ndarray of shape (n_settings, n_folds)
        NaN, with a warning, where a setting cannot be fitted.

    Examples
    --------
    >>> texts = ["the ferry is late", "butter and flour", "a late ferry", "flour, then butter"]
    >>> score_settings(texts, ["sea", "food"] * 2, [{"lmin": 3}, {"lmin": 4}], cv=2).tolist()
    [[1.0, 1.0], [1.0, 1.0]]
    """
    settings = list(settings)
    checked = [GraphParams.check(**{**params, **setting}) for setting in settings]
    if isinstance(scoring, list | tuple | Mapping):
        raise InputError("`scoring` must be one metric here. GraphGridSearchCV takes several.")
    pipeline = default_pipeline(classifier)
    pipeline[0].set_params(**params)
    candidates = [{f"graphs__{name}": value for name, value in each.items()} for each in settings]
    texts = check_documents(texts, checked[0].analyzer if checked else "char")
    with showing_progress(verbose):
        scores = score_candidates(pipeline, candidates, texts, y, None, cv, scoring, n_jobs)
    return scores[ONLY_METRIC]


def default_pipeline(classifier: Any = None, n_jobs: int | None = None) -> Pipeline:
    last = CentroidGraphClassifier(n_jobs=n_jobs) if classifier is None else classifier
    steps = last.steps if isinstance(last, Pipeline) else [("clf", last)]
    later = [(f"{name}_" if name == "graphs" else name, step) for name, step in steps]
    return Pipeline([("graphs", NGramGraphTransformer(n_jobs=n_jobs)), *later])


def _metrics(scoring: Scoring) -> list[Any]:
    if isinstance(scoring, Mapping):
        return list(scoring.values())
    return list(scoring) if isinstance(scoring, list | tuple) else [scoring or "accuracy"]


def read_scorer(pipeline: Pipeline, scoring: Scoring) -> Callable[..., Any]:
    for metric in _metrics(scoring) or [scoring]:
        if not callable(metric):
            check_choice("scoring", metric, get_scorer_names())
    scorer: Callable[..., Any] = check_scoring(pipeline, scoring)
    return scorer


def with_step_name(params: Candidate, pipeline: Pipeline) -> dict[str, Any]:
    """A name that the pipeline does not know is one of its first step's."""
    known, first = {*pipeline.get_params(deep=False), *pipeline.named_steps}, pipeline.steps[0][0]
    return {
        name if "__" in name or name in known else f"{first}__{name}": value
        for name, value in params.items()
    }


def best_row(scores: Array) -> int:
    """Of candidates x folds, the first with the highest mean."""
    means = scores.mean(axis=1)
    if np.isnan(means).all():
        raise InputError("No setting has a score in every fold. Lower `cv`, or change `scoring`.")
    return int(np.nanargmax(means))


def configure(pipeline: Pipeline, candidate: Candidate) -> Pipeline:
    """A checked copy with these parameters. It keeps the same callables, to share their graphs."""
    configured = clone(pipeline)
    if isinstance(pipeline[0], Estimator):
        configured.steps[0] = pipeline.steps[0][0], copy.copy(pipeline[0])
    own = {name: clone(v) if isinstance(v, BaseEstimator) else v for name, v in candidate.items()}
    try:
        configured.set_params(**own)
    except ValueError as error:
        raise InputError(f"`param_grid` does not fit the pipeline. {error}") from None
    for _, step in configured.steps:
        if isinstance(step, Estimator):
            step._check_params()
    return configured


def score_candidates(
    pipeline: Pipeline,
    candidates: Sequence[Candidate],
    texts: Sequence[Any],
    y: Labels,
    groups: ArrayLike | None,
    cv: Splitter,
    scoring: Scoring,
    n_jobs: int | None,
) -> dict[str, Array]:
    """For each metric, candidates x folds."""
    if not candidates:
        raise InputError("There is no setting to try.")
    check_n_jobs(n_jobs)  # refuses a bad n_jobs
    pipelines = [configure(pipeline, candidate) for candidate in candidates]
    labels = _read_labels(pipeline, y, len(texts))
    splits = _read_splits(cv, labels, groups)
    return _tabulate(_run(pipelines, texts, labels, splits, scoring, n_jobs), candidates)


def _read_labels(pipeline: Pipeline, y: Labels, n_texts: int) -> Array:
    """One label a text, or a 0/1 matrix, so that every fold has a column for every label."""
    if label_sets := read_label_sets(y, n_texts):
        return np.asarray(label_sets[1].toarray(), int)
    labels = check_labels(pipeline[-1], y, n_texts)
    require_two_classes(pipeline[-1], labels)
    return labels


def _read_splits(cv: Any, labels: Array, groups: ArrayLike | None) -> list[Split]:
    if isinstance(cv, str) or not (cv is None or hasattr(cv, "split") or isinstance(cv, Iterable)):
        check_integer("cv", cv, 2)
    rows = np.arange(len(labels))
    try:
        given = check_cv(cv, labels, classifier=True).split(rows, labels, groups)
        splits = [(rows[np.asarray(train)], rows[np.asarray(test)]) for train, test in given]
    except (ValueError, IndexError) as error:
        raise InputError(f"`cv` cannot split these texts: {error}") from None
    if not splits:
        raise InputError("`cv` gave no split. A generator can be read only once.")
    return splits


def _run(
    pipelines: list[Pipeline],
    texts: Sequence[Any],
    labels: Array,
    splits: list[Split],
    scoring: Scoring,
    n_jobs: int | None,
) -> list[list[Result]]:
    scorer = read_scorer(pipelines[0], scoring)
    labels_suffice = all(str(metric).startswith(_ON_LABELS) for metric in _metrics(scoring))
    results: list[list[Result]] = [[] for _ in pipelines]

    def prepare(index: int) -> FoldFitter | InputError:
        try:
            return fold_fitter(pipelines[index], texts, labels, splits, labels_suffice, n_jobs)
        except InputError as error:
            return InputError(str(error))

    def score(task: tuple[FoldFitter | InputError, Split]) -> Result:
        fit, (train, test) = task
        if isinstance(fit, InputError):
            return fit
        try:
            found = scorer(*fit(train, test), labels[test])
        except InputError as error:
            return InputError(str(error))  # without the traceback, which holds the graphs
        return found if isinstance(found, dict) else {ONLY_METRIC: found}

    def run_batch(batch: list[int], advance: Callable[[], object]) -> None:
        tasks = product(map(prepare, batch), splits)
        for number, result in enumerate(iter_parallel(score, tasks, n_jobs, shares_memory=True)):
            results[batch[number // len(splits)]].append(result)
            advance()

    # Only as many settings are in memory as give each thread two fits.
    n_threads, order = effective_n_jobs(n_jobs), list(range(len(pipelines)))
    size = -(-2 * n_threads // len(splits)) if n_threads > 1 else 1
    with progress("Tuning", len(pipelines) * len(splits)) as advance:
        for start in range(0, len(order), size):
            run_batch(order[start : start + size], advance)
    return results


def _tabulate(results: list[list[Result]], candidates: Sequence[Candidate]) -> dict[str, Array]:
    failures = {
        index: result
        for index, row in enumerate(results)
        for result in row
        if isinstance(result, InputError)
    }
    if len(failures) == len(results):
        raise failures[0]
    if failures:
        index, error = next(iter(failures.items()))
        named = (f"{k.rpartition('__')[2]}={v!r}" for k, v in candidates[index].items())
        message = (
            f"{len(failures)} of {len(results)} settings could not be fitted and have no score. "
            f"The first, with {', '.join(named)}: {error}"
        )
        warn_user(message, FitFailedWarning)
    names = next(each for row in results for each in row if isinstance(each, dict))
    missing = dict.fromkeys(names, np.nan)
    scores = [[each if isinstance(each, dict) else missing for each in row] for row in results]
    return {name: np.array([[each[name] for each in row] for row in scores]) for name in names}
