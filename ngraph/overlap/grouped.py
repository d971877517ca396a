"""Similarities within groups: each of some graphs against each member of its own group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..exceptions import InputError
from ..graphs import Graphs, align
from ..kernels.overlap import sum_common_arcs
from ..utils.arrays import Array, concatenated_ranges, offsets_of, sort_with_order
from .all_pairs import Term
from .formulas import Measure


@dataclass(frozen=True, eq=False)
class Pairing:
    """Pairs of row numbers: ``rows[i]`` with each member of the group ``groups[i]``, in order."""

    rows: Array
    groups: Array
    members: Array  # of all the groups, one group after another
    group_sizes: Array

    @classmethod
    def listed(cls, rows: Array, partners: Array) -> "Pairing":
        """``rows[i]`` with ``partners[i]``."""
        return cls(rows, np.arange(len(rows)), partners, np.ones(len(rows), np.int64))

    @cached_property
    def counts(self) -> Array:
        """How many pairs each row has."""
        return self.group_sizes.take(self.groups)

    @cached_property
    def member_starts(self) -> Array:
        return offsets_of(self.group_sizes)

    @cached_property
    def first(self) -> Array:
        return np.repeat(self.rows, self.counts)

    @cached_property
    def second(self) -> Array:
        starts = self.member_starts.take(self.groups)
        return self.members.take(concatenated_ranges(starts, self.counts))

    def sums(self, values: Array) -> Array:
        """For each row, the sum of a value over its pairs."""
        owners = np.repeat(np.arange(len(self.rows)), self.counts)
        return np.bincount(owners, values, len(self.rows))

    def means(self, values: Array) -> Array:
        return self.sums(values) / self.counts


def grouped_similarity(
    graphs: Graphs, others: Graphs, pairing: Pairing, *measures: str
) -> list[Array]:
    """For each measure, the similarity of each pair: rows of ``graphs``, members of ``others``.

    Examples
    --------
    >>> from ngraph import GraphSet
    >>> graphs = GraphSet.from_texts(["abcde", "abcdef", "uvwxyz"])
    >>> pairing = Pairing.listed(np.array([0, 2]), np.array([1, 1]))
    >>> grouped_similarity(graphs, graphs, pairing, "value", "precision")
    [array([0.5, 0. ]), array([1., 0.])]
    """
    graphs, others = align(graphs, others)
    formulas = [Measure(name, graphs.params) for name in measures]
    terms = {formula.term for formula in formulas}
    overlaps = {term: grouped_overlap(graphs, others, pairing, term).T for term in terms}
    return [
        formula.score(
            overlaps[formula.term].__getitem__,
            formula.magnitudes(graphs)[pairing.first],
            formula.magnitudes(others)[pairing.second],
        )
        for formula in formulas
    ]


def grouped_overlap(graphs: Graphs, others: Graphs, pairing: Pairing, term: Term) -> Array:
    """Pairs x ranks: the sum of the terms. Both sets share one vocabulary."""
    if graphs.counters is not None or others.counters is not None:
        raise InputError("Degraded graphs cannot be compared in groups; use similarity.")
    vocabulary, first, second = graphs.vocabulary, graphs.matrix, others.matrix
    partners, order = sort_with_order(pairing.second)
    sums, in_pair_order = np.empty((2, len(order), len(vocabulary.tables)))
    sum_common_arcs(
        *(pairing.first[order], first.indptr, first.indices, first.data),
        *(partners, second.indptr, second.indices, second.data),
        vocabulary.arc_counts,
        vocabulary.rank_offsets[1:],
        term.value,
        np.zeros(len(vocabulary)),
        sums.reshape(-1),
    )
    in_pair_order[order] = sums
    return in_pair_order
