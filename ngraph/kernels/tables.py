"""Dense tables of edges x classes: summing a text's rows, and adding to them.

A table is flat, and a row takes a :func:`padded_width`.
"""

from typing import Any

import numpy as np

from .compiling import Array, inlined
from .machine import add_scaled, ahead, load, n_lanes, prefetch, store

_MOST_LANES = 8


def padded_width(n_classes: int) -> int:
    """One class stands alone, and more are padded to whole vectors."""
    return 1 if n_classes == 1 else -(-n_classes // _MOST_LANES) * _MOST_LANES


def new_row(width: int, dtype: Any) -> Array:
    """Scratch for the functions below, with room for whole groups of four vectors."""
    return np.zeros(width + 4 * _MOST_LANES, dtype)


@inlined
def sum_rows(rows: Array, weights: Array, table: Array, width: int, sums: Array) -> None:
    """Set ``sums[:width]`` to the weighted sum of the table's ``rows``.

    Up to four vectors of classes are summed at a time, in the processor's registers.
    """
    for lane in range(len(sums)):
        sums[lane] = 0
    if width == 1:
        total = sums[0]
        for i in range(len(rows)):
            total += weights[i] * table[rows[i]]
        sums[0] = total
        return
    lanes = n_lanes(table)
    for first in range(0, width, 4 * lanes):
        n_left = width - first
        a = b = c = d = load(sums, first)
        for i in range(len(rows)):
            later, row, weight = ahead(rows, i) * width + first, rows[i] * width + first, weights[i]
            prefetch(table, later)
            a = add_scaled(a, weight, load(table, row))
            if n_left > lanes:
                prefetch(table, later + 2 * lanes)
                b = add_scaled(b, weight, load(table, row + lanes))
                if n_left > 2 * lanes:
                    c = add_scaled(c, weight, load(table, row + 2 * lanes))
                    if n_left > 3 * lanes:
                        d = add_scaled(d, weight, load(table, row + 3 * lanes))
        for number, vector in enumerate((a, b, c, d)):
            store(sums, first + number * lanes, vector)


@inlined
def add_to_rows(rows: Array, weights: Array, table: Array, width: int, change: Array) -> None:
    """Add ``weights[i] * change`` to each of the table's ``rows``."""
    if width == 1:
        only = change[0]
        for i in range(len(rows) if only else 0):
            table[rows[i]] += weights[i] * only
        return
    lanes = n_lanes(table)
    for first in range(0, width, lanes):
        has_moved = False
        for lane in range(first, first + lanes):
            has_moved |= change[lane] != 0
        if has_moved:  # of many classes, a text moves few
            vector = load(change, first)
            for i in range(len(rows)):
                row = rows[i] * width + first
                store(table, row, add_scaled(load(table, row), weights[i], vector))
