"""The classifier on rare classes, near-copies, extreme weights and very few texts."""

import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, hstack
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from support import assert_same_graph, labelled_texts, load_rows, load_split, sizes, tiny_limits

from ngraph import CentroidGraphClassifier as Classifier
from ngraph import NGramGraph, NGramGraphTransformer, linear_pipeline
from ngraph.classification.near_copies import group_near_copies
from ngraph.classification.numeric_features import centre_numeric_features
from ngraph.classification.signal import one_vs_rest_signal
from ngraph.exceptions import InputError


def default(**options):
    return make_pipeline(NGramGraphTransformer(), Classifier(**options))


def overconfidence(model, texts, labels):
    return model.predict_proba(texts).max(axis=1).mean() - model.score(texts, labels)


def test_ten_spam_texts_are_enough():
    texts, labels = (
        np.array([row[key] for row in load_rows("sms_spam")]) for key in ("text", "label")
    )
    is_spam, first = labels == "spam", np.arange(len(texts)) < 3000
    rows = np.r_[np.flatnonzero(is_spam)[:10], np.flatnonzero(first & ~is_spam)]
    model = default(class_weight="balanced").fit(texts[rows], is_spam[rows])
    assert roc_auc_score(is_spam[~first], model.decision_function(texts[~first])) > 0.94
    assert model.predict(texts[~first & ~is_spam]).mean() < 0.1
    assert model.predict(texts[~first & is_spam]).mean() > 0.6


def test_near_copies_and_a_huge_weight_leave_the_confidence_right():
    train, labels, test, truth = load_split("mr")
    train, labels = train[::2], labels[::2]
    copies = [x for i, text in enumerate(train) for x in (text, f"Re: {text}", f"{text} #{i}")]
    assert abs(overconfidence(default().fit(copies, np.repeat(labels, 3)), test, truth)) < 0.06
    weights = np.r_[100_000, np.ones(len(train) - 1)]
    heavy = default().fit(train, labels, centroidgraphclassifier__sample_weight=weights)
    assert abs(overconfidence(heavy, test, truth)) < 0.06
    assert heavy.score(test, truth) > default().fit(train, labels).score(test, truth) - 0.01


def test_one_long_text_a_class_gives_confident_answers():
    rows = load_rows("udhr")[::40]
    model = default().fit([row["text"][:4000] for row in rows], [row["label"] for row in rows])
    assert model.predict_proba([row["text"][-200:] for row in rows]).max(axis=1).mean() > 0.5


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_near_copies_are_grouped_and_other_texts_are_not(n_jobs):
    rng = np.random.default_rng(0)
    originals = ["".join(rng.choice(list("abcdefghij "), 90)) for _ in range(200)]
    matrix = NGramGraphTransformer().fit_transform(
        [*originals, *(f"Re: {x}" for x in originals), "", ""]
    )
    rows, numbers = np.arange(402), np.arange(matrix.shape[1])
    groups = group_near_copies(matrix.indptr, matrix.indices, rows, numbers, n_jobs)
    assert groups.tolist() == [*range(200), *range(200), 400, 401]


def test_an_edge_of_one_label_has_its_signal_beside_another_label():
    # Texts with A, with B and with both, of equal mass. Edge 0 marks A, and edge 1 is everywhere.
    edges, shares = np.arange(2), [[1.0, 1], [0.5, 1], [2 / 3, 1]]
    classes = [(edges, np.array(each)) for each in shares]
    signal = one_vs_rest_signal(classes, np.array([2.0, 2, 3]), np.array([2.0, 3]), 0)
    assert signal.tolist() == pytest.approx([1, 0], abs=1e-6)


@pytest.mark.parametrize("unit", [1, 1e-3])
def test_partial_fit_heeds_small_weights(unit):
    texts, labels = labelled_texts(90)
    graphs = NGramGraphTransformer().fit_transform(texts)

    def accuracy_after_wrong_labels(weight):
        model = Classifier().fit(graphs, labels, np.full(90, unit))
        model.partial_fit(graphs, np.roll(labels, 1), sample_weight=np.full(90, weight * unit))
        return model.score(graphs, labels)

    assert accuracy_after_wrong_labels(0.001) > 0.95
    assert accuracy_after_wrong_labels(1) < 0.5


def test_a_price_with_zeros_is_a_number_unless_the_matrix_is_preweighted():
    rng, (texts, _) = np.random.default_rng(0), labelled_texts(300)
    prices = rng.uniform(5, 100, (300, 1)) * (rng.random((300, 1)) < 0.7)
    table = hstack([NGramGraphTransformer().fit_transform(texts), csr_array(prices)], "csr")
    is_dear = prices[:, 0] > 50
    assert Classifier().fit(table[:200], is_dear[:200]).score(table[200:], is_dear[200:]) > 0.85
    with pytest.warns(UserWarning, match=f"Column {table.shape[1] - 1} .* drowns the text"):
        weighted = Classifier(preweighted=True).fit(table, is_dear).weigh(table)
    assert np.allclose(weighted.power(2).sum(axis=1), 1, atol=1e-4)  # all columns are edges


@pytest.mark.parametrize("highest", [1, 100])
def test_weighted_edges_are_not_taken_for_numbers(highest):
    texts, prices = load_split("trec")[0][:300], np.random.default_rng(0).uniform(0, highest, 300)
    table = hstack([linear_pipeline()[:-1].fit_transform(texts), csr_array(prices[:, None])], "csr")
    centres = centre_numeric_features(table, np.ones(300))[1]
    assert centres.indices.tolist() == [table.shape[1] - 1]


@given(st.integers(0, 500), st.sampled_from(["char", "word"]), st.booleans(), sizes)
def test_the_leading_window_beyond_its_opening(length, analyzer, pad, size):
    text = "".join(np.random.default_rng(length).choice(list("ab  c"), length))
    params = {
        "lmin": 1,
        "lmax": 2,
        "dwin": 2,
        "window": "leading",
        "analyzer": analyzer,
        "pad": pad,
    }
    with tiny_limits(size):
        assert_same_graph(NGramGraph.from_text(text, **params), plain.graph(text, **params))


def test_without_inner_ranks_only_the_ends_are_left():
    ends = NGramGraph.from_text("the harbour", lmin=1, lmax=4, inner_ranks=False, pad=True)
    every = NGramGraph.from_text("the harbour", lmin=1, lmax=4, pad=True)
    assert [ends.edges(rank) for rank in ends.params.ranks] == [every.edges(1), every.edges(4)]
    with pytest.raises(InputError, match="1 or 4"):
        ends.edges(2)


@pytest.mark.parametrize(
    ("given", "ranks"), [({}, [1, 3]), ({"lmin": 2}, [2, 3, 4]), ({"lmax": 3}, [1, 2, 3])]
)
def test_ranks_that_are_given_to_linear_pipeline_mean_all_of_them(given, ranks):
    model = clone(linear_pipeline(**given)).fit(*labelled_texts())
    assert list(model["graphs"].vocabulary_.params.ranks) == ranks


def test_class_weights_keep_the_order_of_the_texts():
    train, labels, test, truth = (np.array(each) for each in load_split("tweeteval_emotion"))
    rare, common = np.flatnonzero(labels == "joy"), np.flatnonzero(labels != "joy")[:1500]
    for start in range(0, 60, 10):
        rows = np.r_[rare[start : start + 10], common]
        model = linear_pipeline().set_params(clf__class_weight="balanced")
        model.fit(train[rows], labels[rows] == "joy")
        margins = model[-1].weigh(model[:-1].transform(test)) @ model[-1].coef_[0]
        expected = roc_auc_score(truth == "joy", margins)
        assert roc_auc_score(truth == "joy", model.decision_function(test)) > expected - 0.02
