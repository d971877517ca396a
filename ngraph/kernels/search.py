"""Searching an inverted index: summing the postings of a query's edges, and keeping the best texts.

The index is a CSC matrix of texts x edges. The columns of its commonest edges are dense rows too.
Queries are CSR rows. An edge that is beyond the index's columns is unknown, and is skipped.
"""

import numpy as np

from .compiling import (
    NO_INDEX,
    Array,
    Doubles,
    Indices,
    Offsets,
    Singles,
    Writable,
    inlined,
    kernel,
)
from .top_k import offer, sort_heap

# Scores are rounded to this part of 1, so that a copy scores exactly 1 and equal scores tie.
SCORE_STEPS = 10**6


@inlined
def _add_postings(
    edges: Array, factors: Array, index: tuple[Array, Array, Array, Array, Array], scores: Array
) -> None:
    starts, texts, weights, dense_rows, dense = index
    for i in range(len(edges)):
        edge, factor = edges[i], factors[i]
        if edge >= len(dense_rows) or not factor:
            continue
        if dense_rows[edge] == NO_INDEX:
            own, own_weights = texts[starts[edge] : starts[edge + 1]], weights[starts[edge] :]
            for j in range(len(own)):
                scores[own[j]] += factor * own_weights[j]
        else:
            row = dense[dense_rows[edge] * len(scores) :]
            for text in range(len(scores)):
                scores[text] += factor * row[text]


@inlined
def _add_late(
    edges: Array,
    factors: Array,
    least: float,
    index: tuple[Array, Array, Array, Array, Array],
    rows: tuple[Array, Array, Array, int],
    by_edge: Array,
    scores: Array,
) -> None:
    """As :func:`_add_postings`, but only the scores above ``least`` have to be right.

    If those are few, their texts' own rows are shorter than the postings. The factor of an unknown
    edge must be 0.
    """
    (row_starts, row_edges, row_weights, row_cost), starts, saving = rows, index[0], 0
    for i in range(len(edges)):
        if factors[i]:
            by_edge[edges[i]] = factors[i]
            saving += starts[edges[i] + 1] - starts[edges[i]]
    for text in range(len(scores)):
        if scores[text] > least:
            saving -= row_cost * (row_starts[text + 1] - row_starts[text])
    if saving < 0:
        _add_postings(edges, factors, index, scores)
    else:
        for text in range(len(scores)):
            if scores[text] > least:
                for j in range(row_starts[text], row_starts[text + 1]):
                    scores[text] += by_edge[row_edges[j]] * row_weights[j]
    for i in range(len(edges)):
        if factors[i]:
            by_edge[edges[i]] = 0


@inlined
def round_score(score: float) -> float:
    """The score of two texts that share an edge, which is never 0."""
    return max(np.rint(score * SCORE_STEPS), 1.0) / SCORE_STEPS


@inlined
def _take_best(
    scores: Array, discounts: Array, boost: float, threshold: float, room: tuple[Array, Array]
) -> int:
    """Put the best texts that reach the threshold in ``room`` and count them. Clear the scores."""
    least, n_candidates = max(threshold - 1 / SCORE_STEPS, 0.0), 0
    for text in range(len(scores)):
        n_candidates += scores[text] > least
    # The heap is no larger than it must be, so that a generous k costs nothing.
    best_texts, best_scores = room[0][:n_candidates], room[1][:n_candidates]
    for place in range(len(best_texts)):
        best_texts[place], best_scores[place] = -1, 0
    n_offered = 0
    for text in range(len(scores) if len(best_texts) else 0):
        if scores[text] > least:
            rounded = round_score(scores[text] * min(discounts[text] * boost, 1.0))
            if rounded > best_scores[0] and rounded >= threshold:
                offer(best_texts, best_scores, text, rounded)
                least = max(least, best_scores[0])
                n_offered += 1
    for text in range(len(scores)):
        scores[text] = 0
    sort_heap(best_texts, best_scores)
    return min(n_offered, len(best_texts))


@kernel
def rank_texts(
    indptr: Offsets,
    edges: Indices,
    factors: Doubles,
    late_factors: Doubles,
    most_late: Doubles,
    boosts: Doubles,
    starts: Offsets,
    texts: Indices,
    weights: Singles,
    dense_rows: Indices,
    dense: Singles,
    row_starts: Offsets,
    row_edges: Indices,
    row_weights: Singles,
    row_cost: int,
    discounts: Doubles,
    k: int,
    threshold: float,
    scores: Writable[Doubles],
    by_edge: Writable[Doubles],
    offsets: Writable[Offsets],
    best_texts: Writable[Offsets],
    best_scores: Writable[Doubles],
) -> None:
    """List each query's best k texts as CSR rows, the best first. There is room for k each.

    A text's score is the sum of factor x weight over the query's edges. It is multiplied by the
    text's discount times the query's boost, if that is below 1.

    Where ``most_late`` is above 0, the ``late_factors`` are added only for the texts that can still
    reach the ``threshold`` by gaining that much. That needs the index as CSR rows too, an
    entry of which costs as much as ``row_cost`` postings.

    ``scores`` is scratch for each text, and ``by_edge`` for each edge. They come and end as zeros.
    """
    index = starts, texts, weights, dense_rows, dense
    rows = row_starts, row_edges, row_weights, row_cost
    offsets[0] = 0
    for query in range(len(boosts)):
        own = slice(indptr[query], indptr[query + 1])
        _add_postings(edges[own], factors[own], index, scores)
        if most_late[query]:
            least = threshold - 1 / SCORE_STEPS - most_late[query]
            _add_late(edges[own], late_factors[own], least, index, rows, by_edge, scores)
        start = offsets[query]
        room = best_texts[start : start + k], best_scores[start : start + k]
        offsets[query + 1] = start + _take_best(scores, discounts, boosts[query], threshold, room)


@kernel
def count_in_openings(
    indptr: Offsets, edges: Indices, counts: Indices, long_rows: Offsets, out: Writable[Indices]
) -> None:
    """For each entry of the ``long_rows`` of a CSR matrix, copy its count in that text's opening.

    The openings are the matrix's last rows, in the same order. Rows are sorted.
    """
    for k in range(len(long_rows)):
        opening = len(indptr) - 1 - len(long_rows) + k
        other, stop = indptr[opening], indptr[opening + 1]
        for entry in range(indptr[long_rows[k]], indptr[long_rows[k] + 1]):
            is_in_opening = other < stop and edges[other] == edges[entry]
            out[entry] = counts[other] if is_in_opening else 0
            other += is_in_opening
