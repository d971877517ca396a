"""Groups of near-duplicates, and adding texts to an index or removing them."""

import random
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from support import ROOT, labelled_texts

import ngraph
from ngraph import GraphIndex
from ngraph.exceptions import InputError
from ngraph.search import duplicates

words = st.sampled_from(["a", "ferry", "ferries", "island", "渡轮", "wi-fi", "ab " * 300])
corpora = st.lists(st.lists(words, max_size=6).map(" ".join), min_size=1, max_size=6)


def groups_of_all_pairs(index, threshold):
    indices = index.search(k=index.n_texts_, threshold=threshold).indices
    rows, ranks = np.nonzero(indices >= 0)
    links = coo_array((np.ones(len(rows)), (rows, indices[rows, ranks])), (len(indices),) * 2)
    return connected_components(links, directed=False)[1].tolist()


@pytest.mark.parametrize("threshold", [0, 0.03, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 1])
def test_groups_are_the_pieces_of_all_pairs(threshold):
    rng, texts = random.Random(0), labelled_texts(150)[0]
    texts += [text[rng.randrange(20) :] for text in rng.choices(texts, k=150)] + ["", "", "渡轮"]
    rng.shuffle(texts)
    index = GraphIndex(n_jobs=2).fit(texts)
    with patch.multiple(duplicates, _MIN_PART=40, _BLOCK_ENTRIES=1000):
        assert index.duplicates(threshold).tolist() == groups_of_all_pairs(index, threshold)


@settings(max_examples=50)
@given(corpora, st.sampled_from([0, 0.4, 0.8, 1]))
def test_groups_of_any_texts(texts, threshold):
    index = GraphIndex().fit(texts)
    assert index.duplicates(threshold).tolist() == groups_of_all_pairs(index, threshold)


def test_many_copies_do_not_split_a_group():
    first = "The island ferry leaves the harbour at noon"
    texts = [first, "Butter and flour", f"{first} today"] * 5000
    assert GraphIndex().fit(texts).duplicates().tolist() == [0, 1, 0] * 5000


def assert_same(index, texts, names):
    expected = GraphIndex().fit(texts, names=names)
    own, other = index._export_state(), expected._export_state()
    assert own.pop("in_opening").tolist() == other.pop("in_opening").tolist()
    assert own.pop("edge_counts").toarray().tolist() == other.pop("edge_counts").toarray().tolist()
    assert own.pop("vocabulary_").edges() == other.pop("vocabulary_").edges()
    assert own == other
    for queries in (None, ["ferry wifi", "轮"]):
        assert np.array_equal(index.search(queries), expected.search(queries))


@settings(max_examples=40)
@given(corpora, corpora, st.data())
def test_adding_and_removing_equal_indexing_at_once(first, second, data):
    texts = first + second
    names, index = list(map(str, range(len(texts)))), GraphIndex()
    index.partial_fit(first, names=names[: len(first)]).search("ferry")
    assert_same(index.partial_fit(second, names=names[len(first) :]), texts, names)
    gone = data.draw(st.lists(st.sampled_from(range(len(texts))), max_size=len(texts) - 1))
    kept = [row for row in range(len(texts)) if row not in gone]
    assert_same(index.remove(gone), [texts[row] for row in kept], [names[row] for row in kept])


@pytest.mark.parametrize(
    "positions", [1, np.int64(1), np.array([1, 1]), {1}, pd.Series([False, True, False])]
)
def test_ways_to_name_what_to_remove(positions, tmp_path):
    index = GraphIndex().fit(["one", "two", "three"]).remove(positions).partial_fit([])
    ngraph.save_model(index, tmp_path / "index")
    assert_same(ngraph.load_model(tmp_path / "index"), ["one", "three"], None)


def test_an_index_of_format_2_spells_new_texts_as_its_own():
    index = ngraph.load_model(ROOT / "tests/models/version-2/index.ngraph")
    assert index.partial_fit(["the ferry+ is-late"]).duplicates(1).tolist() == [0, 1, 2, 3, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda index: index.duplicates(80), "`threshold`"),
        (lambda index: index.partial_fit(["new", None]), "position 1"),
        (lambda index: index.partial_fit("new"), "single"),
        (lambda index: index.partial_fit(["new"], names=["x"]), "no names"),
        (lambda index: index.remove([0, -1]), "from 0 to 1"),
        (lambda index: index.remove([2]), "from 0 to 1"),
        (lambda index: index.remove([True]), "for every text"),
        (lambda index: index.remove("one"), "`positions`"),
        (lambda index: index.remove([1, 0]), "every text"),
    ],
)
def test_bad_input_changes_nothing(call, message):
    index = GraphIndex().fit(["one", "two"])
    with pytest.raises(InputError, match=message):
        call(index)
    assert_same(index, ["one", "two"], None)
