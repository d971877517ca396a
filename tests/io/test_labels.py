"""Labels give the same classes, however a file, a frame or a stream spells them."""

import csv
import json

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.pipeline import make_pipeline
from support import ROOT, labelled_texts, run_cli

import ngraph
from ngraph.classification.labels import read_labels
from ngraph.exceptions import InputError
from ngraph.io import read_texts

CASES = ROOT / "tests" / "cases" / "labels"
NAMES = ["billing", "delivery", "login"]
FRAME = pd.read_csv(CASES / "a-column-each.csv")
TEXTS, MARKS = FRAME["text"].tolist(), FRAME[NAMES].to_numpy()
LISTS = [[name for name, mark in zip(NAMES, row, strict=True) if mark] for row in MARKS]


def write(path, header, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.mark.parametrize(
    ("file", "options", "classes"),
    [
        ("zero-one-vectors.jsonl", [], ["0", "1", "2"]),
        ("lists-of-numbers.csv", [], ["0", "1", "2"]),
        ("a-column-each.csv", [f"--label-column={name}" for name in NAMES], NAMES),
        ("joined-by-bars.csv", ["--label-separator", "|"], NAMES),
    ],
)
def test_each_spelling_trains_the_same_three_labels(file, options, classes, tmp_path):
    run_cli("train", CASES / file, "-o", tmp_path / "model", *options)
    model = ngraph.load_model(tmp_path / "model")
    assert model.classes_.tolist() == classes
    assert model[-1].class_count_.tolist() == MARKS.sum(axis=0).tolist()
    # The model remembers how its labels were read.
    report = json.loads(run_cli("test", tmp_path / "model", CASES / file, "--format=json").stdout)
    assert [each["texts"] for each in report["classes"]] == MARKS.sum(axis=0).tolist()


@pytest.mark.parametrize(
    "spell",
    [
        lambda row: str(row.tolist()),
        str,
        lambda row: str(row.astype(float)),
        lambda row: str(row.astype(bool).tolist()),
        lambda row: json.dumps(row.astype(bool).tolist()),
        lambda row: json.dumps(row.astype(str).tolist()),
        lambda row: str(np.flatnonzero(row)),
        lambda row: str(tuple(row.tolist())),
        lambda row: str(tuple(np.flatnonzero(row).tolist())),
        lambda row: str(set(np.flatnonzero(row).tolist())),
        lambda row: f"[{', '.join(f'np.int64({x})' for x in row)}]",
    ],
)
def test_printed_numbers_in_a_csv(spell, tmp_path):
    path = write(tmp_path / "a.csv", ["text", "label"], zip(TEXTS, map(spell, MARKS), strict=True))
    expected = [tuple(map(str, np.flatnonzero(row))) for row in MARKS]
    assert read_texts(path, multilabel=True).labels == expected
    with pytest.raises(InputError, match="needs one value"):
        read_texts(path)


@pytest.mark.parametrize(
    "labels",
    [
        ["[0, 5]", "[6, 10]"],
        ["[0,1]", "(1,5]"],
        ["[0, 1]", "[1, 2]"],
        ["(0, 5)", "(5, 9)"],
        ["(1)", "(2)"],
        ["{x}", "('s)"],
    ],
)
def test_intervals_stay_classes(labels, tmp_path):
    path = write(tmp_path / "a.csv", ["text", "label"], zip(TEXTS, labels * 3, strict=False))
    assert read_texts(path, multilabel=True).labels == labels * 3


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[1, 0, 1], [0, 1]], "repeats a number"),
        ([[1, -1, 1], [-1, 1, -1]], "repeats a number"),
        ([[0.2, 0.8], [0.9, 0.1]], "fraction"),
        ([["a", ["b"]], ["a"]], "flat list"),
    ],
)
def test_lists_that_are_no_labels_are_refused(rows, cause, tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text("".join(json.dumps({"text": "some text", "label": x}) + "\n" for x in rows))
    for read in (lambda: read_labels(rows), lambda: read_texts(path, multilabel=True)):
        with pytest.raises(InputError, match=cause):
            read()


@pytest.mark.parametrize("separator", ["|", "; ", ","])
def test_joined_labels_name_the_option(separator, tmp_path):
    cells = [separator.join(each) for each in LISTS]
    path = write(tmp_path / "a.csv", ["text", "label"], zip(TEXTS, cells, strict=True))
    for command in (["train", "-o", tmp_path / "model"], ["crossval"]):
        assert "--label-separator" in run_cli(command[0], path, *command[1:], code=2).stderr
    split = read_texts(path, multilabel=True, label_separator=separator.strip())
    assert split.labels == list(map(tuple, LISTS))
    assert read_texts(path, label_separator="none").labels == cells


@pytest.mark.parametrize(
    "spell", [tuple, set, lambda names: f"[{', '.join(f'np.str_({x!r})' for x in names)}]"]
)
def test_names_as_python_prints_them(spell, tmp_path):
    cells = [str(spell(each)) for each in [*LISTS[1:], []]]
    path = write(tmp_path / "a.csv", ["text", "label"], zip(TEXTS, cells, strict=True))
    assert read_texts(path, multilabel=True).labels == [*map(tuple, LISTS[1:]), ()]
    assert read_texts(path, label_separator="none").labels == cells
    with pytest.warns(UserWarning, match="list in print"):
        assert not read_labels(pd.read_csv(path)["label"]).multilabel


@pytest.mark.parametrize(
    ("cells", "separator", "classes"),
    [
        ([f"[{', '.join(each)}]" for each in LISTS], ",", NAMES),
        (["{" + ",".join(each) + "}" for each in LISTS], ",", NAMES),
        ([",".join(map(str, row)) for row in MARKS], ",", "012"),
        ([" ".join(map(str, row)) for row in MARKS], " ", "012"),
    ],
)
def test_lists_without_quotes_name_the_option(cells, separator, classes, tmp_path):
    path = write(tmp_path / "a.csv", ["text", "label"], zip(TEXTS, cells, strict=True))
    with pytest.raises(InputError, match=f"label_separator='{separator}'"):
        read_texts(path, multilabel=True)
    found = read_texts(path, multilabel=True, label_separator=separator).labels
    assert found == [tuple(classes[i] for i in np.flatnonzero(row)) for row in MARKS]


def test_the_separator_is_remembered_for_a_column_that_is_named_again(tmp_path):
    file, model = CASES / "joined-by-bars.csv", tmp_path / "model"
    run_cli("train", file, "-o", model, "--label-separator=|")
    assert run_cli("test", model, file, "--label-column=2").stdout.startswith("accuracy 1.0000")


def test_dicts_are_no_labels():
    with pytest.raises(InputError, match="flat list"):
        read_labels([{"late": 1, "refund": 0}, {"late": 0, "refund": 1}])


def test_a_label_with_a_comma_is_one_class_if_its_parts_are_none(tmp_path):
    labels = ["Arts, Culture", "Arts", "Sport", "Sport Arts"]
    path = write(tmp_path / "a.csv", ["text", "label"], zip(TEXTS, labels, strict=False))
    assert read_texts(path).labels == labels


def test_label_columns_take_the_usual_marks_and_nothing_else(tmp_path):
    rows = [
        ["first", "yes", ""],
        ["second", "TRUE", "x"],
        ["third", "0.0", "No"],
        ["blank", "", ""],
    ]
    path = write(tmp_path / "a.csv", ["text", "a", "b"], rows)
    assert read_texts(path, None, ["a", "b"], multilabel=True).labels == [("a",), ("a", "b"), ()]
    write(path, ["text", "a", "b"], [*rows, ["rated", "3", "1"]])
    with pytest.raises(InputError, match=r"'a' .* holds '3'"):
        read_texts(path, None, ["a", "b"], multilabel=True)


@pytest.mark.parametrize(
    "make",
    [
        lambda: iter(LISTS),
        lambda: pa.array(LISTS),
        lambda: pa.table({"labels": LISTS})["labels"],
        lambda: pa.table({"labels": LISTS}),
        lambda: pl.Series(LISTS),
        lambda: pd.Series(list(map(np.array, LISTS))),
        lambda: pd.Series(LISTS, dtype=pd.ArrowDtype(pa.list_(pa.string()))),
        lambda: dd.from_pandas(pd.DataFrame({"labels": LISTS}), 3)["labels"],
        lambda: dd.from_pandas(pd.DataFrame({"labels": LISTS}), 3),
        lambda: FRAME[NAMES],
        lambda: FRAME[NAMES].astype("boolean"),
        lambda: pl.DataFrame(MARKS, NAMES),
    ],
)
def test_every_container_gives_the_same_labels(make):
    found = read_labels(make(), len(TEXTS))
    assert found.multilabel
    assert found.classes.tolist() == NAMES
    assert np.array_equal(found.matrix.toarray(), MARKS)


def test_a_frame_names_the_classes_in_its_own_order():
    order = ["login", "billing", "delivery"]
    model = ngraph.linear_pipeline().fit(TEXTS, FRAME[order])
    assert model.classes_.tolist() == order
    assert (model.predict(TEXTS) == FRAME[order].to_numpy()).mean() > 0.95
    scores = {model.score(TEXTS, y) for y in (FRAME[NAMES], FRAME[order].to_numpy(), LISTS)}
    assert scores == {model.score(TEXTS, FRAME[order])}


def test_class_weights_may_name_a_class_that_a_fold_lacks():
    texts, labels = labelled_texts(n_classes=2)

    def fit(weights):
        classifier = ngraph.CentroidGraphClassifier(class_weight=weights)
        return make_pipeline(ngraph.NGramGraphTransformer(), classifier).fit(texts, labels)

    lacking, exact = fit({"sea": 1, "food": 2, "sport": 3}), fit({"sea": 1, "food": 2})
    assert np.array_equal(lacking.predict_proba(texts), exact.predict_proba(texts))
    with pytest.raises(InputError, match="'fod'"):
        fit({"fod": 2})
