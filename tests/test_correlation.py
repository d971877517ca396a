"""Agreement with human scores."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from ngraph import correlation

STATISTICS = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}


@pytest.fixture
def rated():
    """Six systems on twenty documents, shuffled, with some rows missing and many ties."""
    rng = np.random.default_rng(0)
    systems, documents = np.divmod(rng.permutation(120)[:110], 20)
    human = np.rint(systems / 3 + rng.normal(size=110))
    human[documents == 0] = 1
    return human + rng.normal(size=110) - 2 * (systems == 4), human, systems, documents


@pytest.mark.parametrize("method", STATISTICS)
@pytest.mark.parametrize("exclude", [[], [4]])
def test_both_levels_agree_with_plain_loops(rated, method, exclude):
    scores, human, systems, documents = (each[~np.isin(rated[2], exclude)] for each in rated)
    statistic, options = STATISTICS[method], {"method": method, "exclude": exclude}
    means = [[each[systems == s].mean() for s in set(systems)] for each in (scores, human)]
    assert correlation.system_level(*rated[:3], **options) == pytest.approx(statistic(*means)[0])
    within = [
        statistic(scores[documents == d], human[documents == d])[0]
        for d in set(documents)
        if np.ptp(human[documents == d])
    ]
    found = correlation.summary_level(*rated[:2], rated[3], systems=rated[2], **options)
    assert found == pytest.approx(np.mean(within))


def test_equal_means_tie_despite_rounding():
    human = [0.1, 0.2, 0.3, 0.0, 1, 1]
    found = correlation.system_level([1, 1, 2, 2, 3, 3], human, list("aabbcc"))
    assert found == pytest.approx(2 / 6**0.5)


def test_undefined_is_nan():
    assert np.isnan(correlation.system_level([1, 2], [1, 2], ["a", "a"]))
    assert np.isnan(correlation.system_level([], [], []))
    assert np.isnan(correlation.summary_level([1, 1], [1, 2], [0, 0], method="pearson"))
    assert np.isnan(correlation.correlation_interval([], [], [], [])).all()
    assert np.isnan(correlation.mean_interval([0.5])[1:]).all()


def test_discriminative_power_agrees_with_paired_t_tests(rated):
    scores, human, systems, documents = rated

    def verdict(values, *pair):
        a, b = (dict(zip(documents[systems == s], values[systems == s], strict=True)) for s in pair)
        test = stats.ttest_rel(*zip(*((a[d], b[d]) for d in a.keys() & b.keys()), strict=True))
        return np.sign(test.statistic) * (test.pvalue < 0.05)

    both = [(verdict(scores, *p), verdict(human, *p)) for p in combinations(range(6), 2)]
    agree = sum(a == b for a, b in both)
    assert 0 < agree < 15
    opposite = sum(a * b < 0 for a, b in both)
    assert correlation.discriminative_power(*rated) == (agree, 15 - agree, opposite)
    constant = [1, 1, 2, 2], [2, 2, 1, 1], list("aabb"), [0, 1, 0, 1]
    assert correlation.discriminative_power(*constant) == (0, 1, 1)


def test_a_mean_interval_is_seeded_and_as_wide_as_theory_says():
    values = np.random.default_rng(0).normal(size=400)
    interval = correlation.mean_interval(values)
    assert interval.high - interval.low == pytest.approx(2 * 1.96 / 20, rel=0.1)
    assert interval == correlation.mean_interval(values[::-1])
    assert interval != correlation.mean_interval(values, random_state=1)
    assert correlation.mean_interval(values, confidence=0.5).high < interval.high
    assert correlation.mean_interval([2, 2, 2]) == (2, 2, 2)


def test_correlation_intervals_surround_the_estimates(rated):
    estimates = {
        "system": correlation.system_level(*rated[:3]),
        "summary": correlation.summary_level(*rated[:2], rated[3]),
    }
    for level, estimate in estimates.items():
        interval = correlation.correlation_interval(*rated, level=level, n_resamples=100)
        assert interval.low < interval.estimate == estimate < interval.high


def test_the_paired_test_sees_a_small_steady_gain():
    base = np.random.default_rng(0).random(30)
    assert correlation.paired_test(base + 0.01, base).pvalue < 0.001
    assert correlation.paired_test(base + 0.01, base, alternative="less").pvalue == 1
    assert correlation.paired_test(base, base) == (0, 1)
    assert correlation.paired_test([2, 3, 4], [1, 1, 1]) == (2, 0.25)


@pytest.mark.parametrize(
    ("asked", "mirrored"), [("two-sided", "two-sided"), ("less", "greater"), ("greater", "less")]
)
def test_the_paired_test_does_not_depend_on_which_system_is_first(asked, mirrored):
    first, second = np.random.default_rng(0).random((2, 30))
    difference, pvalue = correlation.paired_test(first, second, alternative=asked)
    swapped = correlation.paired_test(second, first, alternative=mirrored)
    assert swapped == (pytest.approx(-difference), pvalue)
    expected = stats.ttest_rel(first, second, alternative=asked).pvalue
    assert pvalue == pytest.approx(expected, abs=0.03)
    tied = [4, 0, 3, 1, 4, 0, 0, -2, -4, -3, 1, -2, 2, -4, 0], [0] * 15
    assert correlation.paired_test(*tied, alternative=asked) == correlation.paired_test(
        *tied[::-1], alternative=mirrored
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: correlation.system_level([1, 2], [1], "ab"), "2 scores, 1 human"),
        (lambda: correlation.system_level([1, 2], [1, None], "ab"), "position 1"),
        (
            lambda: correlation.system_level([1, 2], [1, 2], "ab", exclude="c"),
            "`exclude` names 'c'",
        ),
        (lambda: correlation.summary_level([1], [1], "a", method="tau"), "'kendall'"),
        (lambda: correlation.paired_test([1, 2], [1]), "2 and 1"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("size", [2, 3, 16, 200])
def test_kendall_of_all_documents_at_once_equals_scipys_of_each(size):
    scores, human = np.random.default_rng(size).integers(0, 4, (2, 30, size))
    each = [stats.kendalltau(*pair).statistic for pair in zip(scores, human, strict=True)]
    found = correlation.summary_level(scores.ravel(), human.ravel(), np.repeat(range(30), size))
    assert found == pytest.approx(np.nanmean(each))


@pytest.mark.parametrize("method", STATISTICS)
def test_resampling_all_at_once_equals_scipys_bootstrap_of_each(rated, method):
    """So few rows that some draws lack a system."""
    scores, human, systems, documents = (column[:18] for column in rated)

    def correlate(drawn):
        rows = np.concatenate([np.flatnonzero(documents == each) for each in drawn])
        return correlation.system_level(scores[rows], human[rows], systems[rows], method=method)

    options = {"n_resamples": 50, "method": "percentile", "rng": np.random.default_rng(0)}
    expected = stats.bootstrap([list(dict.fromkeys(documents))], correlate, **options)
    found = correlation.correlation_interval(
        scores, human, systems, documents, level="system", method=method, n_resamples=50
    )
    assert found[1:] == pytest.approx(tuple(expected.confidence_interval))
