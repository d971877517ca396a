"""Pictures and exports are well-formed XML, whatever characters their labels hold."""

import io
from xml.etree import ElementTree

import networkx
import pytest
from matplotlib import pyplot

from ngraph import NGramGraph, plot, write_graphml

FORBIDDEN = "\x00\x0b\x1f\ud800\ufffe\uffff"
NAMES = [f"a{character}" for character in FORBIDDEN]
GRAPH = NGramGraph.from_text(FORBIDDEN, lmin=1, dwin=1)
PICTURES = {
    "graph": lambda: plot.draw_graph(GRAPH),
    "overlap": lambda: plot.draw_overlap(GRAPH, GRAPH, names=NAMES[-2:]),
    "similarity": lambda: plot.draw_similarity([[0.5] * 6] * 6, NAMES),
    "recall": lambda: plot.draw_recall(NAMES[1:], {FORBIDDEN: NAMES[1:]}),
    "signal to noise": lambda: plot.draw_signal_to_noise(range(6), range(6), NAMES),
    "search": lambda: plot.draw_grid_search(range(6), [{FORBIDDEN: name} for name in NAMES]),
    "tree": lambda: plot.draw_tree([(FORBIDDEN, name) for name in NAMES]),
}


@pytest.mark.parametrize("name", PICTURES)
def test_an_svg_spells_out_what_xml_forbids(name):
    figure, file = PICTURES[name]().figure, io.BytesIO()
    figure.savefig(file, format="svg")
    pyplot.close(figure)
    ElementTree.fromstring(file.getvalue())
    assert rb"\ufffe" in file.getvalue()


@pytest.mark.parametrize("kind", [networkx.DiGraph, networkx.MultiGraph])
def test_graphml_spells_it_out_in_every_attribute(kind, tmp_path):
    network, spelled = kind(name=FORBIDDEN), ascii(FORBIDDEN)[1:-1]
    network.add_node(FORBIDDEN, **{FORBIDDEN: FORBIDDEN})
    network.add_edge(FORBIDDEN, "b", key=FORBIDDEN, note=FORBIDDEN, weight=2)
    write_graphml(network, tmp_path / "out.graphml")
    found = networkx.read_graphml(tmp_path / "out.graphml")
    assert found.name == found.edges["0", "1"]["note"] == spelled
    assert found.nodes["0"] == {spelled: spelled, "label": spelled}
    assert found.edges["0", "1"]["weight"] == 2
    assert network.nodes[FORBIDDEN] == {FORBIDDEN: FORBIDDEN}
