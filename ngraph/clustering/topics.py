"""find_topics: from texts without labels to named groups, their typical texts and a map."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils import check_random_state

from ..exceptions import InputError
from ..extraction.corpus import build_matrix, project_matrix
from ..text.documents import check_documents
from ..utils.arrays import Array, bounded_slices, lengths_of
from ..utils.checks import check_integer, check_verbose
from ..utils.parallel import iter_parallel
from ..utils.progress import progress, showing_progress
from ..utils.sparse import row_sums
from ..utils.terminal import printable
from ..vocab import Vocabulary
from .layout import MAX_POINTS, lay_out
from .model import MAX_CLUSTERS, ClusterGraphs, draw_sample
from .naming import name_groups
from .similarity import MAX_LENGTH, PARAMS, Weighting, topic_words

MAX_DEFAULT_TOPICS = 20

_BATCH_CHARACTERS = 1 << 19


class _Sample(NamedTuple):
    positions: Array
    rows: csr_array
    scores: Array


@dataclass(frozen=True, eq=False, repr=False)
class Topics:
    """The topics of some texts, numbered from 0 with the largest first. Prints as a list of them.

    Attributes
    ----------
    labels : ndarray of shape (n_texts,)
        Each text's topic, or -1 if it is blank or has nothing in common with the others.
    typicality : ndarray of shape (n_texts,)
        From 0 to 1: the cosine of each text with the mean of its topic's other texts. Outliers
        have the lowest.
    phrases : list of list of str
        For each topic, the phrases that tell it from the others, as they stand in its texts.
    sizes : ndarray of shape (n_topics,)
    typical : ndarray of shape (n_topics,)
        The position of each topic's most typical text.
    """

    labels: Array
    typicality: Array
    phrases: list[list[str]]
    sizes: Array
    typical: Array
    _sample: _Sample

    @property
    def names(self) -> list[str]:
        """Each topic's first three phrases, in one string."""
        return [", ".join(each[:3]) for each in self.phrases]

    def map(self) -> tuple[Array, Array]:
        """Place up to 2,000 of the texts in the plane, like ones together. It takes some seconds.

        Returns
        -------
        positions : ndarray of shape (n_shown,)
            Which texts are placed.
        points : ndarray of shape (n_shown, 2)
            Only nearness has a meaning, not the axes nor the long distances.
        """
        positions, rows, scores = self._sample
        shown = np.sort(np.random.default_rng(0).permutation(len(positions))[:MAX_POINTS])
        return positions[shown], lay_out(rows[shown], scores[shown])

    def __len__(self) -> int:
        return len(self.sizes)

    def __repr__(self) -> str:
        width = len(f"{self.sizes[0]:,}")
        return "\n".join(
            f"{topic:2}  {size:{width},} texts  {printable(', '.join(phrases))}"
            for topic, (size, phrases) in enumerate(zip(self.sizes, self.phrases, strict=True))
        )


def find_topics(
    texts: Iterable[str],
    n_topics: int | None = None,
    *,
    n_phrases: int = 5,
    random_state: int | np.random.RandomState | None = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Topics:
    """Group texts by topic, in any language, and name each group.

    The topics are learned from a sample of 3,000 texts, and then every text is assigned. Of a
    longer text, the first 10,000 characters are read.

    Parameters
    ----------
    texts : iterable of str
    n_topics : int, optional
        At most 2,000. By default it grows with the texts, from 2 to 20. There are fewer if the
        texts are too alike to fill them all.
    n_phrases : int, default=5
        The most for each topic.
    random_state : int, RandomState or None, default=0
    n_jobs : int, optional
        Threads for building graphs; -1 for one per core.
    verbose : bool, default=False
        Show progress.

    Returns
    -------
    Topics

    See Also
    --------
    CentroidGraphClustering : The same method on any graphs, as a model that assigns new texts.
    ngraph.plot.draw_topics : A map of the texts.

    Examples
    --------
    >>> find_topics(["the ferry is late", "butter and flour", "a late ferry", "flour, then butter"])
     0  2 texts  ferry, late
     1  2 texts  butter, flour
    """
    given = check_documents(texts)
    filled = np.flatnonzero([bool(text) and not text.isspace() for text in given])
    if len(filled) < 2:
        raise InputError(f"Topics need at least two texts that are not blank, got {len(filled)}.")
    if n_topics is None:
        n_topics = min(max(round(math.sqrt(len(filled) / 6)), 2), MAX_DEFAULT_TOPICS)
    most = min(len(filled), MAX_CLUSTERS)
    n_topics = check_integer("n_topics", n_topics, 1, most, f"with {len(filled):,} texts")
    n_phrases, rng = check_integer("n_phrases", n_phrases, 1), check_random_state(random_state)

    with showing_progress(check_verbose(verbose)):
        chosen = draw_sample(filled, n_topics, rng)
        model, vocabulary, sample = _learn(given, chosen, n_topics, rng, n_jobs)
        labels, cosines, known_shares = _assign(given, model, vocabulary, n_jobs)
    cosines[chosen] = _without_own_part(cosines[chosen], labels[chosen])
    typicality = (cosines * known_shares).clip(0, 1)

    sizes = np.bincount(labels + 1)[1:]
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    numbers = np.full(n_topics + 1, -1)  # the last is read by -1
    numbers[order] = np.arange(len(order))
    labels = numbers[labels]
    named = sample.positions
    phrases = name_groups([given[each] for each in named], labels[named], len(order), n_phrases)
    by_typicality = np.argsort(-typicality, kind="stable")
    typical = by_typicality[np.unique(labels[by_typicality], return_index=True)[1][-len(order) :]]
    return Topics(labels, typicality, phrases, sizes[order], typical, sample)


def _learn(
    texts: list[str], chosen: Array, n_topics: int, rng: np.random.RandomState, n_jobs: int | None
) -> tuple[ClusterGraphs, Vocabulary, _Sample]:
    """The model, the edges that it uses, and the chosen texts that have any of those."""
    words = [topic_words(texts[position]) for position in chosen]
    matrix, vocabulary = build_matrix(words, PARAMS, np.float32, n_jobs, warn=False)
    if not matrix.nnz:
        raise InputError("These texts are too short to have topics.")
    model, _ = ClusterGraphs.learn(matrix, n_topics, rng)
    rows, used = model.weigh(matrix), model.weigh.used
    is_filled = np.diff(rows.indptr) > 0
    sample = _Sample(chosen[is_filled], rows[is_filled], model.scores(rows)[is_filled])
    narrow = model._replace(weigh=Weighting(model.weigh.edge_weights[used]))
    return narrow, vocabulary.select(used), sample


def _assign(
    texts: list[str], model: ClusterGraphs, vocabulary: Vocabulary, n_jobs: int | None
) -> tuple[Array, Array, Array]:
    """Each text's cluster, its cosine with that centroid on the model's edges, and a factor.

    The factor lowers the cosine for the text's other edges, which count as the rarest do.
    Graphs are built a batch at a time, so that memory does not grow with them.
    """
    centroids, rarest = model.centroids.toarray(), model.weigh.edge_weights.max()

    def assign(batch: slice) -> tuple[Array, Array, Array]:
        words = list(map(topic_words, texts[batch]))
        matrix, left_out = project_matrix(words, vocabulary, np.float32, 1, warn=False)
        rows, lengths = model.weigh.with_lengths(matrix)
        labels = model.assign(rows)
        terms = rows.data * centroids[rows.indices, labels.repeat(np.diff(rows.indptr))]
        whole_lengths = np.hypot(lengths, rarest * np.sqrt(left_out[:, 0, 0]))
        shares = lengths / np.where(whole_lengths > 0, whole_lengths, 1)
        return labels, row_sums(rows, terms).astype(float), shares

    costs = np.minimum(lengths_of(texts), MAX_LENGTH) + centroids.shape[1]
    parts = []
    with progress("Assigning", len(texts)) as advance:
        batches = bounded_slices(costs, _BATCH_CHARACTERS)
        for part in iter_parallel(assign, batches, n_jobs, shares_memory=True):
            parts.append(part)
            advance(len(part[0]))
    labels, cosines, shares = map(np.concatenate, zip(*parts, strict=True))
    return labels, cosines, shares


def _without_own_part(cosines: Array, labels: Array) -> Array:
    """For all the texts that made the centroids: each one's cosine with the sum of the others.

    Otherwise a text that is alone in its topic would be the most typical of all.
    """
    lengths = np.bincount(labels + 1, cosines)[labels + 1]  # of each cluster's sum
    products = lengths * cosines
    squared_lengths = lengths**2 - 2 * products + 1  # at least 1, or else there is no other text
    return np.maximum(products - 1, 0) / np.sqrt(np.maximum(squared_lengths, 1))
