"""Graphs prepared once, in tiles, to be compared with many others."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np

from ..graphs import Graphs
from ..utils.arrays import Array
from ..utils.parallel import run_parallel, single_threaded_blas
from ..utils.sparse import common_entries, row_range
from .all_pairs import EdgeIndex, arc_terms, cross_overlap
from .formulas import Measure

TILE_ROWS = 1000  # not a power of two, whose columns would collide in the cache


@dataclass(frozen=True)
class Tile:
    rows: slice
    index: EdgeIndex
    magnitudes: Array


def run_tiles(work: Callable[[Any], Any], items: Sequence[Any], n_jobs: int | None) -> list[Any]:
    """Work on tiles in threads, beside which those of BLAS would only compete for the cores."""
    is_threaded = n_jobs not in (None, 1) and len(items) > 1
    with single_threaded_blas if is_threaded else nullcontext():
        return run_parallel(work, items, n_jobs, shares_memory=True)


class SimilarityIndex:
    """Graphs prepared once, to be compared with any others over the same vocabulary."""

    def __init__(self, graphs: Graphs, measure: Measure, n_jobs: int | None = None):
        self.measure = measure
        self.n_graphs = graphs.n_graphs
        self.tiles = self.map_tiles(lambda tile: tile, graphs, None, n_jobs)

    def map_tiles(
        self,
        work: Callable[[Tile], Any],
        graphs: Graphs,
        left_out: Array | None,
        n_jobs: int | None,
    ) -> list[Any]:
        """Prepare the graphs a tile at a time, and apply ``work`` to each."""

        def on_tile(start: int) -> Any:
            rows = slice(start, min(start + TILE_ROWS, graphs.n_graphs))
            is_whole = graphs.n_graphs <= TILE_ROWS
            part = graphs if is_whole else graphs.take(np.arange(rows.start, rows.stop))
            magnitudes = self.measure.magnitudes(part, None if left_out is None else left_out[rows])
            return work(Tile(rows, EdgeIndex(part, self.measure.term), magnitudes))

        starts = range(0, graphs.n_graphs, TILE_ROWS)
        return run_tiles(on_tile, starts, n_jobs)

    def compare(self, first: Tile, second: Tile) -> Array:
        overlap = partial(cross_overlap, first.index, second.index)
        return self.measure.score(overlap, first.magnitudes[:, None], second.magnitudes)

    def against(
        self, queries: Graphs, left_out: Array | None = None, n_jobs: int | None = None
    ) -> Array:
        """Queries x indexed graphs. ``left_out`` totals the queries' arcs that have no column."""
        scores = np.empty((queries.n_graphs, self.n_graphs))

        def fill(first: Tile) -> None:
            for second in self.tiles:
                scores[first.rows, second.rows] = self.compare(first, second)

        self.map_tiles(fill, queries, left_out, n_jobs)
        return scores

    def contributions(self, query: Graphs, left_out: Array | None, graphs: Graphs) -> Array:
        """One query's edges x the indexed ``graphs``: each edge's part in each similarity."""
        parts = np.zeros((query.matrix.nnz, self.n_graphs))
        if self.measure.name == "size":
            return parts
        row, vocabulary = query.matrix, query.vocabulary
        ranks = vocabulary.rank_indices(row.indices)
        mine = self.measure.magnitudes(query, left_out)
        theirs = np.concatenate([tile.magnitudes for tile in self.tiles])
        # What one unit of overlap at each rank adds to the score against each graph.
        units = np.eye(mine.shape[1])[:, :, None]
        rates = np.array([self.measure.linear_score(u.__getitem__, mine, theirs) for u in units])
        for number in range(self.n_graphs):
            other = row_range(graphs.matrix, number, number + 1)
            in_row, in_other = common_entries(row, other)
            values = arc_terms(self.measure.term, row.data[in_row], other.data[in_other])
            parts[in_row, number] = values * rates[ranks[in_row], number]
        return parts * vocabulary.arc_counts[row.indices, None]

    def among_themselves(self, n_jobs: int | None = None) -> Array:
        scores = np.empty((self.n_graphs, self.n_graphs))
        is_symmetric = self.measure.name not in ("precision", "recall")

        def fill(pair: tuple[Tile, Tile]) -> None:
            first, second = pair
            block = self.compare(first, second)
            if is_symmetric:  # to the last bit, as SciPy's clustering demands
                if first is second:
                    block = np.maximum(block, block.T)
                else:
                    scores[second.rows, first.rows] = block.T
            scores[first.rows, second.rows] = block

        tiles = self.tiles
        pairs = combinations_with_replacement(tiles, 2) if is_symmetric else product(tiles, tiles)
        run_tiles(fill, list(pairs), n_jobs)
        return scores


class RankSimilarities:
    """Graphs prepared once, to be compared by several measures with the ranks kept apart."""

    def __init__(self, graphs: Graphs, names: Iterable[str]):
        self.names = list(names)
        self._measures = [Measure(name, graphs.params) for name in self.names]
        one_per_term = {measure.term: measure for measure in self._measures}
        self._indexes = [SimilarityIndex(graphs, measure) for measure in one_per_term.values()]

    def against(self, queries: Graphs, left_out: Array | None = None) -> Array:
        """Queries x measures x indexed graphs x ranks."""
        one_hot = np.eye(len(queries.params.ranks))
        shape = queries.n_graphs, len(self._measures), self._indexes[0].n_graphs, len(one_hot)
        scores = np.empty(shape)

        def fill(index: SimilarityIndex, first: Tile) -> None:
            numbers = [i for i, m in enumerate(self._measures) if m.term is index.measure.term]
            for second in index.tiles:
                overlap = cache(partial(cross_overlap, first.index, second.index))
                for number, (rank, weights) in product(numbers, enumerate(one_hot)):
                    measure = Measure(self.names[number], queries.params, weights)
                    block = measure.score(overlap, first.magnitudes[:, None], second.magnitudes)
                    scores[first.rows, number, second.rows, rank] = block

        for index in self._indexes:
            index.map_tiles(partial(fill, index), queries, left_out, None)
        return scores
