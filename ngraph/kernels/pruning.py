"""From the solver's dense table to sparse class graphs. ``margin`` describes its arrays."""

import numpy as np

from .compiling import Array, Indices, Singles, Writable, inlined, kernel
from .margin import FACTOR, NUMBER, SUM


@inlined
def _median_of_three(table: Array, start: int, first: int, n_classes: int) -> np.float32:
    """Of the ninths of a row's classes, the three from ``first`` on."""
    a = table[np.uint64(start + first * n_classes // 9)]
    b = table[np.uint64(start + (first + 1) * n_classes // 9)]
    return _middle(a, b, table[np.uint64(start + (first + 2) * n_classes // 9)])


@inlined
def _middle(a: np.float32, b: np.float32, c: np.float32) -> np.float32:
    return max(min(a, b), min(max(a, b), c))


@kernel
def estimate_medians(table: Singles, width: int, n_classes: int, out: Writable[Singles]) -> None:
    """Tukey's ninther of each row: the median of three medians of three evenly spaced classes."""
    for row in range(len(out)):
        out[row] = _middle(
            _median_of_three(table, row * width, 0, n_classes),
            _median_of_three(table, row * width, 3, n_classes),
            _median_of_three(table, row * width, 6, n_classes),
        )


@kernel
def prune_edges(
    records: Singles,
    table: Singles,
    width: int,
    n_classes: int,
    medians: Singles,
    least_effects: Singles,
    dual_indptr: Indices,
    dual_classes: Indices,
    dual_values: Singles,
    indptr: Writable[Indices],
    classes: Writable[Indices],
    values: Writable[Singles],
) -> None:
    """Write a CSR row of the values that matter for each of these ``records``.

    A shared edge's values lose its median, and stay if times its SUM they are above its least
    effect; those of a numeric feature, whose sum may be 0, all stay. A single edge gets
    its SUM times its text's row of the CSR matrix of duals, texts x classes. There must be room for
    every class of every edge, and one more value.
    """
    numbers, n_shared, size = records.view(np.uint32), len(medians), 0
    indptr[0] = 0
    for i in range(len(indptr) - 1):
        number, total = numbers[4 * i + NUMBER], records[4 * i + SUM]
        if number < n_shared:
            reach = total if records[4 * i + FACTOR] >= 0 else np.float32(np.inf)
            median, floor = medians[number], least_effects[number] / reach
            for lane in range(n_classes):  # a branch would often guess wrong
                value = table[np.uint64(number * width + lane)] - median
                classes[np.uint64(size)], values[np.uint64(size)] = lane, value
                size += abs(value) > floor
        elif total:
            text = np.uint64(number - n_shared)
            for entry in range(dual_indptr[text], dual_indptr[text + np.uint64(1)]):
                classes[np.uint64(size)] = dual_classes[entry]
                values[np.uint64(size)] = dual_values[entry] * total
                size += 1
        indptr[i + 1] = size
