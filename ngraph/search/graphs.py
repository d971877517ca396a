"""The graphs that are searched. Saved indexes hold them, so they are part of the file format."""

import unicodedata
from operator import methodcaller

import numpy as np
import regex
from scipy.sparse import csr_array

from ..extraction.chunks import Chunk
from ..extraction.corpus import build_matrix
from ..extraction.kernel import count_entries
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


def count_edges(spelled: list[str], n_jobs: int | None) -> tuple[csr_array, Vocabulary, Array]:
    """The texts' graphs, and for each entry how much of its count lies in the text's opening.

    The graphs of the longer texts' openings follow as further rows.
    """
    long_rows = [row for row, text in enumerate(spelled) if len(text) > OPENING]
    texts = spelled + [spelled[row][:OPENING] for row in long_rows]
    counts, vocabulary = build_matrix(texts, PARAMS, np.uint32, n_jobs, warn=False)
    edges, starts = counts.indices, counts.indptr.tolist()
    in_opening: Array = counts.data[: starts[len(spelled)]].astype(np.uint8)
    for opening, row in enumerate(long_rows, len(spelled)):
        whole, part = slice(*starts[row : row + 2]), slice(*starts[opening : opening + 2])
        in_opening[whole] = 0
        in_opening[whole][edges[whole].searchsorted(edges[part])] = counts.data[part]
    return counts, vocabulary, in_opening


def count_short(spelled: str) -> tuple[Array, Vocabulary, Array]:
    """:func:`count_edges` for one text that fits a chunk: a count for each edge, and no matrix."""
    if len(spelled) <= OPENING:
        (_, _, counts), vocabulary = count_entries(Chunk(0, [spelled]), PARAMS)
        return counts, vocabulary, counts
    chunk = Chunk(0, [spelled, spelled[:OPENING]])
    (n_rows, rows, counts), vocabulary = count_entries(chunk, PARAMS)
    in_opening = np.zeros(len(vocabulary), np.uint8)
    in_opening[n_rows == 2] = counts[rows == 1]
    return counts[rows == 0], vocabulary, in_opening
