"""What the manual repeats agrees with where it is stated, and its links lead somewhere."""

import pkgutil
import re

import pytest
from support import ROOT

import benchmarks
import ngraph
from docs import write_api

DOCS = ROOT / "docs"
PAGES = [*ROOT.glob("*.md"), ROOT / "examples" / "README.md", *sorted(DOCS.rglob("*.md"))]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
BENCHMARKS = (DOCS / "benchmarks.md").read_text("utf-8")
RESULT = r"results/\w+\.md"


def figures(text):
    text = re.sub(r"(Python|WordNet|Splink)\s\d\.\d+", "", text)
    return set(re.findall(r"(?<![\w.])\d+\.\d+(?!\.?\d)", text))


def prose(path):
    return re.sub(r"^```.*?^```", "", path.read_text("utf-8"), flags=re.S | re.M)


def anchor_of(heading):
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


def anchors(path):
    return set(map(anchor_of, re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)))


def test_every_benchmark_has_its_tables_and_is_described():
    names = [each.name for each in pkgutil.iter_modules(benchmarks.__path__) if not each.ispkg]
    expected = {f"results/{name}.md" for name in names if not name.startswith("_")}
    assert {f"results/{path.name}" for path in DOCS.glob("results/*.md")} == expected
    assert set(re.findall(RESULT, BENCHMARKS)) == expected


def test_the_benchmarks_quote_the_tables_that_they_link_to():
    summary, *sections = BENCHMARKS.split("\n## ")
    measured = {}
    for section in sections:
        tables = [(DOCS / name).read_text("utf-8") for name in re.findall(RESULT, section)]
        own = measured[anchor_of(section.splitlines()[0])] = figures("".join(tables))
        assert figures(section) - own == set()
    rows = re.findall(r"^\| \[.*?\]\(#(.*?)\)(.*)", summary, re.MULTILINE)
    assert len(rows) > 20
    for anchor, row in rows:
        assert set() < figures(row) <= measured[anchor], row


def test_the_readme_quotes_the_benchmarks():
    quoted = figures((ROOT / "README.md").read_text("utf-8"))
    assert quoted
    assert quoted - figures(BENCHMARKS) == set()


@pytest.mark.parametrize("page", PAGES + NOTEBOOKS, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@pytest.mark.slow
@pytest.mark.parametrize("module", write_api.MODULES)
def test_the_api_pages_are_those_of_the_docstrings(module):
    written = (write_api.FOLDER / f"{module}.md").read_text("utf-8")
    assert written == write_api.page(module), "Run: python3 run.py docs"


def test_the_changelog_and_the_citation_name_this_version():
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8")
    assert re.findall(r"^## (\d.*)", changelog, re.MULTILINE)[0] == ngraph.__version__
    assert f"\nversion: {ngraph.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def test_the_architecture_page_names_every_module():
    page = (DOCS / "architecture.md").read_text("utf-8")
    paths = [path for path in (ROOT / "ngraph").rglob("[a-z]*.py") if "commands" not in path.parts]
    assert [str(path) for path in paths if not re.search(rf"[`.]{path.stem}`", page)] == []
