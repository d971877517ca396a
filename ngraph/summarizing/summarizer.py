"""From documents and settings to a summary: the steps in their order."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, replace
from functools import partial
from typing import Literal

import numpy as np

from .. import ops
from ..exceptions import InputError, SummaryWarning
from ..graphs import NGramGraph, build_quietly
from ..params import GraphArguments, GraphParams, with_init
from ..text.documents import check_documents
from ..text.words import bare_words, count_words
from ..utils.arrays import Array
from ..utils.checks import FRACTION, NONE, check_params, integer, one_of
from ..utils.terminal import warn_user
from .coverage import CoverageScorer
from .mudos import chunk_scores, common_content, sentence_scores
from .pool import Pool
from .query import Synonyms, check_synonyms, expand, relevance
from .result import Summary, SummarySentence
from .selection import Budget, Novelty, Scorer, choose

DEFAULT_WORDS = 100
_DEFAULT_OVERLAP = {"coverage": 0.7, "sentence": 0.4, "chunk": 0.4}
_CONSTRAINTS = {
    "max_words": integer(1) | NONE,
    "max_chars": integer(1) | NONE,
    "scoring": one_of(*_DEFAULT_OVERLAP),
    "redundancy": one_of("removal", "novelty", "none"),
    "max_overlap": FRACTION | NONE,
}


@with_init
class Summarizer(GraphArguments):
    """All of :class:`~ngraph.GraphSummarizer` that needs no scikit-learn, a slow import."""

    max_words: int | None = None
    _: KW_ONLY
    max_chars: int | None = None
    scoring: Literal["coverage", "sentence", "chunk"] = "coverage"
    redundancy: Literal["removal", "novelty", "none"] = "removal"
    max_overlap: float | None = None
    synonyms: Mapping[str, Iterable[str]] | None = None
    language: str = "en"
    lowercase: bool = True
    n_jobs: int | None = None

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
        check_params(self, _CONSTRAINTS)
        build = partial(build_quietly, params=self._graph_params(), n_jobs=self.n_jobs)
        max_overlap = self.max_overlap
        if max_overlap is None:
            max_overlap = _DEFAULT_OVERLAP[self.scoring]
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
        max_words = self.max_words or (np.inf if self.max_chars else DEFAULT_WORDS)
        budget = Budget(costs, np.array([max_words, (self.max_chars or np.inf) + 1], float))
        weights = self._relevance(pool, terms)
        allowed = self._eligible(pool, weights)
        if len(known):
            allowed &= pool.share_in_any(known) <= max_overlap
        _warn_if_none_fits(budget, allowed)

        content = partial(self._content, pool, query, terms, background)
        scorer: Scorer
        if self.scoring == "coverage":
            usual = build(background) if isinstance(background, list) and background else None
            scorer = CoverageScorer(pool, weights, usual, known.graphs if len(known) else None)
        else:
            fixed = (chunk_scores if self.scoring == "chunk" else sentence_scores)(pool, content())
            scorer = lambda chosen: fixed  # noqa: E731
        novelty = None
        if self.redundancy == "novelty":
            novelty = Novelty(pool, content(), known.texts, budget)
        removal = max_overlap if self.redundancy == "removal" else None
        return _assemble(pool, choose(pool, scorer, budget, allowed, removal, novelty))

    def _graph_params(self) -> GraphParams:
        params = GraphParams.of(self)
        if self.scoring == "chunk" and params.analyzer != "char":
            raise InputError('Chunks are about a word long, so they need `analyzer="char"`.')
        if self.scoring == "coverage" and params.analyzer == "char":
            return replace(params, preprocessor=self._bare_words)
        return params

    def _bare_words(self, text: str) -> str:
        if self.preprocessor is not None and not isinstance(text := self.preprocessor(text), str):
            raise InputError(f"`preprocessor` must return a string, got {text!r:.40}.")
        return bare_words(text)

    def _relevance(self, pool: Pool, terms: Synonyms) -> Array:
        if terms:
            # Words are matched at rank 3: in the user's own graphs they may have no edge.
            params = GraphParams(
                lowercase=self.lowercase,
                strip_accents=self.strip_accents,
                preprocessor=self._bare_words,
            )
            weights = relevance(pool.texts, terms, params, self.n_jobs)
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
