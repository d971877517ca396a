"""A command imports only what it needs, as importing is most of a short run's time."""

import shlex
import shutil
import subprocess
import sys

import pytest
from support import ROOT

pytestmark = pytest.mark.slow

SLOW_TO_IMPORT = {
    "chardet", "dask", "filelock", "joblib", "matplotlib", "narwhals", "networkx", "rustworkx",
    "scipy.spatial", "scipy.special", "scipy.stats", "sklearn", "tqdm", "wcwidth",
}  # fmt: skip
PROGRAM = """
import sys
from ngraph.cli import main
code = main(sys.argv[1:], standalone_mode=False)
print("\\n", code or 0, *sys.modules, file=sys.stderr)
"""


def slow_imports(command):
    return SLOW_TO_IMPORT & imports(command)


def imports(command):
    result = subprocess.run(
        [sys.executable, "-c", PROGRAM, *shlex.split(command)],
        input=(ROOT / "examples" / "offer.eml").read_bytes(),
        capture_output=True,
        cwd=ROOT,
        check=True,
    )
    code, *modules = result.stderr.decode().splitlines()[-1].split()
    assert code == "0", result.stderr
    assert b"unchecked" not in result.stdout
    return set(modules)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    path = tmp_path_factory.mktemp("filter") / "spam.ngraph"
    mail = "--ham examples/ham.mbox --spam examples/spam.mbox"
    slow_imports(f"spam learn --model '{path}' {mail}")
    return path


@pytest.mark.parametrize(
    ("command", "needed"),
    [("check", set()), ("check --pass-through", set()), ("learn --ham", {"filelock"})],
)
def test_one_message(command, needed, trained, tmp_path):
    model = shutil.copy(trained, tmp_path)
    assert slow_imports(f"spam {command} --model '{model}'") <= needed


@pytest.mark.parametrize(
    ("command", "needed"),
    [
        ("compare examples/harbour", set()),
        ("search examples/requests.csv parcel", {"wcwidth"}),
        ("summarize examples/harbour", set()),
        ("link examples/customers.csv", {"scipy.special"}),
        ("evaluate examples/summaries.jsonl --show systems", set()),
        ("stemma examples/manuscripts", {"networkx"}),
        ("related bank loan --thesaurus examples/thesaurus.csv", set()),
        ("related Mercury Venus --links examples/links.csv", set()),
    ],
)
def test_commands_without_a_model(command, needed):
    # These read files, whose encoding chardet tells, and joblib runs their threads.
    assert slow_imports(command) <= needed | {"chardet", "joblib"}


@pytest.mark.parametrize("options", ["", "--classifier centroid"])
def test_predicting_needs_no_scikit_learn(options, tmp_path):
    slow_imports(f"train examples/requests.csv {options} --output '{tmp_path}/model'")
    assert slow_imports(f"predict '{tmp_path}/model' examples/orchard.txt") <= {"chardet", "joblib"}


@pytest.mark.parametrize("command", ["--help", "train --help", "search --help"])
def test_help_imports_neither_numpy_nor_numba(command):
    assert not imports(command) & {"numpy", "numba"}
