import json
import mailbox
import os
import signal
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, run_cli, shared_file

from ngraph import OnlineGraphClassifier, load_model
from ngraph.io.messages import filter_text, read_messages
from ngraph.io.reading.mbox import split_messages
from ngraph.spam.store import FILTER_PARAMS
from ngraph.spam.verdict import add_verdict

HAM, SPAM, OFFER = (ROOT / "examples" / name for name in ("ham.mbox", "spam.mbox", "offer.eml"))
NOTE = b"From: Ann Lee <ann@example.org>\nSubject: Re: the meeting\n\nShall we talk on Friday?\n"
BROKEN = [
    b"",
    b"no headers, and no line end",
    b"From nobody",
    b"\x1f\x8b looks packed \x00\xff",
    b"Subject: =?no-such?B?####?=\r\nContent-Type: text/plain; charset=made-up\r\n\r\n\xe9\xff\r\n",
    b'Content-Type: multipart/mixed; boundary="b"\n\n--b\nContent-Transfer-Encoding: base64\n\n=A=',
    b"".join(b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (i, i) for i in range(1200)),
    b"From a Mon Mar  2 09:15:00 2026\nX-Ngraph-Spam: no\n\nFrom b Mon Mar  2 09:15:00 2026\n",
]


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("NGRAPH_SPAM_MODEL", str(tmp_path / "model"))
    result = run_cli("spam", "learn", "--ham", HAM, "--spam", SPAM)
    assert "Learned 10 new" in result.stderr
    return tmp_path / "model"


def verdicts(*arguments, **options):
    result = run_cli("spam", "check", *arguments, "--format", "json", **options)
    return [row["label"] for row in json.loads(result.stdout)]


def test_exit_codes(model):
    assert verdicts(input=OFFER.read_bytes(), code=0) == ["spam"]
    assert verdicts(input=NOTE, code=1) == ["ham"]
    assert verdicts(OFFER, "--threshold", 5, code=1) == ["ham"]
    assert verdicts(HAM, SPAM) == ["ham"] * 5 + ["spam"] * 5
    assert verdicts("--mbox", input=HAM.read_bytes(), code=1) == ["ham"] * 5
    assert "learn" in run_cli("spam", "check", OFFER, "--model", f"{model}2", code=2).stderr
    assert model.stat().st_mode & 0o077 == 0


def test_a_new_filter_is_the_default_classifier_with_its_own_threshold_and_limits(model):
    expected = OnlineGraphClassifier(threshold=0.2, max_length=4096, remember=100_000)
    assert load_model(model).get_params() == expected.get_params() == FILTER_PARAMS


def test_correction_and_repeats(model):
    assert "Learned 1 new" in run_cli("spam", "learn", "--spam", input=NOTE).stderr
    assert verdicts(input=NOTE) == ["spam"]
    delivered = run_cli("spam", "check", "-p", input=NOTE).stdout_bytes
    stored = b"From ann Mon Mar  2 09:15:00 2026\nStatus: RO\n" + delivered + b"\n"
    assert "corrected 1" in run_cli("spam", "learn", "--ham", input=stored).stderr
    assert verdicts(input=NOTE, code=1) == ["ham"]
    assert "skipped 6" in run_cli("spam", "learn", "--spam", SPAM, OFFER, OFFER).stderr
    assert load_model(model).class_count_.tolist() == [6, 6]
    run_cli("spam", "learn", "--ham", HAM, "--half-life", 500)
    assert load_model(model).half_life == 500


def test_a_maildir_holds_the_same_messages_as_the_mbox(model, tmp_path):
    box = mailbox.Maildir(tmp_path / "Maildir")
    for _, raw in read_messages(HAM):
        box.add(raw.partition(b"\n")[2].replace(b"\n", b"\r\n"))
    box.add_folder("Junk").add(OFFER.read_bytes())
    assert "skipped 5" in run_cli("spam", "learn", "--ham", tmp_path / "Maildir").stderr
    assert verdicts(tmp_path / "Maildir", code=1) == ["ham"] * 5
    assert verdicts(tmp_path / "Maildir" / ".Junk") == ["spam"]


def test_a_junk_folder_inside_the_good_mail_is_only_spam(tmp_path):
    (mail := tmp_path / "Mail").mkdir()
    (mail / "inbox").write_bytes(HAM.read_bytes())
    (mail / "junk").write_bytes(SPAM.read_bytes())
    (mail / "index").write_bytes(b"\x07\x03\x00\x00 binary")
    (mail / "blank").write_bytes(b"\n")
    result = run_cli(
        "spam", "learn", "--model", tmp_path / "m", "--ham", mail, "--spam", mail / "junk"
    )
    assert result.stderr.count("Left out") == 2
    assert load_model(tmp_path / "m").class_count_.tolist() == [5, 5]


def test_the_deleted_original_of_a_moved_message_is_not_learned(model, tmp_path):
    box, original = mailbox.Maildir(tmp_path / "Maildir"), mailbox.MaildirMessage(NOTE)
    original.set_subdir("cur")
    original.set_flags("ST")
    box.add(original)
    box.add_folder("Junk").add(NOTE)
    run_cli("spam", "learn", "--ham", tmp_path / "Maildir", "--spam", tmp_path / "Maildir/.Junk")
    assert load_model(model).class_count_.tolist() == [5, 6]


def test_a_message_with_both_labels_is_ham_in_any_order(model, tmp_path):
    (path := tmp_path / "note.eml").write_bytes(NOTE)
    for spam in (["--spam", path], ["--spam", SPAM, "--spam", path]):
        assert "1 message(s) given as both" in run_cli("spam", "learn", "--ham", path, *spam).stderr
        assert load_model(model).class_count_.tolist() == [6, 5]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="no broken pipes")
@pytest.mark.parametrize(("options", "code"), [([], 1), (["--pass-through"], 2)])
def test_a_closed_pipe_means_neither_spam_nor_delivered(model, options, code):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "ngraph", "spam", "check", *options]
    result = subprocess.run(command, input=NOTE, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (code, b"")


def test_good_mail_is_safe_before_any_is_learned(tmp_path):
    option = "--model", tmp_path / "model"
    run_cli("spam", "learn", *option, "--spam", SPAM)
    assert verdicts(HAM, SPAM, *option) == ["ham"] * 5 + ["spam"] * 5


def test_broken_mail_is_passed_through_and_learned(model):
    for raw in BROKEN:
        marked = run_cli("spam", "check", "--pass-through", input=raw).stdout_bytes
        start = marked.index(b"X-Ngraph-Spam: ")
        stop = marked.index(b"\n", start) + 1
        assert b", score=" in marked[start:stop]
        assert marked[:start] + marked[stop:] == raw.replace(b"X-Ngraph-Spam: no\n", b"")
    for raw in BROKEN[4:7]:
        assert "Learned 1 new" in run_cli("spam", "learn", "--spam", input=raw).stderr


def test_pass_through_marks_each_message_of_an_mbox(model):
    lines = run_cli("spam", "check", "-p", SPAM).stdout_bytes.splitlines(keepends=True)
    kept = [line for line in lines if not line.startswith(b"X-Ngraph-Spam: yes, score=")]
    assert (b"".join(kept), len(lines) - len(kept)) == (SPAM.read_bytes(), 5)


def test_a_damaged_model_stops_no_mail_and_is_not_overwritten(model):
    model.write_bytes(b"damaged")
    result = run_cli("spam", "check", "-p", input=NOTE)
    assert result.stdout_bytes == b"X-Ngraph-Spam: unchecked\n" + NOTE
    run_cli("spam", "learn", "--ham", input=NOTE, code=2)
    assert model.read_bytes() == b"damaged"


def test_a_failed_lesson_changes_nothing(model):
    before = model.read_bytes()
    run_cli("spam", "learn", "--spam", OFFER, "no-such-file", code=2)
    run_cli("spam", "learn", OFFER, code=2)
    run_cli("spam", "learn", "--spam", "--ham", input=NOTE, code=2)
    assert model.read_bytes() == before


def test_where_the_header_goes():
    assert add_verdict(b"A: b\r\n\r\nc\n", "no") == b"X-Ngraph-Spam: no\r\nA: b\r\n\r\nc\n"
    assert add_verdict(b"From a\nA: b\n", "x\nB: y") == b"From a\nX-Ngraph-Spam: x B: y\nA: b\n"


@given(st.lists(st.sampled_from([b"From a 1:00 2026\n", b"From me\n", b"A: b\n", b"\n", b"\xff"])))
def test_splitting_loses_no_byte(lines):
    assert b"".join(split_messages(lines)) == b"".join(lines)


def test_a_line_of_prose_does_not_start_a_message():
    raw = b"From ann Mon Mar  2 09:15:00 2026\nA: b\n\nFrom here it is a mile.\nOr two.\n"
    assert list(split_messages((raw * 2).splitlines(keepends=True))) == [raw, raw]
    for start in (b"\n", b"\xef\xbb\xbf"):
        assert list(split_messages((start + raw * 2).splitlines(True))) == [start + raw, raw]


def test_long_headers_leave_room_for_the_sender_and_the_body():
    padding = b"".join(b"X-%d: %s\nReceived: %s\n" % (i, b"x" * 400, b"y" * 400) for i in range(30))
    text = filter_text(padding + NOTE)
    assert text.startswith("From: Ann Lee")
    assert text.endswith("Shall we talk on Friday?")


def test_real_messages(tmp_path):
    ham, spam, option = shared_file("ham.eml"), shared_file("spam.eml"), ("--model", tmp_path / "m")
    run_cli("spam", "learn", *option, "--ham", ham, "--spam", spam)
    assert verdicts(ham, spam, *option) == ["ham", "spam"]


# Forks after the imports, so that the learners really overlap.
RACE = """
import os, sys
from pathlib import Path
from ngraph.spam.store import learn_messages

def learn(number):
    learn_messages(Path(sys.argv[1]), [(b"Subject: offer %d" % number, "spam")])

for number in range(4):
    if not os.fork():
        learn(number)
        os._exit(0)
for _ in range(4):
    os.wait()
os.fsync = lambda _: os.kill(os.getpid(), 9)  # with the lock held and the draft written
learn(4)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_concurrent_learners_lose_nothing_and_a_kill_damages_nothing(model):
    assert subprocess.run([sys.executable, "-c", RACE, model]).returncode == -signal.SIGKILL
    assert load_model(model).class_count_.tolist() == [5, 9]
    assert list(model.parent.glob("*.tmp"))
    run_cli("spam", "learn", "--ham", input=NOTE)
    assert load_model(model).class_count_.tolist() == [6, 9]
    assert not list(model.parent.glob("*.tmp"))
