"""Similarities within groups: each of some graphs against each member of its own group.

Gathering both graphs of every pair would copy each many times. Instead the members' edges are
numbered apart for each group, and as in ``all_pairs`` one sparse product does the rest.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ..exceptions import InputError
from ..graphs import Graphs, align
from ..utils.arrays import (
    Array,
    bounded_slices,
    concatenated_ranges,
    find_sorted,
    number_keys,
    offsets_of,
    sort_with_order,
)
from ..utils.sparse import make_csr
from ..vocab import sum_by_rank
from .all_pairs import Term, arc_terms, weight_kinds
from .formulas import Measure

_TABLE_CELLS = 1 << 20
_MIN_TABLE_ENTRIES = 1 << 15
_SEARCH_ENTRIES = 1 << 18


@dataclass(frozen=True, eq=False)
class Pairing:
    """Pairs of row numbers: ``rows[i]`` with each member of the group ``groups[i]``, in order."""

    rows: Array
    groups: Array
    members: Array  # of all the groups, one group after another
    group_sizes: Array

    @classmethod
    def listed(cls, rows: Array, partners: Array) -> "Pairing":
        """``rows[i]`` with ``partners[i]``. Fastest if the partners recur."""
        members, groups = number_keys(partners)
        return cls(rows, groups, members, np.ones(len(members), np.int64))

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
    if term is Term.PRODUCT and (pairing.group_sizes == 1).all():
        return _listed_products(graphs, others, pairing)
    vocabulary = graphs.vocabulary
    n_ranks, n_groups = len(vocabulary.tables), len(pairing.group_sizes)
    groups, order = sort_with_order(pairing.groups)
    pair_starts, member_starts = offsets_of(pairing.counts), pairing.member_starts
    member_groups = np.repeat(np.arange(n_groups), pairing.group_sizes)
    indices = np.arange(len(member_groups)) - member_starts.take(member_groups)  # within the group
    left_matrix, right_matrix = graphs.matrix, others.matrix
    n_entries = np.diff(left_matrix.indptr)[pairing.rows].sum()
    n_entries += np.diff(right_matrix.indptr)[pairing.members].sum()
    step, table = _plan(n_groups, len(vocabulary), int(n_entries))

    total = np.zeros(pair_starts[-1] * n_ranks)
    for start in range(0, n_groups, step):
        stop = min(start + step, n_groups)
        in_left = slice(*groups.searchsorted([start, stop]))
        in_right = slice(member_starts[start], member_starts[stop])
        left = left_matrix[pairing.rows[order[in_left]]]
        right = right_matrix[pairing.members[in_right]]
        left_cells = _cells(left, groups[in_left] - start)
        right_cells = _cells(right, member_groups[in_right] - start)
        left_ids, right_ids = _identify_cells(left_cells, right_cells, table)

        occurrences, ids, weights = _variants(left, left_ids, term)
        by_id = make_csr(right.data, right_ids, right.indptr, right.nnz + 1).T.tocsr()
        partners, edges = by_id[ids], right.indices.take(ids - 1)
        n_partners = np.diff(partners.indptr)
        values = arc_terms(term, np.repeat(weights, n_partners), partners.data)
        values *= np.repeat(vocabulary.arc_counts.take(edges), n_partners)
        slots = (indices[in_right] * n_ranks).take(partners.indices)
        if n_ranks > 1:
            slots += np.repeat(vocabulary.rank_indices(edges), n_partners)
        width = pairing.group_sizes[start:stop].max() * n_ranks
        sums = occurrences @ make_csr(values, slots, partners.indptr, width)
        row_starts = pair_starts.take(order[in_left]) * n_ranks
        total[np.repeat(row_starts, np.diff(sums.indptr)) + sums.indices] = sums.data
    return total.reshape(-1, n_ranks)


def _listed_products(graphs: Graphs, others: Graphs, pairing: Pairing) -> Array:
    """A product needs no variants, and a group of one shares no work: so multiply row by row."""
    first, second = pairing.first, pairing.second
    costs = np.diff(graphs.matrix.indptr)[first] + np.diff(others.matrix.indptr)[second]
    total = np.zeros((len(first), len(graphs.vocabulary.tables)))
    for batch in bounded_slices(costs, _SEARCH_ENTRIES):
        common = graphs.matrix[first[batch]].multiply(others.matrix[second[batch]])
        total[batch] = sum_by_rank(common, graphs.vocabulary, common.data)
    return total


def _plan(n_groups: int, n_edges: int, n_entries: int) -> tuple[int, Array | None]:
    """How many groups to take at a time, and a table for them unless it would stay nearly empty."""
    step = max(min(_TABLE_CELLS // max(n_edges, 1), n_groups), 1)
    if step * n_entries >= _MIN_TABLE_ENTRIES * n_groups:
        return step, np.zeros(step * n_edges, np.int32)
    return max(_SEARCH_ENTRIES * n_groups // max(n_entries, 1), 1), None


def _identify_cells(left: Array, right: Array, table: Array | None) -> tuple[Array, Array]:
    """Give each cell an id: 1 + the index of one equal cell in ``right``, or 0 if it has none."""
    if table is None:
        cells, indices = number_keys(right)
        ids = np.zeros(len(cells) + 1, np.int64)
        ids[indices] = np.arange(1, len(right) + 1)
        return ids.take(find_sorted(cells, left)), ids.take(indices)
    table[right] = np.arange(1, len(right) + 1, dtype=np.int32)
    found = table.take(left), table.take(right)
    table[right] = 0
    return found


def _cells(matrix: csr_array, groups: Array) -> Array:
    """Each entry's index in a table of groups x edges."""
    cells: Array = np.repeat(groups * matrix.shape[1], np.diff(matrix.indptr))
    cells += matrix.indices
    return cells


def _variants(matrix: csr_array, ids: Array, term: Term) -> tuple[csr_array, Array, Array]:
    """Rows x distinct (id, weight) among the entries with an id; then each one's id and weight."""
    shared = np.flatnonzero(ids != 0)
    weights = matrix.data.take(shared)
    is_linear = term is Term.PRODUCT  # then the weight can stay with its row
    kinds, n_kinds = weight_kinds(weights, None, term)
    # In two steps, each of whose keys are usually dense enough to be numbered without a sort.
    used, indices = number_keys(ids.take(shared).astype(np.int64))
    keys, variants = number_keys(indices * n_kinds + kinds)
    variant_weights = np.ones(len(keys))
    if not is_linear:
        variant_weights[variants] = weights
    data = weights if is_linear else np.ones(len(shared))
    occurrences = make_csr(data, variants, shared.searchsorted(matrix.indptr), len(keys))
    return occurrences, used.take(keys // n_kinds), variant_weights
