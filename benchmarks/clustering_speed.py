"""The time of ``ngraph topics`` beside a script with TF-IDF, and how it grows with the texts."""

import os
import random
import subprocess
import sys
from functools import partial
from pathlib import Path

from ngraph import find_topics

from ._harness import load_rows, measure, print_table

PEER = """
from benchmarks._harness import load_rows
from benchmarks.tasks.clustering import tfidf_peer
print(tfidf_peer([row["text"] for row in load_rows("20news")], 20, 0))
"""


def program(*arguments):
    run = partial(subprocess.run, check=True, capture_output=True)
    return lambda: run([sys.executable, *arguments]).returncode


def beside_the_peer():
    path = str(Path(os.environ["NGRAPH_DATA"], "20news.jsonl.gz"))
    ours = measure(program, "-m", "ngraph", "topics", path, "--topics", "20").seconds
    peer = measure(program, "-c", PEER).seconds
    columns = ["`ngraph topics`", "TF-IDF + SVD + KMeans", "Time / peer's"]
    row = [f"{ours:.1f}", f"{peer:.1f}", f"{ours / peer:.1f}"]
    print_table("Seconds for all of 20news, from start to end", columns, [row])


def short_texts(count):
    """Each is two questions of banking77."""
    questions, rng = [row["text"] for row in load_rows("banking77")], random.Random(0)
    texts = [" ".join(rng.choices(questions, k=2)) for _ in range(count)]
    return lambda: len(find_topics(texts, n_jobs=2))


def growth():
    rows = []
    for count in 10**4, 10**5, 10**6:
        run = measure(short_texts, count, repeats=1)
        rows.append([f"{count:,}", f"{run.seconds:.1f}", f"{run.peak_mb:.0f}"])
    print_table("`find_topics` on texts of 120 characters", ["Texts", "Seconds", "Peak MB"], rows)


def main():
    beside_the_peer()
    growth()
