"""SummaryEvaluator: scores for summaries against their references."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Literal, Unpack, get_args

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin

from .. import __version__
from ..evaluation.coverage import Coverage
from ..evaluation.metrics import SummaryMetrics
from ..evaluation.rows import SummaryRows, ranking_score
from ..exceptions import ShortTextWarning
from ..params import Analyzer, GraphOptions, GraphParams, Preprocessor, Window
from ..text.documents import as_list
from ..utils.arrays import Array
from ..utils.checks import check_choice, check_flag
from .base import Stateless
from .inputs import Rows

Metric = Literal[
    "autosummeng", "memog", "npower", "precision", "recall", "f1", "f2", "graphf", "hpg"
]
SUMMARY_METRICS: tuple[str, ...] = get_args(Metric)
# What `metrics=None` stands for. Saved evaluators rely on it, so it never changes.
_FIRST_METRICS = ("autosummeng", "memog", "npower", "precision", "recall", "f1", "f2")
DEFAULT_METRICS = (*_FIRST_METRICS, "graphf")


class SummaryEvaluator(TransformerMixin, Stateless):
    """Score summaries against references, in any language. Needs no ``fit``.

    A summary's scores depend on it and its references alone. As a transformer it takes rows of
    ``(summary, references)``; a third item, the source, is allowed and not used.

    Parameters
    ----------
    metrics : str, list of str or None
        By default all but ``hpg``, in this order; ``None`` leaves out ``graphf`` too. The first
        is the one that :meth:`score` uses.

        - ``autosummeng``: the mean ``value`` against each reference.
        - ``memog``: ``value`` against the references' centroid.
        - ``npower``: the published blend of those two, from 0.059 to 0.888.
        - ``precision``, ``recall``: means over the references. ``recall`` rewards copying the
          source, so never read it without ``precision``.
        - ``f1``, ``f2``: of those two means.
        - ``graphf``, the one to report: an F-score with β = 1.5, on graphs of its own that ignore
          case and spacing. Of the graph parameters it heeds only ``strip_accents`` and, with
          the ``char`` or ``word`` analyzer, ``preprocessor``.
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

    def __init__(
        self,
        metrics: Metric | Sequence[str] | None = DEFAULT_METRICS,
        *,
        lmin: int = 3,
        lmax: int | None = None,
        dwin: int = 3,
        window: Window = "symmetric",
        analyzer: Analyzer = "char",
        lowercase: bool = False,
        strip_accents: bool = False,
        preprocessor: Preprocessor = None,
        pad: bool = False,
        sequential: bool = False,
        jackknife: bool = False,
        n_jobs: int | None = None,
    ):
        self.metrics = metrics
        self.lmin = lmin
        self.lmax = lmax
        self.dwin = dwin
        self.window = window
        self.analyzer = analyzer
        self.lowercase = lowercase
        self.strip_accents = strip_accents
        self.preprocessor = preprocessor
        self.pad = pad
        self.sequential = sequential
        self.jackknife = jackknife
        self.n_jobs = n_jobs

    def evaluate(
        self, summaries: Iterable[str], references: Iterable[str | Iterable[str]]
    ) -> dict[str, Array]:
        """Score each summary against its references.

        Parameters
        ----------
        summaries : iterable of str
        references : iterable
            For each summary, the list of its references, or its only one.

        Returns
        -------
        dict
            From each metric to an array of shape (n_summaries,).
        """
        names = self._metric_names()
        table = self._table(SummaryRows.from_columns(summaries, references), names)
        return dict(zip(names, table.T.copy(), strict=True))

    def explain(self, summary: str, references: str | Iterable[str]) -> Coverage:
        """Highlight what one summary covers of each of its references.

        Parameters
        ----------
        summary : str
        references : str or iterable of str

        Returns
        -------
        Coverage
            It prints as highlighted text.

        Examples
        --------
        >>> SummaryEvaluator().explain("the ferry sank", "Today the ferry left")
        Summary
        [the ferry ]sank
        <BLANKLINE>
        Reference 1 (recall 0.38, precision 0.60)
        Today [the ferry ]left
        """
        return Coverage.of(SummaryRows.from_columns([summary], [references]), GraphParams.of(self))

    def signature(self) -> str:
        """The settings and the version. Report it with the scores: others compare only if equal.

        Returns
        -------
        str
        """
        settings = vars(GraphParams.of(self)) | self._options()
        spelled = {
            name: getattr(value, "__qualname__", type(value).__name__) if callable(value) else value
            for name, value in settings.items()
            if value is not None and value is not False
        }
        parts = [name if value is True else f"{name}:{value}" for name, value in spelled.items()]
        return "|".join([*parts, f"version:{__version__}"])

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
        return self._table(SummaryRows.from_rows(X), self._metric_names())

    def score(self, X: Rows, y: ArrayLike) -> float:
        """Kendall's tau between the first metric and the human scores y, at summary level.

        That is, within each document and then averaged. Rows with equal references are one
        document, so cross-validate with ``GroupKFold``.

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
        rows = SummaryRows.from_rows(X)
        return ranking_score(self._table(rows, self._metric_names()[:1])[:, 0], y, rows)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Name each column by its metric.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str, shape (n_metrics,)
        """
        return np.array(self._metric_names(), object)

    def _check_params(self) -> None:
        self._table(SummaryRows.from_rows([]), self._metric_names())

    def _metric_names(self) -> list[str]:
        if self.metrics is None:
            return list(_FIRST_METRICS)
        is_list = isinstance(self.metrics, Iterable) and not isinstance(self.metrics, str)
        names: list[Any] = list(self.metrics) if is_list else [self.metrics]
        for name in names or [names]:
            check_choice("metrics", name, SUMMARY_METRICS, "or a list of those")
        return list(dict.fromkeys(names))

    def _options(self) -> dict[str, bool]:
        return {name: check_flag(name, getattr(self, name)) for name in ("sequential", "jackknife")}

    def _table(self, rows: SummaryRows, names: list[str]) -> Array:
        params, options = GraphParams.of(self), self._options()
        if not len(rows):
            return np.empty((0, len(names)))

        def work(batch: SummaryRows) -> Array:
            metrics = SummaryMetrics(batch, params, **options)
            # On graphf's own graphs, even one letter has an edge.
            is_short = np.zeros(len(batch)) if names == ["graphf"] else metrics.has_short_text()
            return np.column_stack([metrics.table(names), is_short])

        table = rows.map_batches(work, self.n_jobs)
        if len(short := np.flatnonzero(table[:, -1])):
            warnings.warn(
                f"{len(short)} of {len(rows)} summaries, or their references, are too short for "
                f"an edge (the first is at position {short[0]}): such a pair scores 0, except "
                f"by graphf. An edge needs more than `lmin={params.lmin}` symbols; lower `lmin` "
                "or set `pad=True`.",
                ShortTextWarning,
                stacklevel=3,
            )
        return table[:, :-1]


class EvaluatorOptions(GraphOptions, total=False):
    sequential: bool
    jackknife: bool
    n_jobs: int | None


def summary_scorer(
    metric: Metric = "autosummeng", **params: Unpack[EvaluatorOptions]
) -> Callable[..., float]:
    """Make a ``scoring=`` argument: the mean ``metric`` of a summariser's summaries.

    The summariser is a :class:`~ngraph.GraphSummarizer`, or any estimator whose ``predict(X)``
    gives a summary per row.

    Parameters
    ----------
    metric : str, default="autosummeng"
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
    return partial(_mean_score, SummaryEvaluator(metric, **params).fit())


def _mean_score(evaluator: SummaryEvaluator, summarizer: Any, X: Any, y: Any) -> float:
    if hasattr(summarizer, "predict"):
        summaries = summarizer.predict(X)
    else:
        rows = ([row] if isinstance(row, str) else row for row in as_list(X))
        summaries = [summarizer.summarize(documents).text for documents in rows]
    (scores,) = evaluator.evaluate(summaries, y).values()
    return float(scores.mean())
