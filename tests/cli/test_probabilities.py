"""Probabilities, several labels and several columns on the command line."""

import csv
import io
import json
import random

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from support import labelled_texts, run_cli

import ngraph
from ngraph.classification.prediction import predict_fully
from ngraph.io.models.plain_classifier import load_plain_classifier

TEXTS, LABELS = labelled_texts(90)


def write_csv(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def records(*arguments, **options):
    return json.loads(run_cli(*arguments, "--format", "json", **options).stdout)


@pytest.fixture
def data(tmp_path):
    return write_csv(tmp_path / "data.csv", ["text", "label"], zip(TEXTS, LABELS, strict=True))


@pytest.fixture
def model(data, tmp_path):
    assert "--classifier linear" in run_cli("train", data, "-o", tmp_path / "model").stderr
    return tmp_path / "model"


def test_the_score_is_the_probability_of_linear_pipeline(model):
    expected = ngraph.linear_pipeline().fit(TEXTS, LABELS).predict_proba(["storm butter"])[0]
    [row] = records("predict", model, "--top-k", 9, input="storm butter\n")
    found = {row[f"label{rank}"]: row[f"score{rank}"] for rank in ("", "_2", "_3")}
    assert found == pytest.approx(dict(zip(["food", "sea", "sport"], expected, strict=True)))
    assert list(found.values()) == sorted(found.values(), reverse=True)


def test_no_label_below_the_confidence_or_without_an_edge(model):
    text = "harbour ferry storm anchor\nthe\n这是\n\n"
    result = run_cli("predict", model, "--min-confidence", 0.8, input=text)
    rows = list(csv.reader(io.StringIO(result.stdout)))[1:]
    assert [(label, bool(score)) for label, score in rows] == [
        ("sea", True),
        ("", True),
        ("", False),
        ("", False),
    ]
    assert "2 text(s) have no edge" in result.stderr


def test_evidence_has_no_confidence(data, tmp_path):
    run_cli("train", data, "-o", tmp_path / "model", "--measure", "evidence")
    assert (
        "probabilities"
        in run_cli("predict", tmp_path / "model", "--min-confidence", 0.5, code=2).stderr
    )
    assert records("test", tmp_path / "model", data)["answered"] == []


def test_the_report_agrees_with_predict(model, tmp_path):
    texts, labels = labelled_texts(60, seed=1)
    rows = [(text[:14], label) for text, label in zip(texts, labels, strict=True)][:50]
    new = write_csv(tmp_path / "new.csv", ["text", "label"], rows)
    report = records("test", model, new)
    assert report["majority_accuracy"] == 17 / 50
    assert report["macro_f1"] == pytest.approx(sum(each["f1"] for each in report["classes"]) / 3)
    assert len(report["answered"]) == 4
    for level in report["answered"]:
        found = records("predict", model, new, "--min-confidence", level["min_confidence"])
        right = [
            row["label"] == label for row, label in zip(found, labels, strict=False) if row["label"]
        ]
        assert (len(right) / 50, sum(right) / len(right)) == pytest.approx(
            (level["answered"], level["accuracy"])
        )


@pytest.mark.parametrize("form", ["jsonl", "csv", "txt"])
def test_several_labels_a_text(form, tmp_path):
    rows = [(f"{TEXTS[i]} {TEXTS[i // 3]}", sorted({LABELS[i], LABELS[i // 3]})) for i in range(90)]
    path = tmp_path / f"data.{form}"
    if form == "csv":
        write_csv(path, ["text", "labels"], rows)
    elif form == "jsonl":
        path.write_text(
            "".join(json.dumps({"text": t, "labels": names}) + "\n" for t, names in rows)
        )
    else:
        path.write_text(
            "".join("".join(f"__label__{n} " for n in names) + t + "\n" for t, names in rows)
        )
    for options in (["--measure", "evidence"], ["--remove-noise", "signal"]):
        assert "by margin" in run_cli("crossval", path, *options, code=2).stderr
        assert "by margin" in run_cli("train", path, "-o", tmp_path / "x", *options, code=2).stderr
    run_cli("train", path, "-o", tmp_path / "model")
    text = "harbour ferry storm anchor island butter flour oven simmer garlic\n"
    [row] = records("predict", tmp_path / "model", input=text)
    assert (sorted(row["label"]), len(row["score"])) == (["food", "sea"], 2)
    _, (cell, _) = csv.reader(
        io.StringIO(run_cli("predict", tmp_path / "model", input=text).stdout)
    )
    assert json.loads(cell) == row["label"]
    assert records("test", tmp_path / "model", path)["micro_f1"] > 0.95
    assert records("crossval", path, "--folds", 2)["micro_f1"] > 0.75
    assert (
        records("tune", path, "--ranks", 3, "--dwins", 1, "--scoring", "f1_micro")["settings"][0][
            "f1_micro"
        ]
        > 0.7
    )


def test_several_text_columns_are_joined(tmp_path):
    rows = [(t if i % 2 else "", "" if i % 2 else t, LABELS[i]) for i, t in enumerate(TEXTS)]
    path = write_csv(tmp_path / "data.csv", ["subject", "body", "label"], rows)
    columns = "--text-column", "subject", "--text-column", "body"
    run_cli("train", path, *columns, "-o", tmp_path / "model")
    found = records("predict", tmp_path / "model", path, *columns, "--keep-columns")
    assert list(found[0]) == ["subject", "body", "input_label", "label", "score"]
    assert [row["label"] for row in found] == ngraph.linear_pipeline().fit(TEXTS, LABELS).predict(
        TEXTS
    ).tolist()


def test_equal_texts_stay_in_one_fold(tmp_path):
    rng = random.Random(0)
    rows = [(text, rng.choice("ab")) for text in TEXTS] * 3
    path = write_csv(tmp_path / "data.csv", ["text", "label"], rows)
    assert records("crossval", path)["accuracy"] < 0.7
    assert records("tune", path, "--ranks", 3, "--dwins", 2)["settings"][0]["accuracy"] < 0.7


def test_whole_numbers_saved_as_floats_are_the_same_labels(tmp_path):
    names = {"sea": ["1", "1.0"], "food": ["007"], "sport": ["7"]}
    rows = [
        (text, names[label][i % len(names[label])])
        for i, (text, label) in enumerate(zip(TEXTS, LABELS, strict=True))
    ]
    run_cli(
        "train", write_csv(tmp_path / "a.csv", ["text", "label"], rows), "-o", tmp_path / "model"
    )
    assert ngraph.load_model(tmp_path / "model").classes_.tolist() == ["007", "1", "7"]
    floats = write_csv(
        tmp_path / "b.csv", ["text", "label"], [(t, "7.0") for t, label in rows if label == "7"]
    )
    assert records("test", tmp_path / "model", floats)["accuracy"] > 0.9


def test_class_weight_reaches_the_model(data, tmp_path):
    run_cli("train", data, "-o", tmp_path / "model", "--class-weight", "balanced")
    assert ngraph.load_model(tmp_path / "model")[-1].class_weight == "balanced"
    assert (
        "--class-weight"
        in run_cli(
            "crossval", data, "--class-weight", "balanced", "--measure", "value", code=2
        ).stderr
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda: ngraph.linear_pipeline(),
        lambda: ngraph.linear_pipeline(n_features=2**12, word_dwin=2),
        lambda: make_pipeline(
            ngraph.NGramGraphTransformer(2, 3, window="gauss", min_df=2, dtype=np.float64),
            ngraph.CentroidGraphClassifier(class_weight="balanced"),
        ),
    ],
)
def test_the_plain_classifier_answers_as_its_pipeline(make, tmp_path):
    model, new = make().fit(*labelled_texts()), [*labelled_texts(9, seed=1)[0], "", "ЖЖЖЖЖЖ"]
    ngraph.save_model(model, tmp_path / "model")
    plain = load_plain_classifier(tmp_path / "model", 1)
    for found, expected in zip(predict_fully(plain, new), predict_fully(model, new), strict=True):
        assert found.tolist() == expected.tolist()
