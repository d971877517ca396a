"""LinkGraph: articles that are related as far as their links overlap."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, eye_array

from ..exceptions import InputError
from ..ops import inverse_frequency
from ..utils.arrays import Array
from ..utils.sparse import column_sums, entry_rows, with_data
from .columns import LINKS
from .knowledge import KnowledgeBase, Sense, flatten, group_rows, term_key

_QUALIFIER = re.compile(r" \(.*\)$|, .*")


class LinkGraph(KnowledgeBase):
    """Wikipedia-style articles and their links.

    The senses of a term are the articles of that title, with or without a qualifier, the most
    linked first. Relatedness is the overlap of two articles' neighbours, those that they link to
    or are linked from, each weighted by its rarity. It is a cosine taken after subtracting the
    average article, so it is about 0 for a random pair and may be negative.

    Parameters
    ----------
    links : mapping of str to list of str
        Each article's title and the titles that it links to.

    Examples
    --------
    >>> wiki = LinkGraph({
    ...     "Mercury (planet)": ["Sun"], "Venus": ["Sun"], "Mercury (element)": ["Metal"],
    ... })
    >>> [sense.key for sense in wiki.senses("mercury")]
    ['Mercury (element)', 'Mercury (planet)']
    >>> wiki.relatedness("Venus", "Mercury (planet)") > wiki.relatedness("Venus", "Metal")
    True
    """

    def __init__(self, links: Mapping[str, Iterable[str]]):
        grouped = group_rows(links, LINKS)
        targets, sizes = flatten(list(grouped.values()))
        if not targets:
            raise InputError("A link graph needs at least one link.")
        self._titles = sorted({*grouped, *targets})
        self._rows = {title: row for row, title in enumerate(self._titles)}
        ends = np.repeat(self._find(grouped), sizes), self._find(targets)
        arcs = csr_array((np.ones(len(targets)), ends), shape=(len(self._titles),) * 2)
        self._counts = column_sums(arcs).astype(int)
        # An article is its own neighbour, so that a direct link counts as overlap.
        neighbors = csr_array(arcs + arcs.T + eye_array(len(self._titles)))
        rarity = inverse_frequency(column_sums(neighbors), len(self._titles))
        weights, rows = rarity[neighbors.indices], entry_rows(neighbors)
        lengths = np.sqrt(np.bincount(rows, weights**2))
        self._neighbors = with_data(neighbors, weights / np.where(lengths, lengths, 1)[rows])
        average = column_sums(self._neighbors, presence=False) / len(self._titles)
        # (a - average) . (b - average) = a . b - offset[a] - offset[b], and a . b stays sparse.
        self._offsets = self._neighbors @ average - average @ average / 2
        self._articles: dict[str, list[int]] = {}
        for row in np.argsort(-self._counts, kind="stable").tolist():
            key = term_key(self._titles[row])
            for term in dict.fromkeys([key, _QUALIFIER.sub("", key)]):
                self._articles.setdefault(term, []).append(row)

    @classmethod
    def from_table(cls, rows: Iterable[Any]) -> Self:
        """Build a link graph from a table.

        Parameters
        ----------
        rows : iterable of (article, link or list of links), or DataFrame

        Returns
        -------
        LinkGraph
        """
        return cls(group_rows(rows, LINKS))

    def __iter__(self) -> Iterator[str]:
        return iter(self._articles)

    def __repr__(self) -> str:
        return f"<LinkGraph: {len(self._titles):,} articles, {self._counts.sum():,} links>"

    def senses(self, term: str) -> list[Sense]:
        key = term_key(term)
        return [
            Sense(self._titles[row], key, rank=rank, count=int(self._counts[row]))
            for rank, row in enumerate(self._articles.get(key, ()), 1)
        ]

    def article(self, title: str) -> Sense:
        """The one sense that has exactly this title.

        Parameters
        ----------
        title : str

        Returns
        -------
        Sense
        """
        self._find([title])
        return next(sense for sense in self.senses(title) if sense.key == title)

    def sense_relatedness(self, senses: Sequence[Sense]) -> Array:
        rows = self._find(sense.key for sense in senses)
        neighbors, offsets = self._neighbors[rows], self._offsets[rows]
        scores: Array = (neighbors @ neighbors.T).toarray()
        scores -= offsets[:, None] + offsets
        lengths = np.sqrt(np.maximum(1 - 2 * offsets, 1e-9))
        scores /= np.outer(lengths, lengths)
        return np.clip(scores, -1, 1, out=scores)

    def _find(self, titles: Iterable[str]) -> Array:
        try:
            return np.fromiter(map(self._rows.__getitem__, titles), np.int64)
        except KeyError as error:
            raise InputError(f"No article has the title {error}. Try `senses(term)`.") from None
