"""The silhouette that chooses the families."""

import numpy as np
import pytest
from sklearn.metrics import pairwise_distances, silhouette_score

from ngraph.stemma.families import silhouette


@pytest.mark.parametrize("seed", range(20))
def test_the_silhouette_equals_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    distances = pairwise_distances(rng.integers(0, 3, (9, 1)))  # with many zeros
    labels = np.append([0, 1, 2, 3], rng.integers(0, 3, 5))
    expected = silhouette_score(distances, labels, metric="precomputed")
    assert silhouette(distances, labels) == pytest.approx(expected)
