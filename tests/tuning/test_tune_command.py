import json

import pytest
from support import ROOT, run_cli

from ngraph import SignalToNoiseSelector
from ngraph.io import read_texts

EXAMPLE = ROOT / "examples" / "requests.csv"


def tune(*arguments, table=None):
    return json.loads(run_cli("tune", *arguments, "--format=json", input=table).stdout)


def test_the_heuristic_alone():
    selector = SignalToNoiseSelector().fit(read_texts(EXAMPLE).texts)
    assert tune(EXAMPLE, "--method=heuristic")["best"] == selector.best_params_


@pytest.mark.slow
@pytest.mark.parametrize(
    "given", [[], ["--no-lowercase"], ["--classifier=centroid"], ["--class-weight=balanced"]]
)
def test_the_best_line_gives_the_best_score(given):
    header, *rows, _, best = run_cli("tune", EXAMPLE, *given).stdout.splitlines()
    assert ("lowercase" in header, "pad" in header) == ("--no-lowercase" not in given, True)
    scores = [float(row.split()[header.split().index("accuracy")]) for row in rows]
    check = run_cli("crossval", EXAMPLE, *best.split()[1:], "--folds=3", "--format=json")
    assert scores[0] == max(scores) == round(json.loads(check.stdout)["accuracy"], 4)


@pytest.mark.filterwarnings("default::sklearn.exceptions.FitFailedWarning")
def test_a_setting_without_edges_comes_last():
    table = "text,label\n" + "".join(f"aaa{n},a\nbbb{n},b\n" for n in range(3))
    result = run_cli(
        "tune",
        "-",
        "--ranks=2,9",
        "--dwins=1",
        "--classifier=centroid",
        "--format=json",
        input=table,
    )
    assert "1 of 2 settings have no score. These graphs have no edge" in result.stderr
    assert "Traceback" not in result.stderr
    found = json.loads(result.stdout)
    assert [(row["lmin"], row["accuracy"]) for row in found["settings"]] == [(2, 1), (9, None)]


def test_if_no_setting_can_be_fitted_the_error_is_the_cause():
    table = "text,label\n" + "".join(f"aaa{n},a\nbbb{n},b\n" for n in range(3))
    result = run_cli(
        "tune", "-", "--ranks=9", "--dwins=1", "--classifier=centroid", input=table, code=2
    )
    assert result.stderr.splitlines()[-1].startswith("Error: These graphs have no edge at all.")


def test_scores_are_those_of_crossval():
    searched = tune(EXAMPLE, "--ranks=7", "--dwins=2", "--classifier=centroid")
    check = run_cli(
        "crossval", EXAMPLE, "--lmin=7", "--dwin=2", "--folds=3", "--measure=auto", "--format=json"
    )
    assert searched["settings"][0]["accuracy"] == pytest.approx(
        json.loads(check.stdout)["accuracy"]
    )
    linear = tune(EXAMPLE, "--ranks=7", "--dwins=2", "--scoring=f1_macro")
    check = run_cli("crossval", EXAMPLE, "--lmin=7", "--dwin=2", "--folds=3", "--format=json")
    assert linear["settings"][0]["f1_macro"] == pytest.approx(
        json.loads(check.stdout)["macro_f1"], abs=0.02
    )
    header, *rows = EXAMPLE.read_text("utf-8").splitlines()
    marked = [f"{header},split", *(f"{row},train" for row in rows), *["the parcel,login,test"] * 30]
    assert (
        tune("-", "--ranks=7", "--dwins=2", "--classifier=centroid", table="\n".join(marked))
        == searched
    )
