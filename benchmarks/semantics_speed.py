"""The time of disambiguation, pruning and clustering, each from a cold start."""

from collections import Counter
from itertools import islice

import networkx

from ngraph.semantics import (
    WordNet,
    disambiguate,
    disambiguate_text,
    layered_clustering,
    prune_concepts,
)

from ._harness import load_rows, measure, print_table
from .tasks import semantics as tasks


def commonest_lemmas(count):
    """Each brings all its senses, in every part of speech."""
    wordnet = WordNet()
    lemmas = Counter(
        row["lemmas"][target["index"]] for row in load_rows("wsd_all") for target in row["targets"]
    )
    distinct = {tuple(wordnet.senses(lemma)): lemma for lemma, _ in lemmas.most_common()}
    return list(distinct.values())[:count]


def many_terms():
    terms = commonest_lemmas(2000)
    return lambda: f"{disambiguate(terms).sweeps} sweeps"


def running_text():
    text = "\n".join(" ".join(row["tokens"]) for row in load_rows("wsd_all"))
    return lambda: f"{len(disambiguate_text(text).senses):,} mentions"


def pruning(choose):
    terms = commonest_lemmas(100)
    return lambda: f"{len(prune_concepts(terms, disambiguate=choose).items)} concepts"


def clustering():
    matrix = tasks.planted("undirected", 0)[0]
    return lambda: f"{len(layered_clustering(matrix).leaves())} groups"


def clustering_by_networkx():
    graph = networkx.from_numpy_array(tasks.planted("undirected", 0)[0])
    return lambda: f"{len(next(islice(networkx.community.girvan_newman(graph), 7, None)))} groups"


def main():
    jobs = {
        "`disambiguate`, 2,000 distinct terms": [many_terms],
        "`disambiguate_text`, all of wsd_all as plain text": [running_text],
        "`prune_concepts`, 100 terms": [pruning, True],
        "`prune_concepts`, 100 terms with all their senses": [pruning, False],
        "`layered_clustering`, 108 nodes": [clustering],
        "networkx's `girvan_newman`, the same graph": [clustering_by_networkx],
    }
    runs = {name: measure(*job) for name, job in jobs.items()}
    rows = [
        [name, run.result, f"{run.seconds:.1f}", f"{run.peak_mb:.0f}"] for name, run in runs.items()
    ]
    print_table("Time and memory", ["Job", "Result", "Seconds", "Peak MB"], rows)
