"""disambiguate_text: the senses of the words in running text, a passage at a time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..utils.arrays import Array, bounded_slices, number_as_seen
from ..utils.checks import check_choice
from .candidates import or_wordnet
from .disambiguation import check_prior, log_odds
from .knowledge import KnowledgeBase, Sense, check_sense_count, flatten, require_knowledge
from .mentions import Mention, check_text, find_mentions
from .sense_search import SEARCHES, Method, Objective, check_combinations

Passage = Sequence[Mention]

PASSAGE_TERMS = 400
_PASSAGE_SENSES = 5000
_BATCH_SENSES = 2500
# These were chosen on SemEval-2007; docs/methods.md gives the objective.
_KNEE = 0.05
_PRIOR_SHARE = 0.25
_SHORT_PASSAGE = 50
_EVERYDAY_SHARE = 0.5
_USAGE_BONUS = 0.016


@dataclass(frozen=True)
class Reading:
    """The terms found in a text, and the sense chosen for each.

    Attributes
    ----------
    mentions : list of Mention
    senses : list of Sense
    objective : float
        The passages' objectives, averaged over the mentions.
    sweeps : int
        The most that any passage took.
    """

    mentions: list[Mention]
    senses: list[Sense]
    objective: float
    sweeps: int


def disambiguate_text(
    text: str | Sequence[Mention],
    knowledge: KnowledgeBase | None = None,
    *,
    method: Method | str = "fast",
    prior: float | None = None,
) -> Reading:
    """Find the terms of a text of any length, and choose a sense for each mention.

    The search is that of :func:`disambiguate`, on passages of up to 400 terms. Terms of one
    sentence weigh more for each other, and one word may take different senses.

    Parameters
    ----------
    text : str or list of Mention
        Plain text, or the mentions that your own tagger found, in order.
    knowledge : KnowledgeBase, optional
        By default :class:`WordNet`.
    method, prior
        As for :func:`disambiguate`.

    Returns
    -------
    Reading

    References
    ----------
    D. McEnnis (2009). Natural Language Processing Algorithm Descriptions, section 3.

    Examples
    --------
    >>> from ngraph.semantics import Thesaurus
    >>> words = Thesaurus({
    ...     "bank": ["a firm that lends money", "the land beside a river"],
    ...     "otter": "a mammal that lives beside a river",
    ... })
    >>> [sense.key for sense in disambiguate_text("An otter on the bank.", words).senses]
    ['otter#1', 'bank#2']
    """
    knowledge = require_knowledge(or_wordnet(knowledge))
    if isinstance(text, list | tuple) and all(isinstance(each, Mention) for each in text):
        mentions = list(text)
    else:
        mentions = find_mentions(check_text(text), knowledge)
    return disambiguate_documents([mentions], knowledge, method, prior)[0]


def disambiguate_documents(
    documents: Sequence[Sequence[Mention]],
    knowledge: KnowledgeBase,
    method: str = "fast",
    prior: float | None = None,
) -> list[Reading]:
    """Disambiguate each document on its own. Short ones share the comparing of senses."""
    check_choice("method", method, SEARCHES)
    prior = check_prior(prior, knowledge)
    documents = [[each for each in document if each.senses] for document in documents]
    by_document = [list(_passages(document)) for document in documents]
    passages = flatten(by_document)[0]
    sizes = [flatten([each.senses for each in passage])[1] for passage in passages]
    for each in sizes:
        check_sense_count(each.sum())
        if method == "exact":
            check_combinations(each)
    batches = bounded_slices(np.array([each.sum() for each in sizes]), _BATCH_SENSES)
    objectives = (o for span in batches for o in _objectives(passages[span], knowledge, prior))
    readings = []
    for mentions, own_passages in zip(documents, by_document, strict=True):
        chosen, total, sweeps = [], 0.0, 0
        for passage in own_passages:
            choice, history = SEARCHES[method](next(objectives))
            senses = flatten([each.senses for each in passage])[0]
            chosen += [senses[index] for index in choice]
            total, sweeps = total + history[-1], max(sweeps, len(history) - 1)
        readings.append(Reading(list(mentions), chosen, total / max(len(chosen), 1), sweeps))
    return readings


def _passages(mentions: Sequence[Mention]) -> Iterator[Passage]:
    """Parts of about equal length, each ending with a sentence where one ends."""
    start = 0
    while left := len(mentions) - start:
        length = math.ceil(left / math.ceil(left / PASSAGE_TERMS))
        n_senses = np.cumsum([len(each.senses) for each in mentions[start : start + length]])
        stop = start + max(int(n_senses.searchsorted(_PASSAGE_SENSES, "right")), 1)
        if stop < len(mentions):
            cuts = range(stop, (start + stop) // 2, -1)
            stop = next((c for c in cuts if mentions[c].sentence != mentions[c - 1].sentence), stop)
        yield mentions[start:stop]
        start = stop


def _objectives(passages: list[Passage], base: KnowledgeBase, prior: float) -> Iterator[Objective]:
    """The objective of each passage. Senses that several of them share are compared once."""
    distinct, indices = number_as_seen(s for p in passages for each in p for s in each.senses)
    everyday = base.everyday_senses if prior else []
    scores = base.sense_relatedness([*distinct, *everyday])[: len(distinct)]
    # A vague sense is related to any text, and the prior favours it too. So its mean relatedness
    # to everyday senses is taken off its bonus.
    vagueness = scores[:, len(distinct) :].sum(axis=1) / max(len(everyday), 1)
    # High values are compressed, so that one pair of synonyms cannot outvote a whole sentence.
    scores = _KNEE * np.arcsinh(scores[:, : len(distinct)] / _KNEE)
    for passage in passages:
        candidates = [each.senses for each in passage]
        sizes, weights = flatten(candidates)[1], _pair_weights(passage)
        rows, indices = np.split(indices, [sizes.sum()])
        is_attested = [base.is_used_before(s, m.following) for m in passage for s in m.senses]
        bonuses = (
            _PRIOR_SHARE * prior * log_odds(candidates, base)
            + _USAGE_BONUS * np.array(is_attested)
            - _EVERYDAY_SHARE * np.repeat(weights.sum(axis=1), sizes) * vagueness[rows]
        )
        yield Objective(sizes, scores[np.ix_(rows, rows)], weights, bonuses)


def _pair_weights(passage: Passage) -> Array:
    """For each term, the rest of its sentence weighs up to 1, and so does the passage."""
    sentences = np.array([each.sentence for each in passage])
    together = sentences[:, None] == sentences
    weights: Array = together / (together.sum(axis=1) + 1) + 1 / (len(passage) + _SHORT_PASSAGE)
    # The repeats of a word would vote for whatever sense they happen to share.
    positions: dict[str, list[int]] = {}
    for position, each in enumerate(passage):
        for term in {sense.term for sense in each.senses}:
            positions.setdefault(term, []).append(position)
    for repeats in positions.values():
        weights[np.ix_(repeats, repeats)] = 0
    return weights
