"""The speed of extraction, of all pairs, and of predicting one text."""

import random
import statistics
import timeit
from functools import partial
from itertools import product

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from ngraph import CentroidGraphClassifier, GraphSet, NGramGraphTransformer, pairwise_similarity
from tests import plain

from ._harness import load_rows, load_split, measure, print_table


def news_texts():
    return [row["text"] for row in load_rows("20news")]


def vectorize(vectorizer):
    texts = news_texts()

    def work():
        matrix = vectorizer.fit_transform(texts)
        return (matrix.data.nbytes + matrix.indices.nbytes) / 2**20

    return work


def sort_floor():
    """One sort of three random keys per character, a million at a time."""
    n_keys = 3 * sum(map(len, news_texts()))
    keys = np.random.default_rng(0).integers(0, 2**64, n_keys, np.uint64)

    def work():
        for start in range(0, n_keys, 10**6):
            keys[start : start + 10**6].sort()

    return work


def extraction():
    runs = {
        "`CountVectorizer`, character 3-grams": CountVectorizer(
            analyzer="char", ngram_range=(3, 3)
        ),
        "Graphs, `n_jobs=1`": NGramGraphTransformer(n_jobs=1),
        "Graphs, `n_jobs=2`": NGramGraphTransformer(n_jobs=2),
    }
    runs = {name: measure(vectorize, vectorizer) for name, vectorizer in runs.items()}
    peer, floor = next(iter(runs.values())).seconds, measure(sort_floor).seconds
    rows = [
        [
            "The floor: sorting three keys a character",
            f"{floor:.1f}",
            f"{peer / floor:.1f}",
            "1.0",
            "",
            "",
        ]
    ]
    for name, run in runs.items():
        timing = [
            f"{ratio:.1f}" for ratio in (run.seconds, peer / run.seconds, run.seconds / floor)
        ]
        rows.append(
            [name, *timing, f"{run.result:.0f}", f"{(run.peak_mb - run.start_mb) / run.result:.2f}"]
        )
    columns = [
        "Work",
        "Seconds",
        "Speed / `CountVectorizer`'s",
        "Time / floor",
        "Matrix MB",
        "Added peak / matrix",
    ]
    print_table("`fit_transform` on all of 20news", columns, rows)


def short_texts(count):
    long_enough = [text for text in news_texts() if len(text) >= 400]
    return [text[:400] for text in random.Random(0).sample(long_enough, 3000)[:count]]


def pairs_by_matrix(n_jobs):
    graphs = GraphSet.from_texts(short_texts(3000))
    return lambda: pairwise_similarity(graphs, n_jobs=n_jobs).size


def pairs_by_dict():
    graphs = [plain.graph(text)[3] for text in short_texts(150)]

    def value(a, b):
        overlap = sum(min(w, b[arc]) / max(w, b[arc]) for arc, w in a.items() if arc in b)
        return overlap / max(len(a), len(b))

    return lambda: len([value(a, b) for a, b in product(graphs, repeat=2)])


def pairs_by_ngram_graphs():
    """That package links adjacent n-grams only, so its graphs have a sixth of the arcs."""
    import ngram_graphs

    graphs = ngram_graphs.Generator(3).generate_text_graphs(short_texts(20))
    return lambda: len([ngram_graphs.value_similarity(*pair) for pair in product(graphs, repeat=2)])


def all_pairs():
    runs = {
        "Dicts, on 150 of them": pairs_by_dict,
        "PyPI's `ngram-graphs`, on 20": pairs_by_ngram_graphs,
        "`pairwise_similarity`": partial(pairs_by_matrix, 1),
        "The same, `n_jobs=2`": partial(pairs_by_matrix, 2),
    }
    runs = {name: measure(work) for name, work in runs.items()}
    rates = {name: run.result / run.seconds for name, run in runs.items()}
    peer = next(iter(rates.values()))
    rows = [[name, f"{rate:,.0f}", f"{rate / peer:,.1f}"] for name, rate in rates.items()]
    columns = ["Method", "Pairs a second", "Speed / peer's"]
    print_table("All pairs by `value`, 3,000 texts of 400 characters", columns, rows)


def one_text():
    train, labels, _, _ = load_split("20news")
    order = random.Random(0).sample(range(len(train)), len(train))
    text = ["Which graphics card should I buy for my new computer?"]
    seconds = {}
    for count in (100, len(train)):
        model = make_pipeline(NGramGraphTransformer(n_jobs=2), CentroidGraphClassifier("evidence"))
        model.fit([train[i] for i in order[:count]], [labels[i] for i in order[:count]])
        timer = timeit.Timer(lambda model=model: model.predict(text))
        seconds[count] = statistics.median(timer.repeat(200, 1))
    rows = [[f"{n:,}", f"{1000 * s:.2f}", f"{s / seconds[100]:.2f}"] for n, s in seconds.items()]
    print_table("Predicting one short text", ["Training texts", "Milliseconds", "Ratio"], rows)


def main():
    extraction()
    all_pairs()
    one_text()
