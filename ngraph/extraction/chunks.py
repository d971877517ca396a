"""Grouping short documents, and cutting long ones, into chunks for the extraction kernel."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import length_hint
from typing import Any, NamedTuple

import numpy as np

from ..params import GraphParams
from ..text.analyzers import Symbols
from ..text.documents import check_documents
from ..utils.arrays import Array

# The kernel packs (source, target, piece, distance) into 20 + 20 + 13 + 10 bits.
MAX_SYMBOLS = 1 << 19
MAX_PIECES = 1 << 13
MAX_PAIRS = 3 << 19


class Corpus(NamedTuple):
    """Checked documents, and how to make graphs of them."""

    documents: list[Any]
    params: GraphParams
    lengths: Array  # before analysis, so only a guide; 0 where unknown

    @classmethod
    def read(cls, documents: Any, params: GraphParams) -> "Corpus":
        checked = check_documents(documents, params.analyzer)
        return cls(checked, params, np.fromiter(map(length_hint, checked), np.int64, len(checked)))

    @property
    def loads(self) -> Array:
        """Roughly in proportion to the entries in each row of the matrix."""
        return (self.lengths + 1).repeat(len(self.params.rings))


@dataclass(frozen=True)
class Chunk:
    """Several whole documents, or one piece of a long document."""

    first_row: int
    pieces: list[Symbols]
    before: int = 0  # symbols of the document that precede the piece
    after: int = 0  # symbols of the document that follow the piece
    owned: int | None = None  # arcs that start at this position or later belong to the next piece


def cut_into_chunks(documents: Iterable[Symbols], params: GraphParams) -> Iterator[Chunk]:
    """Yield at least one chunk. Where a document is cut depends on that document alone."""
    size = max(min(MAX_SYMBOLS, MAX_PAIRS // params.reach), 1)
    overlap = params.reach + params.lmax - 1
    pieces: list[Symbols] = []
    filled, row = 0, -1
    for row, symbols in enumerate(documents):
        if pieces and (filled + len(symbols) > size or len(pieces) == MAX_PIECES):
            yield Chunk(row - len(pieces), pieces)
            pieces, filled = [], 0
        if len(symbols) <= size + overlap:
            pieces.append(symbols)
            filled += len(symbols)
            continue
        for start in range(0, len(symbols) - overlap, size):
            after = max(len(symbols) - (start + size + overlap), 0)
            piece = symbols[start : start + size + overlap]
            yield Chunk(row, [piece], start, after, size if after else None)
    if pieces or row < 0:
        yield Chunk(row + 1 - len(pieces), pieces)
