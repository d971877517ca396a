"""How well a metric agrees with people, and how sure one can be of a score.

Arguments are flat: ``scores[i]`` and ``human[i]`` belong to the summary that ``systems[i]`` wrote
for ``documents[i]``. A system may lack some documents. ``exclude`` names systems to leave out,
usually the human summarisers. A correlation that is undefined is NaN.
"""

import warnings
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from .exceptions import InputError
from .utils.arrays import Array, offsets_of
from .utils.checks import check_choice, check_fraction, check_integer

METHODS = ("pearson", "spearman", "kendall")
_BATCH_CELLS = 1 << 22


class Interval(NamedTuple):
    """An estimate and its confidence interval, whose ends are NaN if there is only one value."""

    estimate: float
    low: float
    high: float


class Difference(NamedTuple):
    """The mean of the first scores less that of the second, and the test's p-value."""

    difference: float
    pvalue: float


class Agreement(NamedTuple):
    """Counts of pairs of systems. ``opposite`` are the disagreements with contrary winners."""

    agree: int
    disagree: int
    opposite: int


def system_level(
    scores: Any, human: Any, systems: Any, *, method: str = "kendall", exclude: Any = ()
) -> float:
    """The correlation between the systems' mean scores and their mean human scores.

    ``method`` is ``"pearson"``, ``"spearman"`` or ``"kendall"`` (tau-b).

    Examples
    --------
    >>> system_level([0.1, 0.2, 0.3, 0.4, 0.9, 0.5], [1, 2, 2, 3, 5, 4], list("aabbcc"))
    1.0
    """
    rated = _Rated.check(scores, human, systems, systems, exclude)
    return _between_systems(rated, np.ones(len(rated.scores)), method)


def summary_level(
    scores: Any,
    human: Any,
    documents: Any,
    *,
    method: str = "kendall",
    systems: Any = None,
    exclude: Any = (),
) -> float:
    """The mean, over the documents where it is defined, of the correlation within each.

    Examples
    --------
    >>> summary_level([0.1, 0.2, 0.3, 0.4, 0.9, 0.5], [1, 2, 3, 2, 4, 4], [1, 1, 2, 2, 3, 3])
    0.0
    """
    values = _within_documents(_Rated.check(scores, human, systems, documents, exclude), method)
    return float(values.mean()) if len(values) else np.nan


def correlation_interval(
    scores: Any,
    human: Any,
    systems: Any,
    documents: Any,
    *,
    level: str = "summary",
    method: str = "kendall",
    exclude: Any = (),
    confidence: float = 0.95,
    n_resamples: int = 1000,
    random_state: Any = 0,
) -> Interval:
    """A ``"summary"`` or ``"system"`` level correlation, with a bootstrap over the documents.

    The interval says what these systems might give on other documents, not what others would.
    """
    check_choice("level", level, ("summary", "system"))
    rated = _Rated.check(scores, human, systems, documents, exclude)
    options = confidence, n_resamples, random_state
    if level == "summary":
        return _bootstrap(_within_documents(rated, method), np.mean, *options)

    def correlate(drawn: Array) -> float:
        times = np.bincount(drawn, minlength=len(drawn))
        return _between_systems(rated, times[rated.documents], method)

    def along(drawn: Array, axis: int) -> Any:
        return np.apply_along_axis(correlate, axis, drawn.astype(np.int64))

    return _bootstrap(np.unique(rated.documents), along, *options)


def mean_interval(
    scores: Any, *, confidence: float = 0.95, n_resamples: int = 1000, random_state: Any = 0
) -> Interval:
    """One system's mean score, with a percentile bootstrap interval.

    Examples
    --------
    >>> mean_interval([1, 2, 3, 4])
    Interval(estimate=2.5, low=1.5, high=3.5)
    """
    values = np.sort(_numbers("scores", scores))  # so that the order of the rows is immaterial
    return _bootstrap(values, np.mean, confidence, n_resamples, random_state)


def paired_test(
    first: Any,
    second: Any,
    *,
    alternative: str = "two-sided",
    n_resamples: int = 9999,
    random_state: Any = 0,
) -> Difference:
    """Test whether two systems differ, given their scores on the same documents in one order.

    A permutation test, exact for up to 13 documents. With ``alternative="less"`` it asks whether
    the first is worse, and with ``"greater"`` whether it is better.

    Examples
    --------
    >>> paired_test([3, 4, 5, 6, 7], [2, 2, 4, 5, 2], alternative="greater")
    Difference(difference=2.0, pvalue=0.03125)
    """
    check_choice("alternative", alternative, ("two-sided", "less", "greater"))
    first, second = _numbers("first", first), _numbers("second", second)
    if len(first) != len(second) or len(first) < 2:
        raise InputError(
            "A paired test needs both systems' scores for the same two or more documents, "
            f"got {len(first)} and {len(second)} scores."
        )
    result = stats.permutation_test(
        [np.sort(first - second)],
        np.mean,
        permutation_type="samples",
        vectorized=True,
        alternative=alternative,
        **_resampling(len(first), n_resamples, random_state),
    )
    return Difference(float(result.statistic), float(result.pvalue))


def discriminative_power(
    scores: Any, human: Any, systems: Any, documents: Any, *, alpha: float = 0.05, exclude: Any = ()
) -> Agreement:
    """Over all pairs of systems, how often the metric and the people reach the same verdict.

    A verdict is better, worse or neither, by a paired t-test on the documents that both have.

    Examples
    --------
    >>> scores, human = [0.1, 0.2, 0.1, 0.5, 0.7, 0.6], [1, 2, 1, 4, 5, 5]
    >>> discriminative_power(scores, human, list("aaabbb"), [1, 2, 3, 1, 2, 3])
    Agreement(agree=1, disagree=0, opposite=0)
    """
    alpha = check_fraction("alpha", alpha)
    rated = _Rated.check(scores, human, systems, documents, exclude)
    ours, theirs = (_verdicts(rated.grid(values), alpha) for values in (rated.scores, rated.human))
    counts = ours == theirs, ours != theirs, ours * theirs < 0
    return Agreement(*(int(each.sum()) for each in counts))


class _Rated(NamedTuple):
    """Checked rows, with the systems and the documents numbered from 0."""

    scores: Array
    human: Array
    systems: Array
    documents: Array

    @classmethod
    def check(cls, scores: Any, human: Any, systems: Any, documents: Any, exclude: Any) -> "_Rated":
        scores, human = _numbers("scores", scores), _numbers("human", human)
        documents = list(documents)
        systems = [None] * len(documents) if systems is None else list(systems)
        if len({len(scores), len(human), len(systems), len(documents)}) > 1:
            raise InputError(
                f"Expected one of each for every summary, got {len(scores)} scores, {len(human)} "
                f"human scores, {len(systems)} systems and {len(documents)} documents."
            )
        excluded = {exclude} if isinstance(exclude, str) else set(exclude)
        if unknown := excluded - set(systems):
            raise InputError(f"Cannot exclude {min(map(repr, unknown))}: systems has no such name.")
        kept = [row for row, system in enumerate(systems) if system not in excluded]
        labels = (_number(map(names.__getitem__, kept)) for names in (systems, documents))
        return cls(scores[kept], human[kept], *labels)

    def grid(self, values: Array) -> Array:
        """Systems x documents: the mean value, or NaN."""
        shape = self.systems.max(initial=-1) + 1, self.documents.max(initial=-1) + 1
        cells = self.systems * shape[1] + self.documents
        sums, counts = (np.bincount(cells, w, shape[0] * shape[1]) for w in (values, None))
        return np.reshape(sums / np.where(counts, counts, np.nan), shape)


def _numbers(name: str, values: Any) -> Array:
    numbers = np.asarray(values, np.float64)
    if numbers.ndim != 1:
        raise InputError(f"{name} must hold one number per summary, got shape {numbers.shape}.")
    if not (is_finite := np.isfinite(numbers)).all():
        raise InputError(f"{name} has no number at position {is_finite.argmin()}. Drop that row.")
    return numbers


def _number(labels: Iterable[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int64)


def _settled(values: Array) -> Array:
    """Rescaled and without rounding noise, which would break ties between equal means."""
    return np.asarray(np.round(values / (np.abs(values).max(initial=0) or 1), 12))


def _correlate(first: Array, second: Array, method: str) -> Array:
    """Line by line, for those lines on which both sides vary."""
    varies = (np.ptp(_settled(first), axis=1) > 0) & (np.ptp(_settled(second), axis=1) > 0)
    first, second = first[varies], second[varies]
    if method == "kendall" or not varies.any():
        pairs = zip(first, second, strict=True)
        return np.array([stats.kendalltau(*pair).statistic for pair in pairs])
    if method == "spearman":
        first, second = stats.rankdata(first, axis=1), stats.rankdata(second, axis=1)
    return np.asarray(stats.pearsonr(first, second, axis=1).statistic)


def _between_systems(rated: _Rated, row_weights: Array, method: str) -> float:
    check_choice("method", method, METHODS)
    counts = np.bincount(rated.systems, row_weights)
    first, second = (
        _settled(np.bincount(rated.systems, row_weights * values)[counts > 0] / counts[counts > 0])
        for values in (rated.scores, rated.human)
    )
    values = _correlate(first[None], second[None], method) if len(first) else first
    return float(values[0]) if len(values) else np.nan


def _within_documents(rated: _Rated, method: str) -> Array:
    """The correlations that are defined, sorted."""
    check_choice("method", method, METHODS)
    order, sizes = np.argsort(rated.documents, kind="stable"), np.bincount(rated.documents)
    values = [np.empty(0)]
    for size in np.unique(sizes):
        rows = order[offsets_of(sizes)[:-1][sizes == size, None] + np.arange(size)]
        values.append(_correlate(rated.scores[rows], rated.human[rows], method))
    return np.sort(np.concatenate(values))


def _verdicts(grid: Array, alpha: float) -> Array:
    """For each pair of lines: 1 if the first is significantly higher, -1 if lower, else 0."""
    verdicts = [np.empty(0)]
    for line in range(len(grid) - 1):
        differences = grid[line] - grid[line + 1 :]
        counts = np.isfinite(differences).sum(axis=1)
        means = np.nansum(differences, axis=1) / np.maximum(counts, 1)
        freedom = np.maximum(counts - 1, 1)
        variances = np.nansum((differences - means[:, None]) ** 2, axis=1) / freedom
        # Compared without dividing, as a constant difference has no variance.
        margins = stats.t.isf(alpha / 2, freedom) * np.sqrt(variances / (freedom + 1))
        verdicts.append(np.sign(means) * ((np.abs(means) > margins) & (counts > 1)))
    return np.concatenate(verdicts)


def _resampling(n_values: int, n_resamples: int, random_state: Any) -> dict[str, Any]:
    return {
        "n_resamples": check_integer("n_resamples", n_resamples, 2),
        "batch": max(_BATCH_CELLS // max(n_values, 1), 1),
        "rng": np.random.default_rng(random_state),
    }


def _bootstrap(
    values: Array,
    statistic: Callable[..., Any],
    confidence: float,
    n_resamples: int,
    random_state: Any,
) -> Interval:
    tail = (1 - check_fraction("confidence", confidence)) / 2
    options = _resampling(len(values), n_resamples, random_state)
    estimate = float(statistic(values, axis=-1)) if len(values) else np.nan
    if len(values) < 2 or np.isnan(estimate):
        return Interval(estimate, np.nan, np.nan)
    with warnings.catch_warnings():  # about resamples with no correlation, which are skipped below
        warnings.simplefilter("ignore", RuntimeWarning)
        result = stats.bootstrap(
            [values], statistic, vectorized=True, method="percentile", **options
        )
        low, high = np.nanquantile(result.bootstrap_distribution, [tail, 1 - tail])
    return Interval(estimate, float(low), float(high))
