"""A summary, and where each of its sentences came from."""

from dataclasses import dataclass
from typing import NamedTuple

from ..text.words import count_words


class SummarySentence(NamedTuple):
    """A chosen sentence, and where it came from.

    Attributes
    ----------
    text : str
        Equal to ``documents[document][start:end]``.
    document, start, end : int
    rank : int
        1 for the sentence that was chosen first.
    """

    text: str
    document: int
    start: int
    end: int
    rank: int


@dataclass(frozen=True)
class Summary:
    """Whole sentences, in the order of their sources. Prints as its :attr:`text`.

    Attributes
    ----------
    sentences : tuple of SummarySentence
    """

    sentences: tuple[SummarySentence, ...] = ()

    @property
    def text(self) -> str:
        """The sentences, with a space between them."""
        return " ".join(sentence.text for sentence in self.sentences)

    @property
    def n_words(self) -> int:
        """The length, as ``max_words`` counts it."""
        return count_words(self.text)

    def __str__(self) -> str:
        return self.text
