"""scikit-learn's checks with data, for the estimators that take texts or their graphs.

Its own checks feed tables of numbers. Those that need no kind of data are in
``test_every_estimator.py``, with unfitted estimators, bad parameters and model files.
"""

import copy
import pickle
from typing import NamedTuple
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import issparse
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import get_tags
from support import labelled_texts

import ngraph
from ngraph import CentroidGraphClassifier as Centroid
from ngraph import NGramGraphTransformer as Graphs
from ngraph.exceptions import InputError
from ngraph.semantics import PolarityClassifier
from ngraph.text.documents import as_list

TEXTS, LABELS = labelled_texts(36)
NEW = labelled_texts(9, seed=1)[0]
WORDS = {"joy": "great pleasure", "fun": "much pleasure", "agony": "great pain", "ache": "a pain"}
ROWS = [(text[:25], [text]) for text in TEXTS]


class Case(NamedTuple):
    model: object
    method: str = "transform"
    X: list = TEXTS
    y: list = LABELS
    new: list = NEW


def on_graphs(step, method="transform"):
    return Case(make_pipeline(Graphs(), step), method)


ON_TEXTS = {
    "graphs": Case(Graphs()),
    "pruned graphs": Case(Graphs(2, 3, min_df=2)),
    "hashed graphs": Case(Graphs(n_features=512)),
    "characters and words": Case(ngraph.CharWordGraphTransformer()),
    "hashed characters and words": Case(ngraph.CharWordGraphTransformer(n_features=512)),
    "positions": Case(ngraph.PositionTagger(analyzer="char")),
    "index": Case(ngraph.GraphIndex(), "search"),
    "online": Case(ngraph.OnlineGraphClassifier(n_features=4096), "decision_function"),
    "selector": Case(ngraph.SignalToNoiseSelector(), "param_grid"),
    "polarity": Case(
        PolarityClassifier(WORDS),
        "decision_function",
        ["joy", "agony"],
        ["pos", "neg"],
        ["fun", "ache", "no fun", "joy", "what an ache"],
    ),
    "linear": Case(ngraph.linear_pipeline(), "predict_proba"),
    "margin": on_graphs(Centroid(), "predict_proba"),
    "evidence": on_graphs(Centroid("evidence"), "decision_function"),
    "classic": on_graphs(Centroid("normalized_value"), "decision_function"),
    "likelihood": on_graphs(ngraph.LikelihoodGraphClassifier(), "predict_proba"),
    "kernel": on_graphs(ngraph.GraphKernel()),
    "features": on_graphs(ngraph.GraphSimilarityFeatures()),
    "noise": on_graphs(ngraph.GraphNoiseRemover()),
    "weights": on_graphs(ngraph.EdgeWeighter()),
    "clustering": on_graphs(ngraph.CentroidGraphClustering(3, n_init=1)),
}
VISITS = [text.split() for text in TEXTS]
SCORES = [row % 5 for row in range(len(ROWS))]
CASES = ON_TEXTS | {
    "profile": Case(ngraph.ProfileGraphDetector(), "score_samples", VISITS, None, VISITS[:9]),
    "evaluator": Case(ngraph.SummaryEvaluator(), "transform", ROWS, SCORES, ROWS[:9]),
    "trained evaluator": Case(ngraph.TrainedSummaryEvaluator(), "predict", ROWS, SCORES, ROWS[:9]),
}


def cases(keep=lambda case: True, among=CASES, but=()):
    chosen = {name: case for name, case in among.items() if keep(case) and name not in but}
    return pytest.mark.parametrize("case", chosen.values(), ids=list(chosen))


def last_step(model):
    return model[-1] if isinstance(model, Pipeline) else model


def fitted(case):
    return clone(case.model).fit(case.X, case.y)


def as_rows(result):
    result = getattr(result, "scores", result)
    return result.toarray() if issparse(result) else result


def answer(model, case, X=None):
    if case.method == "param_grid":
        return model.param_grid()
    return as_rows(getattr(model, case.method)(case.new if X is None else X))


def assert_same(found, expected):
    if isinstance(expected, list):
        assert found == expected
    else:
        assert_allclose(found, expected, rtol=1e-6, atol=1e-6)


answers_each_row = cases(but=["selector"])


@cases()
def test_fit_returns_self_and_changes_neither_parameters_nor_input(case):
    model, given = clone(case.model), copy.deepcopy((case.X, case.y, case.new))
    step = last_step(model)
    params, attributes = joblib.hash(step.get_params()), set(vars(step))
    assert model.fit(*given[:2]) is model
    answer(model, case, given[2])
    assert joblib.hash(step.get_params()) == params
    assert given == (case.X, case.y, case.new)
    assert [name for name in vars(step).keys() - attributes if not name.endswith("_")] == []


@cases()
def test_answering_changes_nothing(case):
    model = fitted(case)
    before = dict(vars(last_step(model)))
    first = answer(model, case)
    assert_same(answer(model, case), first)
    after = vars(last_step(model))
    assert after.keys() == before.keys()
    assert [name for name in before if after[name] is not before[name]] in ([], ["n_features_in_"])


@cases()
def test_a_second_fit_forgets_the_first(case):
    model = clone(case.model).fit(case.X[:12][::-1], case.y and case.y[:12])
    assert_same(answer(model.fit(case.X, case.y), case), answer(fitted(case), case))


@cases()
def test_copies_answer_alike(case, tmp_path):
    model = fitted(case)
    joblib.dump(model, tmp_path / "model")
    read_only = joblib.load(tmp_path / "model", mmap_mode="r")
    for other in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model), read_only):
        assert_same(answer(other, case), answer(model, case))


@cases(lambda case: get_tags(last_step(case.model)).requires_fit)
def test_a_clone_is_not_fitted(case):
    with pytest.raises(NotFittedError):
        answer(clone(fitted(case)), case)


def test_hashing_says_that_it_needs_no_fit():
    assert not get_tags(Graphs(n_features=512)).requires_fit
    assert get_tags(Graphs()).requires_fit


@answers_each_row
def test_a_row_does_not_depend_on_the_others_or_their_order(case):
    model = fitted(case)
    together = answer(model, case)
    assert len(together) == len(case.new)
    assert_same(answer(model, case, case.new[::-1]), together[::-1])
    for row in range(3):
        assert_same(answer(model, case, case.new[row : row + 1]), together[row : row + 1])


# These learn in order, number their columns by the training rows, or start from random rows.
@cases(but=["online", "profile", "kernel", "clustering"])
def test_the_order_of_the_training_rows_does_not_matter(case):
    backwards = clone(case.model).fit(case.X[::-1], case.y[::-1])
    assert_same(answer(backwards, case), answer(fitted(case), case))


# The similarities to the classes are cross-fitted.
@cases(lambda case: case.method == "transform", but=["features"])
def test_fit_transform_equals_fit_and_then_transform(case):
    at_once = as_rows(clone(case.model).fit_transform(case.X, case.y))
    assert_same(at_once, answer(fitted(case), case, case.X))


@cases(
    lambda case: case.method == "transform" and hasattr(last_step(case.model), "set_output"),
    but=["hashed graphs", "hashed characters and words", "positions"],
)
def test_each_column_has_a_name(case):
    model = fitted(case)
    names = model.get_feature_names_out()
    assert names.dtype == object
    assert {type(name) for name in names} == {str}
    assert len(set(names)) == len(names) == answer(model, case).shape[1]


def read_only_array(items):
    array = np.array(items)
    array.flags.writeable = False
    return array


CONTAINERS = {
    "tuple": tuple,
    "strings": read_only_array,
    "objects": lambda items: np.array(items, object),
    "pandas": lambda items: pd.Series(items, index=range(len(items), 0, -1)),
    "categories": lambda items: pd.Series(items, dtype="category"),
    "polars": pl.Series,
}


@cases(among=ON_TEXTS)
def test_any_container_gives_the_same(case):
    expected = answer(fitted(case), case)
    for wrap in CONTAINERS.values():
        model = clone(case.model).fit(wrap(case.X), wrap(case.y))
        assert_same(answer(model, case, wrap(case.new)), expected)
    model = clone(case.model).fit(iter(case.X), case.y)
    assert_same(answer(model, case, iter(case.new)), expected)


@cases(among=ON_TEXTS, but=["selector"])
@pytest.mark.parametrize("missing", [None, np.nan])
def test_a_missing_text_is_refused(case, missing):
    with pytest.raises(InputError, match="position 1"):
        answer(fitted(case), case, [case.new[0], missing])


@cases(among=ON_TEXTS, but=["positions"])
def test_a_single_string_is_no_collection(case):
    with pytest.raises(InputError, match=r"single|one string"):
        clone(case.model).fit(case.X[0], case.y)


@cases(lambda case: is_classifier(case.model))
def test_classifiers_take_any_kind_of_label(case):
    classes, indices = np.unique(case.y, return_inverse=True)
    expected = classes.searchsorted(fitted(case).predict(case.new))
    for names in (np.arange(len(classes)) * 2 - 1, np.arange(len(classes), dtype=float)):
        model = clone(case.model).fit(case.X, names[indices])
        assert model.classes_.tolist() == names.tolist()
        assert model.predict(case.new).tolist() == names[expected].tolist()


@cases(lambda case: is_classifier(case.model))
def test_classifiers_predict_their_best_score(case):
    model = fitted(case)
    scores = answer(model, case)
    best = scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)
    assert model.predict(case.new).tolist() == model.classes_[best].tolist()
    assert model.score(case.X, case.y) > 0.8


@cases(lambda case: is_classifier(case.model))
def test_classifiers_refuse_bad_labels(case):
    n_rows = len(case.y)
    for labels, message in [
        (None, "requires y"),
        (case.y[:-1], "labels"),
        (case.y[:1] * n_rows, "class"),
        (np.linspace(0.1, 0.9, n_rows), "continuous"),
        ([*case.y[:-1], None], "position"),
    ]:
        with pytest.raises(ValueError, match=message):
            clone(case.model).fit(case.X, labels)


@pytest.mark.parametrize("kind", [Graphs, ngraph.CharWordGraphTransformer])
@pytest.mark.parametrize("n_features", [None, 512])
def test_transformers_check_their_texts_once(kind, n_features):
    model = kind(n_features=n_features)
    with patch("ngraph.text.documents.as_list", wraps=as_list) as read:
        model.fit_transform(TEXTS)
        assert read.call_count == 1
        model.transform(NEW)
        assert read.call_count == 2
