#!/usr/bin/env python3
"""Set up a private environment in .venv, then run one task in it.

python3 run.py example              classify the example table
python3 run.py test [PYTEST ARGS]   run the tests
python3 run.py quick [PYTEST ARGS]  the same, without the slow ones
python3 run.py bounds               the kernels' tests, with bounds checks compiled in
python3 run.py lint                 ruff on everything, mypy on the source
python3 run.py docs                 write docs/api, and build the manual into build/docs
python3 run.py package              train and predict from an installed wheel and git URL
python3 run.py oldest               run the tests on the oldest Python and dependencies allowed
python3 run.py benchmark [NAMES]    accuracy, time and memory beside the peers
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

KERNEL_TESTS = [
    f"tests/{name}" for name in ("kernels", "extraction", "estimators", "search", "overlap")
]
# Each task's extra, and the modules that it runs.
TASKS = {
    "example": ("", [["ngraph", "crossval", "examples/requests.csv"]]),
    "test": ("test", [["pytest", "--numprocesses=2"]]),
    "quick": ("test", [["pytest", "--numprocesses=2", "-m", "not slow"]]),
    "bounds": ("test", [["pytest", "--numprocesses=2", "-m", "not slow", *KERNEL_TESTS]]),
    "docs": ("docs", [["docs.write_api"], ["sphinx", "-q", "-W", "docs", "build/docs"]]),
    "package": ("release", [["tests.installed", "package"]]),
    "oldest": ("release", [["tests.installed", "oldest"]]),
    "lint": ("lint", [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]]),
    "benchmark": ("benchmark", [["benchmarks"]]),
}


def run_module(*arguments: str) -> None:
    if code := subprocess.call([PYTHON, "-m", *arguments], cwd=ROOT):
        sys.exit(code)


def install(extra: str) -> None:
    """Install the project with an extra, unless that was done for this pyproject.toml."""
    version = "{}.{}".format(*sys.version_info)
    maker = ENVIRONMENT / f"made-by-python-{version}"
    # Another Python's environment is made anew, but only if this script made it.
    is_stale = any(ENVIRONMENT.glob("made-by-*")) and not (maker.exists() and PYTHON.exists())
    if is_stale or not any(PYTHON.parent.glob("pip*")):
        venv.create(ENVIRONMENT, clear=is_stale, with_pip=True, symlinks=os.name != "nt")
        maker.touch()
    stamp = ENVIRONMENT / f"installed-{extra or 'core'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    target = f".[{extra}]" if extra else "."
    run_module("pip", "install", "--quiet", "--disable-pip-version-check", "--editable", target)
    stamp.write_text(wanted)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("ngraph needs Python 3.11 or newer.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    extra, commands = TASKS[sys.argv[1]]
    install(extra)
    if "NGRAPH_DATA" in os.environ:  # tasks run in ROOT, wherever the user stands
        os.environ["NGRAPH_DATA"] = os.path.abspath(os.environ["NGRAPH_DATA"])
    if sys.argv[1] == "bounds":
        os.environ["NUMBA_BOUNDSCHECK"] = "1"
    if extra in ("", "test", "benchmark"):  # these run kernels; a full cache takes a second
        run_module("ngraph.kernels")
    for command in commands:
        run_module(*command, *sys.argv[2:])


if __name__ == "__main__":
    main()
