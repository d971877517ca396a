"""Running independent pieces of array work on threads, or through joblib."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, partial
from itertools import chain, islice
from numbers import Integral
from typing import Any, TypeVar

from ..exceptions import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_THREADS = 1 << 18


def peek(items: Iterable[Item]) -> tuple[Sequence[Item], Iterator[Item]]:
    """The first two items, which are let go once they are drawn, and all the items."""
    remaining = iter(items)
    first = deque(islice(remaining, 2))
    return first, chain((first.popleft() for _ in range(len(first))), remaining)


def check_n_jobs(n_jobs: Any) -> None:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(
            f"`n_jobs` must be a positive integer, -1 for all or None, got {n_jobs!r}."
        )


def _is_sequential(n_jobs: int | None) -> bool:
    """Whether that is plain without importing joblib, which a command on one text never needs."""
    return n_jobs == 1 or (n_jobs is None and "joblib" not in sys.modules)


def count_threads(n_jobs: int | None) -> int:
    """The threads that ``n_jobs`` stands for, which ``joblib.parallel_config`` may set."""
    check_n_jobs(n_jobs)
    if _is_sequential(n_jobs):
        return 1
    from joblib.parallel import get_active_backend

    backend, usual = get_active_backend("threads", "sharedmem")
    return int(backend.effective_n_jobs(n_jobs or usual or 1))


def iter_parallel(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    n_jobs: int | None,
    *,
    shares_memory: bool = False,
    batch_size: int | str = "auto",
) -> Iterator[Result]:
    """Yield ``work(item)`` for each item, in order.

    The work runs on threads, unless joblib's active backend is another and ``shares_memory`` is
    false. That backend gets ``batch_size`` items at a time.
    """
    check_n_jobs(n_jobs)
    first, items = peek(items)
    if len(first) < 2 or _is_sequential(n_jobs):  # starting a pool takes longer than a short text
        return map(work, items)
    from joblib.parallel import get_active_backend

    backend, _ = get_active_backend("threads")
    if shares_memory or getattr(backend, "supports_sharedmem", False):
        n_threads = count_threads(n_jobs)
        return _iter_on_threads(work, items, n_threads) if n_threads > 1 else map(work, items)
    from sklearn.utils.parallel import Parallel, delayed  # joblib's, with the configuration

    mode = "generator" if backend.supports_return_generator else "list"
    pool = Parallel(n_jobs, return_as=mode, batch_size=batch_size)
    results: Iterable[Result] = pool(map(delayed(work), items))
    return iter(results)


def _iter_on_threads(
    work: Callable[[Item], Result], items: Iterator[Item], n_threads: int
) -> Iterator[Result]:
    """Unlike joblib's threads, these run only a few items ahead, and nobody polls for them."""
    pool = ThreadPoolExecutor(n_threads, initializer=_sklearn_config_setter())
    running = deque[Future[Result]]()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * n_threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _sklearn_config_setter() -> Callable[[], None] | None:
    """scikit-learn keeps its configuration per thread, so a new thread must get the caller's."""
    if "sklearn" not in sys.modules:
        return None
    from sklearn import get_config, set_config

    return partial(set_config, **get_config())


def iter_ahead(
    work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None
) -> Iterator[Result]:
    """As :func:`iter_parallel`, but one at a time, on a thread beside the caller's own work."""
    first, items = peek(items)
    if len(first) < 2 or count_threads(n_jobs) == 1:
        return map(work, items)
    return _iter_on_threads(work, items, 1)


def split_for_threads(size: int, n_jobs: int | None) -> list[slice]:
    """A slice of a large array for each thread."""
    n_parts = 1 if size < _WORTH_THREADS else count_threads(n_jobs)
    return [slice(size * part // n_parts, size * (part + 1) // n_parts) for part in range(n_parts)]


def run_parallel(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    n_jobs: int | None,
    *,
    shares_memory: bool = False,
) -> list[Result]:
    return list(iter_parallel(work, items, n_jobs, shares_memory=shares_memory))


class _SingleThreadedBlas:
    """For many small products, beside which BLAS's own threads would only spin.

    The limit is the whole process's, so the last of several threads to leave lifts it.
    """

    def __init__(self) -> None:
        self._lock, self._n_inside = threading.Lock(), 0

    @cached_property
    def _libraries(self) -> Any:
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_inside:
                self._limit = self._libraries.limit(limits=1, user_api="blas")
            self._n_inside += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._n_inside -= 1
            if not self._n_inside:
                self._limit.restore_original_limits()


single_threaded_blas = _SingleThreadedBlas()
