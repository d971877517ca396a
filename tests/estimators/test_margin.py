"""Class graphs that are learned by margin."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, hstack, vstack
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer, normalize
from support import labelled_texts, load_rows, load_split, tiny_limits

import ngraph
from ngraph import CentroidGraphClassifier as Classifier
from ngraph import GraphSet, NGramGraphTransformer, linear_pipeline
from ngraph.classification.calibration import Calibration
from ngraph.exceptions import InputError

TEXTS, LABELS = map(np.array, labelled_texts(150))
NEW, NEW_LABELS = map(np.array, labelled_texts(90, seed=1))
TRANSFORMER = NGramGraphTransformer()
X, X_NEW = TRANSFORMER.fit_transform(TEXTS), TRANSFORMER.transform(NEW)


def default(**params):
    return make_pipeline(NGramGraphTransformer(), Classifier(**params))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_probabilities_scores_and_labels_agree(n_classes):
    model = default().fit(*labelled_texts(120, n_classes))
    new, labels = labelled_texts(60, n_classes, seed=1)
    found = model.predict_proba(new)
    assert_allclose(found.sum(axis=1), 1)
    assert_array_equal(model.classes_[found.argmax(axis=1)], model.predict(new))
    assert model.score(new, labels) > 0.7
    if n_classes == 2:
        assert_allclose(np.log(found[:, 1] / found[:, 0]), model.decision_function(new))


def test_a_text_without_a_known_edge_gets_the_class_frequencies():
    labels = ["rare"] * 10 + ["usual"] * 30
    assert_allclose(
        default().fit(TEXTS[:40], labels).predict_proba(["", "ЖЖЖЖЖ"]), [[0.25, 0.75]] * 2
    )
    balanced = default(class_weight="balanced").fit(TEXTS[:40], labels)
    assert_allclose(balanced.predict_proba([""]), [[0.5, 0.5]])


def test_order_threads_and_unused_columns_change_nothing():
    expected = Classifier().fit(X, LABELS).predict_proba(X_NEW)
    order = np.random.default_rng(0).permutation(len(LABELS))
    assert_allclose(Classifier().fit(X[order], LABELS[order]).predict_proba(X_NEW), expected)
    wide, wide_new = (
        hstack([csr_array((m.shape[0], 7), dtype=m.dtype), m], "csr") for m in (X, X_NEW)
    )
    assert_allclose(Classifier().fit(wide, LABELS).predict_proba(wide_new), expected)
    many = [f"{label}{row % 4}" for row, label in enumerate(LABELS)]
    limits = {"_MOST_CLASSES": 4, "_CELLS_AT_ONCE": 500}
    with tiny_limits(40), patch.multiple("ngraph.classification.margin_learning", **limits):
        one, two = (Classifier(n_jobs=n).fit(X, many) for n in (1, 2))
        assert_array_equal(one.predict_proba(X_NEW), two.predict_proba(X_NEW))
    assert np.mean(np.char.rstrip(one.predict(X_NEW), "0123") == NEW_LABELS) > 0.7


@pytest.mark.parametrize("weights", [[0.1], [0.1, 0.2, 0.3], [1 / 3, 2 / 3]])
def test_order_changes_nothing_with_fractional_weights(weights):
    rng = np.random.default_rng(0)
    weights, order = rng.choice(weights, len(LABELS)), rng.permutation(len(LABELS))
    assert_allclose(
        Classifier().fit(X[order], LABELS[order], weights[order]).predict_proba(X_NEW),
        Classifier().fit(X, LABELS, weights).predict_proba(X_NEW),
        rtol=1e-4,
    )


def test_a_sample_weight_acts_as_repetition():
    weights = np.random.default_rng(0).integers(0, 4, len(LABELS))
    rows = np.repeat(np.arange(len(LABELS)), weights)
    weighted, repeated = (
        Classifier().fit(X, LABELS, weights),
        Classifier().fit(X[rows], LABELS[rows]),
    )
    assert_allclose(weighted.predict_proba(X_NEW), repeated.predict_proba(X_NEW))


def test_copies_of_texts_do_not_make_the_model_sure_of_noise():
    labels = np.random.default_rng(0).choice(["a", "b"], 400)
    model = default().fit(labelled_texts(400)[0] * 5, np.tile(labels, 5))
    assert model.predict_proba(NEW).max(axis=1).mean() < 0.65


def test_class_weight_multiplies_the_probabilities():
    long_texts = [" ".join(NEW[i::3][:3]) for i in range(3)]
    plain = default().fit(TEXTS, LABELS).predict_proba(long_texts)
    weighted = default(class_weight={"sea": 5}).fit(TEXTS, LABELS).predict_proba(long_texts)
    assert_allclose(weighted, normalize(plain * [1, 5, 1], "l1"))
    with pytest.raises(InputError, match="'sky', which is no class"):
        default(class_weight={"sky": 5}).fit(TEXTS, LABELS)


@pytest.mark.parametrize("make", [default, linear_pipeline])
def test_one_example_a_class(make):
    texts = ["the harbour is shut", "der Hafen ist zu", "le port est fermé"]
    model = make().fit(texts, ["en", "de", "fr"])
    assert model.predict(["im Hafen", "a harbour", "est fermé"]).tolist() == ["de", "en", "fr"]


def test_linear_pipeline_tells_single_characters_apart():
    model = linear_pipeline().fit(list("好棒差烂"), ["pos", "pos", "neg", "neg"])
    assert model.predict(list("烂好")).tolist() == ["neg", "pos"]
    assert list(model.named_steps) == ["graphs", "weights", "clf"]
    assert linear_pipeline(lmin=5).fit(TEXTS, LABELS)[0].vocabulary_.params.lmax == 5
    assert linear_pipeline(n_features=2**16).fit(TEXTS, LABELS).score(NEW, NEW_LABELS) > 0.7


def test_partial_fit_goes_on_from_fit_and_forgets_no_class():
    model = Classifier().fit(GraphSet.from_texts(TEXTS[:30]), LABELS[:30])
    new = GraphSet.from_texts(NEW)
    more = [f"{text} lighthouse" for text in TEXTS[30:][LABELS[30:] == "sea"]]
    before = model.score(new, NEW_LABELS)
    model.partial_fit(GraphSet.from_texts(more), ["sea"] * len(more))
    assert model.score(new, NEW_LABELS) > before - 0.05
    assert ngraph.explain(model, "lighthouse", "sea").edges[0].weight > 0
    assert model.class_count_.tolist() == [10, 50, 10]


def test_learning_that_starts_in_batches_is_evidence():
    model = Classifier().partial_fit(X, LABELS, np.unique(LABELS))
    assert_array_equal(
        model.class_scores(X_NEW), Classifier("evidence").fit(X, LABELS).class_scores(X_NEW)
    )
    assert not hasattr(model, "predict_proba")
    for refused in (Classifier("margin"), Classifier(class_weight="balanced")):
        with pytest.raises(InputError, match="Call fit first"):
            refused.partial_fit(X, LABELS, np.unique(LABELS))


def test_margin_and_evidence_do_not_merge():
    models = [default().fit(TEXTS, LABELS), default(measure="evidence").fit(TEXTS, LABELS)]
    with pytest.raises(InputError, match="`measure='margin'` against `measure='evidence'`"):
        ngraph.merge_models(models)
    with pytest.raises(InputError, match="the same `measure`"):
        models[0][-1].merge(models[1][-1])


def test_hashed_classifiers_of_other_graphs_do_not_merge():
    first, second = (
        Classifier("evidence").fit(
            NGramGraphTransformer(rank, n_features=256).transform(TEXTS), LABELS
        )
        for rank in (2, 3)
    )
    with pytest.raises(InputError, match="lmin=2"):
        first.merge(second)


@pytest.mark.parametrize("change", [lambda X: X.__imul__(2), lambda X: normalize(X, copy=False)])
def test_a_matrix_changed_in_place_gives_no_classic_measure(change):
    model, changed = Classifier("value").fit(X, LABELS), TRANSFORMER.transform(NEW)
    change(changed)
    denoised = ngraph.GraphNoiseRemover().fit(X, LABELS).transform(changed)
    for matrix in (changed, changed[:5], denoised):
        with pytest.raises(InputError, match="in place"):
            model.predict(matrix)


@pytest.mark.parametrize(("value", "message"), [(-1, "Negative"), (np.nan, "NaN"), (np.inf, "inf")])
def test_a_bad_weight_that_is_written_in_place_is_refused(value, message):
    changed = TRANSFORMER.transform(NEW)
    total = changed.data[:2].sum()
    changed.data[:2] = value, total + 1  # with -1, the row's sum stays the same
    with pytest.raises(ValueError, match=message):
        Classifier("evidence").fit(X, LABELS).predict(changed)


def test_several_labels_a_text_in_every_spelling():
    def mixed(texts, labels):
        pairs = np.random.default_rng(0).integers(0, len(texts), (len(texts), 2))
        return [" ".join(texts[p]) for p in pairs], [sorted(set(labels[p].tolist())) for p in pairs]

    (texts, names), (new, new_names) = mixed(TEXTS, LABELS), mixed(NEW, NEW_LABELS)
    binarizer = MultiLabelBinarizer().fit(names)
    indicator = binarizer.transform(names)
    models = [
        default().fit(texts, y)
        for y in (names, list(map(set, names)), indicator, csr_array(indicator))
    ]
    for model in models[1:]:
        assert_allclose(model.predict_proba(new), models[0].predict_proba(new))
    assert models[0].classes_.tolist() == ["food", "sea", "sport"]
    assert f1_score(binarizer.transform(new_names), models[0].predict(new), average="micro") > 0.75
    assert_allclose(models[0].predict_proba([""])[0], indicator.mean(axis=0))
    why = ngraph.explain(models[0], "butter in the oven")
    assert (why.label, why.rival) == ("food", None)
    graphs = models[0][0].transform(["butter ferry"])
    assert models[0][-1].partial_fit(graphs, [["sea"]]).class_count_[1] == indicator[:, 1].sum() + 1


def test_a_scaled_column_is_a_numeric_feature():
    size = np.random.default_rng(0).normal(size=(len(TEXTS), 1))
    joined = hstack([X, csr_array(size)], "csr")
    model = Classifier().fit(joined[:100], size[:100, 0] > 0)
    assert model.score(joined[100:], size[100:, 0] > 0) > 0.85


@pytest.mark.slow
@pytest.mark.parametrize(("name", "floor"), [("trec", 0.89), ("banking77", 0.89)])
def test_accuracy_and_calibration_on_real_text(name, floor):
    train, y_train, test, y_test = load_split(name)
    model = default().fit(train, y_train)
    confidence, is_right = model.predict_proba(test).max(axis=1), model.predict(test) == y_test
    assert is_right.mean() > floor
    assert np.abs(
        np.bincount((confidence * 9.999).astype(int), confidence - is_right)
    ).sum() < 0.08 * len(test)


@pytest.mark.slow
def test_several_labels_on_real_text():
    train, test = (
        [row for row in load_rows("nlupp_banking") if row["split"] == s] for s in ("train", "test")
    )
    model = default().fit([row["text"] for row in train], [row["labels"] for row in train])
    expected = [[name in row["labels"] for name in model.classes_] for row in test]
    assert f1_score(expected, model.predict([row["text"] for row in test]), average="micro") > 0.83


def test_partial_fit_does_not_mind_how_far_from_zero_a_numeric_column_lies():
    def after_partial_fit(mean):
        def with_year(graphs, labels):
            noise = np.random.default_rng(0).normal(size=len(labels))
            years = mean + noise + (labels == "sea")
            return hstack([graphs, csr_array(years[:, None])], "csr")

        table, half = with_year(X, LABELS), np.arange(len(LABELS)) % 2 == 0
        model = Classifier().fit(table[half], LABELS[half])
        return model.partial_fit(table[~half], LABELS[~half]).score(
            with_year(X_NEW, NEW_LABELS), NEW_LABELS
        )

    assert after_partial_fit(1990) >= after_partial_fit(20) - 0.02


def test_weights_that_would_overflow_are_refused():
    with pytest.raises(InputError, match="at most"):
        Classifier().fit(X, LABELS, np.full(len(LABELS), 1e36))
    heavy = Classifier().fit(X, LABELS, np.full(len(LABELS), 1e20))
    assert np.isfinite(heavy.predict_proba(X_NEW)).all()


def test_a_small_cost_or_small_weights_do_not_prune_the_model_away():
    assert Classifier(C=0.001).fit(X, LABELS).score(X_NEW, NEW_LABELS) > 0.7
    shares = Classifier().fit(X, LABELS, np.full(len(LABELS), 2.0**-10))
    assert_allclose(shares.predict_proba(X_NEW), Classifier().fit(X, LABELS).predict_proba(X_NEW))


def test_later_label_sets_are_read_by_name():
    names = [[label] + ["late"] * (row % 2) for row, label in enumerate(LABELS.tolist())]
    model = Classifier().fit(X, pl.Series(names))
    assert model.score(X, names) > 0.7
    before = model.class_count_
    for batch in (pd.Series([["late"], ["food", "sea"]]), [[0, 1, 0, 0], [1, 0, 1, 0]]):
        model.partial_fit(X[:2], batch)
    assert (model.class_count_ - before).tolist() == [2, 2, 2, 0]
    with pytest.raises(InputError, match="labels in fit"):
        model.partial_fit(X[:2], pd.Series([["late", "sea"], ["x", "y"]]))
    with pytest.raises(InputError, match="one label a text"):
        ngraph.GraphNoiseRemover().fit(X, names)


def test_linear_pipeline_without_any_edge():
    with pytest.raises(InputError, match="no edge at all"):
        linear_pipeline(min_df=500).fit(TEXTS, LABELS)


@pytest.mark.parametrize("low", [0, 20, 2000])
def test_a_numeric_column_counts_by_its_value_without_scaling(low):
    numbers = low + np.random.default_rng(0).integers(0, 60, (len(LABELS) + len(NEW), 1))
    table = hstack([vstack([X, X_NEW]), numbers], "csr")
    is_high, n = numbers[:, 0] >= low + 30, len(LABELS)
    assert Classifier().fit(table[:n], is_high[:n]).score(table[n:], is_high[n:]) > 0.8


def test_the_order_of_the_rows_changes_nothing_for_numeric_features():
    rng = np.random.default_rng(0)
    table = rng.random((400, 12))
    labels, order = table[:, :3].argmax(axis=1), rng.permutation(400)
    assert_allclose(
        Classifier().fit(table[order], labels[order]).predict_proba(table),
        Classifier().fit(table, labels).predict_proba(table),
    )


def test_an_edge_of_every_text_is_no_numeric_feature():
    rng = np.random.default_rng(0)
    texts = [
        "From: " * rng.integers(1, 3) + " the ".join(rng.choice(TEXTS, rng.integers(3, 30)))
        for _ in LABELS
    ]
    graphs = NGramGraphTransformer().fit_transform(texts)
    bare = csr_array(graphs)
    assert_array_equal(
        Classifier().fit(bare, LABELS).predict_proba(bare),
        Classifier().fit(graphs, LABELS).predict_proba(graphs),
    )


def test_a_text_scores_the_same_alone_and_among_many():
    model = Classifier().fit(X, LABELS)
    together = model.predict_proba(vstack([X_NEW] * 5, "csr"))[:9]
    assert_allclose([model.predict_proba(X_NEW[[row]])[0] for row in range(9)], together, atol=1e-5)


def test_batches_that_are_built_again_give_the_same_model():
    def probabilities(kept_entries):
        with (
            patch("ngraph.classification.margin_learning._MOST_CLASSES", 2),
            patch("ngraph.classification.margin_solver.KEPT_ENTRIES", kept_entries),
        ):
            return Classifier().fit(X, LABELS).predict_proba(X_NEW)

    assert_array_equal(probabilities(0), probabilities(10**9))


def test_balancing_keeps_a_label_that_every_text_has():
    sets = np.column_stack([LABELS[0] == LABELS, np.ones(len(LABELS)), np.zeros(len(LABELS))])
    weights = np.random.default_rng(0).random(len(LABELS))
    model = Classifier(class_weight="balanced").fit(X, sets.astype(int), weights)
    assert (model.predict(X_NEW)[:, 1:] == [1, 0]).all()


def test_a_numeric_feature_is_explained_by_its_distance_from_the_mean(tmp_path):
    years = np.random.default_rng(0).integers(1990, 2020, (len(TEXTS), 1))
    joined = hstack([X, csr_array(years)], "csr")
    ngraph.save_model(Classifier().fit(joined, years[:, 0] >= 2005), tmp_path / "model")
    model = ngraph.load_model(tmp_path / "model")
    for row in np.flatnonzero(np.abs(years - 2005) > 2)[:20]:
        for_late = model.edge_contributions(joined[[row]])[1][-1, 1]
        assert 0 < for_late * np.sign(years[row, 0] - 2005) < 50


def test_the_table_for_calibration_is_bounded():
    with (
        patch("ngraph.classification.examples._HELD_OUT_SCORES", 30),
        patch.object(Calibration, "fit", wraps=Calibration.fit) as calibrate,
    ):
        assert Classifier().fit(X, LABELS).score(X_NEW, NEW_LABELS) > 0.7
    assert calibrate.call_args.args[0].shape == (10, 3)
