"""A one-vs-rest linear SVM with the squared hinge loss, by dual coordinate descent.

See Hsieh et al. (2008), "A Dual Coordinate Descent Method for Large-scale Linear SVM".

Most edges are in a single text. Such an edge needs no row in the table of edges x classes, as its
value is its weight times that text's dual variable. So the edges are numbered with the
``n_shared`` that several texts hold first, and only those have rows. ``tables`` has the layout.
"""

import numpy as np

from .compiling import Array, Indices, Offsets, Singles, Writable, inlined, kernel
from .machine import add_in_any_order, ahead, prefetch
from .rows import weigh_text
from .tables import add_to_rows, sum_rows

# Every text holds a feature of this size. A larger one lets the last texts sway the intercepts.
BIAS_FEATURE = 0.03
_TINY = np.finfo(np.float32).tiny

# What the solver knows of a column is one record of four 32-bit fields, so one cache line has it.
# NUMBER is an integer: a shared edge's row, or for a single edge n_shared + the number of its text.
# HELD_OUT_FACTOR weights the held-out texts. SUM adds up the edge's weights in the texts.
NUMBER, FACTOR, HELD_OUT_FACTOR, SUM = range(4)


@kernel
def weigh_examples(
    indptr: Offsets,
    indices: Indices,
    counts: Singles,
    rows: Offsets,
    records: Writable[Singles],
    n_shared: int,
    max_count: float,
    is_held_out: bool,
    repeats: Singles,
    first_text: int,
    ends: Writable[Offsets],
    edges: Writable[Indices],
    weights: Writable[Singles],
    lengths: Writable[Singles],
    single_squares: Writable[Singles],
) -> None:
    """Weight some ``rows`` of a matrix, and list their shared edges by number.

    Text k gets the ``edges`` and ``weights`` up to ``ends[k]``; they have room for all entries. It
    also gets its length as in ``weigh_rows``, and the sum of its single edges' squared weights.

    Unless ``repeats`` is empty, text k is added that many times to the SUM of its edges, and its
    single edges learn that their text is ``first_text + k``.
    """
    numbers, size, field = records.view(np.uint32), 0, HELD_OUT_FACTOR if is_held_out else FACTOR
    for k in range(len(rows)):
        start, stop = indptr[rows[k]], indptr[rows[k] + 1]
        columns, own = indices[start:stop], edges[size : size + stop - start]
        own_weights = weights[size : size + stop - start]
        for i in range(len(own)):
            prefetch(records, 4 * ahead(columns, i))
            own[i], own_weights[i] = (
                numbers[4 * columns[i] + NUMBER],
                records[4 * columns[i] + field],
            )
        lengths[k] = weigh_text(own_weights, counts[start:stop], max_count)
        if is_held_out:
            _undo_own_factors(columns, records, own_weights)
        if len(repeats):
            _record_text(columns, own, own_weights, repeats[k], n_shared, first_text + k, records)
        squares = np.float32(0)
        for i in range(len(own)):
            weight = own_weights[i] if own[i] >= n_shared else np.float32(0)
            squares = add_in_any_order(squares, weight * weight)
        # ``own`` is a view of ``edges``, so this moves the shared ones to its front. A branch
        # would often guess wrong.
        for i in range(len(own)):
            edge = own[i]
            edges[np.uint64(size)], weights[np.uint64(size)] = edge, own_weights[i]
            size += edge < n_shared
        ends[k], single_squares[k] = size, squares


@inlined
def _undo_own_factors(columns: Array, records: Array, weights: Array) -> None:
    """The table holds each edge's usual factor, which has seen the held-out labels. Swap it out."""
    for i in range(len(columns)):
        record = 4 * columns[i]
        usual = max(abs(records[record + FACTOR]), _TINY)
        weights[i] *= abs(records[record + HELD_OUT_FACTOR]) / usual


@inlined
def _record_text(
    columns: Array,
    edges: Array,
    weights: Array,
    repeat: float,
    n_shared: int,
    text: int,
    records: Array,
) -> None:
    """Add a text to the SUM of its columns, and put its number into its single edges' NUMBER."""
    numbers = records.view(np.uint32)
    for i in range(len(columns)):
        records[4 * columns[i] + SUM] += weights[i] * repeat
        numbers[4 * columns[i] + NUMBER] = edges[i] if edges[i] < n_shared else n_shared + text


@kernel
def descend(
    indptr: Offsets,
    edges: Indices,
    weights: Singles,
    lengths: Singles,
    single_squares: Singles,
    penalties: Singles,
    signs: Singles,
    base_scores: Singles,
    rate: float,
    duals: Writable[Singles],
    table: Writable[Singles],
    intercepts: Writable[Singles],
    sums: Writable[Singles],
) -> None:
    """For one text after another, move its dual variables ``rate`` of the way to their optimum.

    The texts come from :func:`weigh_examples`. ``signs``, ``base_scores`` and ``duals`` are texts
    x width. A sign is 1 for a class of the text, -1 for another, and 0 in the padding. A dual
    variable has its sign, or is 0. A text's penalty is 1 / (2 x its cost). ``sums`` is scratch.
    """
    width, bias = len(intercepts), np.float32(BIAS_FEATURE**2)
    for text in range(len(lengths)):
        own, own_weights = edges[indptr[text] : indptr[text + 1]], weights[indptr[text] :]
        sum_rows(own, own_weights, table, width, sums)
        square = np.float32(lengths[text] > 0)
        if lengths[text] == np.inf:  # numeric features stand outside the unit length
            square = single_squares[text]
            for i in range(len(own)):
                square += own_weights[i] * own_weights[i]
        step = np.float32(rate) / (square + penalties[text] + bias)
        own_effect = single_squares[text] + penalties[text]
        for lane in range(width):
            cell = np.uint64(text * width + lane)
            sign, dual = signs[cell], duals[cell]
            score = sums[lane] + intercepts[lane] + base_scores[cell] + own_effect * dual
            duals[cell] = sign * max(sign * (dual + step * (sign - score)), np.float32(0))
            sums[lane] = duals[cell] - dual
            intercepts[lane] += bias * sums[lane]
        add_to_rows(own, own_weights, table, width, sums)


@kernel
def score_batch(
    indptr: Offsets,
    edges: Indices,
    weights: Singles,
    table: Singles,
    width: int,
    sums: Writable[Singles],
    scores: Writable[Singles],
) -> None:
    """Fill in ``scores``, texts x width, without learning. Every edge has a row in the table."""
    for text in range(len(indptr) - 1):
        sum_rows(
            edges[indptr[text] : indptr[text + 1]], weights[indptr[text] :], table, width, sums
        )
        for lane in range(width):
            scores[text * width + lane] = sums[lane]
