import csv
import json

import pytest
from support import ROOT, run_cli

from ngraph import RecordLinker

CUSTOMERS, ORDERS = ROOT / "examples" / "customers.csv", ROOT / "examples" / "orders.csv"


def rows_of(text):
    return list(csv.reader(text.splitlines()))


def records(*arguments, **options):
    return json.loads(run_cli("link", *arguments, "--format=json", **options).stdout)


def test_returns_the_rows_unchanged_with_three_more_columns():
    output = rows_of(run_cli("link", CUSTOMERS).stdout)
    assert [row[:-3] for row in output] == rows_of(CUSTOMERS.read_text("utf-8"))
    assert output[0][-3:] == ["cluster", "score", "keep"]
    assert [int(row[-3]) for row in output[1:]] == [0, 1, 2, 0, 3, 2, 4, 0, 3, 5, 6, 7]
    assert [row[0] for row in output if row[-1] == "False"] == ["004", "006", "008", "009"]
    assert output[2][-2] == ""


def test_equals_the_library():
    table = list(csv.DictReader(CUSTOMERS.read_text("utf-8").splitlines()))
    linker = RecordLinker(["name", "street"], weights={"name": 2}, exact="town", threshold=0.6)
    arguments = "--column=2 --column=STREET --weight=name=2 --exact=town --threshold=0.6 --pairs"
    found, expected = records(CUSTOMERS, *arguments.split()), linker.deduplicate(table)
    assert [row["score"] for row in found] == expected.scores.round(4).tolist()
    assert [row["right_id"] for row in found] == ["004", "008", "006"]


def test_two_files():
    arguments = ORDERS, CUSTOMERS, "--column=buyer=name", "--column=street"
    pairs = records(*arguments, "--many-to-one", "--pairs")
    assert [row["right_id"] for row in pairs] == ["007", "010", "011", "002", "007"]
    rows = records(*arguments)
    assert [row["source"] for row in rows] == [str(ORDERS)] * 6 + [str(CUSTOMERS)] * 12
    assert [row["street"] for row in rows if row["cluster"] == 1] == [
        "58 Station Ave",
        "58 Station Avenue",
    ]
    assert sum(row["keep"] for row in rows) == 14


def test_near_misses_come_best_first_with_the_columns_that_differ():
    rows = records(CUSTOMERS, "--possible")
    assert {(row["right_name"], row["differences"]) for row in rows} >= {("Omar Haddad", "name")}
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    assert {row["reason"] for row in rows} == {"kept apart by name"}
    assert "--possible lists them" in run_cli("link", CUSTOMERS).stderr


def test_tells_what_it_learned_and_the_option_that_changes_it():
    lines = (ROOT / "tests/cases/linking/customers.csv").read_text().splitlines()
    dated = [f"{row},2024-01-{row + 10},{line}" for row, line in enumerate(lines)]
    table = "\n".join([f"id,created,{lines[0]}", *dated[1:]])
    blocked = run_cli("link", "-", input=table)
    assert "False" not in blocked.stdout
    assert "weights: 'created' 0." in blocked.stderr
    assert "row ids: 'id'. To compare one, name it in --column." in blocked.stderr
    assert "'created' kept 5 pair(s)" in blocked.stderr
    assert "a 0 in --weight" in blocked.stderr
    assert run_cli("link", "-", "--weight=created=0", input=table).stdout.count("False") == 5


@pytest.mark.parametrize(
    "table", [CUSTOMERS.read_text("utf-8"), "name,score\nAnn Lee,7\nAnne Lee,7\n"]
)
def test_its_own_output_gives_the_same_again(table):
    once = run_cli("link", "-", input=table).stdout
    assert run_cli("link", "-", input=once).stdout == once


def test_the_source_of_an_earlier_run_is_kept_but_not_compared():
    again = run_cli("link", "-", input=run_cli("link", ORDERS, CUSTOMERS).stdout)
    assert "Ignoring 'source', 'cluster', 'score', 'keep'" in again.stderr
    assert rows_of(again.stdout)[0][-5:] == ["postcode", "source", "cluster", "score", "keep"]


def test_a_plain_list_keeps_its_first_line_and_its_commas(tmp_path):
    (tmp_path / "names.txt").write_text("Smith, John\nJohn Smith\nLee, Ann\n")
    rows = records(tmp_path / "names.txt")
    assert [(row["text"], row["cluster"]) for row in rows] == [
        ("Smith, John", 0),
        ("John Smith", 0),
        ("Lee, Ann", 1),
    ]


def test_a_header_without_rows():
    assert run_cli("link", "-", input="name,town\n").stdout == "name,town,cluster,score,keep\n"


def test_the_users_columns_are_not_hidden_and_formulas_stay_text():
    output = rows_of(run_cli("link", "-", input="name,score\n=1+1,07\n").stdout)
    assert output == [
        ["name", "score", "cluster", "score_2", "keep"],
        ["'=1+1", "07", "0", "", "True"],
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([CUSTOMERS, "--column=phone"], "2 'name'"),
        ([CUSTOMERS, "--weight=name"], "COLUMN=NUMBER"),
        ([CUSTOMERS, "--weight=name=nan"], "0 or more"),
        ([CUSTOMERS, "--many-to-one"], "second file"),
        ([CUSTOMERS, "--threshold=85"], "0<=x<=1"),
        ([CUSTOMERS, "missing.csv"], "No such file"),
        ([CUSTOMERS, ROOT / "examples" / "requests.csv"], "no shared column"),
        ([CUSTOMERS, "--pairs", "--possible"], "either"),
        (["-", "-"], "standard input"),
    ],
)
def test_errors_are_one_line(arguments, message):
    result = run_cli("link", *arguments, code=2)
    assert message in result.stderr.splitlines()[-1]
    assert not result.stdout


def test_the_files_of_a_folder_are_compared_by_their_text_alone(tmp_path):
    texts = {"first": "The ferry is late.", "other": "Butter and flour", "z": "the ferry is late"}
    for name, text in texts.items():
        (tmp_path / f"{name}.txt").write_text(text)
    rows = json.loads(run_cli("link", tmp_path, "--format", "json").stdout)
    assert [row["cluster"] for row in rows] == [0, 1, 0]
    assert rows[2]["score"] == 1
