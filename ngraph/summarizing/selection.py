"""Choosing sentences one at a time, within the limits and without saying a thing twice."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import ops
from ..exceptions import InputError
from ..graphs import NGramGraph
from ..measures import similarity
from ..utils.arrays import Array, comparable
from .mudos import MEASURE
from .pool import Pool

MAX_NOVELTY_PAIRS = 10**7


# Called once a step with the sentences chosen so far, and gives a score for every sentence.
Scorer = Callable[[list[int]], Array]


@dataclass(frozen=True)
class Budget:
    """Each sentence's cost in words and in characters (n_sentences x 2), and the two limits."""

    costs: Array
    limits: Array

    def fitting(self, chosen: list[int]) -> Array:
        return (self.costs <= self.limits - self.costs[chosen].sum(axis=0)).all(axis=1)

    def typical_count(self) -> float:
        """About how many sentences a summary holds."""
        return float(min(len(self.costs), *(self.limits / self.costs.mean(axis=0))))


class Novelty:
    """The published novelty detection: a sentence's rank by score, less its rank by redundancy.

    Redundancy is the similarity to the summary so far, both without the common content.

    References
    ----------
    G. Giannakopoulos (2010). N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems. Part I.
    """

    def __init__(self, pool: Pool, content: NGramGraph, seen: list[str], budget: Budget):
        if len(pool) * budget.typical_count() > MAX_NOVELTY_PAIRS:
            raise InputError(
                f"Novelty detection compares all {len(pool):,} sentences at each of about "
                f"{budget.typical_count():,.0f} steps, past the limit of {MAX_NOVELTY_PAIRS:,} "
                "comparisons. Ask for a shorter summary, or use `redundancy='removal'`."
            )
        self.pool, self.content, self.seen = pool, content, seen
        self.particular = ops.delta(pool.graphs, content)

    def rerank(self, scores: Array, candidates: Array, chosen: list[int]) -> Array:
        from scipy.stats import rankdata  # late, as the default way never needs it

        so_far = " ".join([*self.seen, *(self.pool.texts[each] for each in chosen)])
        said = ops.delta(self.pool.build([so_far])[0], self.content)
        redundancy = similarity(self.particular[candidates], said, MEASURE)
        return rankdata(comparable(scores)) - rankdata(comparable(redundancy))


def choose(
    pool: Pool,
    scorer: Scorer,
    budget: Budget,
    allowed: Array,
    max_overlap: float | None,
    novelty: Novelty | None,
) -> list[int]:
    """Return the numbers of the chosen sentences, the best first. Ties go to the earlier one."""
    chosen: list[int] = []
    is_open = allowed.copy()
    while len(candidates := np.flatnonzero(is_open & budget.fitting(chosen))):
        scores = scorer(chosen)[candidates]
        if novelty is not None:
            scores = novelty.rerank(scores, candidates, chosen)
        chosen.append(best := int(candidates[comparable(scores).argmax()]))
        is_open[best] = False
        if max_overlap is not None:
            is_open &= pool.share_in_sentence(best) <= max_overlap
            is_open &= pool.text_ids != pool.text_ids[best]
    return chosen
