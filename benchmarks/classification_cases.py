"""Few examples, rare classes, several labels and very many classes. Nothing here is timed."""

import numpy as np
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer

from ._classifiers import CHARACTERS, DEFAULT, LINEAR, SUITE, WORDS, make_model
from ._harness import load_arrays, load_split, measure, print_table

MODELS = [WORDS, CHARACTERS, DEFAULT, LINEAR]
MAX_TEST_TEXTS = 1500


def few_examples():
    means = []
    for data_set in SUITE:
        train, y_train, test, y_test = load_arrays(data_set)
        tested = np.random.default_rng(0).permutation(len(test))[:MAX_TEST_TEXTS]
        scores = []
        for rng in map(np.random.default_rng, range(5)):
            by_class = (np.flatnonzero(y_train == label) for label in sorted(set(y_train)))
            rows = np.concatenate([rng.permutation(each)[:8] for each in by_class])
            fitted = (make_model(name).fit(train[rows], y_train[rows]) for name in MODELS)
            scores.append([100 * model.score(test[tested], y_test[tested]) for model in fitted])
        means.append(np.mean(scores, axis=0))
    rows = zip([*SUITE, "Mean"], [*means, np.mean(means, axis=0)], strict=True)
    cells = ([name, *(f"{score:.2f}" for score in scores)] for name, scores in rows)
    print_table("Eight examples a class: accuracy %", ["Set", *MODELS], cells)


def rare_class(name):
    train, y_train, test, y_test = load_arrays("mr")
    rows = [*np.flatnonzero(y_train == "pos")[:3000], *np.flatnonzero(y_train == "neg")[:600]]
    model = make_model(name)
    model[-1].set_params(class_weight="balanced")
    return f1_score(y_test, model.fit(train[rows], y_train[rows]).predict(test), average="macro")


def long_texts(name):
    train, y_train, test, y_test = load_arrays("20news")
    groups = sorted(set(y_train))[::4]
    train, y_train = train[kept := np.isin(y_train, groups)], y_train[kept]
    cut = [text[: 5000 if y == groups[0] else 200] for text, y in zip(train, y_train, strict=True)]
    short = [text[:200] for text in test[np.isin(y_test, groups)]]
    return np.mean(make_model(name).fit(cut, y_train).predict(short) == groups[0])


def several_labels(name, data_set):
    train, y_train, test, y_test = load_split(data_set)
    model, binarizer = make_model(name), MultiLabelBinarizer().fit(y_train + y_test)
    if name in (WORDS, CHARACTERS):
        model.set_params(linearsvc=OneVsRestClassifier(model[-1]))
    predicted = model.fit(train, binarizer.transform(y_train)).predict(test)
    return f1_score(binarizer.transform(y_test), predicted, average="micro")


def nonsense(name):
    model = make_model(name).fit(*load_split("20news")[:2])
    return model.predict_proba(["hello", "asdf qwer"]).max()


def many_classes(name, n_classes):
    """Each class is ten pieces of 120 characters from one post."""
    posts = [post for post in load_split("20news")[0] if len(post) >= 1200][:n_classes]
    texts = [post[-1200:][start : start + 120] for post in posts for start in range(0, 1200, 120)]
    return lambda: len(make_model(name).fit(texts, np.arange(len(texts)) // 10).classes_)


def awkward_data():
    ours = [DEFAULT, LINEAR]

    def row(title, work, names, decimals=3):
        return [
            title,
            *(f"{work(name):.{decimals}f}" if name in names else "" for name in [WORDS, *ours]),
        ]

    def peak(n_classes):
        return lambda name: measure(many_classes, name, n_classes, repeats=1).peak_mb

    cases = [
        ("mr with 3,000 pos and 600 neg, balanced: macro F1", rare_class, MODELS),
        ("One of five newsgroups has long posts: its share of the predictions", long_texts, MODELS),
        ("nlupp_banking: micro F1", lambda name: several_labels(name, "nlupp_banking"), MODELS),
        ("reuters_modapte: micro F1", lambda name: several_labels(name, "reuters_modapte"), MODELS),
        ('"hello" and "asdf qwer" under 20news: the highest probability', nonsense, ours),
        ("1,000 classes of ten texts: peak MB", peak(1000), ours, 0),
        ("5,000 classes of ten texts: peak MB", peak(5000), [DEFAULT], 0),
    ]
    print_table("Awkward data", ["Case", WORDS, *ours], (row(*case) for case in cases))


def published_forms():
    names, data_sets = ["Published", "Published, noise removed", "Published, by `value`"], SUITE[:3]

    def accuracy(name, train, y_train, test, y_test):
        return f"{100 * make_model(name).fit(train, y_train).score(test, y_test):.2f}"

    rows = ([name, *(accuracy(name, *load_split(each)) for each in data_sets)] for name in names)
    print_table("The published forms: accuracy %", ["Model", *data_sets], rows)


def main():
    awkward_data()
    few_examples()
    published_forms()
