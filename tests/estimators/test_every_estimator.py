"""What every public estimator promises. A new one fails here until it has a case."""

import pickle
from typing import NamedTuple

import numpy as np
import pytest
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks, get_tags
from sklearn.utils.validation import check_is_fitted
from write_models import GRIDS, LABELS, LOGS, ROWS, SERIES, TEXTS, VISITS, WORDS

import ngraph
from ngraph.estimators.base import Estimator
from ngraph.exceptions import InputError

PUBLIC = {
    name: kind
    for package in (ngraph, ngraph.semantics)
    for name in package.__all__
    if BaseEstimator in getattr(kind := getattr(package, name), "__mro__", ())
}
GRAPHS = ngraph.GraphSet.from_texts(TEXTS)


class Case(NamedTuple):
    X: object
    y: object = None
    method: str = "transform"
    params: tuple = ()


CASES = {
    "CentroidGraphClassifier": Case(GRAPHS, LABELS, "decision_function"),
    "CentroidGraphClustering": Case(GRAPHS, params=(2,)),
    "CharWordGraphTransformer": Case(TEXTS),
    "ColumnReader": Case([[1.5], [None], [4]], params=("numbers",)),
    "EdgeWeighter": Case(GRAPHS, LABELS),
    "EventGraphTransformer": Case(LOGS),
    "GraphIndex": Case(TEXTS, None, "search"),
    "GraphGridSearchCV": Case(TEXTS * 2, LABELS * 2, "predict_proba", (None, {"dwin": [1, 2]})),
    "GraphKernel": Case(GRAPHS),
    "GraphNoiseRemover": Case(GRAPHS, LABELS),
    "GraphSimilarityFeatures": Case(GRAPHS, LABELS),
    "GraphSummarizer": Case(TEXTS, None, "summarize", (5,)),
    "GridGraphTransformer": Case(GRIDS),
    "LikelihoodGraphClassifier": Case(GRAPHS, LABELS, "predict_proba"),
    "NGramGraphTransformer": Case(TEXTS),
    "OnlineGraphClassifier": Case(TEXTS, LABELS, "decision_function"),
    "PolarityClassifier": Case(["joy", "agony"], ["pos", "neg"], "decision_function", (WORDS,)),
    "PositionTagger": Case(["GTA", "GCA"]),
    "ProfileGraphDetector": Case(VISITS, None, "decision_function"),
    "RecordLinker": Case(TEXTS + TEXTS[:1], None, "deduplicate"),
    "SeriesGraphClassifier": Case(SERIES, [0, 0, 1, 1], "decision_function"),
    "SeriesSymbolizer": Case(SERIES),
    "SignalToNoiseSelector": Case(TEXTS, None, "param_grid"),
    "SummaryEvaluator": Case(ROWS),
    "TrainedSummaryEvaluator": Case(ROWS, [5, 1], "predict"),
}
LEARNERS = [name for name, kind in PUBLIC.items() if get_tags(kind()).requires_fit]
# These name columns, so only a table can show that they are wrong.
NEED_DATA = {("RecordLinker", "columns"), ("RecordLinker", "exact"), ("RecordLinker", "weights")}

every_estimator = pytest.mark.parametrize("name", PUBLIC)


def new(name):
    return PUBLIC[name](*CASES[name].params)


def fit(model):
    case = CASES[type(model).__name__]
    return model.fit(case.X, case.y)


def use(model):
    """The model's answer on its case, as plain values."""
    case = CASES[type(model).__name__]
    result = getattr(model, case.method)(*[] if case.method == "param_grid" else [case.X])
    for part in ("text", "pairs", "matrix"):
        result = getattr(result, part, result)
    return [np.asarray(row).tolist() for row in (result.toarray() if issparse(result) else result)]


def assert_as_new(model):
    assert vars(model).keys() == vars(clone(model)).keys()
    with pytest.raises(NotFittedError):
        check_is_fitted(model)
    with pytest.raises(NotFittedError):
        use(model)


def test_every_public_estimator_has_a_case_and_the_base():
    assert PUBLIC.keys() == CASES.keys()
    assert [name for name, kind in PUBLIC.items() if not issubclass(kind, Estimator)] == []


@every_estimator
def test_clones_pickles_and_model_files_answer_alike(name, tmp_path):
    model = new(name)
    params = model.get_params()
    assert fit(model) is model
    assert model.get_params() == params
    expected = use(model)
    assert expected
    ngraph.save_model(model, tmp_path / "model")
    loaded = ngraph.load_model(tmp_path / "model")
    assert loaded.get_params() == params
    assert vars(loaded).keys() == vars(model).keys()
    for copy in (loaded, pickle.loads(pickle.dumps(model)), fit(clone(model)), fit(model)):
        assert use(copy) == expected


@pytest.mark.parametrize("name", LEARNERS)
def test_dask_keeps_what_a_model_has_learned(name):
    """Dask runs only one of two tasks whose arguments have the same token."""
    dask = pytest.importorskip("dask")
    model = fit(new(name))
    assert dask.base.tokenize(model) != dask.base.tokenize(new(name))
    assert use(dask.compute(model, dask.delayed(0), scheduler="sync")[0]) == use(model)


@every_estimator
def test_use_before_fit(name, tmp_path):
    ngraph.save_model(new(name), tmp_path / "model")
    for model in (new(name), ngraph.load_model(tmp_path / "model")):
        if name in LEARNERS:
            assert_as_new(model)
        else:
            assert use(model) == use(fit(new(name)))


@pytest.mark.parametrize("name", LEARNERS)
def test_no_method_answers_before_fit(name):
    model = new(name)
    methods = ["predict", "predict_proba", "decision_function", "transform", "score_samples"]
    for method in filter(lambda method: hasattr(model, method), methods):
        with pytest.raises(NotFittedError):
            getattr(model, method)(CASES[name].X)
    assert [
        each for each in dir(model) if each[-1] == "_" != each[0] and hasattr(model, each)
    ] == []


@every_estimator
def test_fit_names_any_bad_parameter(name):
    for parameter in new(name).get_params():
        if (name, parameter) not in NEED_DATA:
            with pytest.raises(InputError, match=rf"\b{parameter}\b"):
                fit(new(name).set_params(**{parameter: object()}))


@pytest.mark.parametrize("name", LEARNERS)
def test_a_failed_refit_leaves_the_estimator_unfitted(name):
    model, case = new(name), CASES[name]
    failures = [lambda: model.fit([], case.y)]
    if hasattr(model, "fit_transform"):
        failures.append(lambda: model.fit_transform([], case.y))
    if case.y is not None:  # noticed only after X has been read
        failures.append(lambda: model.fit(case.X, case.y[:1] * len(case.y)))
    parameter = next(iter(model.get_params()))
    failures.append(lambda: fit(model.set_params(**{parameter: object()})))
    for failure in failures:
        fit(model)
        with pytest.raises(ValueError, match=r"\w"):
            failure()
        assert_as_new(model)


def test_an_interrupted_refit_leaves_the_estimator_unfitted():
    def texts():
        yield TEXTS[0]
        raise KeyboardInterrupt

    model = fit(new("NGramGraphTransformer"))
    with pytest.raises(KeyboardInterrupt):
        model.fit(texts())
    assert_as_new(model)


@pytest.mark.parametrize("name", ["CentroidGraphClassifier", "OnlineGraphClassifier"])
def test_a_refused_batch_changes_nothing(name):
    model, case = new(name), CASES[name]
    with pytest.raises(InputError, match="not among"):
        model.partial_fit(case.X, case.y, classes=["sea", "sky"])
    assert_as_new(model)
    before = pickle.dumps(fit(model))
    batch = ["quite other edges"]
    with pytest.raises(InputError, match="not among"):
        model.partial_fit(ngraph.GraphSet.from_texts(batch) if case.X is GRAPHS else batch, ["sky"])
    assert pickle.dumps(model) == before


# scikit-learn feeds its other checks with tables of numbers, which most estimators do not take.
CHECKS_WITHOUT_DATA = [
    estimator_checks.check_estimator_cloneable,
    estimator_checks.check_estimator_repr,
    estimator_checks.check_estimator_tags_renamed,
    estimator_checks.check_valid_tag_types,
    estimator_checks.check_mixin_order,
    estimator_checks.check_no_attributes_set_in_init,
    estimator_checks.check_parameters_default_constructible,
    estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
    estimator_checks.check_get_params_invariance,
    estimator_checks.check_set_params,
]
# Series have any length, so there is no number of features. They are read one by one, and bad
# ones are refused in our words, not those of scikit-learn's check_array.
NOT_FOR_SERIES = {
    "check_n_features_in",
    "check_n_features_in_after_fitting",
    "check_classifiers_train",
    "check_complex_data",
    "check_dtype_object",
    "check_estimators_empty_data_messages",
    "check_estimator_sparse_tag",
    "check_estimator_sparse_array",
    "check_estimator_sparse_matrix",
    "check_fit2d_predict1d",
    "check_classifier_data_not_an_array",
    "check_transformer_data_not_an_array",
}
NOT_APPLICABLE = {
    "CentroidGraphClustering": {"check_clustering"},  # it passes negative weights
    "SeriesGraphClassifier": NOT_FOR_SERIES,
    # These two expect a table, where the result is a list of sequences of any length.
    "SeriesSymbolizer": NOT_FOR_SERIES | {"check_transformer_general", "check_estimators_pickle"},
}


def name_of(check):
    return getattr(check, "func", check).__name__


def checks_on_tables():
    for name in PUBLIC:
        if get_tags(new(name)).input_tags.two_d_array:
            for model, check in estimator_checks.estimator_checks_generator(new(name)):
                # No estimator claims the array API, and that check skips itself.
                if name_of(check) not in {"check_array_api_input", *NOT_APPLICABLE.get(name, ())}:
                    marks = [pytest.mark.slow] if name == "SeriesGraphClassifier" else []
                    yield pytest.param(model, check, marks=marks, id=f"{name}-{name_of(check)}")


@every_estimator
def test_scikit_learn_checks_without_data(name):
    for check in CHECKS_WITHOUT_DATA:
        check(name, PUBLIC[name]())


@pytest.mark.parametrize(("model", "check"), list(checks_on_tables()))
def test_scikit_learn_checks_on_tables(model, check):
    check(model)
