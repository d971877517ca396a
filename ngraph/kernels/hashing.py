"""The hash of an edge. Model files depend on it, so it must never change.

docs/model-files.md specifies it. All arithmetic wraps at 64 bits.
"""

import numpy as np

from .compiling import Indices, Keys, Writable, inlined, kernel
from .neighbors import HALF, LOW_HALF
from .ngrams import GAP


@inlined
def _combine(state: np.uint64, value: np.uint64) -> np.uint64:
    """Mix a value into a hash, with the finaliser of SplitMix64."""
    mixed = state * np.uint64(0x9E3779B97F4A7C15) + value
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return mixed ^ mixed >> np.uint64(31)


@kernel
def hash_ngrams(
    symbols: Keys, rank: int, vertices: Writable[Indices], hashes: Writable[Keys]
) -> None:
    """Hash the n-gram at each position, and make each position its own vertex, unless it is a GAP.

    ``symbols`` holds the symbols' numbers. The three arrays are equally long.
    """
    for i in range(len(hashes)):
        hashes[i] = rank
        vertices[i] = GAP if vertices[i] == GAP else i
    for k in range(rank):
        later = symbols[k:]
        for i in range(len(later)):
            hashes[i] = _combine(hashes[i], later[i])


@kernel
def hash_pairs(
    pairs: Keys,
    hashes: Keys,
    symmetric: bool,
    n_columns: int,
    kinds: Writable[Indices],
    columns: Writable[Indices],
) -> None:
    """Give each pair of ``list_pairs`` its column, and mark the self-loops in ``kinds``.

    Each half of a pair is an index into ``hashes``.
    """
    for i in range(len(columns)):
        source, target = hashes[pairs[i] >> HALF], hashes[pairs[i] & LOW_HALF]
        if symmetric:
            source, target = min(source, target), max(source, target)
            kinds[i] |= source == target
        columns[i] = (_combine(source, target) >> HALF) * np.uint64(n_columns) >> HALF
