"""The published scores (MUDOS-NG): similarity to what the documents have in common.

References
----------
G. Giannakopoulos (2010). N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
Video Analysis and Adaptive Systems. Part I.
"""

import re
from typing import Final

import numpy as np

from .. import ops
from ..graphs import GraphSet, NGramGraph
from ..measures import similarity
from ..ops import reweight
from ..text.analyzers import normalize
from ..utils.arrays import Array, number_as_seen
from ..utils.sparse import column_sums, entry_rows
from .pool import Pool

MEASURE: Final = "normalized_value"


def common_content(documents: GraphSet) -> NGramGraph:
    """The intersection or, if that is empty, the edges that the most documents hold."""
    frequencies = column_sums(documents.matrix)
    mean: NGramGraph = ops.centroid(documents)
    return reweight(mean, (frequencies == frequencies.max(initial=0)).astype(float))


def sentence_scores(pool: Pool, content: NGramGraph) -> Array:
    return similarity(pool.graphs, content, MEASURE)


def chunk_scores(pool: Pool, content: NGramGraph) -> Array:
    """A sentence scores the sum of its chunks' similarities."""
    texts = [normalize(text, content.params) for text in pool.texts]
    ends = re.escape(chunk_ends(texts))
    pattern = re.compile(f"[^{ends}]*[{ends}]|[^{ends}]+" if ends else "(?s).+")
    by_sentence = [pattern.findall(text) for text in texts]
    chunks, indices = number_as_seen(chunk for each in by_sentence for chunk in each)
    scores = similarity(pool.build(chunks), content, MEASURE)[indices]
    owners = np.repeat(np.arange(len(texts)), [len(each) for each in by_sentence])
    return np.bincount(owners, scores, len(texts))


def chunk_ends(texts: list[str]) -> str:
    """The characters after which the next is hardest to predict.

    With the characters ranked by the entropy of what follows them, these are the ones before
    the steepest drop in the upper half.

    Examples
    --------
    >>> chunk_ends(["ab cd ef gh ab ij"])
    ' '
    """
    long_enough = [text for text in texts if len(text) > 1] or [""]
    pairs = GraphSet.from_texts(long_enough, lmin=1, dwin=1, window="nonsymmetric")
    counts = column_sums(pairs.matrix, presence=False)
    followers = reweight(ops.centroid(pairs), counts, presence=True).adjacency()
    if followers.shape[0] < 2:
        return ""
    rows = entry_rows(followers)
    chances = followers.data / followers.sum(axis=1)[rows]
    entropy = np.bincount(rows, -chances * np.log(chances), followers.shape[0])
    ranked = np.argsort(-entropy, kind="stable")[: len(entropy) // 2 + 1]
    characters = pairs.vocabulary.ngrams()
    return "".join(characters[each] for each in ranked[: np.diff(entropy[ranked]).argmin() + 1])
