"""Finding the terms of a knowledge base in plain text."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import regex

from ..exceptions import InputError
from ..sentences import split_sentences
from .english import BEFORE_NOUN, BEFORE_VERB, stop_words
from .knowledge import KnowledgeBase, Sense, fold, require_knowledge

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]"
UNSPACED = regex.compile(_UNSPACED)
# In a script without spaces every letter is a token, and the longest match finds the words.
TOKEN = regex.compile(rf"{_UNSPACED}\p{{M}}*|(?i:{_LETTER}+n['’]t\b)|{_LETTER}+", regex.V1)
_JOINS_TOKENS = regex.compile(r"\s{0,2}|[-_'’]|\. ?")
_CLITIC = regex.compile(r"(?<=\w['’])(?:s|d|m|ll|re|ve)\b", regex.IGNORECASE)
_MAX_WORDS, _MAX_LETTERS = 5, 12


class Mention(NamedTuple):
    """A known term at ``source[start:end]``, with the senses that it may have there."""

    text: str
    start: int
    end: int
    senses: tuple[Sense, ...]
    sentence: int = 0
    following: str = ""  # the next word, in lower case


def check_text(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"Expected one text, got {text!r:.40} ({type(text).__name__}).")
    return text


def find_mentions(text: str, knowledge: KnowledgeBase) -> list[Mention]:
    """Find the known terms of a text, the longest first, without overlap.

    English stop words and numbers are passed over. There is no tagger, but the word before may
    rule out a part of speech: "the saw", "she saw".

    Parameters
    ----------
    text : str
    knowledge : KnowledgeBase

    Returns
    -------
    list of Mention
        In the order of the text.

    Examples
    --------
    >>> from ngraph.semantics import Thesaurus
    >>> food = Thesaurus({"dog": "a pet", "hot dog": "a sausage in a roll"})
    >>> [(each.text, each.start) for each in find_mentions("The dog ate a Hot Dog.", food)]
    [('dog', 4), ('Hot Dog', 14)]
    """
    look_up = cache(require_knowledge(knowledge).senses)
    sentences = enumerate(split_sentences(check_text(text)))
    return [found for n, each in sentences for found in _scan(each.text, each.start, n, look_up)]


def _scan(
    sentence: str, offset: int, number: int, look_up: Callable[[str], list[Sense]]
) -> Iterator[Mention]:
    spans = [token.span() for token in TOKEN.finditer(sentence)]
    words = [fold(sentence[start:end]) for start, end in spans] + [""]
    taken = 0
    for first, (start, _) in enumerate(spans):
        if first < taken or _CLITIC.match(sentence, start):
            continue
        for last in reversed(range(first, _reach(sentence, spans, first) + 1)):
            phrase, end = words[first : last + 1], spans[last][1]
            is_name = last > first and sentence[spans[last][0]].isupper()
            if all(word in stop_words() or word.isdecimal() for word in phrase):
                break
            if (phrase[0] not in stop_words() or is_name) and (
                found := look_up(sentence[start:end])
            ):
                text, senses = sentence[start:end], _possible(found, words[first - 1])
                yield Mention(text, offset + start, offset + end, senses, number, words[last + 1])
                taken = last + 1
                break


def _reach(sentence: str, spans: list[tuple[int, int]], first: int) -> int:
    """The last token that could belong to a term starting at ``first``."""
    longest = _MAX_LETTERS if UNSPACED.match(sentence, spans[first][0]) else _MAX_WORDS
    last, limit = first, min(first + longest, len(spans)) - 1
    while last < limit and _JOINS_TOKENS.fullmatch(sentence, spans[last][1], spans[last + 1][0]):
        last += 1
    return last


def _possible(senses: list[Sense], previous: str) -> tuple[Sense, ...]:
    allowed = "nar" if previous in BEFORE_NOUN else "vr" if previous in BEFORE_VERB else "nvar"
    return tuple([sense for sense in senses if sense.pos in allowed] or senses)
