"""A simulated user who answers the linker's questions from the true matches."""

import random

import numpy as np

from ngraph import RecordLinker

from .linking import link_f1, pairwise_f1

ROUND = 10  # questions


class OneTable:
    def __init__(self, records, true):
        self.records, self.true = records, np.asarray(true)

    def run(self, **verdicts):
        return RecordLinker().deduplicate(self.records, **verdicts)

    def is_same(self, pair):
        return self.true[pair[0]] == self.true[pair[1]]

    def f1(self, result, without=()):
        """``without`` the rows of these pairs."""
        is_counted = ~np.isin(np.arange(len(self.true)), without)
        return pairwise_f1(self.true[is_counted], result.labels[is_counted])


class TwoTables:
    def __init__(self, left, right, true, relation="one-to-one"):
        self.tables, self.true, self.relation = (left, right), true, relation

    def run(self, **verdicts):
        return RecordLinker(relation=self.relation).link(*self.tables, **verdicts)

    def is_same(self, pair):
        return pair in self.true

    def f1(self, result, without=()):
        lefts, rights = {i for i, _ in without}, {j for _, j in without}
        found, true = (
            [(i, j) for i, j in pairs if i not in lefts and j not in rights]
            for pairs in (result.pairs.tolist(), self.true)
        )
        return link_f1(np.array(found), set(true)) if true else np.nan


def answer(task, result, n_rounds=5, n_wrong=0, seed=0):
    """The result after some rounds with ``n_wrong`` answers each, and the pairs asked about."""
    rng, same, different = random.Random(seed), [], []
    for _ in range(n_rounds):
        wrong = rng.sample(range(ROUND), n_wrong)
        for turn, pair in enumerate(map(tuple, result.questions[:ROUND].tolist())):
            (same if task.is_same(pair) != (turn in wrong) else different).append(pair)
        result = task.run(same=same, different=different)
    return result, same + different
