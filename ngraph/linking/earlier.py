"""The clusters of an earlier run, which keep their rows and their ids."""

from typing import Any

import numpy as np

from ..exceptions import InputError
from ..text.documents import as_list
from ..utils.arrays import Array, number_keys, number_rows, ranks_in_groups
from ..utils.checks import is_ordered_collection, number
from ..utils.tables import is_blank
from .pairs import components, spanning_pairs
from .records import Records
from .verdicts import Verdicts

NEW = -1
MAX_ID = 2**53  # beyond this a float, as in a column with gaps, is no longer exact
_ID = number("", lambda x: NEW <= x <= MAX_ID and x % 1 == 0)


def read_previous(previous: Any, n_rows: int) -> Array:
    """Each row's earlier cluster, or ``NEW``."""
    if previous is None:
        return np.full(n_rows, NEW)
    if not is_ordered_collection(previous):
        raise InputError(f"`previous` must be a list of cluster ids, got {previous!r:.40}.")
    ids = [NEW if is_blank(id) else id for id in as_list(previous)]
    if len(ids) != n_rows:
        raise InputError(
            f"`previous` has {len(ids):,} ids for {n_rows:,} rows. Add a -1 for each new row."
        )
    for position, id in enumerate(ids):
        if not _ID.accepts(id):
            raise InputError(
                f"`previous` holds {id!r:.40} at position {position}. An id is a whole number "
                "from 0, and a new row has -1."
            )
    return np.array(ids, np.int64)


def settle_copies(records: Records, previous: Array, verdicts: Verdicts) -> tuple[Records, Array]:
    """The records, with the copies split that must stay apart, and each one's earlier cluster.

    A new copy of an earlier row joins its cluster. A verdict outranks both copies and earlier
    clusters: if it contradicts them, its rows are placed anew.
    """
    if previous.max(initial=NEW) == NEW and not verdicts.different.size:
        return records, np.full(len(records), NEW)
    size, is_earlier = len(previous), previous != NEW
    of_record = np.full(len(records), MAX_ID + 1)
    np.minimum.at(of_record, records.of_row[is_earlier], previous[is_earlier])
    of_record[of_record > MAX_ID] = NEW
    ids = np.where(is_earlier, previous, of_record[records.of_row])
    ids = number_keys(np.append(NEW, ids) - NEW)[1][1:] + NEW  # small, whatever the user's are

    copies = spanning_pairs(np.where(ids == NEW, records.of_row, NEW))
    joined = components(size, np.hstack([verdicts.same, copies, spanning_pairs(ids)]))
    ends, named = joined[verdicts.different], np.unique(verdicts.pairs)
    named = named[np.isin(joined[named], ends[0, ends[0] == ends[1]])]
    ids[named] = NEW
    keys = ids - NEW
    keys[named] = size + 1 + components(size, verdicts.same)[named]
    records = records.split(keys)
    return records, ids[records.first_rows]


def keep_ids(clusters: Array, previous: Array) -> Array:
    """Each row's id, given its cluster as numbered from 0 in order of appearance.

    An earlier id stays with most of its rows. A cluster that has several takes the lowest.
    """
    ids = np.full(clusters.max(initial=-1) + 1, MAX_ID + 1)
    parts, indices = number_rows(np.column_stack([previous, clusters])[previous != NEW])
    heirs = parts[ranks_in_groups(parts[:, 0], np.bincount(indices)) == 0]
    np.minimum.at(ids, heirs[:, 1], heirs[:, 0])
    is_new = ids > MAX_ID
    ids[is_new] = previous.max(initial=NEW) + 1 + np.arange(is_new.sum())
    return ids[clusters]
