"""The tasks of the semantics benchmark, which the tests share. Each takes a data set's rows."""

import random
from collections import defaultdict

import numpy as np
from scipy.stats import spearmanr

from ngraph.semantics import Mention, disambiguate_text
from ngraph.semantics.english import stop_words

DEVELOPMENT = "semeval2007"
POS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


def word_pairs(rows):
    return [row["word1"] for row in rows], [row["word2"] for row in rows]


def agreement(scores, rows):
    return spearmanr(scores, [row["score"] for row in rows]).statistic


def tagged_documents(rows, wordnet):
    """Document -> (mention, gold keys or None) for its content words, by given lemma and tag."""
    documents = defaultdict(list)
    for number, row in enumerate(rows):
        gold = {target["index"]: target["senses"] for target in row["targets"]}
        following = [token.lower() for token in row["tokens"][1:]] + [""]
        for place, (lemma, tag) in enumerate(zip(row["lemmas"], row["pos"], strict=True)):
            if place in gold or (tag in POS and lemma.lower() not in stop_words()):
                senses = tuple(wordnet.senses(lemma, POS[tag], inflected=False))
                assert senses or place not in gold, lemma
                if senses:
                    mention = Mention(lemma, place, place + 1, senses, number, following[place])
                    documents[row["doc_id"]].append((mention, gold.get(place)))
    return documents


def hits(documents, choose):
    """Data set -> whether each target got a right sense. All get one, so the mean is the F1."""
    results = defaultdict(list)
    for name, document in documents.items():
        chosen = choose([mention for mention, _ in document])
        results[name.split(".")[0]] += [
            sense.key in gold for sense, (_, gold) in zip(chosen, document, strict=True) if gold
        ]
    return results


def without_order(mentions, wordnet):
    """No prior, and the senses shuffled, so that not even a tie falls to the first sense."""
    rng = random.Random(0)
    mixed = [m._replace(senses=tuple(rng.sample(m.senses, len(m.senses)))) for m in mentions]
    return disambiguate_text(mixed, wordnet, prior=0).senses


def draws(rows, count, seed):
    """Shuffled titles, 15 of one category and 5 from outside it, and the set of those 5."""
    rng, members = random.Random(seed), defaultdict(set)
    for row in rows:
        for category in row["categories"]:
            members[category].add(row["title"])
    titles = {row["title"] for row in rows}
    large = sorted(name for name in members if len(members[name]) >= 15)
    for _ in range(count):
        inside = members[rng.choice(large)]
        strangers = rng.sample(sorted(titles - inside), 5)
        yield rng.sample(rng.sample(sorted(inside), 15) + strangers, 20), set(strangers)


def precision_and_recall(dropped, strangers):
    right = sum(len(a & b) for a, b in zip(dropped, strangers, strict=True))
    return right / sum(map(len, dropped)), right / sum(map(len, strangers))


def planted(kind, seed, n_outer=3, n_inner=3, size=12):
    """A shuffled matrix of groups within groups, and each item's outer and inner group."""
    rng = np.random.default_rng(seed)
    inner = rng.permutation(np.arange(n_outer * n_inner * size) // size)
    outer = inner // n_inner
    level = (outer[:, None] == outer).astype(int) + (inner[:, None] == inner)
    if kind == "similarity":
        matrix = np.array([0.3, 0.5, 0.7])[level] + rng.normal(0, 0.08, level.shape)
    else:
        matrix = (rng.random(level.shape) < np.array([0.01, 0.12, 0.85])[level]).astype(float)
    if kind != "directed":
        matrix = np.triu(matrix, 1) + np.triu(matrix, 1).T
    return matrix, outer, inner
