"""What linking returns."""

from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .. import ops
from ..graphs import GraphSet
from ..utils.arrays import Array, number_keys, offsets_of, run_offsets, sort_with_order
from ..utils.sparse import entry_rows
from .candidates import ranks_in_groups
from .cells import batches
from .merging import components
from .records import Records


class Decision(NamedTuple):
    rows: Array  # 2 x links; the right table's rows are numbered on from the left one's
    scores: Array
    threshold: float
    weights: Array | None
    prefers_right: bool = False


class Linkage:
    """The links between two tables or within one, and the clusters that they form.

    ``pairs`` counts the rows of each table from 0. Everywhere else, the rows of the right table
    follow those of the left one.

    Attributes
    ----------
    pairs : ndarray of shape (n_links, 2)
        Row numbers, sorted. Within one table the lower is first, and the pairs span each cluster
        without listing all of its pairs.
    scores : ndarray of shape (n_links,)
        From 0 to 1.
    labels : ndarray of shape (n_rows,)
        Each row's cluster, numbered from 0 in order of appearance. A row without a link is a
        cluster of its own.
    row_scores : ndarray of shape (n_rows,)
        The score of each row's best link; NaN without one.
    threshold : float
        The lowest score allowed, as given or as chosen.
    weights : dict
        Each compared column's share of the weight, as given or as learned.
    """

    def __init__(self, records: Records, decision: Decision, names: list[Hashable]):
        self._records, self._prefers_right = records, decision.prefers_right
        order = np.lexsort(decision.rows[::-1])
        rows = decision.rows[:, order]
        self.pairs: Array = rows.T - [0, sum(records.table_sizes[:-1])]
        self.scores: Array = decision.scores[order]
        self.labels = components(len(records.of_row), rows)
        self.row_scores = np.full(len(self.labels), np.nan)
        np.fmax.at(self.row_scores, rows.ravel(), np.tile(self.scores, 2))
        self.threshold: float = decision.threshold
        shares = np.ones(len(names)) if decision.weights is None else decision.weights
        self.weights = dict(zip(names, (shares / shares.sum()).tolist(), strict=True))

    @property
    def left_labels(self) -> Array:
        """The cluster of each row of the left table, or of the only one."""
        return self.labels[: self._records.table_sizes[0]]

    @property
    def right_labels(self) -> Array:
        """The cluster of each row of the right table; empty if there is only one table."""
        return self.labels[self._records.table_sizes[0] :]

    @cached_property
    def clusters(self) -> list[Array]:
        """The rows of each cluster."""
        ends = offsets_of(np.bincount(self.labels))[1:]
        return np.split(sort_with_order(self.labels)[1], ends)[:-1]

    @cached_property
    def graphs(self) -> GraphSet:
        """The representative graph of each cluster: the merge of its distinct records' graphs."""
        rows = self._distinct_rows[0]
        graphs = self._graphs_of(rows)
        return ops.centroid(graphs, groups=self.labels[rows]) if len(rows) else graphs

    @cached_property
    def best(self) -> Array:
        """The row that represents each cluster best.

        Each edge of a row counts for it if at least half of the cluster has that edge, and
        against it otherwise. So the usual spelling wins, then the fuller record, then the earlier.
        In a many-to-one link it is the right table's row, which the others refer to.
        """
        rows, copies = self._distinct_rows
        labels, sizes = self.labels[rows], np.bincount(self.labels)
        if self._prefers_right:
            return np.asarray(rows[ranks_in_groups(labels, rows) == 0])
        merits = np.zeros(len(rows))
        rivals = np.flatnonzero(np.bincount(labels)[labels] > 1)
        graphs = self._graphs_of(rows[rivals])
        # Whole clusters at a time, to bound the memory.
        starts = run_offsets(labels[rivals])
        for batch in batches(np.diff(graphs.matrix.indptr[starts])):
            part = np.arange(starts[batch.start], starts[batch.stop])
            matrix = graphs.take(part).matrix
            owners = rivals[part][entry_rows(matrix)]
            edges = number_keys(labels[owners] * matrix.shape[1] + matrix.indices)[1]
            lead = 2 * np.bincount(edges, copies[owners])[edges] - sizes[labels[owners]]
            np.add.at(merits, owners, lead + 2.0**-10)
        return np.asarray(rows[ranks_in_groups(labels, merits) == 0])

    @property
    def keep(self) -> Array:
        """A mask of the ``best`` rows: the table without its duplicates."""
        return np.isin(np.arange(len(self.labels)), self.best)

    @cached_property
    def _distinct_rows(self) -> tuple[Array, Array]:
        """Cluster by cluster, the first row of each record in it, and how many rows it has."""
        keys = self.labels * len(self._records) + self._records.of_row
        _, rows, copies = np.unique(keys, return_index=True, return_counts=True)
        return rows, copies

    def _graphs_of(self, rows: Array) -> GraphSet:
        records = self._records
        return records.graphs([records.texts[number] for number in records.of_row[rows].tolist()])

    def __repr__(self) -> str:
        return (
            f"<Linkage: {len(self.pairs):,} links; {len(self.labels):,} rows in "
            f"{self.labels.max(initial=-1) + 1:,} clusters; threshold {self.threshold:.3f}>"
        )
