"""Groups of near-duplicates: the connected pieces of the pairs whose cosine reaches a threshold.

Most pairs are never looked at. The commoner edges of two texts add at most the product of the
*tails* that ``kernels.duplicates`` defines. So terms are summed only while that product is within
a margin of the threshold, and a pair whose sum is below the margin cannot reach it.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ..kernels.compiling import as_input
from ..kernels.duplicates import join_similar
from ..utils.arrays import Array, bits_for, bounded_slices, offsets_of, sort_with_order
from ..utils.parallel import iter_parallel, run_parallel
from ..utils.progress import progress
from ..utils.sparse import column_sums, entry_rows, row_range

_MARGIN = 0.05  # with a wider one more terms are summed, and fewer pairs are compared whole
_ROUNDING = 1e-3  # more than sums in 32 bits can lose
_TAIL_STEPS = 255
_BLOCK_ENTRIES = 1 << 17
_MAX_PARTS, _MIN_PART = 32, 2000  # a part of the texts has scratch arrays for all of them


class _Leads(NamedTuple):
    """The entries with a long tail, as CSR rows or CSC columns."""

    offsets: Array
    indices: Array
    weights: Array
    tails: Array


def group_similar(rows: csr_array, threshold: float, n_jobs: int | None) -> Array:
    """A number for each row's group. Rows have length 1 or are empty, and hold 32-bit floats."""
    n_texts, n_edges = rows.shape
    least_product = max(threshold - _MARGIN, 0)
    bounds = least_product, max(threshold - least_product - _ROUNDING, 0), threshold
    whole = rows.indptr.astype(np.int64), as_input(rows.indices, np.uint32), rows.data
    by_text, by_edge = _index_leads(rows, least_product, n_jobs)

    def join(part: tuple[int, int]) -> tuple[int, Array]:
        parents, met = np.arange(n_texts), np.empty(by_text.offsets[-1], np.uint32)
        scratch = np.zeros(n_texts, np.float32), met, np.zeros(n_edges, np.float32)
        arguments: tuple[Any, ...] = *part, *whole, *by_text, *by_edge, *bounds, *scratch, parents
        join_similar(*arguments)
        return part[1] - part[0], parents

    n_parts = min(n_texts // _MIN_PART + 1, _MAX_PARTS)
    parts = pairwise(np.linspace(0, n_texts, n_parts + 1, dtype=int).tolist())
    groups = np.arange(n_texts)
    with progress("Finding duplicates", n_texts) as advance:
        for n_done, parents in iter_parallel(join, parts, n_jobs, shares_memory=True):
            is_joined = groups != groups[parents]
            ends = groups[is_joined], groups[parents[is_joined]]
            links = csr_array((np.ones(len(ends[0]), bool), ends), shape=(n_texts, n_texts))
            groups = connected_components(links, directed=False)[1][groups]
            advance(n_done)
    return groups


def _index_leads(rows: csr_array, least_tail: float, n_jobs: int | None) -> tuple[_Leads, _Leads]:
    """By text, and by edge with the longest tails first."""
    frequencies = column_sums(rows, n_jobs=n_jobs).astype(np.int64)

    def find(span: slice) -> tuple[Array, ...]:
        return _leads(row_range(rows, span.start, span.stop), frequencies, least_tail)

    blocks = bounded_slices(np.diff(rows.indptr), _BLOCK_ENTRIES)
    found = zip(*run_parallel(find, blocks, n_jobs, shares_memory=True), strict=True)
    counts, edges, weights, steps = map(np.concatenate, found)
    tails = steps / np.float32(_TAIL_STEPS)
    order = sort_with_order(edges.astype(np.int64) << 8 | _TAIL_STEPS - steps)[1]
    starts = offsets_of(np.bincount(edges, minlength=rows.shape[1]))
    texts = np.arange(len(counts), dtype=np.uint32).repeat(counts)
    by_edge = _Leads(starts, *(each.take(order) for each in (texts, weights, tails)))
    return _Leads(offsets_of(counts), edges, weights, tails), by_edge


def _leads(rows: csr_array, frequencies: Array, least_tail: float) -> tuple[Array, ...]:
    """How many each row has, and their edges, weights and tails, rounded up to whole steps."""
    texts, own = entry_rows(rows), frequencies.take(rows.indices)
    # The sort is stable, so edges of equal frequency come in the same order in every text.
    order = sort_with_order(texts << bits_for(own.max(initial=0) + 1) | own)[1]
    squares = np.square(rows.data.take(order), dtype=np.float64)
    before = np.append(0, squares.cumsum())
    squared_tails = before.take(rows.indptr[1:]).take(texts) - before[:-1]
    kept = np.flatnonzero((squared_tails >= least_tail**2) & (own.take(order) > 1))
    steps = np.ceil(np.sqrt(squared_tails.take(kept)) * _TAIL_STEPS).clip(1, _TAIL_STEPS)
    entries, counts = order.take(kept), np.diff(kept.searchsorted(rows.indptr))
    edges = as_input(rows.indices.take(entries), np.uint32)
    return counts, edges, rows.data.take(entries), steps.astype(np.uint8)
