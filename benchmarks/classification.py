"""Accuracy, time and memory of fitting and predicting, beside word TF-IDF and a linear SVM."""

import re
import tempfile
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from ngraph import (
    CentroidGraphClassifier,
    GraphNoiseRemover,
    NGramGraphTransformer,
    linear_pipeline,
)

from ._harness import REPEATS, load_split, measure, print_table

PEER = "Word TF-IDF + LinearSVC"


class FastText:
    """50 epochs at learning rate 1, on shuffled lower-case text with its punctuation split off."""

    def fit(self, texts, labels):
        import fasttext

        with tempfile.TemporaryDirectory() as folder:
            path = self._write(folder, texts, labels)
            self.model = fasttext.train_supervised(path, epoch=50, lr=1.0, thread=2, verbose=0)
        return self

    def score(self, texts, labels):
        with tempfile.TemporaryDirectory() as folder:
            return self.model.test(self._write(folder, texts, labels))[1]

    def _write(self, folder, texts, labels):
        rows = np.random.default_rng(0).permutation(len(texts))
        words = re.compile(r"\w+|[^\w\s]")
        lines = (
            f"__label__{labels[i]} {' '.join(words.findall(texts[i].lower()))}\n" for i in rows
        )
        Path(folder, "lines").write_text("".join(lines), "utf-8")
        return str(Path(folder, "lines"))


def on_graphs(*steps):
    return make_pipeline(NGramGraphTransformer(n_jobs=2), *steps)


MODELS = {
    PEER: make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC()),
    "fastText": FastText(),
    "`linear_pipeline()`": linear_pipeline(n_jobs=2),
    "Default": on_graphs(CentroidGraphClassifier(n_jobs=2)),
    "Default, noise removed": on_graphs(GraphNoiseRemover(), CentroidGraphClassifier(n_jobs=2)),
    "Published": on_graphs(CentroidGraphClassifier("normalized_value")),
    "Published, noise removed": on_graphs(
        GraphNoiseRemover("intersection"), CentroidGraphClassifier("normalized_value")
    ),
    "Published, by `value`": on_graphs(CentroidGraphClassifier("value")),
}


def fit_and_score(model, data_set):
    train, y_train, test, y_test = load_split(data_set)
    return lambda: MODELS[model].fit(train, y_train).score(test, y_test)


def few_examples():
    train, y_train, test, y_test = (np.array(each, object) for each in load_split("20news"))
    draws = []
    for rng in map(np.random.default_rng, range(5)):
        by_class = (np.flatnonzero(y_train == label) for label in sorted(set(y_train)))
        draws.append(np.concatenate([rng.choice(rows, 10, replace=False) for rows in by_class]))
    rows = []
    for model in (PEER, "`linear_pipeline()`", "Default"):
        scores = [100 * MODELS[model].fit(train[d], y_train[d]).score(test, y_test) for d in draws]
        rows.append(
            [model, f"{np.mean(scores):.2f}", ", ".join(f"{score:.1f}" for score in scores)]
        )
    print_table("Ten examples a class on 20news", ["Model", "Mean %", "The five draws"], rows)


def main():
    rows, peer_seconds = [], None
    for model in MODELS:
        news = measure(
            fit_and_score,
            model,
            "20news",
            repeats=1 if "," in model or "Published" in model else REPEATS,
        )
        peer_seconds = peer_seconds or news.seconds
        accuracies = [news.result, *(fit_and_score(model, name)() for name in ("r8", "mr"))]
        timing = [
            f"{news.seconds:.1f}",
            f"{news.seconds / peer_seconds:.2f}",
            f"{news.peak_mb:.0f}",
        ]
        rows.append([model, *(f"{100 * accuracy:.2f}" for accuracy in accuracies), *timing])
    columns = ["Model", "20news %", "r8 %", "mr %", "20news seconds", "Time / peer's", "Peak MB"]
    print_table("Classification", columns, rows)
    few_examples()
