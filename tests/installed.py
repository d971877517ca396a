"""Checks that need an environment of their own: ``python3 run.py package`` and ``oldest``."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON = "3.11"


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


def environment(folder, python=sys.executable):
    uv("venv", "--python", python, folder / "env")
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    return scripts, ["pip", "install", "--python", folder / "env"]


def package(folder):
    """With only the declared dependencies, and outside the checkout."""
    scripts, install = environment(folder)
    uv("build", "--wheel", "--out-dir", folder, ROOT)

    def ngraph(*arguments, text=""):
        command = [scripts / "ngraph", *arguments]
        return subprocess.check_output(command, input=text, text=True, cwd=folder)

    for source in (next(folder.glob("*.whl")), f"git+{ROOT.as_uri()}"):
        uv(*install, "--reinstall-package", "scikit-ngraph", source)
        ngraph("--help")
        ngraph("train", ROOT / "examples" / "requests.csv", "--output", "model")
        predicted = ngraph("predict", "model", text="Where is my parcel?\n")
        if not predicted.startswith("label,score\ndelivery,"):
            sys.exit(f"Installed from {source}, ngraph predicted {predicted!r}.")
    print("The wheel and the git URL both train and predict.")


def oldest(folder):
    scripts, install = environment(folder, OLDEST_PYTHON)
    project = ROOT / "pyproject.toml"
    uv(*install, "--resolution=lowest-direct", "--requirements", project, "--extra=test")
    uv(*install, "--no-deps", "--editable", ROOT)
    sys.exit(subprocess.call([scripts / "pytest", "--numprocesses=2", *sys.argv[2:]], cwd=ROOT))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"package": package, "oldest": oldest}[sys.argv[1]](Path(scratch))
