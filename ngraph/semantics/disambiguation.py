"""disambiguate: one sense for each term, so that the senses are most related."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..utils.arrays import Array
from ..utils.checks import check_choice, check_number
from .candidates import Relatedness, candidate_senses, or_wordnet, relatedness_matrix
from .knowledge import KnowledgeBase, flatten
from .sense_search import (
    SEARCHES,
    Method,
    Objective,
    VectorObjective,
    check_combinations,
    fast_search,
)


@dataclass(frozen=True)
class Disambiguation:
    """The chosen senses, and how the search went.

    Attributes
    ----------
    senses : list
        One for each term; None for a term that has none.
    objective : float
        The mean relatedness of their pairs, plus their mean prior.
    history : list of float
        The objective after the first guess and after each sweep.
    """

    senses: list[Any]
    objective: float
    history: list[float]

    @property
    def sweeps(self) -> int:
        """The passes after the first guess; the last changed nothing. The exact method has 0."""
        return len(self.history) - 1


def disambiguate(
    terms: Iterable[Any],
    relatedness: Relatedness = None,
    *,
    method: Method = "fast",
    prior: float | None = None,
) -> Disambiguation:
    """Choose one sense for each term, to maximise the mean relatedness of their pairs.

    For running text, see :func:`disambiguate_text`.

    Parameters
    ----------
    terms : iterable
        Each is a string to look up or a list of senses, commonest first. With a knowledge
        base, the repeats of a term count as one term. At most 20,000 senses in all, except for
        the fast method with a :class:`WordNet` or a :class:`Thesaurus`.
    relatedness : KnowledgeBase, callable or array, optional
        A :class:`WordNet` (the default), :class:`Thesaurus` or :class:`LinkGraph`; a function of
        two senses; or a square matrix over all the senses in the order given.
    method : {"fast", "exact"}, default="fast"
        ``"fast"`` guesses, then sweeps until no change of one sense helps, which may be a local
        optimum. ``"exact"`` tries every combination, and refuses more than ten million.
    prior : float, optional
        How much to favour common senses: each costs this times the log of how much rarer it is
        than its term's commonest. 0 gives the paper's objective. By default the knowledge base's
        ``prior_weight``, and without one 0.

    Returns
    -------
    Disambiguation

    References
    ----------
    D. McEnnis (2009). Natural Language Processing Algorithm Descriptions, section 3.

    Examples
    --------
    >>> def same_topic(a, b):
    ...     return float(a.split(":")[0] == b.split(":")[0])
    >>> terms = [["money:bank", "river:bank"], ["river:current", "wire:current"], ["river:otter"]]
    >>> result = disambiguate(terms, same_topic)
    >>> result.senses, round(result.objective, 3), result.sweeps
    (['river:bank', 'river:current', 'river:otter'], 1.0, 1)
    """
    check_choice("method", method, SEARCHES)
    relatedness = or_wordnet(relatedness)
    prior = check_prior(prior, relatedness)
    candidates = candidate_senses(terms, relatedness)
    merges_repeats = isinstance(relatedness, KnowledgeBase)
    names = [tuple(each) if merges_repeats else index for index, each in enumerate(candidates)]
    distinct = {name: each for name, each in zip(names, candidates, strict=True) if each}
    senses, sizes = flatten(list(distinct.values()))
    if method == "exact":
        check_combinations(sizes)
    choice, history = choose_senses(list(distinct.values()), relatedness, method, prior)
    chosen = dict(zip(distinct, (senses[number] for number in choice), strict=True))
    return Disambiguation([chosen.get(name) for name in names], history[-1], history)


def choose_senses(
    candidates: list[list[Any]],
    relatedness: Relatedness,
    method: str,
    prior: float,
    matrix: Array | None = None,
) -> tuple[Array, list[float]]:
    """Search with every pair of terms weighing the same. ``matrix`` may hold their relatedness."""
    senses, sizes = flatten(candidates)
    # Divided by the numbers of pairs and of terms, so that the objective is a sum of two means.
    weight = 1 / max(math.comb(len(sizes), 2), 1)
    bonuses = prior * log_odds(candidates, relatedness) / max(len(sizes), 1)
    if matrix is None:
        if senses and method == "fast" and isinstance(relatedness, KnowledgeBase):
            vectors = relatedness._sense_vectors(senses)
            if vectors is not None:
                return fast_search(VectorObjective(sizes, vectors, weight, bonuses))
        matrix = relatedness_matrix(senses, relatedness)
    return SEARCHES[method](Objective(sizes, matrix, (1 - np.eye(len(sizes))) * weight, bonuses))


def check_prior(prior: float | None, relatedness: Relatedness) -> float:
    if prior is None:
        return relatedness.prior_weight if isinstance(relatedness, KnowledgeBase) else 0.0
    return check_number("prior", prior, "or None")


def log_odds(candidates: Sequence[Sequence[Any]], relatedness: Relatedness) -> Array:
    """Per sense, the log of its frequency over that of its term's commonest, or of 1 / rank."""
    logs = [
        relatedness.log_frequency(senses)
        if isinstance(relatedness, KnowledgeBase)
        else -np.log(np.arange(1, len(senses) + 1))
        for senses in candidates
    ]
    return np.concatenate([np.zeros(0), *(each - each.max() for each in logs)])
