"""Rare codes that two records share, such as a model number inside a description."""

from operator import contains

import numpy as np
import regex

from ..utils.arrays import Array, concatenated_ranges, offsets_of
from .cells import batches
from .records import Records, number_items, run_together

_MIN_LENGTH = 4
_MAX_CODES = 32  # of one record
_WITH_DIGIT = regex.compile(r"(?<!\S)[^\s\d]*+\d\S*")
_PUNCTUATION = regex.compile(r"[^\p{L}\p{M}\p{N} ]+")


def shared_codes(records: Records, pairs: Array) -> Array:
    """From 0 to 1: whether each record holds a code of the other that no third record holds.

    A code is a run of non-spaces with a digit. It is found however the other record splits it.
    """
    found = [_codes(text) for text in records.spellings]
    codes, numbers = number_items(code for own in found for code in own)
    offsets = offsets_of([len(own) for own in found])
    owners, others = np.hstack([pairs, pairs[::-1]])
    needles = np.array(codes, object)
    haystacks = np.array(list(map(run_together, records.texts)), object)

    lengths = np.diff(offsets)[owners]
    hits = [np.empty((2, 0), np.int64)]
    for batch in batches(lengths):
        places = np.repeat(np.arange(batch.start, batch.stop), lengths[batch])
        sought = numbers[concatenated_ranges(offsets[owners[batch]], lengths[batch])]
        is_held = np.fromiter(map(contains, haystacks[others[places]], needles[sought]), bool)
        hits.append(np.stack([places[is_held], sought[is_held]]))
    places, held = np.hstack(hits)

    # Holders are the records that list a code, and those in which it was found.
    listers = np.repeat(np.arange(len(records)), np.diff(offsets))
    holdings = np.append(numbers * len(records) + listers, held * len(records) + others[places])
    holders = np.bincount(np.unique(holdings) // len(records))
    best = np.zeros(len(owners))
    np.maximum.at(best, places, 1 / (holders[held] - 1))
    return np.asarray(best.reshape(2, -1).mean(axis=0))


def _codes(text: str) -> list[str]:
    words = _PUNCTUATION.sub("", " ".join(_WITH_DIGIT.findall(text))).split()
    return list(dict.fromkeys(word for word in words if len(word) >= _MIN_LENGTH))[:_MAX_CODES]
