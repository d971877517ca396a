import os
import random
import subprocess
import sys

import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same_graph, graph_params, labelled_texts, sizes, texts, tiny_limits

from ngraph import GraphSet, NGramGraph
from ngraph.utils import arrays

items = st.sampled_from([0, 1, -2.5, "a", "1", None, (0, "a"), (0, 1), frozenset("ab"), b"a"])


def assert_identical(first, second):
    assert first.vocabulary == second.vocabulary
    assert (first.matrix != second.matrix).nnz == 0


@given(st.lists(texts, max_size=6), graph_params(), sizes)
def test_texts_equal_the_dict_version_across_chunks(corpus, params, size):
    with tiny_limits(size):
        graphs = GraphSet.from_texts(corpus, **params)
    assert len(graphs) == len(corpus)
    assert graphs.matrix.has_canonical_format
    for graph, text in zip(graphs, corpus, strict=True):
        assert_same_graph(graph, plain.graph(text, **params))
    assert graphs.vocabulary == GraphSet.from_texts(corpus, **params).vocabulary


@given(st.lists(st.lists(items, max_size=25), max_size=4), graph_params(["sequence"]), sizes)
def test_sequences_of_mixed_items_equal_the_dict_version(corpus, params, size):
    with tiny_limits(size):
        graphs = GraphSet.from_texts(corpus, **params)
    for graph, sequence in zip(graphs, corpus, strict=True):
        assert_same_graph(graph, plain.graph(sequence, **params))


@pytest.mark.parametrize("pad", [False, True])
@pytest.mark.parametrize(("lmin", "lmax", "n_symbols"), [(12, 12, 3000), (1, 14, 300), (63, 64, 2)])
def test_ranks_too_wide_for_an_integer_are_exact(lmin, lmax, n_symbols, pad):
    rng = random.Random(0)
    base = "".join(chr(0x4E00 + rng.randrange(n_symbols)) for _ in range(400))
    corpus = [base + base[:150], base[100:300], base[::-1]]
    with tiny_limits(97):
        graphs = GraphSet.from_texts(corpus, lmin=lmin, lmax=lmax, pad=pad)
    for graph, text in zip(graphs, corpus, strict=True):
        assert_same_graph(graph, plain.graph(text, lmin, lmax, pad=pad))


@pytest.mark.parametrize("window", ["symmetric", "gauss"])
def test_the_widest_window(window):
    text = "".join(random.Random(1).choices("abcd", k=2900))
    graph = NGramGraph.from_text(text, lmin=2, dwin=256, window=window)
    assert graph.edges() == pytest.approx(plain.graph(text, 2, dwin=256, window=window)[2])


@pytest.mark.slow
def test_a_million_distinct_words_are_exact():
    n_words = 1_100_000
    graph = NGramGraph.from_text(" ".join(map(str, range(n_words))), analyzer="word", dwin=1)
    assert graph.size() == 2 * (n_words - 3)
    assert graph.matrix.data.max() == 1
    for pair in graph.vocabulary.edges(np.arange(0, n_words - 3, 9973)):
        first, second = sorted([int(word) for word in ngram.split()] for ngram in pair)
        assert second == [number + 1 for number in first]


def test_long_repetitive_texts_have_exact_weights():
    n_grams = 10**7 + 1 - 2
    assert NGramGraph.from_text("a" * (10**7 + 1)).edges() == {("aaa", "aaa"): 6 * n_grams - 12}
    text = "a" + " ." * 200_000
    assert_same_graph(NGramGraph.from_text(text), plain.graph(text))


@pytest.mark.parametrize("window", ["symmetric", "gauss"])
def test_order_and_threads_change_no_bit(window):
    corpus, _ = labelled_texts(40)
    order = np.random.default_rng(0).permutation(len(corpus))
    with tiny_limits(70):
        expected = GraphSet.from_texts(corpus, lmin=2, lmax=3, window=window)
        shuffled = GraphSet.from_texts(
            np.array(corpus)[order], lmin=2, lmax=3, window=window, n_jobs=2
        )
    assert_identical(shuffled, expected[order])


@pytest.mark.slow
def test_hash_seed_changes_nothing():
    program = (
        "from ngraph import GraphSet;"
        "g = GraphSet.from_texts([['b', 2, ('a', 1), 'a', None, 'c'], 'cab'], lmin=1,"
        " analyzer='sequence'); print(g.vocabulary.edges(), g.matrix.toarray())"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1


@given(st.lists(st.integers(0, 7) | st.integers(0, 2**62), max_size=30), st.sampled_from([1, 20]))
def test_numbering_equals_numpy_unique(values, n_copies):
    keys = np.array(values * n_copies, np.int64)
    for got, expected in zip(
        arrays.number_keys(keys), np.unique(keys, return_inverse=True), strict=True
    ):
        assert got.tolist() == expected.tolist()


def test_merging_sorted_tables():
    rng = np.random.default_rng(0)
    tables = [np.unique(rng.integers(0, 30_000, size)) for size in (0, 1, 9000, 20_000)]
    union, places = arrays.merge_sorted(tables)
    assert union.tolist() == np.unique(np.concatenate(tables)).tolist()
    for table, found in zip(tables, places, strict=True):
        assert union[found].tolist() == table.tolist()
