"""Running independent pieces of array work through joblib."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from numbers import Integral
from typing import Any, TypeVar

from ..exceptions import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


def peek(items: Iterable[Item]) -> tuple[Sequence[Item], Iterator[Item]]:
    """The first two items, which are let go once they are drawn, and all the items."""
    remaining = iter(items)
    first = deque(islice(remaining, 2))
    return first, chain((first.popleft() for _ in range(len(first))), remaining)


def iter_parallel(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    n_jobs: int | None,
    *,
    shares_memory: bool = False,
) -> Iterator[Result]:
    """Yield ``work(item)`` for each item, in order. Items are drawn as workers come free."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(
            f"`n_jobs` must be a positive integer, -1 for all or None, got {n_jobs!r}."
        )
    first, items = peek(items)
    if len(first) < 2:  # starting a pool takes longer than one short text does
        return map(work, items)
    from joblib import Parallel, delayed  # late, as a command on one text never needs it

    options = {"prefer": "threads", "require": "sharedmem" if shares_memory else None}
    try:
        pool = Parallel(n_jobs, return_as="generator", **options)
    except ValueError:  # the active backend can only hand over all results at once
        pool = Parallel(n_jobs, **options)
    results: Iterable[Result] = pool(map(delayed(work), items))
    return iter(results)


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
