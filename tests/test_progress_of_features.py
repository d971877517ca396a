"""Long work outside classification shows one progress bar, and only when asked."""

import pytest

import ngraph

TEXTS = ["the ferry is late", "butter and flour", "the ferry is late again", "flour, then butter"]
ROWS = [(text, [TEXTS[0]]) for text in TEXTS]


def cluster(**options):
    ngraph.CentroidGraphClustering(2, **options).fit(ngraph.GraphSet.from_texts(TEXTS))


def train_evaluator(**options):
    ngraph.TrainedSummaryEvaluator(**options).fit(ROWS, [3, 0, 2, 1])


WORK = {
    "link": (lambda **options: ngraph.RecordLinker(**options).link(TEXTS, TEXTS), "3/3"),
    "deduplicate": (lambda **options: ngraph.RecordLinker(**options).deduplicate(TEXTS), "3/3"),
    "stemma": (
        lambda **options: ngraph.build_stemma(dict(zip("ABCD", TEXTS, strict=True)), **options),
        "3/3",
    ),
    "evaluate": (lambda **options: ngraph.SummaryEvaluator(**options).transform(ROWS), "4/4"),
    "train an evaluator": (train_evaluator, "Scoring summaries: 100%"),
    "cluster": (cluster, "Clustering: 100%"),
    "index": (
        lambda **options: ngraph.GraphIndex(**options).fit(TEXTS).search(),
        "Searching: 100%",
    ),
}


@pytest.mark.parametrize("verbose", [True, 2])
@pytest.mark.parametrize(("work", "finished"), WORK.values(), ids=WORK)
def test_verbose_shows_a_bar_to_its_end(work, finished, verbose, capsys):
    work()
    assert capsys.readouterr() == ("", "")
    work(verbose=verbose)
    printed = capsys.readouterr()
    assert finished in printed.err
    assert not printed.out
