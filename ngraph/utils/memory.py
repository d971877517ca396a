"""How much more memory this process may take."""

import math
import os
from contextlib import suppress
from pathlib import Path

from ..exceptions import InputError

LIMIT_VARIABLE = "NGRAPH_MEMORY_GB"
_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"
_BUFFERS = 2e8  # what the threads and their chunks take, whatever the size of a job
_ALWAYS_THERE = 1 << 28  # asking the system would take longer than a job this small


def room_for(needed: float) -> float:
    """The bytes that are left, or infinity if they are surely more than ``needed``.

    Other programs do not count, as they may be paged out: only a job that cannot fit is refused.
    """
    if needed < _ALWAYS_THERE:
        return math.inf
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    if (given := os.environ.get(LIMIT_VARIABLE)) is not None:
        try:
            return float(given) * 1e9 - used.rss - _BUFFERS
        except ValueError:
            raise InputError(f"{LIMIT_VARIABLE} must be a number, got {given!r}.") from None
    rooms = [psutil.virtual_memory().total - used.rss]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no such file, or "max"
            rooms.append(int(Path(path).read_text()) - used.rss)
    if hasattr(process, "rlimit"):
        for kind, taken in (psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.rss):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                rooms.append(limit - taken)
    return float(min(rooms)) - _BUFFERS


def lack_of_room(work: str, needed: float, room: float, remedy: str) -> InputError:
    return InputError(
        f"{work} needs about {needed / 1e9:.1f} GB of memory, and {max(room, 0) / 1e9:.1f} GB are "
        f"left. {remedy} To try anyway, set {LIMIT_VARIABLE} to a higher limit."
    )
