"""``ngraph evaluate`` and its readers."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from support import ROOT, run_cli

from ngraph import SummaryEvaluator, TrainedSummaryEvaluator, save_model
from ngraph.correlation import paired_test
from ngraph.io.summaries import read_summaries

TABLE = ROOT / "examples" / "summaries.jsonl"
LINES = ROOT / "examples" / "summaries"
REFERENCES = "--reference", LINES / "reference-1.txt", "--reference", LINES / "reference-2.txt"
FRAME = pd.DataFrame(map(json.loads, TABLE.read_text().splitlines()))


def report(*arguments, **options):
    return json.loads(run_cli("evaluate", *arguments, "--format", "json", **options).stdout)


def write(path, text):
    path.write_bytes(text.encode())
    return path


def test_scores_are_the_librarys():
    found = report(TABLE, "--lmin", 2, "--jackknife")
    evaluator = SummaryEvaluator(lmin=2, jackknife=True)
    assert found["signature"] == evaluator.signature()
    for metric, scores in evaluator.evaluate(FRAME.summary, FRAME.references).items():
        assert [row[metric] for row in found["summaries"]] == scores.tolist()
        best = found["systems"][0]
        assert best[metric] == pytest.approx(scores[::3].mean())
        assert best[f"{metric}_low"] < best[metric] < best[f"{metric}_high"]
    assert (found["metric"], list(found["systems"][0])[2]) == ("graphf", "graphf")
    assert found["correlations"][0]["metric"] == "graphf"
    assert found["correlations"][0]["summary_kendall"] == SummaryEvaluator(jackknife=True).score(
        FRAME, FRAME.human
    )


def test_the_table_for_people():
    lines = run_cli("evaluate", TABLE, "--metric", "recall", "--human-system", "careful").stdout
    assert lines.split()[:6] == ["system", "summaries", "recall", "low", "high", "precision"]
    assert "(systems: all)" in lines
    assert "(systems: no humans)" in lines
    assert lines.splitlines()[-1].startswith("Signature: lmin:3|")


def test_the_headline_stands_beside_its_own_precision_and_recall():
    lines = run_cli("evaluate", TABLE, "--show", "summaries").stdout.splitlines()
    assert lines[0].split() == ["system", "document", "graphf", "graphf_precision", "graphf_recall"]
    f, precision, recall = np.array([line.split()[-3:] for line in lines[1:19]], float).T
    assert f == pytest.approx(3.25 * precision * recall / (2.25 * precision + recall), abs=2e-4)
    assert lines[-1].startswith("Signature: graphf(lmin:2,lmax:2,dwin:2,casefold,beta:1.5)|version")


@pytest.mark.parametrize(
    ("metrics", "expected"),
    [
        ([], "graphf graphf_precision graphf_recall"),
        (["f2", "memog"], "f2 precision recall memog"),
        (["hpg"], "hpg"),
        (
            ["all"],
            "graphf graphf_precision graphf_recall autosummeng memog npower precision recall f1 f2",
        ),
    ],
)
def test_the_table_shows_other_scores_on_request(metrics, expected):
    output = run_cli(
        "evaluate", TABLE, "--show=systems", *(f"--metric={m}" for m in metrics)
    ).stdout
    first, *others = expected.split()
    assert output.splitlines()[0].split() == [
        "system",
        "summaries",
        first,
        "low",
        "high",
        *others,
        "words",
    ]


def test_csv_keeps_every_column():
    output = run_cli("evaluate", TABLE, "--show", "summaries", "--format", "csv").stdout
    assert output.splitlines()[0] == (
        "system,document,graphf,autosummeng,memog,npower,precision,recall,f1,f2,"
        "graphf_precision,graphf_recall,references_id"
    )


def test_a_baseline_needs_only_the_settings_of_its_headline(tmp_path):
    run = report(TABLE)
    run["signature"] = "lmin:3|lmax:3|dwin:3|window:symmetric|analyzer:char|version:0.2"
    check = "evaluate", TABLE, "--show=systems", "--baseline"
    saved = write(tmp_path / "run.json", json.dumps(run))
    assert "Passed" in run_cli(*check, saved, "--lmin=2").stderr
    assert "Passed" in run_cli(*check, saved, "--metric=f1", "--metric=graphf").stderr
    assert "same settings" in run_cli(*check, saved, "--lmin=2", "--metric=f1", code=2).stderr


def test_aligned_files_score_as_the_table():
    aligned = report(LINES / "careful.txt", LINES / "vague.txt", *REFERENCES)["systems"]
    assert aligned == [row for row in report(TABLE)["systems"] if row["system"] != "lead"]


def test_lines_end_only_at_line_feeds_and_blank_references_are_missing(tmp_path):
    system = write(tmp_path / "s.txt", "ab\rcd\u2028ef\n\nlast one")
    references = write(tmp_path / "r.txt", "ab\rcd\u2028ef\t\r\nsome\ttext\r\n\tlast one\r\n")
    found = report(system, "--reference", references, "--num-refs", 2)
    assert [row["autosummeng"] for row in found["summaries"]] == [1, 0, 1]


def test_every_layout_reads_alike(tmp_path):
    expected = read_summaries(TABLE)
    wide = FRAME.drop(columns="references").join(
        pd.DataFrame(FRAME.references.tolist(), columns=["Reference 1", "ref_2"])
    )
    for frame, options in [(FRAME, {}), (wide, {"sep": ";", "decimal": ","})]:
        frame.to_csv(tmp_path / "t.csv", index=False, **options)
        assert read_summaries(tmp_path / "t.csv") == expected


def test_nested_and_missing_human_scores(tmp_path):
    frame = FRAME.assign(human=[{"up": y, "down": -y} for y in FRAME.human[:-1]] + [None])
    path = write(tmp_path / "t.jsonl", frame.drop(columns="doc_id").to_json(orient="records"))
    up, down = report(path, "--metric", "f1")["correlations"]
    assert up["summary_kendall"] == -down["summary_kendall"] > 0
    assert report(path, "--metric", "f1", "--human-column", "human.down")["correlations"] == [down]


def test_slips_in_a_table_are_mended_or_noted(tmp_path):
    rows = "doc_id,system,summary,reference\nd,Bart,abcd,abcd\nd.,bart ,,abcd\n"
    result = run_cli("evaluate", write(tmp_path / "t.csv", rows))
    assert result.stdout.splitlines()[1].split()[:3] == ["Bart", "2", "0.5000"]
    assert "2 documents share 1 sets of references" in result.stderr
    assert "1 of 2 summaries are blank" in result.stderr


def test_csv_output_stays_text(tmp_path):
    path = write(tmp_path / "t.csv", "system,summary,reference\n=cmd,[sic] abcd,[sic] abcd\n")
    output = run_cli("evaluate", path, "--format", "csv", "--show", "summaries").stdout
    (row,) = csv.DictReader(io.StringIO(output))
    assert (row["system"], row["autosummeng"]) == ("'=cmd", "1.0")


def test_fail_under():
    check = "evaluate", TABLE, "--fail-under", 0.1
    run_cli(*check, "--metric", "graphf")
    assert "FAILED: vague" in run_cli(*check, "--metric", "autosummeng", code=1).stderr
    assert "--metric autosummeng" in run_cli(*check, code=2).stderr


@pytest.mark.parametrize(("name", "metric"), [("default", "autosummeng"), ("recall", "recall")])
def test_a_baseline_of_the_first_release_keeps_its_metric(name, metric):
    """Version 0.1.0 wrote these for careful.txt; the second with --metric recall first."""
    saved = ROOT / "tests" / "cli" / "baselines" / f"{name}.json"
    before = np.mean([row[metric] for row in json.loads(saved.read_text())["summaries"]])
    check = *REFERENCES, "--baseline", saved
    same = report(LINES / "careful.txt", *check, "--fail-under", 0.45, code=1)
    minimum, unchanged = same["checks"]  # graphf, at 0.48, would have passed
    assert (same["metric"], minimum["score"]) == (metric, pytest.approx(before))
    assert unchanged["difference"] == pytest.approx(0, abs=1e-12)
    worse = report(LINES / "vague.txt", *check, code=1)
    assert worse["checks"][0]["difference"] == pytest.approx(worse["systems"][0][metric] - before)
    assert report(LINES / "careful.txt", *check, "--metric", "precision")["metric"] == "precision"
    refused = run_cli("evaluate", LINES / "careful.txt", *check, "--metric", "graphf", code=2)
    assert f"it was written for {metric}" in refused.stderr


def test_a_baseline_names_its_metric_whatever_the_order_of_its_keys(tmp_path):
    saved = write(tmp_path / "run.json", json.dumps(report(TABLE), sort_keys=True))
    assert report(TABLE, "--baseline", saved)["metric"] == "graphf"


def test_a_renewed_baseline_does_not_change_a_limit_in_silence(tmp_path):
    saved = write(tmp_path / "run.json", json.dumps(report(TABLE)))
    check = "evaluate", TABLE, "--show", "systems", "--baseline", saved, "--fail-under", 0.1
    assert "is a limit on graphf" in run_cli(*check).stderr
    assert "is a limit" not in run_cli(*check, "--metric", "autosummeng", code=1).stderr


def test_what_does_not_bear_on_the_headline_is_pointed_out():
    command = "evaluate", TABLE, "--show", "systems"
    assert "ignores --lmin, --analyzer" in run_cli(*command, "--analyzer=word", "--lmin=1").stderr
    assert "ignores" not in run_cli(*command, "--lmin=2", "--metric=f1").stderr
    assert "ignores" not in run_cli(*command, "--strip-accents").stderr
    assert "graphf also counts" in run_cli("evaluate", TABLE, "--explain-row", 1).stderr


def test_lengths_and_the_test_against_a_system():
    shuffled = FRAME.sample(frac=1, random_state=0).to_json(orient="records")
    careful, lead, _ = report("-", "--against", "lead", input=shuffled)["systems"]
    scores = SummaryEvaluator("graphf").transform(FRAME)[:, 0]
    expected = paired_test(scores[FRAME.system == "careful"], scores[FRAME.system == "lead"])
    assert (careful["difference"], careful["pvalue"]) == pytest.approx(expected)
    assert (lead["difference"], lead["pvalue"]) == (None, None)
    assert careful["words"] == pytest.approx(FRAME.summary[::3].str.split().str.len().mean())
    assert "No system is named 'x'" in run_cli("evaluate", TABLE, "--against", "x", code=2).stderr


@pytest.mark.parametrize(
    "change",
    [lambda row: row.references[: 1 + (row.system == "lead")], lambda row: FRAME.references[0]],
    ids=["a system lacks a reference", "documents share their references"],
)
def test_systems_are_paired_by_document_whatever_their_references(change):
    frame = FRAME.assign(references=FRAME.apply(change, axis=1))
    systems = report("-", "--against", "lead", input=frame.to_json(orient="records"))["systems"]
    [careful] = (each for each in systems if each["system"] == "careful")
    scores = SummaryEvaluator("graphf").transform(frame)[:, 0]
    expected = paired_test(scores[frame.system == "careful"], scores[frame.system == "lead"])
    assert (careful["difference"], careful["pvalue"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "arguments", "expected"),
    [
        (lambda text: text[:-1], [], []),
        (lambda text: f"{text} And so on, and so forth, day after day after day.", [], ["lengths"]),
        (str.lower, ["--metric", "all"], ["letter case"]),
        (str.lower, ["--metric", "all", "--lowercase"], []),
        (str.lower, [], []),
    ],
)
def test_length_and_case_are_noted_where_they_move_the_ranking(change, arguments, expected):
    first = FRAME[FRAME.system == "careful"]
    both = pd.concat([first, first.assign(system="other", summary=first.summary.map(change))])
    notes = run_cli("evaluate", "-", *arguments, input=both.to_json(orient="records")).stderr
    assert [cause for cause in ("lengths", "letter case") if cause in notes] == expected


def test_baseline(tmp_path):
    good, bad = LINES / "careful.txt", LINES / "vague.txt"
    saved = write(tmp_path / "run.json", json.dumps(report(good, *REFERENCES)))
    check = *REFERENCES, "--baseline", saved
    run_cli("evaluate", good, *check)
    (failed,) = report(bad, *check, code=1)["checks"]
    assert failed["pvalue"] == 2 / 64  # worse on five of the six documents
    one_worse = write(tmp_path / "s.txt", good.read_text().replace("A storm stopped", "No"))
    assert report(one_worse, *check)["checks"][0]["difference"] < 0
    reversed_rows = FRAME[::-1].to_json(orient="records")
    assert report("-", "--baseline", saved, input=reversed_rows)["checks"][0]["difference"] == 0
    for arguments, message in [
        ((good, *check, "--strip-accents"), "same settings"),
        ((good, *check[2:]), "other references"),
        ((bad, *check, "--alpha", 0.01), "too few"),
        ((good, *REFERENCES, "--baseline", TABLE), "holds no scores"),
    ]:
        assert message in run_cli("evaluate", *arguments, code=2).stderr


def test_explain():
    assert "[A storm closed" in run_cli("evaluate", TABLE, "--explain-row", 2).stdout


def test_a_trained_model(tmp_path):
    model = TrainedSummaryEvaluator().fit(FRAME, FRAME.human)
    save_model(model, tmp_path / "model")
    found = report(TABLE, "--model", tmp_path / "model", "--metric", "f1")
    assert np.array_equal([row["trained"] for row in found["summaries"]], model.predict(FRAME))
    assert found["signature"].startswith("model:")
    check = "--model", tmp_path / "model", "--baseline", write(tmp_path / "run", json.dumps(found))
    assert "Passed: lead: trained" in run_cli("evaluate", TABLE, *check).stderr


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("summary,other\nabcd,abcd\n", [], "--reference-column"),
        ("summary,reference\nabcd,abcd\nabcd,\n", [], "row 2: there is no reference"),
        ("summary,reference,human\nabcd,abcd,good\n", [], "'good' is not a number"),
        ("summary,reference\nabcd,abcd\n", ["--show", "correlations"], "--human-column"),
        ("summary,reference\nabcd,abcd\n", ["--explain-row", 2], "only 1 summaries"),
        ("summary,reference\nabcd,abcd\n", ["--fail-under", "nan"], "must be numbers"),
        ("summary,reference\nabcd,abcd\n", ["--metric", "rouge"], "'autosummeng'"),
        ("summary,reference\nabcd,abcd\n", ["--against=a", "--show=summaries"], "of systems"),
        ("one line\n", REFERENCES, "has 1 lines and"),
    ],
)
def test_errors(tmp_path, content, arguments, message):
    path = write(tmp_path / "t.csv", content)
    assert message in run_cli("evaluate", path, *arguments, code=2).stderr


def test_systems_on_different_documents_are_pointed_out(tmp_path):
    lines = TABLE.read_text().splitlines(keepends=True)
    result = run_cli("evaluate", write(tmp_path / "a.jsonl", "".join(lines[:1] + lines[:-1])))
    assert "'vague' has 5 of 6" in result.stderr
    assert "1 row(s) repeat" in result.stderr
    assert " of 6" not in run_cli("evaluate", TABLE).stderr


def test_pooling_the_systems_is_noted():
    def notes(frame):
        return run_cli("evaluate", "-", input=frame.to_json(orient="records")).stderr

    unnamed = FRAME.rename(columns={"system": "engine"})
    assert "give it as --system-column" in notes(unnamed)
    assert "one system's" not in notes(unnamed[::3]) + notes(FRAME)


def test_a_second_summary_column_is_not_dropped_silently():
    first = "--summary-column", "summary"
    refusal = run_cli("evaluate", TABLE, *first, "--summary-column", "system", code=2).stderr
    assert "--summary-column takes one column, not 2" in refusal
    assert run_cli("evaluate", TABLE, *first, *first).stdout == run_cli("evaluate", TABLE).stdout
