"""disambiguate_text: the senses of the words in running text, a passage at a time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..utils.arrays import Array, run_offsets
from ..utils.checks import check_choice
from .candidates import require_knowledge
from .disambiguation import check_prior, log_odds
from .knowledge import KnowledgeBase, Sense, check_sense_count, flatten
from .mentions import Mention, check_text, find_mentions
from .sense_search import SEARCHES, Objective, check_combinations

PASSAGE_TERMS = 400
_PASSAGE_SENSES = 5000
_BATCH_SENSES = 2500
# These were chosen on SemEval-2007; docs/semantics.md gives the objective.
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
    method: str = "fast",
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
    knowledge = require_knowledge(knowledge)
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
    """Read each document on its own. Short ones only share the work of comparing senses."""
    check_choice("method", method, SEARCHES)
    prior = check_prior(prior, knowledge)
    documents = [[each for each in document if each.senses] for document in documents]
    passages = [(n, part) for n, document in enumerate(documents) for part in _passages(document)]
    sizes = [flatten([each.senses for each in passage])[1] for _, passage in passages]
    for each in sizes:
        check_sense_count(each.sum())
        if method == "exact":
            check_combinations(each)
    senses: list[list[Sense]] = [[] for _ in documents]
    totals, sweeps = [0.0] * len(documents), [0] * len(documents)
    batches = np.cumsum([each.sum() for each in sizes]) // _BATCH_SENSES
    for start, stop in pairwise(run_offsets(batches)):
        context = _Context([passage for _, passage in passages[start:stop]], knowledge, prior)
        for number, passage in passages[start:stop]:
            objective = context.objective(passage)
            choice, history = SEARCHES[method](objective)
            places = choice - objective.starts[:-1]
            senses[number] += [each.senses[at] for each, at in zip(passage, places, strict=True)]
            totals[number] += history[-1]
            sweeps[number] = max(sweeps[number], len(history) - 1)
    return [
        Reading(list(mentions), chosen, total / max(len(chosen), 1), n_sweeps)
        for mentions, chosen, total, n_sweeps in zip(documents, senses, totals, sweeps, strict=True)
    ]


def _passages(mentions: Sequence[Mention]) -> Iterator[Sequence[Mention]]:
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


class _Context:
    """The relatedness of all the senses in some passages, each worked out once."""

    def __init__(self, passages: list[Sequence[Mention]], knowledge: KnowledgeBase, prior: float):
        self.knowledge, self.prior = knowledge, prior
        senses = dict.fromkeys(s for passage in passages for each in passage for s in each.senses)
        self.rows = {sense: row for row, sense in enumerate(senses)}
        everyday = knowledge.everyday_senses if prior else []
        scores = knowledge.sense_relatedness([*senses, *everyday])[: len(senses)]
        # A vague sense is related to anything, which the prior has already paid it for.
        self.vagueness: Array = scores[:, len(senses) :].sum(axis=1) / max(len(everyday), 1)
        # Flattened past the knee, so that one pair of synonyms cannot outvote a whole sentence.
        self.relatedness: Array = _KNEE * np.arcsinh(scores[:, : len(senses)] / _KNEE)

    def objective(self, passage: Sequence[Mention]) -> Objective:
        candidates = [each.senses for each in passage]
        senses, sizes = flatten(candidates)
        rows = np.array([self.rows[sense] for sense in senses])
        weights = _pair_weights(passage)
        is_attested = [
            self.knowledge.is_used_before(sense, each.following)
            for each in passage
            for sense in each.senses
        ]
        bonuses = (
            _PRIOR_SHARE * self.prior * log_odds(candidates, self.knowledge)
            + _USAGE_BONUS * np.array(is_attested)
            - _EVERYDAY_SHARE * np.repeat(weights.sum(axis=1), sizes) * self.vagueness[rows]
        )
        return Objective(sizes, self.relatedness[np.ix_(rows, rows)], weights, bonuses)


def _pair_weights(passage: Sequence[Mention]) -> Array:
    """For each term, the rest of its sentence weighs up to 1, and so does the passage."""
    sentences = np.array([each.sentence for each in passage])
    together = sentences[:, None] == sentences
    weights: Array = together / (together.sum(axis=1) + 1) + 1 / (len(passage) + _SHORT_PASSAGE)
    # The repeats of a word would vote for whatever sense they happen to share.
    places: dict[str, list[int]] = {}
    for place, each in enumerate(passage):
        for term in {sense.term for sense in each.senses}:
            places.setdefault(term, []).append(place)
    for repeats in places.values():
        weights[np.ix_(repeats, repeats)] = 0
    return weights
