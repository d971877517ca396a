"""The graphs that are searched. Saved indexes hold them, so they are part of the file format."""

import unicodedata
from typing import NamedTuple

import numpy as np
import regex
from scipy.sparse import csr_array

from ..extraction.chunks import Chunk
from ..extraction.corpus import build_matrix
from ..extraction.counting import count_on_vocabulary
from ..kernels.entries import Rows
from ..kernels.search import count_in_openings
from ..params import GraphParams
from ..text.analyzers import normalize
from ..text.words import IDEOGRAPH, UNSPACED
from ..utils.arrays import Array
from ..vocab import Vocabulary

PARAMS = GraphParams(lmin=3, lmax=3, dwin=1, window="nonsymmetric")
OPENING = 80  # characters: about one line, where a title or a subject stands

_SYLLABLE = rf"{IDEOGRAPH}\p{{Hangul}}"
_TOKEN = regex.compile(
    rf"[{_SYLLABLE}\p{{So}}]|[[{UNSPACED}]--\p{{P}}]+"
    rf"|[\p{{L}}\p{{N}}][[\p{{L}}\p{{M}}\p{{N}}]--[{_SYLLABLE}{UNSPACED}]]*",
    regex.VERSION1,
)
_WRITTEN_TWICE = regex.compile(f"[{_SYLLABLE}{UNSPACED}]")
_INVISIBLE = regex.compile(r"[\p{Cf}--\u200b]", regex.VERSION1)  # such as a soft hyphen
_ASCII_TOKENS = bytes(code if code < 128 and chr(code).isalnum() else 32 for code in range(256))
_WITHOUT_ACCENTS = GraphParams(strip_accents=True)
# Arabic and Hebrew are mostly written without their points, and a tatweel only stretches a word.
_OPTIONAL_MARKS = regex.compile(r"[[\p{Mn}&&[\u0590-\u06ff]]\u0640]+", regex.VERSION1)
_PLAIN_LETTERS = dict(zip("đħıłø", "dhilo", strict=True))  # Unicode does not take these apart

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_SYLLABLE}{UNSPACED}]]"  # or digit, of a spaced script
# These patterns start at a sign and look back from it, which is far faster than trying each word.
_SIGN = regex.compile(
    rf"""([\-+\#<>=%‰\p{{Sc}}±×÷≠≤≥♯](?:
        (?<=[%‰\p{{Sc}}±×÷≠≤≥♯])
      | (?<={_LETTER}[+\#]) [+\#]?+ (?![+\#]|(?!\d){_LETTER})     # C++, C# and 18+
      | (?<=(?<!{_LETTER}|-)-) (?=\p{{Sc}}?\.?\d)                 # -5 and -$5, but not 3-5
      | (?<=(?:\d|\b\p{{L}}\p{{L}}?)-) (?![\w\-]|\r?\n\p{{L}})    # 5.00- and AB-
      | (?<=(?<![+<>=\-])[+<>=]) =?+ (?=\ ?[\-\p{{Sc}}]?\d)       # <= 5
      | (?<=\w\ [+<>=]) =?+ (?=\ \w)                              # a > b, but no quoted line
    ) | \d (?<=\b[a-z]{{1,3}}\d) \d{{0,2}}+ \b                    # the 16 of F16, as in F-16
    )""",
    regex.VERBOSE | regex.VERSION1,
)
_COMPOUND = regex.compile(
    rf"([-./&](?<=({_LETTER}+).){_LETTER}++(?:[-./&]{_LETTER}++)*+)", regex.VERSION1
)
_JOINER = regex.compile(r"[-./&]")
_DASHES = "\u2010\u2012\u2013\u2212"  # as typesetters write a hyphen or a minus


def spell(text: str, strip_accents: bool, reads_signs: bool = True) -> str:
    """The case-folded words, emoji and signs between spaces, each long enough for an edge.

    Where words are not set apart, every character is written twice, so that a word of one
    syllable or two letters is found inside a sentence. A text without words keeps all its signs.
    Indexes in files of format version 2 were spelled without ``reads_signs``.

    Examples
    --------
    >>> spell("Vitamin C, café!", True), spell("渡轮", True), spell(":-)", True)
    (' vitamin c_ cafe ', ' 渡渡 轮轮 ', ' :-) ')
    >>> spell("Wi-Fi: -$5", True)
    ' wi fi wifi -_ $_ 5_ '
    """
    if text.isascii():
        text = text.lower()
    else:
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).casefold()
        text = _as_typed(text) if strip_accents else normalize(text, PARAMS)
    tokens = _words_and_signs(text) if reads_signs else _words(text)
    lengthened = [each if len(each) > 1 else f"{each}_" for each in tokens or text.split()]
    return " ".join(["", *lengthened, ""])


def _words(text: str) -> list[str]:
    if text.isascii():
        return text.encode().translate(_ASCII_TOKENS).decode().split()
    return _WRITTEN_TWICE.sub(r"\g<0>\g<0>", " ".join(_TOKEN.findall(text))).split()


def _words_and_signs(text: str) -> list[str]:
    """A sign that changes the meaning is a word of its own, so "50" still finds "-$50"."""
    if not text.isascii():
        for dash in _DASHES:
            text = text.replace(dash, "-")
    first, *rest = _SIGN.split(_COMPOUND.sub(_also_joined, text.replace("!=", "≠")))
    tokens = _words(first)
    for sign, following in zip(rest[::2], rest[1::2], strict=True):
        tokens += [sign, *_words(following)]
    return tokens


def _also_joined(compound: regex.Match[str]) -> str:
    """Write a word such as "wi-fi", "U.S.A" or "e-mail" in one piece too, as people also type it.

    Their parts are so short that they lack the edges which tell the joined word from others.
    Initials are written in one piece alone, as nobody looks for one of them.
    """
    rest, first = compound.groups()
    parts = [first, *_JOINER.split(rest[1:])]
    joined, lengths = "".join(parts), list(map(len, parts))
    is_short = max(lengths) <= PARAMS.lmin or (rest[0] == "-" and min(lengths) == 1)
    if not is_short or any(map(str.isdigit, joined)):
        return rest
    return joined[1:] if rest[0] == "." and max(lengths) == 1 else f"{rest} {joined}"


def _as_typed(text: str) -> str:
    """Without the accents, strokes and points that people leave out of a query."""
    text = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", text))
    for letter, plain in _PLAIN_LETTERS.items():
        text = text.replace(letter, plain)
    return normalize(text, _WITHOUT_ACCENTS)


class Counts(NamedTuple):
    """Graphs as CSR rows, and for each entry how much of its count lies in the text's opening."""

    indptr: Array
    edges: Array
    counts: Array
    in_opening: Array


def count_texts(spelled: list[str], n_jobs: int | None) -> tuple[Counts, Vocabulary]:
    texts, long_rows = _with_openings(spelled)
    matrix, vocabulary = build_matrix(texts, PARAMS, np.uint32, n_jobs, warn=False)
    return _without_openings(matrix, long_rows), vocabulary


def count_queries(spelled: list[str], vocabulary: Vocabulary) -> Counts:
    """Edges that the vocabulary lacks get the columns after its own."""
    texts, long_rows = _with_openings(spelled)
    return _without_openings(count_on_vocabulary(Chunk.of(texts, PARAMS), vocabulary)[0], long_rows)


def _with_openings(spelled: list[str]) -> tuple[list[str], list[int]]:
    """The texts and then the openings of the longer ones, and which those are."""
    long_rows = [row for row, text in enumerate(spelled) if len(text) > OPENING]
    return spelled + [spelled[row][:OPENING] for row in long_rows], long_rows


def _without_openings(matrix: Rows | csr_array, long_rows: list[int]) -> Counts:
    indptr = matrix.indptr[: len(matrix.indptr) - len(long_rows)]
    counts = in_opening = matrix.data[: indptr[-1]]
    if long_rows:
        in_opening = counts.astype(np.uint32)
        count_in_openings(
            matrix.indptr, matrix.indices, matrix.data, np.array(long_rows), in_opening
        )
    return Counts(indptr, matrix.indices[: indptr[-1]], counts, in_opening)
