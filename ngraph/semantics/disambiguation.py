"""disambiguate: one sense for each term, so that the senses are most related."""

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
    choice, history = _search(list(distinct.values()), relatedness, method, prior)
    chosen = dict(zip(distinct, (senses[number] for number in choice), strict=True))
    return Disambiguation([chosen.get(name) for name in names], history[-1], history)


def _search(
    candidates: list[list[Any]], relatedness: Relatedness, method: str, prior: float
) -> tuple[Array, list[float]]:
    senses, sizes = flatten(candidates)
    if (
        senses
        and method == "fast"
        and isinstance(relatedness, KnowledgeBase)
        and (vectors := relatedness._sense_vectors(senses)) is not None
    ):
        return fast_search(VectorObjective(sizes, vectors, *_weigh(candidates, relatedness, prior)))
    matrix = relatedness_matrix(senses, relatedness)
    return choose_senses(candidates, matrix, relatedness, method, prior)


def _weigh(
    candidates: list[list[Any]], relatedness: Relatedness, prior: float
) -> tuple[float, Array]:
    """The weight of a pair of terms and each sense's bonus, so that the objective holds means."""
    n_terms = len(candidates)
    bonuses = prior * log_odds(candidates, relatedness) / max(n_terms, 1)
    return 1 / max(n_terms * (n_terms - 1) / 2, 1), bonuses


def choose_senses(
    candidates: list[list[Any]], matrix: Array, relatedness: Relatedness, method: str, prior: float
) -> tuple[Array, list[float]]:
    """Search with every pair of terms weighing the same."""
    weight, bonuses = _weigh(candidates, relatedness, prior)
    weights = (1 - np.eye(len(candidates))) * weight
    return SEARCHES[method](Objective(flatten(candidates)[1], matrix, weights, bonuses))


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
