"""Thesaurus: terms with descriptions of their senses, compared as n-gram graphs."""

import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..exceptions import InputError, ShortTextWarning
from ..graphs import GraphSet
from ..measures import pairwise_similarity
from ..ops import inverse_frequency, reweight
from ..params import GraphParams
from ..utils.arrays import Array
from ..utils.checks import check_choice
from ..utils.groups import add_rows
from ..utils.sparse import column_sums
from ..vocab import Vocabulary
from .knowledge import KnowledgeBase, Sense, flatten, group_rows, term_key
from .symbolic import SymbolicGraph

MEASURE_OF = {"default": "cosine", "published": "normalized_value"}
_DEFAULT_GRAPH = {"dwin": 1, "lowercase": True, "strip_accents": True, "pad": True}
_IDF_SAMPLE = 15_000


class Thesaurus(KnowledgeBase):
    """A mapping from terms to descriptions of their senses, in any language.

    Parameters
    ----------
    entries : mapping of str to str or list of str
        Each term's descriptions, one a sense: a definition or some synonyms. Put the commonest
        sense first. Letter case in terms is ignored.
    **graph
        Parameters of :class:`~ngraph.NGramGraphTransformer` for the senses' graphs, such as
        ``lmin=1`` for Chinese.

    Notes
    -----
    Relatedness has two forms. ``form="published"`` is the ``normalized_value`` of the
    definitions' graphs. ``form="default"`` adds the term to its definition, weights edges by
    their rarity in the thesaurus, and takes the cosine.

    Examples
    --------
    >>> words = Thesaurus({
    ...     "bank": ["a firm that lends money", "the land beside a river"],
    ...     "loan": "money that someone lends",
    ...     "otter": "a swimming mammal",
    ... })
    >>> words.senses("Bank")[1]
    Sense(key='bank#2', definition='the land beside a river')
    >>> words.relatedness("bank", "loan") > words.relatedness("otter", "loan")
    True
    """

    def __init__(self, entries: Mapping[str, str | Iterable[str]], **graph: Any):
        GraphParams.check(**graph)
        self._graph = graph
        merged: dict[str, dict[str, None]] = {}
        for term, descriptions in group_rows(entries, "term, description").items():
            if descriptions and term_key(term):
                tidy = (" ".join(description.split()) for description in descriptions)
                merged.setdefault(term_key(term), {}).update(dict.fromkeys(tidy))
        if not merged:
            raise InputError("A thesaurus needs at least one term with a description.")
        self._entries = {term: list(descriptions) for term, descriptions in merged.items()}

    @classmethod
    def from_table(cls, rows: Any, **graph: Any) -> Self:
        """Build from rows of (term, description), one a sense, or a DataFrame of such columns."""
        return cls(group_rows(rows, "term, description"), **graph)

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __repr__(self) -> str:
        return f"<Thesaurus: {len(self._entries):,} terms>"

    def senses(self, term: str) -> list[Sense]:
        key = term_key(term)
        descriptions = enumerate(self._entries.get(key, ()), 1)
        return [Sense(f"{key}#{rank}", key, text, rank) for rank, text in descriptions]

    def meanings(self, term: str) -> list[Sense]:
        """The term's senses or, if it is unknown, those of its maximal known substrings."""
        return self.senses(term) or SymbolicGraph(self).meanings(term)

    def sense_graphs(self, senses: Sequence[Sense], form: str = "default") -> GraphSet:
        """A graph for each sense, built in one go. None depends on the others asked for."""
        check_choice("form", form, MEASURE_OF)
        if form == "published":
            return _build([sense.definition for sense in senses], self._graph)
        parts, sizes = flatten([self._parts(sense) for sense in senses])
        rows = {part: row for row, part in enumerate(dict.fromkeys(parts))}
        graphs = self._part_graphs(list(rows))
        members = graphs.take(np.fromiter(map(rows.__getitem__, parts), np.int64, len(parts)))
        summed = add_groups(members, sizes, presence=True)
        known, rarity = self._rarity
        # The two arcs of a symmetric edge share its weight.
        return reweight(
            summed, rarity[known.locate(summed.vocabulary)] / summed.vocabulary.arc_counts
        )

    def sense_relatedness(self, senses: Sequence[Sense], form: str = "default") -> Array:
        return pairwise_similarity(self.sense_graphs(senses, form), measure=MEASURE_OF[form])

    def _parts(self, sense: Sense) -> Sequence[Hashable]:
        """The descriptions whose graphs add up to a sense's."""
        return [f"{sense.term} {sense.definition}"]

    def _all_parts(self) -> Sequence[Hashable]:
        senses = (sense for term in sorted(self) for sense in self.senses(term))
        return [part for sense in senses for part in self._parts(sense)]

    def _part_graphs(self, parts: Sequence[Any]) -> GraphSet:
        return _build(parts, _DEFAULT_GRAPH | self._graph)

    @cached_property
    def _rarity(self) -> tuple[Vocabulary, Array]:
        """Edges and their idf in an even sample; the last value, at -1, is for all other edges."""
        parts = self._all_parts()
        sample = self._part_graphs(parts[:: len(parts) // _IDF_SAMPLE + 1])
        holders = np.append(column_sums(sample.matrix), 0)
        return sample.vocabulary, inverse_frequency(holders, len(sample))

    # A model file holds a classifier's thesaurus as it holds an estimator without state.
    def get_params(self, deep: bool = False) -> dict[str, Any]:
        return {"entries": self._entries, **self._graph}

    def _export_state(self) -> dict[str, Any]:
        return {}

    def _import_state(self, state: dict[str, Any]) -> None:
        pass


def add_groups(graphs: GraphSet, sizes: Array, *, presence: bool = False) -> GraphSet:
    """The sum of each run of consecutive graphs, or of their 0/1 patterns."""
    if not len(sizes):
        return graphs
    owners = np.repeat(np.arange(len(sizes)), sizes)
    sums = add_rows(graphs.matrix, owners, len(sizes), np.ones(len(owners)), presence=presence)
    return GraphSet(sums, graphs.vocabulary)


def _build(texts: Sequence[Any], graph: dict[str, Any]) -> GraphSet:
    with warnings.catch_warnings():  # positions in a batch of senses would tell the user nothing
        warnings.simplefilter("ignore", ShortTextWarning)
        return GraphSet.from_texts(texts, **graph)
