import operator
from functools import partial

import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same_graph, graph_params, sizes, texts, tiny_limits

from ngraph import GraphSet, NGramGraph, ops

OPERATORS = [
    (operator.or_, partial(plain.update, rate=0.5)),
    (operator.and_, plain.intersection),
    (operator.sub, plain.delta),
    (operator.xor, plain.inverse_intersection),
    (partial(ops.update, rate=0.2), partial(plain.update, rate=0.2)),
]


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=3), graph_params())
def test_binary_operators_on_graphs_and_sets(pairs, params):
    left, right = (GraphSet.from_texts(side, **params) for side in zip(*pairs, strict=True))
    slow = [[plain.graph(text, **params) for text in pair] for pair in pairs]
    for fast, expected in OPERATORS:
        assert_same_graph(fast(left[0], right[0]), expected(*slow[0]))
        results = fast(left, right), fast(left, right[0]), fast(left[0], right)
        for (a, b), both, first, second in zip(slow, *results, strict=True):
            assert_same_graph(both, expected(a, b))
            assert_same_graph(first, expected(a, slow[0][1]))
            assert_same_graph(second, expected(slow[0][0], b))


@given(st.lists(texts, min_size=1, max_size=6), graph_params(), sizes)
def test_reductions(corpus, params, size):
    graphs = GraphSet.from_texts(corpus, **params)
    slow = [plain.graph(text, **params) for text in corpus]
    groups = [row % 2 for row in range(len(corpus))]
    with tiny_limits(size):
        assert_same_graph(ops.intersection(graphs), plain.intersection(*slow))
        assert_same_graph(ops.intersection(*graphs), plain.intersection(*slow))
        for sequential, expected in ((False, plain.centroid), (True, plain.sequential_centroid)):
            assert_same_graph(ops.centroid(graphs, sequential=sequential), expected(slow))
            for group, graph in enumerate(
                ops.centroid(graphs, sequential=sequential, groups=groups)
            ):
                assert_same_graph(graph, expected(slow[group::2]))


def test_many_small_groups():
    corpus = [f"{number} and {number**3}" for number in range(60)]
    centroids = ops.centroid(GraphSet.from_texts(corpus), groups=[row // 2 for row in range(60)])
    for group, graph in enumerate(centroids):
        members = corpus[2 * group : 2 * group + 2]
        assert_same_graph(graph, plain.centroid([plain.graph(text) for text in members]))


def test_degrade_keeps_weights_and_other_operators_drop_counters():
    a, by = NGramGraph.from_text("abcde", dwin=1), NGramGraph.from_text("xabcd", dwin=1)
    twice = ops.degrade(ops.degrade(a, by), by)
    assert twice.edges() == a.edges()
    assert twice.counters.tolist() == [2, 0]
    assert a.counters is None
    assert (twice | a).counters is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: a | NGramGraph.from_text("banana", dwin=2), "dwin=3 against 2"),
        (lambda a: ops.update(a, a, rate=1.5), "from 0 to 1"),
        (lambda a: a & a[:2], "3 and 2"),
        (lambda a: ops.centroid(a[:0]), "at least one"),
        (lambda a: ops.centroid(a, groups=[1]), "each of 3"),
    ],
)
def test_errors(call, message):
    with pytest.raises(ValueError, match=message):
        call(GraphSet.from_texts(["banana", "bandana", "cabana"]))
