"""Accuracy and calibration when a model learns in parts, beside one fit in memory."""

import os
import signal
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import dask.bag
import numpy as np
from distributed import Client, LocalCluster

from ngraph import cluster, fit_stream, merge_models, update_model

from ._classifiers import DEFAULT, calibration_error, make_model
from ._harness import load_arrays, print_table

SETS = ["banking77", "ag_news", "mr", "afrisenti_hau", "trec", "r8", "20news"]
N_PARTS = 8


def in_memory(texts, labels):
    return make_model(DEFAULT).fit(texts, labels)


def as_rows(texts, labels, is_sorted):
    mixed = np.random.default_rng(0).permutation(len(labels))
    order = np.argsort(labels, kind="stable") if is_sorted else mixed
    return list(zip(texts[order], labels[order], strict=True))


def streamed(is_sorted, texts, labels):
    return fit_stream(as_rows(texts, labels, is_sorted))


def on_dask(is_sorted, texts, labels):
    rows = as_rows(texts, labels, is_sorted)
    return cluster.fit(dask.bag.from_sequence(rows, npartitions=N_PARTS))


def in_eighths(train, texts, labels):
    """As if only an eighth of the texts fitted in memory."""
    cost = 3 * sum(map(len, texts)) + 256 * len(texts)
    with patch("ngraph.streaming.shuffling.BUCKET_PAIRS", cost // N_PARTS + 1):
        return train(texts, labels)


def merged_halves(texts, labels):
    halves = np.array_split(np.random.default_rng(0).permutation(len(labels)), 2)
    return merge_models(in_memory(texts[rows], labels[rows]) for rows in halves)


def late_class(labels):
    """The class of median size, if there are over two."""
    classes, sizes = np.unique(labels, return_counts=True)
    return classes[np.argsort(sizes, kind="stable")[len(sizes) // 2]] if len(sizes) > 2 else None


def updated(is_alone, texts, labels):
    is_late = labels == late_class(labels)
    is_alone = is_alone and bool(is_late.any())
    early = np.random.default_rng(0).permutation(np.flatnonzero(~is_late))
    first, *later = *np.array_split(early, N_PARTS + 1 - is_alone), *[early[:0]] * is_alone
    later[-1] = np.r_[later[-1], np.flatnonzero(is_late)]
    model = in_memory(texts[first], labels[first])
    for rows in later:
        model = update_model(model, texts[rows], labels[rows])
    return model


WAYS = {
    "One fit in memory": in_memory,
    "Stream, mixed": partial(streamed, False),
    "Stream, sorted by class": partial(streamed, True),
    "Stream, sorted, in eighths": partial(in_eighths, partial(streamed, True)),
    "Dask, mixed": partial(on_dask, False),
    "Dask, sorted by class": partial(on_dask, True),
    "Dask, mixed, in eighths": partial(in_eighths, partial(on_dask, False)),
    "Dask, sorted, in eighths": partial(in_eighths, partial(on_dask, True)),
    "Two merged halves": merged_halves,
    "Eight updates, the last with a new class": partial(updated, False),
    "Eight updates, the last only a new class": partial(updated, True),
    "Evidence": lambda texts, labels: make_model("Evidence").fit(texts, labels),
}


def row_of(way):
    results = []
    for data_set in SETS:
        train, y_train, test, y_test = load_arrays(data_set)
        model = WAYS[way](train, y_train)
        has_chances = hasattr(model, "predict_proba")
        scores = (
            model.predict_proba(test)
            if has_chances
            else model[-1].class_scores(model[0].transform(test))
        )
        accuracy, error = calibration_error(scores, model.classes_, y_test)
        found = model.classes_[scores.argmax(axis=1)][y_test == (late := late_class(y_train))]
        recall = np.mean(found == late) if late else np.nan
        results.append([100 * accuracy, error if has_chances else np.nan, recall])
    accuracies, errors, recalls = np.transpose(results)
    figures = [f"{each:.2f}" for each in (*accuracies, accuracies.mean())]
    calibration = f"{errors.mean():.3f} ({errors.max():.3f})" if has_chances else ""
    return [way, *figures, calibration, f"{np.nanmean(recalls):.2f}"]


def die_once(mark, victim, row):
    if row == victim and not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return row


def killed_worker():
    train, labels, test, _ = load_arrays("r8")
    rows = dask.bag.from_sequence(as_rows(train, labels, True), npartitions=N_PARTS)
    with tempfile.TemporaryDirectory() as folder:
        mark = Path(folder, "killed")
        disturbed = rows.map(partial(die_once, mark, (train[0], labels[0])))
        first, second = (
            in_eighths(lambda *_, data=data: cluster.fit(data), train, labels).predict_proba(test)
            for data in (rows, disturbed)
        )
        row = [int(mark.exists()), len(test), np.count_nonzero((first == second).all(axis=1))]
    columns = ["Workers killed", "Test texts", "With the same probabilities"]
    print_table("Two Dask workers on r8, in eighths", columns, [row])


@contextmanager
def two_workers():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **options) as local, Client(local):
        yield


def main():
    columns = ["Learned", *SETS, "Mean", "Calibration error (worst)", "Recall of the median class"]
    with two_workers():
        print_table("Learning in parts: accuracy %", columns, map(row_of, WAYS))
        killed_worker()
