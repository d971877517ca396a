import json

import pytest
from support import ROOT, run_cli

from ngraph import GraphSummarizer

EXAMPLES = ROOT / "examples"
HARBOUR = EXAMPLES / "harbour"
FILES = sorted(HARBOUR.iterdir())


def test_a_folder_its_files_and_the_library_agree():
    summary = GraphSummarizer(40).summarize([path.read_text("utf-8") for path in FILES])
    for inputs in ([HARBOUR], FILES):
        printed = run_cli("summarize", *inputs, "--max-words", 40).stdout
        assert printed.splitlines() == [each.text for each in summary.sentences]


def test_rows_trace_each_sentence_to_its_file():
    rows = json.loads(run_cli("summarize", HARBOUR, "--format", "json").stdout)
    assert {row["file"] for row in rows} == set(map(str, FILES))
    for row in rows:
        text = (HARBOUR / row["file"]).read_text("utf-8")
        assert text[row["start"] : row["end"]] == row["sentence"]


@pytest.mark.parametrize("content", ["cost: fee, price\r\n", "cost\tprice", '{"cost": ["price"]}'])
def test_synonyms_come_as_lines_or_json(tmp_path, content):
    (path := tmp_path / "synonyms").write_text(content)
    printed = run_cli("summarize", HARBOUR, "--query", "cost", "--synonyms", path).stdout
    assert printed.startswith("The council puts the price")


def test_seen_and_background():
    options = "--seen", FILES[0], "--sources"
    assert "courier" not in run_cli("summarize", HARBOUR, *options).stdout
    assert run_cli("summarize", HARBOUR, "--seen", HARBOUR).stderr == "Nothing new.\n"
    options = "--max-words", 50, "--background", EXAMPLES / "other-news.txt"
    assert "newsletter" not in run_cli("summarize", HARBOUR, *options).stdout


def test_a_table_is_summarised_by_group_and_its_text_stays_text(tmp_path):
    (path := tmp_path / "reviews.csv").write_text(
        "product;review\nKettle;=Boils fast.\nLamp;Too dim\x9b2J.\nkettle ;=Boils fast.\n", "utf-8"
    )
    assert run_cli("summarize", path, "--group-column", "product", "--sources").stdout == (
        f"Kettle:\n  =Boils fast. [{path}, row 1]\nLamp:\n  Too dim\\x9b2J. [{path}, row 2]\n"
    )
    assert "\n'=Boils fast.," in run_cli("summarize", path, "--format", "csv").stdout


def test_standard_input_is_one_wrapped_text():
    printed = run_cli("summarize", "-", input="Gulls circled, slowly,\nover the quay.\n").stdout
    assert printed == "Gulls circled, slowly, over the quay.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-"], "no text"),
        (["missing.txt"], "missing.txt"),
        ([HARBOUR, "--synonyms", FILES[0]], "--query"),
        ([EXAMPLES / "requests.csv", "--group-column", "shop"], "no column 'shop'"),
    ],
)
def test_errors(arguments, message):
    assert message in run_cli("summarize", *arguments, input=" ", code=2).stderr


@pytest.mark.parametrize("name", ["quoted-speech", "one-long-line"])
def test_quotations_and_long_lines_give_whole_sentences(name):
    path = ROOT / "tests" / "cases" / "text" / f"summarize-{name}.txt"
    lines = run_cli("summarize", path).stdout.splitlines()
    assert lines
    for line in lines:
        assert line.lstrip("“")[0].isupper()
        assert (line.rstrip("”")[-1], line.count(".")) == (".", 1)
