"""ProfileGraphDetector."""

import numpy as np
import pytest
from sklearn.base import is_outlier_detector
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score

import ngraph
from benchmarks.beyond_text import score_by_counts, simulate_user
from ngraph import GraphSet, ProfileGraphDetector, ops


def user(seed, n_visits):
    return simulate_user(np.random.default_rng(seed), n_visits)


def test_order_finds_impostors_where_counts_cannot():
    users = [user(seed, 50) for seed in range(6)]
    visits = [visit for each in users for visit in each[30:]]
    by_graph, by_counts = [], []
    for number, each in enumerate(users):
        is_own = np.arange(len(visits)) // 20 == number
        scores = ProfileGraphDetector().fit(each[:30]).score_samples(visits)
        by_graph.append(roc_auc_score(is_own, scores))
        by_counts.append(roc_auc_score(is_own, score_by_counts(each[:30], visits)))
    assert np.mean(by_graph) > 0.95
    assert np.mean(by_counts) == pytest.approx(0.5, abs=0.1)


def test_contamination_is_the_share_of_new_own_visits_flagged():
    visits = user(0, 800)
    detector = ProfileGraphDetector(contamination=0.2).fit(visits[:300])
    assert (detector.predict(visits[300:]) == -1).mean() == pytest.approx(0.2, abs=0.08)


def test_the_profile_is_a_fading_mean_of_shares():
    detector = ProfileGraphDetector(0.5, lmax=1, pad=False)
    detector.fit([list("aba"), list("ab"), list("cd")])
    assert detector.profile_.edges() == {
        (("a",), ("b",)): 0.375,
        (("b",), ("a",)): 0.125,
        (("c",), ("d",)): 0.5,
    }


def test_scores():
    detector = ProfileGraphDetector(lmax=1, pad=False).fit([list("aba")])
    scores = detector.score_samples([list("ab"), list("abz"), list("zz"), []])
    assert scores == pytest.approx(np.log([1.1, 0.11**0.5, 0.1, 0.1]))


def test_a_classic_measure_gives_the_published_update():
    visits = user(0, 6)
    graphs = GraphSet.from_texts(visits, lmin=1, lmax=2, dwin=1, analyzer="sequence", pad=True)
    detector = ProfileGraphDetector(0, measure="value", window="symmetric").fit(visits)
    expected = ops.centroid(graphs, sequential=True)
    assert detector.profile_.edges() == pytest.approx(expected.edges())
    assert detector.score_samples(visits) == pytest.approx(ngraph.similarity(graphs, expected))


def test_the_profile_follows_a_change_of_habits():
    old, new = user(0, 60), user(1, 80)
    detector = ProfileGraphDetector(0.1).fit(old[:40])
    assert (detector.predict(new[60:]) == -1).all()
    detector.partial_fit(new[:60])
    assert detector.score_samples(new[60:]).min() > detector.score_samples(old[40:]).max()


def test_batches_and_saving_change_nothing(tmp_path):
    visits = user(0, 30)
    whole, parts = ProfileGraphDetector().fit(visits), ProfileGraphDetector()
    for batch in (visits[:1], visits[1:2], [], visits[2:11], [[]], visits[11:]):
        ngraph.save_model(parts.partial_fit(batch), tmp_path / "model")
        parts = ngraph.load_model(tmp_path / "model")
    assert parts.profile_ == whole.profile_
    assert parts.decision_function(visits) == pytest.approx(whole.decision_function(visits))


def test_outlier_conventions():
    visits = [*user(0, 20), *user(1, 1), *user(0, 40)[20:]]
    detector = ProfileGraphDetector()
    with pytest.raises(NotFittedError):
        detector.predict(visits)
    assert is_outlier_detector(detector)
    assert detector.fit_predict(iter(visits))[20] == -1
    assert detector.score_samples(visits).argmin() == 20


def test_with_a_span_the_rhythm_counts():
    slow, fast = ([(pause * i, action) for i, action in enumerate("abcd")] for pause in (8, 1))
    detector = ProfileGraphDetector(span=10).fit([slow] * 5)
    assert detector.predict([slow, fast]).tolist() == [1, -1]


@pytest.mark.parametrize(
    ("options", "visits", "message"),
    [
        ({}, ["login", "mail"], r"pass \[visit\]"),
        ({}, [[]], "at least one visit"),
        ({"rate": 2}, [[1]], "rate"),
        ({"contamination": 0.7}, [[1]], "contamination"),
        ({"measure": "best"}, [[1]], "measure"),
    ],
)
def test_bad_input(options, visits, message):
    with pytest.raises(ValueError, match=message):
        ProfileGraphDetector(**options).fit(visits)
