"""What linking returns."""

from collections.abc import Hashable
from functools import cached_property
from itertools import compress

import numpy as np

from .. import ops
from ..graphs import GraphSet
from ..utils.arrays import (
    Array,
    number_keys,
    number_rows,
    offsets_of,
    ranks_in_groups,
    run_offsets,
    sort_with_order,
)
from ..utils.sparse import entry_rows
from .cells import batches
from .comparison import Outcome
from .decision import Compared, Decision
from .merging import components
from .records import Records

_POSSIBLE_SHARE = 0.1  # of the threshold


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
        The estimated probability of each link, which is not calibrated.
    labels : ndarray of shape (n_rows,)
        Each row's cluster, numbered from 0 in order of appearance. A row without a link is a
        cluster of its own.
    row_scores : ndarray of shape (n_rows,)
        The score of each row's best link; NaN without one.
    threshold : float
        The lowest score of a link.
    weights : dict
        Each compared column's share of the weight, as given or as learned.
    possible : ndarray of shape (n_possible, 2)
        Near misses to review, best first and numbered as ``pairs``: the likeliest partner that
        each cluster did not get. In two tables, that of each row without a link.
    possible_scores : ndarray of shape (n_possible,)
    possible_differences : list of tuple
        For each near miss, the names of the columns that disagree.
    kept_apart : dict
        For each column that tells look-alikes apart, the number of pairs that it denied a link.
    row_ids : list
        The columns that were not compared because they only number the rows.
    """

    def __init__(
        self, records: Records, decision: Decision, names: list[Hashable], row_ids: list[Hashable]
    ):
        self._records, self._prefers_right = records, decision.prefers_right
        order = np.lexsort(decision.rows[::-1])
        rows = decision.rows[:, order]
        self.pairs: Array = records.as_table_rows(rows)
        self.scores: Array = decision.scores[order]
        self.labels = components(len(records.of_row), rows)
        self.row_scores = np.full(len(self.labels), np.nan)
        np.fmax.at(self.row_scores, rows.ravel(), np.tile(self.scores, 2))
        self.threshold: float = decision.threshold
        shares = np.ones(len(names)) if decision.weights is None else decision.weights
        self.weights = dict(zip(names, (shares / shares.sum()).tolist(), strict=True))
        self.row_ids = row_ids
        self.possible, self.possible_scores = self.pairs[:0], self.scores[:0]
        self.possible_differences: list[tuple[Hashable, ...]] = []
        self.kept_apart: dict[Hashable, int] = {}
        if decision.compared is not None:
            self._review(decision.compared, names)

    def _review(self, compared: Compared, names: list[Hashable]) -> None:
        """Fill in the near misses, and the columns that caused them."""
        rows, scores = self._records.first_rows[compared.pairs], compared.scores
        ends = self.labels[rows]
        is_open = np.isnan(self.row_scores[rows]) | (len(self._records.table_sizes) == 1)
        is_near = (ends[0] != ends[1]) & (compared.chances >= _POSSIBLE_SHARE * self.threshold)
        near = np.flatnonzero(is_near & is_open.any(axis=0))
        near = near[np.argsort(-scores[near], kind="stable")]

        is_denied = is_open[:, near].all(axis=0) | (self._prefers_right & is_open[0, near])
        denied = near[is_denied]
        counts = compared.guard.count_blocked(
            compared.outcomes[:, denied], compared.chances[denied], self.threshold
        )
        self.kept_apart = {
            n: count for n, count in zip(names, counts.tolist(), strict=True) if count
        }

        firsts = np.unique(ends[:, near].T, return_index=True)[1]
        near = near[np.unique(firsts[is_open[:, near].T.ravel()[firsts]] // 2)]
        self.possible = self._records.as_table_rows(np.sort(rows[:, near], axis=0))
        self.possible_scores = scores[near]
        disagrees = np.isin(compared.outcomes[:, near], (Outcome.DIFFERENT, Outcome.EXTENDED))
        patterns, indices = number_rows(disagrees.T.astype(np.int64))
        named = [tuple(compress(names, pattern)) for pattern in patterns.tolist()]
        self.possible_differences = list(map(named.__getitem__, indices.tolist()))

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

        That is the row with the most filled cells. Among those the usual spelling wins, and then
        the earlier row: an edge counts for a row if half of the cluster has it, else against it.
        In a many-to-one link it is the right table's row, which the others refer to.
        """
        rows, copies = self._distinct_rows
        labels, sizes = self.labels[rows], np.bincount(self.labels)
        if self._prefers_right:
            return rows[ranks_in_groups(labels, rows) == 0]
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
        order = np.lexsort([rows, -merits, -self._records.fullness[rows], labels])
        return rows[order[run_offsets(labels[order])[:-1]]]

    @property
    def keep(self) -> Array:
        """A mask of the ``best`` rows: the table without its duplicates."""
        return np.isin(np.arange(len(self.labels)), self.best)

    @cached_property
    def _distinct_rows(self) -> tuple[Array, Array]:
        """Cluster by cluster, the fullest row of each record in it, and how many rows it has."""
        keys = self.labels * len(self._records) + self._records.of_row
        order = np.argsort(-self._records.fullness, kind="stable")
        _, firsts, copies = np.unique(keys[order], return_index=True, return_counts=True)
        return order[firsts], copies

    def _graphs_of(self, rows: Array) -> GraphSet:
        records = self._records
        return records.graphs([records.texts[number] for number in records.of_row[rows].tolist()])

    def __repr__(self) -> str:
        return (
            f"<Linkage: {len(self.pairs):,} links; {len(self.labels):,} rows in "
            f"{self.labels.max(initial=-1) + 1:,} clusters; threshold {self.threshold:.3f}>"
        )
