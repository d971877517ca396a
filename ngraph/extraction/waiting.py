"""The vocabularies of chunks, while they wait to be merged."""

import numpy as np

from ..utils.arrays import Array, GrowingArray
from ..vocab import RankTable, Vocabulary

_NO_EDGES = np.zeros(0, np.int32)


class WaitingVocabularies:
    """Keeps their edges in the smallest integer types, and in one allocation.

    Hundreds of small arrays would stay with the allocator for the rest of the job.
    """

    def __init__(self) -> None:
        self._words = GrowingArray(np.uint32)
        self._without_edges: list[Vocabulary] = []
        self._layouts: list[tuple[np.dtype[np.generic], int]] = []

    def add(self, vocabulary: Vocabulary, share: float = 0) -> None:
        """``share`` is as in :meth:`GrowingArray.append`."""
        packed: list[Array] = []
        for table in vocabulary.tables:
            dtype = np.dtype(np.uint16 if len(table.grams) < 2**16 else np.uint32)
            ends = np.concatenate([table.sources, table.targets], dtype=dtype, casting="unsafe")
            packed.append(ends.view(np.uint32))
            self._layouts.append((dtype, len(packed[-1])))
        self._words.append(np.concatenate(packed) if len(packed) > 1 else packed[0], share)
        tables = [RankTable(t.grams, _NO_EDGES, _NO_EDGES) for t in vocabulary.tables]
        self._without_edges.append(Vocabulary(vocabulary.params, vocabulary.alphabet, tables))

    def merge(self, n_jobs: int | None) -> tuple[Vocabulary, list[Array]]:
        """See :meth:`Vocabulary.merge`."""
        dtypes, sizes = zip(*self._layouts, strict=True)
        words = np.split(self._words.finish(), np.cumsum(sizes)[:-1])
        ends = (each.view(dtype).reshape(2, -1) for each, dtype in zip(words, dtypes, strict=True))
        parts = [
            Vocabulary(
                own.params, own.alphabet, [RankTable(t.grams, *next(ends)) for t in own.tables]
            )
            for own in self._without_edges
        ]
        return Vocabulary.merge(parts, n_jobs)
