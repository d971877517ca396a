"""What several test files share: real data, random corpora, and comparison with the dicts."""

import gzip
import json
import os
import random
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
from click.testing import CliRunner
from hypothesis import strategies as st

from ngraph.cli import main

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("NGRAPH_DATA", ROOT.parent / "shared" / "data")).absolute()


def require(condition, what):
    """Skip without something optional, except in CI, where nothing may be skipped."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def shared_file(name):
    path = DATA.parent / "files" / name
    require(path.exists(), f"{name} in the folder 'files' beside NGRAPH_DATA")
    return path


@cache
def load_rows(name):
    path = DATA / f"{name}.jsonl.gz"
    require(path.exists(), f"{path.name} in NGRAPH_DATA")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def load_split(name):
    """Training texts, training labels, test texts, test labels."""
    return [
        [row[field] for row in load_rows(name) if row["split"] == split]
        for split in ("train", "test")
        for field in ("text", "label")
    ]


def reference_cases(*kinds):
    cases = json.loads((ROOT / "tests" / "reference-values.json").read_text("utf-8"))["cases"]
    return [pytest.param(case, id=case["id"]) for case in cases if case["kind"] in kinds]


def labelled_texts(n_texts=60, n_classes=3, seed=0):
    """Texts whose classes share some words and favour others."""
    rng = random.Random(seed)
    shared = ["the", "and", "with", "some", "other"]
    topics = [
        ["harbour", "ferry", "island", "storm", "anchor"],
        ["butter", "flour", "oven", "simmer", "garlic"],
        ["striker", "penalty", "league", "referee", "corner"],
    ]
    labels = [i % n_classes for i in range(n_texts)]
    texts = [
        " ".join(
            [
                *rng.choices(shared + 2 * topics[label] + rng.choice(topics), k=rng.randint(5, 14)),
                "".join(rng.choices("qxzjk", k=4)),
            ]
        )
        for label in labels
    ]
    return texts, [("sea", "food", "sport")[label] for label in labels]


def assert_same_graph(fast, expected):
    assert list(fast.params.ranks) == list(expected)
    for rank, arcs in expected.items():
        assert fast.edges(rank) == pytest.approx(arcs, abs=1e-9, rel=0)
        assert fast.size(rank) == len(arcs)


@contextmanager
def tiny_limits(size):
    """Shrink every block size, so that small inputs cross every kind of boundary."""
    limits = {
        "extraction.chunks.CHUNK_PAIRS": 3 * size,
        "extraction.counting._CHUNKS_AT_ONCE": 2,
        "extraction.chunks._ANALYZED_AT_ONCE": 2 * size,
        "kernels.ngrams._FIRST_ROOM": 2,
        "kernels.ngrams._HASHED_AT_ONCE": size,
        "utils.parallel._WORTH_THREADS": size,
        "classification.examples._BATCH_ENTRIES": 50 * size,
        "text.analyzers._WORTH_A_TABLE": size,
        "utils.arrays._FEW_KEYS": size // 4,
        "utils.sparse._BLOCK_ENTRIES": 5 * size,
        "utils.sparse._CACHED_ENTRIES": 5 * size,
        "overlap.all_pairs._BATCH_CELLS": 10 * size,
        "overlap.index.TILE_ROWS": 1 + size % 4,
    }
    with ExitStack() as stack:
        for name, value in limits.items():
            stack.enter_context(patch(f"ngraph.{name}", value))
        yield


sizes = st.integers(2, 40)
texts = st.one_of(
    st.text("ab ", max_size=40),
    st.text("abc e\u0301\u0387\x00\ud800न्त中😀.", max_size=40),
)


@st.composite
def graph_params(draw, analyzers=("char", "char", "word"), max_rank=3):
    lmin = draw(st.integers(1, max_rank))
    return {
        "lmin": lmin,
        "lmax": lmin + draw(st.integers(0, 2)),
        "dwin": draw(st.integers(1, 4)),
        "window": draw(st.sampled_from(["symmetric", "nonsymmetric", "gauss", "leading"])),
        "analyzer": draw(st.sampled_from(analyzers)),
        "pad": draw(st.booleans()),
    }


def run_cli(*arguments, input=None, code=0):
    """Run ``ngraph`` in this process. An expected error must be one line on stderr."""
    result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
    assert result.exit_code == code, result.output
    if code == 2:
        assert result.stderr.splitlines()[-1].startswith("Error: ")
    return result
