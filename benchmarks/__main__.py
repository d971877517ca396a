"""Run the named benchmarks, or all, on the data in NGRAPH_DATA, and write docs/results."""

import importlib
import os
import pkgutil
import sys

import benchmarks

from ._harness import write_results


def main():
    modules = pkgutil.iter_modules(benchmarks.__path__)
    known = [each.name for each in modules if not (each.ispkg or each.name.startswith("_"))]
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"No benchmark {unknown.pop()!r}; choose from {', '.join(known)}.")
    if not os.path.isdir(os.environ.get("NGRAPH_DATA", "")):
        sys.exit("Set NGRAPH_DATA to the folder of data sets that docs/data-sets.md describes.")
    for name in sys.argv[1:] or known:
        importlib.import_module(f"benchmarks.{name}").main()
        write_results(name)


if __name__ == "__main__":
    main()
