"""The published method: ``value`` on whole records, a threshold, and connected components.

References
----------
G. Giannakopoulos (2010). N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
Video Analysis and Adaptive Systems. Part I.
"""

import numpy as np

from ..utils.arrays import Array
from .cells import compare_graphs
from .decision import Decision, with_copies
from .records import Records


def link_as_published(records: Records, pairs: Array, threshold: float) -> Decision:
    scores = compare_graphs(records.graphs(records.texts), pairs, "value")
    is_linked = (scores >= threshold) & (scores > 0)
    pairs, scores = pairs[:, is_linked], scores[is_linked]
    if len(records.table_sizes) == 1:
        return Decision(*with_copies(records, pairs, scores), threshold)
    # Each further copy joins through one pair of its record, so the pairs still span the clusters.
    pair_of_record = np.full(len(records), -1)
    np.maximum.at(pair_of_record, pairs.ravel(), np.tile(np.arange(len(scores)), 2))
    is_copy = records.first_rows[records.of_row] != np.arange(len(records.of_row))
    copies = np.flatnonzero(is_copy & (pair_of_record[records.of_row] >= 0))
    indices = pair_of_record[records.of_row[copies]]
    ends = pairs[:, indices]
    joined = np.where(ends == records.of_row[copies], copies, records.first_rows[ends])
    rows = np.hstack([records.first_rows[pairs], joined])
    return Decision(rows, np.append(scores, scores[indices]), threshold)
