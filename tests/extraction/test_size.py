"""A job that cannot fit in memory is refused at once, with settings that would fit."""

import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np
import pytest

from ngraph import (
    CentroidGraphClassifier,
    CharWordGraphTransformer,
    GraphSet,
    NGramGraphTransformer,
    fit_stream,
    linear_pipeline,
)
from ngraph.exceptions import InputError
from ngraph.extraction.chunks import Corpus
from ngraph.extraction.size import GRAPHS, Size, estimate_size
from ngraph.params import GraphParams
from ngraph.utils.memory import room_for


def zipf_texts(count, n_words):
    rng = np.random.default_rng(0)
    letters = rng.choice(list("abcdefghijklmnop"), (5000, 6))
    words = np.array(list(map("".join, letters)))
    return list(map(" ".join, words[rng.zipf(1.3, (count, n_words)) % len(words)]))


TEXTS = zipf_texts(300, 40)


@contextmanager
def with_room(n_bytes):
    with ExitStack() as stack:
        for module in ("extraction.size", "classification.memory"):
            stack.enter_context(patch(f"ngraph.{module}.room_for", lambda *_, **__: n_bytes))
        yield


@pytest.mark.parametrize("params", [{}, {"lmax": 5}, {"dwin": 12}, {"analyzer": "word", "lmin": 1}])
def test_a_sample_tells_the_size(params):
    checked, matrix = GraphParams.check(**params), GraphSet.from_texts(TEXTS, **params).matrix
    with patch("ngraph.extraction.size._SAMPLE_PAIRS", 16_000 * checked.reach * len(checked.ranks)):
        entries, edges, _ = estimate_size(Corpus.read(TEXTS, checked))
    assert entries == pytest.approx(matrix.nnz, rel=0.1)
    assert edges == pytest.approx(matrix.shape[1], rel=0.3)


def test_each_setting_that_the_refusal_names_fits():
    wide = {"lmax": 6, "dwin": 8}
    with with_room(4e7):
        with pytest.raises(InputError, match=r"lmax=.*dwin=.*% of the text") as refusal:
            NGramGraphTransformer(**wide).fit(TEXTS)
        for name, value in re.findall(r"`(\w+)=(\d+)`", str(refusal.value)):
            assert NGramGraphTransformer(**wide | {name: int(value)}).fit_transform(TEXTS).nnz


@pytest.mark.parametrize("room", [1e6, 4e6, 2e7])
def test_the_advice_counts_the_words_too_and_that_edges_shrink_slower_than_text(room):
    wide = {"lmax": 6, "dwin": 8, "word_dwin": 20}
    with with_room(room), pytest.raises(InputError, match="GB of memory") as refusal:
        CharWordGraphTransformer(**wide).fit(TEXTS)
    advice = str(refusal.value)
    for option in advice.split(", or with "):
        changes = {name: int(value) for name, value in re.findall(r"`(\w+)=(\d+)`", option)}
        percents = list(map(int, re.findall(r"(\d+)% of the text", option)))
        if changes or percents:
            texts = TEXTS[: len(TEXTS) * min(percents, default=100) // 100]
            matrix = CharWordGraphTransformer(**wide | changes).fit_transform(texts)
            assert GRAPHS.of(Size(matrix.nnz, matrix.shape[1], 1)) < 0.6 * room, advice


def test_no_setting_is_promised_without_any_room():
    with with_room(0), pytest.raises(InputError, match="Not even a hundredth"):
        NGramGraphTransformer().fit(TEXTS)


def test_every_door_refuses():
    labels, graphs = np.arange(len(TEXTS)) % 2, GraphSet.from_texts(TEXTS)
    for work in (
        lambda: GraphSet.from_texts(iter(TEXTS)),
        lambda: linear_pipeline().fit(TEXTS, labels),
        lambda: CentroidGraphClassifier().fit(graphs, labels),
        lambda: CentroidGraphClassifier("evidence").fit(graphs, labels),
        lambda: fit_stream(zip(TEXTS, labels, strict=True)),
    ):
        with with_room(1e5), pytest.raises(InputError, match="GB of memory"):
            work()


def test_the_limit_can_be_set(monkeypatch):
    monkeypatch.setenv("NGRAPH_MEMORY_GB", "5000")
    assert 4.9e12 < room_for(1e13) < 5e12
    monkeypatch.setenv("NGRAPH_MEMORY_GB", "lots")
    with pytest.raises(InputError, match="must be a number"):
        room_for(1e13)


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("0::/user.slice/job/step", "user.slice/job/memory.max"),
        ("4:cpu,memory:/slurm/job", "memory/slurm/job/memory.limit_in_bytes"),
        ("0::/seen/from/the/host", "memory.max"),
    ],
)
def test_a_limit_on_the_own_control_group_is_heeded(line, file, tmp_path, monkeypatch):
    monkeypatch.setattr("ngraph.utils.memory._OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr("ngraph.utils.memory._GROUPS", tmp_path)
    (tmp_path / "own").write_text(f"7:pids:/other\n{line}\n")
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text("max\n")
    assert room_for(1e13) > 0
    (tmp_path / file).write_text("1000000\n")
    assert room_for(1e13) < 0


def test_a_stream_that_is_refused_names_a_width_that_fits():
    rows = list(zip(TEXTS, np.arange(len(TEXTS)) % 2, strict=True))
    with with_room(1.5e8):
        with pytest.raises(InputError, match="n_features=") as refusal:
            fit_stream(rows)
        width = int(re.search(r"n_features=(\d+)", str(refusal.value))[1])
        assert fit_stream(rows, linear_pipeline(n_features=width)).classes_.tolist() == [0, 1]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
def test_train_names_its_options_under_a_real_limit(tmp_path):
    import resource

    rows = (f"{text},{number % 2}\n" for number, text in enumerate(zipf_texts(3000, 300)))
    (tmp_path / "large.csv").write_text("text,label\n" + "".join(rows))
    result = subprocess.run(
        [
            sys.executable,
            "-m",
            "ngraph",
            "train",
            "large.csv",
            "-o",
            "model",
            "--lmax",
            "12",
            "--dwin",
            "20",
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)),
    )
    assert result.returncode == 2
    assert re.search(r"needs about .* GB .* fit with --(lmax|dwin) \d", result.stderr)
    assert not (tmp_path / "model").exists()
