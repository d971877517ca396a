import csv
import json
from pathlib import Path

import pytest
from support import labelled_texts, run_cli

from ngraph import find_topics

TEXTS, LABELS = labelled_texts(45)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{label},{text}\n" for text, label in zip(TEXTS, LABELS, strict=True)]
    Path("texts.csv").write_text("topic,text\n" + "".join(rows) + "none,\n")


def test_each_topic_has_a_row():
    found = find_topics(TEXTS, 4, n_phrases=2, random_state=3)
    arguments = "topics", "texts.csv", "--topics", 4, "--phrases", 2, "--seed", 3
    result = run_cli(*arguments, "--format", "json")
    assert json.loads(result.stdout) == [
        {"topic": topic, "size": size, "phrases": phrases, "typical_text": TEXTS[typical]}
        for topic, (size, phrases, typical) in enumerate(
            zip(found.sizes, found.phrases, found.typical, strict=True)
        )
    ]
    assert "1 text(s) are blank" in result.stderr
    assert ", ".join(found.phrases[3]) in run_cli(*arguments).stdout.splitlines()[4]


def test_each_row_gets_its_topic():
    found = find_topics([*TEXTS, ""])
    printed = run_cli("topics", "texts.csv", "--show", "texts", "--format", "csv").stdout
    header, *rows = csv.reader(printed.splitlines())
    assert header == ["input_topic", "text", "topic", "topic_name", "typicality"]
    assert rows[0][:4] == [LABELS[0], TEXTS[0], str(found.labels[0]), found.names[found.labels[0]]]
    assert [int(row[2]) for row in rows] == found.labels.tolist()
    assert [float(row[4]) for row in rows] == pytest.approx(found.typicality, abs=1e-4)
    assert rows[-1] == ["none", "", "-1", "", "0.0"]


def test_a_file_can_go_through_again_and_again_without_losing_a_column():
    arguments = "--show", "texts", "--text-column", "text", "--format"
    Path("marked.csv").write_text(run_cli("topics", "texts.csv", *arguments, "csv").stdout)
    before = next(csv.DictReader(Path("marked.csv").read_text().splitlines()))
    row = json.loads(run_cli("topics", "marked.csv", *arguments, "json").stdout)[0]
    assert (row["input_topic"], row["input_input_topic"]) == (LABELS[0], before["topic"])
    assert len(row) == len(before) + 3


def test_too_few_topics_get_a_note():
    result = run_cli("topics", "-", "--topics", 3, input="the same\n" * 5)
    assert "only 1 of the 3 topics" in result.stderr


def test_a_map():
    run_cli("topics", "texts.csv", "--plot", "map.png")
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["topics", "texts.csv", "--topics", 99], "--topics must be an integer from 1 to 45"),
        (["topics", "texts.csv", "--plot", "map.txt"], ".png"),
        (["topics", "-"], "at least two"),
        (["cluster", "texts.csv"], "use 'ngraph topics'"),
    ],
)
def test_errors(arguments, message):
    assert message in run_cli(*arguments, input="one text\n", code=2).stderr
