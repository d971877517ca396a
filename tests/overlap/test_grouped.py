"""Similarities within groups."""

import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import graph_params, texts

from ngraph import GraphSet, ops
from ngraph.overlap.grouped import Pairing, grouped_similarity
from ngraph.params import MEASURES

places = st.integers(0, 3)


@given(
    st.lists(texts, min_size=4, max_size=4),
    graph_params(),
    st.lists(st.lists(places, max_size=3), min_size=4, max_size=4),
    st.lists(st.tuples(places, places), max_size=6),
)
def test_groups_agree_with_the_plain_version(corpus, params, members, rows):
    graphs, expected = (
        GraphSet.from_texts(corpus, **params),
        [plain.graph(t, **params) for t in corpus],
    )
    pairing = Pairing(
        *np.array(rows, int).reshape(-1, 2).T,
        np.array([place for group in members for place in group], int),
        np.array(list(map(len, members))),
    )
    found = grouped_similarity(graphs, graphs, pairing, *MEASURES)
    pairs = [(expected[row], expected[other]) for row, group in rows for other in members[group]]
    for measure, scores in zip(MEASURES, found, strict=True):
        assert scores == pytest.approx([plain.similarity(*pair, measure) for pair in pairs])


def test_degraded_graphs_are_refused():
    graphs, first = GraphSet.from_texts(["abcde"]), np.array([0])
    with pytest.raises(ValueError, match="Degraded"):
        grouped_similarity(
            ops.degrade(graphs, graphs), graphs, Pairing.listed(first, first), "value"
        )
