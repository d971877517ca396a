"""`table_pipeline` with made-up numbers and categories, and with embeddings. Nothing is timed."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from ngraph import table_pipeline

from ._classifiers import CHARACTERS, DEFAULT, LINEAR, make_model
from ._harness import load_arrays, print_table

NUMBERS, CATEGORIES = ["price", "age"], ["channel", "customer"]
WITH_VECTORS = ["mr", "trec", "tweeteval_emotion", "banking77", "ag_news"]


def made_up_table(texts, labels, classes, seed):
    """The price and the channel tell something of the class. The age and the customer do not."""
    rng, indices = np.random.default_rng(seed), np.searchsorted(classes, labels)
    levels = np.random.default_rng(0).normal(size=len(classes))
    n_rows, n_channels = len(texts), min(len(classes), 8)
    prices = np.maximum(50 + 20 * (levels[indices] + rng.normal(size=n_rows)), 0)
    is_telling = rng.random(n_rows) < 0.6
    channels = np.where(is_telling, indices % n_channels, rng.integers(n_channels, size=n_rows))
    columns = {"text": texts, "price": prices * (rng.random(n_rows) > 0.2), "channel": channels}
    noise = {"age": rng.integers(18, 80, n_rows), "customer": rng.integers(1000, size=n_rows)}
    return pd.DataFrame(columns | noise)


def tables_of(data_set):
    train, y_train, test, y_test = load_arrays(data_set)
    classes = np.unique(np.r_[y_train, y_test])
    tables = made_up_table(train, y_train, classes, 1), made_up_table(test, y_test, classes, 2)
    return tables[0], y_train, tables[1], y_test


def by_hand(name):
    """A model's first step on the text, beside scikit-learn's usual steps for the other columns."""
    first, last = make_model(name)
    others = (StandardScaler(), NUMBERS), (OneHotEncoder(handle_unknown="ignore"), CATEGORIES)
    return make_pipeline(make_column_transformer((first, "text"), *others), last)


def made_up_columns(data_sets=("banking77", "ohsumed")):
    models = {
        f"{LINEAR}, text alone": lambda: table_pipeline(text="text"),
        f"{CHARACTERS}, all columns": lambda: by_hand(CHARACTERS),
        f"{DEFAULT} after a `ColumnTransformer`": lambda: by_hand(DEFAULT),
        "`table_pipeline()`": (
            lambda: table_pipeline(text="text", numbers=NUMBERS, categories=CATEGORIES)
        ),
    }

    def row(data_set):
        train, y_train, test, y_test = tables_of(data_set)
        scores = (make().fit(train, y_train).score(test, y_test) for make in models.values())
        return [data_set, *(f"{100 * score:.2f}" for score in scores)]

    print_table("Made-up columns: accuracy %", ["Set", *models], map(row, data_sets))


def embeddings():
    from .tasks.embeddings import embed

    def scores(data_set):
        train, y_train, test, y_test = load_arrays(data_set)
        vectors = embed(train), embed(test)
        pairs = zip((train, test), vectors, strict=True)
        tables = [pd.DataFrame({"text": texts, "vector": list(own)}) for texts, own in pairs]
        return [
            make_model(LINEAR).fit(train, y_train).score(test, y_test),
            LogisticRegression(C=10, max_iter=500)
            .fit(vectors[0], y_train)
            .score(vectors[1], y_test),
            table_pipeline(text="text", vectors="vector")
            .fit(tables[0], y_train)
            .score(tables[1], y_test),
        ]

    found = 100 * np.array(list(map(scores, WITH_VECTORS)))
    rows = zip([*WITH_VECTORS, "Mean"], [*found, found.mean(axis=0)], strict=True)
    columns = ["Set", LINEAR, "MiniLM + logistic regression", "`table_pipeline()` on both"]
    cells = ([name, *(f"{score:.2f}" for score in row)] for name, row in rows)
    print_table("With embeddings: accuracy %", columns, cells)


def main():
    made_up_columns()
    embeddings()
