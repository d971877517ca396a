"""How each edge's mass is spread over the classes.

``edges`` lists indices into the arrays that have an item for each edge.
"""

import numpy as np

from .compiling import Floats, Indices, Offsets, Singles, Writable, kernel
from .machine import ahead, prefetch


@kernel
def add_mass(
    indptr: Offsets,
    indices: Indices,
    rows: Offsets,
    amounts: Singles,
    n_kept: int,
    mass: Writable[Singles],
    seen: Writable[Indices],
) -> int:
    """Add ``amounts[k]``, which is positive, to the mass of each column of ``rows[k]`` of a matrix.

    ``mass`` comes as zeros, two for each column: the first for all the rows, and the second for
    the first ``n_kept``. ``seen`` has room for one more than the columns, and gets those that the
    rows hold. Returns their number.
    """
    n_seen = 0
    for k in range(len(rows)):
        amount, if_kept = amounts[k], amounts[k] if k < n_kept else np.float32(0)
        own = indices[indptr[rows[k]] : indptr[rows[k] + 1]]
        for i in range(len(own)):
            prefetch(mass, 2 * ahead(own, i))
            column = seen[np.uint64(n_seen)] = own[i]
            n_seen += mass[2 * column] == 0  # a branch would often guess wrong
            mass[2 * column] += amount
            mass[2 * column + 1] += if_kept
    return n_seen


@kernel
def take_mass(
    columns: Writable[Indices],
    numbers: Indices,
    n_shared: int,
    mass: Writable[Singles],
    of_all: Writable[Singles],
    of_kept: Writable[Singles],
) -> int:
    """Move the mass of some columns out, leaving zeros, and replace them by their ``numbers``.

    Only those below ``n_shared`` stay listed. Returns how many they are.
    """
    size = 0
    for i in range(len(columns)):
        column, place = columns[i], np.uint64(size)
        of_all[place], of_kept[place] = mass[2 * column], mass[2 * column + 1]
        mass[2 * column] = mass[2 * column + 1] = 0
        columns[place] = numbers[column]
        size += numbers[column] < n_shared
    return size


# The columns of a flat table that has a row for each edge, so that one cache line holds them all.
TOTAL, N_CLASSES, PRIOR, ENTROPY = range(4)


@kernel
def add_totals(edges: Indices, shares: Floats, table: Writable[Floats]) -> None:
    """Add a class's ``shares`` of these edges to their TOTAL, and 1 to their N_CLASSES."""
    for i in range(len(edges)):
        table[4 * edges[i] + TOTAL] += shares[i]
        table[4 * edges[i] + N_CLASSES] += table.dtype.type(1)


@kernel
def add_entropy(edges: Indices, shares: Floats, table: Writable[Floats]) -> None:
    """Add -p log p to the ENTROPY of these edges, where p = share / TOTAL + PRIOR."""
    for i in range(len(edges)):
        prefetch(table, 4 * ahead(edges, i))
        row = 4 * edges[i]
        probability = shares[i] / table[row + TOTAL] + table[row + PRIOR]
        if probability > 0:  # and no NaN, as for an edge without any mass
            table[row + ENTROPY] -= probability * np.log(probability)
