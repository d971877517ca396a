"""A cell as typed -> its words, with one space between them.

Punctuation goes, except where it changes the meaning: ``-49.99``, ``1.5``, ``A-``, ``S21+``,
``C#``, ``1e-5``, ``5%`` and ``$``. A number is written in one way, so that ``1,200.50``
equals ``1200,5``.
"""

import html
import unicodedata

import regex

from ..params import GraphParams
from ..text.analyzers import WORD, analyze

# What people and programs write for a value that they lack, perhaps in brackets.
_PLACEHOLDERS = {
    "", "#n/a", "n.a", "n/a", "none", "null", "undefined", "unknown", "unspecified",
    "not applicable", "not available", "not known", "not provided", "not specified",
    "tba", "tbc", "tbd", "t.b.a", "t.b.c", "t.b.d",
    "to be announced", "to be confirmed", "to be decided", "to be determined",
}  # fmt: skip
_AROUND_PLACEHOLDER = " ()[]<>?.-"
_ENTITY = regex.compile(r"&#?\w{1,30};")
_DIGIT = regex.compile(r"\d")
_IP_ADDRESS = regex.compile(r"\d{1,3}(?:\.\d{1,3}){3}")  # its dots are no mere grouping
_THOUSANDS = regex.compile(
    r"(?<![\w.,])[1-9]\d{0,2}(?:(?:[,']\d{3})+(?=\.\d|(?![.,]?\d))"
    r"|(?:[. ]\d{3})+(?=,\d\d?(?!\d)))"
)
_DEBIT = regex.compile(r"^\s*(?:\((\p{Sc}?\d+[.,]\d\d|\p{Sc}\d+)\)|(\p{Sc}?\d+[.,]\d\d)-)\s*$")
_MINUS_BEFORE_CURRENCY = regex.compile(r"(?<!\S)-(\p{Sc}) ?(?=\d)")
# A dash is a minus only where it can neither join two words nor span two numbers.
_MINUS = r"(?<![^\s(\p{Sc}:=^]|\d )-(?=\d)"
_DECIMAL = r"(?<!\d[.,]|\w)\d+(?:\.\d+|,\d\d?)(?!\d|[.,]\d)"
_SUFFIX = r"(?:\++|#|(?<=\b(?:\p{L}{1,2}|aaa|bbb|ccc))-)(?![^\s,;)])"
_TINY = r"(?<!\w-?)\d+(?:[.,]\d+)?e-\d{1,3}(?![\w-])"  # but no part of a code such as 7-3e-4a
_UNIT = r"(?<=\d ?)[%‰]|(?<=\d)['\"](?![\p{L}])"
_TOKEN = regex.compile(
    rf"(?:{_MINUS})?(?:{_TINY}|{_DECIMAL}(?:{WORD.pattern})?|{WORD.pattern})(?:{_SUFFIX})?"
    rf"|(?!\+\d)\p{{S}}|{_UNIT}",
    regex.IGNORECASE,
)
_BARE_POINT = regex.compile(r"(?<![^\s\p{Sc}(-])\.(?=\d)")
_ZERO_FRACTION = regex.compile(r"\.00?(?!\d)")
# Other zeros stay among words, where "3.10" may be a version, and in "1.200", which may be 1200.
_AMOUNT = regex.compile(r"((?:\p{Sc} )?-?(?![1-9]\d{0,2}\.\d{3}\b)\d+\.\d+)( [\p{Sc}%])?")
_POWER = regex.compile(r"(?<=[0-9])(?=[⁰¹²³⁴-⁹⁻])")
_FRACTION = regex.compile(r"(?<=[0-9])(?=[¼-¾⅐-⅞])")
# Typeset signs, as NFKC leaves them, and how a keyboard writes them.
_TYPED = {
    "\N{MINUS SIGN}": "-",
    "\N{FRACTION SLASH}": "/",
    "\N{ARABIC PERCENT SIGN}": "%",
    "\N{PRIME}\N{PRIME}": '"',
    "\N{PRIME}": "'",
    "\N{RIGHT DOUBLE QUOTATION MARK}": '"',
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
}
_TYPESET = regex.compile("|".join(_TYPED))


def normalize(text: str, params: GraphParams) -> str:
    """Apply the user's settings for case and accents, and keep the punctuation."""
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    if not text.isascii():  # NFKC would run these into their number, and make 10² into 102
        text = _FRACTION.sub(" ", _POWER.sub("^", text))
    # NFKC, as exports mix full-width letters and ligatures with plain ones.
    return text and unicodedata.normalize("NFKC", str(analyze(text, params)))


def is_missing(text: str) -> bool:
    return text.strip().strip(_AROUND_PLACEHOLDER).lower() in _PLACEHOLDERS


def clean(text: str) -> str:
    """The words of a normalized cell; none for a placeholder."""
    if is_missing(text):
        return ""
    if text.isascii() and text.replace(" ", "").isalnum():  # every rule below needs punctuation
        return " ".join(text.split())
    text = text if text.isascii() else _TYPESET.sub(lambda match: _TYPED[match[0]], text)
    if not _DIGIT.search(text):
        return " ".join(_TOKEN.findall(text))
    if _IP_ADDRESS.fullmatch(text.strip()):
        return text.strip()
    text = _THOUSANDS.sub(lambda match: "".join(filter(str.isdigit, match[0])), text)
    text = _BARE_POINT.sub("0.", text)
    text = _DEBIT.sub(lambda match: f"-{match[1] or match[2]}", text)
    text = _MINUS_BEFORE_CURRENCY.sub(r"\1-", text.replace("\N{EN DASH}", "-"))
    text = " ".join(_TOKEN.findall(text)).replace(",", ".")
    if amount := _AMOUNT.fullmatch(text):
        return amount[1].rstrip("0").rstrip(".") + (amount[2] or "")
    return _ZERO_FRACTION.sub("", text)


def run_together(text: str) -> str:
    """A cleaned text without its spaces and decimal marks."""
    return text.replace(" ", "").replace(".", "")
