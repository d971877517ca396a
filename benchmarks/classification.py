"""Accuracy, calibration, time and file size on the suite, beside TF-IDF and fastText."""

import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, mean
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
from ._harness import load_split, print_table

MODELS = [WORDS, CHARACTERS, "fastText", "Evidence", DEFAULT, DENOISED, LINEAR]


class Result(NamedTuple):
    accuracy: float
    seconds: float
    calibration_error: float = np.nan
    file_mb: float = np.nan


def run(name, data_set):
    train, y_train, test, y_test = load_split(data_set)
    model, start = make_model(name), time.perf_counter()
    if not hasattr(model.fit(train, y_train), "predict_proba"):
        return Result(100 * model.score(test, y_test), time.perf_counter() - start)
    found, seconds = model.predict_proba(test), time.perf_counter() - start
    accuracy, error = calibration_error(found, model.classes_, y_test)
    with tempfile.TemporaryDirectory() as folder:
        save_model(model, path := Path(folder, "model"))
        return Result(100 * accuracy, seconds, error, path.stat().st_size / 1e6)


def main():
    with threadpool_limits(1):
        results = {name: [run(name, data_set) for data_set in SUITE] for name in MODELS}

    def table(title, columns, average, average_name="Mean"):
        """``columns`` maps a heading to its model, field and number of decimals."""
        cells = []
        for name, field, decimals in columns.values():
            values = [getattr(result, field) for result in results[name]]
            cells.append([f"{value:.{decimals}f}" for value in (*values, average(values))])
        print_table(title, ["Set", *columns], zip([*SUITE, average_name], *cells, strict=True))

    table("Accuracy %", {name: (name, "accuracy", 2) for name in MODELS}, mean)
    seconds = {name: (name, "seconds", 2) for name in MODELS}
    table("Seconds to fit and predict", seconds, geometric_mean, "Geometric mean")
    columns = {f"{name}, error": (name, "calibration_error", 3) for name in (DEFAULT, LINEAR)}
    columns |= {f"{name}, MB": (name, "file_mb", 1) for name in (DEFAULT, DENOISED, LINEAR)}
    table("Calibration error and file size", columns, mean)
