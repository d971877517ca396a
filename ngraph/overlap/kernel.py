"""The overlap kernel: a sum over the arcs that two graphs share, for many pairs at once.

The term min(w1, w2) / max(w1, w2) is no product, yet all pairs are one matrix product. An edge
occurs with few distinct weights, so call each (edge, weight) a *variant*. The left matrix says
which graphs hold a variant; the right one holds the variant's term against each other graph.
"""

from collections.abc import Iterator
from enum import Enum, auto

import numpy as np
from scipy.sparse import csr_array

from ..graphs import Graphs
from ..utils.arrays import (
    Array,
    bounded_slices,
    concatenated_ranges,
    find_sorted,
    number_keys,
    offsets_of,
    run_offsets,
    sort_with_order,
)
from ..utils.sparse import common_entries, entry_rows, make_csr
from ..vocab import sum_by_rank

_BATCH_CELLS = 1 << 20
# Relative costs of one multiply-add, and of laying out one dense cell.
_SPARSE_COST, _MIXED_COST, _DENSE_COST, _CELL_COST = 12.0, 0.4, 0.04, 1.5


class Term(Enum):
    """What one common arc adds to the sum."""

    RATIO = auto()
    PRESENCE = auto()
    PRODUCT = auto()


def arc_terms(term: Term, first: Array, second: Array) -> Array:
    """The term of each common arc, from its two weights."""
    if term is Term.PRESENCE:
        return np.ones(len(first))
    values: Array = first * second if term is Term.PRODUCT else np.minimum(first, second)
    if term is Term.RATIO:
        values /= np.maximum(first, second)
    return values


def _degrade(values: Array, term: Term, *sides: tuple[Array | None, Array]) -> None:
    """Divide terms in place as ``ops.degrade`` says, given each side's counters and entries."""
    if term is not Term.PRODUCT and any(counters is not None for counters, _ in sides):
        first, second = (0 if counters is None else counters[at] for counters, at in sides)
        values /= np.maximum(1, first + second if term is Term.RATIO else np.minimum(first, second))


def paired_overlap(a: Graphs, b: Graphs, term: Term) -> Array:
    """Rows x ranks: the sum of the terms, row by row. Both share one vocabulary."""
    first, second = a.matrix, b.matrix
    in_a, in_b = common_entries(first, second)
    values = arc_terms(term, first.data[in_a], second.data[in_b])
    _degrade(values, term, (a.counters, in_a), (b.counters, in_b))
    common = make_csr(values, first.indices[in_a], in_a.searchsorted(first.indptr), first.shape[1])
    return sum_by_rank(common, a.vocabulary, values)


class EdgeIndex:
    """The entries of some graphs, sorted by edge, then variant, then row."""

    def __init__(self, graphs: Graphs, term: Term):
        matrix = graphs.matrix
        kinds, n_kinds = weight_kinds(matrix.data, graphs.counters, term)
        keys, order = sort_with_order(matrix.indices.astype(np.int64) * n_kinds + kinds)
        self.term, self.n_rows = term, graphs.n_graphs
        self.rows = entry_rows(matrix).astype(np.int32).take(order)
        self.weights = matrix.data.take(order)
        self.counters = None if graphs.counters is None else graphs.counters.take(order)
        self.variant_starts = run_offsets(keys)  # into the entries
        variant_edges = keys[self.variant_starts[:-1]] // n_kinds
        self.edge_starts = run_offsets(variant_edges)  # into the variants
        self.edges = variant_edges[self.edge_starts[:-1]]
        self.rank_starts = self.edges.searchsorted(graphs.vocabulary.rank_offsets)  # into the edges
        self.arc_counts = graphs.vocabulary.arc_counts.take(self.edges)

    def variant_spans(self, edges: Array) -> tuple[Array, Array]:
        starts = self.edge_starts[edges]
        return starts, self.edge_starts[edges + 1] - starts

    def entry_spans(self, edges: Array) -> tuple[Array, Array]:
        starts = self.variant_starts[self.edge_starts[edges]]
        return starts, self.variant_starts[self.edge_starts[edges + 1]] - starts


def weight_kinds(weights: Array, counters: Array | None, term: Term) -> tuple[Array | int, int]:
    """Number the entries by whatever their term depends on in a way that is not linear."""
    kinds: Array | int = 0
    if term is Term.RATIO:
        are_counts = weights.max(initial=0) < 2**31 and (weights == np.rint(weights)).all()
        kinds = number_keys(weights.astype(np.int64) if are_counts else weights)[1]
    if counters is not None and term is not Term.PRODUCT:
        kinds = number_keys(kinds * (counters.max(initial=0) + 1) + counters)[1]
    return kinds, int(np.max(kinds, initial=0)) + 1


def cross_overlap(left: EdgeIndex, right: EdgeIndex, rank_index: int) -> Array:
    """Left rows x right rows: the sum of the terms at one rank."""
    in_left = np.arange(*left.rank_starts[rank_index : rank_index + 2])
    in_right = find_sorted(right.edges, left.edges[in_left])
    in_left, in_right = in_left[in_right >= 0], in_right[in_right >= 0]
    # Terms are symmetric, so take the variants from the side that makes fewer of them.
    as_given = left.variant_spans(in_left)[1] @ right.entry_spans(in_right)[1]
    swapped = right.variant_spans(in_right)[1] @ left.entry_spans(in_left)[1]
    if swapped < as_given:
        return _sum_variants(right, in_right, left, in_left).T
    return _sum_variants(left, in_left, right, in_right)


def _sum_variants(left: EdgeIndex, in_left: Array, right: EdgeIndex, in_right: Array) -> Array:
    first_variants, n_variants = left.variant_spans(in_left)
    variants = concatenated_ranges(first_variants, n_variants)
    left_starts = left.variant_starts[variants]
    left_counts = left.variant_starts[variants + 1] - left_starts
    right_starts, right_counts = (np.repeat(x, n_variants) for x in right.entry_spans(in_right))
    arc_counts = np.repeat(left.arc_counts[in_left], n_variants)

    total = np.zeros((left.n_rows, right.n_rows))
    for n_dense, batch in _plan(left_counts, right_counts, *total.shape):
        occurrences = _occurrence_matrix(left, left_starts[batch], left_counts[batch])
        terms = _term_matrix(
            left, left_starts[batch], right, right_starts[batch], right_counts[batch]
        )
        terms.data *= np.repeat(arc_counts[batch], right_counts[batch])
        if n_dense == 0:
            total += (occurrences.T.tocsr() @ terms).toarray()
        else:
            total += (occurrences.toarray() if n_dense == 2 else occurrences).T @ terms.toarray()
    return total


def _plan(
    left_counts: Array, right_counts: Array, n_left: int, n_right: int
) -> Iterator[tuple[int, Array]]:
    """Yield batches of variants of bounded size, each with how many factors to make dense."""
    sparse_cost = left_counts * right_counts * _SPARSE_COST
    mixed_cost = (left_counts * _MIXED_COST + _CELL_COST) * n_right
    dense_cost = n_left * n_right * _DENSE_COST + (n_left + n_right) * _CELL_COST
    choices = np.where(
        np.minimum(sparse_cost, mixed_cost) > dense_cost, 2, mixed_cost < sparse_cost
    )
    for n_dense in range(3):
        variants = np.flatnonzero(choices == n_dense)
        cells = np.full(len(variants), n_right) if n_dense else right_counts[variants]
        cells = cells + (n_left if n_dense == 2 else left_counts[variants])
        for span in bounded_slices(cells, _BATCH_CELLS):
            yield n_dense, variants[span]


def _occurrence_matrix(index: EdgeIndex, starts: Array, counts: Array) -> csr_array:
    """Variants x rows. A product is linear in the weight, so there the weight goes here."""
    entries = concatenated_ranges(starts, counts)
    data = index.weights.take(entries) if index.term is Term.PRODUCT else np.ones(len(entries))
    return make_csr(data, index.rows.take(entries), offsets_of(counts), index.n_rows)


def _term_matrix(
    left: EdgeIndex, examples: Array, right: EdgeIndex, starts: Array, counts: Array
) -> csr_array:
    """Variants x right rows, from one example entry of each variant."""
    in_left, in_right = np.repeat(examples, counts), concatenated_ranges(starts, counts)
    values = right.weights.take(in_right)
    if left.term is not Term.PRODUCT:
        values = arc_terms(left.term, left.weights.take(in_left), values)
        _degrade(values, left.term, (left.counters, in_left), (right.counters, in_right))
    return make_csr(values, right.rows.take(in_right), offsets_of(counts), right.n_rows)
