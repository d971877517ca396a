import math
import random
from collections import Counter
from statistics import fmean

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from scipy.stats import rankdata
from sklearn.base import clone
from support import ROOT, load_rows

from ngraph import GraphSet, GraphSummarizer, NGramGraph, load_model, ops, save_model, similarity
from ngraph.exceptions import SummaryWarning
from ngraph.sentences import split_sentences
from ngraph.summarizing.mudos import chunk_ends, common_content

NEWS = [path.read_text("utf-8") for path in sorted((ROOT / "examples" / "harbour").iterdir())]
ADVERT = "Sign up for our newsletter to get local news every morning."
SCORINGS = ["coverage", "sentence", "chunk"]
REDUNDANCIES = ["removal", "novelty", "none"]


def in_order_chosen(summary):
    return [each.text for each in sorted(summary.sentences, key=lambda each: each.rank)]


def random_documents(seed):
    rng = random.Random(seed)
    words = ["storm", "harbour", "ferry", "boats", "island", "closed", "sank", "quay", "on", "the"]

    def sentence():
        return " ".join(rng.choices(words, k=rng.randint(2, 7))).capitalize() + "."

    return [" ".join(sentence() for _ in range(rng.randint(2, 5))) for _ in range(1 + seed % 4)]


def arcs(text):
    return set(NGramGraph.from_text(text, lowercase=True).edges())


def plain_choice(texts, max_words, best_of, repeats):
    chosen = []
    while left := [
        i
        for i, text in enumerate(texts)
        if i not in chosen
        and sum(len(texts[j].split()) for j in [*chosen, i]) <= max_words
        and not any(repeats(i, j) for j in chosen)
    ]:
        chosen.append(best_of(left, chosen))
    return [texts[i] for i in chosen]


@pytest.mark.parametrize("seed", range(12))
def test_the_default_equals_a_plain_version(seed):
    documents = random_documents(seed)
    places = [
        (number, position, each.text)
        for number, text in enumerate(documents)
        for position, each in enumerate(split_sentences(text))
    ]
    numbers, positions, texts = zip(*places, strict=True)
    own = [arcs(f" {text[:-1]} ") for text in texts]
    edges = [set(map(frozenset, each)) for each in own]

    def worth(edge):
        holders = [number for number, each in zip(numbers, edges, strict=True) if edge in each]
        return math.sqrt((len(holders) + len(set(holders))) / 2 - 1)

    def score(i, chosen):
        gain = math.fsum(map(worth, edges[i].difference(*(edges[j] for j in chosen))))
        return gain * (1 + (1 + positions[i]) ** -0.75) / len(texts[i]) ** 0.9

    expected = plain_choice(
        texts,
        20,
        lambda left, chosen: max(left, key=lambda i: score(i, chosen)),
        lambda i, j: len(own[i] & own[j]) / len(own[i]) > 0.7,
    )
    assert in_order_chosen(GraphSummarizer(20).summarize(documents)) == expected


@pytest.mark.parametrize("seed", range(1, 7))
@pytest.mark.parametrize("scoring", ["sentence", "chunk"])
@pytest.mark.parametrize("redundancy", ["removal", "novelty"])
def test_the_published_forms_follow_the_slides(seed, scoring, redundancy):
    def graph(text):
        return NGramGraph.from_text(text, lowercase=True)

    def likeness(a, b):
        return similarity(a, b, "normalized_value")

    documents = random_documents(seed)
    texts = [each.text for text in documents for each in split_sentences(text)]
    common = ops.intersection([graph(text) for text in documents]) - graph("the island")
    content = common | ops.centroid([graph(" ferry "), graph(" boats ")])
    ends = chunk_ends([text.lower() for text in texts]) if scoring == "chunk" else ""
    chunked = ["".join(c + "|" * (c in ends) for c in text.lower()).split("|") for text in texts]
    scores = [sum(likeness(graph(chunk), content) for chunk in chunks) for chunks in chunked]

    def best_of(left, chosen):
        ranks = rankdata([scores[i] for i in left])
        if redundancy == "novelty":
            said = graph(" ".join(texts[i] for i in chosen)) - content
            ranks -= rankdata([likeness(graph(texts[i]) - content, said) for i in left])
        return left[ranks.argmax()]

    def repeats(i, j):
        own = arcs(texts[i])
        return redundancy == "removal" and len(own & arcs(texts[j])) / len(own) > 0.4

    summarizer = GraphSummarizer(
        14, scoring=scoring, redundancy=redundancy, synonyms={"Ferry": "boats"}
    )
    summary = summarizer.summarize(documents, "ferry", background=["the island"])
    assert in_order_chosen(summary) == plain_choice(texts, 14, best_of, repeats)


def test_without_an_intersection_the_content_is_what_most_documents_hold():
    content = common_content(GraphSet.from_texts(["abcd", "abcde", "wxyz", ""]))
    assert content.edges() == {("abc", "bcd"): 1.0, ("bcd", "abc"): 1.0}


@pytest.mark.filterwarnings("ignore::ngraph.exceptions.SummaryWarning")
@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    st.lists(st.text("abB  ..\n中。]^\\\ud800", max_size=50), max_size=4),
    st.integers(1, 12),
    st.integers(1, 60),
    st.sampled_from(SCORINGS),
    st.sampled_from(REDUNDANCIES),
    st.sampled_from([None, "ab", "中", "?"]),
    st.lists(st.text("ab .", max_size=12), max_size=2),
)
def test_limits_hold_and_sentences_are_traced(
    documents, max_words, max_chars, scoring, redundancy, query, others
):
    summarizer = GraphSummarizer(
        max_words, max_chars=max_chars, scoring=scoring, redundancy=redundancy
    )
    summary = summarizer.summarize(documents, query, seen=others[:1], background=others[1:])
    assert len(summary.text.split()) <= summary.n_words <= max_words
    assert len(summary.text) <= max_chars
    places = [(each.document, each.start) for each in summary.sentences]
    assert places == sorted(set(places))
    for text, document, start, end, _ in summary.sentences:
        assert (text, start, end) in split_sentences(documents[document])


def test_limits_are_reached_exactly():
    text = "One two three. Four five."
    assert GraphSummarizer(5).summarize([text]).text == text
    assert GraphSummarizer(max_chars=len(text)).summarize([text]).text == text
    assert len(GraphSummarizer(max_chars=len(text) - 1).summarize([text]).sentences) == 1
    assert 90 < GraphSummarizer().summarize(NEWS).n_words <= 100
    assert GraphSummarizer(max_chars=5000).summarize(NEWS).n_words > 200


@pytest.mark.parametrize("scoring", SCORINGS)
@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        (["ALL CAPS HERE."], "ALL CAPS HERE."),
        ([""], ""),
        ([], ""),
        (["Abcd efg.", "Tuvw xyz."], "Abcd efg. Tuvw xyz."),
        (["I", "I", " "], "I"),
        (["😀😀😀😀"], "😀😀😀😀"),
        (["The same again."] * 500, "The same again."),
    ],
)
def test_awkward_documents(scoring, documents, expected):
    assert GraphSummarizer(scoring=scoring).summarize(documents).text == expected


@pytest.mark.parametrize("scoring", SCORINGS)
def test_a_query_steers_and_synonyms_widen_it(scoring):
    documents = [text.replace(ADVERT, "") for text in NEWS[:2]] + ["Snow fell."]
    summarizer = GraphSummarizer(15, scoring=scoring, synonyms={"air lift": ["helicopter food"]})
    assert "helicopter" not in summarizer.summarize(documents).text
    if scoring == "coverage":
        assert "helicopter" in summarizer.summarize(documents, "Air-lift?").text
    else:  # the query is only a part of the content, so the rest is taken away
        found = summarizer.summarize(documents, "Air-lift?", background=documents)
        assert "helicopter" in found.text


@pytest.mark.parametrize(
    ("query", "expected"),
    [("茶", "大堂有免费的茶。"), ("早餐", "早餐很丰富。"), (None, "房间很干净。")],
)
def test_chinese_needs_no_settings(query, expected):
    reviews = ["早餐很丰富。房间很干净。", "大堂有免费的茶。我们的房间也很干净。"]
    assert GraphSummarizer(8).summarize(reviews, query).text == expected


@pytest.mark.parametrize("language", ["tha", "jpn", "hin", "arb", "amh", "bod"])
def test_real_scripts_are_shortened(language):
    text = next(row["text"] for row in load_rows("udhr") if row["label"] == language)
    summary = GraphSummarizer().summarize([text])
    assert 80 <= summary.n_words <= 100
    assert len(summary.text) < 1000


def test_the_background_takes_the_worth_from_boilerplate():
    other = f"A bakery has won the county prize. {ADVERT}"
    assert ADVERT in GraphSummarizer(50).summarize(NEWS).text
    assert ADVERT not in GraphSummarizer(50).summarize(NEWS, background=[other]).text
    published = GraphSummarizer(11, scoring="sentence")
    assert published.summarize(NEWS).text == ADVERT
    graph = NGramGraph.from_text(other, lowercase=True)
    assert published.summarize(NEWS, background=graph).text != ADVERT


@pytest.mark.parametrize("scoring", SCORINGS)
@pytest.mark.parametrize("redundancy", REDUNDANCIES)
def test_what_was_seen_is_skipped(scoring, redundancy):
    summarizer = GraphSummarizer(500, scoring=scoring, redundancy=redundancy)
    reworded = NEWS[0].upper().replace("SHORTLY", "JUST")
    update = summarizer.summarize(NEWS, seen=[reworded])
    assert {each.document for each in update.sentences} == {1, 2}
    assert ADVERT not in update.text
    assert summarizer.summarize(NEWS, seen=NEWS).text == ""


def test_an_empty_or_general_summary_says_why():
    with pytest.warns(SummaryWarning, match="shortest has 9 words"):
        assert GraphSummarizer(3).summarize(NEWS).text == ""
    with pytest.warns(SummaryWarning, match="matches the query"):
        general = GraphSummarizer().summarize(NEWS, "zygote")
    assert general == GraphSummarizer().summarize(NEWS)


@pytest.mark.parametrize(
    "change",
    [
        {"max_chars": 200},
        {"scoring": "sentence"},
        {"scoring": "chunk"},
        {"redundancy": "novelty"},
        {"max_overlap": 0.0},
        {"lmin": 1},
        {"lmax": 9},
        {"dwin": 30},
        {"analyzer": "word"},
        {"preprocessor": lambda text: text[:20]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_parameters_change_the_summary(change):
    assert GraphSummarizer(90, **change).summarize(NEWS) != GraphSummarizer(90).summarize(NEWS)


def test_headings_are_left_out_but_a_list_of_remarks_is_not():
    text = "Article 1\n\nAll are equal.\n\nArticle 2\n\nNone may be held."
    assert GraphSummarizer().summarize([text]).text == "All are equal. None may be held."
    assert len(GraphSummarizer().summarize(["Good tea\nSlow staff\nCold soup"]).sentences) == 3


def test_only_removal_bars_repeats():
    counts = [
        Counter(in_order_chosen(GraphSummarizer(500, redundancy=each).summarize(NEWS)))[ADVERT]
        for each in ("removal", "none")
    ]
    assert counts == [1, 3]


@pytest.mark.parametrize(
    ("options", "arguments", "message"),
    [
        ({}, {"documents": "one text"}, r"Pass \[text\]"),
        ({}, {"documents": ["a", None]}, "position 1"),
        ({}, {"seen": "one text"}, "`seen`: "),
        ({}, {"query": ["a"]}, "one string"),
        ({}, {"query": "word " * 1001}, "limit is 1,000"),
        ({}, {"background": NGramGraph.from_text("abcd")}, "as texts"),
        ({"max_words": 0}, {}, "`max_words` must"),
        ({"scoring": "best"}, {}, "'coverage'"),
        ({"max_overlap": 40}, {}, "from 0 to 1"),
        ({"synonyms": {"a": [1]}}, {}, "to strings"),
        ({"scoring": "chunk", "analyzer": "word"}, {}, "char"),
        ({"redundancy": "novelty", "max_words": 10**6}, {"documents": ["Ab."] * 4000}, "limit"),
    ],
)
def test_bad_input_is_explained(options, arguments, message):
    with pytest.raises(ValueError, match=message):
        GraphSummarizer(**options).summarize(**{"documents": NEWS} | arguments)


def test_containers_clones_and_model_files_give_the_same(tmp_path):
    summarizer = GraphSummarizer(20, synonyms={"cost": ["price"]})
    expected = summarizer.summarize(NEWS, "cost")
    assert "price" in expected.text
    assert clone(summarizer).fit().summarize(iter(NEWS), "cost") == expected
    save_model(summarizer, tmp_path / "model")
    assert load_model(tmp_path / "model").summarize(pd.Series(NEWS), "cost") == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "max_words", "floor"), [("opinosis", 25, 30), ("multinews", 230, 45)]
)
def test_rouge_floors(name, max_words, floor):
    scorer, scores = RougeScorer(["rouge1"], use_stemmer=True), []
    for row in load_rows(name):
        text = GraphSummarizer(max_words).summarize(row["documents"]).text
        scores.append(fmean(scorer.score(r, text)["rouge1"].fmeasure for r in row["references"]))
    assert 100 * fmean(scores) >= floor


@pytest.mark.parametrize("redundancy", REDUNDANCIES)
def test_the_last_bits_of_a_score_decide_nothing(redundancy, monkeypatch):
    def summaries():
        summarizer = GraphSummarizer(scoring="sentence", redundancy=redundancy)
        return [in_order_chosen(summarizer.summarize(random_documents(seed))) for seed in range(5)]

    def rounded_otherwise(*arguments):
        scores = similarity(*arguments)
        return scores * [1 + 2e-16 * (row % 3) for row in range(len(scores))]

    expected = summaries()
    monkeypatch.setattr("ngraph.summarizing.mudos.similarity", rounded_otherwise)
    assert summaries() == expected
