"""Kernels compile once, wherever they are installed and however many processes start."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support import ROOT

from ngraph.kernels.ngrams import count_keys

# It prints its result, and which kernels it had to compile.
PROGRAM = """
import numpy as np
from numba.core import event
from ngraph.kernels.rows import weigh_rows
with event.install_recorder("numba:compile") as recorder:
    for dtype in {dtypes}:
        print(weigh_rows(np.array([0, 2]), np.array([3, 4], dtype), np.ones(2), 0)[0])
print(sum(e.is_start and "_weigh" in repr(e.data["dispatcher"]) for _, e in recorder.buffer))
"""


def start(environment, dtypes=("f4",), cwd=ROOT, stderr=subprocess.PIPE, program=PROGRAM):
    command = [sys.executable, "-c", program.format(dtypes=dtypes)]
    given = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    given |= {name: str(value) for name, value in environment.items()}
    return subprocess.Popen(
        command, env=given, cwd=cwd, stdout=subprocess.PIPE, stderr=stderr, text=True
    )


def finish(process):
    output, errors = process.communicate()
    assert (process.returncode, errors or "") == (0, "")
    return output.split()


def test_inputs_of_any_type_and_layout_are_converted():
    unaligned = np.frombuffer(b"\0" + np.array([1, 1], np.uint32).tobytes(), np.uint32, offset=1)
    for keys in np.array([1, 1]), np.array([1, 0, 1], np.int32)[::2], np.ones(2, ">u2"), unaligned:
        count_keys(keys, counts := np.zeros(2, np.int64))
        assert counts.tolist() == [0, 2]
    with pytest.raises(TypeError):  # a result that went into a copy would be lost
        count_keys(unaligned, np.zeros(2, np.int32))


@pytest.mark.slow
def test_processes_that_start_together_leave_a_right_cache(tmp_path):
    cache = {"NUMBA_CACHE_DIR": tmp_path}
    for process in [start(cache, [dtype]) for dtype in ("f4", "f8", "f4", "f8")]:
        assert finish(process)[0] == "5.0"
    assert finish(start(cache, ["f4", "f8"])) == ["5.0", "5.0", "0"]
    assert {path.name.partition(".")[0] for path in tmp_path.rglob("*.nbi")} == {"rows"}


@pytest.fixture
def nowhere_to_write(tmp_path):
    """Files stand where the folders of a cache would, which stops even the superuser."""
    shutil.copytree(ROOT / "ngraph", tmp_path / "ngraph", ignore=lambda *_: ["__pycache__"])
    (tmp_path / "ngraph" / "kernels" / "__pycache__").touch()
    (home := tmp_path / "home").touch()
    return dict.fromkeys(["HOME", "XDG_CACHE_HOME"], home) | {"PYTHONPATH": tmp_path}


def on_a_terminal(environment, cwd):
    pty = pytest.importorskip("pty")
    reader, writer = pty.openpty()
    output = finish(start(environment, ["f4", "f8"], cwd, writer))
    os.write(writer, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(reader, 4096)
    os.close(reader), os.close(writer)
    return output, shown[:-3].decode().strip()


@pytest.mark.slow
def test_without_a_cache_it_compiles_each_time_and_names_the_remedy(nowhere_to_write, tmp_path):
    output, shown = on_a_terminal(nowhere_to_write, tmp_path)
    assert output == ["5.0", "5.0", "2"]
    assert shown.count("NUMBA_CACHE_DIR") == 1


@pytest.mark.slow
def test_a_terminal_is_told_once_and_only_while_compiling(tmp_path):
    first, second = (on_a_terminal({"NUMBA_CACHE_DIR": tmp_path}, ROOT)[1] for _ in range(2))
    assert (first.count("compiling"), second) == (1, "")


@pytest.mark.slow
def test_bounds_checks_reach_vectors_and_have_a_cache_of_their_own(tmp_path):
    program = """
import numpy as np
from ngraph.kernels.margin import score_batch
table, row = np.zeros(16, np.float32), np.zeros(40, np.float32)
try:
    score_batch(np.arange(2), np.array([1]), row, table[:15], 8, row, row.copy())
except IndexError:
    print("checked")
"""
    cache = {"NUMBA_CACHE_DIR": tmp_path}
    assert finish(start(cache, program=program)) == []
    assert finish(start(cache | {"NUMBA_BOUNDSCHECK": 1}, program=program)) == ["checked"]


@pytest.mark.slow
def test_a_change_in_any_kernel_file_is_compiled(tmp_path):
    shutil.copytree(ROOT / "ngraph", tmp_path / "ngraph", ignore=lambda *_: ["__pycache__"])
    compiled = []
    for change in "", "", "# changed\n":
        with (tmp_path / "ngraph" / "kernels" / "machine.py").open("a") as file:
            file.write(change)
        compiled.append(finish(start({"PYTHONPATH": tmp_path}, cwd=tmp_path))[1])
    assert compiled == ["1", "0", "1"]


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_mends_itself(tmp_path, pattern):
    cache = {"NUMBA_CACHE_DIR": tmp_path}
    finish(start(cache))
    for path in tmp_path.rglob(pattern):
        path.write_bytes(path.read_bytes()[:40])
    assert [finish(start(cache)) for _ in range(2)] == [["5.0", "1"], ["5.0", "0"]]
