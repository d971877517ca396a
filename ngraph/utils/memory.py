"""How much more memory this process may take."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..exceptions import InputError
from .parallel import count_threads

LIMIT_VARIABLE = "NGRAPH_MEMORY_GB"
_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_BUFFERS = 2.5e8  # what the compiled loops and their chunks take, whatever the size of a job
_RESERVED_BY_THREAD = 8e7  # of the address space, for its stack and its heap
_ALWAYS_THERE = 1 << 26  # asking the system would take longer than a job this small


def room_for(needed: float, n_jobs: int | None = 1, has_begun: bool = False) -> float:
    """The bytes that are left, or infinity if they are surely more than ``needed``.

    Other programs do not count, as they may be paged out: only a job that cannot fit is refused.
    A job that ``has_begun`` already holds its threads and most of its buffers.
    """
    if needed < _ALWAYS_THERE:
        return math.inf
    import psutil

    buffers, n_jobs = (_BUFFERS / 5, 1) if has_begun else (_BUFFERS, n_jobs)
    process = psutil.Process()
    used = process.memory_info()
    if (given := os.environ.get(LIMIT_VARIABLE)) is not None:
        try:
            return float(given) * 1e9 - used.rss - buffers
        except ValueError:
            raise InputError(f"{LIMIT_VARIABLE} must be a number, got {given!r}.") from None
    rooms: list[float] = [psutil.virtual_memory().total - used.rss]
    for path in _limit_files():
        with suppress(OSError, ValueError):  # no such file, or "max"
            rooms.append(int(path.read_text()) - used.rss)
    if hasattr(process, "rlimit"):
        reserved = used.vms + (count_threads(n_jobs) - 1) * _RESERVED_BY_THREAD
        data = getattr(used, "data", used.rss)
        for kind, taken in (psutil.RLIMIT_AS, reserved), (psutil.RLIMIT_DATA, data):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                rooms.append(limit - taken)
    return float(min(rooms)) - buffers


def _limit_files() -> Iterator[Path]:
    """Of this process's control groups and those above them, as Docker, Slurm and systemd set."""
    lines = ["0::/", "1:memory:/"]
    with suppress(OSError):
        lines += _OWN_GROUPS.read_text().splitlines()
    for _, controllers, path in (line.split(":", 2) for line in lines):
        own = PurePosixPath(path.lstrip("/"))
        for group in (own, *own.parents):
            if not controllers:
                yield _GROUPS / group / "memory.max"
            elif "memory" in controllers.split(","):
                yield _GROUPS / "memory" / group / "memory.limit_in_bytes"


def lack_of_room(work: str, needed: float, room: float, remedy: str) -> InputError:
    return InputError(
        f"{work} needs about {needed / 1e9:.1f} GB of memory, and {max(room, 0) / 1e9:.1f} GB are "
        f"left. {remedy} To try anyway, set {LIMIT_VARIABLE} to a higher limit."
    )
