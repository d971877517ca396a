"""Hierarchical proximity graphs."""

import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ngraph import GraphSet, pairwise_similarity
from ngraph.evaluation.hierarchy import HierarchicalGraphs


def plain_levels(text, lmin, dwin, n_levels, stride):
    def graph(symbols):
        return plain.graph(symbols, lmin=1, dwin=dwin, analyzer="sequence")

    symbols = [text[i : i + lmin] for i in range(0, len(text) - lmin + 1, stride)]
    for width in range(2, n_levels + 2):
        yield graph(symbols)
        windows = (symbols[i : i + width] for i in range(len(symbols) - width + 1))
        symbols = [frozenset(graph(window)[1].items()) for window in windows]


def plain_similarity(first, second, **options):
    levels = zip(plain_levels(first, **options), plain_levels(second, **options), strict=True)
    terms = [
        (level * (level + 1) / 2, plain.similarity(a, b))
        for level, (a, b) in enumerate(levels, 1)
        if a[1] or b[1]
    ]
    return sum(w * score for w, score in terms) / sum(w for w, _ in terms) if terms else 0


def test_the_example_of_the_slides():
    first, second, third = HierarchicalGraphs.from_texts(["abcdabde"], lmin=2, stride=2).levels
    assert first.index.tolist() == ["ab", "cd", "de"]
    assert (first.texts[0] + 11).tolist() == [11, 12, 11, 13]
    assert (second.texts[0] + 21).tolist() == [21, 21, 22]
    assert (second.index + 11).tolist() == [[11, 12], [11, 13]]
    assert second.graphs[0].edges() == {((0,), (0,)): 2, ((0,), (1,)): 2, ((1,), (0,)): 2}
    assert third.graphs[0].size() == 0


@given(
    st.lists(st.text("abc", max_size=16), min_size=3, max_size=3),
    st.fixed_dictionaries(
        {
            "lmin": st.integers(1, 3),
            "dwin": st.integers(1, 3),
            "n_levels": st.integers(1, 4),
            "stride": st.integers(1, 2),
        }
    ),
)
def test_agrees_with_the_plain_version_whatever_else_is_compared(texts, options):
    hierarchy = HierarchicalGraphs.from_texts(texts, **options)
    expected = np.array([[plain_similarity(a, b, **options) for b in texts] for a in texts])
    assert hierarchy.pairwise_similarity() == pytest.approx(expected)
    assert hierarchy.similarity([0, 2], 1) == pytest.approx(expected[[0, 2], 1])
    alone = HierarchicalGraphs.from_texts(texts[:2], **options)
    assert alone.similarity(0, 1) == hierarchy.similarity(0, 1)


@pytest.mark.parametrize("text", ["abcd", "नमस्ते दुनिया", "a" * 50])
def test_a_text_scores_one_against_itself(text):
    assert HierarchicalGraphs.from_texts([text]).similarity(0, 0) == 1


@pytest.mark.parametrize(
    "params",
    [{"pad": True}, {"analyzer": "word", "lmin": 1}, {"window": "gauss", "lowercase": True}],
)
def test_one_level_is_the_ordinary_graph(params):
    texts = ["The cat sat on the mat", "the cat ran to the mat", ""]
    hierarchy = HierarchicalGraphs.from_texts(texts, n_levels=1, **params)
    expected = pairwise_similarity(GraphSet.from_texts(texts, **params))
    assert hierarchy.pairwise_similarity() == pytest.approx(expected)


def test_no_texts_and_bad_options():
    assert len(HierarchicalGraphs.from_texts([])) == 0
    with pytest.raises(ValueError, match="`n_levels` must be an integer from 1 to 8"):
        HierarchicalGraphs.from_texts(["abc"], n_levels=9)
    with pytest.raises(ValueError, match="stride"):
        HierarchicalGraphs.from_texts(["abc"], stride=0)
