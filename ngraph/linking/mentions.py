"""Whether one record mentions the words of another's name, in whichever column."""

import numpy as np

from ..utils.arrays import Array
from ..utils.sparse import column_sums
from .cells import batches
from .records import Cells, Records
from .words import word_matrix


def is_quoted(part: Cells, whole: Cells) -> Array:
    """For each record: whether the one cell is filled, and the other holds all of its words."""
    held = word_matrix([*part.texts, *whole.texts])[1]
    own, other = held[part.numbers], held[len(part.texts) + whole.numbers]
    return part.is_filled & ((own > other).sum(axis=1) == 0)


def mentioned_share(records: Records, names: Cells, pairs: Array) -> Array:
    """The larger share, by idf, of either record's name that the other holds; NaN without names.

    One shop's title is often spread over another's title, brand and description.
    """
    held = word_matrix([*records.texts, *names.texts])[1]
    whole, named = held[: len(records)], held[len(records) + names.numbers]
    rarity = np.log((len(records) + 1) / np.maximum(column_sums(whole), 1))
    totals = named @ rarity
    shares = np.full(pairs.shape, np.nan)
    for batch in batches(np.diff(whole.indptr)[pairs].sum(axis=0)):
        for side, (own, other) in enumerate((pairs[:, batch], pairs[::-1, batch])):
            found = named[own].multiply(whole[other]) @ rarity
            np.divide(found, totals[own], out=shares[side, batch], where=totals[own] > 0)
    return np.fmax(*shares)
