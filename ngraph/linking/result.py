"""What linking returns."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np

from .. import ops
from ..graphs import GraphSet
from ..utils.arrays import (
    Array,
    number_keys,
    offsets_of,
    ranks_in_groups,
    run_offsets,
    sort_with_order,
)
from ..utils.sparse import entry_rows
from .cells import batches
from .decision import Decision
from .earlier import NEW, keep_ids
from .initials import count_spelled_out
from .pairs import components
from .records import Records
from .review import NearMisses, Review
from .verdicts import Verdicts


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
        The estimated probability of each link, which is not calibrated. It is 1 for a link that
        was given, in ``same`` or ``previous``.
    labels : ndarray of shape (n_rows,)
        Each row's cluster, numbered from 0 in order of appearance. A row without a link is a
        cluster of its own. Clusters from ``previous`` keep their ids, and new ones follow the
        highest of those.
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
    possible_reasons : list of str
        For each near miss, why it is no link, such as ``"kept apart by name"``. One that scores
        above the threshold has ``"partner taken"``, ``"clusters disagree"`` or
        ``"earlier clusters"``.
    kept_apart : dict
        For each column that tells look-alikes apart, the number of pairs that it denied a link.
    row_ids : list
        The columns that were not compared because they only number the rows.
    """

    def __init__(
        self,
        records: Records,
        decision: Decision,
        names: list[Hashable],
        row_ids: list[Hashable],
        verdicts: Verdicts,
        previous: Array,
    ):
        self._records, self._prefers_right = records, decision.prefers_right
        order = np.lexsort(decision.rows[::-1])
        rows = decision.rows[:, order]
        self.pairs: Array = records.as_table_rows(rows)
        self.scores: Array = decision.scores[order]
        self.labels = keep_ids(components(len(records.of_row), rows), previous)
        self._numbers = number_keys(self.labels)[1]  # each row's index in ``clusters``
        self._is_earlier = previous != NEW
        self.row_scores = np.full(len(self.labels), np.nan)
        np.fmax.at(self.row_scores, rows.ravel(), np.tile(self.scores, 2))
        self.threshold: float = decision.threshold
        shares = np.ones(len(names)) if decision.weights is None else decision.weights
        self.weights = dict(zip(names, (shares / shares.sum()).tolist(), strict=True))
        self.row_ids = row_ids
        self.kept_apart: dict[Hashable, int] = {}
        self._review, near = None, NearMisses(rows[:, :0], self.scores[:0], [], [])
        if decision.compared is not None:
            self._review = Review(records, decision, self._numbers, verdicts, self._is_earlier)
            near, counts = self._review.near_misses(names), self._review.count_kept_apart().tolist()
            self.kept_apart = {n: count for n, count in zip(names, counts, strict=True) if count}
        self.possible, self.possible_scores = records.as_table_rows(near.pairs), near.scores
        self.possible_differences, self.possible_reasons = near.differences, near.reasons

    @cached_property
    def questions(self) -> Array:
        """The pairs most worth a verdict, best first and numbered as ``pairs``; at most 1,000.

        They are links and misses near the threshold, look-alikes that were linked, and records
        that are each other's nearest but were not. No row occurs twice, and no pair that the
        verdicts so far already settle.
        """
        if self._review is None:
            return self.pairs[:0]
        return self._records.as_table_rows(self._review.questions())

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
        """The rows of each cluster, in the order of their labels."""
        ends = offsets_of(np.bincount(self._numbers))[1:]
        return np.split(sort_with_order(self._numbers)[1], ends)[:-1]

    @cached_property
    def graphs(self) -> GraphSet:
        """The representative graph of each cluster: the merge of its distinct records' graphs."""
        rows = self._distinct_rows(np.ones(len(self.labels), bool))[0]
        graphs = self._graphs_of(rows)
        return ops.centroid(graphs, groups=self._numbers[rows]) if len(rows) else graphs

    @cached_property
    def best(self) -> Array:
        """The row that represents each cluster best.

        That is the row with the most filled cells. Among those a word wins over its initial, then
        the cluster's usual spelling, the longer text and the earlier row. In a many-to-one link it
        is the right table's row, which the others refer to. In a cluster from ``previous`` it is
        one of the earlier rows, so that new rows do not change it.
        """
        has_earlier = np.bincount(self._numbers, self._is_earlier) > 0
        rows, copies = self._distinct_rows(self._is_earlier | ~has_earlier[self._numbers])
        labels = self._numbers[rows]
        sizes = np.bincount(labels, copies)
        if self._prefers_right:
            return rows[ranks_in_groups(labels, rows) == 0]
        merits, spelled_out = np.zeros((2, len(rows)))
        rivals = np.flatnonzero(np.bincount(labels)[labels] > 1)
        records = self._records.of_row[rows[rivals]]
        for column in self._records.columns:
            spelled_out[rivals] += count_spelled_out(column, records, labels[rivals])
        graphs = self._graphs_of(rows[rivals])
        # Whole clusters at a time, to bound the memory.
        starts = run_offsets(labels[rivals])
        for batch in batches(np.diff(graphs.matrix.indptr[starts])):
            part = np.arange(starts[batch.start], starts[batch.stop])
            matrix = graphs.take(part).matrix
            owners = rivals[part][entry_rows(matrix)]
            edges = number_keys(labels[owners] * matrix.shape[1] + matrix.indices)[1]
            # An edge counts for a row if half of the cluster has it, and else against it.
            lead = 2 * np.bincount(edges, copies[owners])[edges] - sizes[labels[owners]]
            np.add.at(merits, owners, lead)
        # Spellings that differ only in spacing have one graph, so their copies decide.
        fullness = self._records.fullness[rows]
        lengths = np.fromiter(map(len, self._records.texts), np.int64)[self._records.of_row[rows]]
        order = np.lexsort([rows, -lengths, -copies, -merits, -spelled_out, -fullness, labels])
        return rows[order[run_offsets(labels[order])[:-1]]]

    @property
    def keep(self) -> Array:
        """A mask of the ``best`` rows: the table without its duplicates."""
        return np.isin(np.arange(len(self._numbers)), self.best)

    def _distinct_rows(self, is_counted: Array) -> tuple[Array, Array]:
        """Cluster by cluster, the fullest row of each record in it, and how many rows it has."""
        keys = self._numbers * len(self._records) + self._records.of_row
        order = np.argsort(-self._records.fullness, kind="stable")
        order = order[is_counted[order]]
        _, firsts, copies = np.unique(keys[order], return_index=True, return_counts=True)
        return order[firsts], copies

    def _graphs_of(self, rows: Array) -> GraphSet:
        records = self._records
        return records.graphs([records.texts[number] for number in records.of_row[rows].tolist()])

    def __repr__(self) -> str:
        return (
            f"<Linkage: {len(self.pairs):,} links; {len(self.labels):,} rows in "
            f"{self._numbers.max(initial=-1) + 1:,} clusters; threshold {self.threshold:.3f}>"
        )
