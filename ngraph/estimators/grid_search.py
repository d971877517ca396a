"""GraphGridSearchCV: scikit-learn's grid search, with a short list of graph parameters."""

import copy
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
from joblib import parallel_config
from sklearn import get_config
from sklearn.base import BaseEstimator, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV, ParameterGrid
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import process_routing

from ..exceptions import InputError
from ..text.documents import as_list, check_documents
from ..utils.arrays import Array
from .base import Estimator, fit_method
from .centroid import CentroidGraphClassifier
from .inputs import Documents, Labels, RandomState, read_targets
from .shared_graphs import GRAPH_TRANSFORMERS, SharedGraphs, configured, sharing_graphs
from .short_list import fit_selector, starting_settings
from .transformer import NGramGraphTransformer

Params = dict[str, Any]
Grid = Mapping[str, Any] | Sequence[Mapping[str, Any]]
Metric = str | Callable[..., Any]
Scoring = Metric | Sequence[str] | Mapping[str, Metric] | None

# Which of these a search has depends on ``refit``.
_SAVED_IF_PRESENT = "best_index_", "best_params_", "best_score_", "refit_time_", "feature_names_in_"


class GraphGridSearchCV(GridSearchCV, Estimator):
    """Choose the graph parameters of a text classifier by cross-validation, and fit the best.

    This is scikit-learn's ``GridSearchCV``, with the same scores, attributes and methods. It needs
    no grid, takes graph parameters by their bare names, and builds a setting's graphs once for all
    its folds.

    Parameters
    ----------
    estimator : estimator, optional
        By default a pipeline of :class:`~ngraph.NGramGraphTransformer` as ``graphs`` and
        :class:`~ngraph.CentroidGraphClassifier` as ``clf``.
    param_grid : dict or list of dict, optional
        As in ``GridSearchCV``. A bare name such as ``dwin`` is a parameter of the pipeline's first
        step, or else of every graph transformer inside it. Combinations with ``lmax < lmin`` are
        left out. By default the pipeline's own setting and the short list of
        :class:`~ngraph.SignalToNoiseSelector`.
    scoring, refit, pre_dispatch, error_score, return_train_score
        As in ``GridSearchCV``.
    cv : int, splitter or iterable of splits, default=3
    n_jobs : int, optional
        Threads; -1 for one per core. The result does not depend on it.
    verbose : bool or int, default=False
        As in ``GridSearchCV``. Settings that share their graphs also show a progress bar.
    random_state : int or None, default=0
        Draws the sample that the short list is made from.

    Attributes
    ----------
    cv_results_, best_params_, best_score_, best_index_, best_estimator_
        As in ``GridSearchCV``, like all its other attributes. Parameters have the names that the
        grid gave them.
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

    cv_results_: dict[str, Any]

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        param_grid: Grid | None = None,
        *,
        scoring: Scoring = None,
        cv: Any = 3,
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        n_jobs: int | None = None,
        verbose: int = False,
        pre_dispatch: int | str = "2*n_jobs",
        error_score: float | Literal["raise"] = np.nan,
        return_train_score: bool = False,
        random_state: RandomState = 0,
    ):
        self.estimator = estimator
        self.param_grid = param_grid
        self.scoring = scoring
        self.cv = cv
        self.refit = refit
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.pre_dispatch = pre_dispatch
        self.error_score = error_score
        self.return_train_score = return_train_score
        self.random_state = random_state

    # GridSearchCV takes its tags, methods and routing from ``estimator``, also before ``fit``.
    # So the attribute gives the default pipeline, and only ``get_params`` gives None.
    @property
    def estimator(self) -> Any:
        """The estimator that is tuned."""
        if (given := self.__dict__["estimator"]) is not None:
            return given
        graphs = NGramGraphTransformer(n_jobs=self.n_jobs)
        return Pipeline([("graphs", graphs), ("clf", CentroidGraphClassifier(n_jobs=self.n_jobs))])

    @estimator.setter
    def estimator(self, estimator: Any) -> None:
        self.__dict__["estimator"] = estimator

    def get_params(self, deep: bool = True) -> Params:
        """The parameters as they were given.

        Parameters
        ----------
        deep : bool, default=True
            Also those of ``estimator``, if one was given.

        Returns
        -------
        dict
        """
        given = self.__dict__["estimator"]
        return dict(super().get_params(deep and given is not None), estimator=given)

    @fit_method
    def fit(self, X: Documents, y: Labels | None = None, **params: Any) -> Self:
        """Cross-validate every setting, and fit the best on all the texts.

        Parameters
        ----------
        X : iterable of str
            Texts, or whatever else the estimator takes.
        y : array-like of shape (n_texts,) or (n_texts, n_labels)
            The labels, as the classifier takes them.
        **params
            As in ``GridSearchCV``, such as ``groups`` or ``clf__sample_weight``.

        Returns
        -------
        self
        """
        X = X if hasattr(X, "shape") else as_list(X)
        try:
            label_sets = self._read_label_names(y) if is_classifier(self.estimator) else None
            self._is_multilabel_ = label_sets is not None
            self._search(self._list_settings(X), X, y if label_sets is None else label_sets, params)
        except ValueError as error:
            if self.error_score == "raise" or isinstance(error, InputError):
                raise
            # The error of a single fit became its score, so this one is about the arguments.
            raise InputError(str(error)) from error
        if self._is_multilabel_ and self.refit:  # so that ``classes_`` are names and not columns
            if get_config()["enable_metadata_routing"]:
                params = process_routing(self, "fit", **params).estimator.fit
            params.pop("groups", None)
            self.best_estimator_.fit(X, y, **params)
        return self

    def score(self, X: Documents, y: Labels | None = None, **params: Any) -> float:
        """Score ``best_estimator_`` by the metric that chose it.

        Parameters
        ----------
        X, y
            As in :meth:`fit`.
        **params
            ``sample_weight``, or with metadata routing what the scorer requests.

        Returns
        -------
        float
        """
        self._require_fitted()
        if self._is_multilabel_ and self.refit:
            y = read_targets(self, y, None).on(self.classes_, ignore_new=True).toarray()
        if params and self.refit and not get_config()["enable_metadata_routing"]:
            # GridSearchCV refuses sample weights here, which every classifier's ``score`` takes.
            scorer = self.scorer_[self.refit] if isinstance(self.scorer_, dict) else self.scorer_
            return float(scorer(self.best_estimator_, X, y, **params))
        return float(super().score(X, y, **params))

    def _check_params(self) -> None:
        if not hasattr(self.estimator, "fit"):
            raise InputError(f"`estimator` must have a fit method, got {self.estimator!r}.")
        if self.param_grid is None and not _starts_with_graphs(self.estimator):
            raise InputError(
                "Give a `param_grid`. The short list needs a pipeline that starts with "
                "NGramGraphTransformer or CharWordGraphTransformer."
            )

    def _read_label_names(self, y: Any) -> Array | None:
        """If y lists names for each text, the 0/1 matrix that splitters and scorers need."""
        if len(getattr(y, "shape", ())) == 2:
            return None
        labels = read_targets(self, y, None)  # or a missing label would only make every score NaN
        return labels.matrix.toarray().astype(int) if labels.multilabel else None

    def _list_settings(self, X: Any) -> list[Params]:
        estimator = self.estimator
        if self.param_grid is None:
            self.selector_: Any = fit_selector(estimator, X, self.random_state)
            listed = starting_settings(estimator, self.selector_)
            return [_with_full_names(estimator, setting) for setting in listed]
        self.selector_ = None
        try:
            every = list(ParameterGrid(self.param_grid))
        except (TypeError, ValueError) as error:
            raise InputError(f"`param_grid` must give a list for each parameter: {error}") from None
        # If none is left, they are all tried, so that the transformer says what is wrong.
        return [setting for setting in every if not _is_backwards(estimator, setting)] or every

    def _search(self, settings: list[Params], X: Any, y: Any, params: Params) -> None:
        """Run ``GridSearchCV.fit`` on a copy with the grid spelled out, and keep its results."""
        search = copy.copy(self)
        search.estimator = self.estimator
        if callable(refit := self.refit):
            search.refit = lambda results: refit(_with_settings(results, settings))
        candidates = [_with_full_names(search.estimator, setting) for setting in settings]
        # The grid may change what the first step reads, so a setting says what a text is.
        model = configured(search.estimator, next(iter(candidates), {}))
        texts = check_documents(X, model[0].analyzer) if _starts_with_graphs(model) else []
        with sharing_graphs(search, candidates, texts) as shared, parallel_config("threading"):
            search.param_grid = [{name: [value] for name, value in c.items()} for c in shared]
            GridSearchCV.fit(search, X, y, **params)
        self.__dict__.update({name: getattr(search, name) for name in search._learned_names()})
        self.cv_results_ = _with_settings(search.cv_results_, settings)
        if hasattr(self, "best_index_"):
            self.best_params_ = settings[self.best_index_]
        if self.refit and isinstance(self.best_estimator_, Pipeline):
            name, first = self.best_estimator_.steps[0]
            if isinstance(first, SharedGraphs):
                self.best_estimator_.steps[0] = name, first.transformer_

    @property
    def _saved(self) -> tuple[str, ...]:  # type: ignore[override]
        best = ["best_estimator_"] if self.refit else []
        return "selector_", "cv_results_", "n_splits_", "_is_multilabel_", *best

    def _export_state(self) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in _SAVED_IF_PRESENT if hasattr(self, name)}
        # A file holds no masked array, and these follow from "params".
        state["cv_results_"] = _without_parameter_columns(self.cv_results_)
        return super()._export_state() | state

    def _import_state(self, state: dict[str, Any]) -> None:
        super()._import_state(state)
        self.__dict__.update({name: state[name] for name in _SAVED_IF_PRESENT if name in state})
        self.cv_results_ = _with_settings(self.cv_results_, self.cv_results_["params"])
        # A file holds no code, so the scorers are made again from their names.
        scoring: Any = self.scoring
        self.multimetric_ = isinstance(scoring, dict | list | tuple)
        if self.multimetric_:
            metrics = scoring if isinstance(scoring, dict) else {name: name for name in scoring}
            self.scorer_ = {name: check_scoring(scoring=each) for name, each in metrics.items()}
        else:
            self.scorer_ = check_scoring(getattr(self, "best_estimator_", self.estimator), scoring)


def _starts_with_graphs(estimator: Any) -> bool:
    return isinstance(estimator, Pipeline) and isinstance(estimator[0], GRAPH_TRANSFORMERS)


def _with_full_names(estimator: Any, setting: Params) -> Params:
    """The setting as ``set_params`` takes it. A name that nothing has is left for it to refuse."""
    known = estimator.get_params()
    full = {name: value for name, value in setting.items() if "__" in name or name in known}
    known = configured(estimator, full).get_params()  # the setting may replace a step
    first = [estimator.steps[0][0]] if isinstance(estimator, Pipeline) else []
    transformers = [path for path, step in known.items() if isinstance(step, GRAPH_TRANSFORMERS)]

    def full_names(name: str, paths: list[str]) -> list[str]:
        return [f"{path}__{name}" for path in paths if f"{path}__{name}" in known]

    bare = {
        full_name: value
        for name, value in setting.items()
        if name not in full
        for full_name in full_names(name, first) or full_names(name, transformers) or [name]
    }
    return bare | full


def _is_backwards(estimator: Any, setting: Params) -> bool:
    """Whether the setting leaves the estimator, or some step, with ``lmax < lmin``."""
    params = configured(estimator, _with_full_names(estimator, setting)).get_params()
    paths = [name.removesuffix("lmin") for name in params if name.split("__")[-1] == "lmin"]
    ranges = [(params[f"{path}lmin"], params.get(f"{path}lmax")) for path in paths]
    return any(
        isinstance(lmin, Integral) and isinstance(lmax, Integral) and lmax < lmin
        for lmin, lmax in ranges
    )


def _without_parameter_columns(results: dict[str, Any]) -> dict[str, Any]:
    return {name: column for name, column in results.items() if not name.startswith("param_")}


def _with_settings(results: dict[str, Any], settings: list[Params]) -> dict[str, Any]:
    """``cv_results_`` with a masked column for each parameter, by the names in ``settings``."""
    columns = {}
    for name in dict.fromkeys(chain.from_iterable(settings)):
        given = [each[name] for each in settings if name in each]
        is_numeric = all(isinstance(value, Real) for value in given)
        dtype = np.array(given).dtype if is_numeric else object
        column = np.ma.masked_all(len(settings), dtype)  # type: ignore[no-untyped-call, unused-ignore]
        column[[name in each for each in settings]] = np.fromiter(given, column.dtype)
        columns[f"param_{name}"] = column
    return columns | _without_parameter_columns(results) | {"params": settings}
