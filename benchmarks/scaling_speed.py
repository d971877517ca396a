"""Streamed training on 20news, once and ten times over."""

from itertools import chain, repeat

from sklearn.pipeline import make_pipeline

from ngraph import CentroidGraphClassifier, NGramGraphTransformer, fit_stream
from ngraph.streaming import DEFAULT_FEATURES

from ._harness import load_rows, measure, print_table


def stream(n_copies):
    rows = [(row["text"], row["label"]) for row in load_rows("20news")]
    graphs = NGramGraphTransformer(n_features=DEFAULT_FEATURES, n_jobs=2)
    model = make_pipeline(graphs, CentroidGraphClassifier("evidence"))

    def work():
        fit_stream(chain.from_iterable(repeat(rows, n_copies)), model)
        return n_copies * len(rows), n_copies * sum(len(text) for text, _ in rows)

    return work


def main(copies=(1, 10)):
    runs = [measure(stream, n_copies, repeats=1) for n_copies in copies]
    rows = [
        [
            f"{run.result[0]:,}",
            f"{run.seconds:.1f}",
            f"{run.seconds / runs[0].seconds:.1f}",
            f"{run.result[1] / run.seconds / 1e6:.1f}",
            f"{run.peak_mb:,.0f}",
        ]
        for run in runs
    ]
    columns = ["Texts", "Seconds", "Time / first row's", "M characters a second", "Peak MB"]
    print_table("`fit_stream` on copies of 20news, `n_jobs=2`", columns, rows)
