"""Thesaurus: terms with descriptions of their senses, compared as n-gram graphs."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self, Unpack

import numpy as np
from scipy.sparse import csr_array

from ..exceptions import InputError
from ..graphs import GraphSet, build_quietly
from ..measures import pairwise_similarity
from ..ops import reweight
from ..overlap.formulas import Measure
from ..params import GraphOptions, GraphParams, MeasureName
from ..rarity import Rarity
from ..utils.arrays import Array, number_as_seen
from ..utils.checks import check_choice
from ..utils.groups import add_rows
from ..utils.sparse import entry_rows, with_data
from .columns import DEFINITIONS
from .knowledge import Form, KnowledgeBase, Sense, flatten, group_rows, term_key
from .symbolic import SymbolicGraph

MEASURE_OF: dict[str, MeasureName] = {"default": "cosine", "published": "normalized_value"}
_DEFAULT_GRAPH = {"dwin": 1, "lowercase": True, "strip_accents": True, "pad": True}
_IDF_SAMPLE = 15_000


class Lexicon(KnowledgeBase):
    """A knowledge base whose senses are described in words, and compared as n-gram graphs.

    In the default form a sense's graph is the sum of the graphs of its *parts*. A model file
    holds a subclass as the constructor arguments that its ``_saved_arguments()`` returns.
    """

    _definition_params = GraphParams()

    def meanings(self, term: str) -> list[Sense]:
        """The term's senses or, if it is unknown, those of its maximal known substrings.

        Parameters
        ----------
        term : str

        Returns
        -------
        list of Sense
        """
        return self.senses(term) or SymbolicGraph(self).meanings(term)

    def sense_graphs(self, senses: Sequence[Sense], form: Form | str = "default") -> GraphSet:
        """A graph for each sense, built in one go. None depends on the others asked for.

        Parameters
        ----------
        senses : sequence of Sense
        form : {"default", "published"}, default="default"
            See :class:`Thesaurus`.

        Returns
        -------
        GraphSet
        """
        check_choice("form", form, MEASURE_OF)
        if form == "published":
            return build_quietly([sense.definition for sense in senses], self._definition_params)
        parts, sizes = flatten([self._parts(sense) for sense in senses])
        distinct, indices = number_as_seen(parts)
        summed = add_groups(self._part_graphs(distinct).take(indices), sizes, presence=True)
        # The two arcs of a symmetric edge share its weight.
        return reweight(summed, self._rarity.of(summed.vocabulary) / summed.vocabulary.arc_counts)

    def sense_relatedness(self, senses: Sequence[Sense], form: Form = "default") -> Array:
        """The similarity of the graphs of every pair of senses.

        Parameters
        ----------
        senses : sequence of Sense
        form : {"default", "published"}, default="default"
            See :class:`Thesaurus`.

        Returns
        -------
        ndarray of shape (n_senses, n_senses)
        """
        return pairwise_similarity(self.sense_graphs(senses, form), measure=MEASURE_OF[form])

    def _sense_vectors(self, senses: Sequence[Sense]) -> csr_array | None:
        if type(self).sense_relatedness is not Lexicon.sense_relatedness:
            return None  # a subclass with a relatedness of its own
        graphs = self.sense_graphs(senses)
        matrix, vocabulary = graphs.matrix, graphs.vocabulary
        cosine = Measure(MEASURE_OF["default"], graphs.params)
        squares = cosine.magnitudes(graphs)  # each rank's part of a vector is scaled on its own
        factors = np.divide(
            cosine.rank_weights, sum(cosine.rank_weights) * np.where(squares, squares, 1)
        )
        scales = factors[entry_rows(matrix), vocabulary.rank_indices(matrix.indices)]
        scales *= vocabulary.arc_counts[matrix.indices]
        return with_data(matrix, matrix.data * np.sqrt(scales, out=scales))

    @cached_property
    def _rarity(self) -> Rarity:
        """The idf of edges in an even sample of the parts."""
        parts = self._all_parts()
        return Rarity.learn(self._part_graphs(parts[:: len(parts) // _IDF_SAMPLE + 1]))

    @abstractmethod
    def _parts(self, sense: Sense) -> list[str]: ...
    @abstractmethod
    def _all_parts(self) -> list[str]: ...
    @abstractmethod
    def _part_graphs(self, parts: list[str]) -> GraphSet: ...


class Thesaurus(Lexicon):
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

    References
    ----------
    G. Giannakopoulos (2010). N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems (Part I).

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

    def __init__(self, entries: Mapping[str, str | Iterable[str]], **graph: Unpack[GraphOptions]):
        self._graph, self._definition_params = dict(graph), GraphParams.check(**graph)
        merged: dict[str, dict[str, None]] = {}
        for term, descriptions in group_rows(entries, DEFINITIONS).items():
            if descriptions and term_key(term):
                tidy = (" ".join(description.split()) for description in descriptions)
                merged.setdefault(term_key(term), {}).update(dict.fromkeys(tidy))
        if not merged:
            raise InputError("A thesaurus needs at least one term with a description.")
        self._entries = {term: list(descriptions) for term, descriptions in merged.items()}

    @classmethod
    def from_table(cls, rows: Iterable[Any], **graph: Unpack[GraphOptions]) -> Self:
        """Build a thesaurus from a table with a row for each sense.

        Parameters
        ----------
        rows : iterable of (term, description), or DataFrame
        **graph
            As for the constructor.

        Returns
        -------
        Thesaurus
        """
        return cls(group_rows(rows, DEFINITIONS), **graph)

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __repr__(self) -> str:
        return f"<Thesaurus: {len(self._entries):,} terms>"

    def senses(self, term: str) -> list[Sense]:
        key = term_key(term)
        descriptions = enumerate(self._entries.get(key, ()), 1)
        return [Sense(f"{key}#{rank}", key, text, rank) for rank, text in descriptions]

    def _parts(self, sense: Sense) -> list[str]:
        return [f"{sense.term} {sense.definition}"]

    def _all_parts(self) -> list[str]:
        return [part for term in sorted(self) for s in self.senses(term) for part in self._parts(s)]

    def _part_graphs(self, parts: list[str]) -> GraphSet:
        return build_quietly(parts, GraphParams.check(**_DEFAULT_GRAPH | self._graph))

    def _saved_arguments(self) -> dict[str, Any]:
        return {"entries": self._entries, **self._graph}


def add_groups(graphs: GraphSet, sizes: Array, *, presence: bool = False) -> GraphSet:
    """The sum of each run of consecutive graphs, or of their 0/1 patterns."""
    if not len(sizes):
        return graphs
    owners = np.repeat(np.arange(len(sizes)), sizes)
    sums = add_rows(graphs.matrix, owners, len(sizes), np.ones(len(owners)), presence=presence)
    return GraphSet(sums, graphs.vocabulary)
