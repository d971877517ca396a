"""GraphIndex: searching texts, and finding their near-duplicates."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from ..measures import Neighbors
from ..search.index import DUPLICATE_THRESHOLD, SearchMeasure, TextIndex
from ..utils.arrays import Array
from ..utils.checks import FLAG
from ..utils.progress import showing_progress
from .base import Estimator, fit_method


class GraphIndex(Estimator):
    """Search texts in any language, despite typos, and find their near-duplicates.

    Texts are indexed by the edges between adjacent character 3-grams of their words. Letter case
    and punctuation are ignored, but signs count, as in "-5", "$5" and "C++".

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
        As given to :meth:`fit` and :meth:`partial_fit`.
    excerpts_ : list of str
        The first 200 characters of each text, to show with results.

    See Also
    --------
    nearest : The most similar graphs, of any parameters and by any of the published measures.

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
    >>> index.partial_fit(["BUTTER AND FLOUR!"]).duplicates().tolist()
    [0, 1, 0, 1]
    """

    _constraints: ClassVar = {"strip_accents": FLAG}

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
        self._index_ = TextIndex.build(X, names, bool(self.strip_accents), self.n_jobs)
        return self

    def partial_fit(
        self, X: Iterable[str], y: object = None, *, names: Iterable[object] | None = None
    ) -> Self:
        """Add the texts X after the others. Results are as if all had been indexed at once.

        Each call copies the index, so add many texts at a time. After an error it is as before.

        Parameters
        ----------
        X : iterable of str
        y : ignored
        names : iterable, optional
            One for each new text, if the indexed texts have names.

        Returns
        -------
        self
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, names=names)
        with showing_progress(self.verbose):
            self._index_ = self._index_.add(X, names, self.n_jobs)
        return self

    def remove(self, positions: int | Iterable[int] | Iterable[bool]) -> Self:
        """Take texts out. The later ones move up, as if these had never been indexed.

        Parameters
        ----------
        positions : int, iterable of int, or a bool for each text
            From 0. At least one text must stay.

        Returns
        -------
        self
        """
        self._require_fitted()
        self._index_ = self._index_.remove(positions)
        return self

    def duplicates(self, threshold: float = DUPLICATE_THRESHOLD) -> Array:
        """Give each text the number of its group of near-duplicates.

        Two texts are in one group if their cosine reaches the threshold, or if a chain of such
        pairs joins them. No pair is missed, and a group may have any size.

        Parameters
        ----------
        threshold : float, default=0.8
            From 0 to 1. Use 0.9 for texts of a few words.

        Returns
        -------
        ndarray of int, of shape (n_texts,)
            Groups are numbered from 0, in the order of their first texts. A text without a
            near-duplicate is a group of its own, and so is an empty one.
        """
        self._require_fitted()
        with showing_progress(self.verbose):
            return self._index_.duplicates(threshold, self.n_jobs)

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
        with showing_progress(self.verbose):
            return self._index_.search(queries, k, threshold, measure, self.n_jobs)

    @property
    def n_texts_(self) -> int:
        return len(self.excerpts_)

    @property
    def names_(self) -> list[str] | None:
        self._require_fitted()
        return self._index_.names

    @property
    def excerpts_(self) -> list[str]:
        self._require_fitted()
        return self._index_.excerpts

    def _export_state(self) -> dict[str, Any]:
        return self._index_.export_state()

    def _import_state(self, state: dict[str, Any]) -> None:
        self._index_ = TextIndex.from_state(state)
