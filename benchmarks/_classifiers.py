"""The suite of classification sets, and the models that are compared on it."""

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

SUITE = [
    "20news", "r8", "mr", "chnsenticorp", "banking77", "trec", "tweeteval_emotion", "ag_news",
    "afrisenti_hau", "ohsumed", "webkb", "masakhanews_yor", "wisesight",
]  # fmt: skip
WORDS, CHARACTERS = "Word TF-IDF", "Character TF-IDF"
DEFAULT, DENOISED, LINEAR = "Plain pipeline", "Without noise", "`linear_pipeline()`"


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


def make_model(name, n_jobs=1):
    def on_graphs(measure="auto", noise=None):
        steps = [GraphNoiseRemover(noise)] if noise else []
        classifier = CentroidGraphClassifier(measure, n_jobs=n_jobs)
        return make_pipeline(NGramGraphTransformer(n_jobs=n_jobs), *steps, classifier)

    def on_tfidf(**options):
        return make_pipeline(TfidfVectorizer(sublinear_tf=True, **options), LinearSVC())

    return {
        WORDS: on_tfidf(),
        CHARACTERS: on_tfidf(analyzer="char", ngram_range=(2, 5)),
        "fastText": FastText(),
        DEFAULT: on_graphs(),
        DENOISED: on_graphs(noise="signal"),
        LINEAR: linear_pipeline(n_jobs=n_jobs),
        "Evidence": on_graphs("evidence"),
        "Published": on_graphs("normalized_value"),
        "Published, noise removed": on_graphs("normalized_value", "intersection"),
        "Published, by `value`": on_graphs("value"),
    }[name]


def calibration_error(probabilities, classes, labels):
    """The accuracy, and the expected calibration error over ten bins."""
    confidence = probabilities.max(axis=1)
    is_right = classes[probabilities.argmax(axis=1)] == np.asarray(labels)
    bins = np.minimum(confidence * 10, 9).astype(int)
    return is_right.mean(), np.abs(np.bincount(bins, confidence - is_right)).sum() / len(labels)
