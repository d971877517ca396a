"""The heat map of a grid search."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from support import labelled_texts

import ngraph
from ngraph.exceptions import InputError
from ngraph.plot import draw_grid_search


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def cells(ax):
    """What is written in each cell, by the names of its row and column."""
    rows, columns = (
        [tick.get_text() for tick in axis.get_ticklabels()] for axis in (ax.yaxis, ax.xaxis)
    )
    places = {text.get_position(): text.get_text() for text in ax.texts}
    return {(rows[row], columns[column]): text for (column, row), text in places.items()}


def test_a_search_its_results_and_an_array_give_one_picture():
    texts, labels = labelled_texts(24)
    steps = [("graphs", ngraph.NGramGraphTransformer()), ("clf", ngraph.CentroidGraphClassifier())]
    grid = ngraph.full_param_grid([1, 4], [1, 10], "graphs", max_ranks=1)
    search = GridSearchCV(Pipeline(steps), grid, cv=2).fit(texts, labels)
    results = search.cv_results_
    settings = [{k.removeprefix("graphs__"): v for k, v in p.items()} for p in results["params"]]
    expected = {
        ("{lmin}, {lmax}".format(**each), str(each["dwin"])): f"{score:.3f}"
        for each, score in zip(settings, results["mean_test_score"], strict=True)
    }
    folds = np.column_stack([results["split0_test_score"], results["split1_test_score"]])
    for arguments in ([search], [results], [pd.DataFrame(results)], [folds, settings]):
        ax = draw_grid_search(*arguments)
        assert cells(ax) == expected
        assert (ax.get_ylabel(), ax.get_xlabel()) == ("lmin, lmax", "dwin")
        assert ax.get_title().startswith(f"Highest: {search.best_score_:.3f} at lmin=")


def test_failed_missing_repeated_and_nearly_equal_settings():
    settings = [{"a__C": 10, "b__C": None}, {"a__C": 2, "b__C": [1]}, {"a__C": 2}, {"a__C": 2}]
    results = {
        "params": settings,
        "mean_test_f1": [0, 0, 0, 0],
        "mean_test_auc": [0.5, np.nan, 0.9, 0.6],
    }
    ax = draw_grid_search(results, scoring="auc", columns="a__C")
    assert cells(ax) == {("None", "10"): "0.500", ("[1]", "2"): "failed", ("–", "2"): "0.600"}
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["2", "10"]
    assert ax.patches[0].get_xy() == (-0.5, 1.5)
    assert len(draw_grid_search([0.1, 0.2], [{"C": 1.00001}, {"C": 1.00002}]).texts) == 2
    assert draw_grid_search([0.5], [{}]).get_title() == "Highest: 0.500"


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([[0.5]], {}, "pass their `settings`"),
        ([GridSearchCV(None, {})], {}, "fitted search"),
        ([[0.5, 0.6], [{}]], {}, "for 1 `settings`"),
        ([[np.nan], [{}]], {}, "No setting"),
        ([{"params": []}, [{}]], {}, "leave out `settings`"),
        ([[0.5], [{"lmin": 1}]], {"columns": "rank"}, "'lmin'"),
        ([{"params": [{}], "mean_test_f1": [1]}], {"scoring": "auc"}, "'f1'"),
    ],
)
def test_refusals(arguments, options, message):
    with pytest.raises(InputError, match=message):
        draw_grid_search(*arguments, **options)
