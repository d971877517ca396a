"""Graphs of logs of timed events, in which the window is a span of time."""

from collections.abc import Iterable
from functools import partial
from typing import Literal

import numpy as np

from ..extraction.corpus import Block
from ..graphs import GraphSet
from ..params import MAX_WINDOW, GraphParams
from ..text.analyzers import add_padding, encode
from ..utils.arrays import Array, concatenated_ranges, lengths_of, offsets_of
from .pairs import Neighborhood, build_in_chunks, check_pair_count, count_ranks, pair_params
from .timestamps import Log, TimeSpan, check_logs, span_length


def event_graphs(
    logs: Iterable[object],
    span: TimeSpan,
    *,
    lmin: int = 1,
    lmax: int | None = None,
    dwin: int | None = None,
    window: Literal["symmetric", "nonsymmetric"] = "nonsymmetric",
    pad: bool = False,
    n_jobs: int | None = None,
) -> GraphSet:
    """Build a graph per log of events, in which the window is a span of time.

    Parameters
    ----------
    logs : iterable of logs
        A log is a sequence of (time, action) pairs, or a data frame of those two columns.
    span : float or timedelta
        The longest time between two neighbours. A number is in the unit of the times, or for
        dates in seconds.
    lmin, lmax, dwin, window, pad, n_jobs
        As in :class:`~ngraph.EventGraphTransformer`.

    Returns
    -------
    GraphSet

    Examples
    --------
    >>> log = [(0, "login"), (5, "search"), (8, "buy"), (600, "logout")]
    >>> event_graphs([log], span=6)[0].edges()
    {(('login',), ('search',)): 1.0, (('search',), ('buy',)): 1.0}
    """
    reach = MAX_WINDOW if dwin is None else dwin
    label = f"span={span_length(span)!r}" + (", any number of events" if dwin is None else "")
    params = pair_params(label, window, lmin=lmin, lmax=lmax, dwin=reach, pad=pad)
    checked = check_logs(logs, span)
    for position, log in enumerate(checked):
        n_pairs = _count_following(log.times, log.span, dwin).sum()
        check_pair_count(int(n_pairs), f"log at position {position}", "`span`")
    sizes = [len(log.actions) for log in checked]
    extract = partial(_extract_logs, params=params, dwin=dwin)
    remedy = "Widen `span`, lower `lmin` or set `pad=True`."
    return build_in_chunks(extract, checked, sizes, n_jobs, "logs", remedy)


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
    per_log = [
        _count_following(np.pad(times, margin, "edge") if margin else times, span, dwin)
        for times, actions, span in logs
        if actions
    ]
    following, lengths = np.concatenate([np.zeros(0, np.int64), *per_log]), lengths_of(pieces)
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
