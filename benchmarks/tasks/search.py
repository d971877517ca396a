"""The search tasks, and the engines behind one interface."""

import random
import string

import numpy as np

from ngraph import GraphIndex

from .._harness import load_rows


class Ours:
    def __init__(self, texts):
        self.index = GraphIndex().fit(texts)
        self.retrieve = self.index.search

    def search(self, queries, k=10):
        return self.index.search(queries, k).indices


class BM25S:
    """As its README sets it up: English stop words and a Snowball stemmer."""

    def __init__(self, texts):
        import bm25s
        import Stemmer

        self.tokenize, self.stemmer, self.index = (
            bm25s.tokenize,
            Stemmer.Stemmer("en"),
            bm25s.BM25(),
        )
        self.index.index(self.words(texts), show_progress=False)

    def words(self, texts):
        return self.tokenize(texts, stopwords="en", stemmer=self.stemmer, show_progress=False)

    def retrieve(self, queries, k=10):
        return self.index.retrieve(self.words(queries), k=k, show_progress=False)

    def search(self, queries, k=10):
        indices, scores = self.retrieve(queries, k)
        return np.where(scores > 0, indices, -1)


ENGINES = {"`GraphIndex`": Ours, "bm25s": BM25S}


def cranfield():
    """Abstracts, queries, and queries x abstracts of gains from 4 (best) to 0."""
    rows = load_rows("cranfield")
    texts, queries = ([r for r in rows if r["kind"] == kind] for kind in ("document", "query"))
    gains = [[5 - query["relevant"].get(text["id"], 5) for text in texts] for query in queries]
    return [r["text"] for r in texts], [r["text"] for r in queries], np.array(gains)


def articles():
    """Texts and their titles."""
    rows = load_rows("wikispeedia")
    return [row["text"] for row in rows], [row["title"].replace("_", " ") for row in rows]


def with_typos(text, rng, count=1):
    """Replace characters by other letters."""
    characters = list(text)
    for at in rng.sample(range(len(text)), count):
        characters[at] = rng.choice(string.ascii_lowercase.replace(text[at].lower(), ""))
    return "".join(characters)


def ndcg(found, gains):
    discounts = 1 / np.log2(np.arange(found.shape[1]) + 2)
    best = -np.sort(-gains, axis=1)[:, : found.shape[1]]
    return np.take_along_axis(gains, found, axis=1) * (found >= 0) @ discounts / (best @ discounts)


def reciprocal_ranks(found, wanted):
    return (found == np.asarray(wanted)[:, None]) @ (1 / np.arange(1, found.shape[1] + 1))


def sample_texts(name, count):
    rows = load_rows(name)
    return random.Random(0).sample(rows, min(count, len(rows)))
