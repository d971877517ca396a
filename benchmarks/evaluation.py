"""How well the summary scores agree with people, beside ROUGE and chrF."""

from functools import cache
from statistics import fmean

import numpy as np
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer
from sacrebleu.metrics import CHRF
from sklearn.model_selection import GroupKFold, cross_val_predict

from ngraph import SummaryEvaluator, TrainedSummaryEvaluator
from ngraph.correlation import correlation_interval, summary_level, system_level
from ngraph.estimators.evaluator import SUMMARY_METRICS

from ._harness import load_rows, print_table

ASPECTS = {
    "summeval": "relevance",
    "realsumm": "litepyramid_recall",
    "newsroom": "informativeness",
    "basse_es": "relevance",
}
TRAINED = "Trained"


def rouge(rows):
    tokenizer = DefaultTokenizer(use_stemmer=True)
    tokenizer.tokenize = cache(tokenizer.tokenize)  # the same scores, sooner
    names = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeL": "ROUGE-L"}
    scorer = RougeScorer(list(names), tokenizer=tokenizer)
    results = [[scorer.score(text, row["summary"]) for text in row["references"]] for row in rows]
    return {
        f"{name} {label}": [fmean(getattr(one[kind], part) for one in each) for each in results]
        for kind, name in names.items()
        for part, label in (("precision", "precision"), ("recall", "recall"), ("fmeasure", "F"))
    }


def chrf(rows):
    metric = CHRF()
    by_reference = (
        [metric.sentence_score(row["summary"], [text]).score for text in row["references"]]
        for row in rows
    )
    means, best = zip(*((fmean(each), max(each)) for each in by_reference), strict=True)
    return {"chrF, mean": means, "chrF, best reference": best}


def graph_scores(rows):
    texts = [[row[field] for row in rows] for field in ("summary", "references")]
    scores = SummaryEvaluator(SUMMARY_METRICS).evaluate(*texts)
    lowered = SummaryEvaluator(["autosummeng", "recall"], lowercase=True).evaluate(*texts)
    return {f"`{name}`": values for name, values in scores.items()} | {
        f"`{name}`, lower case": values for name, values in lowered.items()
    }


def trained(rows, human, documents):
    X = [(row["summary"], row["references"], row["source"]) for row in rows]
    return {
        name: cross_val_predict(
            TrainedSummaryEvaluator(), inputs, human, groups=documents, cv=GroupKFold(5)
        )
        for name, inputs in ((TRAINED, X), ("Trained, no sources", [row[:2] for row in X]))
    }


def source_wins(rows, scores, metric):
    """On how many documents the whole source scores above every system."""
    cases = {row["doc_id"]: (row["source"], row["references"]) for row in rows}
    copies = SummaryEvaluator(metric).transform(cases.values())[:, 0]
    documents = np.array([row["doc_id"] for row in rows])
    best = [scores[f"`{metric}`"][documents == document].max() for document in cases]
    return f"{(copies > best).sum()} of {len(cases)}"


def one_set(name):
    rows = load_rows(name)
    human = np.array([row["human"][ASPECTS[name]] for row in rows])
    systems, documents = (np.array([row[key] for row in rows]) for key in ("system", "doc_id"))
    scores = trained(rows, human, documents) | graph_scores(rows) | rouge(rows) | chrf(rows)
    scores["Length alone"] = [len(row["summary"]) for row in rows]
    _, low, high = correlation_interval(scores[TRAINED], human, systems, documents)
    # The trained evaluator was designed on the other half: the first document, the third, ...
    is_unseen = np.isin(documents, list(dict.fromkeys(documents))[1::2])
    unseen = summary_level(*(each[is_unseen] for each in (scores[TRAINED], human, documents)))
    return {
        "Kendall's tau at summary level": {
            metric: f"{summary_level(values, human, documents):.3f}"
            for metric, values in scores.items()
        },
        "Kendall's tau at system level": {
            metric: f"{system_level(values, human, systems):.3f}"
            for metric, values in scores.items()
        },
        "The trained evaluator at summary level": {
            "95% interval": f"{low:.3f} to {high:.3f}",
            "On the documents not used in its design": f"{unseen:.3f}",
        },
        "Documents on which the whole source beats every system": {
            f"`{metric}`": source_wins(rows, scores, metric)
            for metric in ("autosummeng", "memog", "npower", "f1", "f2", "recall")
        },
    }


def main():
    results = [one_set(name) for name in ASPECTS]
    for title, first in results[0].items():
        rows = [[label, *(result[title][label] for result in results)] for label in first]
        print_table(title, ["", *ASPECTS], rows)
