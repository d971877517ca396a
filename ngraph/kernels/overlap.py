"""The overlap of listed pairs of graphs, which are rows of two CSR matrices of one width."""

from .compiling import Doubles, Indices, Offsets, Writable, kernel

RATIO, PRESENCE, PRODUCT = range(3)  # what a common arc adds to the sum


@kernel
def sum_common_arcs(
    rows: Offsets,
    indptr: Offsets,
    edges: Indices,
    weights: Doubles,
    partners: Offsets,
    partner_indptr: Offsets,
    partner_edges: Indices,
    partner_weights: Doubles,
    arc_counts: Indices,
    rank_ends: Offsets,
    term: int,
    spread: Writable[Doubles],
    sums: Writable[Doubles],
) -> None:
    """Fill in ``sums``, pairs x ranks. Rows are sorted, and their weights positive.

    ``spread`` holds the partner as a dense row; it comes and ends as zeros. Consecutive pairs
    with one partner share that work.
    """
    for pair in range(len(rows)):
        partner = partners[pair]
        if pair == 0 or partner != partners[pair - 1]:
            for entry in range(partner_indptr[partner], partner_indptr[partner + 1]):
                spread[partner_edges[entry]] = partner_weights[entry]
        entry, stop = indptr[rows[pair]], indptr[rows[pair] + 1]
        for rank in range(len(rank_ends)):
            total = 0.0
            while entry < stop and edges[entry] < rank_ends[rank]:
                own, other = weights[entry], spread[edges[entry]]
                if term == RATIO:
                    value = min(own, other) / max(own, other)
                elif term == PRODUCT:
                    value = own * other
                else:
                    value = 1.0 if other else 0.0
                total += value * arc_counts[edges[entry]]
                entry += 1
            sums[pair * len(rank_ends) + rank] = total
        if pair == len(rows) - 1 or partner != partners[pair + 1]:
            for entry in range(partner_indptr[partner], partner_indptr[partner + 1]):
                spread[partner_edges[entry]] = 0
