"""The usual names of the two columns of a thesaurus, of links, and of terms to compare."""

from ..utils.roles import Role

_TERM = Role("term", "word", "lemma", "headword")
_DEFINITION = Role(
    "definition", "definitions", "description", "gloss", "meaning", "sense", "senses", "synonyms"
)
DEFINITIONS = _TERM, _DEFINITION
LINKS = Role("article", "title", "page", "source", "from"), Role("link", "links", "target", "to")
TERM_PAIRS = Role("word1|word 1|term1|term 1", "first"), Role("word2|word 2|term2|term 2", "second")
