"""Which edges each witness holds, lacks, or cannot speak of because of a gap.

No text is aligned. The witnesses are cut into short passages, and a witness has a gap wherever
it holds few of a passage's edges.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..extraction.corpus import project_matrix
from ..graphs import GraphSet
from ..text.analyzers import analyze
from ..utils.arrays import Array, number_keys, run_offsets
from ..utils.sparse import row_range, with_data

# In spans of one edge. An error spoils about two spans, so it takes many to look like a gap.
_PASSAGE_SPANS = 14
_GAP_RATIO = 0.45
_CHANCE_SHARE = 0.1


@dataclass(frozen=True)
class Readings:
    """The edges, grouped into patterns on which every witness says the same.

    Attributes
    ----------
    signs : ndarray of shape (n_witnesses, n_patterns)
        1 for held, -1 for lacking, 0 for unknown.
    patterns : ndarray of shape (n_edges,)
        The pattern of each edge.
    """

    signs: Array
    patterns: Array

    @property
    def weights(self) -> Array:
        """The number of edges of each pattern."""
        return np.bincount(self.patterns, minlength=self.signs.shape[1]).astype(np.float64)


def collate(texts: list[str], graphs: GraphSet) -> Readings:
    matrix = graphs.matrix
    passages, owners = _passages(texts, graphs)
    in_gap = _gaps(passages, owners, graphs)
    by_edge = passages.T.tocsr()
    n_passages = np.diff(by_edge.indptr)
    # One witness at a time splits the patterns so far, so no table of witnesses x edges is held.
    signs, patterns = np.zeros((0, 1), np.int8), np.zeros(matrix.shape[1], np.int64)
    for witness in range(len(texts)):
        said = np.where(2 * (by_edge @ in_gap[:, witness].astype(np.float32)) > n_passages, 0, -1)
        said[row_range(matrix, witness, witness + 1).indices] = 1
        distinct, patterns = number_keys(patterns * 3 + said + 1)
        signs = np.vstack([signs[:, distinct // 3], (distinct % 3 - 1).astype(np.int8)])
    return Readings(signs, patterns)


def _passages(texts: list[str], graphs: GraphSet) -> tuple[csr_array, Array]:
    """Passages x edges, 0 or 1, in reading order; and each passage's witness."""
    params = graphs.params
    span = params.lmax + params.reach
    step = _PASSAGE_SPANS * span
    pieces, owners = [], []
    for witness, text in enumerate(texts):
        symbols = analyze(text, params)
        starts = range(0, max(len(symbols) - step // 2, 1), step)
        # Passages overlap so that each edge lies in one, and the last takes what is left.
        ends = [*(start + span - 1 for start in starts[1:]), None]
        own = [symbols[start:end] for start, end in zip(starts, ends, strict=True)]
        pieces += [each if isinstance(each, str) else " ".join(each) for each in own]
        owners += [witness] * len(own)
    matrix, _ = project_matrix(pieces, graphs.vocabulary, np.float32, None, warn=False)
    return with_data(matrix, np.ones(matrix.nnz, np.float32)), np.array(owners)


def _gaps(passages: csr_array, owners: Array, graphs: GraphSet) -> Array:
    """Passages x witnesses: whether the witness lacks the passage, or part of it."""
    matrix, n_witnesses = graphs.matrix, len(graphs)
    # A phrase that recurs is held even by a witness that lacks this passage, so it says little.
    repeats = matrix.max(axis=0).toarray()
    weighted = with_data(passages, 1 / repeats[passages.indices] ** 2)
    sizes = np.maximum(weighted.sum(axis=1), 1e-12)
    shares = np.empty((len(owners), n_witnesses), np.float32)
    for witness in range(n_witnesses):
        shares[:, witness] = (
            weighted @ (row_range(matrix, witness, witness + 1).toarray()[0] > 0) / sizes
        )
    # Distant relatives share less in every passage, so a gap is judged against what the two
    # usually share. That is measured on the passages of the one that has less extra text.
    by_owner = np.split(shares, run_offsets(owners)[1:-1])
    usual = np.array([np.quantile(own, 0.75, axis=0) for own in by_owner])
    is_lost = shares < np.maximum(_GAP_RATIO * np.maximum(usual, usual.T), _CHANCE_SHARE)[owners]
    # A gap begins and ends somewhere inside the passages on either side.
    follows = (owners[1:] == owners[:-1])[:, None]
    in_gap: Array = is_lost.copy()
    in_gap[1:] |= is_lost[:-1] & follows
    in_gap[:-1] |= is_lost[1:] & follows
    return in_gap
