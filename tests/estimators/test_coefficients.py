"""coef_ and intercept_ of CentroidGraphClassifier, and what they multiply."""

from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, hstack
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.pipeline import make_pipeline
from support import labelled_texts

import ngraph
from ngraph import CentroidGraphClassifier as Classifier
from ngraph import NGramGraphTransformer

TEXTS, LABELS = map(np.array, labelled_texts(150))
NEW, NEW_LABELS = map(np.array, labelled_texts(60, seed=1))
TRANSFORMER = NGramGraphTransformer()
X, X_NEW = TRANSFORMER.fit_transform(TEXTS), TRANSFORMER.transform(NEW)


def linear_scores(model, graphs):
    return model.weigh(graphs) @ model.coef_.T + model.intercept_


@pytest.mark.parametrize("preweighted", [False, True])
@pytest.mark.parametrize("labels", [LABELS, LABELS == "sea"], ids=["three", "two"])
def test_by_margin_the_decisions_are_the_calibrated_scores(labels, preweighted):
    model = Classifier(preweighted=preweighted).fit(X, labels)
    is_binary = len(model.classes_) == 2
    assert model.coef_.shape == (1 if is_binary else 3, X.shape[1])
    assert_allclose(model.weigh(X_NEW).power(2).sum(axis=1), 1, rtol=1e-5)
    long_texts = TRANSFORMER.transform([" ".join(NEW[start::6]) for start in range(6)])
    scores = linear_scores(model, long_texts)
    scores = np.hstack([-scores, scores]) if is_binary else scores
    calibration = model._counts_.model.calibration
    logits = calibration.rates(scores, np.full(6, np.inf))[0] * scores + calibration.offsets
    expected = logits[:, 1] - logits[:, 0] if is_binary else logits
    assert_allclose(model.decision_function(long_texts), expected, atol=1e-4)


def test_with_several_labels_and_a_numeric_feature_the_decisions_are_linear():
    ages = np.random.default_rng(0).integers(1, 30, (len(TEXTS), 1))
    table = hstack([X, csr_array(ages)], "csr")
    model = Classifier().fit(table, np.column_stack([LABELS == "sea", ages > 15]).astype(int))
    scores, decisions = linear_scores(model, table), model.decision_function(table)
    slopes = []
    for label in range(2):
        line = np.polyfit(scores[:, label], decisions[:, label], 1)
        assert_allclose(np.polyval(line, scores[:, label]), decisions[:, label], atol=1e-3)
        slopes.append(line[0])
    assert 0 < slopes[0] == pytest.approx(slopes[1], rel=1e-3)


def test_evidence_is_divided_by_its_total():
    model = Classifier("evidence").fit(X, LABELS)
    assert_array_equal(model.weigh(X_NEW).toarray(), X_NEW.toarray() > 0)
    scores = linear_scores(model, X_NEW)
    assert_allclose(model.decision_function(X_NEW), scores / scores.sum(axis=1, keepdims=True))
    model.fit(X, LABELS == "sea")
    totals = model.weigh(X_NEW) @ (model.edge_strengths(0) + model.edge_strengths(1))
    assert_allclose(model.decision_function(X_NEW), linear_scores(model, X_NEW)[:, 0] / totals)


def test_only_a_fitted_linear_model_has_them():
    classic = Classifier("value").fit(X, LABELS)
    for model in (Classifier(), classic):
        assert not hasattr(model, "coef_")
        assert not hasattr(model, "intercept_")
    assert (classic.weigh(X) != X).nnz == 0
    with patch("ngraph.estimators.centroid.MAX_DENSE_CELLS", 10):
        assert not hasattr(Classifier().fit(X, LABELS), "coef_")


def test_they_follow_partial_fit_and_survive_saving(tmp_path):
    model = Classifier().fit(X, LABELS)
    before = model.coef_
    model.partial_fit(X_NEW, NEW_LABELS)
    assert (model.coef_ != before).any()
    ngraph.save_model(model, tmp_path / "model")
    loaded = ngraph.load_model(tmp_path / "model")
    assert_array_equal(linear_scores(loaded, X_NEW), linear_scores(model, X_NEW))


@pytest.mark.parametrize("measure", ["margin", "evidence"])
def test_scikit_learn_selects_edges_by_them(measure):
    model = make_pipeline(
        NGramGraphTransformer(), SelectFromModel(Classifier(measure)), Classifier()
    )
    assert model.fit(TEXTS, LABELS).score(NEW, NEW_LABELS) > 0.7
    sizes = np.abs(Classifier(measure).fit(X, LABELS).coef_).sum(axis=0)
    assert_array_equal(model[1].get_support(), sizes >= sizes.mean())
    with pytest.raises(ngraph.exceptions.InputError):
        ngraph.explain(model, NEW[0])
    recursive = RFE(Classifier(measure), n_features_to_select=100, step=0.5).fit(X, LABELS)
    assert recursive.estimator_.coef_.shape == (3, 100)


def test_explain_gives_each_edge_its_weight_times_its_coefficient():
    model = make_pipeline(NGramGraphTransformer(), Classifier()).fit(TEXTS, LABELS == "sea")
    edges = ngraph.explain(model, NEW[0], True, top=10**6).edges
    parts = model[-1].weigh(X_NEW[[0]]).toarray()[0] * model[-1].coef_[0]
    found, expected = np.sort([edge.weight for edge in edges]), np.sort(parts[parts != 0])
    assert_allclose(found / found[-1], expected / expected[-1], rtol=1e-4)
