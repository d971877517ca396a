"""The sentences to choose from, with their graphs."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import regex
from scipy.sparse import csr_array

from ..graphs import GraphSet
from ..measures import nearest
from ..ops import unweighted
from ..sentences import split_sentences
from ..utils.arrays import Array, lengths_of, number_as_seen

Build = Callable[[list[str]], GraphSet]

_END_MARK = regex.compile(r"[\p{Sentence_Terminal};…]\W*$")
_MAX_HEADING_CHARS = 50


class Pool:
    """The sentences of some documents, in order.

    ``sources`` and ``positions`` give each one's document, and its number there from 0.
    """

    def __init__(self, documents: list[str], language: str, build: Build):
        by_document = [split_sentences(document, language) for document in documents]
        self.documents, self.build = documents, build
        self.sentences = [sentence for sentences in by_document for sentence in sentences]
        self.texts = [sentence.text for sentence in self.sentences]
        self.sources = np.repeat(np.arange(len(documents)), [len(each) for each in by_document])
        self.positions = np.arange(len(self)) - self.sources.searchsorted(self.sources)
        self.lengths = lengths_of(self.texts)
        self.text_ids = number_as_seen(self.texts)[1]  # equal for copies, even without an edge

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def graphs(self) -> GraphSet:
        return self.build(self.texts)

    @cached_property
    def presence(self) -> GraphSet:
        return unweighted(self.graphs)

    @cached_property
    def _sentences_by_edge(self) -> csr_array:
        return self.presence.matrix.T.tocsr()

    def headings(self) -> Array:
        """Short lines without an end mark before more text, unless such lines are the rule."""
        is_bare = np.array([not _END_MARK.search(text[-8:]) for text in self.texts])
        has_next = np.append(self.positions[1:] > 0, False)
        is_heading: Array = is_bare & has_next & (self.lengths <= _MAX_HEADING_CHARS)
        return is_heading if is_heading.sum() <= (~is_bare).sum() else np.zeros_like(is_heading)

    def edges_of(self, sentence: int) -> Array:
        matrix = self.graphs.matrix
        return matrix.indices[matrix.indptr[sentence] : matrix.indptr[sentence + 1]]

    def totals(self, edges: Array, amounts: Array) -> Array:
        """For each sentence, the sum of the amounts of those of these edges that it holds."""
        return amounts @ self._sentences_by_edge[edges]

    def share_in_sentence(self, sentence: int) -> Array:
        """The share of each sentence's arcs that lie in this one."""
        edges = self.edges_of(sentence)
        common = self.totals(edges, self.graphs.vocabulary.arc_counts[edges])
        return common / np.maximum(self.graphs.sizes.sum(axis=1), 1)

    def share_in_any(self, other: "Pool") -> Array:
        """The greatest share of each sentence's arcs that lie in one sentence of another pool."""
        shares = nearest(self.presence, other.presence, "precision").scores[:, 0]
        known = set(other.texts)
        return np.where([text in known for text in self.texts], 1.0, shares)
