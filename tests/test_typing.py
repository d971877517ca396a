"""A user's program, which must both run and satisfy mypy.

Strict mode reports an ignore that is not needed, so each one marks a mistake that mypy catches.
"""

import subprocess
import sys
from datetime import timedelta
from typing import assert_type

import numpy as np
import pytest
from numpy.typing import NDArray

import ngraph
from ngraph import GraphSet, NGramGraph, ops

Scores = NDArray[np.float64]


def test_graphs_give_graphs_and_sets_give_sets() -> None:
    one = NGramGraph.from_text("banana", window="gauss")
    many = GraphSet.from_texts((text for text in ["bandana", "cabana"]), window="gauss")
    graphs = [
        assert_type(one | one, NGramGraph),
        assert_type((one & one) - (one ^ one), NGramGraph),
        assert_type(many[0], NGramGraph),
        assert_type(ops.update(one, one, rate=0.1), NGramGraph),
        assert_type(ops.intersection(many), NGramGraph),
        assert_type(ops.intersection(one, one, one), NGramGraph),
        assert_type(ops.centroid([one, one]), NGramGraph),
    ]
    sets = [
        assert_type(one | many, GraphSet),
        assert_type(one - many, GraphSet),
        assert_type(many & one, GraphSet),
        assert_type(many ^ many, GraphSet),
        assert_type(many[np.array([1])], GraphSet),
        assert_type(ops.degrade(one, by=many), GraphSet),
        assert_type(ops.intersection(one, many), GraphSet),
        assert_type(ops.centroid(many, groups=["a", "b"]), GraphSet),
        assert_type(ngraph.event_graphs([[(0, "a"), (1, "b")]], np.int64(2)), GraphSet),
        assert_type(ngraph.event_graphs([[]], timedelta(seconds=2)), GraphSet),
        assert_type(ngraph.grid_graphs(np.zeros((2, 3, 3), int)), GraphSet),
    ]
    assert set(map(type, graphs)) == {NGramGraph}
    assert set(map(type, sets)) == {GraphSet}


def test_two_graphs_give_a_float_and_a_set_gives_an_array() -> None:
    many = GraphSet.from_texts(np.array(["bandana", "cabana"]))
    assert type(assert_type(ngraph.similarity(many[0], many[1], "cosine"), float)) is float
    assert assert_type(ngraph.similarity(many[0], many), Scores).shape == (2,)
    assert assert_type(ngraph.similarity(many, many, rank_weights=[1]), Scores).shape == (2,)
    assert assert_type(ngraph.nearest(list(many)), ngraph.Neighbors).indices.shape == (2, 1)


def test_a_misspelt_choice_or_option_is_caught() -> None:
    graph = NGramGraph.from_text("banana")
    with pytest.raises(ValueError, match="`window`"):
        NGramGraph.from_text("banana", window="gaus")  # type: ignore[arg-type]
    with pytest.raises(TypeError, match="'rank'"):
        NGramGraph.from_text("banana", rank=2)  # type: ignore[call-arg]
    with pytest.raises(ValueError, match="`measure`"):
        ngraph.similarity(graph, graph, "valeu")  # type: ignore[call-overload]


@pytest.mark.slow
def test_mypy_accepts_this_file() -> None:
    pytest.importorskip("mypy")
    # Only this file is judged: the package's own verdict depends on its dependencies' versions.
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", __file__]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
