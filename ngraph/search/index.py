"""An index of texts without scikit-learn, which takes longer to import than most searches."""

from collections.abc import Iterable
from itertools import compress
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np

from ..exceptions import InputError
from ..measures import Neighbors
from ..text.documents import check_documents
from ..utils.arrays import Array
from ..utils.checks import (
    check_choice,
    check_fraction,
    check_integer,
    integer,
    is_ordered_collection,
)
from ..utils.tables import column_values
from .corpus import IndexedGraphs
from .matches import Matches, require_room_for_table
from .spelling import spell

SearchMeasure = Literal["bm25", "cosine"]
SEARCH_MEASURES = get_args(SearchMeasure)
EXCERPT_LENGTH = 200
DUPLICATE_THRESHOLD = 0.8


class TextIndex(NamedTuple):
    """All that a fitted :class:`~ngraph.GraphIndex` holds, which describes the methods."""

    graphs: IndexedGraphs
    strips_accents: bool  # queries must be spelled as the texts were
    reads_signs: bool
    names: list[str] | None
    excerpts: list[str]

    @classmethod
    def build(
        cls, documents: Any, names: Iterable[object] | None, strip_accents: bool, n_jobs: int | None
    ) -> Self:
        texts = check_documents(documents)
        if not texts:
            raise InputError("Cannot index no texts. A generator can be read only once.")
        listed = None if names is None else _read_names(names, len(texts))
        graphs = IndexedGraphs.build([spell(text, strip_accents) for text in texts], n_jobs)
        return cls(graphs, strip_accents, True, listed, [excerpt(text) for text in texts])

    def add(self, documents: Any, names: Iterable[object] | None, n_jobs: int | None) -> Self:
        texts = check_documents(documents)
        if (names is None) != (self.names is None):
            has = "no names" if self.names is None else "names"
            raise InputError(f"The indexed texts have {has}. Give `names` for all texts or none.")
        listed = None if names is None else (self.names or []) + _read_names(names, len(texts))
        if not texts:
            return self
        graphs = self.graphs.followed_by(IndexedGraphs.build(self._spell(texts), n_jobs))
        excerpts = self.excerpts + [excerpt(text) for text in texts]
        return self._replace(graphs=graphs, names=listed, excerpts=excerpts)

    def remove(self, positions: Any) -> Self:
        is_kept = ~_read_positions(positions, len(self.excerpts))
        if not is_kept.any():
            raise InputError("Cannot remove every text. Fit a new index instead.")
        return self._replace(
            graphs=self.graphs.select(is_kept),
            names=self.names and list(compress(self.names, is_kept)),
            excerpts=list(compress(self.excerpts, is_kept)),
        )

    def duplicates(self, threshold: float, n_jobs: int | None) -> Array:
        return self.graphs.duplicates(check_fraction("threshold", threshold), n_jobs)

    def search(
        self,
        queries: str | Iterable[str] | None,
        k: int,
        threshold: float,
        measure: SearchMeasure | None,
        n_jobs: int | None,
    ) -> Neighbors:
        if isinstance(queries, str):
            return Neighbors(*self.match([queries], k, threshold, measure, n_jobs)[1:])
        given = None if queries is None else check_documents(queries)
        width = self._most(k, given)
        require_room_for_table(len(self.excerpts if given is None else given), width)
        return self.match(given, k, threshold, measure, n_jobs).as_table(width)

    def match(
        self,
        queries: list[str] | None,
        k: int,
        threshold: float,
        measure: SearchMeasure | None,
        n_jobs: int | None,
    ) -> Matches:
        """As :meth:`search`, but without padding the lists to one length."""
        if measure is None:
            measure = "cosine" if queries is None else "bm25"
        check_choice("measure", measure, SEARCH_MEASURES)
        options = measure, self._most(k, queries), check_fraction("threshold", threshold), n_jobs
        if queries is None:
            return self.graphs.search_itself(*options)
        return self.graphs.search(self._spell(queries), *options)

    def _spell(self, texts: list[str]) -> list[str]:
        return [spell(text, self.strips_accents, self.reads_signs) for text in texts]

    def _most(self, k: int, queries: list[str] | None) -> int:
        return min(check_integer("k", k, 1), len(self.excerpts) - (queries is None))

    def export_state(self) -> dict[str, Any]:
        """The names are part of the file format."""
        return {
            "names_": self.names,
            "excerpts_": self.excerpts,
            "strips_accents": self.strips_accents,
            "reads_signs": self.reads_signs,
            "vocabulary_": self.graphs.vocabulary,
            "edge_counts": self.graphs.counts,
            "in_opening": self.graphs.in_opening,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        graphs = IndexedGraphs(state["vocabulary_"], state["edge_counts"], state["in_opening"])
        spelling = state["strips_accents"], state.get("reads_signs", False)  # new in version 3
        return cls(graphs, *spelling, state["names_"], state["excerpts_"])


def excerpt(text: str, length: int = EXCERPT_LENGTH) -> str:
    """The start of a text, on one line."""
    line = " ".join(text.lstrip()[: 10 * length].split())
    return line if len(line) <= length else f"{line[: length - 1]}…"


def _read_positions(positions: Any, n_texts: int) -> Array:
    """Whether each text is named. NumPy would take the -1 of a failed search for the last text."""
    is_many = isinstance(positions, Iterable) and not isinstance(positions, str)
    listed = column_values(positions) if is_many else [positions]
    if len(listed) == n_texts and all(isinstance(each, bool | np.bool_) for each in listed):
        return np.array(listed)
    rule = integer(0, n_texts - 1)
    for position in listed:
        rule.check("positions", position, "each, or a True or False for every text")
    return np.isin(np.arange(n_texts), listed)


def _read_names(names: Iterable[object], n_texts: int) -> list[str]:
    listed = column_values(names) if is_ordered_collection(names) else []
    if len(listed) != n_texts:
        raise InputError(f"`names` must list one name for each of the {n_texts:,} texts.")
    return list(map(str, listed))
