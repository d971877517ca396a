"""The default scores: how much shared content a sentence adds, for its length."""

import numpy as np

from .. import ops
from ..graphs import GraphSet
from ..utils.arrays import Array
from ..utils.sparse import column_sums
from .pool import Pool

# Worth is kept in whole units, so that taking it away again leaves exactly zero.
_UNITS = 2**16
_LENGTH_POWER = 0.9
_LEAD_POWER = 0.75


class CoverageScorer:
    """Scores that fall as the summary covers the edges that the sentences share.

    Parameters
    ----------
    pool : Pool
    relevance : ndarray of shape (n_sentences,)
        How much each sentence counts, both towards its edges' worth and as a candidate.
    background, seen : GraphSet or None
        What is usual anywhere, and what is covered from the start.
    """

    def __init__(
        self, pool: Pool, relevance: Array, background: GraphSet | None, seen: GraphSet | None
    ):
        self.pool = pool
        worth = _worth(pool, relevance)
        if background is not None:
            worth *= _unusual_share(pool.graphs, background)
        if seen is not None:
            worth[seen.vocabulary.locate(pool.graphs.vocabulary) >= 0] = 0
        self.worth = np.rint(worth * _UNITS)
        self.gains = pool.presence.matrix @ self.worth
        # The first sentence of a document counts double; a hundred lines down it hardly matters.
        lead = 1 + (1.0 + pool.positions) ** -_LEAD_POWER
        self.factors = relevance * lead / pool.lengths**_LENGTH_POWER

    def __call__(self, chosen: list[int]) -> Array:
        if chosen:  # the edges of the earlier sentences have lost their worth already
            edges = self.pool.edges_of(chosen[-1])
            edges = edges[self.worth[edges] > 0]
            self.gains -= self.pool.totals(edges, self.worth[edges])
            self.worth[edges] = 0
        return self.gains * self.factors


def _worth(pool: Pool, relevance: Array) -> Array:
    """The square root of the number of other sentences with each edge, times their relevance.

    A further sentence of the same document counts half.
    """
    matrix = pool.graphs.matrix
    n_sentences = column_sums(matrix)
    n_documents = column_sums(ops.centroid(pool.graphs, groups=pool.sources).matrix)
    mean_relevance = column_sums(matrix, relevance) / n_sentences
    return np.sqrt(((n_sentences + n_documents) / 2 - 1) * mean_relevance)


def _unusual_share(graphs: GraphSet, background: GraphSet) -> Array:
    """The part of each edge's frequency that its frequency in the background does not explain."""
    own, usual = (column_sums(each.matrix, presence=False) for each in (graphs, background))
    expected = np.append(usual * own.sum() / max(usual.sum(), 1), 0)  # the last is for -1
    return np.maximum(1 - expected[background.vocabulary.locate(graphs.vocabulary)] / own, 0)
