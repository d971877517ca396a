"""The cross-validated scores of a list of settings."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.model_selection import BaseCrossValidator
from sklearn.pipeline import Pipeline

from ..estimators.centroid import CentroidGraphClassifier
from ..estimators.grid_search import GraphGridSearchCV, Metric
from ..estimators.inputs import Documents, Labels
from ..estimators.transformer import NGramGraphTransformer
from ..exceptions import InputError
from ..params import GraphOptions, GraphParams, Setting, as_param_grid
from ..utils.arrays import Array
from ..utils.progress import showing_progress

Splitter: TypeAlias = int | BaseCrossValidator | Iterable[tuple[ArrayLike, ArrayLike]]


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

    These are the scores of :class:`~ngraph.GraphGridSearchCV` on a transformer and ``classifier``.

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
    for setting in settings:
        GraphParams.check(**{**params, **setting})
    if isinstance(scoring, list | tuple | Mapping):
        raise InputError("`scoring` must be one metric here. GraphGridSearchCV takes several.")
    last = CentroidGraphClassifier() if classifier is None else classifier
    steps = last.steps if isinstance(last, Pipeline) else [("clf", last)]
    later = [(f"{name}_" if name == "graphs" else name, step) for name, step in steps]
    pipeline = Pipeline([("graphs", NGramGraphTransformer(**params, n_jobs=n_jobs)), *later])
    grid = as_param_grid(settings, "graphs")
    search = GraphGridSearchCV(pipeline, grid, scoring=scoring, cv=cv, refit=False, n_jobs=n_jobs)
    with showing_progress(verbose):
        results = search.fit(texts, y).cv_results_
    return np.column_stack([results[f"split{k}_test_score"] for k in range(search.n_splits_)])
