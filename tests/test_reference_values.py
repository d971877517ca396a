"""Values computed by JInsect, and the worked examples of Giannakopoulos's slides."""

import pytest
from support import assert_same_graph, reference_cases

from ngraph import GraphSet, NGramGraph, ops, pairwise_similarity, similarity


def params_of(case):
    return {name: case[name] for name in ("analyzer", "window", "lmin", "lmax", "dwin")}


def build(case, field):
    return NGramGraph.from_text(case[field], **params_of(case))


def assert_expected(graph, case):
    expected = {
        int(rank): {(source, target): weight for source, target, weight in arcs}
        for rank, arcs in case["expected"].items()
    }
    assert_same_graph(graph, expected)


@pytest.mark.parametrize("case", reference_cases("edges"))
def test_edges(case):
    assert_expected(build(case, "text"), case)


@pytest.mark.parametrize("case", reference_cases("similarity"))
def test_similarity(case):
    a, b = build(case, "a"), build(case, "b")
    for measure, expected in case["expected"].items():
        assert similarity(a, b, measure) == pytest.approx(expected, abs=1e-9)
        assert pairwise_similarity(a, b, measure)[0, 0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "case", reference_cases("update", "intersection", "delta", "inverse_intersection")
)
def test_operators(case):
    options = {"rate": case["rate"]} if "rate" in case else {}
    assert_expected(getattr(ops, case["kind"])(build(case, "a"), build(case, "b"), **options), case)


@pytest.mark.parametrize("case", reference_cases("sequential_centroid"))
def test_sequential_centroid(case):
    graphs = GraphSet.from_texts(case["texts"], **params_of(case))
    assert_expected(ops.centroid(graphs, sequential=True), case)


def directed(**weights):
    edges = {tuple(name): weight for name, weight in weights.items()}
    return NGramGraph.from_edges(edges, lmin=1, window="nonsymmetric")


@pytest.mark.parametrize(
    ("measure", "expected"),
    [("size", 0.5), ("containment", 1.0), ("value", 0.375), ("normalized_value", 0.75)],
)
def test_slides_similarities(measure, expected):
    assert similarity(directed(ab=1, bc=8), directed(ab=1, bc=4, cd=1, de=1), measure) == expected


def test_slides_merge_against_centroid():
    one, two, three = (directed(ab=weight) for weight in (1, 2, 3))
    assert ((one | two) | three).edges() == {("a", "b"): 2.25}
    assert ops.update(one | two, three, 1 / 3).edges() == {("a", "b"): 2.0}
    for sequential in (False, True):
        assert ops.centroid([one, two, three], sequential=sequential).edges() == {("a", "b"): 2.0}
