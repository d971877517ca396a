"""TrainedSummaryEvaluator: graph scores combined as human scores suggest."""

from dataclasses import KW_ONLY
from functools import partial
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.linear_model import Ridge

from ..evaluation.features import learn_rarities, measure
from ..evaluation.rows import SummaryRows, check_human_scores, ranking_score
from ..exceptions import InputError
from ..params import GraphArguments, GraphParams, with_init
from ..rarity import Rarity
from ..utils.arrays import Array
from ..utils.checks import POSITIVE, check_verbose
from .base import Estimator, fit_method
from .inputs import Rows

# What a difference between documents counts for, beside one between a document's summaries.
_BETWEEN_DOCUMENTS = 0.03


@with_init
class TrainedSummaryEvaluator(GraphArguments, RegressorMixin, Estimator):
    """Learn from human scores to rate single summaries.

    Rows are ``(summary, references)`` or, better, ``(summary, references, source)``; rows with
    equal references are one document. A ridge regression combines the graph scores with the
    coverage of rare edges, sentence-by-sentence scores, repetition, copying and length. It is
    fitted to the differences among the summaries of a document. A prediction depends on its own
    row alone.

    Parameters
    ----------
    alpha : float, default=0.1
        The ridge penalty per training row, on standardised features.
    lmin, lmax, dwin, window, analyzer, pad
        Of the graphs behind the scores of :class:`~ngraph.SummaryEvaluator`. The other features
        have graphs of their own.
    lowercase : bool, default=True
    strip_accents, preprocessor
        As in :class:`~ngraph.NGramGraphTransformer`, for all features.
    n_jobs : int, optional
        Threads; -1 for one per core. The result does not depend on it.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    features_ : list of str
    coef_ : ndarray of shape (n_features,)
    intercept_ : float
    bounds_ : ndarray of shape (2, n_features)
        The least and the greatest value of each feature in training. Others are clipped to them.
    uses_sources_ : bool
        Whether the training rows had sources. If so, every later row needs one.
    rarities_ : dict
        How rare each edge was among the training documents.

    Examples
    --------
    >>> reference = ["A storm closed the harbour on Monday."]
    >>> rows = [("A storm closed the harbour.", reference), ("Monday was a day.", reference)]
    >>> evaluator = TrainedSummaryEvaluator().fit(rows, [5, 1])
    >>> evaluator.predict(rows).round().tolist()
    [5.0, 1.0]
    """

    _saved = ("features_", "coef_", "intercept_", "bounds_", "uses_sources_", "rarities_")
    _constraints: ClassVar = {"alpha": POSITIVE}

    alpha: float = 0.1
    _: KW_ONLY
    lowercase: bool = True
    n_jobs: int | None = None
    verbose: bool = False

    @fit_method
    def fit(self, X: Rows, y: ArrayLike) -> Self:
        """Learn from the rows X and their human scores y.

        Parameters
        ----------
        X : iterable of tuples, or data frame
            Rows of (summary, references) or (summary, references, source).
        y : array-like of shape (n_rows,)
            The human scores.

        Returns
        -------
        self
        """
        rows = SummaryRows.from_rows(X, with_sources=True)
        human = check_human_scores(y, len(rows))
        if len(np.unique(human)) < 2:
            raise InputError("Training needs at least two summaries with different human scores.")
        rarities = learn_rarities(rows, GraphParams.of(self))
        self.features_, features = self._measure(rows, rarities)
        self.rarities_ = {name: rarity._asdict() for name, rarity in rarities.items()}
        self.uses_sources_ = rows.sources is not None
        self.bounds_ = np.stack([features.min(axis=0), features.max(axis=0)])

        centred = _centre(np.column_stack([features, human]), rows.documents())
        spread = centred[:, :-1].std(axis=0)
        spread[spread < 1e-9] = np.inf  # constant but for rounding
        ridge = Ridge(self.alpha * len(rows), fit_intercept=False)
        self.coef_: Array = ridge.fit(centred[:, :-1] / spread, centred[:, -1]).coef_ / spread
        self.intercept_ = float(human.mean() - features.mean(axis=0) @ self.coef_)
        return self

    def predict(self, X: Rows) -> Array:
        """Return a score for each row, on the scale of the human scores.

        Parameters
        ----------
        X : iterable of tuples, or data frame
            Rows of (summary, references) or (summary, references, source).

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        return self._predict(self._rows(X))

    def score(self, X: Rows, y: ArrayLike) -> float:
        """Kendall's tau with the human scores y within each document, averaged. Not R².

        Parameters
        ----------
        X : iterable of tuples, or data frame
            Rows of (summary, references) or (summary, references, source).
        y : array-like of shape (n_rows,)
            The human scores.

        Returns
        -------
        float
        """
        rows = self._rows(X)
        return ranking_score(self._predict(rows), y, rows)

    def _rows(self, X: Rows) -> SummaryRows:
        self._require_fitted()
        rows = SummaryRows.from_rows(X, with_sources=self.uses_sources_)
        if self.uses_sources_ and len(rows) and rows.sources is None:
            raise InputError(
                "This evaluator was trained with sources, so each row must be "
                "(summary, references, source). Give them, or train without."
            )
        return rows

    def _predict(self, rows: SummaryRows) -> Array:
        if not len(rows):
            return np.empty(0)
        rarities = {name: Rarity(**fields) for name, fields in self.rarities_.items()}
        names, features = self._measure(rows, rarities)
        if names != self.features_:
            raise InputError("This model has the features of another version. Train it again.")
        # Not a matrix product, whose rounding varies with the number of rows.
        terms = np.clip(features, *self.bounds_) * self.coef_
        return terms.cumsum(axis=1)[:, -1] + self.intercept_

    def _measure(self, rows: SummaryRows, rarities: dict[str, Rarity]) -> tuple[list[str], Array]:
        work = partial(measure, params=GraphParams.of(self), rarities=rarities)
        features = rows.map_batches(work, self.n_jobs, check_verbose(self.verbose))
        return list(features), np.column_stack(list(features.values()))


def _centre(values: Array, documents: Array) -> Array:
    """Take out nearly all of each document's mean; the rest serves where documents have one row."""
    sums = np.zeros((documents.max() + 1, values.shape[1]))
    np.add.at(sums, documents, values)
    means = (sums / np.bincount(documents)[:, None])[documents]
    return values - means + _BETWEEN_DOCUMENTS * (means - values.mean(axis=0))
