"""Classifying time series, beside Euclidean nearest neighbours and MiniRocket.

MiniRocket and the further sets come with aeon, which holds NumPy back and so has an extra of its
own. Without it, only the sets in NGRAPH_DATA are scored.
"""

import importlib.resources
import importlib.util

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from ngraph import SeriesGraphClassifier

from ._harness import load_rows, print_table

HAS_AEON = importlib.util.find_spec("aeon") is not None
OWN_SETS = "GunPoint", "OSULeaf", "ItalyPowerDemand"
AEON_SETS = (
    "ACSF1", "ArrowHead", "BasicMotions", "JapaneseVowels", "PickupGestureWiimoteZ", "UnitTest",
)  # fmt: skip


def load(name, split):
    """Series of shape (n_steps, n_channels), and their labels."""
    if name in OWN_SETS:
        rows = [row for row in load_rows(f"ucr_{name.lower()}") if row["split"] == split]
        return [np.c_[row["values"]] for row in rows], np.array([row["label"] for row in rows])
    from aeon.datasets import load_from_ts_file

    folder = importlib.resources.files("aeon.datasets") / "data" / name
    series, labels = load_from_ts_file(str(folder / f"{name}_{split.upper()}.ts"))
    return [each.T for each in series], labels


def stretched(series, length):
    """Series x channels x steps, for the peers, which need one length."""
    steps = np.linspace(0, 1, length)
    return np.array(
        [[np.interp(steps, np.linspace(0, 1, len(own)), c) for c in own.T] for own in series]
    )


def accuracies(name):
    (train, y_train), (test, y_test) = load(name, "train"), load(name, "test")
    length = max(map(len, train))
    even, even_test = stretched(train, length), stretched(test, length)
    nearest = KNeighborsClassifier(1).fit(even.reshape(len(train), -1), y_train)
    yield nearest.score(even_test.reshape(len(test), -1), y_test)
    if HAS_AEON:
        from aeon.classification.convolution_based import MiniRocketClassifier

        models = (MiniRocketClassifier(random_state=seed) for seed in range(3))
        yield np.mean([model.fit(even, y_train).score(even_test, y_test) for model in models])
    for model in SeriesGraphClassifier(), SeriesGraphClassifier(position_weight=0):
        yield model.fit(train, y_train).score(test, y_test)


def main():
    scores = {name: list(accuracies(name)) for name in OWN_SETS + (AEON_SETS if HAS_AEON else ())}
    scores["Mean"] = np.mean(list(scores.values()), axis=0)
    peers = ["Euclidean nearest neighbour", *(["MiniRocket"] if HAS_AEON else [])]
    print_table(
        "Time series: accuracy",
        ["Set", *peers, "`SeriesGraphClassifier()`", "The same, `position_weight=0`"],
        ([name, *(f"{score:.3f}" for score in row)] for name, row in scores.items()),
    )
