from unittest.mock import patch

import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support import graph_params, labelled_texts, sizes, texts, tiny_limits

from ngraph import GraphSet, NGramGraph, nearest, ops, pairwise_similarity, similarity
from ngraph.params import MEASURES

corpora = st.lists(texts, min_size=1, max_size=4)
measures = st.sampled_from(MEASURES)


def slow_table(left, right, params, measure, rank_weights=None):
    left, right = ([plain.graph(text, **params) for text in side] for side in (left, right))
    return np.array([[plain.similarity(a, b, measure, rank_weights) for b in right] for a in left])


@given(corpora, corpora, graph_params(), sizes)
def test_every_form_equals_the_dict_version(left, right, params, size):
    a, b = GraphSet.from_texts(left, **params), GraphSet.from_texts(right, **params)
    n_pairs = min(len(a), len(b))
    for measure in MEASURES:
        expected = slow_table(left, right, params, measure)
        with tiny_limits(size):
            assert_allclose(pairwise_similarity(a, b, measure), expected)
            assert_allclose(similarity(a[:n_pairs], b[:n_pairs], measure), expected.diagonal())
            assert_allclose(similarity(a[0], b, measure), expected[0])
            assert_allclose(similarity(a, b[0], measure), expected[:, 0])
            among = pairwise_similarity(a, measure=measure)
        assert_allclose(among, slow_table(left, left, params, measure))


@given(
    st.lists(st.text("ab ", max_size=30), min_size=5, max_size=5), graph_params(["char"]), measures
)
def test_degraded_graphs_equal_the_dict_version(corpus, params, measure):
    graphs = GraphSet.from_texts(corpus, **params)
    slow = [plain.graph(text, **params) for text in corpus]
    degraded = ops.degrade(ops.degrade(graphs, graphs[3]), graphs[4])
    counters = [plain.counters(each, slow[3], slow[4]) for each in slow]
    for others, other_counters in ((degraded, counters), (graphs, [{}] * 5)):
        expected = np.array(
            [
                [
                    plain.similarity(a, b, measure, counters=(ca, cb))
                    for b, cb in zip(slow, other_counters, strict=True)
                ]
                for a, ca in zip(slow, counters, strict=True)
            ]
        )
        assert_allclose(pairwise_similarity(degraded, others, measure), expected)
        assert_allclose(similarity(degraded, others[::-1], measure), expected[:, ::-1].diagonal())


@pytest.mark.parametrize("window", ["symmetric", "gauss"])
@pytest.mark.parametrize("free", ["_SPARSE_COST", "_MIXED_COST", "_DENSE_COST"])
def test_sparse_and_dense_products_agree(free, window):
    corpus, params = labelled_texts(12)[0], {"lmin": 2, "window": window}
    costs = dict.fromkeys(["_SPARSE_COST", "_MIXED_COST", "_DENSE_COST"], 1e6) | {free: 0}
    with patch.multiple("ngraph.overlap.all_pairs", **costs):
        table = pairwise_similarity(GraphSet.from_texts(corpus, **params))
    assert_allclose(table, slow_table(corpus, corpus, params, "value"))
    assert (table == table.T).all()
    assert (table.diagonal() == 1).all()


@pytest.mark.parametrize("measure", ["value", "recall"])
@pytest.mark.parametrize("k", [1, 4, 22])
def test_nearest_is_the_top_of_all_pairs(k, measure):
    graphs = GraphSet.from_texts(
        [*labelled_texts(19)[0], "", "twin twin", "twin twin", "twin twin"]
    )
    with tiny_limits(43):
        table = pairwise_similarity(graphs[:], graphs, measure, n_jobs=2)
        against_others, among = (
            nearest(graphs, graphs, measure, k=k),
            nearest(graphs, None, measure, k=k, n_jobs=2),
        )
    for found, scores in ((against_others, table), (among, table - 2 * np.eye(len(table)))):
        expected = np.argsort(-scores, axis=1, kind="stable")[:, :k]
        assert found.indices.tolist() == expected.tolist()
        assert_allclose(found.scores, np.take_along_axis(scores, expected, axis=1))


def test_rank_weights():
    params = {"lmin": 3, "lmax": 5}
    short = NGramGraph.from_text("abcde", **params)
    assert similarity(short, short) == pytest.approx((3 + 7) / (3 + 7 + 12))
    corpus = ["the island ferry", "an island ferried"]
    table = pairwise_similarity(GraphSet.from_texts(corpus, **params), rank_weights=[1, 0, 5])
    assert_allclose(table, slow_table(corpus, corpus, params, "value", [1, 0, 5]))


def test_result_shapes():
    graphs = GraphSet.from_texts(["banana", "bandana"])
    assert type(similarity(graphs[0], graphs[1])) is float
    assert similarity(graphs[:1], graphs[1]).shape == (1,)
    assert similarity(graphs[:0], graphs[:0]).shape == (0,)
    assert pairwise_similarity(graphs[:0], graphs).shape == (0, 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: pairwise_similarity(g[np.zeros(40_000, int)]), "nearest"),
        (lambda g: similarity(g, g, "jaccard"), "'containment'"),
        (lambda g: similarity(g, g, rank_weights=[1, 2]), "each rank from 3 to 3"),
        (lambda g: similarity(g, g, rank_weights=[0]), "not all zero"),
        (lambda g: similarity(g, g[:1]), "2 and 1"),
        (lambda g: nearest(g, k=2), "from 1 to 1"),
        (lambda g: similarity("banana", g), "from_text"),
    ],
)
def test_errors(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(GraphSet.from_texts(["banana", "bandana"]))
