"""The fast and exact searches, on made-up numbers and on real text."""

import tracemalloc
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from semantics_support import small_thesaurus, small_wiki, wordnet
from support import load_rows

from benchmarks.tasks import semantics as tasks
from ngraph.semantics import Thesaurus, disambiguate, disambiguate_text, find_mentions
from ngraph.semantics.reading import disambiguate_documents


@given(st.lists(st.integers(1, 4), min_size=2, max_size=5), st.integers(0, 999), st.booleans())
def test_both_searches_against_plain_enumeration(sizes, seed, has_prior):
    ends = np.cumsum(sizes)
    terms = [list(range(end - size, end)) for end, size in zip(ends, sizes, strict=True)]
    matrix = np.random.default_rng(seed).integers(-2, 4, (ends[-1],) * 2) / 10  # with many ties
    prior = 0.1 * has_prior

    def value(choice):
        pairs = [(matrix[a, b] + matrix[b, a]) / 2 for a, b in combinations(choice, 2)]
        ranks = [term.index(sense) + 1 for term, sense in zip(terms, choice, strict=True)]
        return np.mean(pairs) - prior * np.mean(np.log(ranks))

    exact = disambiguate(terms, lambda a, b: matrix[a, b], method="exact", prior=prior)
    assert exact.objective == pytest.approx(max(map(value, product(*terms))))
    assert exact.objective == pytest.approx(value(exact.senses))
    fast = disambiguate(terms, matrix, prior=prior)
    assert fast.objective == pytest.approx(value(fast.senses))
    assert (np.diff(fast.history)[:-1] > 0).all()
    assert fast.history[-1] == fast.history[-2]
    for place, term in enumerate(terms):
        for sense in term:
            changed = [*fast.senses[:place], sense, *fast.senses[place + 1 :]]
            assert value(changed) <= fast.objective + 1e-9


def test_the_fast_method_is_not_always_exact():
    """It guesses (a2, b1), worth 2, and moves to (a1, b1), from where either change loses."""
    table = {("a1", "b1"): 3, ("a1", "b2"): 0, ("a2", "b1"): 2, ("a2", "b2"): 4}
    fast, exact = (
        disambiguate(
            [["a1", "a2"], ["b1", "b2"]], lambda *p: table.get(tuple(sorted(p)), 0), method=m
        )
        for m in ("fast", "exact")
    )
    assert (fast.senses, fast.history, fast.sweeps) == (["a1", "b1"], [2, 3, 3], 2)
    assert (exact.senses, exact.objective, exact.sweeps) == (["a2", "b2"], 4, 0)


def test_the_exact_method_refuses_before_comparing_anything():
    with pytest.raises(ValueError, match=r"10\^8.0 combinations"):
        disambiguate([range(10)] * 8, lambda *_: pytest.fail("compared"), method="exact")


@pytest.mark.parametrize("method", ["fast", "exact"])
def test_unknown_repeated_and_missing_terms(method):
    words = small_thesaurus()
    result = disambiguate(["bank", "xyzzy", "otter", "BANK", "reed"], words, method=method)
    assert [each and each.key for each in result.senses] == [
        "bank#2", None, "otter#1", "bank#2", "reed#1",
    ]  # fmt: skip
    assert (
        result.objective == disambiguate(["bank", "otter", "reed"], words, method=method).objective
    )
    assert disambiguate([], words, method=method).senses == []
    assert disambiguate(["bank"], words, method=method).senses[0].key == "bank#1"
    assert disambiguate(["river"] * 99, words, method=method).objective == 0
    assert disambiguate_text("", words, method=method).senses == []


@pytest.mark.parametrize(
    ("other", "title"),
    [("Venus", "Mercury (planet)"), ("Zinc", "Mercury (element)"), ("Juno", "Mercury (god)")],
)
def test_links_choose_the_article(other, title):
    assert disambiguate(["mercury", other], small_wiki()).senses[0].key == title


@pytest.mark.parametrize(
    ("terms", "options", "message"),
    [
        ("bank loan", {}, "single one"),
        (["bank", None], {}, "position 1"),
        (["bank", 7], {}, "neither a term nor a Sense"),
        (["bank"], {"prior": -1}, "at least 0"),
        (["bank"], {"method": "slow"}, "'fast', 'exact'"),
        ([[0, 1]], {"relatedness": np.eye(3)}, "2 x 2"),
        ([[0, 1]], {"relatedness": lambda *_: np.nan}, "NaN"),
        ([range(20_001)], {"relatedness": max}, "limit of 20,000"),
    ],
)
def test_bad_input_is_explained(terms, options, message):
    with pytest.raises(ValueError, match=message):
        disambiguate(terms, **{"relatedness": small_thesaurus(), **options})


def test_one_word_takes_two_senses_in_a_long_text():
    text = "An otter sat on the bank by the river. The bank gave us a loan and a mortgage. " * 150
    result = disambiguate_text(text, small_thesaurus())
    banks = [sense.key for sense in result.senses if sense.term == "bank"]
    assert banks == ["bank#2", "bank#1"] * 150


def test_documents_read_together_do_not_affect_each_other():
    words = small_thesaurus()
    texts = ["The bank of the river.", "", "A loan from the bank."]
    together = disambiguate_documents([find_mentions(text, words) for text in texts], words)
    for text, reading in zip(texts, together, strict=True):
        alone = disambiguate_text(text, words)
        assert reading.senses == alone.senses
        assert reading.objective == pytest.approx(alone.objective)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("choose", "floor"),
    [(lambda *given: disambiguate_text(*given).senses, 0.685), (tasks.without_order, 0.57)],
)
def test_f1_on_real_text(choose, floor):
    rows = [row for row in load_rows("wsd_all") if row["dataset"] != tasks.DEVELOPMENT]
    documents = tasks.tagged_documents(rows, wordnet())
    by_set = tasks.hits(documents, lambda mentions: choose(mentions, wordnet()))
    hits = np.concatenate(list(by_set.values()))
    assert len(hits) == 6798
    assert hits.mean() >= floor


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("graph", [{}, {"lmin": 2, "lmax": 4}, {"window": "nonsymmetric"}])
def test_summing_vectors_chooses_as_the_table_of_pairs_does(seed, graph):
    rng = np.random.default_rng(seed)
    words = ["".join(rng.choice(list("abcdefgh"), 4)) for _ in range(30)]
    entries = {
        term: [" ".join(rng.choice(words, 3)) for _ in range(rng.integers(1, 5))]
        for term in words[: 1 + 3 * seed]
    }
    thesaurus, prior = Thesaurus(entries, **graph), 0.01 * (seed % 2)
    terms = [thesaurus.senses(term) for term in thesaurus]
    table = thesaurus.sense_relatedness([sense for senses in terms for sense in senses])
    summed, tabled = (disambiguate(terms, each, prior=prior) for each in (thesaurus, table))
    assert summed.senses == tabled.senses
    assert summed.history == pytest.approx(tabled.history)


def test_a_thesaurus_with_its_own_relatedness_is_asked():
    class Contrary(Thesaurus):
        def sense_relatedness(self, senses):
            return 1 - super().sense_relatedness(senses)

    entries = {"bank": ["lends money", "beside a river"], "otter": "lives beside a river"}
    chosen = [
        disambiguate(list(entries), kind(entries)).senses[0] for kind in (Thesaurus, Contrary)
    ]
    assert [sense.key for sense in chosen] == ["bank#2", "bank#1"]


@pytest.mark.slow
def test_many_terms_need_no_table_of_pairs():
    entries = {f"term{n}": [f"thing {n}", f"matter {n % 97}"] for n in range(3000)}
    tracemalloc.start()
    result = disambiguate(list(entries), Thesaurus(entries))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(result.senses) == 3000
    assert peak < 6000**2 * 8 / 5
