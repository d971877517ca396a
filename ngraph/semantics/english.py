"""The little English grammar that reading plain text takes."""

from functools import cache

# scikit-learn's list holds some words that do carry meaning.
_MEANINGFUL = {
    "amount", "back", "bill", "bottom", "call", "cry", "describe", "detail", "empty", "fill",
    "find", "fire", "found", "front", "full", "interest", "mill", "move", "name", "part",
    "serious", "show", "side", "sincere", "system", "thick", "thin", "top",
}  # fmt: skip

BEFORE_NOUN = frozenset(
    {"a", "an", "the", "my", "your", "his", "its", "our", "their", "every", "of", "at", "into"}
)
BEFORE_VERB = frozenset(
    {"i", "he", "she", "we", "they", "who", "will", "would", "can", "could", "should", "must"}
)
NEGATIONS = frozenset({"no", "not", "never", "neither", "nor", "without", "hardly", "cannot"})

# For each part of speech, the regular endings and what replaces them in the base form.
ENDINGS = {
    "n": (("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"),
          ("men", "man"), ("ies", "y")),
    "v": (("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")),
    "a": (("er", "e"), ("est", "e"), ("er", ""), ("est", "")),
    "r": (),
}  # fmt: skip


@cache
def stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # late, as the import is slow

    return frozenset(ENGLISH_STOP_WORDS - _MEANINGFUL | {"did", "does", "s", "shall"})
