"""Scoring texts against a sparse table of edges x classes, whose fullest rows are dense too."""

import numpy as np

from .compiling import NO_INDEX, Floats, Indices, Offsets, Writable, kernel
from .machine import ahead, prefetch
from .tables import sum_rows


@kernel
def spread_rows(
    indptr: Indices,
    classes: Indices,
    values: Floats,
    dense_edges: Offsets,
    width: int,
    records: Writable[Indices],
    dense: Writable[Floats],
) -> None:
    """Copy some rows of a CSR table into ``dense``, after a first row that stays empty.

    ``records`` has two items for each edge. The first gets its place: its dense row, that empty one
    if it has no value, or else NO_INDEX.
    """
    for edge in range(len(indptr) - 1):
        records[2 * edge] = NO_INDEX if indptr[edge + 1] > indptr[edge] else 0
    for k in range(len(dense_edges)):
        edge = dense_edges[k]
        records[2 * edge] = k + 1
        for entry in range(indptr[edge], indptr[edge + 1]):
            dense[np.uint64((k + 1) * width + classes[entry])] += values[entry]


@kernel
def take_records(
    edges: Indices, records: Indices, firsts: Writable[Indices], seconds: Writable[Indices]
) -> None:
    """Copy the two items of each of these edges, which cost one wait for memory together."""
    for i in range(len(edges)):
        prefetch(records, 2 * ahead(edges, i))
        firsts[i], seconds[i] = records[2 * edges[i]], records[2 * edges[i] + 1]


@kernel
def score_texts(
    indptr: Offsets,
    edges: Indices,
    dense: Floats,
    weights: Floats,
    table_indptr: Indices,
    classes: Indices,
    values: Floats,
    width: int,
    places: Writable[Indices],
    sparse_entries: Writable[Indices],
    sums: Writable[Floats],
    scores: Writable[Floats],
) -> None:
    """Fill in ``scores``, texts x width, from a table that :func:`spread_rows` has laid out.

    The texts are CSR rows. ``places`` has the place of each of their ``edges``, and is used up.
    ``sparse_entries`` is scratch of the same length.
    """
    for text in range(len(indptr) - 1):
        own, own_weights = edges[indptr[text] : indptr[text + 1]], weights[indptr[text] :]
        rows, n_sparse = places[indptr[text] : indptr[text + 1]], 0
        for i in range(len(own)):  # a branch would often guess wrong
            sparse_entries[np.uint64(n_sparse)] = i
            n_sparse += rows[i] == NO_INDEX
        for k in range(n_sparse):  # many waits for memory overlap here, but not further down
            rows[sparse_entries[k]] = 0
            start = table_indptr[own[sparse_entries[k]]]
            prefetch(classes, start)
            prefetch(values, start)
        sum_rows(rows, own_weights, dense, width, sums)
        for k in range(n_sparse):
            edge, weight = own[sparse_entries[k]], own_weights[sparse_entries[k]]
            for entry in range(table_indptr[edge], table_indptr[edge + 1]):
                sums[classes[entry]] += weight * values[entry]
        for lane in range(width):
            scores[text * width + lane] = sums[lane]
