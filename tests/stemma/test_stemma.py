import random
from itertools import permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, load_rows

from benchmarks.tasks.copying import Scribes, neighbour_joining, simulate, spanning_tree
from ngraph import build_stemma, pairwise_similarity
from ngraph.stemma import read_newick, sign_similarity
from ngraph.stemma.parsimony import Parsimony

COPIES = {
    path.stem: path.read_text("utf-8") for path in (ROOT / "examples" / "manuscripts").iterdir()
}
METHODS = ["auto", "parsimony", "threshold", "spanning"]


def links(edges):
    return set(map(frozenset, edges))


def test_the_lost_copy_of_the_example_is_found_with_its_readings():
    stemma = build_stemma(COPIES, root="A")
    assert stemma.edges == [
        ("A", "B"), ("B", "C"), ("B", "D"), ("A", "lost-1"),
        ("lost-1", "E"), ("E", "H"), ("lost-1", "F"), ("F", "G"),
    ]  # fmt: skip
    assert stemma.families == [list("ABCD"), list("EFGH")]
    grams = " ".join(source for source, _ in stemma.graph("lost-1").edges())
    assert "pilgri" in grams  # shared by E and F
    assert "pedlar" not in grams  # only in A's branch
    assert "Easter" not in grams  # F's own
    assert links(build_stemma(COPIES).edges) == links(stemma.edges)


def test_the_published_form_merges_the_ends_of_weak_links():
    plain = build_stemma(COPIES, method="spanning")
    (first, second), weakest = min(
        zip(plain.edges, plain.similarities, strict=True), key=lambda link: link[1]
    )
    merged = build_stemma(COPIES, method="threshold", threshold=weakest + 1e-9)
    assert (plain.latent, len(merged.families)) == ([], 2)
    assert links(merged.edges) ^ links(plain.edges) == links(
        [(first, second), (first, "lost-1"), ("lost-1", second)]
    )
    assert merged.graph("lost-1") == plain.graph(first) | plain.graph(second)
    assert len(build_stemma(COPIES, threshold=weakest).families) == 1


def test_order_wrapping_and_container_change_nothing():
    rewrapped = {name: "\r\n".join(COPIES[name].split()) for name in sorted(COPIES, reverse=True)}
    assert build_stemma(pd.Series(rewrapped)) == build_stemma(COPIES)


@pytest.mark.parametrize("method", METHODS)
def test_identical_manuscripts_are_neighbours(method):
    stemma = build_stemma(COPIES | {"twin": COPIES["C"]}, method=method)
    assert {"C", "twin"} in links(stemma.edges)


def test_a_fragment_hangs_from_its_source():
    stemma = build_stemma(COPIES | {"scrap": COPIES["H"][:200]})
    assert [link for link in links(stemma.edges) if "scrap" in link] == [{"H", "scrap"}]


@pytest.mark.parametrize("method", ["auto", "parsimony"])
def test_fragments_that_barely_overlap_are_no_hubs(method):
    scraps = {"start": COPIES["H"][:130], "middle": COPIES["C"][120:250], "end": COPIES["D"][-130:]}
    scraps["start"] = scraps["start"].replace(" the ", " ye ", 1)
    scraps["copy"] = scraps["start"].replace("bridge", "brigge")
    stemma = build_stemma(COPIES | scraps, method=method)
    among_full = [edge for edge in stemma.edges if not set(edge) & set(scraps)]
    assert links(among_full) == links(build_stemma(COPIES).edges)
    assert {"start", "copy"} in links(stemma.edges)
    assert min(stemma.similarities) > 0.8


def test_widely_differing_copies_get_their_spanning_tree():
    witnesses, _ = simulate(COPIES["A"], 15, 0, Scribes(respellers=1))
    assert build_stemma(witnesses) == build_stemma(witnesses, method="spanning")
    assert build_stemma(witnesses, method="parsimony").method == "parsimony"
    assert build_stemma(COPIES).method == "parsimony"


def test_two_unrelated_traditions_meet_in_one_link():
    others = {name.lower(): text[::-1] for name, text in COPIES.items()}
    stemma = build_stemma(COPIES | others)
    assert stemma.families == [list("ABCDEFGH"), list("abcdefgh")]
    tree = nx.Graph(stemma.edges)
    for first, second in permutations("abcdefgh", 2):
        assert not set(nx.shortest_path(tree, first, second)) & set(COPIES)


@pytest.mark.parametrize(
    "options",
    [{"analyzer": "word"}, {"lmin": 4, "lmax": 6, "dwin": 2}, {"preprocessor": lambda t: t[::-1]}],
)
def test_other_graphs_find_the_same_tree(options):
    stemma, usual = build_stemma(COPIES, **options), build_stemma(COPIES)
    assert links(stemma.edges) == links(usual.edges)
    assert stemma.graph("A").edges() != usual.graph("A").edges()


def test_the_rank_follows_the_alphabet():
    bases = "".join(random.Random(0).choices("ACGT", k=2000))
    assert build_stemma({"a": bases, "b": bases}).graphs.params.lmin == 14
    assert build_stemma(COPIES).graphs.params.lmin == 6


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    st.dictionaries(
        st.sampled_from(["a", "b", "c", "lost-1", "it's (1)", "x_y", "1:2;", "中", "[", ""]),
        st.lists(st.sampled_from(["the mill ", "a goose ", "ice", "\ud800", " "])).map("".join),
        min_size=1,
    ),
    st.sampled_from(METHODS),
)
def test_always_one_tree_with_every_witness_that_survives_newick(witnesses, method):
    stemma = build_stemma(witnesses, method=method)
    tree = stemma.to_networkx()
    assert nx.is_arborescence(tree)
    assert sorted(tree) == sorted([*witnesses, *stemma.latent])
    assert all(0 <= each <= 1 for each in stemma.similarities)
    assert sorted(name for family in stemma.families for name in family) == sorted(witnesses)
    assert read_newick(stemma.to_newick()) == stemma.edges


@pytest.mark.parametrize("seed", range(10))
def test_parsimony_and_its_savings_equal_brute_force(seed):
    def fewest(tree):
        def changes(state):
            return sum(state[a] != state[b] for a, b in tree.edges)

        free = [(-1, 1)] * (len(tree) - len(signs))
        choices = [[(s,) if s else (-1, 1) for s in column] + free for column in signs.T.tolist()]
        return sum(min(map(changes, product(*each))) for each in choices)

    tree, weights = nx.random_labeled_tree(7, seed=seed), np.ones(12)
    signs = np.random.default_rng(seed).integers(-1, 2, (5, 12)).astype(np.int8)
    parsimony = Parsimony(tree, signs)
    assert parsimony.link_lengths(weights).sum() == fewest(tree)
    node = max(tree, key=tree.degree)
    pair, grown = list(tree[node])[:2], tree.copy()
    grown.remove_edges_from((node, each) for each in pair)
    nx.add_star(grown, [7, node, *pair])
    assert parsimony.savings(node, pair, weights)[0, 1] == fewest(tree) - fewest(grown)


@pytest.mark.parametrize("seed", range(5))
def test_sign_similarity_equals_its_definition(seed):
    trees = nx.random_labeled_tree(9, seed=seed), nx.random_labeled_tree(12, seed=seed + 50)
    hops = [dict(nx.all_pairs_shortest_path_length(tree)) for tree in trees]
    signs = [[np.sign(h[a][b] - h[a][c]) for h in hops] for a, b, c in permutations(range(7), 3)]
    expected = np.mean([1 - abs(first - second) / 2 for first, second in signs])
    assert sign_similarity(trees[0].edges, trees[1].edges, range(7)) == pytest.approx(expected)


def test_comments_may_stand_anywhere_in_newick():
    text = (ROOT / "tests" / "cases" / "text" / "newick-comment-before-length.nwk").read_text()
    assert read_newick(text) == [(0, "A"), (0, "B")]
    assert read_newick("([a]A[b]:[c] [d,e]1[f],'[B]':2)[g];") == [(0, "A"), (0, "[B]")]


def test_exact_names_come_before_underscores_for_blanks():
    chain = [("a b", "a_b"), ("a_b", "c d"), ("c d", "e_f")]
    truth = read_newick("(((e_f)c_d)a_b)'a b';")
    assert sign_similarity(chain, truth, ["a b", "a_b", "c d", "e_f"]) == 1


def test_support_values_in_newick_do_not_join_nodes():
    edges = read_newick("[from elsewhere] ((A:1e-3,B)100:2,\n(C,D)100);\n")
    assert edges == [(0, 1), (1, "A"), (1, "B"), (0, 4), (4, "C"), (4, "D")]


@pytest.mark.parametrize(
    "text", ["", "(A,B", "(A,B)", "A,B;", "(A B);", "(A,A);", "(A);(B);", "('A);"]
)
def test_broken_newick_is_refused(text):
    with pytest.raises(ValueError, match="Newick"):
        read_newick(text)


@pytest.mark.parametrize(
    ("witnesses", "options", "message"),
    [
        (["a text"], {}, "mapping"),
        ({}, {}, "1 to 1,000"),
        ({str(number): "" for number in range(1001)}, {}, "1 to 1,000"),
        (dict.fromkeys(map(str, range(1000)), "a" * 10_001), {}, "same part of each"),
        ({"A": None}, {}, "'A' is None"),
        ({1: "text"}, {}, "name must be a string"),
        (pd.Series(["one", "two"], ["A", "A"]), {}, "named 'A'"),
        (COPIES, {"root": "Z"}, "not among"),
        (COPIES, {"threshold": 90}, "from 0 to 1"),
        (COPIES, {"method": "best"}, "'parsimony'"),
        (COPIES, {"analyzer": "sequence"}, "'char', 'word'"),
    ],
)
def test_bad_input_is_explained(witnesses, options, message):
    with pytest.raises(ValueError, match=message):
        build_stemma(witnesses, **options)


@pytest.mark.parametrize(
    ("truth", "message"), [([("A", "B")], "lacks 6"), (["AB", "CD", "EF", "GH"], "not connect")]
)
def test_a_true_tree_must_join_all_witnesses(truth, message):
    with pytest.raises(ValueError, match=message):
        build_stemma(COPIES).sign_similarity(truth)


@pytest.mark.slow
def test_simulated_traditions_beat_the_spanning_tree_and_neighbour_joining():
    texts = {row["label"]: row["text"][:5000] for row in load_rows("udhr")}
    scores = []
    for seed, language in enumerate(["fra", "jpn", "hin", "pol"] * 5):
        witnesses, truth = simulate(texts[language], 10 + seed * 50 // 19, 2000 + seed)
        stemma = build_stemma(witnesses)
        names = stemma.witnesses
        distances = 1 - pairwise_similarity(stemma.graphs[: len(names)], measure="containment")
        trees = stemma.edges, spanning_tree(names, distances), neighbour_joining(names, distances)
        assert nx.is_tree(nx.Graph(stemma.edges))
        scores.append([sign_similarity(tree, truth, names) for tree in trees])
    ours, spanning, joining = np.mean(scores, axis=0)
    assert ours > max(spanning, joining) + 0.02


@pytest.mark.slow
def test_simulated_fragments_do_not_spoil_the_tree():
    text = next(row["text"][:4000] for row in load_rows("udhr") if row["label"] == "fra")
    margins = []
    for seed in range(3000, 3020):
        witnesses, truth = simulate(text, 40, seed, Scribes(fragments=0.25))
        ours, spanning = (build_stemma(witnesses, method=each) for each in ("auto", "spanning"))
        margins.append(ours.sign_similarity(truth) - spanning.sign_similarity(truth))
    assert np.mean(margins) > 0.01
    assert min(margins) > -0.1  # a fragment as a hub costs more
