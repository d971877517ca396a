"""The graphs of many settings, from one extraction for each rank."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..exceptions import InputError
from ..extraction.corpus import Block, build_matrix
from ..extraction.size import GRAPHS, require_room
from ..params import GraphParams, NestedWindows
from ..utils.sparse import canonical, join_columns, kept_column_indices, with_columns
from ..vocab import RankTable, Vocabulary


def family_of(params: GraphParams) -> Hashable:
    """Settings of one family differ only in their ranks, and in windows that contain each other."""
    plain = replace(params, lmin=1, lmax=1, dwin=params.dwin if params.window == "gauss" else 1)
    return tuple(id(value) if callable(value) else value for value in vars(plain).values())


class SharedGraphs:
    """Builds the graphs of planned settings, and holds a rank only until its last use.

    Ask for a family's settings in order of ``lmin``, ``lmax`` and ``dwin``. The ranks that are
    held at any time then all belong to one setting.
    """

    def __init__(self, texts: Sequence[Any], planned: Iterable[GraphParams], n_jobs: int | None):
        self._texts, self._n_jobs = texts, n_jobs
        self._windows: defaultdict[Hashable, set[int]] = defaultdict(set)
        self._uses_left: Counter[Hashable] = Counter()
        self._held: dict[Hashable, _Rank] = {}
        for params in planned:
            for key in _rank_keys(params):
                self._windows[key].add(params.dwin)
                self._uses_left[key] += 1

    def build(self, params: GraphParams) -> Block:
        """What :func:`build_matrix` gives as float32."""
        keys = _rank_keys(params)
        self._uses_left.subtract(keys)
        try:
            ranks = [self._rank(key, params) for key in keys]
        finally:
            self._held = {key: rank for key, rank in self._held.items() if self._uses_left[key]}
        matrices, tables = zip(*(rank.window(params.reach) for rank in ranks), strict=True)
        return join_columns(matrices), Vocabulary(params, ranks[0].vocabulary.alphabet, tables)

    def _rank(self, key: tuple[Hashable, int], params: GraphParams) -> "_Rank":
        alone, windows = replace(params, lmin=key[1], lmax=key[1]), sorted(self._windows[key])
        if key not in self._held:
            try:
                self._held[key] = self._extract(alone, windows)
            except InputError:
                if params.dwin == windows[-1]:
                    raise
                return self._extract(alone, [params.dwin])  # the widest may not fit in memory
        return self._held[key]

    def _extract(self, params: GraphParams, windows: list[int]) -> "_Rank":
        *narrower, widest = windows
        nested = replace(NestedWindows(**vars(params)), dwin=widest, narrower=tuple(narrower))
        require_room(list(self._texts), [nested], GRAPHS)
        # A setting that leaves texts without edges shows it in its score.
        return _Rank(*build_matrix(self._texts, nested, np.float32, self._n_jobs, warn=False))


def _rank_keys(params: GraphParams) -> list[tuple[Hashable, int]]:
    return [(family_of(params), rank) for rank in params.ranks]


class _Rank:
    """One rank's graphs, as a matrix for each ring of distances. A window sums the inner ones."""

    def __init__(self, matrix: csr_array, vocabulary: Vocabulary):
        self.vocabulary, step = vocabulary, len(vocabulary.params.rings)
        rows = np.arange(matrix.shape[0]).reshape(-1, step).T
        self._rings = [matrix[ring] for ring in rows] if step > 1 else [matrix]
        self._sum, self._n_summed = self._rings[0], 1
        self._first_rings = np.full(len(vocabulary), step - 1, np.uint8)  # where each edge appears
        for number in reversed(range(step - 1)):
            self._first_rings[self._rings[number].indices] = number

    def window(self, reach: int) -> tuple[csr_array, RankTable]:
        n_rings, [table] = self.vocabulary.params.rings.index(reach) + 1, self.vocabulary.tables
        if n_rings < self._n_summed:
            self._sum, self._n_summed = self._rings[0], 1
        for ring in self._rings[self._n_summed : n_rings]:
            self._sum = canonical(self._sum + ring)
        self._n_summed = n_rings
        if n_rings == len(self._rings):
            return self._sum, table
        is_used = self._first_rings < n_rings
        # Every window has the same vertices: an n-gram with a neighbour has an adjacent one.
        used = RankTable(table.grams, table.sources[is_used], table.targets[is_used])
        return with_columns(self._sum, kept_column_indices(is_used), len(used.sources)), used
