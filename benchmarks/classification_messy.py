"""Rare classes, near-copies, a huge weight and very few texts. Nothing here is timed."""

from statistics import mean

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.multiclass import OneVsRestClassifier

from ._classifiers import CHARACTERS, DEFAULT, LINEAR, calibration_error, make_model
from ._harness import load_arrays, load_rows, print_table

OURS = [DEFAULT, LINEAR]
RARE_CLASSES = {"sms_spam": "spam", "ag_news": "Business", "r8": "trade", "trec": "LOC"}
N_COMMON, N_DRAWS = 2600, 3


def with_rare_class(data_set, n_rare, seed):
    train, y_train, test, y_test = load_arrays(data_set)
    rng, is_rare = np.random.default_rng(seed), y_train == RARE_CLASSES[data_set]
    rare, common = (rng.permutation(np.flatnonzero(each)) for each in (is_rare, ~is_rare))
    rows = np.r_[rare[:n_rare], common[:N_COMMON]]
    return train[rows], is_rare[rows], test, y_test == RARE_CLASSES[data_set]


def rare_classes(names=(CHARACTERS, *OURS)):
    def area(name, train, y_train, test, y_test):
        return roc_auc_score(y_test, make_model(name).fit(train, y_train).decision_function(test))

    rows = {}
    for data_set in RARE_CLASSES:
        for n_rare in (10, 30):
            draws = [with_rare_class(data_set, n_rare, seed) for seed in range(N_DRAWS)]
            rows[f"{data_set}, {n_rare}"] = [mean(area(x, *d) for d in draws) for x in names]
    rows["Mean"] = np.mean(list(rows.values()), axis=0)
    cells = ([case, *(f"{area:.3f}" for area in areas)] for case, areas in rows.items())
    print_table("A rare class: ROC area", ["Set, texts of the class", *names], cells)


def balanced_rare_spam(name):
    """The shares of good messages called spam, and of spam that is found."""
    shares = []
    for seed in range(N_DRAWS):
        train, y_train, test, y_test = with_rare_class("sms_spam", 10, seed)
        model = make_model(name)
        model[-1].set_params(class_weight="balanced")
        found = model.fit(train, y_train).predict(test)
        shares.append([found[~y_test].mean(), found[y_test].mean()])
    return "{:.3f} / {:.3f}".format(*np.mean(shares, axis=0))


def _calibration(model, test, y_test):
    accuracy, error = calibration_error(model.predict_proba(test), model.classes_, y_test)
    return f"{accuracy:.3f} / {error:.3f}"


def near_copies(name):
    train, y_train, test, y_test = load_arrays("mr")
    numbers = iter(np.random.default_rng(0).integers(10_000, 100_000, 2 * len(train)))
    variants = [
        each
        for text in train
        for each in (text, f"Re: {text}", f"[#{next(numbers)}] {text}", f"{text} #{next(numbers)}")
    ]
    return _calibration(make_model(name).fit(variants, y_train.repeat(4)), test, y_test)


def huge_weight(name):
    train, y_train, test, y_test = load_arrays("mr")
    model, weights = make_model(name), np.r_[100_000, np.ones(len(train) - 1)]
    model.fit(train, y_train, **{f"{model.steps[-1][0]}__sample_weight": weights})
    return _calibration(model, test, y_test)


def one_text_a_language(name, n_languages, length):
    """Trains on each text's first half, and tests on pieces of the second."""
    rows = np.random.default_rng(0).permutation(load_rows("udhr"))[:n_languages]
    halves = [row["text"][: len(row["text"]) // 2] for row in rows]
    model = make_model(name).fit(halves, [row["label"] for row in rows])
    pieces, labels = zip(
        *(
            (row["text"][start : start + length], row["label"])
            for row, half in zip(rows, halves, strict=True)
            for start in range(len(half), len(row["text"]) - length, 1000)
        ),
        strict=True,
    )
    found = model.predict_proba(pieces)
    is_right = model.classes_[found.argmax(axis=1)] == labels
    return f"{is_right.mean():.3f} / {found.max(axis=1)[is_right].mean():.3f}"


def made_up_label_sets(n_texts, rng):
    """Two labels, each with its own words. A third of the texts have both."""
    topics = [["invoice", "refund", "charged", "card"], ["parcel", "courier", "late", "depot"]]
    others = [
        "hello",
        "please",
        "thanks",
        "my",
        "the",
        "is",
        "still",
        "again",
        "today",
        "help",
        "order",
        "account",
    ]
    marks = np.array([[1, 0], [0, 1], [1, 1]])[rng.integers(3, size=n_texts)]
    own = (
        [word for i in np.flatnonzero(row) for word in rng.choice(topics[i], 2)] for row in marks
    )
    return [" ".join(rng.permutation([*words, *rng.choice(others, 6)])) for words in own], marks


def few_label_sets(name):
    def accuracy(rng):
        model = make_model(name)
        if name == CHARACTERS:
            model.set_params(linearsvc=OneVsRestClassifier(model[-1]))
        return model.fit(*made_up_label_sets(80, rng)).score(*made_up_label_sets(300, rng))

    return f"{mean(accuracy(np.random.default_rng(seed)) for seed in range(5)):.3f}"


def calibration_cases():
    cases = {
        "Ten spam texts, balanced: good called spam / spam found": balanced_rare_spam,
        "mr with four variants of each text: accuracy / calibration error": near_copies,
        "mr with one weight of 100,000: the same": huge_weight,
        "One text for each of 380 languages: accuracy / confidence when right": (
            lambda name: one_text_a_language(name, 380, 200)
        ),
        "The same for 10 languages": lambda name: one_text_a_language(name, 10, 200),
        "Two labels on 80 made-up texts: accuracy": few_label_sets,
    }
    rows = ([case, *map(work, OURS)] for case, work in cases.items())
    print_table("Messy data", ["Case", *OURS], rows)


def main():
    rare_classes()
    calibration_cases()
