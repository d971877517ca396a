"""Rare codes that two records share, such as a model number inside a description."""

from itertools import filterfalse
from operator import contains

import numpy as np
import regex

from ..utils.arrays import Array, concatenated_ranges, number_as_seen, offsets_of
from .cells import batches
from .cleaning import run_together
from .records import Records

_MIN_LENGTH = 4
_MAX_CODES = 32  # of one record
_WITH_DIGIT = regex.compile(rf"(?<!\S)(?=\S{{{_MIN_LENGTH}}})[^\s\d]*+\d\S*")
_AMOUNT = regex.compile(r"\W*\d[\d,]*[.,]\d{1,3}\W*")
_PUNCTUATION = regex.compile(r"[^\p{L}\p{M}\p{N} ]+")


def shared_codes(records: Records, pairs: Array) -> Array:
    """From 0 to 1: whether each record holds a code of the other that no third record holds.

    A code is a run of non-spaces with a digit, other than an amount. It is found however the other
    record splits it.
    """
    found = [_codes(text) for text in records.spellings]
    codes, numbers = number_as_seen(code for own in found for code in own)
    offsets = offsets_of([len(own) for own in found])
    owners, others = np.hstack([pairs, pairs[::-1]])
    needles = np.array(codes, object)
    haystacks = np.array(list(map(run_together, records.texts)), object)

    lengths = np.diff(offsets)[owners]
    hits = [np.empty((2, 0), np.int64)]
    for batch in batches(lengths):
        indices = np.repeat(np.arange(batch.start, batch.stop), lengths[batch])
        sought = numbers[concatenated_ranges(offsets[owners[batch]], lengths[batch])]
        is_held = np.fromiter(map(contains, haystacks[others[indices]], needles[sought]), bool)
        hits.append(np.stack([indices[is_held], sought[is_held]]))
    indices, held = np.hstack(hits)

    # A code's document frequency counts the records that list it or in which it was found.
    listers = np.repeat(np.arange(len(records)), np.diff(offsets))
    holdings = np.append(numbers * len(records) + listers, held * len(records) + others[indices])
    frequencies = np.bincount(np.unique(holdings) // len(records))
    best = np.zeros(len(owners))
    np.maximum.at(best, indices, 1 / (frequencies[held] - 1))
    return best.reshape(2, -1).mean(axis=0)


def _codes(text: str) -> tuple[str, ...]:
    if not (found := _WITH_DIGIT.findall(text)):
        return ()
    runs = filterfalse(_AMOUNT.fullmatch, found)
    words = _PUNCTUATION.sub("", " ".join(runs)).split()
    return tuple(dict.fromkeys(word for word in words if len(word) >= _MIN_LENGTH))[:_MAX_CODES]
