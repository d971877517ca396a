"""Imports run one way."""

import ast
import graphlib
import importlib
import inspect
import re
import subprocess
import sys

import pytest
from support import ROOT

import ngraph

# A part may import from the lines below it, and not from its own.
LAYERS = [
    "__main__",
    "cli",
    "cluster",
    "plot",
    "tuning streaming",
    "estimators",
    "spam semantics",
    "io",
    "classification clustering evaluation summarizing linking search stemma beyond_text",
    "explaining reconstruction rarity",
    "measures correlation",
    "matrix ops overlap",
    "graphs",
    "extraction",
    "vocab",
    "text sentences trees",
    "params",
    "utils",
    "kernels",
    "exceptions",
]
DEPTH = {part: depth for depth, line in enumerate(LAYERS) for part in line.split()}
AGAINST_THE_FLOW = {
    ("graphs", "ops"),  # `a | b` and its kin
    ("semantics", "estimators"),  # only to export PolarityClassifier
}


def imported_modules(path):
    """Every module of ours that a file imports, wherever in the file."""
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            if module != "ngraph":
                yield module
                continue
            for alias in node.names:  # a lazy top-level name
                value = getattr(ngraph, alias.name, None)
                yield getattr(value, "__module__", f"ngraph.{alias.name}")


IMPORTS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): {
        name for name in imported_modules(path) if re.match(r"ngraph\.(?!__version__)", name)
    }
    for path in (ROOT / "ngraph").rglob("*.py")
    if path != ROOT / "ngraph" / "__init__.py"
}


def test_no_import_runs_upwards():
    links = {(m.split(".")[1], t.split(".")[1]) for m, targets in IMPORTS.items() for t in targets}
    assert {(a, b) for a, b in links if a != b and DEPTH[b] <= DEPTH[a]} == AGAINST_THE_FLOW


def test_the_root_holds_only_the_listed_topics():
    assert {name.split(".")[1] for name in IMPORTS} == set(DEPTH)
    assert len(list((ROOT / "ngraph").glob("[a-z]*.py"))) <= 14


def test_no_cycle():
    graph = IMPORTS | {"ngraph.graphs": IMPORTS["ngraph.graphs"] - {"ngraph.ops"}}
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("ngraph.extraction.counting") < order.index("ngraph.graphs")


@pytest.mark.parametrize("package", ["ngraph", "ngraph.io", "ngraph.plot", "ngraph.semantics"])
def test_every_public_name_loads_and_is_documented(package):
    module = importlib.import_module(package)
    assert [name for name in module.__all__ if not getattr(module, name).__doc__] == []


def run_fresh(program):
    result = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, cwd=ROOT, check=False
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


@pytest.mark.slow
def test_subpackages_load_after_a_plain_import():
    program = """
import sys, ngraph
print("numpy" in sys.modules)
for function in ngraph.stemma.read_newick, ngraph.plot.draw_graph, ngraph.cluster.fit:
    print(function.__name__)
"""
    assert run_fresh(program) == ["False", "read_newick", "draw_graph", "fit"]


@pytest.mark.slow
def test_the_package_can_be_listed_without_the_extras():
    program = """
import inspect, sys
sys.modules.update(matplotlib=None, dask=None, distributed=None)
import ngraph
from ngraph import *
print(dict(inspect.getmembers(ngraph))["Linkage"] is Linkage)
print(type(load_model("tests/models/version-1/polarity.ngraph")).__name__)
for name in "plot", "cluster":
    try:
        getattr(ngraph, name)
    except exceptions.MissingExtraError:
        print(name)
"""
    assert run_fresh(program) == ["True", "PolarityClassifier", "plot", "cluster"]


@pytest.mark.slow
def test_the_classes_that_public_functions_return_are_exported():
    packages = [ngraph, ngraph.correlation, ngraph.io, ngraph.semantics, ngraph.stemma]
    exported = {name for package in packages for name in dir(package)}
    ours = re.findall(
        r"(?m)^class ([A-Z]\w+)",
        "\n".join(path.read_text("utf-8") for path in (ROOT / "ngraph").rglob("*.py")),
    )
    returned = set()
    for value in (getattr(ngraph, name) for name in ngraph.__all__):
        bases = [each for each in getattr(value, "__mro__", ()) if "ngraph" in each.__module__]
        methods = [item for each in bases for item in vars(each).items()] or [("function", value)]
        for name, method in methods:
            if not name.startswith("_") and inspect.isfunction(method):
                returned.update(re.findall(r"\w+", str(method.__annotations__.get("return"))))
    assert "Linkage" in returned
    assert returned.intersection(ours) - exported == set()
