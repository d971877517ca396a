"""Pictures, export, and the commands that make them."""

from itertools import combinations

import networkx
import numpy as np
import pytest
from matplotlib import pyplot
from support import ROOT, labelled_texts, run_cli

from ngraph import NGramGraph, plot, to_networkx, write_graphml
from ngraph.exceptions import InputError

EXAMPLE = ROOT / "examples" / "requests.csv"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def shown(ax):
    ax.figure.canvas.draw()
    return sorted(text.get_text() for text in ax.texts)


@pytest.mark.parametrize("window", ["symmetric", "nonsymmetric"])
def test_a_graph_shows_its_ngrams_and_weights(window):
    edges = {("a", "b"): 2.5, ("b", "c"): 1, ("d", "d"): 4}
    graph = NGramGraph.from_edges(edges, lmin=1, window=window)
    assert shown(plot.draw_graph(graph)) == ["1", "2.5", "4", "a", "b", "c", "d"]
    heaviest = plot.draw_graph(graph, max_edges=2)
    assert shown(heaviest) == ["2.5", "4", "a", "b", "d"]
    assert "heaviest" in heaviest.get_title()
    assert shown(plot.draw_graph(NGramGraph.from_text(""))) == ["no edges"]


def test_dollars_are_no_formula():
    graph = NGramGraph.from_text("$\\x$\n", lmin=4)
    assert r"\$\x\$" in shown(plot.draw_graph(graph))
    assert (
        shown(plot.draw_similarity([[1, 0.5], [0.5, 1]], [r"$\x$", "b"]))
        == ["0.50"] * 2 + ["1.00"] * 2
    )


def test_overlap_counts_the_three_parts():
    first, second = (NGramGraph.from_text(text, dwin=1) for text in ("abcde", "bcdefg"))
    legend = plot.draw_overlap(first, second, names=("x", "y")).get_legend()
    assert [text.get_text() for text in legend.texts] == [
        "only x: 2 arcs",
        "only y: 4 arcs",
        "both: 2 arcs",
    ]


def test_charts():
    predictions = {"all right": list("aabb"), "half": list("abab")}
    ax = plot.draw_recall(list("aabb"), predictions, kind="histogram")
    assert [[bar.get_height() for bar in bars][5::4] for bars in ax.containers] == [[0, 2], [2, 0]]
    ax = plot.draw_signal_to_noise([1, 2, 3, float("inf")], [0.5, 0.6, 0.7, 0.1], list("abcd"))
    assert ax.get_title() == "Pearson correlation 1.00; 1 setting(s) without finite values left out"
    assert shown(ax) == ["a", "b", "c"]


def overprinted(ax):
    ax.figure.canvas.draw()
    boxes = [(text.get_text(), text.get_window_extent()) for text in ax.texts]
    return [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]


def test_names_of_crowded_settings_do_not_overprint():
    rng = np.random.default_rng(0)
    x, y = np.repeat(np.arange(10), 3), rng.normal(0.8, 0.002, 30)
    y[0] = 0.4
    ax = plot.draw_signal_to_noise(x, y, [f"{i}-{i}, dwin 2" for i in range(30)])
    assert overprinted(ax) == []
    ax.figure.set_size_inches(8, 5)
    assert overprinted(ax) == []


@pytest.mark.parametrize("window", ["symmetric", "nonsymmetric"])
def test_weights_of_crossing_edges_do_not_overprint(window):
    edges = {pair: 10.5 + i for i, pair in enumerate(combinations("abcdef", 2))}
    ax = plot.draw_graph(NGramGraph.from_edges(edges, lmin=1, window=window))
    assert overprinted(ax) == []
    assert len(ax.texts) == 6 + 15


def test_recall_names_each_class():
    ax = plot.draw_recall(list("aabbc"), {"_one": list("acbba"), "other": list("aaaac")})
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["b", "a", "c"]
    assert [line.get_xdata().tolist() for line in ax.lines] == [[1, 0.5, 0], [0, 1, 1]]
    assert [text.get_text().strip() for text in ax.get_legend().texts] == [
        "_one (mean 0.50)",
        "other (mean 0.67)",
    ]
    with pytest.raises(InputError, match="must name"):
        plot.draw_recall(list("ab"), list("ab"))
    for several in ([("a",), ("a", "b")], np.eye(2)):
        with pytest.raises(InputError, match="several"):
            plot.draw_recall(several, {"model": several})


@pytest.mark.parametrize(
    ("count", "n_named", "remark"), [(60, 60, ""), (150, 75, "one name in 2 is shown, of 150")]
)
def test_similarity_names_its_texts_or_says_that_it_cannot(count, n_named, remark):
    ax = plot.draw_similarity(np.eye(count), [f"text {i}" for i in range(count)])
    names = [tick.get_text() for tick in ax.get_yticklabels()]
    assert names == [f"text {row}" for row in ax.get_yticks()]
    assert (len(names), ax.get_ylabel()) == (n_named, remark)


def test_a_missing_similarity_leaves_the_colours_of_the_others():
    [image] = plot.draw_similarity([[0.8, np.nan, 0.3], [0.1, 0.5, 0.2]]).images
    assert image.get_clim() == (0, 0.8)


@pytest.mark.parametrize("window", ["symmetric", "nonsymmetric"])
def test_edges_of_equal_weight_are_kept_in_one_piece(window):
    text = "A quick brown fox jumps over my lazy dog"
    graph = NGramGraph.from_text(text, lmax=4, window=window)
    for count in (1, 7, 30):
        assert networkx.is_connected(to_networkx(graph, max_edges=count).to_undirected())
    title = plot.draw_graph(graph, 4, max_edges=3).get_title()
    assert title == "3 of 105 edges, which all weigh 1"
    graph = NGramGraph.from_text(text + " jump", dwin=1, window=window)
    kept = to_networkx(graph, max_edges=5)
    assert {" ju", "jum", "ump"} < set(kept)
    assert networkx.is_connected(kept.to_undirected())
    title = plot.draw_graph(graph, max_edges=5).get_title()
    assert title == "Of 40 edges: the heaviest 2, and 3 of the 38 that weigh 1"


def test_export(tmp_path):
    graph = NGramGraph.from_text("<&\0<&", lmin=1, dwin=1, window="nonsymmetric")
    assert networkx.get_edge_attributes(to_networkx(graph), "weight") == graph.edges()
    write_graphml(graph, tmp_path / "graph.graphml")
    read = networkx.read_graphml(tmp_path / "graph.graphml")
    names = dict(read.nodes(data="label"))
    arcs = {(names[a], names[b]): weight for a, b, weight in read.edges(data="weight")}
    assert arcs == {("<", "&"): 2, ("&", r"\x00"): 1, (r"\x00", "<"): 1}


@pytest.mark.parametrize(
    "arguments",
    [
        ["draw", "--literal", "banana bandana", "-o"],
        ["draw", "--literal", "banana", "bandana", "-o"],
        ["draw", "--literal", *labelled_texts(3)[0], "-o"],
        ["draw", EXAMPLE, "--kind=recall", "-o"],
        ["tune", EXAMPLE, "--plot"],
        ["tune", EXAMPLE, "--method=search", "--ranks=2,3", "--dwins=1,2", "--plot"],
    ],
)
def test_commands_draw(arguments, tmp_path):
    run_cli(*arguments, tmp_path / "picture.png")
    assert pyplot.imread(tmp_path / "picture.png").std() > 0.01
