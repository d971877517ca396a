"""Awkward and bad documents and parameters, at every door that takes them."""

import pickle
import unicodedata
import warnings

import numpy as np
import pandas as pd
import pytest
from support import tiny_limits

from ngraph import GraphSet, NGramGraph, NGramGraphTransformer, similarity
from ngraph.params import MEASURES

TEXTS = ["the island ferry", "a storm at sea"]
each_door = pytest.mark.parametrize(
    "build",
    [
        lambda texts, **params: GraphSet.from_texts(texts, **params).matrix,
        lambda texts, **params: NGramGraphTransformer(**params).fit_transform(texts),
        lambda texts, **params: NGramGraphTransformer(**params).fit(TEXTS).transform(texts),
    ],
    ids=["from_texts", "fit_transform", "transform"],
)


@each_door
@pytest.mark.parametrize(
    "container",
    [
        tuple,
        iter,
        np.array,
        lambda texts: np.array(texts, object)[:, None],
        lambda texts: pd.Series(texts, index=[7, 3]),
        lambda texts: pd.Series(texts, dtype="category"),
        lambda texts: pd.DataFrame({"text": texts}),
    ],
)
def test_every_container_gives_the_same_result(build, container):
    assert (build(container(TEXTS)) != build(TEXTS)).nnz == 0


@each_door
@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("a bare string", r"Pass \[text\]"),
        (pd.DataFrame({"a": TEXTS, "b": TEXTS}), "2 columns"),
        (set(TEXTS), "ordered"),
        ({"name": "a text"}, "ordered"),
        (None, "collection"),
        *[([*TEXTS, bad], "position 2") for bad in (None, np.nan, pd.NA, b"bytes", 7, ["a"])],
        (pd.Series(["a text", None]), "position 1"),
    ],
)
def test_bad_documents(build, texts, message):
    with pytest.raises(ValueError, match=message):
        build(texts)


@each_door
@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"lmin": 4, "lmax": 3}, "from 4 to 64"),
        ({"lmin": 0}, "from 1 to 64"),
        ({"lmin": 2.5}, "integer"),
        ({"lmax": 10**6}, "from 3 to 64"),
        ({"dwin": 0}, "from 1 to 256"),
        ({"dwin": 10**6}, "from 1 to 256"),
        ({"window": "gaussian"}, "'gauss'"),
        ({"analyzer": "chars"}, "'sequence'"),
        ({"lowercase": "no"}, "True or False"),
        ({"preprocessor": "lower"}, "callable"),
        ({"preprocessor": lambda text: None}, "must return a string"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_parameters(build, params, message):
    with pytest.raises(ValueError, match=message):
        build(TEXTS, **params)


def test_an_unknown_option_lists_the_known_ones():
    with pytest.raises(TypeError, match=r"'rank'.*lmin, lmax"):
        NGramGraph.from_text("banana", rank=2)


def test_an_error_late_in_threaded_work_reaches_the_user():
    def fragile(text):
        return {"fine text": text}[text]

    with tiny_limits(12), pytest.raises(KeyError):
        GraphSet.from_texts(["fine text"] * 50 + ["other"], preprocessor=fragile, n_jobs=2)


@each_door
def test_short_texts_warn_once(build):
    with pytest.warns(UserWarning, match=r"2 of 4 .* position 1.*lmin=3.*pad=True") as caught:
        matrix = build(["", "IBM", "a", TEXTS[0]])
    assert len(caught) == 1
    assert np.diff(matrix.indptr).tolist()[:3] == [0, 0, 0]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        build(["", TEXTS[0]])
        build(["a", ""], pad=True)


@pytest.mark.parametrize("measure", MEASURES)
def test_empty_graphs_score_zero(measure):
    graphs = GraphSet.from_texts(["", "IBM", "banana"])
    assert similarity(graphs, graphs[0], measure).tolist() == [0, 0, 0]
    assert similarity(graphs, graphs, measure).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    "text",
    [
        "नमस्ते दुनिया",
        "สวัสดีชาวโลก",
        "Γειά σου κόσμε",
        "你好，世界和平",
        "👩‍👩‍👧🎉🎉",
        "a\0b\0\ud800\udc00c",
    ],
)
def test_any_script_scores_one_against_itself(text):
    graph = NGramGraph.from_text(text, lmin=1, lmax=3)
    copy = pickle.loads(pickle.dumps(graph))
    assert [similarity(graph, copy, measure) for measure in MEASURES] == [1] * len(MEASURES)
    assert set(copy.vocabulary.alphabet) == set(text)


def test_marks_stay_with_their_letters():
    for strip_accents in (False, True):
        graph = NGramGraph.from_text(
            "नमस्ते दुनिया", analyzer="word", lmin=1, strip_accents=strip_accents
        )
        assert set(graph.vocabulary.ngrams()) == {"नमस्ते", "दुनिया"}


@pytest.mark.parametrize("analyzer", ["char", "word", "sequence", str.split])
def test_composed_and_decomposed_accents_are_the_same(analyzer):
    composed, decomposed = (
        NGramGraph.from_text(
            unicodedata.normalize(form, "crème brûlée 한국"), analyzer=analyzer, lmin=1
        )
        for form in ("NFC", "NFD")
    )
    assert composed.size()
    assert composed == decomposed


def test_greek_capitals_equal_ordinary_spelling():
    options = {"lowercase": True, "strip_accents": True}
    capitals, ordinary = GraphSet.from_texts(
        ["Ο ΚΟΣΜΟΣ ΤΗΣ ΕΥΒΟΪΚΗΣ", "Ο κόσμος της ευβοϊκής"], **options
    )
    assert similarity(capitals, ordinary) == 1


def test_word_boundaries_are_part_of_an_ngram():
    graphs = GraphSet.from_texts([["ab", "c", "d"], ["a", "bc", "d"]], analyzer="sequence", lmin=2)
    assert similarity(*graphs) == 0
    assert similarity(*GraphSet.from_texts(["ab c d", "a bc d"], analyzer="word", lmin=2)) == 0


def test_no_text_can_imitate_the_padding():
    padded = NGramGraph.from_text("a", lmin=1, pad=True)
    boundary = next(symbol for symbol in padded.vocabulary.alphabet if symbol != "a")
    assert len(NGramGraph.from_text(boundary, lmin=1, pad=True).vocabulary.alphabet) == 2


@pytest.mark.parametrize(
    ("sequence", "message"),
    [
        ([[1], [2]], "hashable"),
        ([1.0, float("nan")], "NaN"),
        ({1, 2}, "ordered"),
        (None, "position 0"),
    ],
)
def test_bad_sequences(sequence, message):
    with pytest.raises(ValueError, match=message):
        NGramGraph.from_text(sequence, analyzer="sequence", lmin=1)
