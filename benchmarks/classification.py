"""Accuracy, calibration, time and file size on the suite, beside TF-IDF and fastText."""

import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, mean, median
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ngraph import save_model

from ._classifiers import (
    CHARACTERS,
    DEFAULT,
    DENOISED,
    LINEAR,
    SUITE,
    WORDS,
    calibration_error,
    make_model,
)
from ._harness import REPEATS, RESULTS, load_split, print_table
from ._picture import draw_accuracy_and_time

MODELS = [WORDS, CHARACTERS, "fastText", "Evidence", DEFAULT, DENOISED, LINEAR]


class Result(NamedTuple):
    accuracy: float
    seconds: float
    calibration_error: float = np.nan
    file_mb: float = np.nan
    relative_time: float = np.nan  # over that of word TF-IDF


def run(name, train, y_train, test, y_test):
    model, start = make_model(name), time.perf_counter()
    if not hasattr(model.fit(train, y_train), "predict_proba"):
        return Result(100 * model.score(test, y_test), time.perf_counter() - start)
    found, seconds = model.predict_proba(test), time.perf_counter() - start
    accuracy, error = calibration_error(found, model.classes_, y_test)
    with tempfile.TemporaryDirectory() as folder:
        save_model(model, path := Path(folder, "model"))
        return Result(100 * accuracy, seconds, error, path.stat().st_size / 1e6)


def run_all(data_set):
    """The models whose times are close take turns, and each gets the median of its times."""
    data, runs = load_split(data_set), defaultdict(list)
    for name in MODELS + [WORDS, DEFAULT, LINEAR] * (REPEATS - 1):
        runs[name].append(run(name, *data))
    times = {name: median(each.seconds for each in own) for name, own in runs.items()}
    return {
        name: runs[name][0]._replace(seconds=seconds, relative_time=seconds / times[WORDS])
        for name, seconds in times.items()
    }


def main():
    with threadpool_limits(1):
        results = list(map(run_all, SUITE))

    def table(title, columns, average, average_name="Mean"):
        """``columns`` maps a heading to its model, field and number of decimals."""
        cells = []
        for name, field, decimals in columns.values():
            values = [getattr(of_set[name], field) for of_set in results]
            cells.append([f"{value:.{decimals}f}" for value in (*values, average(values))])
        print_table(title, ["Set", *columns], zip([*SUITE, average_name], *cells, strict=True))

    table("Accuracy %", {name: (name, "accuracy", 2) for name in MODELS}, mean)
    seconds = {name: (name, "seconds", 2) for name in MODELS}
    table("Seconds to fit and predict", seconds, geometric_mean, "Geometric mean")
    ratios = {name: (name, "relative_time", 2) for name in MODELS}
    table("Time over that of word TF-IDF", ratios, geometric_mean, "Geometric mean")
    columns = {f"{name}, error": (name, "calibration_error", 3) for name in (DEFAULT, LINEAR)}
    columns |= {f"{name}, MB": (name, "file_mb", 1) for name in (DEFAULT, DENOISED, LINEAR)}
    table("Calibration error and file size", columns, mean)

    def point(name):
        own = [of_set[name] for of_set in results]
        return geometric_mean(x.relative_time for x in own), mean(x.accuracy for x in own)

    ours = {"ngraph, linear_pipeline()": point(LINEAR), "ngraph, plain pipeline": point(DEFAULT)}
    peers = {name: point(name) for name in (WORDS, CHARACTERS, "fastText")}
    draw_accuracy_and_time(ours, peers, len(SUITE), RESULTS / "accuracy-and-time.png")
