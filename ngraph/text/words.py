"""Words, for limits and for matching, also in scripts that put no space between them."""

import regex

from .analyzers import find_words

IDEOGRAPH = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Yi}"
UNSPACED = r"\p{Line_Break=Complex_Context}\p{Javanese}\p{Balinese}"  # Thai, Lao, Khmer, Burmese
SPACED_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{IDEOGRAPH}{UNSPACED}]]"  # or digit; needs VERSION1
_WORD_MARKS = "\u1361\u0f0b"  # in place of spaces, in Ethiopic and Tibetan
_COUNTED = regex.compile(
    rf"[{IDEOGRAPH}]|[{UNSPACED}]{{1,5}}|[{_WORD_MARKS}]+"
    rf"|[^ {IDEOGRAPH}{UNSPACED}{_WORD_MARKS}]+[{_WORD_MARKS}]*"
)
_ONE_IDEOGRAPH = regex.compile(f"[{IDEOGRAPH}]")


def count_words(text: str) -> int:
    """Count what spaces separate; in Chinese each character, and in Thai every five.

    Examples
    --------
    >>> count_words("Twenty-odd ships , at most"), count_words("早餐很好")
    (5, 4)
    """
    pieces = text.split()
    return len(pieces if text.isascii() else _COUNTED.findall(" ".join(pieces)))


def split_words(text: str) -> list[str]:
    """The runs of letters and digits, with each Chinese or Japanese character alone."""
    return find_words(text if text.isascii() else _ONE_IDEOGRAPH.sub(r" \g<0> ", text))


def bare_words(text: str) -> str:
    """The words alone, each between spaces, so that a word has the same edges wherever it stands.

    An ideograph says as much as a syllable. Written twice, it is long enough for an edge of its
    own at rank 3. A text without words, as of emoji, stays as it is.
    """
    words = " ".join(split_words(text)) or text
    doubled = words if words.isascii() else _ONE_IDEOGRAPH.sub(r"\g<0>\g<0>", words)
    return f" {doubled} "
