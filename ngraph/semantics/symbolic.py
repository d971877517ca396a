"""SymbolicGraph: strings linked to their known substrings, and so to meanings."""

from bisect import bisect_left
from collections.abc import Iterator

import regex

from ..text.analyzers import WORD
from ..utils.checks import check_integer
from .knowledge import KnowledgeBase, Sense, fold, require_knowledge
from .mentions import UNSPACED, Mention, check_text

_GRAPHEME = regex.compile(r"\X")


class SymbolicGraph:
    """Annotate any string with the meanings of its substrings.

    The graph has a vertex for every string, so only the part below the one asked about is built.

    Parameters
    ----------
    thesaurus : Thesaurus, WordNet or another KnowledgeBase
    min_length : int, default=3
        Ignore shorter pieces of words: WordNet knows every letter. Whole words always count, as
        does anything in a script without spaces.

    References
    ----------
    G. Giannakopoulos (2010). N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems (Part I).

    Examples
    --------
    >>> from ngraph.semantics import Thesaurus
    >>> from ngraph.trees import format_tree
    >>> graph = SymbolicGraph(Thesaurus({"rain": "drops", "bow": "an arc", "rainbow": "colours"}))
    >>> [sense.definition for sense in graph.meanings("rainbowfish")]
    ['colours']
    >>> print(format_tree(graph.edges("rainbowfish")))
    rainbowfish
    └── rainbow
        ├── rain
        └── bow
    """

    def __init__(self, thesaurus: KnowledgeBase, *, min_length: int = 3):
        self.thesaurus = require_knowledge(thesaurus)
        self.min_length = check_integer("min_length", min_length, 1)

    def annotate(self, text: str) -> list[Mention]:
        """The maximal known substrings, those inside no other, in order. They may overlap.

        Parameters
        ----------
        text : str

        Returns
        -------
        list of Mention
        """
        maximal: list[Mention] = []
        for start, end in self._known_spans(text):
            if not maximal or end > maximal[-1].end:
                senses = tuple(self.thesaurus.senses(text[start:end]))
                maximal.append(Mention(text[start:end], start, end, senses))
        return maximal

    def meanings(self, text: str) -> list[Sense]:
        """The union of the senses of the maximal known substrings.

        Parameters
        ----------
        text : str

        Returns
        -------
        list of Sense
        """
        return list(dict.fromkeys(sense for each in self.annotate(text) for sense in each.senses))

    def edges(self, text: str) -> list[tuple[str, str]]:
        """The tree of known substrings, as (string, substring). Each is listed once.

        Parameters
        ----------
        text : str

        Returns
        -------
        list of (str, str)
        """
        parents = {text: text}
        enclosing = [(len(text), text)]
        for start, end in self._known_spans(text):
            while enclosing[-1][0] < end:
                enclosing.pop()
            parents.setdefault(text[start:end], enclosing[-1][1])
            enclosing.append((end, text[start:end]))
        return [(parent, child) for child, parent in parents.items() if child != text]

    def _known_spans(self, text: str) -> list[tuple[int, int]]:
        """Sorted by start, and of those that start together the longest first."""
        words = {word.span() for word in WORD.finditer(check_text(text))}
        whole = words | {(len(text) - len(text.lstrip()), len(text.rstrip()))}
        # Inflected forms are in no list of terms, so whole words are looked up as well.
        spans = {(start, end) for start, end in whole if text[start:end] in self.thesaurus}
        for start, end in self._listed_spans(text):
            if end - start >= self.min_length or UNSPACED.match(text, start):
                spans.add((start, end))
        return sorted(spans, key=lambda span: (span[0], -span[1]))

    def _listed_spans(self, text: str) -> Iterator[tuple[int, int]]:
        """From each letter, read on for as long as some term starts that way."""
        terms = self.thesaurus.sorted_terms
        cuts = [0, *(letter.end() for letter in _GRAPHEME.finditer(text))]
        for first, start in enumerate(cuts):
            for last in range(first + 1, len(cuts)):
                piece = fold(text[start : cuts[last]])
                index = bisect_left(terms, piece)
                if index == len(terms) or not terms[index].startswith(piece):
                    break
                if terms[index] == piece:
                    yield start, cuts[last]
