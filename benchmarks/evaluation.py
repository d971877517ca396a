"""How well the summary scores agree with people, beside ROUGE and chrF."""

from functools import cache
from statistics import fmean

import numpy as np
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer
from sacrebleu.metrics import CHRF
from scipy.stats import rankdata
from sklearn.model_selection import GroupKFold, cross_val_predict

from ngraph import SummaryEvaluator, TrainedSummaryEvaluator
from ngraph.correlation import correlation_interval, summary_level, system_level
from ngraph.evaluation.evaluator import DEFAULT_METRICS
from ngraph.text.words import split_words

from ._harness import load_rows, print_table

ASPECTS = {
    "summeval": ["relevance"],
    "realsumm": ["litepyramid_recall"],
    "newsroom": ["informativeness"],
    "basse_es": ["relevance"],
    "multi_summeval": ["focus", "coverage"],
}
TRAINED = "Trained"
ZEROS = ["`graphf`", "`autosummeng`", "ROUGE-1 F", "chrF++, mean"]


class AnyScript:
    """For ROUGE on many languages: its own tokeniser keeps only a to z and digits."""

    def tokenize(self, text):
        return split_words(text.lower())


def rouge(rows):
    tokenizer = AnyScript() if "language" in rows[0] else DefaultTokenizer(use_stemmer=True)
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
    def by_reference(metric):
        return [
            [metric.sentence_score(row["summary"], [text]).score for text in row["references"]]
            for row in rows
        ]

    plain, with_words = by_reference(CHRF()), by_reference(CHRF(word_order=2))
    return {
        "chrF, mean": list(map(fmean, plain)),
        "chrF, best reference": list(map(max, plain)),
        "chrF++, mean": list(map(fmean, with_words)),
    }


def graph_scores(rows):
    texts = [[row[field] for row in rows] for field in ("summary", "references")]
    scores = SummaryEvaluator(["graphf", *DEFAULT_METRICS, "hpg"]).evaluate(*texts)
    lowered = SummaryEvaluator(["autosummeng", "recall"], lowercase=True).evaluate(*texts)
    return {f"`{name}`": values for name, values in scores.items()} | {
        f"`{name}`, lower case": values for name, values in lowered.items()
    }


def trained(rows, human, documents):
    """A set without sources gets the same scores twice."""
    X = [(row["summary"], row["references"], row["source"]) for row in rows]
    return {
        name: cross_val_predict(
            TrainedSummaryEvaluator(), inputs, human, groups=documents, cv=GroupKFold(5)
        )
        for name, inputs in ((TRAINED, X), ("Trained, no sources", [row[:2] for row in X]))
    }


def cheats_win(rows, documents, scores):
    """On what share of the documents the source, or its first five words, beats every system."""
    cases = dict(zip(documents, rows, strict=True))
    references = [row["references"] for row in cases.values()]
    sources = [row["source"] for row in cases.values()]
    starts = [" ".join(split_words(source)[:5]) for source in sources]
    evaluator = SummaryEvaluator(["graphf", "autosummeng", "memog", "npower", "f1", "f2", "recall"])
    whole, five = (evaluator.evaluate(texts, references) for texts in (sources, starts))
    shares = {}
    for metric in whole:
        best = [scores[f"`{metric}`"][documents == document].max() for document in cases]
        shares[f"`{metric}`"] = " / ".join(
            f"{(s[metric] > best).mean():.0%}" for s in (whole, five)
        )
    return shares


def beyond_length(values, lengths, groups):
    """Within each group, the ranks less what a straight line on the ranks of length explains."""
    values, residuals = np.asarray(values), np.zeros(len(values))
    for group in set(groups):
        rows = groups == group
        ranks, line = rankdata(values[rows]), np.vander(rankdata(lengths[rows]), 2)
        residuals[rows] = ranks - line @ np.linalg.lstsq(line, ranks)[0]
    return residuals.round(9)


def one_set(name):
    rows = load_rows(name)
    human = np.array([fmean(row["human"][key] for key in ASPECTS[name]) for row in rows])
    systems = np.array([row["system"] for row in rows])
    documents = np.array([f"{row.get('language')} {row['doc_id']}" for row in rows])
    # With two systems there is little to rank, so all the rows of a language are ranked together.
    is_pooled = "language" in rows[0]
    groups = np.array([row["language"] for row in rows]) if is_pooled else documents
    scores = trained(rows, human, documents) | graph_scores(rows) | rouge(rows) | chrf(rows)
    scores["Length alone"] = lengths = np.array([len(row["summary"]) for row in rows])
    ratings = beyond_length(human, lengths, groups)
    found = {
        "summary": {key: summary_level(each, human, groups) for key, each in scores.items()},
        "beyond length": {
            key: summary_level(beyond_length(each, lengths, groups), ratings, groups)
            for key, each in scores.items()
        },
    }
    if is_pooled:
        is_chinese = np.char.upper(groups) == "ZH"
        zeros = {key: np.mean(np.array(scores[key])[is_chinese] == 0) for key in ZEROS}
        return found | {"zeros": {key: f"{share:.1%}" for key, share in zeros.items()}}
    _, low, high = correlation_interval(scores[TRAINED], human, systems, documents)
    # The trained evaluator was designed on the other half: the first document, the third, ...
    is_unseen = np.isin(documents, list(dict.fromkeys(documents))[1::2])
    unseen = summary_level(*(each[is_unseen] for each in (scores[TRAINED], human, documents)))
    return found | {
        "system": {key: system_level(each, human, systems) for key, each in scores.items()},
        "cheats": cheats_win(rows, documents, scores),
        "trained": {
            "95% interval": f"{low:.3f} to {high:.3f}",
            "On the documents not used in its design": f"{unseen:.3f}",
        },
    }


def main():
    results = {name: one_set(name) for name in ASPECTS}

    def columns(part):
        return {name: result[part] for name, result in results.items() if part in result}

    def means(part):
        tables = list(columns(part).values())
        return {label: fmean(table[label] for table in tables) for label in tables[0]}

    def show(title, tables):
        rows = [
            [label, *(_cell(table[label]) for table in tables.values())]
            for label in next(iter(tables.values()))
        ]
        print_table(title, ["", *tables], rows)

    overall = {"Mean": means("summary"), "Mean, length held equal": means("beyond length")}
    show("Kendall's tau at summary level", columns("summary") | overall)
    show("Kendall's tau at system level", columns("system") | {"Mean": means("system")})
    show("The trained evaluator at summary level", columns("trained"))
    show("Documents on which the source / five words of it beat every system", columns("cheats"))
    show("Chinese summaries that score exactly 0", columns("zeros"))


def _cell(value):
    return value if isinstance(value, str) else "" if np.isnan(value) else f"{value:.3f}"
