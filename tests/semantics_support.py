"""The knowledge bases that the tests of ngraph.semantics share."""

from support import ROOT, require

from ngraph.io.term_tables import read_definitions, read_links
from ngraph.semantics import LinkGraph, Thesaurus
from ngraph.semantics.wordnet import open_wordnet

EXAMPLES = ROOT / "examples"


def wordnet():
    try:
        return open_wordnet()
    except ValueError:
        return require(False, "WordNet 3.0")


def small_thesaurus():
    return Thesaurus.from_table(read_definitions(EXAMPLES / "thesaurus.csv"))


def small_wiki():
    return LinkGraph.from_table(read_links(EXAMPLES / "links.csv"))
