"""A map of clustered texts."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ..utils.arrays import Array

MAX_POINTS = 2000

_N_AXES = 30
_SCORE_WEIGHT = 0.5  # with more, every cluster is an island, however vague it is
_PERPLEXITY, _LEARNING_RATE = 30, 50
_N_STEPS = 400  # the picture has long settled by t-SNE's usual thousand


def lay_out(rows: csr_array, scores: Array) -> Array:
    """Texts x 2, by t-SNE on the principal axes of their graphs and on their clusters' scores.

    The axes show what is alike, but alone they would leave most clusters in one heap.
    """
    from sklearn.manifold import TSNE  # slow to import, and few runs draw a map

    axes, lengths, _ = randomized_svd(rows, min(_N_AXES, *rows.shape), n_iter=4, random_state=0)
    axes, scores = (normalize(each - each.mean(axis=0)) for each in (axes * lengths, scores))
    features = np.hstack([axes, _SCORE_WEIGHT * scores])
    # Equal texts would leave t-SNE no direction to start from.
    features += np.random.default_rng(0).normal(0, 1e-3, features.shape)
    perplexity = min(_PERPLEXITY, len(features) / 3)
    rate = min(_LEARNING_RATE, len(features) / 4)  # larger steps would scatter a few points
    model = TSNE(perplexity=perplexity, learning_rate=rate, max_iter=_N_STEPS, random_state=0)
    return model.fit_transform(features)
