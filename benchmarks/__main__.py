"""Run the named benchmarks, or all of them, on the data in NGRAPH_DATA."""

import importlib
import os
import pkgutil
import platform
import sys
from importlib.metadata import version

import benchmarks


def main():
    modules = pkgutil.iter_modules(benchmarks.__path__)
    known = [each.name for each in modules if not (each.ispkg or each.name.startswith("_"))]
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"No benchmark {unknown.pop()!r}; choose from {', '.join(known)}.")
    if not os.path.isdir(os.environ.get("NGRAPH_DATA", "")):
        sys.exit("Set NGRAPH_DATA to the folder of data sets that docs/benchmarks.md describes.")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "scikit-learn"))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    print(libraries)
    for name in sys.argv[1:] or known:
        importlib.import_module(f"benchmarks.{name}").main()


if __name__ == "__main__":
    main()
