"""The base classes of the estimators.

All that an estimator learns lives in attributes that end in an underscore, private ones too.
Their presence makes it fitted, and :func:`fit_method` clears them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import InputTags, Tags
from sklearn.utils.validation import check_is_fitted

from ..exceptions import InputError
from ..graphs import GraphSet
from ..matrix import Attachment, GraphMatrix, attach
from ..utils.arrays import Array
from ..utils.checks import NONE, VERBOSE, Constraints, Rule, check_params, integer
from ..utils.parallel import check_n_jobs
from ..utils.progress import showing_progress
from ..utils.tables import keeps_row_index
from .inputs import Labels, project_graphs, read_classes

Method = TypeVar("Method", bound=Callable[..., Any])

_INPUT_TAGS = {
    "matrix": {"sparse": True, "positive_only": True},  # graphs, or any non-negative matrix
    "graphs": {"sparse": True, "positive_only": True, "two_d_array": False},
    "texts": {"string": True, "two_d_array": False},
    "series": {"allow_nan": True, "three_d_array": True},
    "objects": {"two_d_array": False},
}
_RANDOM_STATE = Rule(
    "a RandomState", lambda x: x is np.random or isinstance(x, np.random.RandomState)
)
_SHARED_CONSTRAINTS = {
    "verbose": VERBOSE,
    "random_state": integer(0, 2**32 - 1) | _RANDOM_STATE | NONE,
}


def fit_method(method: Method) -> Method:
    """Mark a method that learns from scratch.

    The parameters are checked first. If that or the method fails, the estimator is left
    unfitted, so that an old model can never answer under new parameters or on new columns.
    """

    @wraps(method)
    def fit(self: "Estimator", *args: Any, **kwargs: Any) -> Any:
        self._forget()
        try:
            check_n_jobs(getattr(self, "n_jobs", None))
            check_params(self, _SHARED_CONSTRAINTS)
            self._check_params()
            with showing_progress(getattr(self, "verbose", False)):
                return method(self, *args, **kwargs)
        except BaseException:
            self._forget()
            raise

    return cast(Method, fit)


def _is_learned(name: str) -> bool:
    return name.endswith("_") and not name.startswith("__")


class Estimator(BaseEstimator):
    """What all estimators share: fitted state, checks of parameters, tags and saving."""

    _takes: ClassVar[str] = "texts"  # a key of _INPUT_TAGS
    _saved: ClassVar[tuple[str, ...]] = ()  # these names are part of the file format
    _constraints: ClassVar[Constraints] = {}

    def _check_params(self) -> None:
        """Raise an InputError for a bad parameter. Extend it for rules between parameters."""
        check_params(self, self._constraints)

    def _learned_names(self) -> list[str]:
        return list(filter(_is_learned, vars(self)))

    def _forget(self) -> None:
        for name in self._learned_names():
            delattr(self, name)

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():  # scikit-learn's check takes as long as a short text
            check_is_fitted(self)

    def _export_state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._saved}

    def _import_state(self, state: dict[str, Any]) -> None:
        for name in self._saved:
            setattr(self, name, state[name])

    def __sklearn_is_fitted__(self) -> bool:
        return isinstance(self, Stateless) or any(map(_is_learned, reversed(vars(self))))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = InputTags(**_INPUT_TAGS[self._takes])
        tags.requires_fit = not isinstance(self, Stateless)
        return tags


class Stateless(Estimator):
    """An estimator that works without ``fit``."""

    @fit_method
    def fit(self, X: object = None, y: object = None) -> Self:
        """Check the parameters. There is nothing to learn.

        Parameters
        ----------
        X, y : ignored

        Returns
        -------
        self
        """
        return self


class Classifier(ClassifierMixin, Estimator):
    """An estimator that predicts one of ``classes_``."""

    classes_: Array

    def _check_classes(self, classes: Labels | None) -> Array:
        """The sorted classes for ``partial_fit``, which must not change after the first call."""
        known: Array | None = getattr(self, "classes_", None)
        if known is not None and (classes is None or np.array_equal(np.asarray(classes), known)):
            return known
        if classes is None:
            raise InputError("`classes` must be passed on the first call to partial_fit.")
        checked, _ = read_classes(self, classes, None)
        if known is not None and not np.array_equal(checked, known):
            raise InputError(f"`classes={checked.tolist()}` differs from {known.tolist()} before.")
        return checked

    def _labels_of(self, decisions: Array) -> Array:
        """The classes that the result of ``decision_function`` stands for."""
        best = (decisions > 0).astype(int) if decisions.ndim == 1 else decisions.argmax(axis=1)
        return self.classes_.take(best)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # A graph's edges count, hardly their weights, so a few dense columns tell little.
        tags.classifier_tags.poor_score = self._takes == "matrix"
        return tags


class GraphStep(TransformerMixin, Estimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """A transformer whose result, graphs or sequences, cannot be a data frame."""

    def __init_subclass__(cls, **kwargs: Any):
        super().__init_subclass__(auto_wrap_output_keys=None, **kwargs)
        keeps_row_index(cls)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Change nothing, so that a pipeline can ask its later steps for data frames.

        Parameters
        ----------
        transform : ignored

        Returns
        -------
        self
        """
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        keeps_dtype = self._takes == "matrix"
        tags.transformer_tags.preserves_dtype = ["float64", "float32"] if keeps_dtype else []
        return tags


class ProximityTransformer(GraphStep, ABC):
    """Gives the same kind of matrix as :class:`~ngraph.NGramGraphTransformer`."""

    _takes = "objects"

    @abstractmethod
    def _build(self, X: Iterable[object], *, fitting: bool) -> GraphSet: ...

    def fit(self, X: Iterable[object], y: object = None) -> Self:
        """Learn the edges of X.

        Parameters
        ----------
        X : iterable
            The logs or grids.
        y : ignored

        Returns
        -------
        self
        """
        self.fit_transform(X)
        return self

    @fit_method
    def fit_transform(self, X: Iterable[object], y: object = None) -> GraphMatrix:
        """Learn the edges of X and return its graphs, reading X once.

        Parameters
        ----------
        X : iterable
            The logs or grids.
        y : ignored

        Returns
        -------
        csr_array of shape (n_samples, n_edges)
        """
        graphs = self._build(X, fitting=True)
        if not len(graphs):
            raise InputError("Cannot fit on nothing. A generator can be read only once.")
        self.vocabulary_ = graphs.vocabulary
        attachment = Attachment.complete(graphs.vocabulary, len(graphs))
        return attach(graphs.matrix.astype(np.float32), attachment)

    def transform(self, X: Iterable[object]) -> GraphMatrix:
        """Return the graphs of X on the fitted columns.

        Parameters
        ----------
        X : iterable
            The logs or grids.

        Returns
        -------
        csr_array of shape (n_samples, n_edges)
        """
        self._require_fitted()
        matrix, attachment = project_graphs(self._build(X, fitting=False), self.vocabulary_)
        return attach(matrix.astype(np.float32), attachment)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Name each column by its edge.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str, shape (n_edges,)
        """
        self._require_fitted()
        return self.vocabulary_.edge_names()
