"""Dividing some thousand items into clusters, given their centred cosines.

A good clustering is one in which a classifier that learns from all other items puts each item
back in its cluster. For ridge regression, those leave-one-out scores are one matrix product, so
items can be moved until they agree. That finds only a nearby optimum. It therefore starts from
several spectral clusterings, and lastly from their consensus.
"""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array, diags_array
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from ..utils.arrays import Array
from ..utils.progress import progress
from ..utils.sparse import make_csr

_RIDGE = 2
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 8, 26
_FULL_CLUSTER = 50  # items: in smaller clusters an item has fewer neighbours, in proportion
_SMALL_SHARE = 0.2  # of the mean size of a cluster
_SETTLED_SHARE = 0.003  # of the items: a few on the borders never stop moving
_WALK_STEPS = 6
_SPARE_AXES = 8  # they let the wanted ones converge sooner


class Partition(NamedTuple):
    """An item's score for a cluster is its centred cosines times that cluster's column."""

    coefficients: Array  # items x clusters; each column adds up to 0
    n_rounds: int


def partition(
    cosines: Array, n_clusters: int, n_starts: int, max_rounds: int, rng: np.random.RandomState
) -> Partition:
    """There are at least as many items as clusters. The cosines are overwritten."""
    n_items = len(cosines)
    counts = np.linspace(_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS, n_starts + 2)[1:-1]
    counts *= min(n_items / n_clusters / _FULL_CLUSTER, 1)
    counts = np.maximum(counts.round().astype(int), 1)
    neighbours, ridge = _nearest(cosines, counts[-1]), _Ridge(cosines, n_clusters)
    axes = rng.standard_normal((n_items, 2 * n_clusters + _SPARE_AXES)).astype(np.float32)
    axes, scores = _walk(_links(neighbours[:, : counts[0]]), axes), []
    with progress("Clustering", n_starts) as advance:
        for count in counts:
            points, axes = _embed(_links(neighbours[:, :count]), axes, 2 * n_clusters)
            labels, _ = ridge.refine(_k_means(points, n_clusters, rng), max_rounds)
            scores.append(ridge.held_out_scores(labels))
            advance()
    consensus = _k_means(normalize(np.hstack(scores)), n_clusters, rng)
    labels, n_rounds = ridge.refine(consensus, max_rounds)
    return Partition(ridge.coefficients(labels), n_rounds)


class _Ridge:
    """Kernel ridge regression on the one-hot labels of the items."""

    def __init__(self, cosines: Array, n_clusters: int):
        cosines[np.diag_indices_from(cosines)] += _RIDGE
        factor, _ = linalg.lapack.spotrf(cosines.T, overwrite_a=True)
        upper, _ = linalg.lapack.spotri(factor, overwrite_c=True)
        self._inverse, self._diagonal = upper.T + upper, upper.diagonal().copy()
        np.fill_diagonal(self._inverse, 0)
        self._n_clusters = n_clusters

    def held_out_scores(self, labels: Array, items: Array | None = None) -> Array:
        """Items x clusters: what the others predict for each, or the part of some others in it."""
        items = np.arange(len(labels)) if items is None else items
        entries = np.ones(len(items), np.float32), (labels[items], items)
        members = csr_array(entries, shape=(self._n_clusters, len(labels)))
        return (members @ self._inverse / -self._diagonal).T

    def refine(self, labels: Array, max_rounds: int) -> tuple[Array, int]:
        """Move every item to its best cluster, again and again. Also counts the rounds."""
        scores = smoothed = self.held_out_scores(labels)
        for n_rounds in range(1, max_rounds + 1):  # noqa: B007
            best = smoothed.argmax(axis=1)
            # A cluster that would dwindle keeps its members, or a stray text would be a topic.
            while (is_kept := self._are_small(best)[labels] & (best != labels)).any():
                best[is_kept] = labels[is_kept]
            if len(moved := np.flatnonzero(best != labels)) <= _SETTLED_SHARE * len(labels):
                break
            scores = (
                scores + self.held_out_scores(best, moved) - self.held_out_scores(labels, moved)
            )
            # Without this inertia, two neighbours would swap their clusters for ever.
            labels, smoothed = best, (smoothed + scores) / 2
        return labels, n_rounds

    def _are_small(self, labels: Array) -> Array:
        sizes = np.bincount(labels, minlength=self._n_clusters)
        return sizes < _SMALL_SHARE * sizes.mean()

    def coefficients(self, labels: Array) -> Array:
        targets = np.eye(self._n_clusters, dtype=np.float32)[labels]
        targets -= targets.mean(axis=0)
        return self._inverse @ targets + self._diagonal[:, None] * targets


def _nearest(cosines: Array, count: int) -> Array:
    """Items x count: the most similar others, the nearest first."""
    distances = -cosines
    np.fill_diagonal(distances, np.inf)
    nearest = distances.argpartition(count - 1, axis=1)[:, :count]
    order = np.take_along_axis(distances, nearest, axis=1).argsort(axis=1, kind="stable")
    return np.take_along_axis(nearest, order, axis=1)


def _links(neighbours: Array) -> csr_array:
    """The symmetric graph of neighbours, divided on both sides by the root of the degrees."""
    n_items, count = neighbours.shape
    starts = np.arange(n_items + 1) * count
    arcs = make_csr(np.ones(neighbours.size, np.float32), neighbours.ravel(), starts, n_items)
    links = arcs + arcs.T
    scale = diags_array(links.sum(axis=1) ** -0.5)
    return csr_array(scale @ links @ scale)


def _walk(links: csr_array, axes: Array) -> Array:
    """Turn axes towards the eigenvectors of the highest eigenvalues, by subspace iteration."""
    for _ in range(2):
        for _ in range(_WALK_STEPS):
            axes = links @ axes + axes / 5  # which favours positive eigenvalues over negative ones
        axes = linalg.qr(axes, mode="economic", check_finite=False)[0]
    return axes


def _embed(links: csr_array, axes: Array, n_axes: int) -> tuple[Array, Array]:
    """Points that are close if short walks from the items meet, and axes for the next start."""
    axes = _walk(links, axes)
    values, rotation = linalg.eigh(axes.T @ (links @ axes))
    axes = axes @ rotation
    return normalize(axes[:, -n_axes:] * np.maximum(values[-n_axes:], 0) ** _WALK_STEPS), axes


def _k_means(points: Array, n_clusters: int, rng: np.random.RandomState) -> Array:
    """No cluster is empty. If the points are too few, the largest cluster gives up members."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        labels: Array = KMeans(n_clusters, n_init=1, random_state=rng).fit_predict(points)
    for empty in np.setdiff1d(np.arange(n_clusters), labels):
        labels[np.argmax(labels == np.bincount(labels).argmax())] = empty
    return labels
