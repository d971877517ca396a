"""What a user would run in place of each feature. Each imports only what it needs.

As a program, ``python -m benchmarks._peers NAME FILE`` calls one on the arguments pickled in FILE.
That is the script which stands beside a command.
"""

import csv
import pickle
import re
import sys
from functools import cache
from itertools import combinations
from types import SimpleNamespace


def count_trigrams(texts):
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(analyzer="char", ngram_range=(3, 3)).fit_transform(texts)


def cosines(texts):
    from sklearn.metrics.pairwise import cosine_similarity

    return cosine_similarity(count_trigrams(texts))


def print_cosines(texts):
    table, pairs = cosines(texts).tolist(), combinations(range(len(texts)), 2)
    csv.writer(sys.stdout).writerows((i, j, table[i][j]) for i, j in pairs)


def train(texts, labels):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    return make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC()).fit(texts, labels)


def predict(model, texts):
    return model.predict(texts)


def grid_search(texts, labels, grid, refit):
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import Pipeline

    from ngraph import CentroidGraphClassifier, NGramGraphTransformer

    steps = [("graphs", NGramGraphTransformer()), ("classifier", CentroidGraphClassifier())]
    grid = {f"graphs__{name}": values for name, values in grid.items()}
    return GridSearchCV(Pipeline(steps), grid, cv=3, refit=refit).fit(texts, labels)


def _stemmed(texts):
    import bm25s
    import Stemmer

    return bm25s.tokenize(texts, stemmer=Stemmer.Stemmer("english"), show_progress=False)


def index_words(texts):
    import bm25s

    index = bm25s.BM25()
    index.index(_stemmed(texts), show_progress=False)
    return index


def search(index, queries):
    return index.retrieve(_stemmed(queries), k=10, show_progress=False)


def online_filter(texts, labels):
    from sklearn.feature_extraction.text import HashingVectorizer
    from sklearn.linear_model import SGDClassifier
    from sklearn.pipeline import make_pipeline

    return make_pipeline(HashingVectorizer(), SGDClassifier(random_state=0)).fit(texts, labels)


@cache
def _rouge_scorer():
    from rouge_score.rouge_scorer import RougeScorer

    return RougeScorer(["rouge1", "rouge2"], use_stemmer=True)


def rouge(summaries, references):
    return list(map(_rouge_scorer().score_multi, references, summaries))


def kendall_of_each(scores, human, documents):
    from scipy.stats import kendalltau

    rows = {}
    for score, rating, document in zip(scores, human, documents, strict=True):
        rows.setdefault(document, []).append((score, rating))
    return [kendalltau(*zip(*pairs, strict=True)).statistic for pairs in rows.values()]


def lexrank(documents):
    import sentencex
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.summarizers.lex_rank import LexRankSummarizer

    words = SimpleNamespace(to_words=re.compile(r"\w+").findall)
    sentences = [Sentence(s, words) for text in documents for s in sentencex.segment("en", text)]
    return LexRankSummarizer()(ObjectDocumentModel([Paragraph(sentences)]), 5)


def nearest_records(left, right):
    """Only each record's ten nearest in the other table: deciding on links is left out."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.neighbors import NearestNeighbors

    texts = [" ".join(record.values()) for record in left + right]
    matrix = TfidfVectorizer(analyzer="char", ngram_range=(3, 4)).fit_transform(texts)
    sides = matrix[: len(left)], matrix[len(left) :]
    finder = NearestNeighbors(n_neighbors=min(10, len(left), len(right)), metric="cosine")
    return [finder.fit(targets).kneighbors(queries) for queries, targets in (sides, sides[::-1])]


if __name__ == "__main__":
    with open(sys.argv[2], "rb") as file:
        globals()[sys.argv[1]](*pickle.load(file))
