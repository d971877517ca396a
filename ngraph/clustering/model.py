"""Clusters as graphs: learned from a sample, they assign any number of texts."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.preprocessing import normalize

from ..utils.arrays import Array
from ..utils.groups import add_rows
from ..utils.memory import lack_of_room, room_for
from .partition import partition
from .similarity import Weighting, all_cosines, centre

MAX_CLUSTERS = 2000
N_STARTS, MAX_ROUNDS = 10, 30

_SAMPLE_SIZE, _SAMPLE_PER_CLUSTER = 3000, 5  # the time grows with the cube of the sample
_SAME_COSINE = 1 - 1e-5
_PAIR_BYTES, _WEIGHT_BYTES = 20, 8  # at the peak


def draw_sample(rows: Array, n_clusters: int, rng: np.random.RandomState) -> Array:
    """Those of the rows to learn from, in their order."""
    size = max(_SAMPLE_SIZE, _SAMPLE_PER_CLUSTER * n_clusters)
    return rows if len(rows) <= size else np.sort(rng.choice(rows, size, replace=False))


class ClusterGraphs(NamedTuple):
    """The tables are edges x clusters, on the columns that ``weigh`` gives."""

    weigh: Weighting
    graphs: Array | csr_array  # what each edge adds to a cluster's score
    offsets: Array
    centroids: csr_array  # each cluster's mean graph, of length 1

    @classmethod
    def learn(
        cls,
        sample: csr_array,
        n_clusters: int,
        rng: np.random.RandomState,
        n_starts: int = N_STARTS,
        max_rounds: int = MAX_ROUNDS,
        min_df: int = 2,
    ) -> tuple[Self, int]:
        """The clusters, the sample's largest first, and the rounds that their last refining took.

        If the sample has too few distinct graphs, the last clusters are never chosen.
        """
        weigh = Weighting.by_rarity(sample, min_df)
        needed = _PAIR_BYTES * sample.shape[0] ** 2 + _WEIGHT_BYTES * len(weigh.used) * n_clusters
        if needed > (room := room_for(needed)):
            raise lack_of_room("Clustering", needed, room, "Ask for fewer clusters or topics.")
        rows = weigh(sample)
        rows = rows[np.diff(rows.indptr) > 0]
        graphs = np.zeros((rows.shape[1], n_clusters), np.float32)
        offsets, n_rounds = np.full(n_clusters, -1.0), 1  # -1 is below any row's best score
        if rows.shape[0]:
            distinct, cosines = _without_copies(rows)
            n_found = min(n_clusters, len(cosines))
            coefficients, n_rounds = partition(centre(cosines), n_found, n_starts, max_rounds, rng)
            graphs[:, :n_found] = distinct.T @ coefficients
            offsets[:n_found] = -(distinct.mean(axis=0) @ graphs[:, :n_found])
        labels = (rows @ graphs + offsets).argmax(axis=1)
        order = np.argsort(-np.bincount(labels, minlength=n_clusters), kind="stable")
        sums = add_rows(rows, labels, n_clusters, np.ones(len(labels)))[order]
        centroids = csr_array((normalize(sums) if sums.nnz else sums).T, dtype=np.float32)
        return cls(weigh, graphs.take(order, axis=1), offsets[order], centroids), n_rounds

    def scores(self, rows: csr_array) -> Array:
        """Weighted rows x clusters."""
        products = rows @ self.graphs
        return (products.toarray() if issparse(products) else products) + self.offsets

    def assign(self, rows: csr_array) -> Array:
        """Each weighted row's cluster, or -1 if it is empty."""
        return np.where(np.diff(rows.indptr) > 0, self.scores(rows).argmax(axis=1), -1)


def _without_copies(rows: csr_array) -> tuple[csr_array, Array]:
    """The distinct rows and their cosines. Copies would be each other's only neighbours."""
    cosines = all_cosines(rows)
    is_same = cosines >= _SAME_COSINE
    np.fill_diagonal(is_same, True)
    kept = np.flatnonzero(is_same.argmax(axis=1) == np.arange(len(cosines)))
    return rows[kept], cosines.take(kept, axis=0).take(kept, axis=1)
