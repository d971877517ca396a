"""Graphs from listed pairs of n-grams. A neighbourhood lists them, and they are counted here."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ..exceptions import InputError
from ..extraction.chunks import warn_of_empty
from ..extraction.corpus import Block
from ..graphs import GraphSet
from ..kernels.entries import sum_entries
from ..params import GraphParams
from ..text.analyzers import Alphabet
from ..utils.arrays import (
    Array,
    bounded_slices,
    concatenated_ranges,
    merge_sorted,
    number_keys,
    number_rows,
    offsets_of,
    run_offsets,
)
from ..utils.checks import check_choice
from ..utils.parallel import run_parallel
from ..utils.sparse import as_csr, canonical, with_columns
from ..vocab import RankTable, Vocabulary, symbol_dtype

CHUNK_SYMBOLS = 1 << 18
CHUNK_ROWS = 1 << 13
BATCH_PAIRS = 1 << 21
MAX_PAIRS = 10**9  # of one log or grid


class Neighborhood(NamedTuple):
    """The n-grams of one rank in a chunk, and which of them are neighbours."""

    grams: Array  # (occurrences, rank): indices into the alphabet
    rows: Array  # the document of each occurrence
    # Occurrence `firsts[i]` precedes the run of `counts[i]` occurrences from `starts[i]`.
    runs: Iterable[tuple[Array, Array, Array]]


def build_in_chunks(
    extract: Callable[[list[Any]], Block],
    items: list[Any],
    sizes: list[int],
    n_jobs: int | None,
    kind: str,
    remedy: str,
) -> GraphSet:
    """Extract groups of whole items, a large item alone, and join the results.

    A warning about items without an edge calls them ``kind``, and ends in ``remedy``.
    """
    loads = np.maximum(np.array(sizes, np.int64), max(CHUNK_SYMBOLS // CHUNK_ROWS, 1))
    groups = offsets_of(loads)[:-1] // CHUNK_SYMBOLS
    cuts = np.union1d(run_offsets(groups), np.flatnonzero(loads > CHUNK_SYMBOLS))
    chunks = [items[start:stop] for start, stop in pairwise(cuts)] or [[]]
    blocks = run_parallel(extract, chunks, n_jobs)
    graphs = GraphSet.from_graphs(GraphSet(*block) for block in blocks).compact()
    empty = np.flatnonzero((np.diff(graphs.matrix.indptr) == 0) & (np.array(sizes) > 0))
    warn_of_empty(empty.tolist(), len(graphs), f"{kind} have no edge", remedy)
    return graphs


def count_ranks(
    ranks: Iterable[Neighborhood], alphabet: Alphabet, n_rows: int, params: GraphParams
) -> Block:
    """Return a chunk's weights, documents x edges, over a vocabulary of its own."""
    counted = [_count_rank(each, len(alphabet), n_rows, params.symmetric) for each in ranks]
    matrix = canonical(hstack([weights for _, weights in counted], format="csr"))
    return matrix, Vocabulary(params, alphabet, [table for table, _ in counted])


def _count_rank(
    neighborhood: Neighborhood, n_symbols: int, n_rows: int, symmetric: bool
) -> tuple[RankTable, csr_array]:
    grams, vertices = number_rows(neighborhood.grams)
    keys, weights = [], []
    for firsts, starts, counts in neighborhood.runs:
        for part in bounded_slices(counts, BATCH_PAIRS):  # a bounded number of pairs at a time
            earlier = np.repeat(firsts[part], counts[part])
            later = concatenated_ranges(starts[part], counts[part])
            sources, targets = vertices[earlier], vertices[later]
            if symmetric:
                sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
            distinct, columns = number_keys(sources * len(grams) + targets)
            is_loop = symmetric & (sources == targets)  # which receives both directions' amounts
            entries = neighborhood.rows[earlier], columns, is_loop, np.array([1.0, 2.0])
            rows = sum_entries(*entries, (n_rows, len(distinct)), np.float64)
            keys.append(distinct)
            weights.append(as_csr(rows))
    edge_keys, places = merge_sorted(keys or [np.zeros(0, np.int64)])
    moved = map(with_columns, weights, places, repeat(len(edge_keys)))
    total = sum(moved, csr_array((n_rows, len(edge_keys))))
    return RankTable.from_keys(grams.astype(symbol_dtype(n_symbols)), edge_keys), total


def pair_params(label: str, window: str, **options: Any) -> GraphParams:
    check_choice("window", window, ("symmetric", "nonsymmetric"))
    params = GraphParams.check(analyzer="sequence", window=window, **options)
    return replace(params, neighborhood=label)


def check_pair_count(n_pairs: int, name: str, cause: str) -> None:
    if n_pairs > MAX_PAIRS:
        raise InputError(
            f"The {name} has about {n_pairs:,} pairs of neighbours, more than the limit of "
            f"{MAX_PAIRS:,}. Reduce {cause} or `dwin`."
        )
