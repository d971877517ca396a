"""GraphGridSearchCV, held against scikit-learn's GridSearchCV."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import accuracy_score, get_scorer, make_scorer
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    ParameterGrid,
    RepeatedKFold,
    ShuffleSplit,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from support import ROOT, labelled_texts, load_rows, run_cli

import ngraph
from ngraph import CentroidGraphClassifier as Centroid
from ngraph import GraphGridSearchCV, full_param_grid, score_settings
from ngraph import NGramGraphTransformer as Graphs
from ngraph.exceptions import InputError

pytestmark = pytest.mark.filterwarnings("ignore::ngraph.exceptions.ShortTextWarning")

WHOLE, LABELS = labelled_texts(45)
# Each ends in words of another class, so that the settings do not all score alike.
TEXTS = [f"{WHOLE[i][:22]} {WHOLE[i + 1 + i % 2][:14]}" for i in range(42)] + ["", "zz", "unheard"]
FOLDS = StratifiedKFold(3, shuffle=True, random_state=1)
SMALL = {"graphs__lmin": [1, 3], "graphs__dwin": [1, 3]}


def pipeline(*later, **params):
    *middle, last = later or [Centroid()]
    steps = [(f"step{number}", step) for number, step in enumerate(middle)]
    return Pipeline([("graphs", Graphs(**params)), *steps, ("clf", last)])


def assert_as_scikit_learn(model, grid, X=TEXTS, y=LABELS, params=None, **options):
    options, params = {"cv": FOLDS, "error_score": "raise"} | options, params or {}
    theirs = GridSearchCV(model, grid, **options).fit(X, y, **params)
    ours = GraphGridSearchCV(model, grid, n_jobs=2, **options).fit(X, y, **params)
    assert [name for name in vars(theirs) if name[-1] == "_" and not hasattr(ours, name)] == []
    assert ours.cv_results_.keys() == theirs.cv_results_.keys()
    expected = {name: v for name, v in theirs.cv_results_.items() if not name.endswith("_time")}
    for name, column in expected.items():
        found = ours.cv_results_[name]
        if name.startswith("param_"):
            assert found.tolist() == column.tolist()
        else:
            assert list(found) == (column if name == "params" else pytest.approx(column, abs=1e-12))
    for name in ("best_params_", "best_index_", "best_score_", "n_splits_"):
        assert getattr(ours, name, None) == pytest.approx(getattr(theirs, name, None), abs=1e-12)
    for method in ("predict", "predict_proba", "decision_function"):
        assert hasattr(ours, method) == hasattr(theirs, method)
        if hasattr(theirs, method):
            assert getattr(ours, method)(X).tolist() == getattr(theirs, method)(X).tolist()
    if options.get("refit", True):
        assert ours.score(X, y) == theirs.score(X, y)
        assert repr(ours.best_estimator_) == repr(theirs.best_estimator_)
        assert ours.classes_.tolist() == theirs.classes_.tolist()
    return ours


@pytest.mark.parametrize(
    "model",
    [
        pipeline(),
        pipeline(window="gauss", pad=True),
        pipeline(Centroid("evidence")),
        pipeline(Centroid("containment")),
        pipeline(ngraph.GraphNoiseRemover(), Centroid("normalized_value")),
        pipeline(MultinomialNB()),  # its smoothing counts the columns
        pipeline(min_df=2),
        pipeline(n_features=64),
        pipeline(dtype=np.float64),
        ngraph.linear_pipeline(),
        ngraph.linear_pipeline().set_params(clf=MultinomialNB()),
    ],
)
def test_every_kind_of_pipeline(model):
    search = assert_as_scikit_learn(model, SMALL)
    assert len(np.unique(search.cv_results_["mean_test_score"])) > 1


@pytest.mark.parametrize("measure", ["auto", "evidence"])
@pytest.mark.parametrize(
    "options",
    [
        {"scoring": "f1_macro", "cv": 2},
        {"scoring": ["accuracy", "balanced_accuracy"], "refit": "balanced_accuracy"},
        {"scoring": {"own": lambda model, X, y: model.decision_function(X).max()}, "refit": "own"},
        {"cv": GroupKFold(2), "params": {"groups": np.arange(45) // 5}},
        {"params": {"clf__sample_weight": np.arange(45) % 4}},
        {"refit": lambda results: results["mean_test_score"].argmin()},
        {"scoring": lambda model, X, y: -len(model[0].vocabulary_) / len("".join(X))},
        {"return_train_score": True},
        {"cv": RepeatedKFold(n_splits=2, n_repeats=2, random_state=0), "refit": False},
        {"cv": ShuffleSplit(2, train_size=20, test_size=10, random_state=0)},
        {"cv": TimeSeriesSplit(2)},
    ],
)
def test_every_kind_of_scoring_and_split(measure, options):
    assert_as_scikit_learn(pipeline(Centroid(measure)), {"graphs__dwin": [1, 3]}, **options)


@pytest.mark.slow
@settings(max_examples=25)
@given(st.integers(0, 1000), st.sampled_from([2, 5, 20]))
def test_evidence_breaks_ties_and_misses_classes_as_the_classifier_does(seed, n_classes):
    rng = np.random.default_rng(seed)
    texts = ["".join(rng.choice(list("abcd"), rng.integers(7))) for _ in range(30)]
    options = {"cv": RepeatedKFold(n_splits=3, n_repeats=1, random_state=0), "refit": False}
    labels = rng.permutation(np.arange(30) % n_classes)
    model = pipeline(Centroid("evidence"), lmin=1)
    assert_as_scikit_learn(model, {"graphs__dwin": [1, 3]}, texts, labels, **options)


def test_a_grid_of_several_parts_and_steps():
    grid = [
        {"graphs__lowercase": [False, True], "clf__C": [0.1, 2]},
        {"graphs__analyzer": ["word"], "graphs__lmin": [1], "clf": [MultinomialNB()]},
        {"graphs__lmin": [2], "graphs__lmax": [4, 2]},
    ]
    table = pd.DataFrame(assert_as_scikit_learn(pipeline(), grid).cv_results_)
    assert table["param_clf__C"].isna().tolist() == [False] * 4 + [True] * 3


def test_a_table_goes_through_its_own_first_step():
    frame = pd.DataFrame({"text": TEXTS, "other": 1}, index=np.arange(45)[::-1])
    model = Pipeline(
        [("columns", make_column_transformer((Graphs(), "text"))), ("clf", Centroid())]
    )
    grid = {"columns__ngramgraphtransformer__lmin": [1, 3]}
    assert_as_scikit_learn(model, grid, frame, pd.Series(LABELS, frame.index))


def test_a_bare_name_reaches_the_transformers_of_a_table():
    frame = pd.DataFrame({"text": TEXTS, "title": [text[:9] for text in TEXTS]})
    columns = make_column_transformer((Graphs(), "text"), (Graphs(2), "title"))
    model = Pipeline([("columns", columns), ("clf", Centroid())])
    search = GraphGridSearchCV(model, {"dwin": [1, 2], "lmax": [2, 3]}).fit(frame, LABELS)
    assert search.cv_results_["params"] == [{"dwin": 1, "lmax": 3}, {"dwin": 2, "lmax": 3}]
    fitted = search.best_estimator_[0].named_transformers_.values()
    assert [(each.dwin, each.lmax) for each in fitted] == [(search.best_params_["dwin"], 3)] * 2


def test_a_bare_name_reaches_a_step_that_the_grid_puts_in():
    grid = {"graphs": [ngraph.CharWordGraphTransformer()], "word_dwin": [2]}
    assert GraphGridSearchCV(param_grid=grid).fit(TEXTS, LABELS).best_estimator_[0].word_dwin == 2


def test_metadata_is_routed():
    params = {"groups": np.arange(45) // 5, "sample_weight": np.arange(45) % 4 + 1}
    with config_context(enable_metadata_routing=True):
        model = pipeline(Centroid().set_fit_request(sample_weight=True))
        scoring = get_scorer("accuracy").set_score_request(sample_weight=True)
        assert_as_scikit_learn(model, SMALL, params=params, cv=GroupKFold(2), scoring=scoring)
        search = GraphGridSearchCV(param_grid={"dwin": [1]}, cv=GroupKFold(2))
        assert search.fit(TEXTS, LABELS, groups=params["groups"]).n_splits_ == 2


def test_the_splitter_gets_the_texts():
    class ByLength(GroupKFold):
        def split(self, X, y=None, groups=None):
            return super().split(X, y, X.str.len() % 4)

    assert_as_scikit_learn(pipeline(), SMALL, pd.Series(TEXTS), cv=ByLength(2))


def test_a_callable_refit_sees_the_names_of_the_grid():
    def widest(results):
        return results["param_dwin"].argmax()

    search = GraphGridSearchCV(param_grid={"dwin": [1, 4, 2]}, refit=widest).fit(TEXTS, LABELS)
    assert (search.best_params_, search.best_estimator_[0].dwin) == ({"dwin": 4}, 4)


@pytest.mark.parametrize("scoring", [None, "f1_macro", make_scorer(accuracy_score)])
def test_a_setting_builds_its_graphs_once(scoring):
    read = []
    model = pipeline(preprocessor=lambda text: read.append(text) or text)
    clone(model).fit(TEXTS, LABELS)
    per_fit = len(read)
    search = GraphGridSearchCV(model, {"dwin": [1, 2]}, scoring=scoring, refit=False, n_jobs=2)
    search.fit(TEXTS, LABELS)
    assert len(read) == 3 * per_fit


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.FitFailedWarning", "ignore:One or more")
@pytest.mark.parametrize("model", [pipeline(), pipeline(ngraph.EdgeWeighter(), Centroid())])
def test_a_fold_whose_training_texts_have_no_edge_has_no_score(model):
    texts, grid = ["abcdefg " * 20, *TEXTS[1:]], {"graphs__lmin": [3, 60]}
    theirs, ours = (
        kind(model, grid, cv=FOLDS).fit(texts, LABELS).cv_results_["mean_test_score"]
        for kind in (GridSearchCV, GraphGridSearchCV)
    )
    assert np.isnan(theirs).tolist() == [False, True]
    np.testing.assert_array_equal(ours, theirs)


def test_the_grid_may_change_what_the_first_step_reads():
    tokens = [text.split() for text in WHOLE]
    assert_as_scikit_learn(pipeline(lmin=1), {"graphs__analyzer": ["sequence"]}, tokens)
    columns = make_column_transformer((Graphs(), "text"))
    frame = pd.DataFrame({"text": TEXTS, "other": 1})
    search = GraphGridSearchCV(param_grid={"graphs": [columns]}).fit(frame, LABELS)
    assert search.best_score_ == GraphGridSearchCV(param_grid={}).fit(TEXTS, LABELS).best_score_


@pytest.mark.parametrize("missing", [None, np.nan])
def test_a_missing_text_or_label_is_refused_by_its_position(missing):
    with pytest.raises(InputError, match="label at position 44"):
        score_settings(TEXTS, [*LABELS[:-1], missing], [{}])
    with pytest.raises(InputError, match="document at position 44"):
        score_settings([*TEXTS[:-1], missing], LABELS, [{}])


@pytest.mark.parametrize(
    "options", [{}, {"scoring": ["f1_macro", "accuracy"], "refit": "accuracy"}]
)
def test_score_takes_sample_weights(options):
    search = GraphGridSearchCV(param_grid={"dwin": [1]}, **options).fit(TEXTS[:20], LABELS[:20])
    weights = np.arange(45)
    expected = accuracy_score(LABELS, search.predict(TEXTS), sample_weight=weights)
    assert search.score(TEXTS, LABELS, sample_weight=weights) == expected
    assert search.score(TEXTS, LABELS) != expected


def test_the_default_pipeline_is_a_classifier_before_fit():
    search = GraphGridSearchCV(param_grid={"dwin": [1]}, cv=2)
    assert isinstance(search, GridSearchCV)
    assert search.get_params()["estimator"] is None
    assert cross_val_predict(search, WHOLE, LABELS, cv=2, method="predict_proba").shape == (45, 3)


def test_several_labels_a_text():
    names = [[label, "even"] if row % 2 == 0 else [label] for row, label in enumerate(LABELS)]
    grid, options = {"graphs__lmin": [2, 3]}, {"cv": 3, "scoring": "f1_micro"}
    matrix = MultiLabelBinarizer().fit_transform(names)
    by_matrix = assert_as_scikit_learn(pipeline(), grid, WHOLE, matrix, **options)
    by_name = clone(by_matrix).fit(WHOLE, names)
    assert "even" in by_name.classes_
    assert by_name.best_score_ == by_matrix.best_score_
    assert by_name.score(WHOLE, names) == by_matrix.score(WHOLE, matrix)
    with config_context(enable_metadata_routing=True):
        by_name.scoring = get_scorer("f1_micro").set_score_request(sample_weight="importance")
        assert "even" in by_name.fit(WHOLE, names, importance=np.arange(45)).classes_


@pytest.mark.slow
@pytest.mark.parametrize("measure", ["auto", "evidence"])
def test_on_real_texts(measure):
    texts, labels = ([row[field] for row in load_rows("r8")[:300]] for field in ("text", "label"))
    grid = full_param_grid([2, 3], [1, 3], "graphs")
    assert_as_scikit_learn(pipeline(Centroid(measure)), grid, texts, labels)


def test_score_settings_gives_the_same_scores():
    listed = list(ParameterGrid(full_param_grid([1, 3], [2, 1])))[::-1]
    later = ngraph.linear_pipeline()[1:]
    scores = score_settings(iter(TEXTS), LABELS, listed, later, cv=FOLDS, lowercase=True)
    assert scores.tolist() == [
        cross_val_score(pipeline(later, lowercase=True, **each), TEXTS, LABELS, cv=FOLDS).tolist()
        for each in listed
    ]


@pytest.mark.slow
def test_without_a_grid_the_short_list_finds_that_case_is_noise():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice([c, c.upper()]) for c in text[:40]) for text in WHOLE]
    search = GraphGridSearchCV().fit(iter(texts), LABELS)
    own, *listed = search.cv_results_["params"]
    assert pipeline().set_params(**own)[0].get_params() == Graphs(lmax=3).get_params()
    assert len(listed) == len(search.selector_.short_list_) == 12
    assert search.best_params_["graphs__lowercase"] is search.best_estimator_[0].lowercase is True
    assert search.best_score_ > search.cv_results_["mean_test_score"][0] + 0.1


def test_the_short_list_keeps_what_the_pipeline_has_turned_on():
    search = GraphGridSearchCV(ngraph.linear_pipeline(), cv=2, refit=False).fit(TEXTS, LABELS)
    tried = [tuple(each.values()) for each in search.cv_results_["params"]]
    assert tried[0] == (1, 3, 1, True, True)
    assert len(tried) == len(set(tried)) == 7


def test_bare_names_and_backward_ranges():
    search = GraphGridSearchCV(param_grid={"lmin": [2, 3], "lmax": [2, 3]}).fit(TEXTS, LABELS)
    ranges = [(each["lmin"], each["lmax"]) for each in search.cv_results_["params"]]
    assert ranges == [(2, 2), (2, 3), (3, 3)]
    assert search.best_estimator_[0].lmin == search.best_params_["lmin"]


def test_a_backward_range_is_left_out_without_a_pipeline():
    model = ngraph.OnlineGraphClassifier(lmax=3, n_features=256)
    search = GraphGridSearchCV(model, {"lmin": [3, 4]}).fit(TEXTS, LABELS)
    assert search.cv_results_["params"] == [{"lmin": 3}]


def test_a_range_may_be_backwards_by_the_pipelines_own_end():
    pipeline = Pipeline([("graphs", Graphs(2, 3)), ("clf", Centroid())])
    for grid, kept in (({"lmin": [3, 4]}, {"lmin": 3}), ({"lmax": [1, 2]}, {"lmax": 2})):
        search = GraphGridSearchCV(pipeline, grid).fit(TEXTS, LABELS)
        assert search.cv_results_["params"] == [kept]


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
@pytest.mark.parametrize(("lmin", "cause"), [(50, "no edge"), (0, "`lmin` must be")])
def test_a_setting_that_cannot_be_fitted_has_no_score(lmin, cause):
    with pytest.warns(FitFailedWarning, match=f"(?s)3 fits failed.*{cause}"):
        search = GraphGridSearchCV(param_grid={"lmin": [lmin, 3]}).fit(TEXTS, LABELS)
    assert np.isnan(search.cv_results_["mean_test_score"]).tolist() == [True, False]
    assert search.cv_results_["rank_test_score"].tolist() == [2, 1]
    assert search.best_params_ == {"lmin": 3}


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
def test_a_setting_that_cannot_be_scored_has_no_score():
    def scorer(model, X, y):
        return 1 / (model[0].dwin - 1)

    search = GraphGridSearchCV(param_grid={"dwin": [1, 2]}, scoring=scorer)
    with pytest.warns(UserWarning, match="Scoring failed"):
        assert search.fit(TEXTS, LABELS).best_params_ == {"dwin": 2}
    with pytest.raises(ZeroDivisionError):
        search.set_params(error_score="raise").fit(TEXTS, LABELS)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"param_grid": {"lmin": [50]}}, "no edge at all"),
        ({"param_grid": {"dwin": [0]}}, "`dwin` must be"),
        ({"param_grid": {"lmin": [3], "lmax": [2]}}, "`lmax` must be"),
        ({"param_grid": {"lmin": 3}}, "a list for each"),
        ({"param_grid": {"rank": [3]}}, "Invalid parameter 'rank'"),
        ({"param_grid": []}, "no candidates"),
        ({"estimator": "centroid"}, "`estimator` must"),
        ({"estimator": Pipeline([("clf", Centroid())]), "param_grid": None}, "Give a `param_grid`"),
        ({"scoring": ["accuracy", "f1_macro"]}, "refit must be set"),
        ({"scoring": []}, "Empty list"),
        ({"cv": 40}, "n_splits=40"),
        ({"cv": GroupKFold(2)}, "groups"),
    ],
)
def test_refusals(params, message):
    with pytest.raises(InputError, match=message):
        GraphGridSearchCV(**{"param_grid": {"dwin": [1]}} | params).fit(TEXTS, LABELS)


@pytest.mark.parametrize("verbose", [False, True, 2])
def test_progress_counts_the_settings(verbose, capsys):
    GraphGridSearchCV(param_grid={"dwin": [1, 2]}, verbose=verbose).fit(TEXTS, LABELS)
    assert ("2/2" in capsys.readouterr().err) == bool(verbose)
    score_settings(TEXTS, LABELS, [{}], verbose=verbose)
    assert ("1/1" in capsys.readouterr().err) == bool(verbose)


@pytest.mark.parametrize(
    "options",
    [
        {"scoring": "f1_macro"},
        {"scoring": ["accuracy", "f1_macro"], "refit": "f1_macro"},
        {"scoring": {"own": "f1_macro"}, "refit": False},
    ],
)
def test_a_saved_search_has_its_scorers(options, tmp_path):
    search = GraphGridSearchCV(param_grid={"dwin": [1]}, **options).fit(TEXTS, LABELS)
    ngraph.save_model(search, tmp_path / "model")
    loaded = ngraph.load_model(tmp_path / "model")
    assert vars(loaded).keys() == vars(search).keys()
    assert (repr(loaded.scorer_), loaded.multimetric_) == (
        repr(search.scorer_),
        search.multimetric_,
    )


def test_a_released_file_opens_whole():
    search = ngraph.load_model(ROOT / "tests/models/version-2/grid-search.ngraph")[0]
    assert (search.best_params_, search.best_score_, search.n_splits_) == ({"dwin": 1}, 1, 2)
    assert search.cv_results_["param_dwin"].tolist() == [1, 2]
    assert search.score(["the late ferry", "more butter"], ["sea", "food"]) == 1


@pytest.mark.slow
def test_a_search_is_saved_explained_and_nested(tmp_path):
    grid = [{"dwin": range(1, 3)}, {"lmin": np.array([2])}]
    search = GraphGridSearchCV(param_grid=grid, cv=FOLDS).fit(WHOLE, LABELS)
    ngraph.save_model(search, tmp_path / "model")
    loaded = ngraph.load_model(tmp_path / "model")
    assert pd.DataFrame(loaded.cv_results_).equals(pd.DataFrame(search.cv_results_))
    assert ngraph.explain(loaded, WHOLE[0]).label == LABELS[0]
    assert LABELS[0] in run_cli("predict", tmp_path / "model", input=WHOLE[0]).stdout
    theirs = GridSearchCV(pipeline(), SMALL, cv=2)
    nested = [
        cross_val_score(each, TEXTS, LABELS, cv=2)
        for each in (theirs, GraphGridSearchCV(pipeline(), SMALL, cv=2))
    ]
    assert nested[0].tolist() == nested[1].tolist()
