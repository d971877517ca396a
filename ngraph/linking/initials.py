"""Which records of a cluster have the word where another has only its initial."""

from itertools import chain

import numpy as np

from ..utils.arrays import Array
from .records import Cells

_SHORTEST_WORD = 3  # one letter more than the initial is as likely a typo, or "Mr"
_TITLES = ["mrs", "miss", "mme", "mlle", "sir", "prof", "herr", "frau"]
_CODE_POINTS = 0x110000


def count_spelled_out(column: Cells, records: Array, clusters: Array) -> Array:
    """For each of the ``records``, how many initials of others in its cluster it spells out.

    The other words of the two cells must be the same, in any order. So "Wilson Mary" spells out
    "M Wilson", but "OBrien" does not spell out "O Brien".
    """
    cells = [column.texts[number].split() for number in column.numbers[records].tolist()]
    words = list(chain.from_iterable(cells))
    owners = np.repeat(np.arange(len(cells)), np.fromiter(map(len, cells), np.int64))
    lengths = np.fromiter(map(len, words), np.int64)
    letters = np.array(words, "U1")
    # Only scripts with capitals write initials.
    is_initial = (lengths == 1) & (np.strings.islower(letters) | np.strings.isupper(letters))
    if not is_initial.any():
        return np.zeros(len(records))
    is_title = np.isin(np.strings.lower(np.array(words, "U5")), _TITLES)
    hashes, totals = np.fromiter(map(hash, words), np.int64), np.zeros(len(cells), np.int64)
    np.add.at(totals, owners, hashes)
    # Equal for words of one cluster with the same first letter and the same words around them.
    keys = totals[owners] - hashes + clusters[owners] * _CODE_POINTS + letters.view(np.uint32)
    spells_out = (lengths >= _SHORTEST_WORD) & ~is_title & np.isin(keys, keys[is_initial])
    return np.bincount(owners, spells_out, len(records))
