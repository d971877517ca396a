"""Families: the witnesses that chains of strong enough links join."""

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import connected_components

from ..utils.arrays import Array

_MAX_CUTS = 30
# Below this silhouette, groups are commonly taken to be no real structure.
_MIN_SILHOUETTE = 0.25


def family_labels(similarities: Array, threshold: float) -> Array:
    return connected_components(similarities >= threshold, directed=False)[1]


def group_families(names: list[str], similarities: Array, threshold: float) -> list[list[str]]:
    """The names in each family, the largest family first."""
    families: dict[int, list[str]] = {}
    for name, label in zip(names, family_labels(similarities, threshold).tolist(), strict=True):
        families.setdefault(label, []).append(name)
    return sorted(families.values(), key=len, reverse=True)


def silhouette(distances: Array, labels: Array) -> float:
    """The mean silhouette of two or more groups, numbered from 0. An item on its own scores 0.

    Importing scikit-learn's would take longer than building most stemmata does.
    """
    sizes, own = np.bincount(labels), (np.arange(len(labels)), labels)
    means = distances @ np.eye(len(sizes))[labels] / sizes
    inside = means[own] * (sizes / np.maximum(sizes - 1, 1))[labels]
    means[own] = np.inf
    outside = means.min(axis=1)
    spans = np.maximum(inside, outside)
    is_defined = (sizes[labels] > 1) & (spans > 0)
    return float(((outside - inside)[is_defined] / spans[is_defined]).sum() / len(labels))


def choose_threshold(similarities: Array, spanning: nx.Graph) -> float:
    """The strength of a link at which the families stand out best, or else there is only one."""
    strengths = np.unique([similarities[link] for link in spanning.edges]).tolist() or [1.0]
    distances = 1 - similarities
    np.fill_diagonal(distances, 0)
    best, highest = strengths[0], _MIN_SILHOUETTE
    for threshold in strengths[1 : _MAX_CUTS + 1]:
        labels = family_labels(similarities, threshold)
        if (score := silhouette(distances, labels)) > highest:
            best, highest = threshold, score
    return float(best)
