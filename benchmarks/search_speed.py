"""The speed of search beside bm25s, and of searching many texts against themselves."""

import random
import statistics
import time

from ngraph import GraphIndex

from ._harness import REPEATS, load_rows, measure, print_table
from .tasks.search import ENGINES, articles, cranfield, with_typos


def seconds_of(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def timings(engine, texts, queries):
    start = time.perf_counter()
    index = engine(texts)
    index.retrieve(queries[:1])  # whatever is left for the first query belongs to indexing
    indexing = time.perf_counter() - start
    alone = statistics.median(seconds_of(index.retrieve, query) for query in queries)
    return indexing, alone, seconds_of(index.retrieve, queries)


def queries():
    texts, titles = articles()
    subjects = [row["text"].partition("Subject: ")[2].split("\n")[0] for row in load_rows("20news")]
    sets = {
        "wikispeedia, titles": (texts, titles[::45][:100]),
        "cranfield, questions": (cranfield()[0], cranfield()[1][:100]),
        "20news, subjects": ([row["text"] for row in load_rows("20news")], subjects[::180][:100]),
    }
    rows = []
    for name, data in sets.items():
        runs = [[timings(engine, *data) for engine in ENGINES.values()] for _ in range(REPEATS)]
        for step, work in enumerate(["Indexing", "One query", "100 queries"]):
            ours, peer = (statistics.median(run[at][step] for run in runs) for at in range(2))
            rows.append(
                [name, work, f"{1e3 * ours:,.2f}", f"{1e3 * peer:,.2f}", f"{ours / peer:.1f}"]
            )
    columns = ["Texts and queries", "Work", "Milliseconds", "bm25s", "Time / peer's"]
    print_table("Queries", columns, rows)


def many_texts(count):
    """Stretches of 200 characters of 20news; every tenth is a mistyped copy of the one before."""
    joined, rng = (
        " ".join(" ".join(row["text"].split()) for row in load_rows("20news")),
        random.Random(0),
    )
    texts = [joined[start : start + 200] for start in range(0, 200 * count, 200)]
    texts[1::10] = [with_typos(text, rng, 2) for text in texts[::10]]
    return texts


def against_themselves(count, threshold):
    texts = many_texts(count)
    return lambda: GraphIndex(n_jobs=2).fit(texts).search(threshold=threshold).scores.size


def groups(count, threshold):
    texts = many_texts(count)
    return lambda: GraphIndex(n_jobs=2).fit(texts).duplicates(threshold).max()


def near_duplicates():
    rows, calls = [], {against_themselves: "`search`", groups: "`duplicates`"}
    for count, threshold in ((10_000, 0), (10_000, 0.8), (100_000, 0.8)):
        for work in calls if threshold else [against_themselves]:
            run = measure(work, count, threshold, repeats=1)
            figures = f"{run.seconds:.1f}", f"{run.peak_mb:.0f}"
            rows.append([f"{count:,}", calls[work], threshold, *figures])
    columns = ["Texts", "Call", "`threshold`", "Seconds", "Peak MB"]
    print_table("Indexing, and then all pairs, on two threads", columns, rows)


def main():
    queries()
    near_duplicates()
