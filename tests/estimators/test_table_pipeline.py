"""`table_pipeline`, in Python and through the commands."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from support import labelled_texts, run_cli

import ngraph
from ngraph.estimators.columns import ColumnReader
from ngraph.exceptions import InputError

KINDS = {"text": "body", "numbers": ["price"], "categories": ["shop"]}
OPTIONS = "--text-column=body", "--number-column=price", "--category-column=shop"


def tickets(n_rows, seed):
    """The label needs all three columns: the topic, a high price, and one of the shops."""
    rng, (texts, topics) = np.random.default_rng(seed), labelled_texts(n_rows, 2, seed)
    is_dear, shops = rng.random(n_rows) < 0.3, rng.integers(4, size=n_rows)
    prices = np.where(is_dear, 900, 0) + rng.integers(100, size=n_rows) * (rng.random(n_rows) < 0.7)
    labels = np.where(shops == 0, "outlet", np.where(is_dear, "dear", topics))
    return pd.DataFrame({"body": texts, "price": prices, "shop": shops, "label": labels})


TRAIN, TEST = tickets(300, 0), tickets(200, 1)


@pytest.fixture(scope="module")
def model():
    return ngraph.table_pipeline(**KINDS).fit(TRAIN, TRAIN["label"])


def test_every_kind_of_column_counts(model):
    assert model.score(TEST, TEST["label"]) > 0.9
    for left_out in KINDS:
        fewer = ngraph.table_pipeline(**KINDS | {left_out: None}).fit(TRAIN, TRAIN["label"])
        assert fewer.score(TEST, TEST["label"]) < 0.82


def test_the_type_and_order_of_the_columns_do_not_matter(model):
    as_read = TEST.astype({"shop": float, "price": str}).iloc[:, ::-1]
    for table in (as_read, pl.DataFrame(TEST.to_dict("list"))):
        assert_allclose(model.predict_proba(table), model.predict_proba(TEST))


def test_missing_cells_and_new_categories(tmp_path):
    gaps = TRAIN.astype({"price": "Float64", "shop": object})
    for offset, column in enumerate(["body", "price", "shop"]):
        gaps.loc[offset::7, column] = None
    gaps.loc[gaps["price"].isna(), "label"] = "unpriced"
    model = ngraph.table_pipeline(**KINDS).fit(gaps, gaps["label"])
    new = pd.DataFrame({"body": [None, "butter"], "price": [np.nan, 0], "shop": [1, "new"]})
    assert model.predict(new.assign(label=""))[0] == "unpriced"
    ngraph.save_model(model, tmp_path / "model")
    loaded = ngraph.load_model(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(new), model.predict_proba(new.assign(label="")))


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_pandas_own_missing_value(model, backend):
    gaps = TEST.mask(np.random.default_rng(0).random(TEST.shape) < 0.2)
    nullable = gaps.convert_dtypes(dtype_backend=backend)
    assert_allclose(model.predict_proba(nullable), model.predict_proba(gaps))


def test_the_spellings_of_a_category():
    cells = [["Café "], ["cafe\u0301"], [7.0], ["7"], ["None"], [None], ["n/a"]]
    found = ColumnReader("categories").fit_transform(cells)[:, 0].tolist()
    assert found == ["café", "café", "7", "7", "none", "", ""]


@pytest.mark.parametrize("layout", ["arrays", "printed", "columns"])
def test_vectors_count_whatever_their_scale_and_layout(layout, tmp_path):
    def with_vectors(table, seed):
        centres = np.random.default_rng(0).normal(size=(4, 16))
        own = centres[np.unique(table["label"], return_inverse=True)[1]]
        vectors = 1000 + 50 * (own + np.random.default_rng(seed).normal(size=own.shape))
        if layout == "columns":
            return table.assign(**{f"v{i}": column for i, column in enumerate(vectors.T)})
        cells = list(vectors) if layout == "arrays" else list(map(str, vectors))
        return table.assign(v=[None, *cells[1:]])

    names = [f"v{i}" for i in range(16)] if layout == "columns" else "v"
    train, test = with_vectors(TRAIN, 1), with_vectors(TEST, 2)
    model = ngraph.table_pipeline(text="body", vectors=names).fit(train, train["label"])
    assert model.score(test, test["label"]) > 0.9
    ngraph.save_model(model, tmp_path / "model")
    assert_allclose(
        ngraph.load_model(tmp_path / "model").predict_proba(test), model.predict_proba(test)
    )


def test_it_is_tuned_by_bare_names_and_explained(model):
    search = ngraph.GraphGridSearchCV(clone(model), {"lmin": [2], "clf__C": [1e-4, 2]}, cv=2)
    search.fit(TRAIN, TRAIN["label"])
    assert search.best_params_["clf__C"] == 2
    assert search.best_estimator_.get_params()["columns__body__graphs__lmin"] == 2
    for label, cause in [("dear", ("numbers", "price")), ("outlet", ("categories", "shop_0"))]:
        row = TEST[(TEST["label"] == label) & (model.predict(TEST) == label)][:1]
        assert ngraph.explain(model, row).edges[0][:2] == cause


@pytest.mark.parametrize("name", ["numbers", "remainder", "a__b", "_"])
def test_a_text_column_may_have_any_name(name):
    table = TRAIN.rename(columns={"body": name})
    model = ngraph.table_pipeline(**KINDS | {"text": name}).fit(table, table["label"])
    assert model.score(table, table["label"]) > 0.9


@pytest.mark.parametrize(
    ("kinds", "cause"),
    [
        ({}, "at least one column"),
        ({"numbers": "body"}, "'body' holds .* needs a number"),
        ({"vectors": "body"}, "vectors of numbers"),
        ({"vectors": "ragged"}, "one length"),
        ({"text": ["body", "blank"]}, "'blank' is blank"),
    ],
)
def test_a_column_of_another_kind_is_named(kinds, cause):
    table = TRAIN.assign(blank=None, ragged=[[1] * (1 + row % 2) for row in range(len(TRAIN))])
    with pytest.raises(InputError, match=cause):
        ngraph.table_pipeline(**kinds).fit(table, table["label"])


def test_the_commands_train_the_same_model(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TRAIN.to_csv("train.csv", index=False)
    TEST.iloc[:, ::-1].to_parquet("test.parquet")
    run_cli("train", "train.csv", "-omodel", *OPTIONS)
    expected = model.predict_proba(TEST)
    assert_allclose(ngraph.load_model("model").predict_proba(TEST), expected)
    found = json.loads(
        run_cli("predict", "model", "test.parquet", "--format=json", "--explain").stdout
    )
    assert_allclose([row["score"] for row in found], expected.max(axis=1))
    assert (
        f"{model.score(TEST, TEST['label']):.4f}" in run_cli("test", "model", "test.parquet").stdout
    )

    tuned = json.loads(
        run_cli("tune", "train.csv", *OPTIONS, "--ranks=2", "--dwins=1", "--format=json").stdout
    )
    check = run_cli("crossval", "train.csv", *tuned["options"], "--folds=3", "--format=json")
    assert json.loads(check.stdout)["accuracy"] == pytest.approx(tuned["settings"][0]["accuracy"])
    assert tuned["settings"][0]["accuracy"] > 0.85
    assert (
        "--classifier linear"
        in run_cli("train", "train.csv", "-om", *OPTIONS, "--measure=evidence", code=2).stderr
    )
