"""The overlap of graphs: a sum over the arcs that two graphs share, for many pairs at once.

The term min(w1, w2) / max(w1, w2) is no product, yet all pairs are one matrix product. An edge
occurs with few distinct weights, so call each (edge, weight) a *variant*. The left matrix says
which graphs hold a variant; the right one holds the variant's term against each other graph.
"""

from collections.abc import Iterator
from enum import Enum

import numpy as np
from scipy.sparse import csr_array

from ..graphs import Graphs
from ..kernels import overlap
from ..utils.arrays import (
    Array,
    bits_for,
    bounded_slices,
    concatenated_ranges,
    find_sorted,
    number_keys,
    offsets_of,
    run_offsets,
    sort_with_order,
)
from ..utils.sparse import common_entries, make_csr
from ..vocab import sum_by_rank

_BATCH_CELLS = 1 << 19
_SWAP_SHARE = 0.8  # a smaller gain would not repay working on a transposed result
# Relative costs of one multiply-add, and of laying out one dense cell.
_SPARSE_COST, _MIXED_COST, _DENSE_COST, _CELL_COST = 2.5, 0.4, 0.06, 1.5


class Term(Enum):
    """What one common arc adds to the sum."""

    RATIO = overlap.RATIO
    PRESENCE = overlap.PRESENCE
    PRODUCT = overlap.PRODUCT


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
        kinds, n_kinds = _weight_kinds(matrix.data, graphs.counters, term)
        kind_bits = bits_for(n_kinds)
        keys = np.left_shift(matrix.indices, kind_bits, dtype=np.int64)
        keys |= kinds
        keys, order = sort_with_order(keys)
        self.term, self.n_rows = term, graphs.n_graphs
        rows = np.arange(self.n_rows, dtype=np.int32).repeat(np.diff(matrix.indptr)).take(order)
        weights = matrix.data.take(order)
        self.counters = None if graphs.counters is None else graphs.counters.take(order)
        variant_starts = run_offsets(keys)  # into the entries
        variant_edges = keys.take(variant_starts[:-1]) >> kind_bits
        self.edge_starts = run_offsets(variant_edges)  # into the variants
        self.edges = variant_edges.take(self.edge_starts[:-1])
        self.rank_starts = self.edges.searchsorted(graphs.vocabulary.rank_offsets)  # into the edges
        self.arc_counts = graphs.vocabulary.arc_counts.take(self.edges)
        # Two views of the same entries: variants x rows, and edges x rows.
        self.by_variant = make_csr(weights, rows, variant_starts, self.n_rows)
        self.by_edge = make_csr(weights, rows, variant_starts.take(self.edge_starts), self.n_rows)
        self.n_variants, self.n_entries = np.diff(self.edge_starts), np.diff(self.by_edge.indptr)


def _weight_kinds(weights: Array, counters: Array | None, term: Term) -> tuple[Array | int, int]:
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
    start, stop = left.rank_starts[rank_index : rank_index + 2]
    found = find_sorted(right.edges, left.edges[start:stop])
    in_left = np.flatnonzero(found >= 0)
    in_left, in_right = in_left + start, found.take(in_left)
    # Terms are symmetric, so take the variants from the side that makes fewer of them.
    as_given = left.n_variants.take(in_left) @ right.n_entries.take(in_right)
    swapped = right.n_variants.take(in_right) @ left.n_entries.take(in_left)
    if swapped < _SWAP_SHARE * as_given:
        return _sum_variants(right, in_right, left, in_left).T
    return _sum_variants(left, in_left, right, in_right)


def _sum_variants(left: EdgeIndex, in_left: Array, right: EdgeIndex, in_right: Array) -> Array:
    n_variants = left.n_variants.take(in_left)
    variants = concatenated_ranges(left.edge_starts.take(in_left), n_variants)
    edges = in_right.repeat(n_variants)
    starts = left.by_variant.indptr
    left_counts = starts.take(variants + 1) - starts.take(variants)

    total = np.zeros((left.n_rows, right.n_rows))
    for n_dense, batch in _plan(left_counts, right.n_entries.take(edges), *total.shape):
        occurrences = left.by_variant[variants.take(batch)]
        if left.term is not Term.PRODUCT:  # which is linear, so the weight can stay with its row
            occurrences.data[:] = 1
        terms = _term_matrix(left, variants.take(batch), right, edges.take(batch))
        if n_dense == 0:
            _add_sparse_product(total, occurrences.T.tocsr(), terms, left.term is Term.PRODUCT)
        else:
            total += (occurrences.toarray() if n_dense == 2 else occurrences).T @ terms.toarray()
    return total


def _add_sparse_product(total: Array, left: csr_array, right: csr_array, is_weighted: bool) -> None:
    """``total += left @ right``, where ``left`` holds only ones unless ``is_weighted``.

    SciPy's product would first work out which cells are filled, and nearly all are. It is faster
    to lay the chosen rows of ``right`` end to end, and have ``toarray`` add the repeated columns.
    """
    lengths = np.diff(right.indptr).take(left.indices)
    row_starts = offsets_of(lengths).take(left.indptr)
    for rows in bounded_slices(np.diff(row_starts), _BATCH_CELLS):
        entries = slice(left.indptr[rows.start], left.indptr[rows.stop])
        chosen = right[left.indices[entries]]
        if is_weighted:
            chosen.data *= left.data[entries].repeat(lengths[entries])
        indptr = row_starts[rows.start : rows.stop + 1] - row_starts[rows.start]
        total[rows] += make_csr(chosen.data, chosen.indices, indptr, total.shape[1]).toarray()


def _plan(
    left_counts: Array, right_counts: Array, n_left: int, n_right: int
) -> Iterator[tuple[int, Array]]:
    """Yield batches of variants of bounded size, each with how many factors to make dense."""
    sparse_cost = left_counts * _SPARSE_COST * right_counts
    mixed_cost = left_counts * (_MIXED_COST * n_right) + _CELL_COST * n_right
    dense_cost = n_left * n_right * _DENSE_COST + (n_left + n_right) * _CELL_COST
    choices = (mixed_cost < sparse_cost).astype(np.int8)
    choices[(sparse_cost > dense_cost) & (mixed_cost > dense_cost)] = 2
    for n_dense in range(3):
        if len(variants := np.flatnonzero(choices == n_dense)):
            cells = np.full(len(variants), n_right) if n_dense else right_counts.take(variants)
            cells = cells + (n_left if n_dense == 2 else left_counts.take(variants))
            for span in bounded_slices(cells, _BATCH_CELLS):
                yield n_dense, variants[span]


def _term_matrix(left: EdgeIndex, variants: Array, right: EdgeIndex, edges: Array) -> csr_array:
    """Left variants x right rows, given each variant's edge among the right ones."""
    terms = right.by_edge[edges]
    counts = np.diff(terms.indptr)
    if left.term is not Term.PRODUCT:
        examples = left.by_variant.indptr.take(variants)  # one entry of each variant
        weights = left.by_variant.data.take(examples).repeat(counts)
        terms.data = arc_terms(left.term, weights, terms.data)
        if left.counters is not None or right.counters is not None:
            in_right = concatenated_ranges(right.by_edge.indptr.take(edges), counts)
            sides = (left.counters, examples.repeat(counts)), (right.counters, in_right)
            _degrade(terms.data, left.term, *sides)
    terms.data *= right.arc_counts.take(edges).repeat(counts)
    return terms
