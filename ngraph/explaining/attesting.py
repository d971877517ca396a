"""Whether a phrase that edges spell also stands in the texts, which edges alone cannot prove."""

from collections.abc import Iterable
from typing import Any

import regex

from ..params import GraphParams
from ..text.analyzers import analyze_each
from ..text.words import SPACED_LETTER

_SEPARATOR = "\0"


class Witness:
    """Some documents as a graph's parameters see them, in one string that can be searched."""

    def __init__(self, documents: Iterable[Any], params: GraphParams):
        self._is_text = params.analyzer in ("char", "word")
        symbols = analyze_each(documents, params)
        parts = (each.split() if isinstance(each, str) else each for each in symbols)
        self._joined = "\n".join(map(self._join, parts))

    def _join(self, parts: Iterable[Any]) -> str:
        if self._is_text:
            return " ".join(parts)
        return _SEPARATOR.join(["", *map(str, parts), ""])

    def holds(self, phrase: Any, as_whole_words: bool) -> bool:
        wanted = phrase if self._is_text else self._join(phrase)
        if not (self._is_text and as_whole_words):
            return wanted in self._joined
        inside_word = rf"(?<={SPACED_LETTER})(?={SPACED_LETTER})"
        pattern = rf"(?V1)(?!{inside_word}){regex.escape(wanted)}(?!{inside_word})"
        start = self._joined.find(wanted)
        return start >= 0 and regex.compile(pattern).search(self._joined, start) is not None
