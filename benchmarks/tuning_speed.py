"""The time of the heuristic, and of a search that shares its graphs."""

import contextlib
import io
import json
import tempfile
from pathlib import Path

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import ngraph
from ngraph.cli import main as command_line

from ._harness import measure, print_table
from .tuning import DATA_SETS, FOLDS, training_rows

RANKS, WINDOWS = (2, 3, 4), (1, 2, 3, 4)


def default_pipeline():
    return Pipeline(
        [("graphs", ngraph.NGramGraphTransformer()), ("clf", ngraph.CentroidGraphClassifier())]
    )


def fit(estimator, name):
    texts, labels = training_rows(name)
    return lambda: bool(estimator.fit(texts, labels))


def plain_search(n_jobs):
    texts, labels = training_rows("r8")
    grid = ngraph.full_param_grid(RANKS, WINDOWS, "graphs", max_ranks=1)
    search = GridSearchCV(default_pipeline(), grid, cv=FOLDS, refit=False, n_jobs=n_jobs)
    return lambda: sorted(search.fit(texts, labels).cv_results_["mean_test_score"])


def tune_command(n_jobs, path):
    def work():
        grid = ["--ranks", ",".join(map(str, RANKS)), "--dwins", ",".join(map(str, WINDOWS))]
        with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())) as printed:
            command_line(
                ["tune", path, *grid, f"--jobs={n_jobs}", "--format=json"], standalone_mode=False
            )
        return sorted(row["accuracy"] for row in json.loads(printed.buffer.getvalue())["settings"])

    return work


def main():
    ratios = [
        measure(fit, ngraph.SignalToNoiseSelector(), name).seconds
        / measure(fit, default_pipeline(), name).seconds
        for name in DATA_SETS
    ]
    print_table(
        "The heuristic's time, in fits of the default pipeline",
        DATA_SETS,
        [[f"{r:.1f}" for r in ratios]],
    )
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "r8.jsonl")
        records = (
            {"text": text, "label": label} for text, label in zip(*training_rows("r8"), strict=True)
        )
        path.write_text("\n".join(map(json.dumps, records)))
        for n_jobs in (1, 2):
            plain, shared = measure(plain_search, n_jobs), measure(tune_command, n_jobs, str(path))
            timing = [
                f"{each:.1f}"
                for each in (plain.seconds, shared.seconds, plain.seconds / shared.seconds)
            ]
            rows.append(
                [n_jobs, *timing, "yes" if np.array_equal(plain.result, shared.result) else "no"]
            )
    columns = [
        "Jobs for both",
        "`GridSearchCV` seconds",
        "`ngraph tune` seconds",
        "Speed-up",
        "Same scores",
    ]
    print_table("3 ranks x 4 windows x 3 folds on r8", columns, rows)
