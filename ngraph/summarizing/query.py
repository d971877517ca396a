"""A query's terms, their synonyms, and how far each sentence is about them."""

import unicodedata
from collections.abc import Iterable, Mapping

import numpy as np
from scipy.sparse import csr_array, hstack

from ..exceptions import InputError
from ..graphs import align, build_quietly
from ..measures import pairwise_similarity
from ..ops import inverse_frequency, unweighted
from ..params import GraphParams
from ..text.words import split_words
from ..utils.arrays import Array

MAX_QUERY_WORDS = 1000
MAX_QUERY_PHRASES = 10_000
# "cost" keeps half of its arcs in "costs", and a sixth in "most".
_MIN_MATCH = 0.5
_SHARPNESS = 3

Synonyms = dict[str, list[str]]


def _key(text: str) -> str:
    return " ".join(split_words(unicodedata.normalize("NFC", text).lower()))


def check_synonyms(synonyms: object) -> Synonyms:
    """Return the mapping with its keys spelled as a query's words are."""
    if not isinstance(synonyms, Mapping | None):
        raise InputError(
            f"`synonyms` must be a mapping such as {{'cost': ['price']}}, got {synonyms!r:.40}."
        )
    checked: Synonyms = {}
    for word, given in (synonyms or {}).items():
        is_several = isinstance(given, Iterable) and not isinstance(given, str)
        others = list(given) if is_several else [given]
        if not all(isinstance(each, str) for each in (word, *others)):
            raise InputError(
                f"`synonyms` must map a string to strings, got {word!r:.40}: {given!r:.40}."
            )
        checked.setdefault(_key(word), []).extend(others)
    return checked


def expand(query: str, synonyms: Synonyms) -> Synonyms:
    """Map each word of the query, and each of its phrases that has synonyms, to those."""
    spelled = _key(query)
    words = spelled.split()
    if len(words) > MAX_QUERY_WORDS:
        raise InputError(
            f"`query` has {len(words):,} words, and the limit is {MAX_QUERY_WORDS:,}. Shorten it."
        )
    phrases = [key for key in synonyms if f" {key} " in f" {spelled} "]
    terms = {term: synonyms.get(term, []) for term in (*words, *phrases)}
    if sum(map(len, terms.values())) > MAX_QUERY_PHRASES:
        raise InputError(f"`query` has over {MAX_QUERY_PHRASES:,} synonyms. Give fewer.")
    return terms


def relevance(
    sentences: list[str], terms: Synonyms, params: GraphParams, n_jobs: int | None
) -> Array:
    """From 0, for a sentence that matches no term, to 1 for the best. Rare terms count more."""
    phrases = [phrase for term, others in terms.items() for phrase in (term, *others)]
    both = (unweighted(build_quietly(texts, params, n_jobs)) for texts in (phrases, sentences))
    wanted, held = align(*both)
    starts = np.cumsum([0, *(1 + len(others) for others in terms.values())])[:-1]
    # Blocks of sentences keep the dense table small however long the query is.
    step = max(2**22 // len(phrases), 1)
    blocks = []
    for start in range(0, len(sentences), step):
        block = held.take(np.arange(start, min(start + step, len(sentences))))
        shares = np.maximum.reduceat(pairwise_similarity(wanted, block, "precision"), starts)
        blocks.append(csr_array(np.where(shares >= _MIN_MATCH, shares, 0)))
    matches = hstack(blocks, format="csr")
    scores = inverse_frequency(matches.sum(axis=1), len(sentences)) @ matches
    return (scores / (scores.max() or 1)) ** _SHARPNESS
