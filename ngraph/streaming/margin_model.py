"""A whole pipeline that learns by margin, as a value that can be merged and given more texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ..classification.calibration import Earlier
from ..classification.counts import ClassCounts
from ..classification.edge_weights import edge_factors, weigh_graphs
from ..classification.examples import Examples
from ..classification.interface import Context
from ..classification.labels import Targets
from ..classification.margin import MarginGraphs
from ..classification.merging import add_texts, as_part, frequencies_of
from ..estimators.transformer import NGramGraphTransformer
from ..exceptions import InputError
from ..extraction.chunks import Corpus
from ..extraction.corpus import build_matrix, join_kinds
from ..extraction.hashing import hashed_matrix
from ..kernels.ngrams import renumber
from ..utils.arrays import Array, offsets_of
from ..utils.parallel import run_parallel, split_for_threads
from ..utils.sparse import column_sums, make_csr
from ..vocab import Vocabulary
from .pipelines import Steps

# New texts calibrate a model only if their classes hold this share of all its texts.
_LEAST_COVERED = 0.75


class Batch(NamedTuple):
    """Labelled graphs on the columns that they use, so that their cost follows their own size."""

    matrix: csr_array
    columns: Array  # where its columns stand among the hashed ones, or in its vocabularies
    vocabularies: list[Vocabulary]  # none if hashed
    targets: csr_array
    weights: Array

    @classmethod
    def of(cls, steps: Steps, texts: list[Any], targets: csr_array, weights: Array) -> "Batch":
        kinds, n_features = steps.graphs._parts(), steps.graphs.n_features
        dtype, n_jobs = steps.graphs.dtype, steps.graphs.n_jobs
        corpus = Corpus.read(texts, kinds[0])
        if n_features is None:
            built = [build_matrix(corpus, each, dtype, n_jobs, each is kinds[0]) for each in kinds]
            matrix = join_kinds([own for own, _ in built], is_hashed=False)
            return cls(matrix, np.arange(matrix.shape[1]), [v for _, v in built], targets, weights)
        hashed = [hashed_matrix(corpus, x, n_features, dtype, n_jobs, x is kinds[0]) for x in kinds]
        matrix = join_kinds(hashed, is_hashed=True)
        is_used = column_sums(matrix, n_jobs=n_jobs) > 0
        indices = matrix.indices.astype(np.int32, copy=False)
        numbers = is_used.cumsum(dtype=np.uint32) - np.uint32(1)
        parts = (indices[part].view(np.uint32) for part in split_for_threads(len(indices), n_jobs))
        run_parallel(lambda part: renumber(part, numbers), parts, n_jobs, shares_memory=True)
        matrix = make_csr(matrix.data, indices, matrix.indptr, int(is_used.sum()))
        return cls(matrix, np.flatnonzero(is_used), [], targets, weights)

    def select(self, rows: Array, weights: Array) -> "Batch":
        return self._replace(matrix=self.matrix[rows], targets=self.targets[rows], weights=weights)


@dataclass(frozen=True)
class MarginModel:
    """No method changes it, so a cluster can repeat any step."""

    pipeline: Pipeline  # not fitted
    counts: ClassCounts
    vocabularies: list[Vocabulary]  # of each kind of graph; none if hashed

    @classmethod
    def of(cls, model: Pipeline) -> Self:
        """From a fitted pipeline."""
        steps = Steps.of(model)
        counts = replace(steps.classifier._current_counts(), vocabulary=None)
        parts = getattr(steps.graphs, "parts_", [steps.graphs])
        found = cls(clone(model), counts, [x.vocabulary_ for x in parts if x.n_features is None])
        for vocabulary, params in zip(found.vocabularies, steps.graphs._parts(), strict=False):
            vocabulary.params.require_same(params)
        n_columns = steps.graphs.n_features or sum(map(len, found.vocabularies))
        is_rehashed = steps.classifier._hashing_ not in (None, _hashing(steps))
        if is_rehashed or n_columns != found.graphs.shape[1]:
            raise InputError("A step of this pipeline has changed since fit. Call fit again.")
        return found

    @classmethod
    def fit(cls, pipeline: Pipeline, batch: Batch, labels: Targets) -> Self:
        """On a first batch, as ``fit`` would. ``labels`` has the classes of all that will come."""
        steps, matrix, weights = Steps.of(pipeline), batch.matrix, batch.weights
        if not matrix.nnz:
            raise InputError("These texts have no edge at all. Lower `lmin`, or set `pad=True`.")
        if steps.weighter:
            factors = _rarity(column_sums(matrix, weights), weights.sum())
            matrix = weigh_graphs(matrix, factors, steps.weighter.max_count)
        labels = labels._replace(matrix=batch.targets)
        model = MarginGraphs.fit(matrix, labels, weights, steps.classifier, only_edges=True)
        model = model.widen(batch.columns, steps.graphs.n_features or matrix.shape[1])
        counts = ClassCounts(labels.classes, weights @ batch.targets, model, None)
        return cls(pipeline, counts, batch.vocabularies)

    @property
    def graphs(self) -> MarginGraphs:
        assert isinstance(self.counts.model, MarginGraphs)
        return self.counts.model

    def with_graphs(self, graphs: MarginGraphs, **others: Any) -> Self:
        return replace(self, counts=replace(self.counts, model=graphs, **others))

    def without_graphs(self) -> Self:
        """Only the weights of the edges and the intercepts."""
        empty = csr_array(self.graphs.graphs.shape, dtype=np.float32)
        return self.with_graphs(replace(self.graphs, graphs=empty))

    def merge(self, other: Self) -> Self:
        wider, columns = self._with_edges_of(other.vocabularies)
        theirs = other._moved(columns, wider.vocabularies) if other.vocabularies else other
        return replace(wider, counts=wider.counts.merge(theirs.counts))

    def since(self, start: Self) -> Self:
        """What has been added to ``start``, as a part to merge."""
        graphs = as_part(self.graphs, start._with_edges_of(self.vocabularies)[0].graphs)
        return self.with_graphs(graphs, sizes=self.counts.sizes - start.counts.sizes)

    def standing_for(self, n_texts: float, class_sizes: Array) -> Self:
        """With the true counts, if copies of a text were left out. It is scaled as in ``fit``."""
        graphs, ratio = self.graphs, np.float32(n_texts / self.graphs.n_texts)
        frequencies, total_graph = frequencies_of(graphs) * ratio, graphs.total_graph * ratio
        graphs = replace(graphs, n_texts=n_texts, frequencies=frequencies, total_graph=total_graph)
        return self.with_graphs(graphs, sizes=class_sizes)

    def learn(self, batch: Batch, class_sizes: Array, **how: Any) -> Self:
        """See :func:`~ngraph.classification.merging.add_texts`."""
        model, batch = self._aligned(batch)
        texts = batch.columns, model._weighted(batch, batch.weights), batch.targets, batch.weights
        graphs = add_texts(model.graphs, *texts, class_sizes, self.pipeline[-1], **how)
        return model.with_graphs(graphs, sizes=self.counts.sizes + batch.weights @ batch.targets)

    def learn_and_calibrate(self, batch: Batch, class_sizes: Array, earlier: Earlier) -> Self:
        """Some texts are held out for that, and then learned too."""
        model, batch = self._aligned(batch)
        n_jobs, no_numbers = self.pipeline[-1].n_jobs, np.zeros(0, int)
        examples = Examples.arrange(batch.matrix, *batch[3:], no_numbers, True, n_jobs)
        if not examples.n_held_out:
            return model.learn(batch, class_sizes)
        rows, weights = examples.rows[examples.held_out], np.zeros(len(batch.weights))
        weights[examples.rows] = examples.weights * examples.uncapped_ratio
        held_out, weights[rows] = batch.select(rows, weights[rows]), 0
        del examples
        model = model.learn(batch._replace(weights=weights), class_sizes)
        model = model.calibrate(held_out, class_sizes, earlier).learn(held_out, class_sizes)
        return model.with_graphs(
            model.graphs, sizes=self.counts.sizes + batch.weights @ batch.targets
        )

    def calibrate(self, batch: Batch, class_sizes: Array, earlier: Earlier | None) -> Self:
        """On texts that it has not learned, which are weighted to stand for all the classes.

        Without an ``earlier`` calibration they must be a random sample, and may lack classes.
        """
        model, batch = self._aligned(batch)
        graphs, weights, own_sizes = model.graphs, batch.weights, batch.weights @ batch.targets
        is_covered = class_sizes @ (own_sizes > 0) >= _LEAST_COVERED * class_sizes.sum()
        if not batch.matrix.nnz or (earlier and not is_covered):
            return model
        if is_covered and not graphs.multilabel:
            ratios = batch.targets @ (class_sizes / np.where(own_sizes > 0, own_sizes, 1))
            weights = weights * ratios * (weights @ ratios) / (weights @ ratios**2)
        matrix = model._weighted(batch, np.zeros(len(weights)))
        context = Context(self.counts.classes, class_sizes, self.pipeline[-1])
        found = graphs.select(batch.columns).calibrate(
            matrix, batch.targets, weights, context, earlier
        )
        return model.with_graphs(replace(graphs, calibration=found))

    def fitted_pipeline(self) -> Pipeline:
        pipeline = clone(self.pipeline)
        _, transformer, weighter, classifier = steps = Steps.of(pipeline)
        parts, graphs = [transformer], self.graphs.rounded()
        if hasattr(transformer, "_new_parts"):
            parts = transformer.parts_ = transformer._new_parts()
        for part, own in zip(parts, self.vocabularies, strict=False):
            part.vocabulary_ = own
        is_plain = parts[0] is transformer
        vocabulary = self.vocabularies[0] if is_plain and self.vocabularies else None
        if weighter:
            weighter.vocabulary_, weighter.n_features_in_ = vocabulary, graphs.shape[1]
            weighter.weights_ = _rarity(frequencies_of(graphs), graphs.n_texts)
        classifier._hashing_ = _hashing(steps)
        counts = replace(self.counts, model=graphs, vocabulary=None if weighter else vocabulary)
        classifier._set_counts(counts)
        return pipeline

    def _weighted(self, batch: Batch, added: Array) -> csr_array:
        """The classifier's input, once the batch's texts count with the ``added`` weights."""
        if not (weighter := Steps.of(self.pipeline).weighter):
            return batch.matrix
        frequencies = frequencies_of(self.graphs)[batch.columns] + column_sums(batch.matrix, added)
        factors = _rarity(frequencies, self.graphs.n_texts + added.sum())
        return weigh_graphs(batch.matrix, factors, weighter.max_count)

    def _aligned(self, batch: Batch) -> tuple[Self, Batch]:
        """This model with the batch's edges too, and the batch with its columns in that model."""
        if not batch.vocabularies:
            return self, batch
        model, columns = self._with_edges_of(batch.vocabularies)
        return model, batch._replace(columns=columns, vocabularies=[])

    def _with_edges_of(self, others: Sequence[Vocabulary]) -> tuple[Self, Array]:
        """Also returns the columns that the others' edges get."""
        if not others:
            return self, np.zeros(0, int)
        pairs = zip(self.vocabularies, others, strict=True)
        unions, places = zip(*map(Vocabulary.merge, pairs), strict=True)
        starts = offsets_of(list(map(len, unions)))
        mine, theirs = (
            np.concatenate([own[side] + start for own, start in zip(places, starts, strict=False)])
            for side in range(2)
        )
        return self._moved(mine, list(unions)), theirs

    def _moved(self, columns: Array, unions: list[Vocabulary]) -> Self:
        graphs = self.graphs.widen(columns, sum(map(len, unions)))
        return replace(self.with_graphs(graphs), vocabularies=unions)


def _hashing(steps: Steps) -> str | None:
    """What the classifier is told of the hash. Only a plain transformer's matrix carries that."""
    is_told = isinstance(steps.graphs, NGramGraphTransformer) and not steps.weighter
    return steps.graphs._hashing() if is_told else None


def _rarity(frequencies: Array, n_texts: float) -> Array:
    """As :class:`~ngraph.EdgeWeighter` learns it with ``signal_power=0``."""
    factors = edge_factors(frequencies.astype(np.float64), n_texts, 1, 0, idf_power=0.5)
    return np.where(frequencies > 0, factors, 0)
