"""How well a metric agrees with people, and how sure one can be of a score.

Arguments are flat: ``scores[i]`` and ``human[i]`` belong to the summary that ``systems[i]`` wrote
for ``documents[i]``. A system may lack some documents. ``exclude`` names systems to leave out,
usually the human summarisers. A correlation that is undefined is NaN.
"""

# scipy.stats is imported where it is used: that takes longer than most evaluations do.

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from .exceptions import InputError
from .utils.arrays import Array, number_as_seen, offsets_of
from .utils.checks import check_choice, check_fraction, check_integer

Method = Literal["pearson", "spearman", "kendall"]
Labels = Iterable[Hashable]
Seed = int | np.random.Generator | np.random.RandomState | None
METHODS = get_args(Method)
_BATCH_CELLS = 1 << 22
_MAX_PAIRED_COLUMNS = 128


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
    scores: ArrayLike,
    human: ArrayLike,
    systems: Labels,
    *,
    method: Method = "kendall",
    exclude: Labels = (),
) -> float:
    """The correlation between the systems' mean scores and their mean human scores.

    Parameters
    ----------
    scores, human : array-like of shape (n_summaries,)
        The score of each summary by the metric, and by people.
    systems : array-like of shape (n_summaries,)
        Who wrote each summary.
    method : {"kendall", "pearson", "spearman"}, default="kendall"
        Kendall's is tau-b.
    exclude : iterable, optional
        Systems to leave out.

    Returns
    -------
    float

    Examples
    --------
    >>> system_level([0.1, 0.2, 0.3, 0.4, 0.9, 0.5], [1, 2, 2, 3, 5, 4], list("aabbcc"))
    1.0
    """
    rated = _Rated.check(scores, human, systems, systems, exclude)
    return float(_between_systems(rated, np.unique(rated.documents)[None], method)[0])


def summary_level(
    scores: ArrayLike,
    human: ArrayLike,
    documents: Labels,
    *,
    method: Method = "kendall",
    systems: Labels | None = None,
    exclude: Labels = (),
) -> float:
    """The mean, over the documents where it is defined, of the correlation within each.

    Parameters
    ----------
    scores, human : array-like of shape (n_summaries,)
        The score of each summary by the metric, and by people.
    documents : array-like of shape (n_summaries,)
        What each summary is of.
    method : {"kendall", "pearson", "spearman"}, default="kendall"
        Kendall's is tau-b.
    systems : array-like of shape (n_summaries,), optional
        Needed only for ``exclude``.
    exclude : iterable, optional
        Systems to leave out.

    Returns
    -------
    float

    Examples
    --------
    >>> summary_level([0.1, 0.2, 0.3, 0.4, 0.9, 0.5], [1, 2, 3, 2, 4, 4], [1, 1, 2, 2, 3, 3])
    0.0
    """
    values = _within_documents(_Rated.check(scores, human, systems, documents, exclude), method)
    return float(values.mean()) if len(values) else np.nan


def correlation_interval(
    scores: ArrayLike,
    human: ArrayLike,
    systems: Labels,
    documents: Labels,
    *,
    level: Literal["summary", "system"] = "summary",
    method: Method = "kendall",
    exclude: Labels = (),
    confidence: float = 0.95,
    n_resamples: int = 1000,
    random_state: Seed = 0,
) -> Interval:
    """A correlation with its confidence interval, from a bootstrap over the documents.

    The interval says what these systems might give on other documents, not what others would.

    Parameters
    ----------
    scores, human : array-like of shape (n_summaries,)
        The score of each summary by the metric, and by people.
    systems, documents : array-like of shape (n_summaries,)
        Who wrote each summary, and of what.
    level : {"summary", "system"}, default="summary"
        Correlate as :func:`summary_level` or as :func:`system_level` does.
    method : {"kendall", "pearson", "spearman"}, default="kendall"
        Kendall's is tau-b.
    exclude : iterable, optional
        Systems to leave out.
    confidence : float, default=0.95
    n_resamples : int, default=1000
    random_state : int, Generator or None, default=0

    Returns
    -------
    Interval
    """
    check_choice("level", level, ("summary", "system"))
    rated = _Rated.check(scores, human, systems, documents, exclude)
    options = confidence, n_resamples, random_state
    if level == "summary":
        return _bootstrap(_within_documents(rated, method), _row_means, *options)
    correlate = partial(_between_systems, rated, method=method)
    return _bootstrap(np.unique(rated.documents), correlate, *options)


def mean_interval(
    scores: ArrayLike, *, confidence: float = 0.95, n_resamples: int = 1000, random_state: Seed = 0
) -> Interval:
    """One system's mean score, with a percentile bootstrap interval.

    Parameters
    ----------
    scores : array-like of shape (n_documents,)
    confidence : float, default=0.95
    n_resamples : int, default=1000
    random_state : int, Generator or None, default=0

    Returns
    -------
    Interval

    Examples
    --------
    >>> mean_interval([1, 2, 3, 4])
    Interval(estimate=2.5, low=1.5, high=3.5)
    """
    values = np.sort(_numbers("scores", scores))  # so that the order of the rows is immaterial
    return _bootstrap(values, _row_means, confidence, n_resamples, random_state)


def paired_test(
    first: ArrayLike,
    second: ArrayLike,
    *,
    alternative: Literal["two-sided", "less", "greater"] = "two-sided",
    n_resamples: int = 9999,
    random_state: Seed = 0,
) -> Difference:
    """A permutation test of whether two systems differ, exact for up to 13 documents.

    Parameters
    ----------
    first, second : array-like of shape (n_documents,)
        Their scores on the same documents, in one order.
    alternative : {"two-sided", "less", "greater"}, default="two-sided"
        ``"less"`` asks whether the first is worse, and ``"greater"`` whether it is better.
    n_resamples : int, default=9999
    random_state : int, Generator or None, default=0

    Returns
    -------
    Difference

    Examples
    --------
    >>> paired_test([3, 4, 5, 6, 7], [2, 2, 4, 5, 2], alternative="greater")
    Difference(difference=2.0, pvalue=0.03125)
    """
    from scipy import stats

    check_choice("alternative", alternative, ("two-sided", "less", "greater"))
    first, second = _numbers("first", first), _numbers("second", second)
    if len(first) != len(second) or len(first) < 2:
        raise InputError(
            "A paired test needs both systems' scores for the same two or more documents, "
            f"got {len(first)} and {len(second)} scores."
        )
    differences = first - second
    # The random draws must not depend on which system comes first, nor on the documents' order.
    sign = -1 if np.sort(differences).tolist() < np.sort(-differences).tolist() else 1
    mirrored = {"two-sided": "two-sided", "less": "greater", "greater": "less"}[alternative]
    result = stats.permutation_test(
        [np.sort(sign * differences)],
        np.mean,
        permutation_type="samples",
        vectorized=True,
        alternative=alternative if sign > 0 else mirrored,
        n_resamples=check_integer("n_resamples", n_resamples, 2),
        batch=_batch_rows(len(first)),
        rng=np.random.default_rng(random_state),
    )
    return Difference(float(np.sort(differences).mean()), float(result.pvalue))


def discriminative_power(
    scores: ArrayLike,
    human: ArrayLike,
    systems: Labels,
    documents: Labels,
    *,
    alpha: float = 0.05,
    exclude: Labels = (),
) -> Agreement:
    """Over all pairs of systems, how often the metric and the people reach the same verdict.

    A verdict is better, worse or neither, by a paired t-test on the documents that both have.

    Parameters
    ----------
    scores, human : array-like of shape (n_summaries,)
        The score of each summary by the metric, and by people.
    systems, documents : array-like of shape (n_summaries,)
        Who wrote each summary, and of what.
    alpha : float, default=0.05
        The significance level of each test.
    exclude : iterable, optional
        Systems to leave out.

    Returns
    -------
    Agreement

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
    def check(
        cls,
        scores: ArrayLike,
        human: ArrayLike,
        systems: Labels | None,
        documents: Labels,
        exclude: Labels,
    ) -> "_Rated":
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
            raise InputError(f"`exclude` names {min(map(repr, unknown))}, which `systems` lacks.")
        kept = [row for row, system in enumerate(systems) if system not in excluded]
        labels = (number_as_seen(names[row] for row in kept)[1] for names in (systems, documents))
        return cls(scores[kept], human[kept], *labels)

    def grid(self, values: Array) -> Array:
        """Systems x documents: the mean value, or NaN."""
        shape = self.systems.max(initial=-1) + 1, self.documents.max(initial=-1) + 1
        cells = self.systems * shape[1] + self.documents
        sums, counts = (np.bincount(cells, w, shape[0] * shape[1]) for w in (values, None))
        return np.reshape(sums / np.where(counts, counts, np.nan), shape)


def _numbers(name: str, values: ArrayLike) -> Array:
    numbers = np.asarray(values, np.float64)
    if numbers.ndim != 1:
        raise InputError(f"`{name}` must hold one number per summary, got shape {numbers.shape}.")
    if not (is_finite := np.isfinite(numbers)).all():
        raise InputError(f"`{name}` has no number at position {is_finite.argmin()}. Drop the row.")
    return numbers


def _rounded(values: Array, axis: int | None = None) -> Array:
    """Rescaled and rounded, since rounding noise would break ties between equal means."""
    largest = np.abs(values).max(axis, keepdims=True, initial=0)
    return np.round(values / np.where(largest, largest, 1), 12)


def _correlate(first: Array, second: Array, method: str) -> Array:
    """Row by row; NaN unless both sides vary."""
    varies = (np.ptp(_rounded(first), axis=1) > 0) & (np.ptp(_rounded(second), axis=1) > 0)
    values = np.full(len(varies), np.nan)
    if varies.any():
        values[varies] = _coefficients(first[varies], second[varies], method)
    return values


def _coefficients(first: Array, second: Array, method: str) -> Array:
    if method == "kendall":
        return _kendall(first, second)
    from scipy import stats

    if method == "spearman":
        first, second = stats.rankdata(first, axis=1), stats.rankdata(second, axis=1)
    return stats.pearsonr(first, second, axis=1).statistic


def _kendall(first: Array, second: Array) -> Array:
    """Tau-b row by row: the cosine of the two sides' signs over all pairs of columns.

    SciPy 1.15 takes one row a call, which only pays for long rows.
    """
    n_columns = first.shape[1]
    if n_columns > _MAX_PAIRED_COLUMNS:
        from scipy import stats

        pairs = zip(first, second, strict=True)
        return np.array([stats.kendalltau(*pair).statistic for pair in pairs])
    left, right = np.triu_indices(n_columns, 1)
    taus, step = [], _batch_rows(len(left))
    for start in range(0, len(first), step):
        blocks = first[start : start + step], second[start : start + step]
        ours, theirs = (np.sign(block[:, left] - block[:, right]) for block in blocks)
        untied = np.count_nonzero(ours, axis=1) * np.count_nonzero(theirs, axis=1)
        taus.append((ours * theirs).sum(axis=1) / np.sqrt(untied))
    return np.concatenate(taus)


def _between_systems(rated: _Rated, drawn: Array, method: str) -> Array:
    """The correlation of the systems' means for each row of drawn documents."""
    check_choice("method", method, METHODS)
    values = np.full(len(drawn), np.nan)
    if not len(rated.scores):
        return values
    cells = np.arange(len(drawn))[:, None] * drawn.shape[1] + drawn
    times = np.bincount(cells.ravel(), minlength=drawn.size).reshape(drawn.shape)
    counts, *sums = (
        times @ csr_array((each, (rated.documents, rated.systems)))
        for each in (np.ones(len(rated.scores)), rated.scores, rated.human)
    )
    # A draw may leave a system without a summary. Draws with as many systems go together.
    n_systems = np.count_nonzero(counts, axis=1)
    for size in np.unique(n_systems):
        is_used = (n_systems == size)[:, None] & (counts > 0)
        means = ((each[is_used] / counts[is_used]).reshape(-1, size) for each in sums)
        first, second = (_rounded(each, axis=1) for each in means)
        values[n_systems == size] = _correlate(first, second, method)
    return values


def _within_documents(rated: _Rated, method: str) -> Array:
    """The correlations that are defined, sorted."""
    check_choice("method", method, METHODS)
    order, sizes = np.argsort(rated.documents, kind="stable"), np.bincount(rated.documents)
    values = [np.empty(0)]
    for size in np.unique(sizes):
        rows = order[offsets_of(sizes)[:-1][sizes == size, None] + np.arange(size)]
        values.append(_correlate(rated.scores[rows], rated.human[rows], method))
    found = np.concatenate(values)
    return np.sort(found[~np.isnan(found)])


def _verdicts(grid: Array, alpha: float) -> Array:
    """For each pair of rows: 1 if the first is significantly higher, -1 if lower, else 0."""
    from scipy import stats

    verdicts = [np.empty(0)]
    for row in range(len(grid) - 1):
        differences = grid[row] - grid[row + 1 :]
        counts = np.isfinite(differences).sum(axis=1)
        means = np.nansum(differences, axis=1) / np.maximum(counts, 1)
        freedom = np.maximum(counts - 1, 1)
        variances = np.nansum((differences - means[:, None]) ** 2, axis=1) / freedom
        # Compared without dividing, as a constant difference has no variance.
        margins = stats.t.isf(alpha / 2, freedom) * np.sqrt(variances / (freedom + 1))
        verdicts.append(np.sign(means) * ((np.abs(means) > margins) & (counts > 1)))
    return np.concatenate(verdicts)


def _batch_rows(n_columns: int) -> int:
    return max(_BATCH_CELLS // n_columns, 1)


def _row_means(table: Array) -> Array:
    return table.mean(axis=1)


def _bootstrap(
    values: Array,
    statistic: Callable[[Array], Array],
    confidence: float,
    n_resamples: int,
    random_state: Seed,
) -> Interval:
    """The percentile bootstrap of a statistic of each row. Resamples without one are skipped."""
    tail = (1 - check_fraction("confidence", confidence)) / 2
    n_resamples, size = check_integer("n_resamples", n_resamples, 2), len(values)
    rng = np.random.default_rng(random_state)
    estimate = float(statistic(values[None])[0]) if size else np.nan
    if size < 2 or np.isnan(estimate):
        return Interval(estimate, np.nan, np.nan)
    step = _batch_rows(size)
    shapes = ((min(step, n_resamples - start), size) for start in range(0, n_resamples, step))
    found = np.concatenate([statistic(values[rng.integers(size, size=each)]) for each in shapes])
    found = found[~np.isnan(found)]
    low, high = np.quantile(found, [tail, 1 - tail]) if len(found) else (np.nan, np.nan)
    return Interval(estimate, float(low), float(high))
