"""train, predict, test and compare."""

import csv
import io
import json
import os
import subprocess
import sys

import pytest
from support import ROOT, run_cli

import ngraph
from ngraph.io import read_texts
from ngraph.params import MEASURES

EXAMPLE = ROOT / "examples" / "requests.csv"
NGRAPH = [sys.executable, "-m", "ngraph"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "requests.ngraph"
    assert not run_cli("train", EXAMPLE, "--output", path).stdout
    return path


def parse(result):
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode(), newline="")))


def test_predictions_equal_the_librarys(model, monkeypatch):
    monkeypatch.setattr("ngraph.utils.batches.BATCH_ROWS", 2)
    texts = ["my parcel\ris late", "", "refund\u2028please", "ok", "reset the password"]
    data = read_texts(EXAMPLE)
    library = ngraph.linear_pipeline()
    library.fit(data.texts, data.labels)
    rows = parse(run_cli("predict", model, "-", "--keep-columns", input="\n".join(texts).encode()))
    assert [row["text"] for row in rows] == texts
    assert rows.pop(1) == {"text": texts.pop(1), "label": "", "score": ""}
    assert [row["label"] for row in rows] == library.predict(texts).tolist()
    assert [float(row["score"]) for row in rows] == pytest.approx(
        library.predict_proba(texts).max(1)
    )


def test_kept_columns_stay_as_typed_and_stay_text(model):
    table = "id,text,label\n007,=1+1,@old\n-5,-parcel,+x\n"
    rows = parse(run_cli("predict", model, "--keep-columns", input=table))
    assert list(rows[0]) == ["id", "text", "input_label", "label", "score"]
    assert [list(row.values())[:3] for row in rows] == [
        ["007", "'=1+1", "'@old"],
        ["-5", "'-parcel", "'+x"],
    ]
    records = json.loads(
        run_cli("predict", model, "--keep-columns", "--format=json", input=table).stdout
    )
    assert records[0]["text"] == "=1+1"
    shown = run_cli(
        "predict",
        model,
        "--keep-columns",
        "--format=table",
        input="a\x1b[2Jb [bold]\n" + "plain\n" * 50,
    )
    assert r"a\x1b[2Jb [bold]" in shown.stdout


def test_report_and_confusion_matrix(model):
    table = "text,label\nwhere is my parcel,Delivery\nforgot password,delivery\nthe invoice,other\n"
    result = run_cli("test", model, "-", "--format=json", input=table)
    report = json.loads(result.stdout)
    assert report["accuracy"] == pytest.approx(1 / 3)
    assert [each["label"] for each in report["classes"]] == [
        "billing",
        "delivery",
        "login",
        "other",
    ]
    assert report["confusion"] == [[0, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 0], [1, 0, 0, 0]]
    assert "never seen 1" in result.stderr
    assert (
        parse(run_cli("test", model, "-", "--format=csv", input=table))[1]["predicted login"] == "1"
    )
    assert "true \\ predicted" in run_cli("test", model, "-", input=table).stdout


def test_compare(tmp_path):
    texts = {"a.txt": "the island ferry", "b.txt": "a ferry to the island", "c.txt": "the island"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text + "\n")
    rows = parse(run_cli("compare", tmp_path, "--format=csv", "--lmin=2"))
    assert [(row["first"][0], row["second"][0]) for row in rows] == [
        ("a", "b"),
        ("a", "c"),
        ("b", "c"),
    ]
    for row in rows:
        graphs = ngraph.GraphSet.from_texts([texts[row["first"]], texts[row["second"]]], lmin=2)
        for measure in MEASURES:
            assert float(row[measure]) == pytest.approx(ngraph.similarity(*graphs, measure))
    for inputs in ([tmp_path / "a.txt", "-"], ["--literal", texts["a.txt"], texts["b.txt"]]):
        [pair] = parse(
            run_cli("compare", *inputs, "--format=csv", "--lmin=2", input=texts["b.txt"])
        )
        assert pair["value"] == rows[0]["value"]


def test_errors_damage_nothing(model, tmp_path):
    data = tmp_path / "data.csv"
    data.write_bytes(EXAMPLE.read_bytes())
    before = model.read_bytes()
    ngraph.save_model(ngraph.NGramGraphTransformer(), tmp_path / "other")
    for arguments, message in [
        (["train", data, "-o", data], "also the input"),
        (["train", data, "-o", tmp_path / "missing" / "model"], "folder does not exist"),
        (["train", "-", "-o", model], "one class"),
        (["predict", data, data], "not an ngraph model"),
        (["predict", tmp_path / "other", data], "not a trained classifier"),
        (["compare", "--literal", "one text"], "got 1"),
        (["compare", "some text", data], "--literal"),
    ]:
        result = run_cli(*arguments, input="text,label\nsome text,a\n", code=2)
        assert message in result.stderr
        assert not result.stdout
    assert (data.read_bytes(), model.read_bytes()) == (EXAMPLE.read_bytes(), before)


@pytest.mark.slow
def test_a_closed_pipe_ends_quietly(model, tmp_path):
    (tmp_path / "many.txt").write_text("where is my parcel\n" * 20_000)
    command = [*NGRAPH, "predict", model, tmp_path / "many.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"label,score\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal_and_stays_out_of_the_results(model):
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm"}
    command = [*NGRAPH, "predict", model, EXAMPLE]
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=theirs, env=environment, timeout=120
    )
    os.write(theirs, b"end")
    assert b"Predicting" in os.read(ours, 1 << 16)
    assert result.stdout.decode() == run_cli("predict", model, EXAMPLE).stdout


def test_help_imports_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *NGRAPH[1:], "--help"], capture_output=True, text=True
    )
    assert "crossval" in result.stdout
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"sklearn", "scipy", "numpy"}
    assert ngraph.__version__ in run_cli("--version").stdout


def test_a_column_of_row_numbers_as_labels_is_pointed_out(model, tmp_path):
    rows = "text,label\n" + "".join(f"my parcel number {n},{n}\n" for n in range(501))
    assert "never seen 501" in run_cli("test", model, "-", input=rows, code=2).stderr
    assert "label of its own" in run_cli("train", "-", "-o", tmp_path / "m", input=rows).stderr


def test_testing_on_training_rows_is_pointed_out(model):
    rows = "text,label,split\nmy parcel,delivery,train\nmy password,login,test\n"
    assert "marks as train" in run_cli("test", model, "-", input=rows).stderr


@pytest.mark.parametrize("name", ["likelihood", "online", "ridge", "features", "polarity"])
def test_any_saved_text_classifier_predicts(name):
    path, texts = (
        ROOT / "tests" / "models" / "version-1" / f"{name}.ngraph",
        ["ache, butter", "late ferry"],
    )
    rows = parse(run_cli("predict", path, input="\n".join(texts)))
    assert [row["label"] for row in rows] == ngraph.load_model(path).predict(texts).tolist()
