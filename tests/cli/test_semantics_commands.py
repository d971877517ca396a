"""ngraph related, ngraph disambiguate and ngraph concepts."""

import json

import pytest
from semantics_support import EXAMPLES, small_thesaurus, wordnet
from support import run_cli

THESAURUS = "--thesaurus", EXAMPLES / "thesaurus.csv"
LINKS = "--links", EXAMPLES / "links.csv"


def rows_of(*arguments, **options):
    return json.loads(run_cli(*arguments, "--format", "json", **options).stdout)


@pytest.mark.parametrize(("flags", "form"), [([], "default"), (["--published"], "published")])
def test_related_gives_the_librarys_scores(flags, form):
    rows = rows_of("related", "bank", "loans", "xyzzy", *THESAURUS, *flags)
    expected = small_thesaurus().relatedness("bank", "loan", form=form)
    assert [row["relatedness"] for row in rows] == [pytest.approx(expected), None, None]


def test_related_reads_pairs(tmp_path):
    (tmp_path / "pairs.csv").write_text("score;Word 1;Word 2\n9;Venus;Mars\n1;Venus;Zinc\n")
    near, far = rows_of("related", "--pairs-file", tmp_path / "pairs.csv", *LINKS)
    assert (near["second"], far["second"]) == ("Mars", "Zinc")
    assert near["relatedness"] > 0 > far["relatedness"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("words.csv", "Definition;id;Term\nbeside a river;1;bank\nfor money;2;bank\n"),
        ("words.csv", "gloss,mot\nbeside a river,bank\nfor money,bank\n"),
        ("words.jsonl", '{"word": "bank", "senses": ["beside a river", "for money"]}\n'),
    ],
)
def test_thesaurus_layouts(name, content, tmp_path):
    (tmp_path / name).write_text(content)
    [row] = rows_of("disambiguate", "-", "--thesaurus", tmp_path / name, input="A bank.")
    assert (row["start"], row["end"], row["definition"]) == (2, 6, "beside a river")


def test_disambiguate_reports_its_search():
    result = run_cli("disambiguate", "--literal", "Mercury and zinc", *LINKS)
    assert "Mercury (element)" in result.stdout
    assert "2 term(s), 1 sweep(s), objective 0." in result.stderr


@pytest.mark.slow
def test_plain_text_with_wordnet(tmp_path):
    wordnet()
    text = EXAMPLES / "orchard.txt"
    banks = [row["sense"] for row in rows_of("disambiguate", text) if row["text"] == "bank"]
    assert banks == ["bank.n.1", "bank.n.2"]
    tree = rows_of("concepts", text, "--plot", tmp_path / "tree.svg")
    homes = {item: n for n, child in enumerate(tree["children"]) for item in child["items"]}
    assert homes["plum.n.1"] == homes["apple.n.1"] != homes["loan.n.1"] == homes["tax.n.1"]
    assert "trumpet.n.1" in set(tree["items"]) - set(homes)
    assert (tmp_path / "tree.svg").read_text().startswith("<?xml")


def test_concepts_as_rows():
    arguments = "concepts", "--literal", "bank, river, bank, loan", *THESAURUS, "--format", "csv"
    assert len(run_cli(*arguments, "--max-terms", 2).stdout.splitlines()) == 3
    assert len(run_cli(*arguments, "--all-senses").stdout.splitlines()) == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["related", "bank"], "two or more"),
        (["related", "a", "b", *THESAURUS, *LINKS], "only one"),
        (["related", "a", "b", "--published", *LINKS], "has none"),
        (["related", "a", "b", "--wordnet", "nowhere"], "wordnet-base"),
        (["disambiguate", "the bank", *THESAURUS], "--literal"),
        (["disambiguate", "--literal", "bank " * 30, "--method", "exact", *THESAURUS], "limit"),
        (["concepts", "--literal", "", *THESAURUS], "no known term"),
    ],
)
def test_errors_are_one_line(arguments, message):
    assert message in run_cli(*arguments, code=2).stderr
