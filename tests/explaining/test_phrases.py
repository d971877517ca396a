"""The strongest phrases of a class."""

import random
import re

import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import make_pipeline
from support import graph_params, load_split

from ngraph import CentroidGraphClassifier as Classifier
from ngraph import GraphSet, linear_pipeline, strongest_edges, strongest_phrases, table_pipeline
from ngraph import NGramGraphTransformer as Graphs
from ngraph.exceptions import InputError


def corpus(*phrases, separator=" "):
    """Class 0 holds one of the phrases, among random words that class 1 has too."""
    rng = random.Random(0)
    words = ["".join(rng.choices("bdfgjkqvwxz", k=4)) for _ in range(40)]
    texts = []
    for row in range(120):
        parts = rng.choices(words, k=4)
        parts.insert(2, rng.choice(words) if row % 2 else phrases[row // 2 % len(phrases)])
        texts.append(separator.join(parts))
    return texts, [row % 2 for row in range(120)]


def phrases(model, data, top):
    return [phrase.text for phrase in strongest_phrases(model.fit(*data), 0, top=top)]


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(Graphs(), Classifier()),
        make_pipeline(Graphs(2, 4, window="nonsymmetric", pad=True), Classifier()),
        make_pipeline(Graphs(window="gauss", dwin=1), Classifier()),
        linear_pipeline(word_dwin=0),
        linear_pipeline(),
        CalibratedClassifierCV(make_pipeline(Graphs(), Classifier()), cv=2),
    ],
)
def test_a_word_is_listed_whole_and_once(model):
    found = phrases(model, corpus("shuttle", "Shuttle", "moon", "moon"), 6)
    assert sorted(text.lower() for text in found[:2]) == ["moon", "shuttle"]
    assert not [text for text in found[2:] if text.lower() in "shuttle moon"]
    weights = [phrase.weight for phrase in strongest_phrases(model, 0)]
    assert weights == sorted(weights, reverse=True)
    assert weights[-1] > 0


def test_the_first_phrase_grows_from_the_strongest_edge():
    model = make_pipeline(Graphs(), Classifier())
    assert phrases(model, corpus("solar panel"), 1) == ["solar panel"]
    assert strongest_phrases(model, 0)[0].weight == strongest_edges(model, 0)[0].weight
    assert strongest_phrases(model, 0, top=0) == []
    assert "cryption" not in phrases(model, corpus("encryption", "encryption", "cryption"), 5)[1:]
    assert phrases(model, corpus("banana"), 1) == ["banana"]
    assert phrases(model, corpus("航天飞机发射", separator=""), 1) == ["航天飞机发射"]


@pytest.mark.parametrize(
    ("graphs", "expected"),
    [
        (Graphs(2, analyzer="word", pad=True), "low earth orbit now"),
        (Graphs(2, analyzer=str.split), ("low", "earth", "orbit", "now")),
        (Graphs(1, analyzer="word"), "earth"),
        (Graphs(1, 2, analyzer="word"), "low earth"),
        (Graphs(1, dwin=1, analyzer="word", window="nonsymmetric"), "earth orbit"),
    ],
)
def test_graphs_of_words(graphs, expected):
    assert expected in phrases(
        make_pipeline(graphs, Classifier()), corpus("low earth orbit now"), 3
    )


@settings(max_examples=40)
@given(st.lists(st.text("ab c.", max_size=14), min_size=4, max_size=4), graph_params())
def test_any_graph_gives_distinct_phrases_of_its_own_symbols(texts, params):
    graphs = GraphSet.from_texts(texts, **params)
    assume(graphs.shape[1])
    found = [each.text for each in strongest_phrases(Classifier().fit(graphs, [0, 0, 1, 1]), 0)]
    assert len(set(found)) == len(found)
    assert all(text and set(text) <= set("ab c.") and text.strip(". ") for text in found)


@settings(max_examples=40)
@given(st.lists(st.text("ab c.", max_size=14), min_size=4, max_size=4), graph_params())
def test_with_texts_every_phrase_stands_in_one(texts, params):
    graphs = GraphSet.from_texts(texts, **params)
    assume(graphs.shape[1])
    found = strongest_phrases(Classifier().fit(graphs, [0, 0, 1, 1]), 0, texts=iter(texts))
    words = [text.replace(".", " ") if params["analyzer"] == "word" else text for text in texts]
    assert all(any(each.text in " ".join(text.split()) for text in words) for each in found)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(Graphs(), Classifier()),
        make_pipeline(Graphs(dwin=1), Classifier()),
        linear_pipeline(),
    ],
)
@pytest.mark.parametrize(
    "planted",
    [("microsoft", "software"), ("red crude oil", "crude oil prices"), ("moon …", "… moon")],
)
def test_parts_of_two_phrases_are_not_joined(model, planted):
    texts, labels = corpus(*planted)
    model.fit(texts, labels)
    for given_texts in (None, texts):
        found = [each.text for each in strongest_phrases(model, 0, top=3, texts=given_texts)]
        assert found[0] in " | ".join(planted)
        assert all(re.search(r"\w", each) and each in "\n".join(texts) for each in found)


def test_texts_allow_longer_phrases():
    texts, labels = corpus("oil prices", "oil prices", "oil prices", "oil spill")
    model = make_pipeline(Graphs(dwin=1), Classifier()).fit(texts, labels)
    assert "oil prices" in [each.text for each in strongest_phrases(model, 0, texts=texts)]
    assert strongest_phrases(model, 0, texts=["quite other words"]) == []


@pytest.mark.parametrize("word", ["很差", "招待所"])
def test_short_chinese_words_are_phrases(word):
    rng, filler = random.Random(0), "的了很好不是我们房间，"
    texts = ["".join(rng.choices(filler, k=12)) for _ in range(120)]
    texts[::2] = [text[:6] + word + text[6:] for text in texts[::2]]
    found = phrases(linear_pipeline(), (texts, [0, 1] * 60), 1)
    assert found == [word]


def test_a_thai_phrase_has_no_cut_syllable_at_its_ends():
    texts = [f"{first}ียวมากเ{last}" for first in "ขคงจชซ" for last in "ขคงจชซ"]
    model = make_pipeline(Graphs(dwin=1, min_df=10), Classifier())
    assert phrases(model, (texts + ["ปลาทอดสองตัว"] * 36, [0] * 36 + [1] * 36), 1) == ["ยวมาก"]


def test_a_model_of_a_table_needs_a_table_as_texts():
    texts, labels = corpus("moon")
    table = pd.DataFrame({"body": texts})
    model = table_pipeline(text="body").fit(table, labels)
    assert strongest_phrases(model, 0, texts=table)[0].text == "moon"
    with pytest.raises(InputError, match="reads a table"):
        strongest_phrases(model, 0, texts=texts)


def test_hashed_columns_have_no_phrases():
    with pytest.raises(InputError, match="cannot name its edges"):
        phrases(make_pipeline(Graphs(n_features=1 << 12), Classifier()), corpus("moon"), 1)


@pytest.mark.slow
@pytest.mark.parametrize("model", [make_pipeline(Graphs(), Classifier()), linear_pipeline()])
def test_newsgroups(model):
    texts, labels, *_ = load_split("20news")
    bodies = [text.partition("\n\n")[2][:1000] for text in texts[::6]]
    found = strongest_phrases(model.fit(bodies, labels[::6]), "sci.space", top=15)
    words = [phrase.text.lower() for phrase in found]
    assert [words.count(word) for word in ("space", "orbit", "moon")] == [1, 1, 1]
    everything = " ".join(" ".join(bodies).lower().split())
    assert sum(word in everything for word in words) >= 14
