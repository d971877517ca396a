"""The graphs that are searched. Saved indexes hold them, so they are part of the file format."""

import unicodedata
from operator import methodcaller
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
_lengthen = methodcaller("ljust", 2, "_")


def spell(text: str, strip_accents: bool) -> str:
    """The case-folded words and emoji between spaces, each long enough for an edge of its own.

    Where words are not set apart, every character is written twice, so that a word of one
    syllable or two letters is found inside a sentence. A text without words keeps its signs.

    Examples
    --------
    >>> spell("Vitamin C, café!", True), spell("渡轮", True), spell(":-)", True)
    (' vitamin c_ cafe ', ' 渡渡 轮轮 ', ' :-) ')
    """
    if text.isascii():
        tokens = text.lower().encode().translate(_ASCII_TOKENS).decode().split()
    else:
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).casefold()
        text = _as_typed(text) if strip_accents else normalize(text, PARAMS)
        tokens = _WRITTEN_TWICE.sub(r"\g<0>\g<0>", " ".join(_TOKEN.findall(text))).split()
    return " ".join(["", *map(_lengthen, tokens or text.split()), ""])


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
