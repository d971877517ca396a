"""Cutting a text into sentences, each with its position in the text."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import regex
import sentencex

from .exceptions import InputError

# sentencex takes quadratic time in a paragraph's length, so it sees a window at a time.
_WINDOW = 6000
_LOOKAHEAD = 1000
_WRAP_WIDTHS = range(25, 121)
_WRAP_SLACK = 0.04
# A script without spaces can be wrapped after any letter.
_FIRST_WORD = regex.compile(r"[\p{Line_Break=Ideographic}\p{Line_Break=Complex_Context}]|\S{1,20}")
_NO_CAPITAL = regex.compile(r"[\p{Ll}\p{Lo}]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_OTHER_LINE_END = re.compile("\r(?!\n)|[\v\f\x85\u2028\u2029]")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_QUOTE = r"[\p{Quotation_Mark}`]"
# Not the apostrophe inside a word, nor the mark inside a Hebrew abbreviation.
_QUOTATION_MARK = regex.compile(rf"{_QUOTE}(?:(?<![\p{{LC}}\p{{Hebrew}}].)|(?!\p{{L}}))")
# What closes a quotation after a full stop: marks that touch it, or that stand alone.
_CLOSING = regex.compile(
    rf"(?P<touching>{_QUOTE}+(?!\S)|[\xa0\u202f]?[\p{{Pf}}」』]+)?(?:\s+[\p{{Pf}}'\"]+(?!\S))?"
)
# What carries a sentence on after a quotation: "Why?" she asked. «Почему?» — спросила она.
# Japanese and Korean attach a particle.
_CARRIES_ON = regex.compile(r"[\s\p{Pd}]*\p{Ll}|\s*[.,;:]|と|って|\p{Hangul}")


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
    pairs = list(pairwise(line for line in lines if line.strip()))
    widths = [_breaking_widths(*pair) for pair in pairs]
    for width, n_full in Counter(chain.from_iterable(widths)).most_common(1):
        full = [pair for pair, each in zip(pairs, widths, strict=True) if width in each]
        # Before a small letter a line surely runs on, and in a script without case it may.
        firsts = [following.lstrip()[0] for _, following in full]
        evidence = sum(1 + each.islower() for each in firsts if _NO_CAPITAL.match(each))
        if evidence >= 2 and len(pairs) - n_full <= max(len(pairs) / 3, 1):
            return min(max(len(line) for line, _ in full), _WRAP_WIDTHS[-1])
    return max(map(len, lines))


def _breaking_widths(line: str, following: str) -> range:
    """The widths that hold a line but not its next word, give or take letters of unequal width."""
    word = _FIRST_WORD.search(following)
    reach = len(line) + 1 + (len(word[0]) if word else 0)
    low, high = round(len(line) * (1 - _WRAP_SLACK)), round(reach * (1 + _WRAP_SLACK))
    return range(max(low, _WRAP_WIDTHS.start), min(high, _WRAP_WIDTHS.stop))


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
    counted = n_straight = 0
    for previous, start in pairwise([0, *_sentence_starts(unquoted, language)]):
        if not (sentence := unquoted[previous:start].rstrip()):
            continue
        stop = previous + len(sentence)
        n_straight, counted = n_straight + text.count('"', counted, stop), stop
        closing = _CLOSING.match(text, stop)
        assert closing is not None
        end, is_closed = closing.end(), bool(closing["touching"])
        # With no space on either side, as in Chinese, only the count tells whether " closes.
        if end == stop and text.startswith('"', stop) and n_straight % 2:
            end, is_closed = stop + 1, True
        if not (is_closed and _CARRIES_ON.match(text, end)):
            yield end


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
