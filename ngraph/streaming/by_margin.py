"""Learning by margin from shuffled rows: in turn for a stream, and side by side on a cluster."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from ..classification.calibration import Earlier
from ..classification.labels import Targets, read_labels
from ..classification.margin import class_weights
from ..classification.memory import Learning
from ..estimators.inputs import require_two_classes
from ..exceptions import InputError
from ..io.labels import respell
from ..text.label_cells import parse_label_cells
from ..utils.arrays import Array, run_offsets
from ..utils.progress import progress
from . import shuffling
from .margin_model import Batch, MarginModel
from .pipelines import Rows, Steps
from .shuffling import MOST_COPIES, Row, buckets, shuffled

_BUCKETS_TO_SETTLE = 8


class StreamLabels(NamedTuple):
    """All the distinct labels of a stream, or its distinct lists of labels."""

    targets: Targets  # a row for each
    rows: dict[Hashable, int]
    class_sizes: Array  # as they are learned: without the surplus copies of a text
    surplus_sizes: Array

    @classmethod
    def read(
        cls,
        pipeline: Pipeline,
        counts: Counter[Hashable],
        surplus: Counter[Hashable],
        as_typed: bool,
        start: MarginModel | None,
    ) -> "StreamLabels":
        """``as_typed`` labels may spell a class in several ways. ``start`` has classes already."""
        if not counts:
            raise InputError("Cannot fit on no texts. A generator can be read only once.")
        # The labels of a file or of an update have been read already, so "[1]" there names a class.
        may_be_printed = start is None and not (as_typed and set(map(type, counts)) == {str})
        targets = read_labels(parse_label_cells(list(counts)) if may_be_printed else list(counts))
        numbers = np.array([*counts.values()])
        if as_typed:
            targets = respell(targets, numbers, start.counts.classes if start else None)
        if start is None and not (targets.multilabel and len(targets.classes)):
            require_two_classes(pipeline[-1], targets.classes)
        if start is not None:
            targets = _beside(targets, numbers, start)
        class_weights(targets.classes, pipeline[-1].class_weight)  # refuses a wrong name
        rows = dict(zip(counts, range(len(counts)), strict=True))
        surplus_sizes = np.array([surplus[label] for label in counts]) @ targets.matrix
        sizes = numbers @ targets.matrix - surplus_sizes
        return cls(targets, rows, sizes, surplus_sizes)

    def fit_at_once(self, pipeline: Pipeline, rows: list[Row]) -> Pipeline:
        """On all the rows, exactly as ``fit`` would."""
        batch = self.batch(pipeline, rows)
        batch = batch._replace(weights=np.array([row.n_copies for row in rows], float))
        return MarginModel.fit(pipeline, batch, self.targets).fitted_pipeline()

    def batch(self, pipeline: Pipeline, bucket: list[Row]) -> Batch:
        keys, _, texts, labels, n_copies = zip(*bucket, strict=True)
        if not self.rows.keys() >= set(labels):
            raise InputError("The labels changed between two readings of the same partition.")
        targets = self.targets.matrix[list(map(self.rows.__getitem__, labels))]
        weights = _capped(np.array(keys), np.array(n_copies, float))
        return Batch.of(Steps.of(pipeline), list(texts), targets, weights)


def _capped(keys: Array, n_copies: Array) -> Array:
    """At most ``MOST_COPIES``. If a text has several labels, the commonest stays so."""
    offsets = run_offsets(keys)
    most = np.maximum.reduceat(n_copies, offsets[:-1]).repeat(np.diff(offsets))
    return np.ceil(n_copies * MOST_COPIES / np.maximum(most, MOST_COPIES))


def _beside(targets: Targets, numbers: Array, start: MarginModel) -> Targets:
    """The targets with a column for each class of the model, and for each new one."""
    classes, multilabel = start.counts.classes, start.graphs.multilabel
    if targets.multilabel and not multilabel and (np.diff(targets.matrix.indptr) != 1).any():
        raise InputError(
            "This model gives one label a text, but these texts have several or none. "
            "Train a new model on all the texts."
        )
    if not (targets.is_by_position and len(targets.classes) == len(classes)):
        targets = targets._replace(is_by_position=False)
        classes, _ = start.counts.joint_classes(targets.classes, numbers @ targets.matrix)
    return Targets(classes, targets.on(classes), multilabel)


def learn_stream(
    pipeline: Pipeline, rows: Rows, as_typed: bool, start: MarginModel | None = None
) -> Pipeline:
    """Fit on the first bucket, or go on from ``start``, and then add one bucket after another."""
    with shuffled(Steps.of(pipeline), rows) as stream:
        if start and not stream.labels:
            return start.fitted_pipeline()
        surplus = stream.surplus()
        labels = StreamLabels.read(pipeline, stream.labels, surplus, as_typed, start)
        model, sizes, n_texts = start, labels.class_sizes, stream.labels.total() - surplus.total()
        is_new = np.zeros(len(sizes), bool)
        if start:
            classes = labels.targets.classes
            sizes = sizes + start.counts.with_classes(classes, sizes + 1).sizes
            model = replace(start, counts=start.counts.with_classes(classes, sizes))
            is_new = model.counts.sizes == 0
        n_earlier, n_left = start.graphs.n_texts if start else 0, n_texts
        learning = Learning(n_texts, len(sizes), True, pipeline[-1].n_jobs)
        n_features = Steps.of(pipeline).graphs.n_features or 0
        limit = learning.bucket_pairs(n_features, stream.cost, shuffling.BUCKET_PAIRS)
        with progress("Training", n_texts) as advance:
            for number, (bucket, has_more) in enumerate(buckets(stream.rows(), limit)):
                if model is None and not has_more:
                    fitted = labels.fit_at_once(pipeline, bucket)
                    advance(n_texts)
                    return fitted
                batch = labels.batch(pipeline, bucket)
                n_own = sum(min(row.n_copies, MOST_COPIES) for row in bucket)
                n_left -= n_own
                if model is None:
                    model = MarginModel.fit(pipeline, batch, labels.targets)
                elif n_left < n_own / 2:  # so a last bucket that is small does not calibrate alone
                    share = n_texts / (n_earlier + n_texts)
                    earlier = Earlier(model.graphs.calibration, share, is_new)
                    model = model.learn_and_calibrate(batch, sizes, earlier)
                else:
                    model = model.learn(batch, sizes, is_settled=number >= _BUCKETS_TO_SETTLE)
                del batch
                advance(n_own)
    assert model is not None
    n_all = n_earlier + stream.labels.total()
    return model.standing_for(n_all, sizes + labels.surplus_sizes).fitted_pipeline()


class Sample(NamedTuple):
    """The rows that would come first if some partitions were one stream, and all their labels."""

    rows: list[Row]
    is_all: bool
    labels: Counter[Hashable]
    surplus: Counter[Hashable]
    limit: int

    @classmethod
    def of(cls, job: tuple[Pipeline, int], partition: Rows) -> "Sample":
        pipeline, limit = job
        with shuffled(Steps.of(pipeline), partition) as stream:
            rows, has_more = next(buckets(stream.rows(), limit), ([], False))
            return cls(rows, not has_more, stream.labels, stream.surplus(), limit)

    def merge(self, other: "Sample") -> "Sample":
        rows = sorted(self.rows + other.rows, key=lambda row: row.key)
        rows, has_more = next(buckets(rows, self.limit), ([], False))
        is_all, labels = self.is_all and other.is_all and not has_more, self.labels + other.labels
        return Sample(rows, is_all, labels, self.surplus + other.surplus, self.limit)


class Part(NamedTuple):
    """What a further pass has learned from some partitions, and how many rows they gave."""

    model: MarginModel | None
    n_rows: int

    def merge(self, other: "Part") -> "Part":
        mine, theirs = self.model, other.model
        merged = mine.merge(theirs) if mine and theirs else mine or theirs
        return Part(merged, self.n_rows + other.n_rows)


class FurtherPass(NamedTuple):
    """What a worker needs to go on from a model, on a partition that may be unlike the others."""

    start: MarginModel
    labels: StreamLabels
    last_withheld: int  # the rows up to this key are left for calibration
    limit: int

    def __call__(self, partition: Rows) -> Part:
        model, pipeline = self.start, self.start.pipeline
        with shuffled(Steps.of(pipeline), partition) as stream:
            for bucket, _ in buckets(stream.rows(self.last_withheld), self.limit):
                batch = self.labels.batch(pipeline, bucket)
                model = model.learn(batch, self.labels.class_sizes, shrinks=False)
        return Part(None if model is self.start else model.since(self.start), stream.labels.total())
