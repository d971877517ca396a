import pytest
from sklearn.model_selection import GridSearchCV, ParameterGrid
from sklearn.pipeline import Pipeline
from support import labelled_texts

import ngraph
from ngraph import SignalToNoiseSelector, full_param_grid

TEXTS, LABELS = labelled_texts(45)
LOWER = [text.lower() for text in TEXTS]
MIXED = [text.upper() if number % 2 else text for number, text in enumerate(LOWER)]


@pytest.mark.parametrize(
    ("texts", "params", "options"),
    [
        (MIXED, {}, {"lowercase": True, "pad": True}),
        (MIXED, {"analyzer": "word"}, {"lowercase": True, "pad": True}),
        (MIXED, {"lowercase": True}, {"pad": True}),
        (LOWER, {}, {"pad": True}),
        ([text.upper() for text in LOWER], {}, {"pad": True}),
        ([list(map(ord, text)) for text in MIXED], {"analyzer": "sequence"}, {"pad": True}),
        ([" ".join(MIXED[start:]) for start in range(3)], {}, {"lowercase": True}),
        ([" ".join(LOWER[start:]) for start in range(3)], {}, {}),
    ],
)
def test_the_short_list_tries_the_options_that_matter(texts, params, options):
    listed = SignalToNoiseSelector(**params).fit(texts).short_list_
    assert [sorted(setting) for setting in listed[:6]] == [["dwin", "lmax", "lmin"]] * 6
    assert listed[6:] == [setting | options for setting in listed[:6] if options]


@pytest.mark.slow
def test_the_short_list_runs_through_grid_search():
    selector = SignalToNoiseSelector().fit(TEXTS)
    steps = [
        ("graphs", ngraph.NGramGraphTransformer()),
        ("noise", ngraph.GraphNoiseRemover()),
        ("clf", ngraph.CentroidGraphClassifier()),
    ]
    search = GridSearchCV(Pipeline(steps), selector.param_grid("graphs"), cv=3, error_score="raise")
    tried = search.fit(TEXTS, LABELS).cv_results_["params"]
    assert len(tried) == 12
    assert tried[0] == {f"graphs__{name}": value for name, value in selector.best_params_.items()}
    assert search.best_score_ > 0.8


def test_the_full_grid_holds_only_valid_settings():
    ranges = [
        (each["lmin"], each["lmax"]) for each in ParameterGrid(full_param_grid([3, 2, 4], [1]))
    ]
    assert ranges == [(2, 2), (2, 3), (2, 4), (3, 3), (3, 4), (4, 4)]
    assert len(full_param_grid([2, 3, 4], [1, 2], max_ranks=2)) == 10
    with pytest.raises(ValueError, match="from 1 to 256"):
        full_param_grid(dwin=[0])
