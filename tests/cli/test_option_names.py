"""The reader names Python arguments, and each command shows its own option for them."""

import pytest
from click.testing import CliRunner

from ngraph.cli import main

TABLE = "text,a,b\nsome words,x,y\nother words,z,w\n"
SAME = ["--text-column", "text"]


@pytest.mark.parametrize(
    ("content", "arguments", "expected"),
    [
        (TABLE, ["crossval"], "Give --label-column,"),
        (TABLE, ["stemma", *SAME, "--name-column", "text"], "--text-column and --name-column"),
        (TABLE, ["summarize", *SAME, "--group-column", "text"], "--text-column and --group-column"),
        (TABLE, ["compare", "--separator", "ab"], "--separator must be"),
        (TABLE, ["compare", "no-such-file"], "add --literal."),
        (TABLE, ["evaluate", "--summary-column", "text"], "Give --reference-column,"),
        (TABLE, ["evaluate", "--header"], "give --reference."),
        (TABLE, ["link", "--column", "a", "--weight", "b=2"], "--weight names 'b'"),
        ("some words,x\nother words,y\n", ["tune"], "Give --header or --no-header."),
        ("text\ncafé\n", ["crossval", "--encoding", "ascii"], "Give its --encoding."),
    ],
)
def test_an_error_names_the_commands_own_option(tmp_path, content, arguments, expected):
    path = tmp_path / "table.csv"
    path.write_text(content, "utf-8")
    result = CliRunner().invoke(main, [*arguments, str(path)])
    assert result.exit_code == 2
    assert expected in result.output
    assert "`" not in result.output
