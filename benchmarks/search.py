"""The quality of search beside bm25s, and what a threshold for near-duplicates finds."""

import random

import numpy as np

from ngraph import GraphIndex

from ._harness import load_rows, print_table
from .tasks.search import (
    ENGINES,
    articles,
    cranfield,
    ndcg,
    reciprocal_ranks,
    sample_texts,
    with_typos,
)

THRESHOLDS = 0.5, 0.7, 0.8, 0.9


def both(scores):
    """Over all queries, and over every second one, which had no part in choosing the settings."""
    return f"{scores.mean():.3f} ({scores[1::2].mean():.3f})"


def questions(engine):
    texts, queries, gains = cranfield()
    yield "cranfield, nDCG@10", both(ndcg(engine(texts).search(queries), gains))


def titles(engine):
    texts, queries = articles()
    index, rng = engine(texts), random.Random(0)
    mistyped = [with_typos(query, rng) for query in queries]
    for name, each in (("wikispeedia by title, MRR@10", queries), ("With one typo", mistyped)):
        yield name, both(reciprocal_ranks(index.search(each), range(len(texts))))


def same_label(engine):
    for name in ("20news", "banking77", "ag_news", "ohsumed", "chnsenticorp", "wisesight"):
        rows = sample_texts(name, 3000)
        texts, labels = [row["text"] for row in rows], np.array([row["label"] for row in rows])
        found = engine(texts[500:]).search(texts[:500], 5)
        is_same = (labels[500:][found] == labels[:500, None]) & (found >= 0)
        yield f"{name}, precision@5", f"{is_same.mean():.3f}"


def passages(engine):
    for name, length in (("chnsenticorp", 6), ("wisesight", 12)):
        texts, rng = [row["text"] for row in sample_texts(name, 3000)], random.Random(0)
        wanted = [row for row, text in enumerate(texts) if len(text) > 2 * length][:500]
        queries = [texts[row][rng.randrange(len(texts[row]) - length) :][:length] for row in wanted]
        ranks = reciprocal_ranks(engine(texts).search(queries), wanted)
        yield f"{name} by {length} of a text's characters, MRR@10", f"{ranks.mean():.3f}"


def relevance():
    tasks = questions, titles, same_label, passages
    columns = [dict(row for task in tasks for row in task(each)) for each in ENGINES.values()]
    rows = [[task, *(column[task] for column in columns)] for task in columns[0]]
    print_table("Relevance", ["Task", *ENGINES], rows)


def near_duplicates():
    rng = random.Random(0)
    edits = {
        "A typo in 100 characters": lambda text: with_typos(text, rng, 1 + len(text) // 100),
        "The last tenth cut": lambda text: text[: len(text) * 9 // 10],
        "Every tenth word dropped": lambda text: " ".join(
            word for number, word in enumerate(text.split()) if number % 10 != 4
        ),
        "The last half cut": lambda text: text[: len(text) // 2],
    }
    rows = []
    for name in ("banking77", "ag_news", "wikispeedia"):
        texts = [row["text"] for row in sample_texts(name, 3000)]
        index = GraphIndex().fit(texts)
        cases = {}
        for edit, apply in edits.items():
            found = index.search(list(map(apply, texts[:300])), measure="cosine", threshold=0.5)
            cases[edit] = (found.scores * (found.indices == np.arange(300)[:, None])).max(axis=1)
        cases["None: the nearest other text"] = index.search(k=1, threshold=0.5).scores[:, 0]
        title = f"{name} ({np.median(list(map(len, texts))):.0f})"
        rows += [
            [title, case, *(f"{(scores >= each).mean():.0%}" for each in THRESHOLDS)]
            for case, scores in cases.items()
        ]
    columns = ["Texts (median characters)", "Change", *map(str, THRESHOLDS)]
    print_table("The share that reaches a threshold of the cosine", columns, rows)


def long_texts():
    """Unrelated texts share more edges the longer they are."""
    joined, rows = " ".join(row["text"] for row in load_rows("wikispeedia")), []
    for length in (10**3, 10**4, 10**5, 5 * 10**5):
        texts = [joined[start : start + length] for start in range(0, 20 * 5 * 10**5, 5 * 10**5)]
        rows.append([f"{length:,}", f"{GraphIndex().fit(texts).search(k=1).scores.max():.2f}"])
    print_table("20 different stretches of wikispeedia", ["Characters", "Highest cosine"], rows)


def main():
    relevance()
    near_duplicates()
    long_texts()
