"""``test`` and ``predict`` read the columns that a model was trained on."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from support import labelled_texts, run_cli

import ngraph
from ngraph.exceptions import InputError
from ngraph.text.cells import cell_numbers

TEXTS, LABELS = labelled_texts()
FRAME = pd.DataFrame(
    {
        "subject": TEXTS,
        "body": TEXTS[1:] + TEXTS[:1],
        "channel": ["mail", "chat"] * 30,
        "stars": [1, 2, 3, 4] * 15,
        "price": np.arange(60) * 1.5,
        "kind": LABELS,
    }
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("all.csv", index=False)


def predicted(*arguments, **options):
    lines = run_cli("predict", "model", *arguments, "--format=jsonl", **options).stdout.splitlines()
    return pd.DataFrame(map(json.loads, lines))


@pytest.mark.parametrize("options", [[], ["--measure=evidence"], ["--n-features=65536"]])
def test_a_model_remembers_its_columns(options):
    run_cli("train", "all.csv", "-omodel", "--text-column=subject", "--label-column=6", *options)
    model = ngraph.load_model("model")
    labels = model.predict(TEXTS).tolist()
    assert (
        f"accuracy {model.score(TEXTS, LABELS):.4f}" in run_cli("test", "model", "all.csv").stdout
    )
    assert predicted("all.csv")["label"].tolist() == labels
    assert predicted("all.csv", "--text-column=body")["label"].tolist() == labels[1:] + labels[:1]
    assert predicted(input="\n".join(TEXTS))["label"].tolist() == labels
    FRAME[["subject"]].to_csv("one.csv", index=False)
    assert predicted("one.csv")["label"].tolist() == labels

    FRAME.drop(columns="subject").to_csv("lacking.csv", index=False)
    for command in ("test", "predict"):
        error = run_cli(command, "model", "lacking.csv", code=2).stderr
        assert "'subject'" in error
        assert "--text-column" in error


def test_a_guessed_column_is_preferred_but_not_required():
    FRAME[["subject", "kind"]].to_csv("two.csv", index=False)
    run_cli("train", "two.csv", "-omodel")
    assert predicted("all.csv")["label"].tolist() == LABELS
    pd.DataFrame({"id": range(60), "text": TEXTS}).to_csv("new.csv", index=False)
    assert predicted("new.csv")["label"].tolist() == LABELS


def test_the_columns_survive_merging_and_saving_again():
    options = "--text-column=subject", "--label-column=kind", "--measure=evidence"
    run_cli("train", "all.csv", "-opart", *options)
    run_cli("merge", "part", "part", "-omerged")
    ngraph.save_model(ngraph.load_model("merged"), "model")
    expected = ngraph.load_model("model").predict(TEXTS).tolist()
    assert predicted("all.csv")["label"].tolist() == expected


def table_model():
    columns = make_column_transformer(
        (ngraph.NGramGraphTransformer(), "subject"),
        (OneHotEncoder(), ["channel", "stars"]),
        (StandardScaler(), ["price", "stars"]),
    )
    return make_pipeline(columns, ngraph.CentroidGraphClassifier())


@pytest.mark.parametrize("wrap", [lambda model: model, CalibratedClassifierCV])
def test_a_column_transformer_predicts_as_in_python(wrap):
    model = wrap(table_model()).fit(FRAME.drop(columns="kind"), LABELS)
    ngraph.save_model(model, "model")
    FRAME.iloc[:, ::-1].drop(columns="body").to_csv("other.csv", sep=";", decimal=",", index=False)
    for file in ("all.csv", "other.csv"):
        found = predicted(file, "--explain")
        assert found["label"].tolist() == model.predict(FRAME).tolist()
        assert found["score"].tolist() == pytest.approx(model.predict_proba(FRAME).max(axis=1))
    report = run_cli("test", "model", "all.csv", "--label-column=kind").stdout
    assert f"accuracy {model.score(FRAME, LABELS):.4f}" in report


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: frame.drop(columns="price"), "no column 'price'"),
        (lambda frame: frame.assign(price="cheap"), "needs a number"),
        (lambda frame: frame.assign(price=None), "blank cell"),
        (lambda frame: frame.assign(channel="fax"), "has not seen"),
    ],
)
def test_cells_that_a_column_transformer_cannot_take(change, cause):
    ngraph.save_model(table_model().fit(FRAME, LABELS), "model")
    change(FRAME).to_csv("bad.csv", index=False)
    assert cause in run_cli("predict", "model", "bad.csv", code=2).stderr


def test_a_model_fitted_on_an_array_must_be_told_its_columns():
    columns = make_column_transformer((ngraph.NGramGraphTransformer(), 0), ("passthrough", [4]))
    model = make_pipeline(columns, ngraph.CentroidGraphClassifier()).fit(FRAME.to_numpy(), LABELS)
    ngraph.save_model(model, "model")
    assert "--text-column" in run_cli("predict", "model", "all.csv", code=2).stderr
    found = predicted("all.csv", "--text-column=subject", "--text-column=price")
    assert found["label"].tolist() == model.predict(FRAME.to_numpy()).tolist()
    assert found["score"].tolist() == pytest.approx(model.predict_proba(FRAME.to_numpy()).max(1))


@pytest.mark.parametrize(
    "cell",
    ["1234.5", "1,234.50", "1.234,5", "1234,50", "1 234,5 €", "$1,234.5", "1.2345e3", 1234.5],
)
def test_numbers_as_people_write_them(cell):
    assert cell_numbers([cell], "price").tolist() == [1234.5]


@pytest.mark.parametrize(
    "cell", ["1,234", "1,2,3", "inf", "12 apples", "2024-01-02", 10**400, 3.4e38]
)
def test_what_is_no_clear_number_is_refused(cell):
    with pytest.raises(InputError, match="'price'"):
        cell_numbers([cell], "price")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.200", "12,5", "1,200"], [1200, 12.5, 1.2]),
        (["1.200", "12.5", "$1,200"], [1.2, 12.5, 1200]),
        (["1.200", "950"], [1.2, 950]),
        (["\uff18\uff0e\uff15", "1,200"], [8.5, 1200]),
        (["\N{MINUS SIGN}1.200", "2.000.000"], [-1200, 2e6]),
    ],
)
def test_a_column_shows_its_decimal_mark(cells, numbers):
    assert cell_numbers(cells, "price").tolist() == numbers


def test_a_model_remembers_the_decimal_mark_of_written_numbers():
    FRAME.assign(price=FRAME["price"] * 21).to_csv("de.csv", sep=";", decimal=",", index=False)
    options = "--text-column=body", "--label-column=kind", "--number-column=price"
    run_cli("train", "de.csv", "-omodel", *options)

    def score(price):
        return predicted(input=json.dumps({"body": TEXTS[0], "price": price}))["score"][0]

    assert score("1.201") == score(1201) != score(1.201)


def test_a_guess_in_a_file_without_a_header_is_not_remembered():
    FRAME[["kind", "subject"]].to_csv("first.csv", index=False, header=False)
    FRAME[["subject", "kind"]].to_csv("second.csv", index=False, header=False)
    run_cli("train", "first.csv", "-omodel", "--no-header")
    assert predicted("second.csv", "--no-header")["label"].tolist() == LABELS


@pytest.mark.parametrize("name", ["-", "doubts.xlsx", "doubts.parquet"])
def test_predictions_are_not_saved_under_the_name_of_another_format(name):
    assert ".csv" in run_cli("crossval", "all.csv", f"--predictions={name}", code=2).stderr


def test_a_table_is_not_advised_to_stream(monkeypatch):
    monkeypatch.setattr("ngraph.extraction.size.room_for", lambda *_: 0)
    monkeypatch.setattr(
        "ngraph.classification.memory.Learning.stream_remedy", lambda *_: " Try a stream."
    )
    command = "train", "all.csv", "-omodel", "--text-column=body", "--label-column=kind"
    assert "stream" in run_cli(*command, code=2).stderr
    assert "stream" not in run_cli(*command, "--number-column=price", code=2).stderr


def test_skipped_blank_rows_are_counted(tmp_path):
    run_cli("train", "all.csv", "-omodel", "--text-column=subject", "--label-column=kind")
    (tmp_path / "gaps.csv").write_text(f"id,subject\n1,{TEXTS[0]}\n,\n\n2,{TEXTS[1]}\n\n")
    assert "skipped 2 blank row(s)" in run_cli("predict", "model", "gaps.csv").stderr


def test_many_classes_list_their_commonest_confusions():
    words = [f"{letter * 5} {letter}x{letter}y" for letter in "abcdefghijklmnopqrst"]
    table = pd.DataFrame({"text": words * 3, "label": [f"class {word}" for word in words] * 3})
    table.to_csv("many.csv", index=False)
    run_cli("train", "many.csv", "-omodel")
    table.assign(text=table["text"].replace(words[0], words[1])).to_csv("test.csv", index=False)
    lines = run_cli("test", "model", "test.csv").stdout.splitlines()
    assert max(map(len, lines)) < 100
    assert lines[-1].split() == f"class {words[0]} class {words[1]} 3".split()
