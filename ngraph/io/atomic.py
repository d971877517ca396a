"""Replacing a file whole or not at all."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..exceptions import InputError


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
def atomic_write(path: str | Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """Write beside the target, then rename. After any failure the old file is as it was.

    A file keeps its permissions; a new ``private`` one is for its owner alone.
    """
    target = check_writable(path)
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
    old_mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None

    def create(name: str, flags: int) -> int:  # never more readable than the file it replaces
        return os.open(name, flags, (0o600 if private else 0o666) if old_mode is None else old_mode)

    try:
        with open(draft, "xb", opener=create) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if old_mode is not None:
            draft.chmod(old_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
