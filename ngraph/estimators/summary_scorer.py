"""A scikit-learn scorer, for tuning a summariser by the evaluator's scores."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..params import check_choice
from ..text.documents import as_list
from .evaluator import SUMMARY_METRICS, SummaryEvaluator


def summary_scorer(metric: str = "autosummeng", **params: Any) -> Callable[..., float]:
    """Return a ``scoring=`` argument: the mean ``metric`` of a summariser's summaries.

    The summariser is a :class:`~ngraph.GraphSummarizer`, or any estimator whose ``predict(X)``
    gives a summary per row. ``y[i]`` holds the references of row i. ``params`` go to
    :class:`~ngraph.SummaryEvaluator`.

    Examples
    --------
    >>> from ngraph import GraphSummarizer
    >>> summary_scorer()(GraphSummarizer(), [["The ferry sank."]], [["The ferry sank."]])
    1.0
    """
    check_choice("metric", metric, SUMMARY_METRICS)
    return partial(_mean_score, SummaryEvaluator(metric, **params).fit())


def _mean_score(evaluator: SummaryEvaluator, summarizer: Any, X: Any, y: Any) -> float:
    if hasattr(summarizer, "predict"):
        summaries = summarizer.predict(X)
    else:
        rows = ([row] if isinstance(row, str) else row for row in as_list(X))
        summaries = [summarizer.summarize(documents).text for documents in rows]
    (scores,) = evaluator.evaluate(summaries, y).values()
    return float(scores.mean())
