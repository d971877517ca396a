"""A command that fails, is stopped or is pointed at the wrong file destroys nothing."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import ROOT, run_cli

from ngraph import OnlineGraphClassifier, load_model, save_model
from ngraph.cli import main

NGRAPH = [sys.executable, "-m", "ngraph"]
MAIL = b"Subject: hello\n\nthe ferry leaves at noon\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and a shell")


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples", tmp_path / "work"))
    for name, text in (("a/1.txt", "the ferry is late"), ("a/2.txt", ""), ("b/1.txt", "der Hafen")):
        Path("classes", name).parent.mkdir(parents=True, exist_ok=True)
        Path("classes", name).write_text(text)


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def break_extraction(monkeypatch, kind):
    def broken(*arguments, **options):
        raise kind("resize is read-only")

    monkeypatch.setattr("ngraph.extraction.counting.sum_entries", broken)


@pytest.mark.parametrize("kind", [ValueError, TypeError, ImportError])
def test_a_bug_is_not_blamed_on_the_input(monkeypatch, kind):
    break_extraction(monkeypatch, kind)
    result = CliRunner().invoke(main, ["crossval", "requests.csv"])
    assert result.exit_code == 2
    *_, line = result.stderr.splitlines()
    assert line.startswith(f"Internal error: {kind.__name__}: resize is read-only")
    assert "NGRAPH_TRACEBACK=1" in line


@pytest.mark.parametrize(("flags", "env"), [(["--traceback"], {}), ([], {"NGRAPH_TRACEBACK": "1"})])
def test_the_traceback_can_be_seen(monkeypatch, flags, env):
    break_extraction(monkeypatch, ValueError)
    result = CliRunner().invoke(main, [*flags, "crossval", "requests.csv"], env=env)
    assert "Traceback" in result.stderr
    assert "in broken" in result.stderr


def test_pass_through_tells_a_bug_from_a_missing_model(monkeypatch):
    check = "spam", "check", "--pass-through", "--model", "filter"
    assert run_cli(*check, input=MAIL).stdout_bytes == b"X-Ngraph-Spam: unchecked\n" + MAIL
    run_cli("spam", "learn", "--ham", "ham.mbox", "--spam", "spam.mbox", "--model", "filter")
    break_extraction(monkeypatch, ValueError)
    result = run_cli(*check, input=MAIL)
    assert result.stdout_bytes == b"X-Ngraph-Spam: unchecked, internal error\n" + MAIL
    assert "Internal error: ValueError" in result.stderr


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("train -o orders.csv requests.csv", "is no classifier file"),
        ("train requests.csv -o ./requests.csv", "also the input"),
        ("train classes -o classes/a/1.txt", "also the input"),
        ("train classes -o classes/a/2.txt", "also the input"),
        ("train requests.csv -o filter", "is no classifier file"),
        ("merge first second -o requests.csv", "is no classifier file"),
        ("merge first second -o first", "also the input"),
        ("draw orchard.txt -o notes.png", "is no png file"),
        ("draw orchard.txt -o notes.graphml", "is no GraphML file"),
        ("draw orchard.txt -o requests.csv", "Cannot draw a .csv file"),
        ("draw orchard.txt -o new.pgf", "Cannot draw a .pgf file"),
        ("stemma manuscripts --newick query.sql", "is no Newick file"),
        ("tune requests.csv --plot notes.svg", "is no svg file"),
        ("concepts orchard.txt --thesaurus thesaurus.csv --plot notes.pdf", "is no pdf file"),
        ("stemma manuscripts --newick notes.txt", "is no Newick file"),
        ("stemma manuscripts --newick manuscripts/A.txt", "also the input"),
        ("stemma manuscripts --newick manuscripts.nwk --true-tree manuscripts.nwk", "the input"),
        ("stemma manuscripts --graphml manuscripts.nwk", "is no GraphML file"),
        ("stemma manuscripts --plot notes.png", "is no png file"),
        ("spam learn --ham ham.mbox --model spam.mbox", "not an ngraph model"),
        ("spam learn --ham ham.mbox --model first", "no spam filter"),
    ],
)
def test_no_output_destroys_a_file(command, complaint):
    for ending in ("txt", "png", "svg", "pdf", "graphml"):
        Path(f"notes.{ending}").write_text("(draft) My only copy.")
    Path("query.sql").write_text("(select 1) union (select 2);")
    save_model(OnlineGraphClassifier(n_features=16), "filter")
    for name in ("first", "second"):
        shutil.copy(ROOT / "tests/models/version-1/evidence.ngraph", name)
    before = snapshot()
    assert complaint in run_cli(*command.split(), code=2).stderr
    assert snapshot() == before


@pytest.mark.parametrize(
    "command",
    [
        "train classes -o classes/model",
        "stemma manuscripts --newick manuscripts/.tree.nwk",
        "draw orchard.txt -o out.png",
        "draw orchard.txt -o out.svg",
        "draw orchard.txt -o out.pdf",
        "draw orchard.txt -o out.graphml",
        "stemma manuscripts --newick out.nwk --graphml out.graphml",
    ],
)
def test_a_command_replaces_its_own_output(command):
    run_cli(*command.split())
    output = Path(command.split()[-1])
    os.utime(output, (0, 0))
    run_cli(*command.split())
    assert output.stat().st_mtime > 0


def test_force_and_an_empty_file_lift_the_refusal():
    Path("empty").touch()
    run_cli("train", "requests.csv", "-o", "empty")
    run_cli("train", "requests.csv", "-o", "requests.csv", "--force")
    assert len(load_model("empty").classes_) == len(load_model("requests.csv").classes_) > 1


def test_a_redirected_input_is_an_input():
    before = snapshot()
    with open("requests.csv", "rb") as file:
        command = [*NGRAPH, "train", "-", "-o", "requests.csv"]
        done = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert (done.returncode, "also the input" in done.stderr) == (2, True)
    assert snapshot() == before


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_while_reading_leaves_no_temporary_folder(tmp_path, name):
    (scratch := tmp_path / "scratch").mkdir()
    number = getattr(signal, name)
    with subprocess.Popen(
        [*NGRAPH, "train", "-", "-o", "model", "--classifier", "linear"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # the tests may run under nohup
    ) as process:
        while process.poll() is None and not list(scratch.glob("*/input")):
            time.sleep(0.05)
        process.send_signal(number)
        assert process.wait(60) == 128 + number
        assert process.stderr.read() == b""
    assert list(scratch.iterdir()) == []


@posix_only
def test_a_signal_while_saving_leaves_the_old_model_and_no_draft(monkeypatch):
    run_cli("train", "classes", "-o", "model")
    before = snapshot()
    monkeypatch.setattr(os, "fsync", lambda file: signal.raise_signal(signal.SIGTERM))
    run_cli("train", "requests.csv", "-o", "model", code=143)
    assert snapshot() == before


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "code"), [("compare --literal ferry merry", 0), ("spam check -p --model none", 2)]
)
def test_a_closed_stdout_is_quiet_but_never_counts_as_delivery(command, code):
    shell = ["sh", "-c", '"$@" >&-', "sh", *NGRAPH, *command.split()]
    done = subprocess.run(shell, input=MAIL, capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (code, False)


def test_an_error_names_the_option_and_not_the_python_argument():
    result = run_cli("crossval", "requests.csv", "--lmin", "3", "--lmax", "1", code=2)
    assert "--lmax must be an integer from 3 to 64 with --lmin 3, got 1." in result.stderr
