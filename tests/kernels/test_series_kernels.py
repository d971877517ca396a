"""The graphs of filtered series, against their definition."""

import numpy as np
import pytest

from ngraph.beyond_text import views as module
from ngraph.beyond_text.views import Views


def plain_responses(values, views, view):
    """Filters x steps."""
    dilation, width, is_slope, _, *channels = views.layouts[view]
    n_steps, width = len(values), min(width, len(values))
    scaled = np.nan_to_num((values - views.centers) / views.scales)
    responses = np.zeros((3, n_steps))
    for channel, taps in zip(channels, views.taps[view], strict=True):
        if channel >= 0:
            means = np.convolve(scaled[:, channel], np.ones(width) / width, "valid")
            if is_slope:
                means = np.diff(means) if len(means) > 1 else np.zeros(1)
            read = np.arange(n_steps) + dilation * np.arange(-4, 5)[:, None] - width // 2
            responses += taps @ means[read.clip(0, len(means) - 1)]
    return responses


def plain_counts(symbols, distance):
    edges, vertices = np.zeros((8, 8)), np.zeros((4, 8))
    for t in range(len(symbols) - distance):
        edges[symbols[t], symbols[t + distance]] += 1
    for quarter in range(4):
        for symbol in symbols[quarter * len(symbols) // 4 : (quarter + 1) * len(symbols) // 4]:
            vertices[quarter, symbol] += 1
    return np.append(edges, vertices)


@pytest.mark.parametrize(("n_channels", "n_jobs"), [(1, None), (2, 2), (5, None)])
def test_graphs_are_as_defined(n_channels, n_jobs, monkeypatch):
    monkeypatch.setattr(module, "_TASK_VALUES", 50)
    rng = np.random.default_rng(n_channels)
    lengths = 150, 120, 131, 0, 1, 2, 3, 5, 9, 40  # most are shorter than the widest filters
    series = [rng.normal(7, 3, (n_steps, n_channels)) for n_steps in lengths]
    series[-1][:, 1:2] = np.nan
    views = Views.draw(series[:3], 24, 16, rng)
    assert views.layouts[:, :2].max(axis=0).min() > 4
    for values, graphs in zip(series, views.graphs(series, n_jobs), strict=True):
        if not len(values):
            assert not graphs.any()
            continue
        for view, graph in enumerate(graphs):
            bits = plain_responses(values, views, view) > views.cuts[view, :, None]
            counts = plain_counts([4, 2, 1] @ bits, views.layouts[view, 3])
            np.testing.assert_allclose(graph, (counts / len(values)) ** 0.25, rtol=1e-6)


def test_a_cut_lies_just_above_a_training_response():
    rng = np.random.default_rng(0)
    series = [rng.normal(size=(n_steps, 2)) for n_steps in (60, 0, 75)]
    views = Views.draw(series, 24, 16, rng)
    for view, cuts in enumerate(views.cuts):
        responses = np.hstack([plain_responses(each, views, view) for each in series[::2]])
        gaps = cuts[:, None] - responses
        assert ((gaps > 0) & (gaps < 1e-3)).any(axis=1).all()
        assert (gaps < 0).any(axis=1).all()
