"""Every example of the README, the manual and the notebooks runs."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from matplotlib import pyplot
from nbclient import NotebookClient
from support import DATA, ROOT, require

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, workplace, monkeypatch):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists()
    blocks = re.findall(r"^```(python|sh)\n(.*?)^```", text, re.S | re.M)
    require_wordnet_for("".join(code for _, code in blocks))
    monkeypatch.setenv("HOME", str(workplace))
    namespace = {"__name__": "__main__"}
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if re.match(r"(echo .*\| )?ngraph ", line):
                require(shutil.which("bash"), "bash")
                done = subprocess.run(
                    ["bash", "-c", line], input="", capture_output=True, text=True
                )
                assert done.returncode == 0, f"{line}\n{done.stderr}"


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
