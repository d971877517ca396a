"""Quality of relatedness, polarity, disambiguation, layered clustering and concept pruning."""

import math
import random
from collections import Counter
from itertools import chain, groupby

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage, to_tree
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from ngraph.semantics import (
    LinkGraph,
    PolarityClassifier,
    WordNet,
    disambiguate,
    disambiguate_text,
    layered_clustering,
    prune_concepts,
)
from ngraph.semantics.disambiguation import choose_senses

from ._harness import load_rows, load_split, print_table
from .tasks import semantics as tasks
from .tasks.clustering import SETS

SLIDES = {
    ("run", "jump"): 0.0017,
    ("smart", "stupid"): 0.0020,
    ("run", "walk"): 0.0020,
    ("smart", "pretty"): 0.0036,
    ("smart", "clever"): 0.0,
    ("hollow", "empty"): 0.1576,
    ("run", "operate"): 0.2162,
    ("hollow", "holler"): 0.3105,
}


def glosses(word, wordnet):
    return " ".join(
        " ".join([*sense.synonyms, sense.definition, *sense.examples])
        for sense in wordnet.senses(word)
    )


def gloss_cosine(firsts, seconds, wordnet):
    texts = [glosses(word, wordnet) for word in firsts + seconds]
    vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(texts)
    return np.ravel(vectors[: len(firsts)].multiply(vectors[len(firsts) :]).sum(axis=1))


def relatedness(wordnet):
    methods = {
        "Default": wordnet.paired_relatedness,
        "Published": lambda *pairs: wordnet.paired_relatedness(*pairs, form="published"),
        "TF-IDF cosine of the glosses": lambda *pairs: gloss_cosine(*pairs, wordnet),
    }
    table = {name: [name] for name in methods}
    for rows in map(load_rows, ("wordsim353", "simlex999")):
        for name, method in methods.items():
            scores = method(*tasks.word_pairs(rows))
            parts = slice(None), slice(1, None, 2)
            table[name] += [f"{tasks.agreement(scores[p], rows[p]):.3f}" for p in parts]
    columns = ["Spearman", "wordsim353", "held-out half", "simlex999", "held-out half"]
    print_table("Word relatedness", columns, table.values())
    forms = "published", "default"
    rows = [
        [*pair, f"{theirs:.4f}", *(f"{wordnet.relatedness(*pair, form=f):.4f}" for f in forms)]
        for pair, theirs in SLIDES.items()
    ]
    print_table("The slides' pairs", ["First", "Second", "Slides", "Published", "Default"], rows)


def polarity(wordnet):
    known = [row for row in load_rows("opinion_lexicon") if row["word"] in wordnet]
    words, labels = ([row[field] for row in known] for field in ("word", "label"))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    peer = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())
    published = PolarityClassifier(wordnet, measure="normalized_value", form="published")
    runs = {
        "Default": (PolarityClassifier(wordnet), words),
        "Published": (published, words),
        "TF-IDF of the glosses + LinearSVC": (peer, [glosses(word, wordnet) for word in words]),
    }
    rows = [
        [name, f"{cross_val_score(*run, labels, cv=folds).mean():.3f}"]
        for name, run in runs.items()
    ]
    rows.append(["Majority class", f"{max(Counter(labels).values()) / len(labels):.3f}"])
    print_table(f"Polarity of {len(words):,} words, five folds", ["Model", "Accuracy"], rows)

    test = list(zip(*load_split("mr")[2:], strict=True))
    sentences, truth = zip(*random.Random(0).sample(test, 1000), strict=True)
    sign = {row["word"]: 1 if row["label"] == "pos" else -1 for row in load_rows("opinion_lexicon")}
    counted = [sum(sign.get(word, 0) for word in text.split()) > 0 for text in sentences]
    model = PolarityClassifier(wordnet).fit(words, labels)
    rows = [
        ["Through senses and seed words", f"{model.score(sentences, truth):.3f}"],
        ["Counting the seed words", f"{np.mean(counted == (np.array(truth) == 'pos')):.3f}"],
    ]
    print_table("Polarity of 1,000 mr test sentences", ["Method", "Accuracy"], rows)


def senses(wordnet):
    documents = tasks.tagged_documents(load_rows("wsd_all"), wordnet)
    methods = {
        "`disambiguate_text`": lambda mentions: disambiguate_text(mentions, wordnet).senses,
        "The same, no prior, senses shuffled": lambda each: tasks.without_order(each, wordnet),
        "`disambiguate`, a sentence at a time": lambda mentions: [
            sense
            for _, sentence in groupby(mentions, lambda mention: mention.sentence)
            for sense in disambiguate([each.senses for each in sentence], wordnet).senses
        ],
        "First sense": lambda mentions: [mention.senses[0] for mention in mentions],
    }
    rows = []
    for name, choose in methods.items():
        hits = tasks.hits(documents, choose)
        hits = {f"{tasks.DEVELOPMENT} (tuning)": hits.pop(tasks.DEVELOPMENT), **hits}
        hits["All but tuning"] = np.concatenate(list(hits.values())[1:])
        rows.append([name, *(f"{100 * np.mean(each):.1f}" for each in hits.values())])
    print_table("Word senses", ["F1", *hits], rows)
    exactness(documents, wordnet)


def exactness(documents, wordnet):
    sentences = {}
    for document in documents.values():
        for mention, gold in document:
            if gold:
                sentences.setdefault(mention.sentence, {})[mention.senses] = None
    searchable = [
        list(terms)
        for terms in sentences.values()
        if sum(len(term) > 1 for term in terms) > 1 and math.prod(map(len, terms)) <= 10**7
    ]
    matrices = [wordnet.sense_relatedness(list(chain(*terms))) for terms in searchable]
    rows = []
    for name, prior in (("The paper's", 0), ("With the default prior", wordnet.prior_weight)):
        is_exact, sweeps = [], []
        for terms, matrix in zip(searchable, matrices, strict=True):
            fast, exact = (
                choose_senses(terms, wordnet, method, prior, matrix)[1]
                for method in ("fast", "exact")
            )
            is_exact.append(fast[-1] >= exact[-1] - 1e-12)
            sweeps.append(len(fast) - 1)
        rows.append([name, f"{100 * np.mean(is_exact):.1f}", f"{np.mean(sweeps):.2f}", max(sweeps)])
    columns = ["Objective", "Fast is exact, %", "Mean sweeps", "Most sweeps"]
    print_table(f"Fast against exact, {len(searchable)} sentences", columns, rows)


def clustering():
    rows = []
    for kind in ("similarity", "undirected", "directed"):
        scores = []
        for seed in range(100, 120):
            matrix, *layers = tasks.planted(kind, seed)
            tree = layered_clustering(matrix)
            merges = linkage(squareform(2 - (matrix + matrix.T) / 2, checks=False), "average")
            found = [
                tree.labels(1),
                tree.labels(),
                *(fcluster(merges, k, "maxclust") for k in (3, 9)),
            ]
            scores.append(list(map(adjusted_rand_score, layers * 2, found)))
        rows.append([kind, *(f"{score:.3f}" for score in np.mean(scores, axis=0))])
    columns = ["Input", "Outer", "Inner", "Average linkage told 3: outer", "Told 9: inner"]
    print_table("Planted groups, adjusted Rand index over 20 draws", columns, rows)


def topic_draws(texts, labels, n_draws=10):
    """30 texts of each of four random labels, label after label."""
    rng, by_label = random.Random(0), {}
    for text, label in zip(texts, labels, strict=True):
        by_label.setdefault(label, []).append(text)
    large = [own for own in by_label.values() if len(own) >= 30]
    for _ in range(n_draws):
        yield [text for own in rng.sample(large, 4) for text in rng.sample(own, 30)]


def tree_scores(texts):
    words = cosine_similarity(TfidfVectorizer(sublinear_tf=True).fit_transform(texts))
    merges = linkage(squareform(2 - words, checks=False), "average")
    trees = (
        [node.indices for node in layered_clustering(texts)],
        [np.array(node.pre_order()) for node in to_tree(merges, rd=True)[1]],
    )
    return [best_f1(sets, 4, 30) for sets in trees]


def document_clustering():
    draws = (topic_draws(*load_split(name)[2:]) for name in SETS)
    scores = np.array([np.mean(list(map(tree_scores, each)), axis=0) for each in draws])
    rows = zip([*SETS, "Mean"], [*scores, scores.mean(axis=0)], strict=True)
    cells = ([name, *(f"{score:.3f}" for score in row)] for name, row in rows)
    columns = ["Data", "`layered_clustering`", "Average linkage on word TF-IDF"]
    print_table("Four topics of 30 documents, F1 of each topic's best set", columns, cells)


def best_f1(sets, n_topics, size):
    scores = [2 * np.bincount(s // size, minlength=n_topics) / (len(s) + size) for s in sets]
    return np.max(scores, axis=0).mean()


def pruning():
    articles = load_rows("wikispeedia")
    wiki = LinkGraph({row["title"]: row["links"] for row in articles})

    def pruned(concepts, **options):
        return prune_concepts(concepts, wiki, **options).core

    methods = {
        "`prune_concepts`": pruned,
        "Published stopping rule": lambda concepts: pruned(concepts, form="published"),
        "Drop the five least related": lambda concepts: [
            concepts[row] for row in wiki.sense_relatedness(concepts).sum(axis=1).argsort()[5:]
        ],
    }
    titles, strangers = zip(*tasks.draws(articles, 100, seed=0), strict=True)
    rows = []
    for name, keep in methods.items():
        dropped = [
            set(draw) - {sense.key for sense in keep(list(map(wiki.article, draw)))}
            for draw in titles
        ]
        scores = tasks.precision_and_recall(dropped, strangers)
        rows.append([name, *(f"{score:.3f}" for score in scores)])
    print_table("Dropping 5 strangers among 20 articles", ["Method", "Precision", "Recall"], rows)


def main():
    wordnet = WordNet()
    relatedness(wordnet)
    polarity(wordnet)
    senses(wordnet)
    clustering()
    document_clustering()
    pruning()
