"""How well topics agree with the labels of seven sets, beside TF-IDF and a pretrained model."""

import json

import numpy as np
from click.testing import CliRunner
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.pipeline import make_pipeline

from ngraph import CentroidGraphClustering, NGramGraphTransformer, cli

from ._harness import print_table
from .tasks.clustering import SETS, held_out_sample, tfidf_peer
from .tasks.embeddings import embed


def command(texts, k, seed):
    arguments = (
        f"topics - --topics {k} --seed {seed} --show texts --format json --input-format json"
    )
    given = json.dumps([{"text": text} for text in texts])
    result = CliRunner().invoke(cli.main, arguments, given, catch_exceptions=False)
    return [row["topic"] for row in json.loads(result.stdout)]


def pipeline(texts, k, seed):
    steps = NGramGraphTransformer(lowercase=True), CentroidGraphClustering(k, random_state=seed)
    return make_pipeline(*steps).fit_predict(texts)


def minilm(texts, k, seed):
    return KMeans(k, n_init=10, random_state=seed).fit_predict(embed(texts))


METHODS = {
    "`ngraph topics`": command,
    "`CentroidGraphClustering` on lower-case graphs": pipeline,
    "TF-IDF + SVD + KMeans": tfidf_peer,
    "MiniLM + KMeans": minilm,
}


def agreement(method, name):
    texts, labels = held_out_sample(name)
    found = (method(texts, len(set(labels)), seed) for seed in range(3))
    return np.mean([adjusted_mutual_info_score(labels, each) for each in found])


def main():
    scores = np.array([[agreement(method, name) for method in METHODS.values()] for name in SETS])
    rows = zip([*SETS, "Mean"], [*scores, scores.mean(axis=0)], strict=True)
    cells = ([name, *(f"{score:.3f}" for score in row)] for name, row in rows)
    print_table("Adjusted mutual information", ["Set", *METHODS], cells)
