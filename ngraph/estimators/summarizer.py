"""GraphSummarizer: a few whole sentences that stand for one document or many."""

from ..summarizing.summarizer import Summarizer
from .base import Stateless


class GraphSummarizer(Summarizer, Stateless):
    """Summarise one document or many, in any language, by choosing whole sentences.

    It needs no fitting.

    Parameters
    ----------
    max_words : int, optional
        Never exceeded; 100 if neither limit is given. Words are what spaces separate. A Chinese
        or Japanese character counts as one, and so do five characters of Thai and its kin.
    max_chars : int, optional
        Never exceeded, counting the spaces between sentences.
    scoring : {"coverage", "sentence", "chunk"}, default="coverage"
        ``coverage`` takes the sentence that adds the most shared content for its length. The
        other two are MUDOS-NG as published: the similarity to the documents' common content, of
        the whole sentence or summed over its chunks.
    redundancy : {"removal", "novelty", "none"}, default="removal"
        ``removal`` drops the sentences that overlap a chosen one. ``novelty`` weighs a sentence's
        score against its similarity to the summary so far.
    max_overlap : float, optional
        A sentence repeats a chosen or a seen one if more than this share of its arcs lie in it.
        By default 0.7 for ``coverage``, and otherwise the published 0.4.
    synonyms : mapping of str to list of str, optional
        Expands the words and phrases of a query.
    language : str, default="en"
        An ISO 639 code, used only to tell where sentences end. Any script works under any code.
    lmin, lmax, dwin, window, analyzer, lowercase, strip_accents, preprocessor, pad, n_jobs
        As in :class:`~ngraph.NGramGraphTransformer`, but ``lowercase`` is on by default.

    References
    ----------
    Giannakopoulos, G. (2010). N-gram Graphs: A generic machine learning tool in the arsenal of
    NLP, Video Analysis and Adaptive Systems (Part I).

    Examples
    --------
    >>> reports = [
    ...     "Gulls circled the quay. The storm closed the harbour on Monday.",
    ...     "A storm closed the harbour. Ferries run again on Friday.",
    ... ]
    >>> summary = GraphSummarizer(max_words=6).summarize(reports)
    >>> summary.text
    'A storm closed the harbour.'
    >>> summary.sentences[0].document
    1
    >>> GraphSummarizer(max_words=6).summarize(reports, query="ferries").text
    'Ferries run again on Friday.'
    """

    def _check_params(self) -> None:
        self.summarize([""])
