"""What the manual repeats agrees with where it is stated."""

import pkgutil
import re

import pytest
from support import ROOT

BENCHMARKS = (ROOT / "docs" / "benchmarks.md").read_text("utf-8")
OVERVIEW, SECTIONS = BENCHMARKS.split("\n## ", 1)


def figures(text):
    return set(re.findall(r"(?<![\w.])\d+\.\d+(?!\.?\d)", text))


def test_the_overview_quotes_the_tables_below_it():
    tables = "".join(re.findall(r"^### .*\n\n((?:\|.*\n)+)", SECTIONS, re.MULTILINE))
    assert len(figures(OVERVIEW)) > 20
    assert figures(OVERVIEW) - figures(tables) == set()


def test_the_readme_quotes_the_benchmarks():
    readme = re.sub(r"Python 3\.\d+", "", (ROOT / "README.md").read_text("utf-8"))
    assert figures(readme)
    assert figures(readme) - figures(BENCHMARKS) == set()


@pytest.mark.slow
def test_the_table_of_topics_names_what_exists():
    names = re.findall(r"\{py:obj\}`~([\w.]+)`", (ROOT / "docs" / "api.md").read_text("utf-8"))
    assert names
    assert all(map(pkgutil.resolve_name, names))


def test_the_architecture_page_names_every_module():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    paths = [path for path in (ROOT / "ngraph").rglob("[a-z]*.py") if "commands" not in path.parts]
    assert [str(path) for path in paths if not re.search(rf"[`.]{path.stem}`", page)] == []
