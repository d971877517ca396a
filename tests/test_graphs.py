import pickle

import numpy as np
import plain
import pytest
from hypothesis import given
from support import assert_same_graph, graph_params, texts

from ngraph import GraphSet, NGramGraph, ops

CORPUS = ["banana", "", "bandana", "cabana boy"]


@given(texts, graph_params())
def test_adjacency_and_from_edges_agree_with_edges(text, params):
    graph = GraphSet.from_texts(["other words in here", text], **params)[1]
    for rank in graph.params.ranks:
        names, adjacency = graph.vocabulary.ngrams(rank), graph.adjacency(rank)
        assert adjacency.shape == (len(names), len(names))
        arcs = {(names[i], names[j]): w for (i, j), w in adjacency.todok().items()}
        assert arcs == graph.edges(rank)
    assert NGramGraph.from_edges(graph.edges(), **params) == graph


@pytest.mark.parametrize(
    ("key", "rows"),
    [
        (slice(1, 3), [1, 2]),
        (slice(None, None, -2), [3, 1]),
        ([3, 0, 0, -2], [3, 0, 0, 2]),
        (np.array([True, False, False, True]), [0, 3]),
        ((np.array([2]), ...), [2]),
        (([2, 0], slice(None)), [2, 0]),
        ([], []),
    ],
)
def test_indexing(key, rows):
    subset = GraphSet.from_texts(CORPUS)[key]
    assert len(subset) == subset.shape[0] == len(rows)
    for graph, row in zip(subset, rows, strict=True):
        assert_same_graph(graph, plain.graph(CORPUS[row]))


@pytest.mark.parametrize("key", [4, -5, [4], (0, 1), [True], 1.5, [[0]], "a"])
def test_bad_indices(key):
    with pytest.raises(IndexError):
        GraphSet.from_texts(CORPUS)[key]


def test_no_conversion_to_an_array():
    with pytest.raises(TypeError, match=r"\.matrix"):
        np.asarray(GraphSet.from_texts(CORPUS))


def test_immutable_also_after_pickling():
    original = ops.degrade(GraphSet.from_texts(CORPUS), NGramGraph.from_text("banana"))
    for graphs in (original, pickle.loads(pickle.dumps(original))):
        assert graphs == original
        for array in (graphs.matrix.data, graphs.matrix.indices, graphs.counters, graphs.sizes):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 9
        graphs.matrix.data = np.zeros(graphs.matrix.nnz)
        assert graphs.matrix.data.all()


def test_graphs_built_apart_join_into_one_set():
    joined = GraphSet.from_graphs(NGramGraph.from_text(text) for text in CORPUS)
    assert joined == GraphSet.from_texts(CORPUS)
    assert joined != GraphSet.from_texts(CORPUS[::-1])


def test_repr():
    assert repr(NGramGraph.from_text("abcd", window="nonsymmetric")) == (
        "<NGramGraph: 1 arcs ['abc' -> 'bcd' 1]; lmin=3, lmax=3, dwin=3, window='nonsymmetric'>"
    )
    assert repr(GraphSet.from_texts(["abcde", ""])) == (
        "<GraphSet: 2 graphs over 3 edges; lmin=3, lmax=3, dwin=3>"
    )


def test_a_rank_out_of_range_is_an_error():
    with pytest.raises(ValueError, match="from 2 to 3"):
        NGramGraph.from_text("abcde", lmin=2, lmax=3).edges(4)


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ({("a", "b"): 0}, "positive"),
        ({("a", "bc"): 1}, "one rank"),
        ({("a", "b"): 1, ("b", "a"): 2}, "nonsymmetric"),
    ],
)
def test_bad_edges(edges, message):
    with pytest.raises(ValueError, match=message):
        NGramGraph.from_edges(edges, lmin=1, lmax=2)
