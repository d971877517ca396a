"""The spam filter on real mail stores, with an older model file, and under procmail."""

import re
import shutil
import subprocess
import sys

import pytest
from support import ROOT, require, run_cli

from ngraph import load_model, save_model
from ngraph.io.messages import filter_text
from ngraph.spam.store import load_filter
from ngraph.spam.verdict import add_verdict

CASES, EXAMPLES = ROOT / "tests" / "cases" / "mail", ROOT / "examples"
LONG = sorted(CASES.glob("spam-base64-over-64k-*.eml"))
STALE = (CASES / "ham-with-old-verdict.eml").read_bytes()
ENVELOPE = b"From ann@example.org Mon Mar  3 10:00:00 2025\n"


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("NGRAPH_SPAM_MODEL", str(tmp_path / "model"))
    return tmp_path / "model"


def learn(*arguments, **options):
    """The numbers of new, corrected and known messages."""
    said = run_cli("spam", "learn", *arguments, **options).stderr
    return tuple(map(int, re.findall(r"\d+", said[said.index("Learned") :])))


def test_thunderbirds_deleted_spam_is_not_learned_as_ham(model):
    inbox = CASES / "thunderbird" / "Inbox"
    assert learn("--ham", inbox, "--spam", CASES / "thunderbird" / "Junk") == (10, 0, 0)
    assert load_model(model).class_count_.tolist() == [5, 5]
    for marked in (
        run_cli("spam", "check", "-p", inbox),
        run_cli("spam", "check", "-p", "--mbox", input=inbox.read_bytes()),
    ):
        assert re.sub(rb"X-Ngraph-Spam: .*\n", b"", marked.stdout_bytes) == inbox.read_bytes()


def test_train_reads_mboxes_without_an_ending(tmp_path):
    result = run_cli("train", CASES / "folder-mbox-without-suffix", "-o", tmp_path / "m")
    assert "2 classes from 10 texts" in result.stderr


def assert_known_with_a_status_header():
    for path in LONG:
        for status in (b"Status: O\n", b"Status: RO\n", b"Status:  RO\n", b"Status:   RO\n"):
            assert learn("--spam", input=status + path.read_bytes()) == (0, 0, 1)


def test_long_messages_are_recognised_with_a_status_header(model):
    assert learn("--spam", *LONG) == (2, 0, 0)
    assert_known_with_a_status_header()


def test_a_new_filter_reads_each_message_once_and_whole(model, monkeypatch):
    monkeypatch.setattr("ngraph.spam.old_filter_text.old_filter_texts", lambda _: 1 / 0)
    assert learn("--spam", *LONG) == (2, 0, 0)
    assert learn("--ham", EXAMPLES / "ham.mbox")[0] > 0
    run_cli("spam", "check", LONG[0])
    longest = b"To: ann\nReceived: by mx\n" * 500 + b"\n" + b"word " * 2000
    assert len(filter_text(longest)) < load_model(model).max_length


def test_a_filter_of_the_first_release_recognises_what_it_learned(model):
    shutil.copy(CASES / "first-release" / "spam.ngraph", model)
    ham = [*CASES.glob("mail-*.eml"), *CASES.glob("mbox-[tu]*"), CASES / "ham-with-old-verdict.eml"]
    assert load_model(model).class_count_.tolist() == [13, 7]  # it read two of the 14 alike
    assert learn("--ham", *ham) == (0, 0, 14)
    assert learn("--spam", *LONG, CASES / "thunderbird" / "Junk") == (0, 0, 7)
    assert_known_with_a_status_header()
    assert learn("--spam", *ham) == (0, 13, 1)
    assert load_model(model).class_count_.tolist() == [0, 20]


def test_a_filter_of_the_first_release_keeps_its_threshold(model):
    shutil.copy(CASES / "first-release" / "spam.ngraph", model)
    assert load_filter(model).threshold == load_model(model).threshold_ == 0.2
    assert learn("--spam", EXAMPLES / "offer.eml") == (1, 0, 0)
    assert load_filter(model).threshold == load_model(model).threshold_ == 0.2
    save_model(load_model(CASES / "first-release" / "spam.ngraph"), model)
    assert load_filter(model).threshold == 0.2


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_old_verdicts_leave_the_head_and_stay_in_the_body(end):
    old = b"X-Ngraph-Spam: yes\nA: b\nx-ngraph-spam :\n\tyes\nX-Ngraph-Spam-Not: 1\n"
    new = b"X-Ngraph-Spam: no\nA: b\nX-Ngraph-Spam-Not: 1\n"
    for body in (b"", b"\nX-Ngraph-Spam: yes\n"):
        before, after = ((ENVELOPE + head + body).replace(b"\n", end) for head in (old, new))
        assert add_verdict(before, "no") == after


@pytest.mark.slow
@pytest.mark.parametrize("command", [["check"], ["check", "-p"], ["learn", "--ham"]])
def test_closed_standard_input_is_an_error(model, command):
    require(shutil.which("sh"), "sh")
    closing = ["sh", "-c", '"$@" <&-', "sh", sys.executable, "-m", "ngraph", "spam"]
    done = subprocess.run([*closing, *command], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Error: Standard input is closed.")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="no procmail")
@pytest.mark.parametrize(
    ("raw", "module", "folder"),
    [
        (STALE, "ngraph", "new"),
        (ENVELOPE + STALE.lower().replace(b": yes", b":\n yes"), "ngraph", "new"),
        ((STALE + b"X-Ngraph-Spam: yes\n").replace(b"\n", b"\r\n"), "ngraph", "new"),
        (ENVELOPE + STALE, "not_installed", "new"),
        (b"X-Ngraph-Spam: no\n" + (EXAMPLES / "offer.eml").read_bytes(), "ngraph", ".Junk/new"),
        (ENVELOPE + (EXAMPLES / "offer.eml").read_bytes(), "ngraph", ".Junk/new"),
    ],
    ids=["stale", "folded", "crlf-body", "no-filter", "forged", "envelope"],
)
def test_only_our_verdict_counts_in_the_manuals_recipe(model, tmp_path, raw, module, folder):
    require(shutil.which("procmail"), "procmail")
    learn("--ham", EXAMPLES / "ham.mbox", "--spam", EXAMPLES / "spam.mbox")
    manual = (ROOT / "docs" / "mail.md").read_text("utf-8")
    recipe = re.search(r"```text\n(DEFAULT=.*?)```", manual, re.DOTALL)[1]
    recipe = recipe.replace("/home/you/.local/bin/ngraph", f"{sys.executable} -m {module}")
    (tmp_path / "rc").write_text(recipe.replace("$HOME", str(tmp_path)))
    (tmp_path / "Maildir").mkdir()
    settings = [f"NGRAPH_SPAM_MODEL={model}", f"PYTHONPATH={ROOT}", f"ORGMAIL={tmp_path}/lost"]
    subprocess.run(["procmail", "-m", *settings, "rc"], input=raw, cwd=tmp_path, check=True)
    [delivered] = (path for path in (tmp_path / "Maildir").rglob("*") if path.is_file())
    assert delivered.parent == tmp_path / "Maildir" / folder
    if folder == "new" and module == "ngraph":
        assert delivered.read_bytes().startswith(b"X-Ngraph-Spam: no, score=")
