"""Cutting a text into sentences, each with its position in the text."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import regex
import sentencex

from .exceptions import InputError

# sentencex takes quadratic time in a paragraph's length, so it sees a window at a time.
_WINDOW = 6000
_LOOKAHEAD = 1000
_WRAP_WIDTHS = range(25, 121)
_SURROGATE = re.compile("[\ud800-\udfff]")
_OTHER_LINE_END = re.compile("\r(?!\n)|[\v\f\x85\u2028\u2029]")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_QUOTE = r"[\p{Quotation_Mark}`]"
# Not the apostrophe inside a word, nor the mark inside a Hebrew abbreviation.
_QUOTATION_MARK = regex.compile(rf"{_QUOTE}(?:(?<![\p{{LC}}\p{{Hebrew}}].)|(?!\p{{L}}))")
# What closes a quotation after a full stop: marks that touch it, or that stand alone.
_CLOSING = regex.compile(
    rf"(?P<touching>{_QUOTE}+(?!\S)|[\p{{Pf}}」』]+)?(?:\s+[\p{{Pf}}'\"]+(?!\S))?"
)


class Sentence(NamedTuple):
    """A sentence without the space around it: ``text == source[start:end]``."""

    text: str
    start: int
    end: int


def split_sentences(text: str, language: str = "en") -> list[Sentence]:
    """Cut a text into sentences, in any script.

    A line break ends a sentence too, as after a heading, unless it only wraps a paragraph.
    Sentences inside a quotation are sentences.

    Parameters
    ----------
    text : str
    language : str, default="en"
        An ISO 639 code, which selects the abbreviations and a few marks, such as the Greek
        question mark. The full stops of other scripts are known under any code.

    Returns
    -------
    list of Sentence
        In reading order, each with its offsets in ``text``.

    Examples
    --------
    >>> split_sentences("Use fruit (e.g. pears). Then bake.")[1]
    Sentence(text='Then bake.', start=24, end=34)
    """
    if not isinstance(language, str) or not re.fullmatch(r"[a-zA-Z]{2,3}([-_]\w+)*", language):
        raise InputError(f"`language` must be a code such as 'en' or 'de', got {language!r}.")
    code = re.split("[-_]", language)[0].lower()
    # One character for another, so that offsets hold. sentencex refuses lone surrogates.
    plain = _OTHER_LINE_END.sub("\n", _SURROGATE.sub("\ufffd", text)).replace("\r", " ")
    sentences = []
    for block_start, block_end in pairwise([0, *_hard_breaks(plain), len(plain)]):
        block = plain[block_start:block_end].replace("\n", " ")
        for start, end in pairwise([0, *_cuts(block, code), len(block)]):
            piece = text[block_start + start : block_start + end]
            if stripped := piece.strip():
                first = block_start + end - len(piece.lstrip())
                sentences.append(Sentence(stripped, first, first + len(stripped)))
    return sentences


def _hard_breaks(text: str) -> Iterator[int]:
    """The ends of the paragraphs, and of the lines that their writer ended on purpose."""
    for start, end in pairwise([0, *(gap.end() for gap in _BLANK_LINE.finditer(text)), len(text)]):
        lines = text[start:end].split("\n")
        width = _width(lines)
        for line, following in pairwise(lines):
            start += len(line) + 1
            if not _wraps(line, following.lstrip(), width):
                yield start
        yield end


def _width(lines: list[str]) -> int:
    """The width that most lines are wrapped at, which a few may exceed; or else the greatest."""
    # Before a small letter a line surely runs on, and in a script without case it may.
    running = [
        (len(line), 1 + first.islower())
        for line, following in pairwise(lines)
        if (first := following.lstrip()[:1]).isalpha() and not first.isupper()
    ]
    if running:
        usual = median_low(length for length, _ in running)
        full = [len(line) for line in lines[:-1] if abs(len(line) - usual) <= usual / 4]
        evidence = sum(weight for length, weight in running if abs(length - usual) <= usual / 4)
        if usual in _WRAP_WIDTHS and evidence >= 2 and 2 * len(full) >= len(lines) - 1:
            return min(max(full), _WRAP_WIDTHS[-1])
    return max(map(len, lines))


def _wraps(line: str, following: str, width: int) -> bool:
    """Whether a line runs on into the following one, in a paragraph of this width."""
    if width >= _WRAP_WIDTHS.stop or re.match(r"[-*•]\s|\d{1,2}[.)]\s", following):
        return False
    is_full = len(line) + len(following.partition(" ")[0][:20]) >= 0.8 * width
    return following[:1].islower() or (is_full and width in _WRAP_WIDTHS)


def _cuts(text: str, language: str) -> Iterator[int]:
    """Where each sentence but the last ends, after the quotation marks that it closes."""
    # sentencex never cuts between two such marks, even if they stand for inches.
    unquoted = _QUOTATION_MARK.sub(" ", text)
    for previous, start in pairwise([0, *_sentence_starts(unquoted, language)]):
        if not (sentence := unquoted[previous:start].rstrip()):
            continue
        closing = _CLOSING.match(text, previous + len(sentence))
        assert closing is not None
        following = unquoted[start : start + 10].lstrip()[:1]
        # As in: "Why?" she asked.
        goes_on = closing["touching"] and (following.islower() or following in tuple(".,;:"))
        if not goes_on:
            yield closing.end()


def _sentence_starts(text: str, language: str) -> Iterator[int]:
    """Where each sentence but the first begins."""
    start = 0
    while start < len(text):
        is_last = start + _WINDOW >= len(text)
        trusted = _WINDOW if is_last else _WINDOW - _LOOKAHEAD
        found = sentencex.get_sentence_boundaries(language, text[start : start + _WINDOW])
        cuts = [start + each["start_index"] for each in found if 0 < each["start_index"] < trusted]
        yield from cuts
        start = cuts[-1] if cuts and not is_last else start + trusted
