"""How the summariser's time grows with the number of sentences, beside LexRank's."""

from ngraph import GraphSummarizer
from ngraph.sentences import split_sentences

from ._harness import load_rows, measure, print_table
from .summarizing import lexrank


def articles(count):
    """Real sentences, all different, in documents of twenty."""
    sentences = {}
    for row in load_rows("wikispeedia"):
        sentences |= dict.fromkeys(each.text for each in split_sentences(row["text"])[1:-1])
        if len(sentences) >= count:
            break
    texts = list(sentences)[:count]
    return ["\n\n".join(texts[start : start + 20]) for start in range(0, count, 20)]


def by_graphs(count, options):
    documents = articles(count)
    return lambda: GraphSummarizer(250, **options).summarize(documents).n_words


def by_lexrank(count):
    row = {"documents": articles(count)}
    return lambda: len(lexrank(row, 250))


def main():
    runs = [("LexRank (sumy)", 1000, measure(by_lexrank, 1000))]
    for count in (1000, 10_000, 20_000, 40_000):
        runs.append(("Default", count, measure(by_graphs, count, {})))
    for scoring, redundancy in (("sentence", "novelty"), ("chunk", "removal")):
        run = measure(by_graphs, 10_000, {"scoring": scoring, "redundancy": redundancy})
        runs.append((f"MUDOS-NG: {scoring}, {redundancy}", 10_000, run))
    peer = runs[0][2].seconds / 1000
    rows = [
        [
            name,
            f"{count:,}",
            f"{run.seconds:.2f}",
            f"{peer * count / run.seconds:.1f}",
            f"{run.peak_mb - run.start_mb:.0f}",
        ]
        for name, count, run in runs
    ]
    columns = ["System", "Sentences", "Seconds", "Sentences a second / peer's", "Added peak MB"]
    print_table("A summary of 250 words", columns, rows)
