"""``predict --line-buffered`` answers before its input ends."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import ROOT, run_cli

QUESTIONS = ["Where is my parcel?", "", "I cannot log in", "Ich wurde zweimal belästet"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("service") / "model"
    run_cli("train", ROOT / "examples" / "requests.csv", "-o", path)
    return path


@pytest.mark.slow
@pytest.mark.parametrize("format", ["lines", "jsonl"])
def test_each_line_is_answered_while_the_input_is_open(model, format):
    expected = run_cli("predict", model, "--format=jsonl", input="\n".join(QUESTIONS)).stdout
    command = ["predict", model, "--line-buffered", "--format=jsonl", f"--input-format={format}"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with (
        ThreadPoolExecutor(1) as reader,
        subprocess.Popen([sys.executable, "-m", "ngraph", *command], cwd=ROOT, **pipes) as service,
    ):
        try:
            for question, answer in zip(QUESTIONS, expected.splitlines(True), strict=True):
                line = question if format == "lines" else json.dumps({"id": 7, "text": question})
                print(line, file=service.stdin, flush=True)
                assert reader.submit(service.stdout.readline).result(timeout=120) == answer
        finally:
            service.stdin.close()
    assert service.returncode == 0


@pytest.mark.parametrize("size", [1, 7, 1 << 16])
@pytest.mark.parametrize("end", ["", "\r\n"])
def test_the_answers_do_not_depend_on_how_the_bytes_arrive(model, size, end, monkeypatch):
    monkeypatch.setattr("ngraph.io.reading.arriving._READ_BYTES", size)
    data = ("\ufeff" + "\r\n".join(QUESTIONS) + end).encode()
    whole = run_cli("predict", model, "--keep-columns", input=data).stdout
    assert (
        run_cli("predict", model, "--keep-columns", "--line-buffered", input=data).stdout == whole
    )
    assert run_cli("predict", model, "--line-buffered", input="").stdout == "label,score\n"


@pytest.mark.parametrize("bad", [b"\xff", b"[1]", b"{"])
def test_the_lines_before_a_bad_one_are_answered(model, bad):
    data = b'{"text": "Where is my parcel?"}\n' + bad + b"\n"
    result = run_cli(
        "predict", model, "--line-buffered", "--input-format=jsonl", input=data, code=2
    )
    assert result.stdout.splitlines()[1].startswith("delivery,")
    assert "line 2" in result.stderr


@pytest.mark.parametrize("option", ["--format=json", "--input-format=csv", "a.txt"])
def test_what_cannot_be_done_line_by_line_is_refused(model, option):
    assert (
        "line" in run_cli("predict", model, "--line-buffered", option, input="a\n", code=2).stderr
    )


def test_json_objects_are_recognised_as_in_a_file(model):
    data = "".join(json.dumps({"note": "log in", "text": x}) + "\n" for x in QUESTIONS)
    whole = run_cli("predict", model, "--keep-columns", input=data).stdout
    assert (
        run_cli("predict", model, "--keep-columns", "--line-buffered", input=data).stdout == whole
    )
    command = "predict", model, "--line-buffered", "--input-format=jsonl"
    assert "first object" in run_cli(*command, input="\n" + data, code=2).stderr
