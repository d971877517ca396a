"""Deduplicating one table.

A record may have any number of duplicates, so runners-up say nothing about false matches here.
Instead a pair must be similar and free of contradictions.
"""

import numpy as np

from ..utils.arrays import Array
from .cells import CellSimilarity, informativeness, whole_records
from .contradictions import WordCheck, check_words
from .merging import grow_clusters
from .records import Records
from .result import Decision

THRESHOLD = 0.5
_IDF_POWER = 1
_PENALTY = 0.2  # what a contradiction leaves of a score
_WIDE_TABLE = 5  # columns
_MIN_NOISE = 5  # lone contradictions that even the cleaner columns have, in a noisy table
_NOISE_SPREAD = 5  # up to this many times theirs is still noise
_MAX_EXAMPLES = 20_000


class _Scorer:
    def __init__(self, records: Records, weights: Array | None):
        self.weights = informativeness(records) if weights is None else weights
        self.strictness = np.ones(len(self.weights)) if weights is None else weights / weights.max()
        self.columns = [CellSimilarity(records, column, _IDF_POWER) for column in records.columns]
        self.whole = None
        if len(self.columns) > 1 and not all(column.is_filled.all() for column in self.columns):
            self.whole = CellSimilarity(records, whole_records(records), _IDF_POWER)
        self.checks = [WordCheck(records, column) for column in records.columns]

    def similarities(self, pairs: Array) -> Array:
        """Columns x pairs."""
        views = np.stack([column(pairs) for column in self.columns])
        whole = np.zeros(pairs.shape[1])
        if self.whole is not None:  # a blank cell is no evidence, so the whole records stand in
            has_blank = np.isnan(views).any(axis=0)
            whole[has_blank] = self.whole(pairs[:, has_blank])
        return np.where(np.isnan(views), whole, views)

    def learn(self, close_pairs: Array) -> None:
        """Learn which contradictions are the table's habits or its noise."""
        examples = close_pairs[:, :: close_pairs.shape[1] // _MAX_EXAMPLES + 1]
        for check in self.checks:
            check.learn_rewordings(examples)
        if len(self.checks) < _WIDE_TABLE:
            return
        # Faulty entry hits all columns alike, while relatives differ in the same few.
        found = check_words(self.checks, examples).contradiction
        n_columns = np.count_nonzero(found, axis=0)
        alone, counts = (found[:, n_columns <= most].sum(axis=1) for most in (1, 2))
        if _in_cleaner_columns(alone) >= max(_MIN_NOISE, examples.shape[1] / 200):
            excess = counts / (_NOISE_SPREAD * _in_cleaner_columns(counts)) - 1
            self.strictness *= np.clip(excess, 0.05, 1)

    def score(self, pairs: Array, similarities: Array, lenient: bool = False) -> Array:
        verdict = check_words(self.checks, pairs, lenient)
        mean = self.weights @ (similarities + verdict.credit(similarities))
        return np.asarray(
            np.round(mean * _PENALTY ** (self.strictness @ verdict.contradiction), 12)
        )


def _in_cleaner_columns(counts: Array) -> float:
    return float(np.quantile(counts, 0.25, method="lower"))


def deduplicate_table(
    records: Records, pairs: Array, weights: Array | None, threshold: float | None
) -> Decision:
    threshold = THRESHOLD if threshold is None else threshold
    scorer = _Scorer(records, weights)
    similarities = scorer.similarities(pairs)
    means = scorer.weights @ similarities
    scorer.learn(pairs[:, means >= THRESHOLD])
    is_close = means > threshold / 2  # the words are slower to compare than the graphs
    pairs = pairs[:, is_close]
    scores = scorer.score(pairs, similarities[:, is_close])
    pairs, scores = pairs[:, scores >= threshold], scores[scores >= threshold]

    def are_compatible(members: Array) -> Array:
        return scorer.score(members, scorer.similarities(members), lenient=True) >= threshold / 2

    clusters = grow_clusters(len(records), pairs, scores, are_compatible)
    is_inside = clusters[pairs[0]] == clusters[pairs[1]]
    rows, scores = with_copies(records, pairs[:, is_inside], scores[is_inside])
    return Decision(rows, scores, threshold, scorer.weights)


def with_copies(records: Records, pairs: Array, scores: Array) -> tuple[Array, Array]:
    """Pairs of records as pairs of their first rows, plus each further copy with its first."""
    firsts = records.first_rows[records.of_row]
    copies = np.flatnonzero(firsts != np.arange(len(firsts)))
    rows = np.hstack([records.first_rows[pairs], np.stack([firsts[copies], copies])])
    return rows, np.append(scores, np.ones(len(copies)))
