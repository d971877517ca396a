"""Tables with known matches, and F1 against them. The tests use these too."""

import numpy as np
from sklearn.metrics.cluster import pair_confusion_matrix


def two_tables(rows, halved_by=None):
    """The left records, the right ones and the true pairs. ``halved_by`` is a seed."""
    rng = np.random.default_rng(halved_by or 0)
    tables = []
    for name in dict.fromkeys(row["table"] for row in rows):
        table = [row for row in rows if row["table"] == name]
        size = len(table) if halved_by is None else len(table) // 2
        tables.append([table[place] for place in rng.permutation(len(table))[:size]])
    left, right = tables
    places = {row["id"]: place for place, row in enumerate(right)}
    true = {(i, places[id]) for i, row in enumerate(left) for id in row["matches"] if id in places}
    return [row["fields"] for row in left], [row["fields"] for row in right], true


def joins(rows):
    """:func:`two_tables` for each task of a set that has several."""
    tasks = dict.fromkeys(row["task"] for row in rows)
    return [two_tables([row for row in rows if row["task"] == task]) for task in tasks]


def one_table(rows):
    """The records, both tables shuffled into one if there are two, and their true clusters."""
    if "cluster" in rows[0]:
        clusters = np.unique([row["cluster"] for row in rows], return_inverse=True)[1]
        return [row["fields"] for row in rows], clusters
    left, right, true = two_tables(rows)
    records, labels = left + right, np.arange(len(left) + len(right))
    for i, j in true:
        labels[len(left) + j] = i
    order = np.random.default_rng(0).permutation(len(records))
    return [records[place] for place in order], labels[order]


def joined(records):
    return [" ".join(record.values()) for record in records]


def link_f1(pairs, true):
    return 2 * len(set(map(tuple, pairs.tolist())) & true) / (len(pairs) + len(true))


def pair_counts(true_labels, labels):
    """The pairs of rows that are rightly merged, wrongly merged, and missed."""
    (_, wrong), (missed, right) = pair_confusion_matrix(true_labels, labels) // 2
    return right, wrong, missed


def pairwise_f1(true_labels, labels):
    right, wrong, missed = pair_counts(true_labels, labels)
    return 2 * right / (2 * right + wrong + missed)


def share_merged(labels):
    """The share of rows that are in a cluster with another."""
    return np.mean(np.bincount(labels)[labels] > 1)
