"""Where logs of timed events enter: their times become numbers, in the unit of the span."""

from collections.abc import Hashable
from datetime import UTC, date, datetime, timedelta
from itertools import repeat
from numbers import Real
from operator import attrgetter, sub
from typing import Any, NamedTuple

import numpy as np

from ..exceptions import InputError
from ..utils.arrays import Array
from ..utils.checks import is_ordered_collection
from ..utils.roles import Role, find_two
from ..utils.tables import frame_columns, is_frame, is_missing

TimeSpan = float | np.number[Any] | timedelta | np.timedelta64

_COLUMNS = Role("time|timestamp|datetime|ts", "date"), Role("action", "event|activity")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECOND = np.timedelta64(1, "s")


class Log(NamedTuple):
    """Events in order of time; those of one moment stay in the order given."""

    times: Array
    actions: list[Any]
    span: float  # in the unit of `times`


def span_length(span: Any) -> float:
    """The span as a number: a duration in seconds."""
    length = span / _SECOND if isinstance(span, np.timedelta64) else span
    length = span.total_seconds() if isinstance(span, timedelta) else length
    if not isinstance(length, Real) or isinstance(length, bool) or not 0 <= float(length) < np.inf:
        raise InputError(f"`span` must be a number or a timedelta, not negative, got {span!r}.")
    return float(length)


def check_logs(logs: Any, span: Any) -> list[Log]:
    """Read each log, a sequence of (time, action) pairs or a table of those two columns."""
    if is_frame(logs) or not is_ordered_collection(logs):
        raise InputError(
            f"Expected a list of logs, got a {type(logs).__name__}. For one log, pass [log]."
        )
    length, is_duration = span_length(span), isinstance(span, timedelta | np.timedelta64)
    checked = []
    for position, log in enumerate(logs):
        try:
            checked.append(_read_log(log, length, is_duration))
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"The log at position {position} cannot be read: {error}.") from None
    return checked


def _read_log(log: Any, length: float, is_duration: bool) -> Log:
    if is_frame(log):
        columns = _times_and_actions(frame_columns(log))
    else:
        events: list[Any] = list(log) if is_ordered_collection(log) else [None]
        if not events:
            return Log(np.zeros(0), [], length)
        are_pairs = all(issubclass(k, tuple | list | np.ndarray) for k in set(map(type, events)))
        is_even = are_pairs and len(set(map(len, events))) == 1
        columns = list(map(list, zip(*events, strict=True))) if is_even else []
    if len(columns) != 2:
        raise InputError("each event must be a pair (time, action); for one log, pass [log]")
    stamps, actions = columns
    times = _as_array(stamps)
    if (is_gap := ~np.isfinite(times)).any():
        raise InputError(f"event {is_gap.argmax()} has no time; drop it")
    if times.dtype.kind in "mM":
        times, length = times.astype(np.int64), round(length * 1e6)
    elif is_duration and stamps:
        raise InputError("its times are plain numbers, so give `span` as a number in their unit")
    elif times.dtype.kind in "iu":  # as floats, nanoseconds since 1970 would lose digits
        times, length = times.astype(np.int64), int(length)
    order = np.argsort(times, kind="stable")
    return Log(times[order], list(map(actions.__getitem__, order.tolist())), length)


def _times_and_actions(columns: dict[Hashable, list[Any]]) -> list[list[Any]]:
    """By the columns' names or, of two, by which alone holds times."""
    cells = list(columns.values())
    try:
        return [cells[index] for index in find_two(list(columns), _COLUMNS, "the log")]
    except InputError:
        if len(cells) != 2 or _are_times(cells[0]) == _are_times(cells[1]):
            raise
    return cells if _are_times(cells[0]) else cells[::-1]


def _are_times(cells: list[Any]) -> bool:
    try:
        _as_array([cell for cell in cells[:100] if not is_missing(cell)])
    except InputError:
        return False
    return True


def _as_array(stamps: list[Any]) -> Array:
    """Numbers as they are; dates, ISO 8601 strings and durations in microseconds."""
    kinds = set(map(type, stamps))
    # A NaN among numbers is found later, without a loop.
    if not kinds <= {int, float} and any(map(is_missing, stamps)):
        raise InputError("an event has no time; drop it")

    def all_are(allowed: Any) -> bool:
        return all(issubclass(kind, allowed) for kind in kinds)

    if stamps and all_are(timedelta | np.timedelta64):
        return np.array(stamps, "m8[us]")
    if all_are(Real):
        return np.array(stamps, None if all_are(int | np.integer) else np.float64)
    if all_are(str):
        try:
            stamps = list(map(datetime.fromisoformat, stamps))
        except ValueError as error:
            raise InputError(f"{error}; the time comes first, as a number or a datetime") from None
    elif not all_are(date | np.datetime64):
        raise InputError("its times must be all numbers, all datetimes or all timedeltas")
    if isinstance(stamps[0], datetime) and set(map(attrgetter("tzinfo"), stamps)) != {None}:
        # Within one zone Python subtracts wall-clock times, which jump in spring and autumn.
        return np.array(list(map(sub, stamps, repeat(_EPOCH))), "m8[us]")
    return np.array(stamps, "M8[us]")
