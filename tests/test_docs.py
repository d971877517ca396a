"""Every example of the README, the manual and the notebooks runs, and prints what it shows."""

import io
import os
import re
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import nbformat
import pytest
from matplotlib import pyplot
from nbclient import NotebookClient
from support import DATA, ROOT, require

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A block of text that directly follows an example is its output.
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.S | re.M)
FRACTION = r"\d+\.\d+"
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    yield tmp_path
    pyplot.close("all")


def require_wordnet_for(code):
    if re.search(r"WordNet\(|ngraph (related|disambiguate|concepts)", code):
        require(Path("/usr/share/wordnet/index.sense").exists(), "WordNet")


def run_example(language, code, namespace):
    """What the user sees: of Python its standard output, and of a command its notes too."""
    if language == "python":
        with redirect_stdout(io.StringIO()) as output:
            exec(code, namespace)
        return output.getvalue()
    seen = ""
    for line in code.replace("\\\n", " ").splitlines():
        if re.match(r"(echo .*\| )?ngraph ", line):
            require(shutil.which("bash"), "bash")
            done = subprocess.run(
                ["bash", "-c", line],
                input="",
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                env=os.environ | {"PYTHONUNBUFFERED": "1"},
            )
            assert done.returncode == 0, f"{line}\n{done.stdout}"
            seen += done.stdout
    return seen


def is_alike(shown, found):
    """Processors round differently, so a fraction may be off by 1%, or by 1 in its last digit."""
    if not (re.fullmatch(FRACTION, shown) and re.fullmatch(FRACTION, found)):
        return shown == found
    last_digit = 10 ** -len(shown.partition(".")[2])
    return float(found) == pytest.approx(float(shown), rel=0.01, abs=1.1 * last_digit)


def assert_shows(shown, output):
    """Spacing and the last digits may differ. A last line of ... stands for the rest."""
    words = re.compile(rf"{FRACTION}|\w+|\S").findall
    expected, found = words(shown.removesuffix("...\n")), words(output)
    if shown.endswith("\n...\n"):
        found = found[: len(expected)]
    are_alike = len(found) == len(expected) and all(map(is_alike, expected, found))
    assert are_alike, f"The example prints:\n{output}"


@pytest.mark.parametrize("output", ["car 0.0001", "van 0.0057", "car", "car 0.0057 more"])
def test_a_stale_output_is_noticed(output):
    assert_shows("car  0.0057\n", "car 0.0058")
    with pytest.raises(AssertionError):
        assert_shows("car 0.0057\n", output)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, workplace, monkeypatch):
    examples = EXAMPLE.findall(page.read_text("utf-8"))
    require_wordnet_for("".join(code for _, code, _ in examples))
    monkeypatch.setenv("HOME", str(workplace))
    namespace = {"__name__": "__main__"}
    for language, code, shown in examples:
        output = run_example(language, code, namespace)
        if shown:
            assert_shows(shown, output)


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_notebook(path, workplace, monkeypatch):
    def count_pictures():
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        return sum("image/png" in output.get("data", {}) for output in outputs)

    notebook = nbformat.read(path, as_version=4)
    code = "".join(cell.source for cell in notebook.cells)
    require_wordnet_for(code)
    if "load_newsgroups" in code:
        require((DATA / "20news.jsonl.gz").exists(), "20news.jsonl.gz in NGRAPH_DATA")
    monkeypatch.setenv("NGRAPH_DATA", str(DATA))  # so that no test downloads anything
    committed = count_pictures()
    (workplace / "notebooks").mkdir()
    shutil.copy(ROOT / "notebooks" / "newsgroups.py", workplace / "notebooks")
    monkeypatch.delenv("MPLBACKEND", raising=False)
    NotebookClient(
        notebook, timeout=300, resources={"metadata": {"path": workplace / "notebooks"}}
    ).execute()
    assert count_pictures() == committed > 0
