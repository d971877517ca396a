"""From documents and settings to a summary: the steps in their order."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from .. import ops
from ..exceptions import InputError, SummaryWarning
from ..extraction.corpus import build_matrix
from ..graphs import GraphSet, NGramGraph
from ..params import Analyzer, GraphParams, Preprocessor, Window
from ..text.documents import check_documents
from ..text.words import bare_words, count_words
from ..utils.arrays import Array
from ..utils.checks import check_choice, check_fraction, check_integer
from ..utils.terminal import warn_user
from .coverage import CoverageScorer
from .mudos import chunk_scores, common_content, sentence_scores
from .pool import Pool
from .query import Synonyms, check_synonyms, expand, relevance
from .result import Summary, SummarySentence
from .selection import Budget, Novelty, SentenceScorer, choose

DEFAULT_WORDS = 100
_DEFAULT_OVERLAP = {"coverage": 0.7, "sentence": 0.4, "chunk": 0.4}


class Summarizer:
    """All of :class:`~ngraph.GraphSummarizer` that needs no scikit-learn, a slow import."""

    def __init__(
        self,
        max_words: int | None = None,
        *,
        max_chars: int | None = None,
        scoring: Literal["coverage", "sentence", "chunk"] = "coverage",
        redundancy: Literal["removal", "novelty", "none"] = "removal",
        max_overlap: float | None = None,
        synonyms: Mapping[str, Iterable[str]] | None = None,
        language: str = "en",
        lmin: int = 3,
        lmax: int | None = None,
        dwin: int = 3,
        window: Window = "symmetric",
        analyzer: Analyzer = "char",
        lowercase: bool = True,
        strip_accents: bool = False,
        preprocessor: Preprocessor = None,
        pad: bool = False,
        n_jobs: int | None = None,
    ):
        self.max_words = max_words
        self.max_chars = max_chars
        self.scoring = scoring
        self.redundancy = redundancy
        self.max_overlap = max_overlap
        self.synonyms = synonyms
        self.language = language
        self.lmin = lmin
        self.lmax = lmax
        self.dwin = dwin
        self.window = window
        self.analyzer = analyzer
        self.lowercase = lowercase
        self.strip_accents = strip_accents
        self.preprocessor = preprocessor
        self.pad = pad
        self.n_jobs = n_jobs

    def summarize(
        self,
        documents: Iterable[str],
        query: str | None = None,
        *,
        background: Iterable[str] | NGramGraph | None = None,
        seen: Iterable[str] | None = None,
    ) -> Summary:
        """Choose the sentences.

        Parameters
        ----------
        documents : iterable of str
            Texts on one subject; ``[text]`` for one.
        query : str, optional
            What the summary should be about.
        background : iterable of str, optional
            Texts on other subjects: what is usual in them does not count as content. The
            published scorings also take the background as an ``NGramGraph``.
        seen : iterable of str, optional
            What the reader has read already. Sentences that repeat it are skipped.

        Returns
        -------
        Summary
            With ``text``, ``n_words`` and ``sentences``. Each sentence has its ``text``, the
            number of its ``document``, its ``start`` and ``end`` there, and the ``rank`` at
            which it was chosen.
        """
        build = partial(self._build, params=self._graph_params())
        limits, max_overlap = self._limits(), self._max_overlap()
        if not isinstance(query, str | None):
            raise InputError(f"`query` must be one string, got {query!r:.40}.")
        terms = expand(query or "", check_synonyms(self.synonyms))
        pool = Pool(check_documents(documents), self.language, build)
        known = Pool(_optional_texts("seen", seen), self.language, build)
        if not isinstance(background, NGramGraph):
            background = _optional_texts("background", background)
        elif self.scoring == "coverage":
            raise InputError('With `scoring="coverage"`, give `background` as texts, not a graph.')
        if not len(pool):
            return Summary()

        # Every sentence pays for a space after it, and the limit allows for the last one's.
        costs = np.column_stack([[count_words(text) for text in pool.texts], pool.lengths + 1])
        budget = Budget(costs, limits + np.array([0, 1]))
        weights = self._relevance(pool, terms)
        allowed = self._eligible(pool, weights)
        if len(known):
            allowed &= pool.share_in_any(known) <= max_overlap
        _warn_if_none_fits(budget, allowed)

        content = partial(self._content, pool, query, terms, background)
        scorer: SentenceScorer
        if self.scoring == "coverage":
            usual = build(background) if isinstance(background, list) and background else None
            scorer = CoverageScorer(pool, weights, usual, known.graphs if len(known) else None)
        else:
            scorer = (chunk_scores if self.scoring == "chunk" else sentence_scores)(pool, content())
        novelty = None
        if self.redundancy == "novelty":
            novelty = Novelty(pool, content(), known.texts, budget)
        removal = max_overlap if self.redundancy == "removal" else None
        return _assemble(pool, choose(pool, scorer, budget, allowed, removal, novelty))

    def _graph_params(self) -> GraphParams:
        params = GraphParams.of(self)
        check_choice("scoring", self.scoring, _DEFAULT_OVERLAP)
        check_choice("redundancy", self.redundancy, ("removal", "novelty", "none"))
        if self.scoring == "chunk" and params.analyzer != "char":
            raise InputError('Chunks are about a word long, so they need `analyzer="char"`.')
        if self.scoring == "coverage" and params.analyzer == "char":
            return replace(params, preprocessor=self._bare_words)
        return params

    def _bare_words(self, text: str) -> str:
        if self.preprocessor is not None and not isinstance(text := self.preprocessor(text), str):
            raise InputError(f"`preprocessor` must return a string, got {text!r:.40}.")
        return bare_words(text)

    def _limits(self) -> Array:
        limits = {"max_words": self.max_words, "max_chars": self.max_chars}
        if self.max_words is None and self.max_chars is None:
            limits["max_words"] = DEFAULT_WORDS
        return np.array(
            [np.inf if n is None else check_integer(name, n, 1) for name, n in limits.items()],
            float,
        )

    def _max_overlap(self) -> float:
        if self.max_overlap is None:
            return _DEFAULT_OVERLAP[self.scoring]
        return check_fraction("max_overlap", self.max_overlap)

    def _build(self, texts: list[str], params: GraphParams) -> GraphSet:
        # A sentence or a chunk is often too short for an edge.
        return GraphSet(*build_matrix(texts, params, np.float64, self.n_jobs, warn=False))

    def _relevance(self, pool: Pool, terms: Synonyms) -> Array:
        if terms:
            # Words are matched at rank 3: in the user's own graphs they may have no edge.
            params = GraphParams(
                lowercase=self.lowercase,
                strip_accents=self.strip_accents,
                preprocessor=self._bare_words,
            )
            weights = relevance(pool.texts, terms, partial(self._build, params=params))
            if weights.any():
                return weights
            warn_user(
                "No sentence matches the query, so the summary is a general one. "
                "Try other words, or `synonyms`.",
                SummaryWarning,
            )
        return np.ones(len(pool))

    def _eligible(self, pool: Pool, weights: Array) -> Array:
        if self.scoring != "coverage":
            return np.ones(len(pool), bool)
        # A heading tells what matters, but would only fill the last few words of a summary.
        is_relevant: Array = weights > 0
        sentences: Array = is_relevant & ~pool.headings()
        return sentences if sentences.any() else is_relevant

    def _content(
        self, pool: Pool, query: str | None, terms: Synonyms, background: list[str] | NGramGraph
    ) -> NGramGraph:
        """MUDOS-NG's content: what is common, less the background, merged with the query."""
        content = common_content(pool.build(pool.documents))
        if isinstance(background, NGramGraph):
            content = ops.delta(content, background)
        elif background:
            content = ops.delta(content, common_content(pool.build(background)))
        if terms:
            phrases = [query, *(synonym for others in terms.values() for synonym in others)]
            # The spaces around a word give even a short one edges.
            content = ops.union(content, ops.centroid(pool.build([f" {p} " for p in phrases])))
        return content


def _optional_texts(name: str, texts: Iterable[str] | None) -> list[str]:
    try:
        return [] if texts is None else check_documents(texts)
    except InputError as error:
        raise InputError(f"`{name}`: {error}") from None


def _warn_if_none_fits(budget: Budget, allowed: Array) -> None:
    if allowed.any() and not budget.fitting([])[allowed].any():
        words, characters = min(budget.costs[allowed].tolist())
        warn_user(
            f"No sentence fits, so the summary is empty: the shortest has {words:,} words and "
            f"{characters - 1:,} characters. Raise `max_words` or `max_chars`.",
            SummaryWarning,
        )


def _assemble(pool: Pool, chosen: list[int]) -> Summary:
    sentences = []
    for row, rank in sorted((row, rank) for rank, row in enumerate(chosen, 1)):
        text, start, end = pool.sentences[row]
        sentences.append(SummarySentence(text, int(pool.sources[row]), start, end, rank))
    return Summary(tuple(sentences))
