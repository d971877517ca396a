import json
import tracemalloc
from pathlib import Path
from unittest.mock import patch

import pytest
from click.testing import CliRunner

import ngraph
from ngraph.cli import main

TEXTS = ["The island ferry is late.", "Butter and flour", "the island ferry is late again"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{name},{text},Part {name}\n" for name, text in zip("xyz", TEXTS, strict=True)]
    Path("texts.csv").write_text("id,text,title\n" + "".join(rows))
    Path("lines.txt").write_text("\n".join(TEXTS))
    Path("folder").mkdir()
    for name, text in zip("abc", TEXTS, strict=True):
        Path("folder", f"{name}.txt").write_text(text)


def run(*arguments, input=None):
    return CliRunner().invoke(main, ["search", *arguments], input=input)


def rows(*arguments, input=None):
    result = run(*arguments, "--format", "json", input=input)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def pairs(*arguments, input=None):
    return [(row["query"], row["match"]) for row in rows(*arguments, input=input)]


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (["texts.csv"], "y"),
        (["texts.csv", "--name-column", "title"], "Part y"),
        (["lines.txt"], "row 2"),
        (["folder"], "b.txt"),
        (["-"], "row 2"),
    ],
)
def test_a_query(arguments, name):
    score = ngraph.GraphIndex().fit(TEXTS).search("buter").scores[0]
    found = rows(*arguments, "buter", input="\n".join(TEXTS))
    assert found == [{"query": "buter", "match": name, "score": score, "text": TEXTS[1]}]


def test_top_threshold_and_joined_columns():
    assert pairs("texts.csv", "ferry", "flour", "--top", "1") == [("ferry", "x"), ("flour", "y")]
    assert pairs("texts.csv", "--threshold", "0.8") == [("x", "z"), ("z", "x")]
    assert pairs("texts.csv", "--threshold", "1") == []
    assert pairs("texts.csv", "z", "--text-column", "title", "--text-column", "text") == [
        ("z", "z")
    ]


def test_queries_from_a_file():
    found = rows("folder", "--queries", "texts.csv", "--measure", "cosine", "--threshold", "1")
    assert [(row["query"], row["match"], row["query_text"]) for row in found] == list(
        zip("xyz", ["a.txt", "b.txt", "c.txt"], TEXTS, strict=True)
    )


def test_names_that_repeat_give_way_to_rows():
    Path("twice.csv").write_text("id,text\n1,the ferry\n1,the flour\n")
    assert pairs("twice.csv", "flour") == [("flour", "row 2")]


def test_notes():
    result = run("texts.csv", "zebra", "--format", "csv")
    assert (result.exit_code, result.stdout) == (0, "query,match,score,text\n")
    assert "Nothing matches" in result.stderr
    assert "name their folder" in run("folder/a.txt", "folder/b.txt").stderr
    assert "cut at --top 10" in run("-", "--threshold", "1", input="the same\n" * 20).stderr


def test_memory_follows_the_matches_and_not_top():
    lines = [f"{number * 7919**5:x}" for number in range(1, 4000)]
    pairs("texts.csv", "--threshold", "0.9")  # imports and compiles
    tracemalloc.start()
    found = pairs("-", "--threshold", "1", "--top", "100000", input="\n".join(lines + lines[:1]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [("row 1", "row 4000"), ("row 4000", "row 1")]
    assert peak < 4000**2 * 4  # a quarter of a table of all neighbours


def test_lack_of_memory_names_only_options_of_search(monkeypatch):
    monkeypatch.setenv("NGRAPH_MEMORY_GB", "1")
    result = run("-", "--top", "100000", input="the same\n" * 10_000)
    assert "Lower --top, or raise --threshold" in result.stderr
    with patch("ngraph.search.corpus.count_texts", side_effect=MemoryError):
        assert run("texts.csv").stderr.endswith("Try less input, or a smaller --top.\n")


def test_a_saved_index_answers_as_its_texts_do():
    for _ in range(2):  # an index may replace an index
        result = run("texts.csv", "--output", "saved")
        assert (result.exit_code, result.stdout) == (0, "")
    for arguments in (["ferry"], []):
        assert rows("saved", *arguments) == rows("texts.csv", *arguments) != []
    ngraph.save_model(ngraph.GraphIndex().fit(TEXTS), "nameless")
    assert pairs("nameless", "flour") == [("flour", "row 2")]


def test_duplicates():
    assert rows("texts.csv", "--duplicates") == [
        {"name": name, "text": text, "group": group, "keep": keep}
        for name, text, group, keep in zip("xyz", TEXTS, [0, 1, 0], [1, 1, 0], strict=True)
    ]
    assert [row["keep"] for row in rows("folder", "--duplicates", "--threshold", "1")] == [1, 1, 1]
    result = run("texts.csv", "--duplicates")
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["name", "x", "z"]
    assert "2 text(s) are in 1 group(s)" in result.stderr
    whole = rows("-", "--duplicates", "--keep-columns", input=f"text,keep\n{'long ' * 99}.,no\n")
    assert whole == [{"text": f"{'long ' * 99}.", "input_keep": "no", "group": 0, "keep": True}]


def test_adding_to_a_saved_index():
    Path("more.txt").write_text("A ferry\nMore flour")
    Path("all.txt").write_text("\n".join([*TEXTS, "A ferry", "More flour"]))
    run("lines.txt", "--output", "saved")
    assert run("saved", "--add", "more.txt", "--output", "other").stdout == ""
    assert rows("saved") == rows("lines.txt")
    assert rows("saved", "flour", "--add", "more.txt") == rows("all.txt", "flour")
    assert rows("saved") == rows("other") == rows("all.txt")
    notes = [run("saved", "--add", "texts.csv").stderr for _ in range(2)]
    assert ["3 name(s) were in the index" in each for each in notes] == [False, True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["texts.csv", "--output", "texts.csv"], "is also the input"),
        (["texts.csv", "--output", "model"], "is no index file"),
        (["texts.csv", "a", "--queries", "lines.txt"], "either"),
        (["-", "--queries", "-"], "only once"),
        (["texts.csv", "--threshold", "nan"], "--threshold must"),
        (["texts.csv", "--name-column", "nobody"], "nobody"),
        (["model", "ferry"], "no index"),
        (["cut", "ferry"], "damaged"),
        (["saved", "ferry", "--no-strip-accents"], "accents"),
        (["blank.csv", "ferry"], "no text"),
        (["texts.csv", "ferry", "--duplicates"], "no query"),
        (["saved", "--duplicates", "--keep-columns"], "no saved index"),
        (["texts.csv", "--add", "lines.txt"], "needs a saved index"),
        (["saved", "--add", "blank.csv"], "no text"),
        (["model", "--add", "lines.txt"], "no index"),
        (["missing.csv", "ferry"], "missing.csv"),
    ],
)
def test_errors(arguments, message):
    ngraph.save_model(ngraph.NGramGraphTransformer().fit(TEXTS), "model")
    ngraph.save_model(ngraph.GraphIndex().fit(TEXTS), "saved")
    Path("cut").write_bytes(Path("saved").read_bytes()[:500])
    Path("blank.csv").write_text("id,text\n1,\n")
    result = run(*arguments)
    assert result.exit_code == 2
    assert result.stderr.splitlines()[-1].startswith("Error:")
    assert message in result.stderr
