"""Thesauri, WordNet, link graphs, and finding their terms in strings."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from semantics_support import small_thesaurus, small_wiki, wordnet
from support import load_rows

from benchmarks.tasks import semantics as tasks
from ngraph import NGramGraph, load_model, save_model, similarity
from ngraph.semantics import (
    LinkGraph,
    PolarityClassifier,
    SymbolicGraph,
    Thesaurus,
    WordNet,
    find_mentions,
)


def test_published_relatedness_is_the_mean_over_pairs_of_definitions():
    words = small_thesaurus()
    graphs = [
        [NGramGraph.from_text(sense.definition) for sense in words.senses(term)]
        for term in ("bank", "current")
    ]
    expected = np.mean([similarity(a, b, "normalized_value") for a, b in product(*graphs)])
    assert expected > 0
    assert words.relatedness("bank", "current", form="published") == pytest.approx(expected)


@pytest.mark.parametrize("form", ["default", "published"])
def test_a_score_does_not_depend_on_its_batch(form):
    words, terms = small_thesaurus(), ["loan", "", "bank", "xyzzy", "otter", "riverbank"]
    firsts, seconds = zip(*list(product(terms, terms)) * 2, strict=True)
    alone = [words.relatedness(a, b, form=form) for a, b in product(terms, terms)]
    assert words.pairwise_relatedness(terms, form=form).ravel() == pytest.approx(alone)
    assert words.paired_relatedness(firsts, seconds, form=form) == pytest.approx(alone * 2)
    assert alone[0] == pytest.approx(1)
    assert alone[1] == alone[3] == 0


def test_tables_frames_and_mappings_agree():
    rows = [("Café", "a place"), ("cafe\u0301", "a drink"), ("ｃafé", "a\xa0\ndrink"), ("tea", "")]
    for words in (
        Thesaurus.from_table(rows),
        Thesaurus.from_table(pd.DataFrame(rows)),
        Thesaurus({"CAFÉ": ["a place", "a drink"]}),
    ):
        assert list(words) == ["café"]
        assert [sense.definition for sense in words.senses(" Café")] == ["a place", "a drink"]


def test_graph_parameters_reach_the_senses():
    entries = {"河": "大的水流", "溪": "山里流的水", "税": "交给国家之钱"}
    assert Thesaurus(entries).relatedness("河", "溪") == 0
    words = Thesaurus(entries, lmin=1, dwin=2)
    assert words.relatedness("河", "溪") > 3 * words.relatedness("河", "税")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Thesaurus({}), "at least one term"),
        (lambda: Thesaurus({"a": None}), "position 0"),
        (lambda: Thesaurus.from_table([("a", "b"), ("c", float("nan"))]), "position 1"),
        (lambda: Thesaurus.from_table("words.csv"), "read_table"),
        (lambda: small_thesaurus().relatedness("bank", None), "position 1"),
        (lambda: small_thesaurus().relatedness("bank", "loan", form="new"), "'published'"),
        (lambda: small_thesaurus().paired_relatedness(["a"], []), "1 terms with 0"),
        (lambda: LinkGraph({"a": []}), "at least one link"),
        (lambda: small_wiki().article("Pluto"), "No article"),
        (lambda: WordNet("no such folder"), "apt install wordnet-base wordnet-sense-index"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("form", "pos", "lemmas"),
    [
        ("Geese", "n", {"goose"}),
        ("churches", "n", {"church"}),
        ("hoped", "v", {"hope"}),
        ("hopped", "v", {"hop"}),
        ("saw", "v", {"saw", "see"}),
        ("happiest", "a", {"happy"}),
        ("gave up", "v", {"give up"}),
        ("hot-dogs", "n", {"hot dog"}),
        ("attorneys general", "n", {"attorney general"}),
        ("points of view", "n", {"point of view"}),
        ("field mice", "n", {"field mouse"}),
        ("cupsful", "n", {"cupful"}),
        ("boxesful", "n", {"boxful"}),
        ("successful", "n", set()),
        ("boss", "n", {"boss"}),
        ("bank%1", None, set()),
    ],
)
def test_wordnet_knows_inflected_forms(form, pos, lemmas):
    assert {sense.term for sense in wordnet().senses(form, pos)} == lemmas


def test_wordnet_reads_a_sense_whole():
    sense = wordnet().senses("bank")[1]
    assert (sense.key, str(sense), sense.count) == ("bank%1:14:00::", "bank.n.2", 20)
    assert sense.definition.endswith("lending activities")
    assert "banking company" in sense.synonyms
    assert len(sense.examples) == 2
    assert pickle.loads(pickle.dumps(wordnet())).senses("bank")[1] == sense


def test_a_damaged_wordnet_is_named(tmp_path):
    for name in ("noun", "verb", "adj", "adv"):
        (tmp_path / f"data.{name}").touch()
        (tmp_path / f"{name}.exc").touch()
    (tmp_path / "index.sense").write_text("cat%1:05:00:: 00000001 1 0\n")
    with pytest.raises(ValueError, match="damaged"):
        WordNet(tmp_path).senses("cat")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "floor"), [("wordsim353", 0.55), ("simlex999", 0.52)])
def test_relatedness_agrees_with_people(name, floor):
    rows = load_rows(name)
    assert tasks.agreement(wordnet().paired_relatedness(*tasks.word_pairs(rows)), rows) >= floor


def test_link_overlap_is_a_centred_cosine():
    wiki = LinkGraph.from_table([("a", "b"), ("a", "b"), ("b", "c"), ("c", "a"), ("d", "c")])
    neighbors = np.array([[1, 1, 1, 0], [1, 1, 1, 0], [1, 1, 1, 1], [0, 0, 1, 1]])
    vectors = neighbors * (np.log(5 / (1 + neighbors.sum(axis=0))) + 1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert wiki.pairwise_relatedness(list("abcd")) == pytest.approx(vectors @ vectors.T)


@given(st.sets(st.text("ab", min_size=1, max_size=4), min_size=1), st.text("abc", max_size=12))
def test_annotation_finds_the_maximal_known_substrings(terms, text):
    places = range(len(text) + 1)
    known = [(i, j) for i in places for j in places if text[i:j] in terms]
    maximal = [(i, j) for i, j in known if sum(a <= i and j <= b for a, b in known) == 1]
    graph = SymbolicGraph(Thesaurus(dict.fromkeys(terms, "a meaning")), min_length=1)
    assert [(each.start, each.end) for each in graph.annotate(text)] == maximal
    assert {sense.term for sense in graph.meanings(text)} == {text[i:j] for i, j in maximal}
    edges = graph.edges(text)
    assert sorted(child for _, child in edges) == sorted({text[i:j] for i, j in known} - {text})
    assert all(child in parent for parent, child in edges)


def test_annotation_keeps_offsets_and_skips_short_pieces():
    graph = SymbolicGraph(Thesaurus(dict.fromkeys(["strasse", "café", "ox", "水"], "a meaning")))
    found = graph.annotate("Hauptstraße cafe\u0301s box ox 水果")
    assert [each.text for each in found] == ["straße", "cafe\u0301", "ox", "水"]
    assert [each.start for each in found] == [5, 12, 23, 26]


def test_mentions_in_english():
    text = "She saw the saw. The dog's owner won't give up\nhot dogs in 1999, or ice, cream."
    found = find_mentions(text, wordnet())
    assert [each.text for each in found[:4]] == ["saw", "saw", "dog", "owner"]
    assert [each.text for each in found[-3:]] == ["hot dogs", "ice", "cream"]
    assert all(text[each.start : each.end] == each.text for each in found)
    assert [{sense.pos for sense in each.senses} for each in found[:2]] == [{"v"}, {"n"}]
    assert "won" not in [each.text for each in found]


def test_mentions_without_spaces():
    words = Thesaurus(dict.fromkeys(["银行", "行", "贷款"], "意思"))
    assert [each.text for each in find_mentions("我去银行贷款。", words)] == ["银行", "贷款"]


@pytest.mark.parametrize(
    "columns",
    [
        {0: "dog", 1: "a pet"},
        {"Definition": "a pet", "Term": "dog"},
        {"gloss": "a pet", "term": "dog"},
        {"id": 7, "description": "a pet", "term": "dog"},
    ],
)
def test_the_columns_of_a_frame_go_by_their_names(columns):
    words = Thesaurus.from_table(pd.DataFrame([columns]))
    assert [sense.definition for sense in words.senses("dog")] == ["a pet"]


def test_a_model_file_holds_either_lexicon_by_its_arguments(tmp_path):
    words = Thesaurus({"河": "大的水流", "溪": "山里流的水"}, lmin=1, dwin=2)
    for lexicon, terms in ((words, ("河", "溪")), (wordnet(), ("river", "brook"))):
        save_model(PolarityClassifier(lexicon), tmp_path / "model.ngraph")
        loaded = load_model(tmp_path / "model.ngraph").thesaurus
        assert type(loaded) is type(lexicon)
        expected = lexicon.relatedness(*terms, form="published")
        assert loaded.relatedness(*terms, form="published") == expected > 0
