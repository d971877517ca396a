"""reconstruct against trying every text."""

from itertools import islice, product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import graph_params, load_rows

from ngraph import GraphSet, NGramGraph, grid_graphs, ops, reconstruct
from ngraph.exceptions import InputError, SearchLimitError

SENTENCE = (
    "The night ferry to the island was cancelled again, so the passengers who had waited on the "
    "quay since the early evening walked back through the rain to look for rooms in the old "
    "town by the harbour."
)
whole_params = graph_params(("char", "char", "word", "sequence")).filter(
    lambda params: params["window"] in ("symmetric", "nonsymmetric")
)


def spell(symbols, params):
    return {"char": "".join, "word": " ".join, "sequence": tuple}[params["analyzer"]](symbols)


def brute_force(graph, alphabet, lengths, params):
    texts = [spell(each, params) for n in lengths for each in product(alphabet, repeat=n)]
    graphs = GraphSet.from_graphs([graph, GraphSet.from_texts(texts, **params)])
    table = graphs.matrix.toarray()
    return [texts[row] for row in np.flatnonzero((table[1:] == table[0]).all(axis=1))]


@pytest.mark.slow
@given(
    st.text("ab", min_size=2, max_size=11) | st.text("abc", min_size=2, max_size=7), whole_params
)
def test_the_texts_are_those_that_brute_force_finds(symbols, params):
    graph = NGramGraph.from_text(spell(symbols, params), **params)
    assume(graph.size())
    expected = brute_force(graph, sorted(set(symbols)), range(len(symbols) + 2), params)
    assert list(reconstruct(graph)) == expected != []


@pytest.mark.slow
@pytest.mark.parametrize("window", ["symmetric", "nonsymmetric"])
@pytest.mark.parametrize(("lmin", "dwin"), [(1, 1), (1, 2), (1, 3), (2, 1), (2, 2), (3, 3)])
def test_the_graphs_divide_all_texts_among_them(window, lmin, dwin):
    texts = list(map("".join, product("ab", repeat=10)))
    graphs, groups = GraphSet.from_texts(texts, lmin=lmin, dwin=dwin, window=window), {}
    for row, weights in enumerate(graphs.matrix.toarray()):
        groups.setdefault(weights.tobytes(), []).append(row)
    for rows in groups.values():
        assert list(reconstruct(graphs[rows[0]])) == [texts[row] for row in rows]


@given(
    st.dictionaries(
        st.sampled_from([("a", "a"), ("a", "b"), ("b", "b"), ("b", "c")]),
        st.integers(1, 2),
        min_size=1,
        max_size=3,
    ),
    st.integers(1, 3),
    st.sampled_from(["symmetric", "nonsymmetric"]),
    st.booleans(),
)
def test_a_made_up_graph_may_have_no_text(edges, dwin, window, pad):
    params = {"lmin": 1, "dwin": dwin, "window": window, "analyzer": "char", "pad": pad}
    graph = NGramGraph.from_edges(edges, **params)
    assert list(reconstruct(graph)) == brute_force(graph, "abc", range(8), params)


def test_a_sentence_comes_back_in_few_steps():
    graph = NGramGraph.from_text(SENTENCE)
    texts = list(islice(reconstruct(graph, max_steps=100_000), 5))
    assert [NGramGraph.from_text(text) for text in texts] == [graph] * 5
    assert SENTENCE in reconstruct(graph, max_steps=1_000_000)
    assert list(reconstruct(NGramGraph.from_text(SENTENCE, dwin=4))) == [SENTENCE]


@pytest.mark.slow
def test_news_sentences_come_back():
    for text in [row["text"][:200] for row in load_rows("ag_news")[:50]]:
        assert text in reconstruct(NGramGraph.from_text(text), max_steps=2_000_000)


def test_running_out_of_steps_is_never_the_end_of_the_texts():
    graph = NGramGraph.from_text("abacabcba", lmin=1, dwin=1)
    every, counts = list(reconstruct(graph)), set()
    for max_steps in range(1, 10**6, 97):
        found = []
        try:
            found.extend(reconstruct(graph, max_steps=max_steps))
        except SearchLimitError:
            assert found == every[: len(found)]
            counts.add(len(found))
        else:
            break
    assert found == every
    assert len(counts) > 3
    huge = NGramGraph.from_edges({("a", "b"): 1e300}, lmin=1, dwin=1)
    with pytest.raises(SearchLimitError, match="`max_steps`"):
        next(reconstruct(huge))


def test_texts_come_as_the_graph_saw_them():
    def texts(text, **params):
        return list(islice(reconstruct(NGramGraph.from_text(text, **params)), 9))

    assert texts("Le CAFÉ", lowercase=True, strip_accents=True) == ["le cafe"]
    assert texts("to be, or not!", analyzer="word", lmin=2, pad=True) == ["to be or not"]
    assert texts([1, None, (2, 3)], analyzer="sequence", lmin=2) == [(1, None, (2, 3))]
    assert texts("\u0301e", lmin=1) == ["\u0301e"]  # the other order would be one character
    assert texts("ab" * 3000, dwin=1, window="nonsymmetric") == ["ab" * 3000]


ONE, TWO = GraphSet.from_texts(["abcd", "abcdabcd"])


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (NGramGraph.from_text("abcd", window="gauss"), "Gaussian"),
        (NGramGraph.from_text("abcd", preprocessor=str.strip), "`preprocessor`"),
        (NGramGraph.from_text("a b c d", analyzer=str.split), "`analyzer`"),
        (NGramGraph.from_text("abc"), "without edges"),
        (ops.update(ONE, TWO, 0.3), "whole counts"),
        (ops.degrade(ONE, TWO), "degraded"),
        (grid_graphs([np.eye(4, dtype=int)])[0], "a text or a sequence"),
    ],
)
def test_refusals_come_before_iteration(graph, message):
    with pytest.raises(InputError, match=message):
        reconstruct(graph)
