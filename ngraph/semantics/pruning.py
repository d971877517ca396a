"""prune_concepts: a tree of ever more cohesive sets, the core concepts of a document."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any, get_args

import numpy as np

from ..exceptions import InputError
from ..utils.arrays import Array
from ..utils.checks import check_choice, check_flag, check_fraction, check_integer
from .candidates import Relatedness, candidate_senses, or_wordnet, relatedness_matrix
from .cohesion import inner_values, log_p_higher, log_subsets
from .descent import MIN_SIZE, Subset, descend
from .disambiguation import check_prior, choose_senses
from .knowledge import Form, KnowledgeBase, Sense, check_sense_count, flatten, require_knowledge
from .mentions import find_mentions
from .reading import disambiguate_text
from .rules import Group, grow_tree
from .settree import SetTree

MAX_CONCEPTS = 3_000
MAX_WIDTH = 1_000
_NOUN = ("n", "")  # only WordNet knows parts of speech


def prune_concepts(
    terms: str | Iterable[Any],
    relatedness: Relatedness = None,
    *,
    disambiguate: bool = True,
    form: Form = "default",
    alpha: float = 0.05,
    width: int = 8,
    max_terms: int = 100,
) -> SetTree:
    """Drop peripheral concepts, again and again, to get a tree of cores.

    The root holds every concept. Its ``core`` is what survives the first pruning, and its
    ``loose`` items are what that dropped. A set with no significant core is a leaf.

    Parameters
    ----------
    terms : str or iterable
        Plain text, or terms as for :func:`disambiguate`. Unknown terms are left out.
    relatedness : KnowledgeBase, callable or array, optional
        As for :func:`disambiguate`; by default :class:`WordNet`.
    disambiguate : bool, default=True
        Choose one sense for each term first. Otherwise all senses enter, at most 3,000, and
        several of one term may survive.
    form : {"default", "published"}, default="default"
        Where to stop dropping. By default, where a core is both large and distinct.
        ``"published"`` goes on while cohesion rises at all, which mostly leaves three concepts.
    alpha : float, default=0.05
        The level of the t-tests.
    width : int, default=8
        How many sets of each size the search keeps.
    max_terms : int, default=100
        Of a plain text, take this many of the most frequent terms; with WordNet, nouns only.

    Returns
    -------
    SetTree

    References
    ----------
    D. McEnnis (2009). Natural Language Processing Algorithm Descriptions, section 5.

    Examples
    --------
    >>> def same_kind(a, b):
    ...     return float(a[-1] == b[-1])
    >>> tree = prune_concepts(["a1", "b1", "c2", "d1", "e1", "f3"], same_kind)
    >>> print(tree)
    6 items, cohesion 0.400: c2, f3
    └── 4 items, cohesion 1.000: a1, b1, d1, e1
    >>> tree.core
    ['a1', 'b1', 'd1', 'e1']
    """
    check_choice("form", form, get_args(Form))
    check_flag("disambiguate", disambiguate)
    check_integer("width", width, 1, MAX_WIDTH)
    check_integer("max_terms", max_terms, 1, MAX_CONCEPTS)
    log_alpha = np.log(max(check_fraction("alpha", alpha), 1e-300))
    relatedness = or_wordnet(relatedness)
    if isinstance(terms, str):
        candidates = _in_text(terms, require_knowledge(relatedness), disambiguate, max_terms)
    else:
        candidates = candidate_senses(terms, relatedness)
    items, matrix = _concepts(candidates, relatedness, disambiguate and not isinstance(terms, str))

    def split(group: Group) -> list[Group]:
        block = matrix[np.ix_(group.indices, group.indices)]
        find = _distinct_cores if form == "default" else _published_cores
        return list(map(group.part, find(block, width, log_alpha))) if len(group) > MIN_SIZE else []

    return grow_tree(items, matrix, split, flatten=form == "default")


def _in_text(text: str, knowledge: KnowledgeBase, choose: bool, max_terms: int) -> list[list[Any]]:
    """The senses of the most frequent nouns: all of them, or the one most often chosen."""
    mentions = find_mentions(text, knowledge)
    found = [each.senses for each in mentions]
    if choose:
        found = [(sense,) for sense in disambiguate_text(mentions, knowledge).senses]
    by_term: dict[str, Counter[Sense]] = {}
    counts: Counter[str] = Counter()
    for senses in found:
        if max(senses, key=lambda sense: sense.count).pos not in _NOUN:
            continue
        nouns = [sense for sense in senses if sense.pos in _NOUN]
        counts.update(dict.fromkeys((sense.term for sense in nouns), 1))
        for sense in nouns:
            by_term.setdefault(sense.term, Counter())[sense] += 1
    return [
        [sense for sense, _ in by_term[term].most_common(1 if choose else None)]
        for term, _ in counts.most_common(max_terms)
    ]


def _concepts(
    candidates: list[list[Any]], relatedness: Relatedness, choose: bool
) -> tuple[list[Any], Array]:
    """The concepts, and their relatedness with a zero diagonal."""
    candidates = list(filter(None, candidates))
    if isinstance(relatedness, KnowledgeBase):
        candidates = list(map(list, dict.fromkeys(map(tuple, candidates))))
    items, sizes = flatten(candidates)
    if not items:
        raise InputError("Found no known term, so there are no concepts to prune.")
    check_sense_count(len(sizes) if choose else len(items), MAX_CONCEPTS)
    matrix = relatedness_matrix(items, relatedness)
    rows, owners = np.arange(len(items)), np.repeat(np.arange(len(sizes)), sizes)
    if choose:
        prior = check_prior(None, relatedness)
        rows = choose_senses(candidates, relatedness, "fast", prior, matrix)[0]
    if isinstance(relatedness, KnowledgeBase):  # synonyms are one concept
        names = [items[row].synset or items[row].key for row in rows]
        rows = rows[np.sort(np.unique(names, return_index=True)[1])]
    matrix, is_sibling = matrix[np.ix_(rows, rows)], owners[rows, None] == owners[rows]
    # The senses of one term resemble each other in any document, so those pairs get the mean.
    matrix[is_sibling] = 0 if is_sibling.all() else matrix[~is_sibling].mean()
    np.fill_diagonal(matrix, 0)
    return [items[row] for row in rows], matrix


def _distinct_cores(matrix: Array, width: int, log_alpha: float) -> list[Array]:
    """Take the best core, then the best of what is left, for as long as they are significant."""
    left = np.arange(len(matrix))
    # The pairs inside a core leave the background, so that a tight core cannot hide a looser one.
    background, pairs = inner_values(matrix, left), np.array(np.triu_indices(len(matrix), 1))
    cores: list[Array] = []
    while True:
        subsets = (each for each in descend(matrix, left, width) if len(each.members) < len(matrix))
        worth = partial(_worth, mean=background.mean(), n_pairs=len(background))
        if (best := max(subsets, key=worth, default=None)) is None:
            return cores
        is_inside = np.isin(pairs, best.members).all(axis=0)
        log_p = log_p_higher(background[is_inside], background[~is_inside])
        if log_p + log_subsets(len(matrix), len(best.members)) >= log_alpha:
            return cores
        cores.append(best.members)
        left = np.setdiff1d(left, best.members)
        background, pairs = background[~is_inside], pairs[:, ~is_inside]


def _worth(subset: Subset, mean: float, n_pairs: int) -> float:
    """Size x the point-biserial correlation of relatedness and membership, up to a factor."""
    size = len(subset.members)
    inside = size * (size - 1) / 2
    return float(size * (subset.cohesion - mean) * np.sqrt(inside / (n_pairs - inside)))


def _published_cores(matrix: Array, width: int, log_alpha: float) -> list[Array]:
    """The local optima that beat the parent; of those that do not differ, the most cohesive."""
    everything = np.arange(len(matrix))
    optima = [each for each in descend(matrix, everything, width) if each.is_optimum]
    parent = inner_values(matrix, everything)
    cores: list[Array] = []
    for members, _, _ in sorted(optima, key=lambda each: -each.cohesion):
        values = inner_values(matrix, members)
        differs = (log_p_higher(inner_values(matrix, core), values) < log_alpha for core in cores)
        if log_p_higher(values, parent) < log_alpha and all(differs):
            cores.append(members)
    return cores
