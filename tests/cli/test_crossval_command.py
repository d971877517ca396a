import csv
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from support import ROOT, labelled_texts, run_cli

from ngraph import CentroidGraphClassifier, NGramGraphTransformer

EXAMPLE = ROOT / "examples" / "requests.csv"


def test_equals_the_library():
    texts, labels = zip(*list(csv.reader(EXAMPLE.read_text("utf-8").splitlines()))[1:], strict=True)
    model = make_pipeline(NGramGraphTransformer(lmin=7, dwin=2), CentroidGraphClassifier())
    predicted = cross_val_predict(
        model, texts, np.array(labels), cv=StratifiedKFold(5, shuffle=True, random_state=0)
    )
    report = json.loads(
        run_cli(
            "crossval", EXAMPLE, "--lmin=7", "--dwin=2", "--classifier=centroid", "--format=json"
        ).stdout
    )
    assert report["accuracy"] == np.mean(predicted == labels) < 1
    recalls = recall_score(labels, predicted, average=None).tolist()
    assert [each["recall"] for each in report["classes"]] == recalls


def test_uses_the_files_own_split():
    rows = ["apple pie,a,train", "banana split,b,Train", "apple tart,a,test", "apple cake,b,test"]
    table = "\n".join(["text,label,Split", *rows, "plum jam,a,dev"])
    result = run_cli("crossval", "-", input=table)
    assert "accuracy 0.5000 on 2 texts (the file's own split)" in result.stdout
    assert "1 validation row" in result.stderr
    assert "on 5 texts (2 folds)" in run_cli("crossval", "-", "--folds=2", input=table).stdout


@pytest.mark.parametrize(
    ("arguments", "table", "message"),
    [
        (["missing.csv"], "", "missing.csv: No such file"),
        (["-"], "", "is empty"),
        (["-"], "text,label\n", "no row with a label"),
        (["-"], "text,label\nsome text,a\nmore text,a\n", "two classes"),
        (["-"], "text,label,split\nsome text,a,1\nmore text,b,2\n", "--folds"),
        ([EXAMPLE, "--dwin=0"], "", "from 1 to 256"),
        ([EXAMPLE, "--folds=50"], "", "lower --folds"),
        ([EXAMPLE, "--text-column=body"], "", "1 'text', 2 'label'"),
        ([EXAMPLE, "--nonsense"], "", "--help"),
    ],
)
def test_errors_are_one_line(arguments, table, message):
    result = run_cli("crossval", *arguments, input=table, code=2)
    assert message in result.stderr.splitlines()[-1]
    assert not result.stdout


@pytest.mark.parametrize("name", ["doubts.csv", "doubts.json", "doubts.jsonl"])
@pytest.mark.parametrize("spell", [str, lambda label: json.dumps([label, "all"])])
def test_predictions_list_the_wrong_labels_first(name, spell, tmp_path):
    texts, labels = labelled_texts(150)
    # By chance some texts have mostly another topic's words, and would be mistakes too.
    words = {"sea": "harbour ferry", "food": "butter flour", "sport": "striker penalty"}
    texts = [f"{words[label]} {text}" for text, label in zip(texts, labels, strict=True)]
    texts[40], labels[40] = "=harbour ferry island storm anchor ferry", "food"
    cells = ["", *map(spell, labels[1:])]  # a skipped row must not shift the numbers
    pd.DataFrame({"text": texts, "label": cells}).to_csv(tmp_path / "a.csv", index=False)
    path = tmp_path / name
    for _ in range(2):  # the second run replaces the file
        report = run_cli("crossval", tmp_path / "a.csv", "--predictions", path, "--format=json")
    found = pd.read_csv(path) if "csv" in name else pd.read_json(path, lines="jsonl" in name)
    assert sorted(found["row"]) == list(range(2, 151))
    assert found["doubt"].is_monotonic_decreasing
    assert (found["row"][0], found["text"][0]) == (41, "'" * ("csv" in name) + texts[40])
    assert found["p sea"][0] > 0.5 > found["p food"][0]
    is_right = found["label"] == found["predicted"]
    assert is_right.mean() == pytest.approx(json.loads(report.stdout)["accuracy"])


def test_predictions_overwrite_no_other_table(tmp_path):
    (path := tmp_path / "mine.csv").write_text("row,label\n1,kept\n")
    run_cli("crossval", ROOT / "examples" / "requests.csv", "--predictions", path, code=2)
    assert "kept" in path.read_text()
