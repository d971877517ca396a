"""The speed of scoring all of summeval, beside rouge-score and chrF."""

from ._harness import load_rows, measure, print_table


def summeval():
    rows = load_rows("summeval")
    return [row["summary"] for row in rows], [row["references"] for row in rows]


def rouge(use_stemmer):
    from rouge_score.rouge_scorer import RougeScorer

    scorer, rows = RougeScorer(["rouge2"], use_stemmer), list(zip(*summeval(), strict=True))
    return lambda: sum(scorer.score_multi(texts, one)["rouge2"].fmeasure for one, texts in rows)


def chrf():
    from sacrebleu.metrics import CHRF

    metric, rows = CHRF(), list(zip(*summeval(), strict=True))
    return lambda: sum(metric.sentence_score(*row).score for row in rows)


def graphs(metrics, n_jobs):
    from ngraph import SummaryEvaluator

    evaluator, texts = SummaryEvaluator(metrics, n_jobs=n_jobs), summeval()
    return lambda: len(evaluator.evaluate(*texts))


def main():
    from ngraph.evaluation.evaluator import DEFAULT_METRICS

    runs = {
        "ROUGE-2, stemming": measure(rouge, True),
        "ROUGE-2, no stemming": measure(rouge, False),
        "chrF": measure(chrf),
        "`graphf`, `n_jobs=1`": measure(graphs, "graphf", 1),
        "`autosummeng`, `n_jobs=1`": measure(graphs, "autosummeng", 1),
        "`autosummeng`, `n_jobs=2`": measure(graphs, "autosummeng", 2),
        "The eight default scores, `n_jobs=1`": measure(graphs, DEFAULT_METRICS, 1),
        "`hpg`, `n_jobs=1`": measure(graphs, "hpg", 1),
    }
    peers = [run.seconds for run in runs.values()][:2]
    rows = [
        [name, f"{run.seconds:.2f}", *(f"{peer / run.seconds:.1f}" for peer in peers)]
        for name, run in runs.items()
    ]
    columns = ["Metric", "Seconds", "Speed / ROUGE-2's, stemming", "Speed / ROUGE-2's, no stemming"]
    print_table("All of summeval: 17,600 pairs", columns, rows)
