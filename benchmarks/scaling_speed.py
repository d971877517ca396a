"""Streamed training on 20news, once and ten times over, beside scikit-learn's way to stream."""

import pickle
import time
from itertools import islice

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline

from ngraph import CentroidGraphClassifier, NGramGraphTransformer, fit_stream
from ngraph.streaming import DEFAULT_FEATURES
from ngraph.streaming.by_margin import FurtherPass, Sample, StreamLabels
from ngraph.streaming.margin_model import MarginModel
from ngraph.streaming.pipelines import unfitted_copy
from ngraph.streaming.shuffling import BUCKET_PAIRS

from ._harness import load_arrays, measure, one_thread, print_table

OURS, PEER = "`fit_stream`", "`HashingVectorizer` + `SGDClassifier`"


def train_peer(rows, classes):
    vectorizer, classifier = HashingVectorizer(), SGDClassifier(random_state=0, n_jobs=2)
    while batch := list(islice(rows, 2000)):
        texts, labels = zip(*batch, strict=True)
        classifier.partial_fit(vectorizer.transform(texts), labels, classes)
    return make_pipeline(vectorizer, classifier)


def train_ours(rows, classes):
    graphs = NGramGraphTransformer(n_features=DEFAULT_FEATURES, n_jobs=2)
    return fit_stream(rows, make_pipeline(graphs, CentroidGraphClassifier(n_jobs=2)))


def stream(name, n_copies):
    """The rows are shuffled, as the peer needs. Each copy of a text ends in another number."""
    train, labels, test, truth = load_arrays("20news")
    order = np.random.default_rng(0).permutation(len(train))
    rows = ((f"{train[i]} {copy}", labels[i]) for copy in range(n_copies) for i in order)

    def work():
        start = time.perf_counter()
        model = (train_ours if name == OURS else train_peer)(rows, np.unique(labels))
        seconds, parts = time.perf_counter() - start, np.array_split(test, 20)
        accuracy = np.mean(np.concatenate(list(map(model.predict, parts))) == truth)
        return accuracy, seconds, n_copies * sum(map(len, train))

    return work


@one_thread()
def cluster_round():
    """What one worker does, and sends, for a partition of all the training texts."""
    rows, model = list(zip(*load_arrays("20news")[:2], strict=True)), unfitted_copy(None)
    clock = [time.perf_counter()]
    sample = Sample.of((model, BUCKET_PAIRS), rows)
    clock.append(time.perf_counter())
    labels = StreamLabels.read(model, sample.labels, sample.surplus, False, None)
    start = MarginModel.fit(model, labels.batch(model, sample.rows), labels.targets)
    clock.append(time.perf_counter())
    part = FurtherPass(start.without_graphs(), labels, -1, BUCKET_PAIRS)(rows)
    clock.append(time.perf_counter())
    merged = part.merge(part)
    sampling, _, learning, merging = np.diff([*clock, time.perf_counter()])
    size = sum(len(text) for text, _ in rows) / 1e6
    figures = [
        ["Sampling, M characters a second", f"{size / sampling:.0f}"],
        ["A round's pass, M characters a second", f"{size / learning:.1f}"],
        ["Merging two models, seconds", f"{merging:.1f}"],
        ["A sample as it is sent, MB", f"{len(pickle.dumps(sample)) / 1e6:.0f}"],
        ["A model as it is sent, MB", f"{len(pickle.dumps(merged)) / 1e6:.0f}"],
    ]
    print_table("A Dask worker's steps on 20news, one thread", ["Step", "Measured"], figures)


def main(copies=(1, 10)):
    def row(name, n_copies):
        (accuracy, seconds, size), _, peak_mb, _ = measure(stream, name, n_copies, repeats=1)
        figures = f"{seconds:.1f}", f"{size / seconds / 1e6:.1f}", f"{peak_mb:,.0f}"
        return [name, n_copies, f"{100 * accuracy:.2f}", *figures]

    columns = ["Model", "Copies", "Accuracy %", "Seconds", "M characters a second", "Peak MB"]
    rows = (row(name, n_copies) for name in (OURS, PEER) for n_copies in copies)
    print_table("Streaming copies of 20news's training texts, `n_jobs=2`", columns, rows)
    cluster_round()
