"""SummaryEvaluator: scores for summaries against their references."""

from collections.abc import Callable
from functools import partial
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin

from ..evaluation.evaluator import DEFAULT_METRICS, SUMMARY_METRICS, Evaluator, Metric, metric_names
from ..evaluation.rows import SummaryRows, ranking_score
from ..params import GraphOptions
from ..text.documents import as_list
from ..utils.arrays import Array
from ..utils.checks import check_choice
from ..utils.terminal import warn_user
from .base import Stateless
from .inputs import Rows


class SummaryEvaluator(Evaluator, TransformerMixin, Stateless):
    """Score summaries against references, in any language. Needs no ``fit``.

    A summary's scores depend on it and its references alone. As a transformer it takes rows of
    ``(summary, references)``; a third item, the source, is allowed and not used.

    Parameters
    ----------
    metrics : str, list of str or None
        By default those from ``autosummeng`` to ``graphf``, in this order; ``None`` leaves out
        ``graphf``. :meth:`score` uses ``graphf`` by default, and otherwise the first.

        - ``autosummeng``: the mean ``value`` against each reference.
        - ``memog``: ``value`` against the references' centroid.
        - ``npower``: the published blend of those two, from 0.059 to 0.888.
        - ``precision``, ``recall``: means over the references. ``recall`` rewards copying the
          source, so never read it without ``precision``.
        - ``f1``, ``f2``: of those two means.
        - ``graphf``, the one to report: an F-score with β = 1.5, on graphs of its own that ignore
          case and spacing. Of the graph parameters it heeds only ``strip_accents`` and, with
          the ``char`` or ``word`` analyzer, ``preprocessor``.
        - ``graphf_precision``, ``graphf_recall``: the two means behind ``graphf``.
        - ``hpg``: the mean similarity of the hierarchical proximity graphs.
    lmin, lmax, dwin, window, analyzer, lowercase, strip_accents, preprocessor, pad
        As in :class:`~ngraph.NGramGraphTransformer`.
    sequential : bool, default=False
        Fold the references into the centroid one by one, as published.
    jackknife : bool, default=False
        Average over the sets of references that leave one out. A summary that equals one of its
        references is scored against the others only, so people can be graded beside systems.
        It changes nothing for a summary with one reference.
    n_jobs : int, optional
        Threads; -1 for one per core. The result does not depend on it.
    verbose : bool, default=False
        Show a progress bar.

    References
    ----------
    Giannakopoulos, G. (2010). Merging the Meaning: An N-gram Graph Approach. Text Analysis
    Conference.

    Examples
    --------
    >>> evaluator = SummaryEvaluator(["autosummeng", "precision", "recall"])
    >>> evaluator.evaluate(["abcde"], [["abcdef", "abcde"]])
    {'autosummeng': array([0.75]), 'precision': array([1.]), 'recall': array([0.75])}
    """

    def transform(self, X: Rows) -> Array:
        """Score each row.

        Parameters
        ----------
        X : iterable of tuples, or data frame
            Rows of (summary, references) or (summary, references, source).

        Returns
        -------
        ndarray of shape (n_rows, n_metrics)
        """
        scores = self._scores(SummaryRows.from_rows(X), metric_names(self.metrics))
        return np.column_stack(list(scores.values()))

    def score(self, X: Rows, y: ArrayLike) -> float:
        """Kendall's tau between one metric and the human scores y, at summary level.

        The metric is ``graphf``, or the first of ``metrics`` if those were chosen. Tau is taken
        within each document and then averaged. Rows with equal references are one document, so
        cross-validate with ``GroupKFold``.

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
        rows, names = SummaryRows.from_rows(X), metric_names(self.metrics)
        name = "graphf" if tuple(names) == DEFAULT_METRICS else names[0]
        _warn_if_ignored(self, name)
        return ranking_score(self._scores(rows, [name])[name], y, rows)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Name each column by its metric.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str, shape (n_metrics,)
        """
        return np.array(metric_names(self.metrics), object)

    def _check_params(self) -> None:
        self.evaluate([], [])


class EvaluatorOptions(GraphOptions, total=False):
    sequential: bool
    jackknife: bool
    n_jobs: int | None


def summary_scorer(
    metric: Metric = "graphf", **params: Unpack[EvaluatorOptions]
) -> Callable[..., float]:
    """Make a ``scoring=`` argument: the mean ``metric`` of a summariser's summaries.

    The summariser is a :class:`~ngraph.GraphSummarizer`, or any estimator whose ``predict(X)``
    gives a summary per row.

    Parameters
    ----------
    metric : str, default="graphf"
    **params
        For :class:`~ngraph.SummaryEvaluator`.

    Returns
    -------
    callable
        ``scorer(summarizer, X, y)``, where ``y[i]`` holds the references of row i.

    Examples
    --------
    >>> from ngraph import GraphSummarizer
    >>> summary_scorer()(GraphSummarizer(), [["The ferry sank."]], [["The ferry sank."]])
    1.0
    """
    check_choice("metric", metric, SUMMARY_METRICS)
    evaluator = SummaryEvaluator(metric, **params).fit()
    _warn_if_ignored(evaluator, metric)
    return partial(_mean_score, evaluator)


def _warn_if_ignored(evaluator: SummaryEvaluator, metric: str) -> None:
    """A search over such parameters would find only ties, and name its first setting the best."""
    if ignored := evaluator._ignored_by(metric):
        warn_user(
            f"The score is {metric}, which has graphs of its own and ignores {ignored}. "
            'Name another metric, such as "f2".',
            UserWarning,
        )


def _mean_score(evaluator: SummaryEvaluator, summarizer: Any, X: Any, y: Any) -> float:
    if hasattr(summarizer, "predict"):
        summaries = summarizer.predict(X)
    else:
        rows = ([row] if isinstance(row, str) else row for row in as_list(X))
        summaries = [summarizer.summarize(documents).text for documents in rows]
    (scores,) = evaluator.evaluate(summaries, y).values()
    return float(scores.mean())
