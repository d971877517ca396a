"""How alike texts are in topic: the cosines of weighted graphs, less what all share."""

from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..params import GraphParams
from ..text.analyzers import normalize
from ..text.words import bare_words
from ..utils.arrays import Array
from ..utils.sparse import column_sums, kept_column_indices, move_entries, row_sums, with_data

# Wider windows found topics no better, at three times the cost.
PARAMS = GraphParams(lmin=3, lmax=3, dwin=1, window="nonsymmetric")
MAX_LENGTH = 10_000  # characters: a text's first pages show its topic

_LOWER_CASE = GraphParams(lowercase=True)
_COMMON_SHARE = 1 / 40  # an edge of more texts than this is faster to multiply as a dense column
_DENSE_COLUMNS = 2000  # at a time
_ROUNDING = 1e-4  # differences as small as this must not be scaled up


def topic_words(text: str) -> str:
    """A text without its layout, by which texts of one source would otherwise group."""
    return bare_words(normalize(text.lstrip()[:MAX_LENGTH], _LOWER_CASE))


class Weighting:
    """Damps counts, multiplies them by a weight for each edge, and scales rows to length 1.

    The result has only the columns whose weight is positive.
    """

    def __init__(self, edge_weights: Array):
        self.edge_weights, self.used = edge_weights, np.flatnonzero(edge_weights)
        self._columns = kept_column_indices(edge_weights != 0)

    @classmethod
    def by_rarity(cls, matrix: csr_array, min_df: int = 2) -> Self:
        """An edge of one graph links nothing, and by default is kept only if all are such."""
        frequencies = column_sums(matrix)
        is_kept = frequencies >= min(min_df, frequencies.max(initial=1))
        return cls(is_kept * np.log((1 + matrix.shape[0]) / np.maximum(frequencies, 1)))

    def __call__(self, matrix: csr_array) -> csr_array:
        return self.with_lengths(matrix)[0]

    def with_lengths(self, matrix: csr_array) -> tuple[csr_array, Array]:
        """Also returns the lengths that the rows were scaled down from."""
        rows = matrix
        if len(self.used) < matrix.shape[1]:
            rows = move_entries(matrix, self._columns.take(matrix.indices), len(self.used))
        weights = np.minimum(rows.data, 1 + np.log(np.maximum(rows.data, 1)))
        weights = weights * self.edge_weights.take(self.used.take(rows.indices))
        lengths = np.sqrt(row_sums(rows, weights**2))
        weights /= np.where(lengths > 0, lengths, 1).repeat(np.diff(rows.indptr))
        return with_data(rows, weights.astype(np.float32)), lengths


def all_cosines(rows: csr_array) -> Array:
    """Rows x rows, in 32 bits. They have length 1, or are empty."""
    by_edge = rows.tocsc()
    is_common = np.diff(by_edge.indptr) > _COMMON_SHARE * rows.shape[0]
    rare, common = by_edge[:, ~is_common], by_edge[:, is_common]
    cosines: Array = (rare.tocsr() @ rare.T).toarray()
    for start in range(0, common.shape[1], _DENSE_COLUMNS):
        block = common[:, start : start + _DENSE_COLUMNS].toarray()
        cosines += block @ block.T
    return cosines


def centre(cosines: Array) -> Array:
    """The products of the same rows once their mean is subtracted. Works in place.

    Otherwise a long text, which shares edges with every other, is everyone's nearest.
    """
    means = cosines.mean(axis=1)
    cosines -= means
    cosines -= (means - means.mean())[:, None]
    return cosines


def profile_similarities(graphs: csr_array) -> Array:
    """Graphs x graphs, from -1 to 1: how far two of them resemble the same others.

    Two short texts of one topic may share no word, but each shares some with the topic's rest.
    """
    rows = Weighting.by_rarity(graphs)(graphs)
    profiles = centre(all_cosines(rows).astype(float))
    # A text's likeness to itself would outweigh all the rest.
    np.fill_diagonal(profiles, 0)
    np.fill_diagonal(profiles, profiles.max(axis=1))
    profiles[np.diff(rows.indptr) == 0] = 0  # or texts that share nothing would be alike in that
    profiles /= np.maximum(np.linalg.norm(profiles, axis=1, keepdims=True), _ROUNDING)
    return profiles @ profiles.T
