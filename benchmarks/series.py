"""Classifying time series, beside Euclidean nearest neighbours and MiniRocket.

MiniRocket and the further sets come with aeon, which holds NumPy back and so has an extra of its
own. Without it, only the sets in NGRAPH_DATA are scored.
"""

import importlib.resources
import importlib.util
import time

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from ngraph import SeriesGraphClassifier

from ._harness import load_rows, measure, print_table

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


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def run(model, train, y_train, test, y_test):
    """Accuracy, the seconds to fit and predict, and the seconds to predict one series."""
    start = time.perf_counter()
    accuracy = model.fit(train, y_train).score(test, y_test)
    total = time.perf_counter() - start
    return accuracy, total, np.median([seconds(model.predict, test[i : i + 1]) for i in range(9)])


def compare(name):
    """The nearest neighbour's accuracy, and the figures of ``run`` for each model, over seeds."""
    from aeon.classification.convolution_based import MiniRocketClassifier

    (train, y_train), (test, y_test) = load(name, "train"), load(name, "test")
    length = max(map(len, train))
    even, even_test = stretched(train, length), stretched(test, length)
    nearest = KNeighborsClassifier(1).fit(even.reshape(len(train), -1), y_train)
    contenders = [(MiniRocketClassifier, even, even_test), (SeriesGraphClassifier, train, test)]
    figures = []
    for kind, given, asked in contenders:
        kind().fit(given[:6], np.arange(6) % 2)  # so that no timing includes compiling
        runs = [run(kind(random_state=seed), given, y_train, asked, y_test) for seed in range(3)]
        accuracies, totals, singles = zip(*runs, strict=True)
        figures.append((np.mean(accuracies), np.median(totals), np.median(singles)))
    return nearest.score(even_test.reshape(len(test), -1), y_test), *np.transpose(figures)


def fitting_many(n_series, max_exemplars):
    threadpool_limits(1)
    rng = np.random.default_rng(0)
    labels = np.arange(n_series) % 4
    series = np.sin(np.arange(24) / (3 + labels[:, None]) + rng.uniform(0, 7, (n_series, 1)))
    series += rng.normal(size=series.shape)
    model = SeriesGraphClassifier(max_exemplars=max_exemplars).fit(series[:8], labels[:8])
    return lambda: len(model.fit(series, labels).classes_)


def with_ratio(times, unit):
    """Each time, and ours over the peer's."""
    return [*(f"{each * unit:.2f}" for each in times), f"{times[1] / times[0]:.2f}"]


def compare_all():
    names = OWN_SETS + AEON_SETS
    with threadpool_limits(1):
        nearest, accuracies, totals, singles = map(np.array, zip(*map(compare, names), strict=True))
    models = ["MiniRocket", "`SeriesGraphClassifier()`"]
    scores = np.column_stack([nearest, accuracies])
    rows = zip([*names, "Mean"], [*scores, scores.mean(axis=0)], strict=True)
    print_table(
        "Time series: accuracy",
        ["Set", "Euclidean nearest neighbour", *models],
        ([name, *(f"{score:.3f}" for score in row)] for name, row in rows),
    )
    sides = ["MiniRocket", "ours", "ratio"]
    rows = zip(
        [*names, "Sum"], [*totals, totals.sum(axis=0)], [*singles, singles.sum(axis=0)], strict=True
    )
    print_table(
        "Time series: seconds to fit and predict, and milliseconds for one series",
        ["Set", *(f"{job}, {side}" for job in ("All", "One") for side in sides)],
        ([name, *with_ratio(total, 1), *with_ratio(single, 1000)] for name, total, single in rows),
    )


def fit_many(sizes):
    runs = {size: measure(fitting_many, *size, repeats=1) for size in sizes}
    print_table(
        "Time series: fitting simulated series of 24 steps",
        ["Series", "`max_exemplars`", "Seconds", "MB beyond the libraries and the data"],
        (
            [
                *map("{:,}".format, size),
                f"{each.seconds:.1f}",
                f"{each.peak_mb - each.start_mb:.0f}",
            ]
            for size, each in runs.items()
        ),
    )


def main():
    if not importlib.util.find_spec("aeon"):
        print("Skipping series, which needs aeon; see docs/benchmarks.md.")
        return
    compare_all()
    fit_many([(1_000, 1_000), (10_000, 1_000), (10_000, 100), (100_000, 100)])
