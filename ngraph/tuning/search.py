"""GraphGridSearchCV: a grid search whose settings and folds share their graphs."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.base import clone, is_classifier
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from ..estimators.base import Classifier, fit_method
from ..estimators.char_word import CharWordGraphTransformer
from ..estimators.inputs import Documents, Labels, RandomState, index_label_sets, read_label_sets
from ..estimators.selector import SignalToNoiseSelector
from ..estimators.transformer import NGramGraphTransformer
from ..exceptions import InputError
from ..text.documents import as_list, check_documents
from ..utils.arrays import Array
from ..utils.checks import check_choice, check_flag
from .scoring import (
    Candidate,
    Scoring,
    Splitter,
    best_row,
    configure,
    default_pipeline,
    read_scorer,
    score_candidates,
    with_step_name,
)
from .short_list import fit_selector, starting_settings

Grid = Mapping[str, Any] | Sequence[Mapping[str, Any]]

_SAVED = (
    "selector_", "cv_results_", "n_splits_", "best_index_", "best_params_", "best_score_",
    "_is_multilabel_", "best_estimator_",
)  # fmt: skip


def _best_has(method: str) -> Callable[["GraphGridSearchCV"], bool]:
    def check(search: "GraphGridSearchCV") -> bool:
        if not search.refit:
            raise AttributeError(f"{method} needs `refit=True`, which fits the best setting.")
        return hasattr(getattr(search, "best_estimator_", search._pipeline()), method)

    return check


class GraphGridSearchCV(Classifier):
    """Choose the graph parameters of a text classifier by cross-validation, and fit the best.

    It gives the scores of scikit-learn's ``GridSearchCV`` in less time: a setting's graphs are
    built once, for all its folds.

    Parameters
    ----------
    estimator : Pipeline, optional
        It reads texts, and ends in a classifier. By default
        :class:`~ngraph.NGramGraphTransformer` as ``graphs`` and
        :class:`~ngraph.CentroidGraphClassifier` as ``clf``.
    param_grid : dict or list of dict, optional
        As in ``GridSearchCV``. A parameter of the first step may go without the step's name, and
        combinations with ``lmax < lmin`` are left out. By default the short list of
        :class:`~ngraph.SignalToNoiseSelector`, and the pipeline's own setting.
    scoring : str, callable, list or dict, optional
        As in ``GridSearchCV``; by default accuracy. Where graphs are shared, a callable gets the
        steps after the first, and the test texts' graphs.
    cv : int, splitter or iterable of splits, default=3
    refit : bool or str, default=True
        Fit the best setting on all the texts. With several metrics, name the one that decides;
        with ``False`` the first does.
    n_jobs : int, optional
        Threads; -1 for one per core. The result does not depend on it.
    verbose : bool, default=False
        Show progress bars.
    random_state : int or None, default=0
        Draws the sample that the short list is made from.

    Attributes
    ----------
    cv_results_ : dict
        A row for each setting: ``params``, ``param_<name>``, ``split<k>_test_score``,
        ``mean_test_score``, ``std_test_score`` and ``rank_test_score``. Several metrics put their
        names in place of ``score``. A setting that cannot be fitted scores NaN, with a warning.
    best_params_ : dict
    best_score_ : float
        Its mean over the folds. As the best of several, it flatters a little.
    best_index_ : int
        Its row; of equals, the first.
    best_estimator_ : Pipeline
        With ``refit``, fitted on all the texts.
    classes_ : ndarray of shape (n_classes,)
        With ``refit``.
    n_splits_ : int
    selector_ : SignalToNoiseSelector or None
        Without a ``param_grid``, the one that made the short list.

    See Also
    --------
    score_settings : The scores alone, for a list of settings.

    Examples
    --------
    >>> texts = ["the ferry is late", "butter and flour", "a late ferry", "flour, then butter"]
    >>> search = GraphGridSearchCV(param_grid={"lmin": [3, 4], "dwin": [1, 2]}, cv=2)
    >>> search.fit(texts, ["sea", "food", "sea", "food"]).best_params_
    {'dwin': 1, 'lmin': 3}
    >>> search.predict(["more butter"]).tolist()
    ['food']
    """

    best_estimator_: Pipeline

    def __init__(
        self,
        estimator: Pipeline | None = None,
        param_grid: Grid | None = None,
        *,
        scoring: Scoring = None,
        cv: Splitter = 3,
        refit: bool | str = True,
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: RandomState = 0,
    ):
        self.estimator = estimator
        self.param_grid = param_grid
        self.scoring = scoring
        self.cv = cv
        self.refit = refit
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    @fit_method
    def fit(self, X: Documents, y: Labels, groups: ArrayLike | None = None) -> Self:
        """Cross-validate every setting, and fit the best on all the texts.

        Parameters
        ----------
        X : iterable of str
            Texts, or other documents that the analyzer reads.
        y : array-like of shape (n_texts,) or (n_texts, n_labels)
            The labels, as the classifier takes them.
        groups : array-like of shape (n_texts,), optional
            For a ``cv`` that keeps groups together, such as ``GroupKFold``.

        Returns
        -------
        self
        """
        pipeline = self._pipeline()
        texts = _read_texts(X, pipeline)
        self.selector_: SignalToNoiseSelector | None = None
        if self.param_grid is None:
            self.selector_ = fit_selector(pipeline, texts, self.random_state)
            settings = starting_settings(pipeline, self.selector_)
            params = [with_step_name(setting, pipeline) for setting in settings]
        else:
            params = _expand(self.param_grid, pipeline)
        candidates = [with_step_name(each, pipeline) for each in params]
        scores = score_candidates(
            pipeline, candidates, texts, y, groups, self.cv, self.scoring, self.n_jobs
        )
        self._set_results(params, scores)
        self._is_multilabel_ = bool(read_label_sets(y, len(texts)))
        if self.refit:
            best = clone(configure(pipeline, candidates[self.best_index_]))
            self.best_estimator_ = best.fit(texts, y)
        return self

    @available_if(_best_has("predict"))  # type: ignore[untyped-decorator]
    def predict(self, X: Documents) -> Array:
        """Classify texts with ``best_estimator_``.

        Parameters
        ----------
        X : iterable of str

        Returns
        -------
        ndarray of shape (n_texts,)
            With several labels a text, a 0/1 matrix whose columns are ``classes_``.
        """
        return self._ask_best("predict", X)

    @available_if(_best_has("predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Documents) -> Array:
        """The probabilities of ``best_estimator_``, if it gives any.

        Parameters
        ----------
        X : iterable of str

        Returns
        -------
        ndarray of shape (n_texts, n_classes)
        """
        return self._ask_best("predict_proba", X)

    @available_if(_best_has("decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Documents) -> Array:
        """The decision values of ``best_estimator_``.

        Parameters
        ----------
        X : iterable of str

        Returns
        -------
        ndarray of shape (n_texts, n_classes), or (n_texts,) for two classes
        """
        return self._ask_best("decision_function", X)

    @available_if(_best_has("score"))  # type: ignore[untyped-decorator]
    def score(self, X: Documents, y: Labels, sample_weight: ArrayLike | None = None) -> float:
        """Score ``best_estimator_`` by the metric that chose it.

        Parameters
        ----------
        X, y
            As in :meth:`fit`.
        sample_weight : array-like of shape (n_texts,), optional

        Returns
        -------
        float
        """
        self._require_fitted()
        best, texts = self.best_estimator_, _read_texts(X, self.best_estimator_)
        if self._is_multilabel_:
            y = index_label_sets(self.classes_, y, len(texts), ignore_new=True).toarray()
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        scoring = self.scoring
        if isinstance(scoring, Mapping | list | tuple):
            name = str(self.refit)
            scoring = scoring[name] if isinstance(scoring, Mapping) else name
        return float(read_scorer(best, scoring)(best, texts, y, **weights))

    @property
    def classes_(self) -> Array:  # type: ignore[override]
        return np.asarray(self.best_estimator_.classes_)

    def _ask_best(self, method: str, X: Documents) -> Array:
        self._require_fitted()
        answer: Array = getattr(self.best_estimator_, method)(X)
        return answer

    def _pipeline(self) -> Pipeline:
        return default_pipeline(n_jobs=self.n_jobs) if self.estimator is None else self.estimator

    def _check_params(self) -> None:
        pipeline = self._pipeline()
        if not isinstance(pipeline, Pipeline) or not is_classifier(pipeline):
            raise InputError(
                "`estimator` must be a Pipeline that reads texts and ends in a classifier, such as "
                f"make_pipeline(NGramGraphTransformer(), ...), got {pipeline!r}."
            )
        if self.param_grid is None and not _makes_graphs(pipeline):
            raise InputError(
                "Give a `param_grid`. The short list needs a pipeline that starts with "
                "NGramGraphTransformer or CharWordGraphTransformer."
            )
        read_scorer(pipeline, self.scoring)
        if not isinstance(self.scoring, Mapping | list | tuple):
            check_flag("refit", self.refit)
        elif self.refit is not False:
            check_choice("refit", self.refit, list(self.scoring), "with several metrics")

    def _set_results(self, params: list[dict[str, Any]], scores: dict[str, Array]) -> None:
        results: dict[str, Any] = _parameter_columns(params) | {"params": params}
        for metric, by_fold in scores.items():
            means = by_fold.mean(axis=1)
            results |= {f"split{k}_test_{metric}": fold for k, fold in enumerate(by_fold.T)}
            results[f"mean_test_{metric}"] = means
            results[f"std_test_{metric}"] = by_fold.std(axis=1)
            ranks = rankdata(np.where(np.isnan(means), np.inf, -means), "min")
            results[f"rank_test_{metric}"] = ranks.astype(np.int32)
        self.cv_results_ = results
        self.n_splits_ = by_fold.shape[1]
        deciding = self.refit if isinstance(self.refit, str) else next(iter(scores))
        self.best_index_ = best_row(scores[deciding])
        self.best_params_ = params[self.best_index_]
        self.best_score_ = float(results[f"mean_test_{deciding}"][self.best_index_])

    def _export_state(self) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in _SAVED if hasattr(self, name)}
        # A file holds no masked array, and these follow from "params".
        results = {k: v for k, v in self.cv_results_.items() if not k.startswith("param_")}
        return state | {"cv_results_": results}

    def _import_state(self, state: dict[str, Any]) -> None:
        for name in _SAVED if self.refit else _SAVED[:-1]:
            setattr(self, name, state[name])
        self.cv_results_ = _parameter_columns(self.cv_results_["params"]) | self.cv_results_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


def _makes_graphs(pipeline: Pipeline) -> bool:
    return isinstance(pipeline[0], NGramGraphTransformer | CharWordGraphTransformer)


def _read_texts(X: Any, pipeline: Pipeline) -> Any:
    """What can be read more than once. A table stays as it is for a step that takes one."""
    if _makes_graphs(pipeline):
        return check_documents(X, pipeline[0].analyzer)
    return X if hasattr(X, "shape") else as_list(X)


def _expand(grid: Grid, pipeline: Pipeline) -> list[dict[str, Any]]:
    try:
        every = list(ParameterGrid(grid))
    except (TypeError, ValueError) as error:
        raise InputError(f"`param_grid` must give a list for each parameter: {error}") from None

    own = pipeline.get_params()

    def is_backwards(params: Candidate) -> bool:
        named = own | with_step_name(params, pipeline)
        lmin, lmax = (named.get(f"{pipeline.steps[0][0]}__{name}") for name in ("lmin", "lmax"))
        return isinstance(lmin, Integral) and isinstance(lmax, Integral) and lmax < lmin

    return [params for params in every if not is_backwards(params)] or every


def _parameter_columns(params: list[dict[str, Any]]) -> dict[str, Any]:
    """A masked array for each parameter, which hides the rows that do not set it."""
    columns = {}
    for name in dict.fromkeys(chain.from_iterable(params)):
        given = [each[name] for each in params if name in each]
        is_numeric = all(isinstance(value, Real) for value in given)
        dtype = np.array(given).dtype if is_numeric else object
        column = np.ma.masked_all(len(params), dtype)  # type: ignore[no-untyped-call, unused-ignore]
        column[[name in each for each in params]] = np.fromiter(given, column.dtype)
        columns[f"param_{name}"] = column
    return columns
