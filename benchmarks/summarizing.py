"""The quality of summaries: the default, the slides' six variations, lead sentences and LexRank."""

import re
from functools import cache, partial
from statistics import fmean

from nltk.stem.porter import PorterStemmer
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenize import tokenize
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.nlp.stemmers import Stemmer
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words

from ngraph import GraphSummarizer
from ngraph.semantics import WordNet
from ngraph.sentences import split_sentences

from ._harness import load_rows, print_table

# Scoring, redundancy and query expansion, numbered as on the slides.
VARIATIONS = {
    1: ("sentence", "novelty", False),
    2: ("sentence", "removal", False),
    3: ("chunk", "removal", True),
    4: ("sentence", "novelty", True),
    5: ("sentence", "removal", True),
    6: ("chunk", "none", False),
}


class Words:
    """The tokeniser that sumy needs, and ROUGE's own with its stemmer cached."""

    stem = staticmethod(cache(PorterStemmer().stem))

    def to_words(self, sentence):
        return re.findall(r"[^\W\d_]+(?:['-][^\W\d_]+)*", sentence)

    def tokenize(self, text):
        return tokenize(text, self)


ROUGE = RougeScorer(["rouge1", "rouge2"], tokenizer=Words())


def fill(sentences, max_words):
    """Take each sentence that still fits, as the summariser does."""
    taken = []
    for sentence in sentences:
        if (length := len(sentence.split())) <= max_words:
            taken.append(sentence)
            max_words -= length
    return " ".join(taken)


def lead(row, max_words):
    """The first sentence of every document, then every second one, and so on."""
    numbered = [each for text in row["documents"] for each in enumerate(split_sentences(text))]
    return fill([each.text for _, each in sorted(numbered, key=lambda pair: pair[0])], max_words)


def lexrank(row, max_words):
    sentences = [each.text for text in row["documents"] for each in split_sentences(text)]
    document = ObjectDocumentModel([Paragraph([Sentence(text, Words()) for text in sentences])])
    summarizer = LexRankSummarizer(cache(Stemmer("english")))
    summarizer.stop_words = get_stop_words("english")
    ranked = []
    summarizer(document, lambda best_first: ranked.extend(best_first) or [])
    return fill([sentences[each.order] for each in ranked], max_words)


@cache
def wordnet():
    return WordNet()


def graphs(row, max_words, asks=False, expands=False, **options):
    """An opinosis topic is named as in ``battery-life_amazon_kindle``; the first part can ask."""
    query = row["id"].split("_")[0].replace("-", " ") if asks else None
    if expands:
        options["synonyms"] = {
            word: [each for sense in wordnet().senses(word)[:1] for each in sense.synonyms]
            for word in query.split()
        }
    return GraphSummarizer(max_words, **options).summarize(row["documents"], query).text


def systems(has_queries):
    yield "Default", graphs
    if has_queries:
        yield "Default, with the query", partial(graphs, asks=True)
    for number, (scoring, redundancy, expands) in VARIATIONS.items():
        expands &= has_queries
        if has_queries or number not in (4, 5):  # without a query these are 1 and 2
            options = {"scoring": scoring, "redundancy": redundancy, "expands": expands}
            name = f"MUDOS-NG {number}: {scoring}, {redundancy}{', expanded' * expands}"
            yield name, partial(graphs, asks=has_queries, **options)
    yield "Lead sentences", lead
    yield "LexRank (sumy)", lexrank


def rouge(system, rows, max_words):
    """ROUGE-1 and ROUGE-2 F of each row, averaged over its references."""
    ones, twos = [], []
    for row in rows:
        summary = system(row, max_words)
        scores = [ROUGE.score(reference, summary) for reference in row["references"]]
        ones.append(100 * fmean(score["rouge1"].fmeasure for score in scores))
        twos.append(100 * fmean(score["rouge2"].fmeasure for score in scores))
    return ones, twos


def many_documents(name, max_words):
    def lines():
        for label, system in systems(has_queries=name == "opinosis"):
            ones, twos = rouge(system, load_rows(name), max_words)
            yield [label, *(f"{fmean(scores):.2f}" for scores in (ones, ones[1::2], twos))]

    columns = ["System", "ROUGE-1", "ROUGE-1, held-out half", "ROUGE-2"]
    print_table(f"{name}, {max_words} words", columns, lines())


def one_document():
    lines = []
    for name, max_words in (("summeval", 60), ("realsumm", 60), ("newsroom", 40)):
        articles = list({row["doc_id"]: row for row in load_rows(name)}.values())
        rows = [row | {"documents": [row["source"]]} for row in articles[len(articles) // 2 :]]
        scores = [fmean(rouge(each, rows, max_words)[0]) for each in (graphs, lead, lexrank)]
        lines.append([name, len(rows), max_words, *(f"{score:.2f}" for score in scores)])
    columns = ["Articles of", "Number", "Words", "Default", "Lead sentences", "LexRank (sumy)"]
    print_table("One document, ROUGE-1", columns, lines)


def main():
    many_documents("opinosis", 25)
    many_documents("multinews", 230)
    one_document()
