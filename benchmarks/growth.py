"""Time and memory at a tenth and at ten times the usual size, and for one huge document."""

import contextlib
import csv
import os
import random
import tempfile
from pathlib import Path

from sklearn.pipeline import make_pipeline

import ngraph
from ngraph.cli import main as command_line

from ._harness import load_rows, measure, print_table

USUAL_POSTS = 1885  # ten times this is all of 20news, so no size needs repeated texts


def posts(scale):
    rows = load_rows("20news")
    rows = random.Random(0).sample(rows, min(len(rows), round(scale * USUAL_POSTS)))
    return [row["text"] for row in rows], [row["label"] for row in rows]


def evidence_pipeline():
    return make_pipeline(
        ngraph.NGramGraphTransformer(n_jobs=2), ngraph.CentroidGraphClassifier("evidence", n_jobs=2)
    )


def build_graphs(scale):
    texts, _ = posts(scale)
    return lambda: len(ngraph.GraphSet.from_texts(texts, n_jobs=2))


def fit_and_predict(scale):
    texts, labels = posts(scale)
    return lambda: len(evidence_pipeline().fit(texts, labels).predict(texts))


def nearest_among_thousand(scale):
    queries, targets = (
        [text[:400] for text in posts(each)[0]] for each in (scale, 1000 / USUAL_POSTS)
    )
    queries, targets = map(ngraph.GraphSet.from_texts, (queries, targets))
    return lambda: len(ngraph.nearest(queries, targets, k=10).indices)


def one_document(scale):
    text = "".join(posts(10)[0])
    text = (text + text[::-1])[: round(scale * 5e6)]
    return lambda: ngraph.GraphSet.from_texts([text], n_jobs=2).shape


def predict_command(scale, folder):
    def work():
        with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
            arguments = ["predict", f"{folder}/model", f"{folder}/{scale}.csv"]
            command_line(arguments, standalone_mode=False)

    return work


def main():
    scales = (0.1, 1, 10)
    with tempfile.TemporaryDirectory() as folder:
        reviews = [row["text"] for row in load_rows("mr")]
        model = evidence_pipeline().fit(reviews, [row["label"] for row in load_rows("mr")])
        ngraph.save_model(model, f"{folder}/model")
        for scale in scales:
            with Path(folder, f"{scale}.csv").open("w", newline="", encoding="utf-8") as file:
                chosen = random.Random(0).choices(reviews, k=round(scale * 30_000))
                csv.writer(file).writerows(zip(["text", *chosen]))
        jobs = {
            "Graphs of 1,885 posts": [build_graphs],
            "Evidence: fit and predict, 1,885 posts": [fit_and_predict],
            "`nearest`, 1,885 texts among 1,000": [nearest_among_thousand],
            "One document of 5 MB": [one_document],
            "`ngraph predict`, 30,000 rows": [predict_command, folder],
        }
        rows = []
        for name, (prepare, *arguments) in jobs.items():
            runs = [measure(prepare, scale, *arguments) for scale in scales]
            rows.append([name, *(f"{run.seconds:.2f} s, {run.peak_mb:.0f} MB" for run in runs)])
    print_table(
        "Growth: time, and the process's peak memory",
        ["Work", "A tenth", "As named", "Ten times"],
        rows,
    )
