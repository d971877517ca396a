"""Permissions, long names, an early Ctrl-C, and what Windows does differently."""

import errno
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, run_cli

from ngraph.cli.commands.search import search
from ngraph.cli.commands.train import train
from ngraph.cli.windows import expand_paths
from ngraph.io import read_texts
from ngraph.io.atomic import atomic_write

REQUESTS = ROOT / "examples" / "requests.csv"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(REQUESTS, "requests.csv")
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode_of(path):
    return stat.S_IMODE(os.stat(path).st_mode)


@pytest.mark.parametrize("command", ["train", "search"])
def test_an_output_is_no_more_readable_than_its_input(command):
    for mode in (0o644, 0o640, 0o600):  # the later ones replace a more readable file
        os.chmod("requests.csv", mode)
        run_cli(command, "requests.csv", "--output", "model")
        assert mode_of("model") == mode
    with atomic_write("later"):
        pass
    assert mode_of("later") == 0o644


def test_one_private_file_in_a_folder_is_enough():
    shutil.copytree(ROOT / "examples" / "harbour", "texts")
    next(Path("texts").iterdir()).chmod(0o600)
    run_cli("search", "texts", "--output", "index")
    assert mode_of("index") == 0o600


@pytest.mark.parametrize("name", ["模" * 80 + ".ngraph", "😀" * 63])
def test_the_longest_names_can_be_saved(name):
    run_cli("train", "requests.csv", "--output", name)
    assert sorted(os.listdir()) == sorted(["requests.csv", name])


@pytest.mark.parametrize("stream", [":Zone.Identifier", "\uf03aZone.Identifier", ":SmartScreen"])
def test_the_side_files_of_wsl_are_skipped(stream):
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("the text")
    Path(f"texts/a.txt{stream}").write_text("[ZoneTransfer]\nZoneId=3")
    assert read_texts("texts", labelled=False).texts == ["the text"]


def test_ctrl_c_during_start_up():
    program = """
import os, signal, sys
class Interrupting:
    def find_spec(self, name, *_):
        if name == "click":
            os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupting())
from ngraph.cli import run
run()
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, cwd=ROOT)
    assert (result.returncode, result.stderr) == (130, b"")


@pytest.mark.parametrize(("platform", "code"), [("win32", 0), ("linux", 2)])
def test_windows_calls_a_closed_pipe_invalid(platform, code, monkeypatch):
    def closed(*_):
        monkeypatch.setattr(sys, "platform", platform)
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("ngraph.cli.output._print_table", closed)
    monkeypatch.setattr("ngraph.cli.errors.discard_stdout", lambda: None)
    run_cli("compare", "--literal", "the ferry", "a ferry", code=code)


def test_on_windows_paths_are_expanded_and_texts_are_not(monkeypatch):

    monkeypatch.setenv("HOME", "home")
    queries = ["~", "~5 days late", "req*", "$HOME"]
    assert expand_paths(search, ["*.csv", *queries]) == ["requests.csv", *queries]
    found = expand_paths(train, ["req*", "-o", "~/model"])
    assert found == ["requests.csv", "-o", "home/model"]


def test_saving_waits_for_a_reader_to_let_go(monkeypatch):
    refusals, replace = [PermissionError(errno.EACCES, "Access is denied")] * 3, Path.replace

    def as_on_windows(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with atomic_write("filter") as file:
        file.write(b"new")
    assert Path("filter").read_bytes() == b"new"
