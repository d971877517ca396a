"""The knowledge bases that the tests of ngraph.semantics share."""

from support import ROOT, require

from ngraph.io.roles import read_pairs
from ngraph.semantics import LinkGraph, Thesaurus
from ngraph.semantics.columns import DEFINITIONS, LINKS
from ngraph.semantics.wordnet import open_wordnet

EXAMPLES = ROOT / "examples"


def wordnet():
    try:
        return open_wordnet()
    except ValueError:
        return require(False, "WordNet 3.0")


def small_thesaurus():
    return Thesaurus.from_table(read_pairs(EXAMPLES / "thesaurus.csv", DEFINITIONS))


def small_wiki():
    return LinkGraph.from_table(read_pairs(EXAMPLES / "links.csv", LINKS))
