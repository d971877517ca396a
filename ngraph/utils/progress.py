"""Progress bars on standard error, for terminals and notebooks alike.

An estimator's ``verbose`` turns them on for all the work below it, so inner code needs no flag.
"""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[..., object]

_is_shown = ContextVar("is_shown", default=False)
_COUNTED = "{desc}: {percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt} [{elapsed}<{remaining}]"
_OPEN_ENDED = "{desc}: {n_fmt} [{elapsed}]"


@contextmanager
def _shown(value: bool) -> Iterator[None]:
    token = _is_shown.set(value)
    try:
        yield
    finally:
        _is_shown.reset(token)


def showing_progress(verbose: bool) -> AbstractContextManager[None]:
    """If ``verbose``, the work inside shows its bars."""
    return _shown(bool(verbose) or _is_shown.get())


def without_progress() -> AbstractContextManager[None]:
    return _shown(False)


def bars_lifted() -> AbstractContextManager[None]:
    """A line that is written to standard error inside stands above any open bar."""
    if "tqdm" not in sys.modules:  # then there is none, and the import would slow each start
        return nullcontext()
    from tqdm import tqdm

    return tqdm.external_write_mode(file=sys.stderr)


@contextmanager
def progress(
    description: str, total: int | None = None, verbose: bool = False
) -> Iterator[Advance]:
    """Yield a function that advances a bar by a count. The work inside shows none of its own."""
    with progress_of_step(description, total, verbose) as advance, without_progress():
        yield advance


@contextmanager
def progress_of_step(
    description: str, total: int | None, verbose: bool = False
) -> Iterator[Advance]:
    """A bar that hides no other, as a generator needs: its caller runs while the bar is open."""
    if not (verbose or _is_shown.get()):
        yield lambda count=1: None
        return
    from tqdm import tqdm

    # A terminal is left clean for the results; a notebook or a log keeps the finished bar.
    layout, keep = _COUNTED if total else _OPEN_ENDED, not sys.stderr.isatty()
    width, height = shutil.get_terminal_size()  # tqdm shows nothing on one of unknown size
    with tqdm(
        desc=description, total=total, bar_format=layout, leave=keep, ncols=width - 1, nrows=height
    ) as bar:
        yield bar.update
