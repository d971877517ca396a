"""From summaries, references and settings to a table of scores."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY
from typing import Any, Literal, get_args

import numpy as np

from .. import __version__
from ..exceptions import ShortTextWarning
from ..params import GraphArguments, GraphParams, with_init
from ..utils.arrays import Array
from ..utils.checks import check_choice, check_flag, check_verbose
from ..utils.terminal import warn_user
from . import graphf
from .coverage import Coverage
from .metrics import SummaryMetrics
from .rows import SummaryRows

Metric = Literal[
    "autosummeng", "memog", "npower", "precision", "recall", "f1", "f2", "graphf",
    "graphf_precision", "graphf_recall", "hpg",
]  # fmt: skip
SUMMARY_METRICS: tuple[str, ...] = get_args(Metric)
# What `metrics=None` stands for. Saved evaluators rely on it, so it never changes.
_FIRST_METRICS = ("autosummeng", "memog", "npower", "precision", "recall", "f1", "f2")
DEFAULT_METRICS = (*_FIRST_METRICS, "graphf")


@with_init
class Evaluator(GraphArguments):
    """All of :class:`~ngraph.SummaryEvaluator` that needs no scikit-learn, a slow import."""

    metrics: Metric | Sequence[str] | None = DEFAULT_METRICS
    _: KW_ONLY
    sequential: bool = False
    jackknife: bool = False
    n_jobs: int | None = None
    verbose: bool = False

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
        rows = SummaryRows.from_columns(summaries, references)
        return self._scores(rows, metric_names(self.metrics))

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
        >>> from ngraph import SummaryEvaluator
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

        It lists what bears on ``metrics``. The fixed settings of ``graphf`` stand in brackets.

        Returns
        -------
        str
        """
        names, settings = metric_names(self.metrics), vars(GraphParams.of(self)) | self._options()
        del settings["inner_ranks"]  # evaluators do not offer it, and saved baselines lack it
        if set(names) <= set(graphf.METRICS):
            settings = {name: each for name, each in settings.items() if name not in graphf.IGNORED}
        spelled = {
            name: getattr(value, "__qualname__", type(value).__name__) if callable(value) else value
            for name, value in settings.items()
            if value is not None and value is not False
        }
        parts = [name if value is True else f"{name}:{value}" for name, value in spelled.items()]
        fixed = [graphf.SIGNATURE] if set(names) & set(graphf.METRICS) else []
        return "|".join([*fixed, *parts, f"version:{__version__}"])

    def _ignored_by(self, metric: str) -> str:
        """The graph parameters that were set although this metric ignores them, for a message."""
        given, usual = vars(self), vars(GraphArguments())
        changed = [name for name in graphf.SHAPING if given[name] != usual[name]]
        return ", ".join(f"`{name}`" for name in changed) if metric in graphf.METRICS else ""

    def _options(self) -> dict[str, bool]:
        return {name: check_flag(name, getattr(self, name)) for name in ("sequential", "jackknife")}

    def _scores(self, rows: SummaryRows, names: list[str]) -> dict[str, Array]:
        params, options = GraphParams.of(self), self._options()
        verbose = check_verbose(self.verbose)
        if not len(rows):
            return {name: np.empty(0) for name in names}

        def work(batch: SummaryRows) -> dict[str, Array]:
            metrics = SummaryMetrics(batch, params, **options)
            # On graphf's own graphs, even one letter has an edge.
            is_graphf = set(names) <= set(graphf.METRICS)
            is_short = np.zeros(len(batch)) if is_graphf else metrics.has_short_text()
            return metrics.scores(names) | {"is_short": is_short}

        scores = rows.map_batches(work, self.n_jobs, verbose)
        if len(short := np.flatnonzero(scores.pop("is_short"))):
            warn_user(
                f"{len(short)} of {len(rows)} summaries, or their references, are too short for "
                f"an edge (the first is at position {short[0]}): such a pair scores 0, except "
                f"by graphf. An edge needs more than `lmin={params.lmin}` symbols; lower `lmin` "
                "or set `pad=True`.",
                ShortTextWarning,
            )
        return scores


def metric_names(metrics: Metric | Sequence[str] | None) -> list[str]:
    """The distinct names that the parameter ``metrics`` stands for."""
    if metrics is None:
        return list(_FIRST_METRICS)
    is_list = isinstance(metrics, Iterable) and not isinstance(metrics, str)
    names: list[Any] = list(metrics) if is_list else [metrics]
    for name in names or [names]:
        check_choice("metrics", name, SUMMARY_METRICS, "or a list of those")
    return list(dict.fromkeys(names))
