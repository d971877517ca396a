"""Graphs of timed events and of grids, held equal to loops over all pairs."""

from collections import Counter
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from itertools import combinations, pairwise
from unittest.mock import patch
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.ndimage import zoom
from sklearn.datasets import load_digits
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC
from support import assert_same_graph

import ngraph
from ngraph import (
    CentroidGraphClassifier,
    EventGraphTransformer,
    GraphKernel,
    GraphSet,
    GridGraphTransformer,
    event_graphs,
    grid_graphs,
)
from ngraph.exceptions import ShortTextWarning
from ngraph.text.analyzers import BOUNDARY

windows = st.sampled_from(["symmetric", "nonsymmetric"])
logs = st.lists(st.tuples(st.integers(-5, 20), st.sampled_from(["a", "b", 3])), max_size=12)


@contextmanager
def small_chunks(size):
    with patch.multiple(
        "ngraph.beyond_text.pairs", CHUNK_SYMBOLS=size, CHUNK_ROWS=3, BATCH_PAIRS=size
    ):
        yield


def arcs(pairs, window):
    return Counter(pairs + [pair[::-1] for pair in pairs if window == "symmetric"])


def plain_event_arcs(log, span, rank, dwin, window, pad):
    events = sorted(log, key=lambda event: event[0])
    if pad and events:
        width = max(1, rank - 1)
        events = [(events[0][0], BOUNDARY)] * width + events + [(events[-1][0], BOUNDARY)] * width
    grams = []
    for start in range(len(events) - rank + 1):
        times, actions = zip(*events[start : start + rank], strict=True)
        if all(later - earlier <= span for earlier, later in pairwise(times)):
            grams.append((start, times[0], actions))
    pairs = [
        (first, second)
        for (i, earlier, first), (j, later, second) in combinations(grams, 2)
        if later - earlier <= span and (dwin is None or j - i <= dwin)
    ]
    return arcs(pairs, window)


@given(
    st.lists(logs, max_size=5),
    st.sampled_from([0, 1, 2.5, 6, 100]),
    st.integers(1, 2),
    st.none() | st.integers(1, 3),
    windows,
    st.booleans(),
    st.integers(2, 40),
)
def test_event_graphs_equal_the_plain_version(batch, span, lmin, dwin, window, pad, size):
    with small_chunks(size):
        graphs = event_graphs(batch, span, lmin=lmin, lmax=3, dwin=dwin, window=window, pad=pad)
    for graph, log in zip(graphs, batch, strict=True):
        ranks = range(lmin, 4)
        assert_same_graph(
            graph, {r: plain_event_arcs(log, span, r, dwin, window, pad) for r in ranks}
        )


@given(
    st.lists(
        arrays(int, array_shapes(min_dims=2, max_dims=2, min_side=0), elements=st.integers(-1, 1)),
        max_size=4,
    ),
    st.integers(1, 3),
    st.integers(1, 3),
    windows,
    st.integers(2, 60),
)
def test_grid_graphs_equal_the_plain_version(grids, side, dwin, window, size):
    with small_chunks(size):
        graphs = grid_graphs(grids, patch=side, dwin=dwin, window=window)
    for graph, grid in zip(graphs, grids, strict=True):
        patches = [
            (y, x, tuple(grid[y : y + side, x : x + side].ravel().tolist()))
            for y in range(grid.shape[0] - side + 1)
            for x in range(grid.shape[1] - side + 1)
        ]
        pairs = [
            (first, second)
            for (y, x, first), (v, u, second) in combinations(patches, 2)
            if max(abs(y - v), abs(x - u)) <= dwin
        ]
        assert_same_graph(graph, {side**2: arcs(pairs, window)})


START = datetime(2030, 5, 1, 9)
SECONDS = [0, 60, 121]
MOMENTS = [START + timedelta(seconds=each) for each in SECONDS]


@pytest.mark.parametrize(
    ("times", "span"),
    [
        (SECONDS, 60),
        ([0.7, 0.8, 0.91], 0.1),
        ([2**62, 2**62 + 60, 2**62 + 121], 60),
        (MOMENTS, 60),
        (MOMENTS, timedelta(minutes=1)),
        (np.array(MOMENTS, "M8[ns]"), np.timedelta64(1, "m")),
        (np.array(SECONDS, "m8[s]"), 60),
        ([each.replace(tzinfo=UTC) for each in MOMENTS], 60),
        ([each.isoformat() for each in MOMENTS], 60),
        (pd.to_datetime(MOMENTS).tz_localize("Asia/Tokyo"), pd.Timedelta("1min")),
        ([date(2030, 5, day) for day in (1, 2, 4)], timedelta(days=1)),
    ],
)
def test_every_kind_of_time_gives_the_same_graph(times, span):
    pairs = list(zip(times, "abc", strict=True))
    for log in (pairs, pairs[::-1], pd.DataFrame({"when": times, "what": list("abc")})):
        assert event_graphs([log], span)[0].edges() == {(("a",), ("b",)): 1}


def test_a_change_of_the_clocks_is_no_pause():
    zone = ZoneInfo("Europe/Athens")
    log = [(datetime(2030, 3, 31, *time, tzinfo=zone), "a") for time in [(2, 59), (4, 0)]]
    assert event_graphs([log], 60)[0].size() == 1


def test_a_burst_is_counted_whole():
    assert event_graphs([[(0, "a")] * 1000], 1)[0].edges() == {(("a",), ("a",)): 499_500}


@pytest.mark.parametrize(
    ("batch", "span", "message"),
    [
        ([(0, "a"), (1, "b")], 1, r"pass \[log\]"),
        ([[], [(0, "a", "b")]], 1, "position 1 .* pair"),
        ([[("login", 0)]], 1, "time comes first"),
        ([[(0, "a"), (float("nan"), "b")]], 1, "no time"),
        ([[(START, "a"), (pd.NaT, "b")]], 1, "no time"),
        ([[(START, "a"), (3, "b")]], 1, "all numbers"),
        ([[(START, "a"), (START.replace(tzinfo=UTC), "b")]], 1, "naive"),
        ([[(0, "a")]], timedelta(1), "`span` as a number"),
        ([[(0, "a")]], -1, "`span` must be"),
        ([[(0, ["a"])]], 1, "hashable"),
        ([[(0, "a")] * 50_000], 1, "limit of 1,000,000,000"),
    ],
)
def test_bad_logs(batch, span, message):
    with pytest.raises(ValueError, match=message):
        event_graphs(batch, span)


def test_a_span_that_links_nothing_warns():
    with pytest.warns(ShortTextWarning, match="Widen `span`"):
        event_graphs([[(0, "a"), (5000, "b")]], 5)


def test_neighbourhoods_do_not_mix():
    log = [[(0, 0), (1, 1)]]
    sequence = GraphSet.from_texts(
        [[0, 1]], lmin=1, dwin=2, analyzer="sequence", window="symmetric"
    )
    for a, b in [
        (event_graphs(log, 1), event_graphs(log, 2)),
        (grid_graphs([[[0, 1]]], patch=1, window="symmetric"), sequence),
    ]:
        with pytest.raises(ValueError, match="neighborhood"):
            ngraph.similarity(a, b)


def test_only_timing_tells_these_logs_apart(tmp_path):
    early, late = ([(0, "a"), (time, "b"), (100, "c")] for time in (5, 95))
    model = make_pipeline(EventGraphTransformer(timedelta(seconds=10), pad=True), LinearSVC())
    batch = [[(START + timedelta(seconds=t), action) for t, action in log] for log in (early, late)]
    ngraph.save_model(model.fit(batch, ["early", "late"]), tmp_path / "model")
    assert ngraph.load_model(tmp_path / "model").predict(batch).tolist() == ["early", "late"]


def test_unseen_edges_count_in_similarities():
    seen, new = [(0, "a"), (1, "b")], [(0, "a"), (1, "b"), (2, "c")]
    model = make_pipeline(EventGraphTransformer(5), GraphKernel()).fit([seen])
    assert model.transform([new]).tolist() == [[1 / 3]]


def textures(seed, channels=()):
    rng = np.random.default_rng(seed)
    stripes = [np.tile([0.0, 1.0], (rng.integers(8, 14), rng.integers(4, 7))) for _ in range(8)]
    grids = [each.T if i % 2 else each for i, each in enumerate(stripes)]
    grids = [each[..., None] * np.ones(channels) if channels else each for each in grids]
    return [each + rng.normal(0, 0.1, each.shape) for each in grids], [0, 1] * 4


@pytest.mark.parametrize("channels", [(), (3,)])
def test_textures_of_any_size_and_the_model_file(channels, tmp_path):
    model = make_pipeline(
        GridGraphTransformer(n_levels=2, n_segments=(1, 1)), CentroidGraphClassifier()
    )
    ngraph.save_model(model.fit(*textures(0, channels)), tmp_path / "model")
    assert ngraph.load_model(tmp_path / "model").score(*textures(1, channels)) == 1


def test_grid_symbols():
    transformer = GridGraphTransformer(1, 1, n_levels=2, n_segments=(1, 2), shape=(1, 4))
    assert transformer.fit([[5, 9, 5, np.nan]]).vocabulary_.edges() == [
        ((0,), (1,)),
        ((1,), (2,)),
        ((2,), (-1,)),
    ]


@pytest.mark.parametrize(
    ("grids", "options", "message"),
    [
        (np.ones((3, 64)), {}, "set `shape`"),
        (np.ones((3, 64)), {"shape": (7, 7)}, "do not fit"),
        (np.ones((2, 3, 8, 8)), {}, "channels"),
        ([np.ones((4, 4)), np.ones((4, 4, 3))], {}, "position 1 has 3 channel"),
        ([[[1, np.inf]]], {}, "infinite"),
        ([np.ones((9, 9))], {"patch": 9}, "`patch` must be"),
        ([np.ones((9, 9))], {"window": "gauss"}, "`window` must be"),
        ([np.ones((500, 500))], {"dwin": 200}, "limit"),
        ([], {}, "Cannot fit"),
    ],
)
def test_bad_grids(grids, options, message):
    with pytest.raises(ValueError, match=message):
        GridGraphTransformer(**options).fit(grids)


def test_digits():
    data = load_digits()
    images, y = zoom(data.images, (1, 2, 2), order=1), data.target
    model = make_pipeline(
        GridGraphTransformer(2, 3, n_segments=2), GraphKernel(), SVC(kernel="precomputed", C=10)
    )
    assert model.fit(images[:898], y[:898]).score(images[898:], y[898:]) > 0.95
