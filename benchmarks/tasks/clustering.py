"""The clustering task, and the peer that the benchmarks of quality and of speed share."""

import random

from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from .._harness import load_split

SETS = "r8", "20news", "ag_news", "banking77", "masakhanews_yor", "ohsumed", "webkb"


def held_out_sample(name, size=3000):
    """Texts of the test split, and their labels."""
    rows = list(zip(*load_split(name)[2:], strict=True))
    texts, labels = zip(*random.Random(0).sample(rows, min(size, len(rows))), strict=True)
    return list(texts), list(labels)


def tfidf_peer(texts, k, seed):
    return make_pipeline(
        TfidfVectorizer(sublinear_tf=True, min_df=2, stop_words="english"),
        TruncatedSVD(2 * k, random_state=seed),
        Normalizer(),
        KMeans(k, n_init=10, random_state=seed),
    ).fit_predict(texts)
