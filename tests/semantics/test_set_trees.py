"""Layered clustering, concept pruning, and the trees that they return."""

from itertools import combinations

import networkx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from semantics_support import small_thesaurus
from support import labelled_texts, load_rows

from benchmarks.tasks import semantics as tasks
from ngraph import GraphSet
from ngraph.plot import draw_sets
from ngraph.semantics import LinkGraph, layered_clustering, prune_concepts
from ngraph.semantics.cohesion import log_p_higher
from ngraph.semantics.descent import descend


def sets(nodes):
    return {frozenset(node.items) for node in nodes}


def groups(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels)}


def noise(size, seed):
    values = np.random.default_rng(seed).random((size, size))
    return (values + values.T) * (1 - np.eye(size))


@pytest.mark.parametrize("kind", ["similarity", "undirected", "directed"])
def test_planted_nested_groups_are_recovered(kind):
    matrix, outer, inner = tasks.planted(kind, seed=0)
    tree = layered_clustering(matrix)
    assert sets(tree.children) == groups(tree.labels(1)) == groups(outer)
    assert sets(tree.leaves()) == groups(tree.labels()) == groups(inner)
    assert len(list(tree)) == 13
    assert str(layered_clustering(sparse.csr_array(matrix))) == str(tree)


def test_the_first_split_is_that_of_girvan_and_newman():
    club = networkx.Graph(networkx.karate_club_graph().edges)
    tree = layered_clustering(club, accept=lambda _: True, stop=lambda g: g.depth == 1, step=0)
    expected = next(networkx.community.girvan_newman(club))
    assert sets(tree.leaves()) == set(map(frozenset, expected))


def test_directed_graphs_split_into_strong_components():
    graph = networkx.DiGraph(["ab", "bc", "ca", "de", "ef", "fd", "cd", "fg"])
    tree = layered_clustering(graph, accept=lambda part: len(part) > 1)
    assert sets(tree.children) == {frozenset("abc"), frozenset("def")}
    assert (tree.loose, tree.labels().tolist()) == (["g"], [0, 0, 0, 1, 1, 1, -1])


def test_rules_and_options_shape_the_tree():
    matrix, outer, _ = tasks.planted("undirected", seed=0)
    for options in ({"stop": lambda g: len(g) < 40}, {"accept": lambda g: len(g) > 30}):
        assert sets(layered_clustering(matrix, **options).leaves()) == groups(outer)
    assert len(layered_clustering(matrix, flatten=False).children) == 2
    assert len(layered_clustering(matrix, step=1).children) == 0


def test_documents_cluster_by_topic():
    texts, labels = labelled_texts(45)
    for documents in (iter(texts), GraphSet.from_texts(texts)):
        tree = layered_clustering(documents, labels)
        topics = [max(set(child.items), key=child.items.count) for child in tree.children]
        assert sorted(topics) == ["food", "sea", "sport"]


@pytest.mark.parametrize("matrix", [noise(12, 0), noise(60, 1), np.ones((9, 9)), np.zeros((9, 9))])
def test_no_structure_gives_no_subsets(matrix):
    assert layered_clustering(matrix).children == []
    assert prune_concepts(range(len(matrix)), matrix).children == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: layered_clustering(np.ones((2, 3))), "square"),
        (lambda: layered_clustering([]), "1 to 5,000"),
        (lambda: layered_clustering(sparse.eye_array(10**5)), "1 to 5,000"),
        (lambda: layered_clustering(np.ones((900, 900))), "limit"),
        (lambda: layered_clustering(["a text", None]), "position 1"),
        (lambda: layered_clustering(np.eye(2), ["one"]), "1 `names` for 2"),
        (lambda: layered_clustering(np.eye(2), stop=3), "functions"),
        (lambda: prune_concepts("Nothing known.", small_thesaurus()), "no known term"),
        (lambda: prune_concepts("a text", np.eye(2)), "needs a WordNet"),
        (lambda: prune_concepts(range(3001), max), "limit of 3,000"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_t_test_is_scipys():
    first, second = np.random.default_rng(0).normal([[0.5], [0]], 1, (2, 40))
    for shift in (0, 12):
        expected = stats.ttest_ind(first + shift, second, alternative="greater").pvalue
        assert log_p_higher(first + shift, second) == pytest.approx(np.log(expected), rel=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_descent_finds_what_the_papers_recursion_does(seed):
    matrix = noise(7, seed)

    def cohesion(members):
        return np.mean([matrix[pair] for pair in combinations(members, 2)])

    def optima(members):
        smaller = combinations(members, len(members) - 1) if len(members) > 3 else ()
        better = [each for each in smaller if cohesion(each) > cohesion(members)]
        return set().union(*map(optima, better)) if better else {members}

    found = [each for each in descend(matrix, np.arange(7), width=99) if each.is_optimum]
    assert sorted(tuple(each.members) for each in found) == sorted(optima(tuple(range(7))))
    assert [each.cohesion for each in found] == pytest.approx([cohesion(e.members) for e in found])


def two_topics():
    matrix = noise(26, 0) / 20
    matrix[:10, :10] += 0.5
    matrix[10:20, 10:20] += 0.4
    return matrix


def test_pruning_keeps_each_topic_and_drops_the_rest():
    tree = prune_concepts(range(26), two_topics())
    assert sets(tree.leaves()) == {frozenset(range(10)), frozenset(range(10, 20))}
    assert tree.loose == list(range(20, 26))
    published = prune_concepts(range(26), two_topics(), form="published")
    assert [len(child.items) for child in published.children] == [3]
    assert set(published.core) < set(range(10))


def test_two_senses_of_a_term_survive_only_without_disambiguation():
    order = [0, 10, 20, *range(1, 10), *range(11, 20), *range(21, 26)]
    terms, matrix = [order[:3], *order[3:]], two_topics()[np.ix_(order, order)]
    assert set(prune_concepts(terms, matrix).core) & {0, 10, 20} == {0}
    assert set(prune_concepts(terms, matrix, disambiguate=False).core) & {0, 10, 20} == {0, 10}


def test_pruning_drops_strangers_among_real_articles():
    articles = load_rows("wikispeedia")
    wiki = LinkGraph({row["title"]: row["links"] for row in articles})
    titles, strangers = zip(*tasks.draws(articles, 100, seed=0), strict=True)
    trees = [prune_concepts(map(wiki.article, draw), wiki) for draw in titles]
    dropped = [{sense.key for sense in set(tree.items) - set(tree.core)} for tree in trees]
    assert min(tasks.precision_and_recall(dropped, strangers)) >= 0.75


def test_a_tree_prints_and_draws_every_item_as_text():
    names = [f"$item\x1b{number}$" for number in range(26)]
    tree = prune_concepts(names, two_topics())
    lines = str(tree).split("\n")
    assert max(map(len, lines)) <= 96
    assert all(line[0] in "│├└ " for line in lines[1:])
    assert all(str(tree).count(f"$item\\x1b{number}$") == 1 for number in range(26))
    ax = draw_sets(tree)
    ax.figure.canvas.draw()
    assert sum("item" in text.get_text() for text in ax.texts) == 26


def test_a_frame_of_similarities_names_its_items():
    frame = pd.DataFrame(np.kron(np.eye(2), np.ones((3, 3))), list("abcxyz"), list("abcxyz"))
    assert [child.items for child in layered_clustering(frame).children] == [
        list("abc"),
        list("xyz"),
    ]
