"""Accuracy, time and memory of fitting and predicting, beside word TF-IDF and a linear SVM."""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from ngraph import CentroidGraphClassifier, GraphNoiseRemover, NGramGraphTransformer

from ._harness import REPEATS, load_split, measure, print_table

PEER = "Word TF-IDF + LinearSVC"


def on_graphs(*steps):
    return make_pipeline(NGramGraphTransformer(n_jobs=2), *steps)


MODELS = {
    PEER: make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC()),
    "Default": on_graphs(CentroidGraphClassifier()),
    "Default, noise removed": on_graphs(GraphNoiseRemover(), CentroidGraphClassifier()),
    "Published": on_graphs(CentroidGraphClassifier("normalized_value")),
    "Published, noise removed": on_graphs(
        GraphNoiseRemover("intersection"), CentroidGraphClassifier("normalized_value")
    ),
    "Published, by `value`": on_graphs(CentroidGraphClassifier("value")),
}


def fit_and_score(model, data_set):
    train, y_train, test, y_test = load_split(data_set)
    return lambda: MODELS[model].fit(train, y_train).score(test, y_test)


def main():
    rows, peer_seconds = [], None
    for model in MODELS:
        news = measure(
            fit_and_score, model, "20news", repeats=1 if "Published" in model else REPEATS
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
