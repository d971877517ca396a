"""The pairs worth comparing: records that share rare edges.

Each record looks up its rarest edges in an index of the other table, until it has met a fixed
number of records. So the work grows with the number of records, not with the number of pairs.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..kernels.top_k import TopK
from ..utils.arrays import (
    Array,
    concatenated_ranges,
    number_as_seen,
    number_keys,
    offsets_of,
    sort_with_order,
)
from ..utils.parallel import run_parallel
from ..utils.sparse import (
    canonical,
    column_sums,
    entry_rows,
    keep_entries,
    make_csr,
    row_range,
    with_data,
)
from .cells import batches, distinct_pairs
from .records import Records

# Longer than the edges that score a pair, because longer ones are rarer.
_GRAPH: dict[str, Any] = {"lmin": 3, "lmax": 3, "dwin": 2, "window": "nonsymmetric"}
_VISITS = 60  # index entries that a record may read for each candidate
_SCORE_STEPS = 1 << 20


def find_candidates(records: Records, k: int) -> Array:
    """Each record paired with its ``k`` likeliest partners: distinct pairs, the lower first."""
    edges = _edges_within_blocks(records)
    n_left, size = records.n_left, len(records)
    if len(records.table_sizes) == 1:
        found = _search(edges, edges, k + 1, records.n_jobs)
    else:
        left, right = row_range(edges, 0, n_left), row_range(edges, n_left, size)
        forth = _search(left, right, k, records.n_jobs) + np.array([[0], [n_left]])
        back = _search(right, left, k, records.n_jobs) + np.array([[n_left], [0]])
        found = np.hstack([forth, back, _equal_records(records)])
    return distinct_pairs(np.sort(found[:, found[0] != found[1]], axis=0))[0]


def _equal_records(records: Records) -> Array:
    """Each record with the first of the same text: they must meet even if no edge is rare."""
    _, numbers = number_as_seen(zip(records.texts, records.blocks.tolist(), strict=True))
    firsts = np.unique(numbers, return_index=True)[1][numbers]
    is_across = (firsts < records.n_left) & (np.arange(len(records)) >= records.n_left)
    seconds = np.flatnonzero(is_across & (records.blocks >= 0))
    return np.stack([firsts[seconds], seconds])


def _edges_within_blocks(records: Records) -> csr_array:
    """Records x edges, 0/1. An edge has a column in each block, so that blocks share none."""
    matrix = records.graphs(records.texts, analyzer="char", pad=True, **_GRAPH).matrix
    matrix = with_data(matrix, np.ones(matrix.nnz, np.float32))
    if not records.blocks.any():
        return matrix
    matrix = keep_entries(matrix, np.repeat(records.blocks >= 0, np.diff(matrix.indptr)))
    if records.blocks.max() <= 0:
        return matrix
    keys = np.repeat(records.blocks * matrix.shape[1], np.diff(matrix.indptr))
    keys += matrix.indices
    distinct, columns = number_keys(keys)
    return make_csr(matrix.data, columns, matrix.indptr, len(distinct))


def _search(queries: csr_array, targets: csr_array, k: int, n_jobs: int | None) -> Array:
    """(query, target) pairs, at most ``k`` a query."""
    if not queries.nnz or not targets.nnz:
        return np.empty((2, 0), np.int64)
    index = canonical(targets.T)
    frequencies = np.diff(index.indptr).astype(np.int64)
    rarity = 1 / np.sqrt(np.maximum(frequencies * column_sums(queries), 1), dtype=np.float32)
    visits = _VISITS * max(k, 10)
    # A record whose rarest edge is still common meets only the first records that have it.
    costs = np.minimum(frequencies, 5 * visits)
    if (costs < frequencies).any():
        entries = concatenated_ranges(index.indptr[:-1], costs)
        index = make_csr(
            index.data[entries], index.indices[entries], offsets_of(costs), index.shape[1]
        )

    def search_rows(span: tuple[int, int]) -> Array:
        probes = _rarest_edges(row_range(queries, *span), costs, visits)
        shared = with_data(probes, rarity.take(probes.indices)) @ index
        # Rounded, so that equal sums tie whatever the order of their terms.
        shared.data = -np.trunc(_SCORE_STEPS / (1 + np.sqrt(shared.data)))
        best = TopK.empty(shared.shape[0], max(min(k, int(np.diff(shared.indptr).max())), 1))
        best.offer_sparse(shared)
        rows, places = (best.finish().indices >= 0).nonzero()
        return np.stack([rows + span[0], best.indices[rows, places]])

    spans = [(rows.start, rows.stop) for rows in batches(np.diff(queries.indptr) + visits)]
    found: list[Array] = run_parallel(search_rows, spans, n_jobs, shares_memory=True)
    return np.hstack(found)


def _rarest_edges(matrix: csr_array, frequencies: Array, visits: int) -> csr_array:
    """Of each row, the rarest edges that the index holds, until they add up to ``visits``."""
    rows, costs = entry_rows(matrix), frequencies.take(matrix.indices)
    order = sort_with_order(rows * (int(costs.max(initial=0)) + 1) + costs)[1]
    spent = np.append(0, costs[order].cumsum())
    keep = np.empty(matrix.nnz, bool)
    keep[order] = spent[:-1] - spent[matrix.indptr[rows]] < visits
    return keep_entries(matrix, keep & (costs > 0))
