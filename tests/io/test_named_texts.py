import json

import pytest
from support import run_cli

from ngraph.io.named import read_named_texts


@pytest.mark.parametrize(
    ("name", "content", "names"),
    [
        ("t.csv", "name,text\nA,ACGTTA\nAC/DC,ACGTTA\n", ["A", "AC/DC"]),
        ("t.csv", "label,text\nsame,ACGTTA\nsame,ACGTTA\n", ["row 1", "row 2"]),
        ("t.fasta", ">x one\nACG\nTTA\n>y two\nacgtta\n", ["x", "y"]),
    ],
)
def test_a_table_alone_holds_a_text_a_row(tmp_path, name, content, names):
    (path := tmp_path / name).write_text(content)
    printed = run_cli("compare", path, "--measure", "value", "--format", "json").stdout
    assert json.loads(printed) == [{"first": names[0], "second": names[1], "value": 1.0}]
    assert read_named_texts([str(path)], False, short=True)[0] == names


def test_several_tables_are_a_text_each_unless_a_column_is_named(tmp_path):
    paths = [str(tmp_path / name) for name in ("a.csv", "b.csv")]
    for path in map(tmp_path.joinpath, paths):
        path.write_text("n,body\n1,one\n")
    assert read_named_texts(paths, False) == (paths, ["n,body\n1,one"] * 2)
    names = ["a.csv, row 1", "b.csv, row 1"]
    assert read_named_texts(paths, False, "body", short=True) == (names, ["one"] * 2)


def test_draw_reads_the_column_that_it_is_given(tmp_path):
    (table := tmp_path / "t.csv").write_text("title,body\nzebra,abcd\n")
    output = tmp_path / "g.graphml"
    run_cli("draw", table, "--text-column", "body", "-o", output)
    assert "bcd" in output.read_text()
    assert "zeb" not in output.read_text()
