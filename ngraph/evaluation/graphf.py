"""The texts and graphs behind ``graphf``. They are fixed, so that its scores compare."""

import unicodedata
from dataclasses import replace

import regex

from ..params import GraphParams
from ..text.analyzers import analyze

PARAMS = GraphParams(lmin=2, lmax=2, dwin=2)
BETA = 1.5
METRICS = "graphf", "graphf_precision", "graphf_recall"
SIGNATURE = f"graphf(lmin:{PARAMS.lmin},lmax:{PARAMS.lmax},dwin:{PARAMS.dwin},casefold,beta:{BETA})"
# The evaluator's settings that bear on the other metrics only.
SHAPING = "lmin", "lmax", "dwin", "window", "analyzer", "pad"
IGNORED = (*SHAPING, "lowercase", "sequential")

# A Han character, a run of other letters, marks and digits, or any other visible character.
_TOKEN = regex.compile(r"[[\p{L}\p{M}\p{N}]--\p{Han}]+|[^\s\p{Cc}\p{Cf}]", regex.VERSION1)


def spaced_tokens(text: str, given: GraphParams) -> str:
    """The case-folded tokens between single spaces, after the cleaning that the user asked for.

    Examples
    --------
    >>> spaced_tokens("Ｔhe ferry's  渡轮!", GraphParams())
    " the ferry ' s 渡 轮 ! "
    """
    if given.preprocessor is not None or given.strip_accents:
        # With other analyzers the preprocessor need not return a text.
        preprocessor = given.preprocessor if given.analyzer in ("char", "word") else None
        text = str(analyze(text, replace(given, analyzer="char", preprocessor=preprocessor)))
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())
    return " ".join(["", *tokens, ""])
