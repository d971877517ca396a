"""Proximity graphs: n-gram graphs for neighbourhoods other than "the next few symbols".

Each neighbourhood only lists its pairs of n-grams; the extraction kernel counts them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..exceptions import InputError
from ..extraction.corpus import Block
from ..graphs import GraphSet
from ..params import MAX_WINDOW, GraphParams, check_choice, check_integer
from ..text.analyzers import add_padding, encode
from ..utils.arrays import Array, concatenated_ranges, offsets_of
from .pairs import Neighborhood, build_in_chunks, count_ranks, warn_of_empty
from .timestamps import Log, check_logs, span_length

MAX_PATCH = 8
MAX_PAIRS = 10**9  # of one log or grid


def event_graphs(
    logs: Iterable[Any],
    span: Any,
    *,
    lmin: int = 1,
    lmax: int | None = None,
    dwin: int | None = None,
    window: str = "nonsymmetric",
    pad: bool = False,
    n_jobs: int | None = None,
) -> GraphSet:
    """Build a graph per log of events, in which the window is a span of time.

    The options are those of :class:`~ngraph.EventGraphTransformer`.

    Examples
    --------
    >>> log = [(0, "login"), (5, "search"), (8, "buy"), (600, "logout")]
    >>> event_graphs([log], span=6)[0].edges()
    {(('login',), ('search',)): 1.0, (('search',), ('buy',)): 1.0}
    """
    reach = MAX_WINDOW if dwin is None else dwin
    label = f"span={span_length(span)!r}" + (", any number of events" if dwin is None else "")
    params = _params(label, window, lmin=lmin, lmax=lmax, dwin=reach, pad=pad)
    checked = check_logs(logs, span)
    for position, log in enumerate(checked):
        n_pairs = _count_following(log.times, log.span, dwin).sum()
        _check_pairs(int(n_pairs), f"log at position {position}", "span")
    sizes = [len(log.actions) for log in checked]
    extract = partial(_extract_logs, params=params, dwin=dwin)
    graphs = build_in_chunks(extract, checked, sizes, n_jobs)
    warn_of_empty(graphs, sizes, "logs", "Widen span, lower lmin or set pad=True.")
    return graphs


def grid_graphs(
    grids: Iterable[Any],
    *,
    patch: int = 2,
    dwin: int = 2,
    window: str = "nonsymmetric",
    n_jobs: int | None = None,
) -> GraphSet:
    """Build a graph per 2-D array of integer symbols: patches are the n-grams.

    A patch is spelled row by row, so its rank is ``patch ** 2``. The options are those of
    :class:`~ngraph.GridGraphTransformer`, which also turns measurements into symbols.

    Examples
    --------
    >>> grid_graphs([[[0, 0], [1, 1]]], patch=1, dwin=1)[0].edges()
    {((0,), (0,)): 1.0, ((0,), (1,)): 4.0, ((1,), (1,)): 1.0}
    """
    patch = check_integer("patch", patch, 1, MAX_PATCH)
    params = _params("grid", window, lmin=patch**2, dwin=dwin)
    checked = [np.asarray(grid) for grid in grids]
    for position, grid in enumerate(checked):
        if grid.ndim != 2 or grid.dtype.kind not in "biu":
            raise InputError(
                f"The grid at position {position} must be a 2-D array of integers, got shape "
                f"{grid.shape} and type {grid.dtype}. GridGraphTransformer takes measurements."
            )
        rows, columns = (min(2 * dwin + 1, side) for side in grid.shape)
        _check_pairs(grid.size * rows * columns // 2, f"grid at position {position}", "its size")
    sizes = [grid.size for grid in checked]
    extract = partial(_extract_grids, params=params, patch=patch)
    graphs = build_in_chunks(extract, checked, sizes, n_jobs)
    warn_of_empty(graphs, sizes, "grids", "An edge needs two patches; lower patch.")
    return graphs


def _params(label: str, window: str, **options: Any) -> GraphParams:
    check_choice("window", window, ("symmetric", "nonsymmetric"))
    params = GraphParams.check(analyzer="sequence", window=window, **options)
    return replace(params, neighborhood=label)


def _check_pairs(n_pairs: int, name: str, cause: str) -> None:
    if n_pairs > MAX_PAIRS:
        raise InputError(
            f"The {name} has about {n_pairs:,} pairs of neighbours, more than the limit of "
            f"{MAX_PAIRS:,}. Reduce {cause} or dwin."
        )


def _join(arrays: list[Array]) -> Array:
    return np.concatenate([np.zeros(0, np.int64), *arrays], dtype=np.int64)


def _count_following(times: Array, span: float, dwin: int | None) -> Array:
    """How many of the events after each one are its neighbours."""
    if times.dtype.kind == "i" and len(times):  # so that the sum below cannot overflow
        times = times - times[0]
        span = min(span, times[-1])
    elif len(times):  # 0.8 is within 0.1 of 0.7, though 0.7 + 0.1 < 0.8
        span += 2 * np.spacing(max(np.abs(times).max(), span))
    counts: Array = times.searchsorted(times + span, side="right") - np.arange(len(times)) - 1
    return counts if dwin is None else np.minimum(counts, dwin)


def _extract_logs(logs: list[Log], params: GraphParams, dwin: int | None) -> Block:
    # Boundary symbols happen at the moments of the first and the last event.
    margin = params.padding(params.lmax)
    pieces = [add_padding(log.actions, params) for log in logs]
    alphabet, symbols = encode(pieces, params)
    following = _join(
        [
            _count_following(np.pad(times, margin, "edge") if margin else times, span, dwin)
            for times, actions, span in logs
            if actions
        ]
    )
    lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
    rows = np.repeat(np.arange(len(logs)), lengths)
    pauses_before = offsets_of(following == 0)

    def at_rank(rank: int) -> Neighborhood:
        spare = margin - params.padding(rank)
        counts = np.maximum(lengths - 2 * spare - rank + 1, 0)
        starts = concatenated_ranges(offsets_of(lengths)[:-1] + spare, counts)
        starts = starts[pauses_before[starts + rank - 1] == pauses_before[starts]]
        order = np.arange(len(starts))
        n_neighbors = starts.searchsorted(starts + following[starts], side="right") - order - 1
        grams = symbols[starts[:, None] + np.arange(rank)]
        return Neighborhood(grams, rows[starts], [(order, order + 1, n_neighbors)])

    return count_ranks(map(at_rank, params.ranks), alphabet, len(logs), params)


def _extract_grids(grids: list[Array], params: GraphParams, patch: int) -> Block:
    alphabet, symbols = np.unique(_join([grid.reshape(-1) for grid in grids]), return_inverse=True)
    shapes = np.array([grid.shape for grid in grids], np.int64).reshape(-1, 2)
    # Patches are numbered in reading order, on a grid smaller by all but one row and column.
    heights, widths = np.maximum(shapes - patch + 1, 0).T
    rows = np.repeat(np.arange(len(grids)), heights * widths)
    order = np.arange(len(rows))
    height, width, stride = heights[rows], widths[rows], shapes[rows, 1]
    y, x = np.divmod(order - offsets_of(heights * widths)[rows], width)
    corners = offsets_of(shapes.prod(axis=1))[rows] + y * stride + x
    cells = symbols.astype(np.min_scalar_type(len(alphabet)))
    grams = np.stack([cells[corners + dy * stride + dx] for dy, dx in np.ndindex(patch, patch)], 1)

    def later_neighbors() -> Iterator[tuple[Array, Array, Array]]:
        """The rest of the patch's own line within the window, then each line below."""
        right = np.minimum(width - 1 - x, params.dwin)
        yield order, order + 1, right
        left = np.minimum(x, params.dwin)
        for dy in range(1, min(params.dwin + 1, int(heights.max(initial=0)))):
            yield order, order + dy * width - left, (left + 1 + right) * (y + dy < height)

    neighborhood = Neighborhood(grams, rows, later_neighbors())
    return count_ranks([neighborhood], tuple(alphabet.tolist()), len(grids), params)
