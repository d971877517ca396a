"""Text, words or any sequence -> integer symbols."""

import unicodedata
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from enum import Enum
from functools import partial
from itertools import chain, filterfalse
from numbers import Real
from typing import Any

import numpy as np
import regex

from ..exceptions import InputError
from ..params import GraphParams
from ..utils.arrays import Array, lengths_of, number_as_seen, number_keys, offsets_of

Alphabet = tuple[Hashable, ...]
Symbols = str | list[Any]

WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_ASCII_SEPARATORS = {code: " " for code in range(128) if not WORD.match(chr(code))}
_WORTH_A_TABLE = 20_000  # characters of texts that are not ASCII
# Only the generic diacritics: the marks of Indic, Thai or Japanese script are not accents.
_ACCENTS = regex.compile(r"(?<=\p{L})[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f]+")

_compose = partial(unicodedata.normalize, "NFC")

# A raised dot that NFC always replaces and that is no part of a word, so no text can hold it.
TEXT_BOUNDARY = "\u0387"


class Boundary(Enum):
    """The padding symbol of sequences, whose items could be any string."""

    BOUNDARY = 0

    def __repr__(self) -> str:
        return "BOUNDARY"


BOUNDARY = Boundary.BOUNDARY


def normalize(text: str, params: GraphParams) -> str:
    return next(_normalize_each([text], params))


def _normalize_each(texts: Iterable[str], params: GraphParams) -> Iterator[str]:
    if params.lowercase:
        texts = map(str.lower, texts)
    if params.strip_accents:
        texts = map(_strip_accents, texts)
    return map(_compose, texts)


def _strip_accents(text: str) -> str:
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", text))


def find_words(text: str) -> list[str]:
    """The runs of letters and digits. ASCII is split several times faster without the pattern."""
    return text.translate(_ASCII_SEPARATORS).split() if text.isascii() else WORD.findall(text)


def _find_words_of_each(texts: list[str]) -> Iterator[list[str]]:
    """:func:`find_words` for many, where the pattern sees each distinct character only once."""
    if sum(map(len, filterfalse(str.isascii, texts))) < _WORTH_A_TABLE:
        return map(find_words, texts)
    points = code_points("".join(texts))
    blanked = np.zeros(int(points.max()) + 1, "<u4")
    blanked[points] = 1
    distinct = np.flatnonzero(blanked)
    blanked[distinct] = [point if WORD.match(chr(point)) else 32 for point in distinct.tolist()]
    joined = str(blanked.take(points).data, "utf-32-le")
    ends = offsets_of(lengths_of(texts)).tolist()
    return map(str.split, map(joined.__getitem__, map(slice, ends, ends[1:])))


def analyze(document: Any, params: GraphParams) -> Symbols:
    """Return a document's symbols, without padding: a string of characters, or a list."""
    return analyze_each([document], params)[0]


def analyze_each(documents: Iterable[Any], params: GraphParams) -> list[Symbols]:
    """:func:`analyze` for many. Plain texts pass through built-in functions alone."""
    if params.preprocessor is not None:
        documents = (_preprocess(document, params) for document in documents)
    if params.analyzer in ("char", "word"):
        texts = _normalize_each(documents, params)
        return list(texts if params.analyzer == "char" else _find_words_of_each(list(texts)))
    documents = (normalize(each, params) if isinstance(each, str) else each for each in documents)
    if callable(params.analyzer):
        documents = map(params.analyzer, documents)
    return [list(each.tolist() if hasattr(each, "tolist") else each) for each in documents]


def _preprocess(document: Any, params: GraphParams) -> Any:
    assert params.preprocessor is not None
    document = params.preprocessor(_compose(document) if isinstance(document, str) else document)
    if params.analyzer in ("char", "word") and not isinstance(document, str):
        raise InputError(f"`preprocessor` must return a string, got {document!r:.40}.")
    return document


def boundary_of(params: GraphParams) -> Hashable:
    """The symbol that pads a document."""
    return TEXT_BOUNDARY if params.analyzer in ("char", "word") else BOUNDARY


def add_padding(symbols: Symbols, params: GraphParams) -> Symbols:
    return pad_each([symbols], params)[0]


def pad_each(analyzed: list[Any], params: GraphParams) -> list[Symbols]:
    """Pad for the highest rank; the lower ranks skip the outer boundary symbols."""
    if not (width := params.padding(params.lmax)):
        return analyzed
    margin = TEXT_BOUNDARY * width if params.analyzer == "char" else [boundary_of(params)] * width
    return [symbols and margin + symbols + margin for symbols in analyzed]


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def encode(pieces: Sequence[Any], params: GraphParams) -> tuple[Alphabet, Array]:
    """Return the sorted alphabet of the pieces, and their symbols as indices into it, joined."""
    if params.analyzer == "char":
        distinct, symbols = number_keys(code_points("".join(pieces)).astype(np.int64))
        return tuple(map(chr, distinct.tolist())), symbols
    try:
        spellings, numbers = number_as_seen(chain.from_iterable(pieces))
    except TypeError as error:
        raise InputError(f"The items of a sequence must be hashable: {error}.") from None
    normal = spellings
    if params.analyzer != "word":
        normal = [normalize(item, params) if isinstance(item, str) else item for item in spellings]
    alphabet = sort_symbols(dict.fromkeys(normal))
    indices = np.fromiter(map(index_symbols(alphabet).__getitem__, normal), np.int64, len(normal))
    return alphabet, indices.take(numbers)


def index_symbols(alphabet: Alphabet) -> dict[Hashable, int]:
    return dict(zip(alphabet, range(len(alphabet)), strict=True))


def sort_symbols(symbols: Collection[Any]) -> Alphabet:
    """Order distinct symbols of any types, the same way in every process."""
    only_strings = set(map(type, symbols)) <= {str}
    return tuple(sorted(symbols, key=None if only_strings else _sort_key))


def _sort_key(symbol: Any) -> tuple[Any, ...]:
    if isinstance(symbol, np.generic) and symbol.dtype.kind in "biuf":
        symbol = symbol.item()
    if isinstance(symbol, str):
        return (0, symbol)
    if isinstance(symbol, Real):
        if symbol != symbol:
            raise InputError("NaN cannot be a symbol, as it never equals itself. Use None.")
        return (1, symbol)
    if isinstance(symbol, tuple):
        return (2, [_sort_key(item) for item in symbol])
    if isinstance(symbol, frozenset):
        return (3, sorted(map(_sort_key, symbol)))
    return (4, type(symbol).__qualname__, repr(symbol))


def join_ngrams(rows: Iterable[Sequence[Any]], params: GraphParams) -> list[Any]:
    """Spell n-grams as users see them: a string, words with spaces between, or a tuple."""
    if params.analyzer in ("char", "word"):
        return list(map(("" if params.analyzer == "char" else " ").join, rows))
    return list(map(tuple, rows))
