"""A user's profile graph: moving it by visits, and scoring visits against it."""

from itertools import pairwise
from typing import Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

from ..graphs import GraphSet, NGramGraph, align
from ..measures import similarity
from ..params import MeasureName
from ..utils.arrays import Array, find_sorted, number_keys
from ..utils.sparse import entry_rows, make_csr, row_range
from ..vocab import Vocabulary

_UNSEEN = 0.1  # an edge that the profile lacks counts as this much of an average one
_FORGOTTEN = 1e-9  # of a visit's weight
_BLOCK_VISITS = 128

LOWEST_LIKELIHOOD = float(np.log(_UNSEEN))

ProfileMeasure = Literal["likelihood"] | MeasureName


def score_visits(visits: GraphSet, profile: NGramGraph, measure: ProfileMeasure) -> Array:
    if measure != "likelihood":
        return np.asarray(similarity(visits, profile, measure))
    given, habits = (each.matrix for each in align(visits, profile))
    shares = np.append(habits.data, 0)[find_sorted(habits.indices, given.indices)]
    return _likelihoods(given, shares * _count_habits(habits.data))


def _count_habits(shares: Array) -> float:
    """exp(entropy) is the number of edges in real use, however many are fading away."""
    return float(np.exp(entr(shares).sum()))


def _likelihoods(visits: csr_array, familiarity: Array) -> Array:
    """``familiarity`` is each entry's share in the profile, over that of an average edge."""
    rows, n_visits = entry_rows(visits), visits.shape[0]
    sums = np.bincount(rows, visits.data * np.log1p(familiarity / _UNSEEN), n_visits)
    totals = np.bincount(rows, visits.data, n_visits)
    return np.asarray(LOWEST_LIKELIHOOD + sums / np.where(totals > 0, totals, 1))


def follow_visits(
    visits: GraphSet,
    profile: NGramGraph | None,
    rates: Array,
    measure: ProfileMeasure,
    n_scored: int,
) -> tuple[NGramGraph, list[float]]:
    """Move a profile on the visits' vocabulary by each in turn, none of which may be empty.

    Also returns the scores of the last ``n_scored``, each from just before it was learned.
    """
    matrix, vocabulary = visits.matrix, visits.vocabulary
    first_scored = min(max(len(visits) - n_scored, profile is None), len(visits))
    if profile is None:
        profile = _graph(np.empty(0, np.int64), np.empty(0), vocabulary)
    scores: list[float] = []
    familiarity = [np.empty(0)]
    # The profile is dense over its own edges and one block's, so faded edges cost nothing.
    for start in range(0, len(visits), _BLOCK_VISITS):
        block, held = (
            row_range(matrix, start, min(start + _BLOCK_VISITS, len(visits))),
            profile.matrix,
        )
        columns, slots = number_keys(np.append(block.indices, held.indices).astype(np.int64))
        weights = np.zeros(len(columns))
        weights[slots[block.nnz :]] = held.data
        for row, (low, high) in enumerate(pairwise(block.indptr.tolist()), start):
            own = slots[low:high]
            if row >= first_scored and measure == "likelihood":
                familiarity.append(weights[own] * _count_habits(weights[weights > 0]))
            elif row >= first_scored:
                so_far = _graph(columns, weights, vocabulary)
                scores += score_visits(visits[row : row + 1], so_far, measure).tolist()
            move = _move_shares if measure == "likelihood" else _move_weights
            move(weights, own, block.data[low:high], rates[row])
        profile = _graph(columns, weights, vocabulary)
    if measure == "likelihood":
        scored = row_range(matrix, first_scored, len(visits))
        scores = _likelihoods(scored, np.concatenate(familiarity)).tolist()
    return profile, scores


def _move_weights(weights: Array, edges: Array, new: Array, rate: float) -> None:
    """The update operator, in place: an edge of one side alone keeps its weight."""
    old = weights[edges]
    weights[edges] = np.where(old > 0, old + rate * (new - old), new)


def _move_shares(shares: Array, edges: Array, new: Array, rate: float) -> None:
    """Here an edge of one side alone moves as if the other side held 0."""
    old = shares[edges]
    shares *= 1 - rate
    shares[edges] = old + rate * (new / new.sum() - old)
    shares *= shares > _FORGOTTEN * rate


def _graph(columns: Array, weights: Array, vocabulary: Vocabulary) -> NGramGraph:
    kept = np.flatnonzero(weights)
    row = make_csr(weights[kept], columns[kept], np.array([0, len(kept)]), len(vocabulary))
    return NGramGraph(row, vocabulary)
