"""Joining the texts whose cosine reaches a threshold, without looking at most pairs.

Texts are CSR rows of length 1. With the edges in order from rare to common, an entry's *tail* is
the length of its row from that entry on. What two texts gain from an edge and all the commoner
ones is at most the product of its two tails.
"""

import numpy as np

from .compiling import Array, Indices, Offsets, Singles, Writable, inlined, kernel
from .machine import add_in_any_order, prefetch
from .search import round_score

_PREFETCHED, _ITEMS_A_LINE = 48, 16


@inlined
def _find_root(parents: Array, text: int) -> int:
    while parents[text] != text:
        parents[text] = parents[parents[text]]
        text = parents[text]
    return text


@inlined
def _add_leads(
    own: tuple[Array, Array, Array],
    postings: tuple[Array, Array, Array, Array],
    least_product: float,
    sums: Array,
    met: Array,
) -> int:
    """Sum the terms whose tails' product is high enough. List each term's text, and count them."""
    (edges, weights, tails), (starts, texts, other_weights, other_tails), n_met = own, postings, 0
    for i in range(len(edges)):
        # Postings are short and far apart, so waiting for memory would take most of the time.
        prefetch(starts, edges[min(i + 4, len(edges) - 1)])
        coming = starts[edges[min(i + 2, len(edges) - 1)]]
        for j in range(coming, coming + _PREFETCHED, _ITEMS_A_LINE):
            prefetch(texts, j)
            prefetch(other_weights, j)
            prefetch(other_tails, j)
        span = slice(starts[edges[i]], starts[edges[i] + 1])
        its_texts, its_weights, its_tails = texts[span], other_weights[span], other_tails[span]
        weight, least_tail = weights[i], np.float32(least_product / tails[i])
        for j in range(len(its_texts)):
            if its_tails[j] < least_tail:
                break
            sums[its_texts[j]] += weight * its_weights[j]
            met[n_met] = its_texts[j]
            n_met += 1
    return n_met


@inlined
def _dot(by_edge: Array, edges: Array, weights: Array) -> float:
    total = 0.0
    for i in range(len(edges)):
        total = add_in_any_order(total, np.float64(by_edge[edges[i]]) * weights[i])
    return total


@kernel
def join_similar(
    first: int,
    stop: int,
    row_starts: Offsets,
    row_edges: Indices,
    row_weights: Singles,
    lead_starts: Offsets,
    lead_edges: Indices,
    lead_weights: Singles,
    lead_tails: Singles,
    starts: Offsets,
    texts: Indices,
    weights: Singles,
    tails: Singles,
    least_product: float,
    least_sum: float,
    threshold: float,
    sums: Writable[Singles],
    met: Writable[Indices],
    by_edge: Writable[Singles],
    parents: Writable[Offsets],
) -> None:
    """In the forest ``parents``, join each text of a range to the earlier ones that are so similar.

    The *leads* are the entries whose tail is at least ``least_product``. They come by text, and by
    edge with the longest tails first. Two texts are compared whole if their leads sum to
    more than ``least_sum``, which is at least 0.

    ``sums`` is scratch for each text and ``by_edge`` for each edge; they come and end as zeros.
    ``met`` is scratch for each lead.
    """
    postings = starts, texts, weights, tails
    for text in range(first, stop):
        span = slice(lead_starts[text], lead_starts[text + 1])
        leads = lead_edges[span], lead_weights[span], lead_tails[span]
        n_met = _add_leads(leads, postings, least_product, sums, met)
        for j in range(row_starts[text], row_starts[text + 1]):
            by_edge[row_edges[j]] = row_weights[j]
        for other in met[:n_met]:
            is_candidate = (sums[other] > least_sum) & (other < text)
            sums[other] = 0
            if is_candidate and _find_root(parents, text) != _find_root(parents, int(other)):
                row = slice(row_starts[other], row_starts[other + 1])
                if round_score(_dot(by_edge, row_edges[row], row_weights[row])) >= threshold:
                    parents[_find_root(parents, text)] = _find_root(parents, int(other))
        for j in range(row_starts[text], row_starts[text + 1]):
            by_edge[row_edges[j]] = 0
