"""Time and memory of linking large tables, and what the candidate step keeps."""

import random

from ngraph import RecordLinker

from ._harness import measure, one_thread, print_table
from .linking import link_by_tfidf
from .tasks.linking import link_f1
from .tasks.people import mistype, people

SMALL, LARGE = 10_000, 100_000


def tables(size):
    left, order = people(size, seed=1), random.Random(0).sample(range(size), size)
    return left, mistype([left[i] for i in order]), {(i, j) for j, i in enumerate(order)}


def by_graphs(size):
    left, right, true = tables(size)
    return lambda: link_f1(RecordLinker().link(left, right).pairs, true)


def by_tfidf(size):
    left, right, true = tables(size)
    return lambda: link_f1(link_by_tfidf(left, right, true), true)


@one_thread()
def main():
    runs = [
        ("TF-IDF, exact neighbours", SMALL, measure(by_tfidf, SMALL)),
        ("`RecordLinker()`", SMALL, measure(by_graphs, SMALL)),
        ("`RecordLinker()`", LARGE, measure(by_graphs, LARGE)),
    ]
    peer = runs[0][2].seconds
    rows = [
        [
            name,
            f"{size:,}",
            f"{run.seconds:.1f}",
            f"{run.seconds / peer:.2f}",
            f"{run.peak_mb:.0f}",
            f"{run.result:.3f}",
        ]
        for name, size, run in runs
    ]
    columns = ["Method", "Rows a table", "Seconds", "Time / first row's", "Peak MB", "F1"]
    print_table("Linking made-up people with their mistyped copies, one thread", columns, rows)

    left, right, true = tables(LARGE)
    pairs = RecordLinker().candidates(left, right)
    kept = len(true.intersection(map(tuple, pairs.tolist()))) / len(true)
    row = [f"{LARGE:,}", f"{len(pairs):,}", f"{kept:.2%}"]
    print_table("The candidate step", ["Rows a table", "Pairs compared", "True pairs kept"], [row])
