"""Numbering a matrix's edges for the solver: first those that several texts share."""

import numpy as np

from .compiling import NO_INDEX, Array, Doubles, Indices, Offsets, Singles, Writable, kernel

# Shared edges are numbered in tiers of frequency, so that the common ones stay in the cache.
# No sum of usual weights meets these bounds, or its rounding, which follows the order of the
# texts, would decide the tier.
_COMMON, _FREQUENT = 64 + np.pi / 100, 8 + np.pi / 100


def number_edges(frequencies: Array, most_single: float) -> tuple[Array, Array]:
    """Each column's number, or NO_INDEX if no text holds it, and the columns of the shared edges.

    A single edge has a document frequency of at most ``most_single``. Within a tier, the columns
    keep their order.
    """
    bounds = np.array([_COMMON, _FREQUENT, 1]) * most_single
    ends = [np.count_nonzero(frequencies > bound) for bound in bounds]
    numbers, shared = np.empty(len(frequencies), np.uint32), np.empty(ends[-1] + 1, np.uint32)
    _number_edges(frequencies, bounds, np.array([0, *ends, NO_INDEX]), numbers, shared)
    return numbers, shared[:-1]


@kernel
def _number_edges(
    frequencies: Doubles,
    bounds: Doubles,
    cursors: Writable[Offsets],
    numbers: Writable[Indices],
    shared: Writable[Indices],
) -> None:
    """``cursors`` has each tier's first number. The last item of ``shared`` receives junk."""
    for column in range(len(numbers)):
        frequency = frequencies[column]
        tier = int(frequency <= bounds[0]) + int(frequency <= bounds[1])
        tier += int(frequency <= bounds[2]) + int(frequency <= 0)
        numbers[column] = number = cursors[tier]
        shared[np.uint64(min(number, len(shared) - 1))] = column
        cursors[tier] += frequency > 0


@kernel
def spread_values(
    numbers: Indices, of_shared: Singles, of_single: float, values: Writable[Singles]
) -> None:
    """Give each column the value of its shared edge, that of all single edges, or else 0."""
    for column in range(len(numbers)):
        number = numbers[column]
        other = np.float32(of_single) * np.float32(number != NO_INDEX)
        values[column] = of_shared[number] if number < len(of_shared) else other
