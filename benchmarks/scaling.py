"""What hashing costs in accuracy, and whether a cluster that loses a worker changes anything."""

import os
import signal
import tempfile
from functools import partial
from pathlib import Path

import dask.bag
import numpy as np
from distributed import Client, LocalCluster
from sklearn.pipeline import make_pipeline

from ngraph import CentroidGraphClassifier, NGramGraphTransformer, cluster, fit_stream

from ._harness import load_split, print_table


def pipeline(n_features):
    return make_pipeline(
        NGramGraphTransformer(n_features=n_features), CentroidGraphClassifier("evidence")
    )


def hashing():
    widths = {"Vocabulary": None, "2^18": 2**18, "2^20": 2**20, "2^22": 2**22}
    rows = []
    for name in ("20news", "r8", "mr"):
        train, labels, test, truth = load_split(name)
        models = (fit_stream(zip(train, labels, strict=True), pipeline(n)) for n in widths.values())
        rows.append([name, *(f"{100 * model.score(test, truth):.1f}" for model in models)])
    print_table("Accuracy by `n_features`, %", ["Data", *widths], rows)


def die_once(mark, victim, row):
    if row == victim and not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return row


def killed_worker():
    train, labels, test, _ = load_split("r8")
    rows = list(zip(train, labels, strict=True))
    expected = pipeline(2**22).fit(train, labels).predict(test)
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0") as local,
        Client(local),
    ):
        mark = Path(folder, "killed")
        data = dask.bag.from_sequence(rows, npartitions=8)
        model = cluster.fit(data.map(partial(die_once, mark, rows[len(rows) // 2])))
        results = cluster.predict(dask.bag.from_sequence(test, npartitions=4), model).compute()
        n_killed = int(mark.exists())
    n_same = np.count_nonzero(expected == [label for label, _ in results])
    columns = ["Workers killed", "Test texts", "Labelled as on one machine"]
    print_table("Two Dask workers on r8", columns, [[n_killed, len(test), n_same]])


def main():
    hashing()
    killed_worker()
