"""Random views of numeric series. Each turns a series into symbols, and those into a graph.

A view has three filters, whose taps lie a *dilation* apart. Whether each filter's response is
above its cut gives three bits, so each step is one of eight symbols. The view's graph counts the
edges between symbols a *distance* apart, and the vertices in each quarter of the series.
"""

from typing import NamedTuple, Self

import numpy as np

from ..exceptions import InputError
from ..kernels.series import (
    CHANNELS,
    DILATION,
    DISTANCE,
    IS_SLOPE,
    N_COUNTS,
    N_FIELDS,
    N_FILTERS,
    N_INPUTS,
    N_TAPS,
    WIDTH,
    count_graphs,
    sample_responses,
)
from ..utils.arrays import Array, bounded_slices, lengths_of, offsets_of
from ..utils.parallel import run_parallel

_SMOOTHED_SHARE = 2 / 3
_N_SAMPLES = 20  # responses, of which a filter's cut is one
_SCALE_STEPS = 1 << 14  # enough to tell a channel's centre and scale
_LARGEST = 1e9  # in a channel's scale; a running sum past it would lose the ordinary values
_TASK_VALUES = 1 << 13


class Views(NamedTuple):
    """Views, and the scale of the channels that they read. ``kernels.series`` has the layout."""

    centers: Array  # (channels,)
    scales: Array  # (channels,)
    layouts: Array  # (views, N_FIELDS)
    taps: Array  # (views, N_INPUTS, N_FILTERS, N_TAPS)
    cuts: Array  # (views, N_FILTERS)

    @classmethod
    def draw(cls, series: list[Array], n_views: int, dwin: int, rng: np.random.Generator) -> Self:
        """Draw views that suit these series, which have no gaps and of which some are not empty."""
        series = [each for each in series if len(each)]
        length, n_channels = float(np.median(lengths_of(series))), series[0].shape[1]
        layouts = _draw_layouts(n_views, length, n_channels, dwin, rng)
        uncut = cls(*_find_scales(series), layouts, _draw_taps(n_views, rng), np.empty(0))
        return uncut._replace(cuts=uncut._draw_cuts(series, rng))

    def take(self, kept: Array) -> Self:
        return self._replace(layouts=self.layouts[kept], taps=self.taps[kept], cuts=self.cuts[kept])

    def graphs(self, series: list[Array], n_jobs: int | None = None) -> Array:
        """Series x views x ``N_COUNTS``: the fourth root of each count over the series' length."""
        graphs = np.zeros((len(series), len(self.layouts), N_COUNTS), np.float32)

        def count(rows: slice) -> None:
            symbols = np.empty(max(map(len, series[rows])), np.uint8)
            counts, filled = np.empty(N_COUNTS, np.uint32), graphs[rows].ravel()
            count_graphs(*self._inputs(series[rows]), self.cuts.ravel(), symbols, counts, filled)

        tasks = bounded_slices(lengths_of(series) * len(self.centers), _TASK_VALUES)
        run_parallel(count, tasks, n_jobs, shares_memory=True)
        return graphs

    def check(self) -> None:
        """Views from a file must be whole, as the kernels check no bounds."""
        n_views, n_channels = np.size(self.cuts) // N_FILTERS, np.size(self.centers)
        each_view = (N_FIELDS,), (N_INPUTS, N_FILTERS, N_TAPS), (N_FILTERS,)
        shapes = [(n_channels,), (n_channels,), *((n_views, *shape) for shape in each_view)]
        if not (
            [getattr(array, "shape", None) for array in self] == shapes
            and self.layouts.dtype == np.int64
            and (self.layouts[:, [DILATION, WIDTH, DISTANCE]] >= 1).all()
            and np.isin(self.layouts[:, CHANNELS:], np.arange(-1, n_channels)).all()
        ):
            raise InputError("views_ does not fit the rest of its estimator")

    def _inputs(
        self, series: list[Array]
    ) -> tuple[Array, Array, Array, Array, Array, Array, Array]:
        """The arguments that both kernels begin with."""
        lengths = lengths_of(series)
        offsets = offsets_of((lengths + 1) * len(self.centers))
        sums = np.zeros(offsets[-1])
        with np.errstate(over="ignore"):
            for values, start, stop in zip(series, offsets, offsets[1:], strict=False):
                scaled = ((values - self.centers) / self.scales).clip(-_LARGEST, _LARGEST)
                scaled[np.isnan(scaled)] = 0  # a channel with no value stays at its centre
                scaled.T.cumsum(axis=1, out=sums[start:stop].reshape(len(self.centers), -1)[:, 1:])
        padded, responses = (np.empty(n * lengths.max(), np.float32) for n in (N_TAPS, N_FILTERS))
        return sums, offsets, lengths, self.layouts.ravel(), self.taps.ravel(), padded, responses

    def _draw_cuts(self, series: list[Array], rng: np.random.Generator) -> Array:
        """A random quantile of each filter's responses to one random series."""
        shape = len(self.layouts), N_FILTERS, _N_SAMPLES
        drawn, rows = np.unique(rng.integers(len(series), size=shape[0]), return_inverse=True)
        series = [series[row] for row in drawn]
        lengths = lengths_of(series)[rows, None, None]
        places = np.arange(N_FILTERS)[:, None] * lengths + rng.integers(lengths, size=shape)
        samples = np.empty(shape, np.float32)
        sample_responses(*self._inputs(series), rows, places.ravel(), samples.ravel())
        ranks = rng.integers(1, _N_SAMPLES - 1, (*shape[:2], 1))
        cuts = np.take_along_axis(np.sort(samples), ranks, axis=2)[..., 0]
        # Flat stretches all give the same response but for rounding, which must not set a bit.
        return cuts + 1e-4 * np.abs(samples).mean(axis=2)


def _find_scales(series: list[Array]) -> tuple[Array, Array]:
    """Each channel's median and its mean distance from that. A few wild values move neither."""
    stride = sum(map(len, series)) // _SCALE_STEPS + 1
    steps = np.concatenate([each[::stride] for each in series])
    steps[:, np.isnan(steps).all(axis=0)] = 0
    centers = np.nanmedian(steps, axis=0)
    distances = np.abs(steps - centers)
    limits = np.nanquantile(distances, 0.99, axis=0, method="lower")
    scales = np.nanmean(np.minimum(distances, np.where(limits > 0, limits, np.inf)), axis=0)
    return centers, np.where(scales > 0, scales, 1)


def _draw_layouts(
    n_views: int, length: float, n_channels: int, dwin: int, rng: np.random.Generator
) -> Array:
    """Filters and edges span from a few steps to half a series, evenly on a log scale."""
    layouts = np.empty((n_views, N_FIELDS), np.int64)
    half = max((length - 1) / 2, 1)
    dilations = np.floor(max(half / (N_TAPS - 1), 1) ** (rng.permutation(n_views) / n_views))
    layouts[:, DILATION] = dilations
    # A filter that skips steps is far less noisy if each tap averages the steps around it.
    layouts[:, WIDTH] = np.where(rng.random(n_views) < _SMOOTHED_SHARE, dilations, 1)
    layouts[:, IS_SLOPE] = np.arange(n_views) % 2
    reach = np.minimum(dwin, half / dilations)
    layouts[:, DISTANCE] = np.rint(dilations * reach ** rng.random(n_views))
    n_used = rng.integers(1, min(n_channels, N_INPUTS) + 1, (n_views, 1))
    channels = rng.integers(n_channels, size=(n_views, N_INPUTS))
    layouts[:, CHANNELS:] = np.where(np.arange(N_INPUTS) < n_used, channels, -1)
    return layouts


def _draw_taps(n_views: int, rng: np.random.Generator) -> Array:
    """Gaussian filters of 3, 5 or 9 taps. In half the views they sum to 0, and so ignore level."""
    n_used = rng.choice([3, 5, N_TAPS], (n_views, 1, 1, 1))
    is_used = np.abs(np.arange(N_TAPS) - N_TAPS // 2) <= n_used // 2
    taps = rng.normal(size=(n_views, N_INPUTS, N_FILTERS, N_TAPS)) * is_used
    is_centered = np.arange(n_views) % 4 >= 2  # as many with slopes as without
    taps[is_centered] -= (taps.sum(axis=3, keepdims=True) / n_used * is_used)[is_centered]
    return taps.astype(np.float32)
