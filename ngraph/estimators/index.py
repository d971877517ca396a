"""GraphIndex: searching texts, and finding their near-duplicates."""

from collections.abc import Iterable
from typing import Any, Self

from ..exceptions import InputError
from ..measures import MAX_DENSE_CELLS, Neighbors
from ..search.corpus import SEARCH_MEASURES, Corpus, SearchMeasure
from ..search.graphs import spell
from ..text.documents import check_documents
from ..utils.checks import (
    check_choice,
    check_flag,
    check_fraction,
    check_integer,
    is_ordered_collection,
)
from ..utils.progress import showing_progress
from ..utils.tables import column_values
from .base import Estimator, fit_method

EXCERPT_LENGTH = 200


class GraphIndex(Estimator):
    """Search texts in any language, despite typos, and find their near-duplicates.

    Texts are indexed by the edges between adjacent character 3-grams of their words. Letter case
    and punctuation are ignored.

    Parameters
    ----------
    strip_accents : bool, default=True
        Whether "cafe" finds "café" as well as "café" does.
    n_jobs : int, optional
        Threads; -1 for one per core.
    verbose : bool, default=False
        Show the progress of long work.

    Attributes
    ----------
    n_texts_ : int
    names_ : list of str or None
        As given to :meth:`fit`.
    excerpts_ : list of str
        The first 200 characters of each text, to show with results.

    See Also
    --------
    nearest : The most similar graphs, of any parameters and by any of the classic measures.

    References
    ----------
    Robertson and Zaragoza (2009), "The Probabilistic Relevance Framework: BM25 and Beyond".

    Examples
    --------
    >>> texts = ["The island ferry is late.", "Butter and flour", "the island ferry is late again"]
    >>> index = GraphIndex().fit(texts)
    >>> index.search("buter").indices.tolist()
    [1]
    >>> index.search(["late again", "zebra"], k=2).indices.tolist()
    [[2, 0], [-1, -1]]
    >>> index.search(k=1, threshold=0.8).indices.tolist()
    [[2], [-1], [0]]
    """

    _saved = ("names_", "excerpts_")

    def __init__(
        self, *, strip_accents: bool = True, n_jobs: int | None = None, verbose: bool = False
    ):
        self.strip_accents = strip_accents
        self.n_jobs = n_jobs
        self.verbose = verbose

    @fit_method
    def fit(
        self, X: Iterable[str], y: object = None, *, names: Iterable[object] | None = None
    ) -> Self:
        """Index the texts X.

        Parameters
        ----------
        X : iterable of str
            An empty text keeps its place, and is never found.
        y : ignored
        names : iterable, optional
            One for each text. They are saved with the index, and ``ngraph search`` prints them.

        Returns
        -------
        self
        """
        texts = check_documents(X)
        if not texts:
            raise InputError("Cannot index no texts. A generator can be read only once.")
        self.names_ = None if names is None else _read_names(names, len(texts))
        self.excerpts_ = [excerpt(text) for text in texts]
        self._strips_accents_ = bool(self.strip_accents)  # queries must be spelled as texts were
        self._corpus_ = Corpus.build(self._spell(texts), self.n_jobs)
        return self

    def search(
        self,
        queries: str | Iterable[str] | None = None,
        k: int = 10,
        *,
        threshold: float = 0.0,
        measure: SearchMeasure | None = None,
    ) -> Neighbors:
        """Find the best texts for each query, or each indexed text's nearest others.

        Parameters
        ----------
        queries : str or iterable of str, optional
            By default the indexed texts, and then no text is its own neighbour.
        k : int, default=10
            The most to find for each. Ties go to the earlier text.
        threshold : float, default=0
            The lowest score to return, from 0 to 1. A copy of the query scores 1.
        measure : {"bm25", "cosine"}, optional
            ``bm25`` asks how much of the query a text holds, and is the default with queries.
            ``cosine`` asks how alike the two are as wholes, and is the default without. Its
            near-duplicates score from about 0.8.

        Returns
        -------
        Neighbors
            ``indices`` and ``scores`` of shape (n_queries, k), or narrower if there are fewer texts
            to choose from. Where fewer texts match, a row ends in indices of -1 with scores of 0.
            For a single string, both are flat and hold only its matches.
        """
        self._require_fitted()
        k = min(check_integer("k", k, 1), self.n_texts_ - (queries is None))
        threshold = check_fraction("threshold", threshold)
        if measure is None:
            measure = "cosine" if queries is None else "bm25"
        check_choice("measure", measure, SEARCH_MEASURES)
        if isinstance(queries, str):
            spelled = spell(queries, self._strips_accents_)
            return Neighbors(*self._corpus_.search_one(spelled, measure, k, threshold))
        options = measure, k, threshold, self.n_jobs
        texts = None if queries is None else check_documents(queries)
        if (self.n_texts_ if texts is None else len(texts)) * k > MAX_DENSE_CELLS:
            raise InputError(f"More than {MAX_DENSE_CELLS:,} neighbours in all; lower `k`.")
        with showing_progress(self.verbose):
            if texts is None:
                return self._corpus_.search_itself(*options)
            return self._corpus_.search(self._spell(texts), *options)

    @property
    def n_texts_(self) -> int:
        self._require_fitted()
        return len(self.excerpts_)

    def _spell(self, texts: list[str]) -> list[str]:
        return [spell(text, self._strips_accents_) for text in texts]

    def _check_params(self) -> None:
        check_flag("strip_accents", self.strip_accents)

    def _export_state(self) -> dict[str, Any]:
        corpus = self._corpus_
        return super()._export_state() | {
            "strips_accents": self._strips_accents_,
            "vocabulary_": corpus.vocabulary,
            "edge_counts": corpus.counts,
            "in_opening": corpus.in_opening,
        }

    def _import_state(self, state: dict[str, Any]) -> None:
        super()._import_state(state)
        self._strips_accents_ = state["strips_accents"]
        self._corpus_ = Corpus(state["vocabulary_"], state["edge_counts"], state["in_opening"])


def excerpt(text: str) -> str:
    """The start of a text, on one line."""
    line = " ".join(text.lstrip()[: 10 * EXCERPT_LENGTH].split())
    return line if len(line) <= EXCERPT_LENGTH else f"{line[: EXCERPT_LENGTH - 1]}…"


def _read_names(names: Iterable[object], n_texts: int) -> list[str]:
    listed = column_values(names) if is_ordered_collection(names) else []
    if len(listed) != n_texts:
        raise InputError(f"`names` must list one name for each of the {n_texts:,} texts.")
    return list(map(str, listed))
