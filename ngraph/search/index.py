"""An index of texts without scikit-learn, which takes longer to import than most searches."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, Self, get_args

from ..exceptions import InputError
from ..measures import Neighbors
from ..text.documents import check_documents
from ..utils.checks import check_choice, check_fraction, check_integer, is_ordered_collection
from ..utils.tables import column_values
from .corpus import IndexedGraphs
from .matches import Matches, require_room_for_table
from .spelling import spell

SearchMeasure = Literal["bm25", "cosine"]
SEARCH_MEASURES = get_args(SearchMeasure)
EXCERPT_LENGTH = 200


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


def excerpt(text: str) -> str:
    """The start of a text, on one line."""
    line = " ".join(text.lstrip()[: 10 * EXCERPT_LENGTH].split())
    return line if len(line) <= EXCERPT_LENGTH else f"{line[: EXCERPT_LENGTH - 1]}…"


def _read_names(names: Iterable[object], n_texts: int) -> list[str]:
    listed = column_values(names) if is_ordered_collection(names) else []
    if len(listed) != n_texts:
        raise InputError(f"`names` must list one name for each of the {n_texts:,} texts.")
    return list(map(str, listed))
