import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import FitFailedWarning
from support import labelled_texts

from ngraph import CentroidGraphClassifier, score_settings
from ngraph.exceptions import InputError
from ngraph.extraction.corpus import build_matrix
from ngraph.params import WINDOWS, GraphParams
from ngraph.tuning.shared_graphs import SharedGraphs

SIZES = st.tuples(st.integers(1, 3), st.integers(0, 2), st.integers(1, 5))


@given(
    st.lists(st.text("aAb c", max_size=25), min_size=1, max_size=4),
    st.lists(SIZES, min_size=1, max_size=4),
    st.sampled_from(WINDOWS),
    st.sampled_from(["char", "word"]),
    st.booleans(),
)
def test_shared_graphs_equal_those_built_alone(texts, sizes, window, analyzer, pad):
    common = GraphParams(window=window, analyzer=analyzer, pad=pad)
    planned = [replace(common, lmin=low, lmax=low + more, dwin=dwin) for low, more, dwin in sizes]
    shared = SharedGraphs(texts, planned, None)
    for params in planned:
        matrix, vocabulary = shared.build(params)
        expected, own = build_matrix(texts, params, np.float32, None, warn=False)
        assert vocabulary == own
        assert matrix.has_canonical_format
        assert matrix.dtype == expected.dtype
        assert matrix.toarray().tolist() == expected.toarray().tolist()


def test_texts_are_read_once_for_each_rank():
    class Counting:
        calls = 0

        def __call__(self, text):
            Counting.calls += 1
            return text

    texts, labels = labelled_texts(12)
    ranges = [(3, 3), (2, 3), (2, 2), (3, 4)]
    settings = [{"lmin": a, "lmax": b, "dwin": dwin} for dwin in (2, 1) for a, b in ranges]
    score_settings(texts, labels, settings, cv=2, preprocessor=Counting())
    assert Counting.calls == 3 * len(texts)


def test_a_window_that_is_refused_does_not_take_the_narrower_ones_along(monkeypatch):
    def build_if_narrow(texts, params, *arguments, **options):
        if params.dwin > 2:
            raise InputError("Too large.")
        return build_matrix(texts, params, *arguments, **options)

    texts, labels = labelled_texts(12)
    settings = [{"dwin": 1}, {"dwin": 2}, {"dwin": 9}]
    expected = score_settings(texts, labels, settings, cv=2)
    expected[2] = np.nan
    monkeypatch.setattr("ngraph.tuning.shared_graphs.build_matrix", build_if_narrow)
    with pytest.warns(FitFailedWarning, match="dwin=9: Too large"):
        np.testing.assert_array_equal(score_settings(texts, labels, settings, cv=2), expected)


@pytest.mark.slow
def test_memory_does_not_grow_with_the_grid():
    texts, labels = labelled_texts(600)

    def peak(ranks):
        settings = [{"lmin": rank, "dwin": dwin} for dwin in (1, 4, 8) for rank in ranks]
        tracemalloc.start()
        try:
            score_settings(texts, labels, settings, CentroidGraphClassifier("evidence"), cv=2)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(range(2, 10)) < 1.3 * max(peak([5]), peak([9]))
