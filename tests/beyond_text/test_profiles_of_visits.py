"""Following many visits at once equals following them one by one."""

import numpy as np
import pytest

from ngraph import GraphSet, ops
from ngraph.beyond_text.profiles import follow_visits, score_visits


@pytest.fixture
def visits():
    rng = np.random.default_rng(0)
    actions = [rng.integers(n // 10, n // 10 + 4, rng.integers(2, 9)).tolist() for n in range(150)]
    return GraphSet.from_texts(actions, analyzer="sequence", lmin=1, dwin=1)


def test_the_published_form_is_the_update_operator(visits):
    expected, scores = visits[0], []
    for row in range(1, len(visits)):
        scores += score_visits(visits[row : row + 1], expected, "value").tolist()
        expected = ops.update(expected, visits[row], 0.3)
    profile, recent = follow_visits(visits, None, np.full(len(visits), 0.3), "value", 40)
    assert profile.edges() == expected.edges()
    assert recent == scores[-40:]


def test_shares_are_a_fading_mean_that_forgets(visits):
    rates = np.maximum(0.5, 1 / np.arange(1, len(visits) + 1))
    expected = 0
    for weights, rate in zip(visits.matrix.toarray(), rates, strict=True):
        expected = (1 - rate) * expected + rate * weights / weights.sum()
    profile, recent = follow_visits(visits, None, rates, "likelihood", 1)
    assert profile.matrix.toarray()[0] == pytest.approx(expected, abs=1e-9)
    assert profile.matrix.nnz < np.count_nonzero(expected)
    before = follow_visits(visits[:-1], None, rates, "likelihood", 0)[0]
    assert recent == score_visits(visits[-1:], before, "likelihood").tolist()
