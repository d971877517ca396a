"""The graphs that are searched. Saved indexes hold them, so they are part of the file format."""

import unicodedata
from operator import methodcaller

import numpy as np
import regex
from scipy.sparse import csr_array

from ..extraction.corpus import project_matrix
from ..params import GraphParams
from ..text.analyzers import normalize
from ..text.words import IDEOGRAPH, UNSPACED
from ..utils.arrays import Array
from ..utils.sparse import common_entries, with_rows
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
        text = normalize(text, _WITHOUT_ACCENTS if strip_accents else PARAMS)
        tokens = _WRITTEN_TWICE.sub(r"\g<0>\g<0>", " ".join(_TOKEN.findall(text))).split()
    return " ".join(["", *map(_lengthen, tokens or text.split()), ""])


def opening_counts(
    spelled: list[str], counts: csr_array, vocabulary: Vocabulary, n_jobs: int | None
) -> Array:
    """For each entry of ``counts``, how many of its occurrences lie in the opening of its text."""
    in_opening: Array = counts.data.astype(np.uint8)  # right for the texts that are all opening
    if long_rows := [row for row, text in enumerate(spelled) if len(text) > OPENING]:
        starts = [spelled[row][:OPENING] for row in long_rows]
        openings, _ = project_matrix(starts, vocabulary, np.uint8, n_jobs, warn=False)
        is_long = np.zeros(len(spelled), bool)
        is_long[long_rows] = True
        in_opening[np.repeat(is_long, np.diff(counts.indptr))] = 0
        entries, _ = common_entries(counts, with_rows(openings, np.array(long_rows), len(spelled)))
        in_opening[entries] = openings.data
    return in_opening
