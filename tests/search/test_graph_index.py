import math
import pickle
from collections import Counter
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support import ROOT, labelled_texts, load_rows, sizes, tiny_limits

import ngraph
from ngraph import GraphIndex
from ngraph.exceptions import InputError, ModelFileError
from ngraph.search import postings, scorers
from ngraph.search.spelling import OPENING, spell

TEXTS = ["The island ferry is late.", "", "Butter and flour", "the island ferry is late again"]


def edges(text, end=None):
    spelled = spell(text, True)[:end]
    return Counter(spelled[start : start + 4] for start in range(len(spelled) - 3))


def plain_cosine(query, texts):
    graphs = list(map(edges, texts))

    def unit(graph):
        weights = {
            edge: (1 + math.log(count))
            * (1 + math.log((1 + len(texts)) / (1 + sum(edge in g for g in graphs)))) ** 0.5
            for edge, count in graph.items()
        }
        return {edge: weight / math.hypot(*weights.values()) for edge, weight in weights.items()}

    mine = unit(edges(query))
    return [sum(w * mine.get(edge, 0) for edge, w in unit(graph).items()) for graph in graphs]


def plain_bm25(query, texts):
    def boosted(text):
        return sum([edges(text, OPENING)] * scorers.OPENING_BONUS, edges(text))

    graphs, own_length = list(map(edges, texts)), boosted(query).total()
    mean_length = np.mean([boosted(text).total() for text in texts if edges(text)] or [1])

    def score(text):
        graph, total = boosted(text), 0
        half = scorers.K1 * (1 - scorers.B + scorers.B * graph.total() / mean_length)
        for edge, count in edges(query).items():
            held = [min(g[edge], scorers.MAX_RECURRENCE) for g in graphs if edge in g]
            weight = math.log((len(texts) + 1) / (len(held) + 0.5)) * np.mean(held or [1])
            total += (1 + math.log(count)) * weight * graph[edge] / (graph[edge] + half)
        if graph.total() > own_length >= scorers.LONG_QUERY * mean_length:
            total *= (own_length / graph.total()) ** scorers.LENGTH_DISCOUNT
        return total

    return [score(text) / (score(query) or 1) for text in texts]


PLAIN = {"bm25": plain_bm25, "cosine": plain_cosine}
every_measure = pytest.mark.parametrize("measure", PLAIN)
words = st.sampled_from(["a", "ab", "ferry", "ferries", "island", "渡轮", "น้ำ", "é!", "ab " * 30])
corpora = st.lists(st.lists(words, max_size=6).map(" ".join), min_size=1, max_size=6)


def as_table(found, n_texts):
    table = np.zeros((len(found.indices), n_texts + 1))
    np.put_along_axis(table, found.indices, found.scores, axis=1)
    return table[:, :-1]


@pytest.mark.slow
@every_measure
@given(texts=corpora, size=sizes, share=st.sampled_from([0, 0.5, 1]))
def test_scores_equal_the_dict_version(measure, texts, size, share):
    expected = np.minimum([PLAIN[measure](query, texts) for query in texts], 1)
    with (
        tiny_limits(10 * size),
        patch.object(postings, "_COMMON_SHARE", share),
    ):
        index = GraphIndex().fit(texts)
        given_texts, among = (index.search(each, 9, measure=measure) for each in (texts, None))
    assert_allclose(as_table(given_texts, len(texts)), expected, atol=1e-5)
    np.fill_diagonal(expected, 0)
    assert_allclose(as_table(among, len(texts)), expected, atol=1e-5)


@every_measure
@pytest.mark.parametrize("query", ["island zebra", "zebra " * 20 + "island ferry", TEXTS[0] + "x"])
def test_what_no_text_holds_lowers_the_score(measure, query):
    index, expected = GraphIndex().fit(TEXTS), np.array(PLAIN[measure](query, TEXTS))
    for queries, threshold in product(([query], [query, "other"]), (0, 0.7)):
        found = index.search(queries, measure=measure, threshold=threshold)
        assert_allclose(as_table(found, 4)[0], expected * (expected >= threshold), atol=1e-5)


@every_measure
@pytest.mark.parametrize("cost", [0, 10**6])
@pytest.mark.parametrize("threshold", [0.05, 0.3, 0.6, 0.8, 1])
def test_a_threshold_only_cuts_the_lists(measure, threshold, cost):
    texts = labelled_texts(40)[0]
    index = GraphIndex(n_jobs=2).fit(texts + [text[:-6] for text in texts] + texts[:3])
    full = index.search(k=5, measure=measure)
    with (
        patch.object(postings, "_ROW_COST", cost),
        patch("ngraph.search.corpus._BLOCK_QUERIES", 7),
    ):
        cut = index.search(k=5, measure=measure, threshold=threshold)
    assert cut.scores.any()
    assert cut.indices.tolist() == np.where(full.scores >= threshold, full.indices, -1).tolist()
    assert (np.diff(full.scores) <= 0).all()


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("c", "Vitamin C, daily"),
        ("AI", "What is ai?"),
        ("7", "platform 7"),
        ("猫", "我的猫很可爱"),
        ("早餐", "酒店的早餐很好"),
        ("ねこ", "うちのねこはかわいい"),
        ("서울", "서울에서 만나요"),
        ("ไป", "ฉันจะไปตลาด"),
        ("น้ำ", "ขอน้ำเย็นหน่อย"),
        ("किताब", "यह किताब अच्छी है"),
        ("CAFE", "un cafe\u0301 noir"),
        ("strasse", "Straße"),
        ("ｗｉｆｉ", "free wifi"),
        ("🎉", "done🎉"),
        (":-)", ":-)"),
        ("harbuor", "the harbour"),
        ("coop", "co\xadop"),
        ("wifi", "the wi-fi is down"),
        ("wi-fi", "the wifi is down"),
        ("wi fi", "the Wi\u2011Fi is down"),
        ("wifi", "酒店的Wi-Fi很慢"),
        ("usa", "made in the U.S.A."),
        ("A/C", "no ac"),
        ("f16", "an F-16"),
        ("MP-3", "an mp3"),
        ("50", "-$50"),
        ("c", "C++"),
    ],
)
def test_a_query_finds_its_text(query, text):
    others = ["cc 77 rain", "今天下雨", "ฝนตกหนัก", "\ud800", "?"]
    assert GraphIndex().fit([*others, text]).search(query).indices.tolist() == [len(others)]


@pytest.mark.parametrize(
    "forms",
    [
        ["-50.00", "50.00", "+50.00", "50.00-", "±50.00", "-.50", ".50"],
        ["C++", "C#", "C", "C+"],
        ["$100", "€100", "100", "100%", "-$100", "100 ₹"],
        ["x < 5", "x > 5", "x<=5", "x = 5", "x ≠ 5", "x 5"],
        ["a + b", "a < b", "a b"],
        ["x != 5", "x = 5", "x == 5"],
        ["AB+", "AB-", "AB"],
        ["气温-5度", "气温5度", "会C++的", "会C#的"],
        ["email", "mail"],
    ],
)
def test_signs_tell_texts_apart(forms):
    texts = [f"Refund of {form} today" for form in forms]
    index = GraphIndex().fit(texts)
    assert 0.5 < index.search(k=1).scores.min() <= index.search(k=1).scores.max() < 0.99
    assert index.search(texts, 1).indices.ravel().tolist() == list(range(len(texts)))


def test_a_query_prefers_its_own_form():
    index = GraphIndex().fit(["I use C#", "I use mail", "I use C++", "I use e-mail daily"])
    assert index.search(["c++", "c#", "email"], 1).indices.tolist() == [[2], [0], [3]]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("\u221250 €", "-50€"),
        ("don\u2019t", "don't"),
        ("> > quoted\n> lines", "quoted lines"),
        ("- one\n- two\n=====\n# three", "one two three"),
        ("pages 10-20 -- boundary-layer", "pages 10 20 boundary layer"),
        ("<b>bold</b>", "b bold b"),
    ],
)
def test_layout_is_no_sign(first, second):
    assert spell(first, True) == spell(second, True)


def test_an_index_of_format_2_spells_queries_as_it_did(tmp_path):
    index = ngraph.load_model(ROOT / "tests/models/version-2/index.ngraph")
    ngraph.save_model(index, tmp_path / "again")
    for each in (index, ngraph.load_model(tmp_path / "again")):
        assert each.search("$ the ferry+ is-late", 1).scores.tolist() == [1]


@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_is_spelled_as_any_other_text(text):
    assert spell(f"{text} é", True) == spell(f"{text} e", True)


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("مَرْحَبًا", "مرحبا"),
        ("كتـــاب", "كتاب"),
        ("أحمد", "احمد"),
        ("שָׁלוֹם", "שלום"),
        ("ılık", "ILIK"),
        ("Łódź", "lodz"),
        ("Đà Nẵng", "da nang"),
        ("Tromsø", "tromso"),
    ],
)
def test_points_and_strokes_are_accents(written, typed):
    assert GraphIndex().fit([written]).search(typed).scores.tolist() == [1]
    assert spell(written, False) != spell(typed, False)


def test_accents_can_count():
    index = GraphIndex(strip_accents=False).fit(["ma", "má", "mà"])
    assert index.search("má").indices.tolist() == [1]
    assert index.set_params(strip_accents=True).search("má").indices.tolist() == [1]


@every_measure
def test_nothing_matches(measure):
    for texts in (TEXTS, ["", " "]):
        index = GraphIndex().fit(texts)
        for query in ("zzzz", "", "?"):
            assert [each.shape for each in index.search(query, measure=measure)] == [(0,), (0,)]
        indices, scores = index.search(["zzzz", ""], 2, measure=measure)
        assert (indices.tolist(), scores.tolist()) == ([[-1, -1]] * 2, [[0, 0]] * 2)


def test_one_query_is_answered_as_in_a_batch():
    texts = labelled_texts(300)[0]
    index, queries = GraphIndex().fit(texts), ["ferry", " ".join(texts[:4]), " ".join(texts)]
    for query, indices, scores in zip(queries, *index.search(queries, 3), strict=True):
        assert np.array_equal(index.search(query, 3), [indices, scores])


@every_measure
def test_a_small_k_gives_the_start_of_a_large_one(measure):
    texts = labelled_texts(150)[0] * 3
    index = GraphIndex().fit(texts)
    few, every = (index.search(texts[:40], k, measure=measure).indices for k in (4, 450))
    assert few.tolist() == every[:, :4].tolist()
    assert (np.diff(few[:, :3]) == 150).all()  # copies tie


def test_results_that_cannot_fit_are_refused(monkeypatch):
    index = GraphIndex().fit(["the same"] * 10_000)
    monkeypatch.setenv("NGRAPH_MEMORY_GB", "1")
    with pytest.raises(InputError, match="Lower `k`"):
        index.search(k=10**4)


def test_shapes():
    index = GraphIndex().fit(TEXTS)
    assert index.search(["ferry"], 10**12).indices.tolist() == [[0, 3, -1, -1]]
    assert index.search(k=99).indices.tolist() == [[3, 2, -1], [-1] * 3, [0, 3, -1], [0, 2, -1]]
    assert index.search([], 2).indices.shape == (0, 2)
    assert GraphIndex().fit(["alone"]).search().indices.shape == (1, 0)


@every_measure
def test_copies_score_1_and_tie_in_order(measure):
    long = " ".join(labelled_texts(300)[0])
    index = GraphIndex().fit([long, "another", long.upper(), long, long + "!"])
    indices, scores = index.search(k=2, threshold=1, measure=measure)
    assert indices.tolist() == [[2, 3], [-1, -1], [0, 3], [0, 2], [0, 2]]
    assert scores[0].tolist() == [1, 1]


def test_counts_above_a_byte():
    texts = ["spam " * 256, "spam " * 600, "spam and eggs"]
    found = GraphIndex().fit(texts).search(texts)
    expected = np.minimum([plain_bm25(query, texts) for query in texts], 1)
    assert_allclose(as_table(found, 3), expected, atol=1e-5)


@pytest.mark.parametrize(
    "wrap",
    [iter, np.array, pl.Series, pd.DataFrame, lambda t: pd.Series(t, index=[9, 7, 5, 3][: len(t)])],
)
def test_containers(wrap):
    assert GraphIndex().fit(wrap(TEXTS)).search(wrap(["flour"]), 1).indices.tolist() == [[2]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda index: index.search("a", 0), "`k`"),
        (lambda index: index.search("a", threshold=80), "`threshold`"),
        (lambda index: index.search("a", measure="value"), "`measure`"),
        (lambda index: index.search(["a", None]), "position 1"),
        (lambda index: index.fit(pd.Series(["a", None])), "position 1"),
        (lambda index: index.fit("a text"), "single"),
        (lambda index: index.fit(TEXTS, names="abcd"), "`names`"),
        (lambda index: index.fit(["a"] * 40_000).search(k=10**5), "lower `k`"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call(GraphIndex().fit(TEXTS))


def test_saving(tmp_path):
    index = GraphIndex().fit(TEXTS, names=pd.Series(TEXTS, index=[9, 7, 5, 3]).index)
    before = pickle.dumps(index)
    ngraph.save_model(index, tmp_path / "index")
    loaded = ngraph.load_model(tmp_path / "index")
    assert (loaded.names_, loaded.excerpts_) == (["9", "7", "5", "3"], TEXTS)
    for queries in (None, TEXTS):
        assert np.array_equal(loaded.search(queries), index.search(queries))
    assert pickle.dumps(index) == before


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("edge_counts", lambda counts: counts[:-1]),
        ("edge_counts", lambda counts: counts[:, :-1]),
        ("edge_counts", lambda counts: counts * -1.0),
        ("edge_counts", lambda counts: counts * np.uint8(0)),
        ("in_opening", lambda counts: counts[:-1]),
        ("in_opening", lambda counts: counts + 1),
        ("excerpts_", lambda excerpts: [1] * len(excerpts)),
        ("names_", lambda _: ["one"]),
        (
            "vocabulary_",
            lambda own: ngraph.Vocabulary(ngraph.GraphParams(), own.alphabet, own.tables),
        ),
    ],
)
def test_parts_that_disagree_are_refused(name, change, tmp_path):
    index = GraphIndex().fit(TEXTS)
    state = index._export_state()
    with patch.object(GraphIndex, "_export_state", lambda _: state | {name: change(state[name])}):
        ngraph.save_model(index, tmp_path / "index")
    with pytest.raises(ModelFileError, match="does not fit"):
        ngraph.load_model(tmp_path / "index")


@pytest.mark.slow
def test_quality_on_real_data():
    from benchmarks.tasks.search import ndcg, reciprocal_ranks

    rows = load_rows("cranfield")
    texts, queries = ([r for r in rows if r["kind"] == kind] for kind in ("document", "query"))
    gains = np.array([[5 - q["relevant"].get(text["id"], 5) for text in texts] for q in queries])
    found = GraphIndex().fit(r["text"] for r in texts).search(r["text"] for r in queries)
    assert ndcg(found.indices, gains).mean() > 0.375

    rows = load_rows("wikispeedia")
    index, titles = GraphIndex().fit(r["text"] for r in rows), [r["title"] for r in rows]
    assert reciprocal_ranks(index.search(titles).indices, range(len(rows))).mean() > 0.96
