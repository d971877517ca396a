"""An edge's signal: 0 if it is spread evenly over the classes, and 1 if one class has it all."""

from collections.abc import Sequence

import numpy as np

from ..kernels.signal import ENTROPY, N_CLASSES, PRIOR, TOTAL, add_entropy, add_totals
from ..utils.arrays import Array


def mass_of_edge(sizes: Array, weights: Array) -> Array:
    """What each edge of a document adds to its class, for documents with these numbers of edges."""
    return np.divide(weights, np.sqrt(np.maximum(sizes, 1)))


def edge_signal(
    shares: Sequence[tuple[Array, Array]], frequencies: Array, n_classes: int, smoothing: float
) -> Array:
    """One less the entropy of each edge over the classes, as a part of the most it could be.

    ``shares`` lists edges, and each one's share of the mass of a class that holds it. ``smoothing``
    adds that many imagined documents to each edge, spread evenly over the classes. The result has
    the type of the document ``frequencies``.
    """
    n_classes = max(n_classes, 2)
    table = np.zeros((len(frequencies), 4), frequencies.dtype)
    for edges, amounts in shares:
        add_totals(edges, amounts, table.reshape(-1))
    if smoothing:
        prior = table[:, PRIOR] = smoothing / n_classes / (frequencies + smoothing)
        table[:, TOTAL] *= 1 + smoothing / np.where(frequencies > 0, frequencies, 1)
        table[:, ENTROPY] = (table[:, N_CLASSES] - n_classes) * prior * np.log(prior)
    for edges, amounts in shares:
        add_entropy(edges, amounts, table.reshape(-1))
    signal: Array = 1 - table[:, ENTROPY] / float(np.log(n_classes))
    signal[signal < 1e-12] = 0  # rounding error is not evidence
    return signal


def one_vs_rest_signal(
    shares: Sequence[tuple[Array, Array]], masses: Array, frequencies: Array, smoothing: float
) -> Array:
    """For labels that do not exclude each other: an edge's largest signal for one against the rest.

    The arguments are as for :func:`edge_signal`, but all the texts together are the last class.
    ``masses`` has each class's whole mass.
    """
    signal, of_all = np.zeros((2, len(frequencies)), frequencies.dtype)
    of_all[shares[-1][0]] = shares[-1][1] * masses[-1]
    for (edges, own), mass in zip(shares[:-1], masses[:-1].tolist(), strict=True):
        rest = np.maximum(of_all[edges] - own * mass, 0) / max(
            masses[-1] - mass, 1e-6 * mass, 1e-30
        )
        is_for = (own > rest) & (mass < 0.999999 * masses[-1])
        edges, places = edges[is_for], np.arange(np.count_nonzero(is_for))
        sides = [(places, each[is_for].astype(signal.dtype)) for each in (own, rest)]
        found = edge_signal(sides, frequencies[edges], 2, smoothing)
        signal[edges] = np.maximum(signal[edges], found)
    return signal
