"""Replacing a file whole or not at all."""

import os
import secrets
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import chain
from pathlib import Path
from typing import IO

from ..exceptions import InputError

_PATIENCE_SECONDS = 10
_sources: ContextVar[tuple[tuple[int, int], ...]] = ContextVar("sources", default=())


def check_writable(path: str | Path) -> Path:
    """Return the file that ``path`` leads to, or say why it cannot be written."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write to {path}: it is not a regular file.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write to {path}: its folder does not exist.")
    if not all(os.access(each, os.W_OK) for each in (target.parent, target) if each.exists()):
        raise PermissionError(f"Cannot write to {path}: permission denied.")
    return target


@contextmanager
def as_private_as(sources: Iterable[str]) -> Iterator[None]:
    """Files written inside are closed to whoever cannot read one of these files or folders."""
    token = _sources.set((*_sources.get(), *chain.from_iterable(map(_access_to, sources))))
    try:
        yield
    finally:
        _sources.reset(token)


def _access_to(source: str) -> set[tuple[int, int]]:
    """The modes and groups of a file, or of a folder and the files in it. A pipe has none."""
    found = set()
    inside = Path(source).rglob("[!.]*") if source != "-" and os.path.isdir(source) else ()
    for path in (source, *inside):
        with suppress(OSError, ValueError, AttributeError):  # the reader says what is wrong
            status = os.fstat(sys.stdin.fileno()) if path == "-" else os.stat(path)
            if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
                found.add((status.st_mode, status.st_gid))
    return found


def _closed_bits(group: int | None) -> int:
    """The permissions that a file of this group must lack. None is a group not yet known."""
    closed = 0
    for mode, own_group in _sources.get():
        if not mode & stat.S_IROTH:
            is_shared = mode & stat.S_IRGRP and group in (None, own_group)
            closed |= stat.S_IRWXO | (0 if is_shared else stat.S_IRWXG)
    return closed


@contextmanager
def atomic_write(path: str | Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """Write beside the target, then rename. After any failure the old file is as it was.

    A file keeps its permissions; a new ``private`` one is for its owner alone.
    """
    target = check_writable(path)
    # A name may have 255 bytes, and a character takes up to four.
    draft = target.with_name(f".{target.name[:60]}.{secrets.token_hex(4)}.tmp")
    old_mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None

    def create(name: str, flags: int) -> int:  # never more readable than the file it replaces
        mode = (0o600 if private else 0o666) if old_mode is None else old_mode
        return os.open(name, flags, mode & ~_closed_bits(None))

    try:
        with open(draft, "xb", opener=create) as file:
            created = os.fstat(file.fileno())
            mode = stat.S_IMODE(created.st_mode) if old_mode is None else old_mode
            if (mode := mode & ~_closed_bits(created.st_gid)) != stat.S_IMODE(created.st_mode):
                draft.chmod(mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, target)
    except OSError as error:
        if error.errno and not error.filename:  # such as a full disk
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while another process reads the target, so wait for that to end."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(0.05)
    draft.replace(target)
