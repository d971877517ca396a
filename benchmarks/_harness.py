"""Loading the data sets, measuring a piece of work, and writing Markdown tables."""

import gzip
import json
import multiprocessing
import os
import platform
import resource
import statistics
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from threadpoolctl import threadpool_limits

REPEATS = int(os.environ.get("NGRAPH_REPEATS", 3))
RESULTS = Path(__file__).resolve().parent.parent / "docs" / "results"
_printed = []
warnings.filterwarnings("ignore", message=".*too short for an edge")


def load_rows(name):
    path = Path(os.environ["NGRAPH_DATA"], f"{name}.jsonl.gz")
    if not path.exists():
        sys.exit(f"{path} is missing; docs/data-sets.md describes it.")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def load_split(name):
    """Training texts, training labels, test texts, test labels."""
    rows = load_rows(name)
    for number, row in enumerate(rows):  # for a set without a split of its own
        row.setdefault("split", "test" if number % 10 < 3 else "train")
    return [
        [row[field] for row in rows if row["split"] == split]
        for split in ("train", "test")
        for field in ("text", "label" if "label" in rows[0] else "labels")
    ]


def load_arrays(name):
    import numpy as np

    return [np.array(each, object) for each in load_split(name)]


@contextmanager
def one_thread():
    """Hold to one thread the loaded libraries, ``n_jobs=-1``, and every process that starts."""
    variables = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT"]
    with patch.dict(os.environ, dict.fromkeys(variables, "1")), threadpool_limits(1):
        yield


class Measured(NamedTuple):
    result: Any
    seconds: float
    peak_mb: float  # of the whole process, with its libraries and the data
    start_mb: float  # the peak before the work began


def _peak_mb():
    # On Linux ru_maxrss survives exec, so it would include the parent's peak.
    if sys.platform == "linux":
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def _run(prepare, arguments):
    work = prepare(*arguments)
    start_mb, start = _peak_mb(), time.perf_counter()
    result = work()
    measured = Measured(result, time.perf_counter() - start, _peak_mb(), start_mb)
    for worker in multiprocessing.active_children():  # joblib's would idle for five minutes
        worker.terminate()
    return measured


def measure(prepare, *arguments, repeats=REPEATS):
    """Time the function that ``prepare(*arguments)`` returns: the median of fresh processes."""
    runs = []
    for _ in range(repeats):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            runs.append(pool.submit(_run, prepare, arguments).result())
    results, *figures = zip(*runs, strict=True)
    return Measured(results[0], *map(statistics.median, figures))


def print_table(title, columns, rows):
    """Show each row as soon as it is measured, and keep it for ``write_results``."""
    head = f"\n## {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}"
    for line in chain([head], (f"| {' | '.join(map(str, row))} |" for row in rows)):
        print(line, flush=True)
        _printed.append(line)


def write_results(name):
    """Replace a benchmark's file by the tables printed since the last call, if there are any."""
    if not _printed:
        return
    libraries = ("scikit-ngraph", "numpy", "scipy", "scikit-learn", "numba")
    head = (
        f"# {name}\n\nWritten by `python -m benchmarks {name}`; do not edit. "
        "[Benchmarks](../benchmarks.md) has the method.\n\n"
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, "
        f"{', '.join(f'{each} {version(each)}' for each in libraries)}, NGRAPH_REPEATS={REPEATS}."
    )
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.md").write_text("\n".join([head, *_printed, ""]), "utf-8")
    _printed.clear()
