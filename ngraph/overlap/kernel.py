"""The overlap kernel: a sum over the arcs that two graphs share, for many pairs at once.

The term min(w1, w2) / max(w1, w2) is no product, yet all pairs are one matrix product. An edge
occurs with few distinct weights, so call each (edge, weight) a *variant*. The left matrix says
which graphs hold a variant; the right one holds the variant's term against each other graph.
"""

from collections.abc import Iterator
from dataclasses import dataclass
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


def arc_terms(
    term: Term, first: Array, second: Array, counters: tuple[Array | int, Array | int] | None
) -> Array:
    values: Array
    if term is Term.PRODUCT:
        values = first * second
    elif term is Term.PRESENCE:
        values = np.ones(len(first))
        if counters is not None:
            values /= np.maximum(1, np.minimum(*counters))
    else:
        values = np.minimum(first, second)
        values /= np.maximum(first, second)
        if counters is not None:
            values /= np.maximum(1, np.add(*counters))
    return values


def _counters_at(
    first: Array | None, in_first: Array, second: Array | None, in_second: Array
) -> tuple[Array | int, Array | int] | None:
    if first is None and second is None:
        return None
    return 0 if first is None else first[in_first], 0 if second is None else second[in_second]


def paired_overlap(a: Graphs, b: Graphs, term: Term) -> Array:
    """Rows x ranks: the sum of the terms, row by row. Both share one vocabulary."""
    first, second = a.matrix, b.matrix
    in_a, in_b = common_entries(first, second)
    counters = _counters_at(a.counters, in_a, b.counters, in_b)
    values = arc_terms(term, first.data[in_a], second.data[in_b], counters)
    common = make_csr(values, first.indices[in_a], in_a.searchsorted(first.indptr), first.shape[1])
    return sum_by_rank(common, a.vocabulary, values)


@dataclass(frozen=True)
class EdgeIndex:
    """The entries of some graphs, sorted by edge, then variant, then row."""

    term: Term
    n_rows: int
    rows: Array
    weights: Array
    counters: Array | None
    variant_starts: Array  # into the entries
    edges: Array
    edge_starts: Array  # into the variants
    arc_counts: Array
    rank_starts: Array  # into the edges

    @classmethod
    def build(cls, graphs: Graphs, term: Term) -> "EdgeIndex":
        matrix = graphs.matrix
        levels, n_levels = variant_levels(matrix.data, graphs.counters, term)
        keys, order = sort_with_order(matrix.indices.astype(np.int64) * n_levels + levels)
        variant_starts = run_offsets(keys)
        variant_edges = keys[variant_starts[:-1]] // n_levels
        edge_starts = run_offsets(variant_edges)
        edges = variant_edges[edge_starts[:-1]]
        return cls(
            term,
            matrix.shape[0],
            entry_rows(matrix).astype(np.int32).take(order),
            matrix.data.take(order),
            None if graphs.counters is None else graphs.counters.take(order),
            variant_starts,
            edges,
            edge_starts,
            graphs.vocabulary.arc_counts.take(edges),
            edges.searchsorted(graphs.vocabulary.rank_offsets),
        )

    def variant_spans(self, edges: Array) -> tuple[Array, Array]:
        starts = self.edge_starts[edges]
        return starts, self.edge_starts[edges + 1] - starts

    def entry_spans(self, edges: Array) -> tuple[Array, Array]:
        starts = self.variant_starts[self.edge_starts[edges]]
        return starts, self.variant_starts[self.edge_starts[edges + 1]] - starts


def variant_levels(weights: Array, counters: Array | None, term: Term) -> tuple[Array | int, int]:
    """Number the entries by whatever their term depends on in a way that is not linear."""
    levels: Array | int = 0
    if term is Term.RATIO:
        are_counts = weights.max(initial=0) < 2**31 and (weights == np.rint(weights)).all()
        levels = number_keys(weights.astype(np.int64) if are_counts else weights)[1]
    if counters is not None and term is not Term.PRODUCT:
        levels = number_keys(levels * (counters.max(initial=0) + 1) + counters)[1]
    return levels, int(np.max(levels, initial=0)) + 1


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
        holders = _holders(left, left_starts[batch], left_counts[batch])
        terms = _term_matrix(
            left, left_starts[batch], right, right_starts[batch], right_counts[batch]
        )
        terms.data *= np.repeat(arc_counts[batch], right_counts[batch])
        if n_dense == 0:
            total += (holders.T.tocsr() @ terms).toarray()
        else:
            total += (holders.toarray() if n_dense == 2 else holders).T @ terms.toarray()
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


def _holders(index: EdgeIndex, starts: Array, counts: Array) -> csr_array:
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
        counters = _counters_at(left.counters, in_left, right.counters, in_right)
        values = arc_terms(left.term, left.weights.take(in_left), values, counters)
    return make_csr(values, right.rows.take(in_right), offsets_of(counts), right.n_rows)
