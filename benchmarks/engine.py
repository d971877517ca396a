"""The speed of extraction, of training, of all pairs, and of predicting one text."""

import random
import timeit
from functools import partial
from itertools import product

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from ngraph import GraphSet, NGramGraphTransformer, pairwise_similarity
from tests import plain

from ._classifiers import DEFAULT, LINEAR, WORDS, make_model
from ._harness import load_rows, load_split, measure, print_table

PARTS = {"All": 1, "A quarter": 4}


def news_texts():
    return [row["text"] for row in load_rows("20news")]


def vectorize(vectorizer, every):
    texts = news_texts()[::every]
    return lambda: megabytes(vectorizer.fit_transform(texts))


def megabytes(matrix):
    return (matrix.data.nbytes + matrix.indices.nbytes) / 2**20


def extraction():
    vectorizers = {
        "`CountVectorizer`, character 3-grams": CountVectorizer(
            analyzer="char", ngram_range=(3, 3)
        ),
        "Graphs, `n_jobs=1`": NGramGraphTransformer(n_jobs=1),
        "Graphs, `n_jobs=2`": NGramGraphTransformer(n_jobs=2),
        "Hashed graphs, `n_jobs=1`": NGramGraphTransformer(n_features=2**22, n_jobs=1),
    }
    rows = []
    for part, every in PARTS.items():
        runs = {name: measure(vectorize, each, every) for name, each in vectorizers.items()}
        peer = next(iter(runs.values())).seconds
        for name, run in runs.items():
            memory = f"{run.result:.0f}", f"{(run.peak_mb - run.start_mb) / run.result:.2f}"
            rows.append([part, name, f"{run.seconds:.2f}", f"{peer / run.seconds:.1f}", *memory])
    columns = ["Posts", "Work", "Seconds", "Speed / peer's", "Matrix MB", "Added peak / matrix"]
    print_table("`fit_transform` on 20news", columns, rows)


def fit_and_predict(name, every):
    train, labels, test, _ = (each[::every] for each in load_split("20news"))
    return lambda: len(make_model(name, n_jobs=2).fit(train, labels).predict(test))


def training():
    rows = []
    for part, every in PARTS.items():
        runs = {name: measure(fit_and_predict, name, every) for name in (WORDS, DEFAULT, LINEAR)}
        for name, run in runs.items():
            matrix = make_model(name, n_jobs=2)[0].fit_transform(load_split("20news")[0][::every])
            ratios = (
                run.seconds / runs[WORDS].seconds,
                (run.peak_mb - run.start_mb) / megabytes(matrix),
            )
            rows.append(
                [
                    part,
                    name,
                    f"{run.seconds:.1f}",
                    f"{ratios[0]:.2f}",
                    f"{run.peak_mb:.0f}",
                    f"{ratios[1]:.2f}",
                ]
            )
    columns = ["Posts", "Model", "Seconds", "Time / peer's", "Peak MB", "Added peak / matrix"]
    print_table("Fit and predict on 20news, two threads", columns, rows)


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
    text = ["Which graphics card should I buy for my new computer?"]
    models = {name: make_model(name, 2).fit(train, labels) for name in (WORDS, DEFAULT, LINEAR)}
    timers = [timeit.Timer(partial(model.predict, text)) for model in models.values()]
    seconds = np.median([[timer.timeit(20) / 20 for timer in timers] for _ in range(21)], axis=0)
    rows = [
        [name, f"{1000 * s:.2f}", f"{s / seconds[0]:.2f}"]
        for name, s in zip(models, seconds, strict=True)
    ]
    print_table(
        "Predicting one short text", ["Model of 20news", "Milliseconds", "Time / peer's"], rows
    )


def main():
    extraction()
    training()
    all_pairs()
    one_text()
