"""Families: the witnesses that chains of strong enough links join."""

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import silhouette_score

from ..utils.arrays import Array

_MAX_CUTS = 30
# Below this silhouette, groups are commonly taken to be no real structure.
_MIN_SILHOUETTE = 0.25


def family_labels(similarities: Array, threshold: float) -> Array:
    labels: Array = connected_components(similarities >= threshold, directed=False)[1]
    return labels


def group_families(names: list[str], similarities: Array, threshold: float) -> list[list[str]]:
    """The names in each family, the largest family first."""
    families: dict[int, list[str]] = {}
    for name, label in zip(names, family_labels(similarities, threshold).tolist(), strict=True):
        families.setdefault(label, []).append(name)
    return sorted(families.values(), key=len, reverse=True)


def choose_threshold(similarities: Array, spanning: nx.Graph) -> float:
    """The strength of a link at which the families stand out best, or else there is only one."""
    strengths = np.unique([similarities[link] for link in spanning.edges]).tolist() or [1.0]
    distances = 1 - similarities
    np.fill_diagonal(distances, 0)
    best, highest = strengths[0], _MIN_SILHOUETTE
    for threshold in strengths[1 : _MAX_CUTS + 1]:
        labels = family_labels(similarities, threshold)
        if (score := silhouette_score(distances, labels, metric="precomputed")) > highest:
            best, highest = threshold, score
    return float(best)
