"""Training, prediction and summary scoring on Dask. Needs the ``dask`` extra.

The data is a Dask bag, a Dask data frame, or a list of partitions. A partition is a
:class:`~ngraph.io.TextFile`, a ``dask.delayed`` or any other collection of rows. The
columns of a data frame are found by their names. Work runs on the current ``distributed.Client``.
Every task can be repeated from its inputs, and nothing is scattered, so the loss of a worker costs
only time.

To cluster texts, use :func:`~ngraph.find_topics` or ``ngraph topics``.
"""

import logging
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from os import PathLike
from typing import Any, Protocol

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from .classification.prediction import predict_with_scores, require_text_classifier
from .estimators.evaluator import SummaryEvaluator
from .evaluation.rows import frame_rows
from .exceptions import InputError, MissingExtraError
from .io.texts import TextFile
from .streaming import shuffling
from .streaming.by_margin import FurtherPass, Sample, StreamLabels
from .streaming.counting import count_rows, fit_counts
from .streaming.margin_model import MarginModel
from .streaming.pipelines import Steps, unfitted_copy
from .text.columns import TEXT
from .utils.batches import batches, text_size
from .utils.tables import column_values, frame_columns, is_frame
from .utils.terminal import note

try:
    import dask.bag
    import distributed
    from dask.delayed import Delayed, delayed
except ImportError as error:
    raise MissingExtraError(
        'Working on several machines needs Dask: pip install ".[dask]" (in a clone). '
        "To cluster texts, use ngraph.find_topics or the command 'ngraph topics'."
    ) from error

__all__ = ["evaluate", "fit", "predict"]

_ROUNDS, _MOST_WITHHELD = 3, 2000
# A model travels in the task graph on purpose: scattered data dies with its worker.
_LARGE_GRAPH = "Sending large graph"

Work = Callable[[Any, Iterable[Any]], Any]
Noted = tuple[Any, list[str]]  # a task's result, and the notes that it logged


class DaskCollection(Protocol):
    def to_delayed(self) -> Any: ...


Partitions = DaskCollection | Iterable[object]


def fit(data: Partitions, model: Pipeline | None = None) -> Pipeline:
    """Train as :func:`~ngraph.fit_stream` does, on partitions of (text, label) rows.

    By margin, a random sample of all the partitions is drawn first. If that is all the rows, it is
    learned at once. Otherwise each worker learns its partitions and their models are merged, in
    three rounds. Partitions may be sorted or lack classes, and each is read four times. With
    another measure they are counted once, and the counts are added. In files, labels that differ
    only in case or spacing become one.

    Parameters
    ----------
    data : Dask bag, Dask data frame or list of partitions
        Rows of (text, label).
    model : Pipeline, optional
        As for :func:`~ngraph.fit_stream`.

    Returns
    -------
    Pipeline
        A fitted copy of ``model``.
    """
    model, partitions = unfitted_copy(model), _partitions(data)
    as_typed = all(isinstance(partition, TextFile) for partition in partitions)
    if not Steps.of(model).by_margin:
        return fit_counts(model, _announce(_merged(count_rows, model, partitions)), as_typed)
    limit = shuffling.BUCKET_PAIRS
    partitions = [list(each) if isinstance(each, Iterator) else each for each in partitions]
    sample = _announce(_merged(Sample.of, (model, limit), partitions))
    labels = StreamLabels.read(model, sample.labels, sample.surplus, as_typed, None)
    if sample.is_all:
        return labels.fit_at_once(model, sample.rows)
    last_key = sample.rows[min(len(sample.rows) // 4, _MOST_WITHHELD)].key
    withheld = [row for row in sample.rows if row.key <= last_key]
    first = sample.rows[len(withheld) :] or withheld
    # The sample gives the edges their weights. With its graphs, its texts would count too much.
    fitted = MarginModel.fit(model, labels.batch(model, first), labels.targets).without_graphs()
    n_texts, sizes = sample.labels.total(), labels.class_sizes
    for _ in range(_ROUNDS):
        job = FurtherPass(fitted, labels, last_key, limit)
        merged, n_rows = _merged(FurtherPass.__call__, job, partitions)[0]
        if n_rows < n_texts:
            raise InputError(
                "The partitions gave fewer rows when they were read again. Each is read four "
                "times, so it cannot be a pipe, or a generator that Dask has persisted."
            )
        fitted = merged or fitted
    batch = labels.batch(model, withheld)
    fitted = fitted.calibrate(batch, sizes, None).learn(batch, sizes)
    return fitted.standing_for(n_texts, sizes + labels.surplus_sizes).fitted_pipeline()


def predict(data: Partitions, model: BaseEstimator) -> dask.bag.Bag:
    """Classify texts on the cluster.

    Parameters
    ----------
    data : Dask bag, Dask data frame or list of partitions
        Texts.
    model : fitted classifier of texts

    Returns
    -------
    dask.bag.Bag
        Lazy, of (label, score), in order.
    """
    return _bag(_predict, require_text_classifier(model, "`model`"), data)


def evaluate(data: Partitions, evaluator: SummaryEvaluator | None = None) -> dask.bag.Bag:
    """Score summaries on the cluster.

    Parameters
    ----------
    data : Dask bag, Dask data frame or list of partitions
        Rows of (summary, references).
    evaluator : SummaryEvaluator, optional
        By default one with its defaults.

    Returns
    -------
    dask.bag.Bag
        Lazy, of ``{metric: score}``, in order.
    """
    return _bag(_evaluate, SummaryEvaluator() if evaluator is None else evaluator, data)


@contextmanager
def connect(address: str) -> Iterator[None]:
    """Make the scheduler at this address the current one."""
    try:
        client = distributed.Client(address)  # type: ignore[no-untyped-call]
    except OSError as error:
        raise OSError(f"No Dask scheduler answers at {address}. Is it running?") from error
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"Cannot use {address!r} as a scheduler's address ({error}). Give one such as "
            "tcp://host:8786; tls:// needs the certificates in Dask's configuration."
        ) from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", _LARGE_GRAPH)
        if not client.nthreads():  # type: ignore[no-untyped-call]
            note(f"Waiting for a worker to join {address}.")
        try:
            yield
        except distributed.KilledWorker as error:
            raise OSError(
                "Several workers died on the same partition. Give them more memory."
            ) from error


def map_in_order(work: Work, shared: Any, data: Partitions) -> Iterator[Any]:
    """Yield ``work(shared, partition)`` for each partition, holding one result at a time."""
    futures = deque(distributed.get_client().compute(_tasks(work, shared, _partitions(data))))  # type: ignore[no-untyped-call]
    while futures:
        yield _announce(futures.popleft().result())


def _partitions(data: Any) -> list[Any]:
    is_single = isinstance(data, str | PathLike | TextFile) or is_frame(data)
    partitions = data.to_delayed() if hasattr(data, "to_delayed") else [data] if is_single else data
    partitions = list(partitions)
    if not partitions or any(isinstance(each, str | bytes | PathLike) for each in partitions):
        raise InputError(
            "Expected a Dask bag or data frame, or a list of partitions. For files, pass "
            "[TextFile(path) for path in paths]; for rows in memory, dask.bag.from_sequence(rows)."
        )
    return partitions


def _tasks(work: Work, shared: Any, partitions: list[Any]) -> list[Any]:
    def node(value: Any) -> Any:
        return value if isinstance(value, Delayed) else delayed(value, traverse=False)

    shared = node(shared)  # one task, so a worker receives it once
    return [delayed(_run)(work, shared, node(partition)) for partition in partitions]


def _bag(work: Work, shared: Any, data: Partitions) -> dask.bag.Bag:
    tasks = _tasks(work, shared, _partitions(data))
    return dask.bag.from_delayed([delayed(_announce)(task) for task in tasks])  # type: ignore[no-untyped-call]


class _ThreadNotes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.thread = threading.get_ident()
        self.notes: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread:
            self.notes.append(record.getMessage())


def _run(work: Work, shared: Any, partition: Any) -> Noted:
    """Return the result with the notes that it logged, as nobody reads a worker's own log."""
    logger, handler = logging.getLogger("ngraph"), _ThreadNotes()
    if not logger.level:
        logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        return work(shared, partition), handler.notes
    finally:
        logger.removeHandler(handler)


def _announce(noted: Noted) -> Any:
    result, notes = noted
    for line in notes:
        note(line)
    return result


def _merged(work: Work, shared: Any, partitions: list[Any]) -> Noted:
    """The partitions' results as one. Each has a ``merge`` method, or is None for no rows."""
    tasks = _tasks(work, shared, partitions)
    while len(tasks) > 1:  # a fixed tree, so that rounding does not depend on who finishes first
        tasks = [delayed(_merge)(*pair) for pair in zip_longest(tasks[::2], tasks[1::2])]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", _LARGE_GRAPH)
        return tasks[0].compute()


def _merge(first: Noted, second: Noted | None) -> Noted:
    results = [each[0] for each in (first, second) if each and each[0] is not None]
    merged = results[0].merge(results[1]) if len(results) == 2 else next(iter(results), None)
    return merged, first[1] + (second[1] if second else [])


def _texts(partition: Any) -> Iterable[Any]:
    """A frame's only column, or the one that is named as texts are."""
    if not is_frame(partition):
        return column_values(partition) if hasattr(partition, "to_pylist") else partition
    columns = frame_columns(partition)
    cells = list(columns.values())
    found = [0] if len(columns) == 1 else TEXT.find(list(columns), cells=cells)
    if len(found) != 1:
        raise InputError(f"Cannot tell the texts among the columns {list(columns)}. Select one.")
    return cells[found[0]]


def _predict(model: Any, texts: Iterable[Any]) -> list[tuple[Any, float]]:
    results: list[tuple[Any, float]] = []
    for batch in batches(_texts(texts), text_size):
        labels, scores = predict_with_scores(model, batch)
        results += zip(labels.tolist(), scores.tolist(), strict=True)
    return results


def _evaluate(evaluator: SummaryEvaluator, rows: Iterable[Any]) -> list[dict[str, float]]:
    results: list[dict[str, float]] = []
    rows = frame_rows(rows) if is_frame(rows) else rows
    for batch in batches(rows, lambda row: text_size(row[0])):
        names, table = evaluator.get_feature_names_out(), evaluator.transform(batch).tolist()
        results += (dict(zip(names, scores, strict=True)) for scores in table)
    return results
