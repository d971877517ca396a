"""Which records of a cluster have only an initial where another has the word."""

from itertools import chain

import numpy as np
import regex

from ..utils.arrays import Array, number_rows
from .records import Cells

# A word's first two characters. Only scripts with capitals write initials.
_WORD_START = regex.compile(r"(?<!\S)\p{Cased_Letter}\S?")


def count_shortened_words(column: Cells, records: Array, clusters: Array) -> Array:
    """For each of the ``records``, how many of its initials another in its cluster spells out.

    That one lacks the initial, and has more words with that letter. So "Jo Jones" spells out
    "J Jones", but "Mary Wilson" does not spell out the middle initial of "Mary M Wilson".
    """
    cells = map(column.texts.__getitem__, column.numbers[records].tolist())
    starts = list(map(_WORD_START.findall, cells))
    owners = np.repeat(np.arange(len(records)), np.fromiter(map(len, starts), np.int64))
    letters, seconds = np.array(list(chain(*starts)), "U2").view(np.uint32).reshape(-1, 2).T
    is_initial = seconds == 0
    if not is_initial.any():
        return np.zeros(len(records))
    in_record = number_rows(np.column_stack([owners, letters]))[1]
    in_cluster = number_rows(np.column_stack([clusters[owners], letters]))[1]
    n_words = np.bincount(in_record, ~is_initial)[in_record]
    has_initial = np.bincount(in_record, is_initial)[in_record] > 0
    most_words = np.zeros(len(owners))
    np.maximum.at(most_words, in_cluster, np.where(has_initial, 0, n_words))
    return np.bincount(owners, is_initial & (most_words[in_cluster] > n_words), len(records))
