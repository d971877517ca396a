"""Filtering numeric series into symbols, and counting those as small dense graphs.

``sums`` holds series after series, from ``offsets``, and in each the running sums of channel after
channel, from 0. So a series of n steps takes n + 1 places a channel.

A view is ``N_FIELDS`` integers in ``layouts``, and ``N_INPUTS`` x ``N_FILTERS`` x ``N_TAPS``
numbers in ``taps``. Its dilation, width and distance are at least 1, and its channels exist.

For a longest series of n steps, ``padded`` has room for ``N_TAPS * n`` numbers, ``responses`` for
``N_FILTERS * n`` and ``symbols`` for n.
"""

from typing import Annotated

import numpy as np

from .compiling import Array, Doubles, Indices, Offsets, Singles, Writable, inlined, kernel

Bytes = Annotated[Array, np.uint8]

N_INPUTS, N_FILTERS, N_TAPS = 3, 3, 9
N_SYMBOLS = 2**N_FILTERS
N_EDGES = N_SYMBOLS**2
N_SEGMENTS = 4
N_COUNTS = N_EDGES + N_SEGMENTS * N_SYMBOLS  # of one view: its edges, then each segment's vertices

# The fields of a layout. `N_INPUTS` channels follow from `CHANNELS`; a negative one is unused.
DILATION, WIDTH, IS_SLOPE, DISTANCE, CHANNELS = range(5)
N_FIELDS = CHANNELS + N_INPUTS


@inlined
def _smooth(sums: Array, width: int, is_slope: bool, margin: int, padded: Array) -> None:
    """A channel's moving mean or its slope, with the ends repeated for ``margin`` further steps."""
    n_steps = len(sums) - 1
    n_means, start = n_steps - width + 1, margin + width // 2
    inner, later, share = padded[start:], sums[width:], 1 / width
    if is_slope:
        n_means = max(n_means - 1, 1)
        inner[0] = 0
        for t in range(n_steps - width):
            inner[t] = (later[t + 1] - later[t] - (sums[t + 1] - sums[t])) * share
    else:
        for t in range(n_means):
            inner[t] = (later[t] - sums[t]) * share
    padded[:start] = inner[0]
    padded[start + n_means : n_steps + 2 * margin] = inner[n_means - 1]


@inlined
def _convolve(padded: Array, dilation: int, taps: Array, response: Array) -> None:
    # Taps in a tuple stay in registers, which lets the compiler take several steps at once.
    held = taps[0], taps[1], taps[2], taps[3], taps[4], taps[5], taps[6], taps[7], taps[8]
    for t in range(len(response)):
        total = response[t]
        for k in range(N_TAPS):
            total += held[k] * padded[np.uint64(t + k * dilation)]
        response[t] = total


@inlined
def _respond(
    sums: Array, n_steps: int, layout: Array, taps: Array, padded: Array, responses: Array
) -> None:
    """The responses of one view's filters to one series, filter after filter."""
    dilation = min(layout[DILATION], n_steps)  # any further, the taps meet the same two ends
    width, margin = min(layout[WIDTH], n_steps), N_TAPS // 2 * dilation
    responses[: N_FILTERS * n_steps] = 0
    for i in range(N_INPUTS):
        start = layout[CHANNELS + i] * (n_steps + 1)
        if start < 0:
            continue
        _smooth(sums[start : start + n_steps + 1], width, layout[IS_SLOPE] != 0, margin, padded)
        for f in range(N_FILTERS):
            response = responses[f * n_steps : (f + 1) * n_steps]
            _convolve(padded, dilation, taps[(i * N_FILTERS + f) * N_TAPS :], response)


@inlined
def _count(symbols: Array, distance: int, counts: Array) -> None:
    counts[:] = 0
    later = symbols[min(distance, len(symbols)) :]
    for t in range(len(later)):
        counts[np.uint64(symbols[t] * N_SYMBOLS + later[t])] += 1
    for segment in range(N_SEGMENTS):
        start, stop = segment * len(symbols), (segment + 1) * len(symbols)
        part = symbols[start // N_SEGMENTS : stop // N_SEGMENTS]
        for t in range(len(part)):
            counts[np.uint64(N_EDGES + segment * N_SYMBOLS + part[t])] += 1


@kernel
def sample_responses(
    sums: Doubles,
    offsets: Offsets,
    lengths: Offsets,
    layouts: Offsets,
    taps: Singles,
    padded: Writable[Singles],
    responses: Writable[Singles],
    rows: Offsets,
    places: Offsets,
    samples: Writable[Singles],
) -> None:
    """Apply view v to the series ``rows[v]``, which is not empty, and keep some responses.

    ``places`` and ``samples`` hold equally many for each view. A place is ``filter * n + step``.
    """
    n_samples = len(places) // len(rows)
    for view, row in enumerate(rows):
        layout, own_taps = layouts[view * N_FIELDS :], taps[view * N_INPUTS * N_FILTERS * N_TAPS :]
        _respond(sums[offsets[row] :], lengths[row], layout, own_taps, padded, responses)
        for i in range(view * n_samples, (view + 1) * n_samples):
            samples[i] = responses[places[i]]


@kernel
def count_graphs(
    sums: Doubles,
    offsets: Offsets,
    lengths: Offsets,
    layouts: Offsets,
    taps: Singles,
    padded: Writable[Singles],
    responses: Writable[Singles],
    cuts: Singles,
    symbols: Writable[Bytes],
    counts: Writable[Indices],
    graphs: Writable[Singles],
) -> None:
    """Fill ``graphs``, series x views x ``N_COUNTS``, with the fourth root of the counts a step.

    ``cuts`` is views x ``N_FILTERS``, and ``counts`` has room for ``N_COUNTS``. The part of an
    empty series is left as it is.
    """
    n_views = len(layouts) // N_FIELDS
    for row, n_steps in enumerate(lengths):
        if n_steps == 0:
            continue
        series, share = sums[offsets[row] :], np.float32(1 / n_steps)
        for view in range(n_views):
            layout, own_taps = (
                layouts[view * N_FIELDS :],
                taps[view * N_INPUTS * N_FILTERS * N_TAPS :],
            )
            _respond(series, n_steps, layout, own_taps, padded, responses)
            symbols[:n_steps] = 0
            for f in range(N_FILTERS):
                response, cut = responses[f * n_steps :], cuts[view * N_FILTERS + f]
                for t in range(n_steps):
                    symbols[t] = 2 * symbols[t] + (response[t] > cut)
            _count(symbols[:n_steps], layout[DISTANCE], counts)
            graph = graphs[(row * n_views + view) * N_COUNTS :]
            for i in range(N_COUNTS):
                graph[i] = np.sqrt(np.sqrt(np.float32(counts[i]) * share))
