"""Cutting a stream into batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator, Sized
from typing import TypeVar

Item = TypeVar("Item")
BATCH_CHARACTERS = 1 << 21
BATCH_ROWS = 4096


def batches(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Group items so that memory stays bounded, be they many and short or few and long."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= BATCH_CHARACTERS or len(batch) == BATCH_ROWS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def text_size(text: object) -> int:
    """A text's share of a batch, or that of a row of cells. The model refuses anything else."""
    if isinstance(text, tuple):
        return sum(map(text_size, text))
    return len(text) if isinstance(text, Sized) else 1
