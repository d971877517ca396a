"""Whether one record mentions the words of another's name, in whichever column."""

from itertools import chain

import numpy as np

from ..utils.arrays import Array, number_keys
from ..utils.sparse import column_sums
from .cells import batches
from .records import Cells, Records
from .words import word_matrix


def is_quoted(part: Cells, whole: Cells, records: Array) -> Array:
    """For these records: whether the ``whole`` cell holds all words of the ``part``."""
    used, places = number_keys(records.ravel())
    texts = (map(cells.texts.__getitem__, cells.numbers[used].tolist()) for cells in (part, whole))
    held = word_matrix(list(chain(*texts)))[1]
    is_held = (held[: len(used)] > held[len(used) :]).sum(axis=1) == 0
    return is_held[places].reshape(records.shape)


def mentioned_share(records: Records, names: Cells, pairs: Array) -> Array:
    """2 x pairs: the share, by idf, of each record's name that the other holds; NaN without names.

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
    return shares
