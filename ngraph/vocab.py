"""Vocabulary: n-grams and edges <-> integer ids.

Symbols, n-grams and edges are each numbered in sorted order. So columns do not depend on the
order of the documents, and every map from one vocabulary to another is increasing: what is
sorted stays sorted.
"""

import hashlib
import threading
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, count, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from .exceptions import InputError
from .kernels.compiling import NO_INDEX
from .kernels.edges import EdgeTable
from .kernels.ngrams import NGramTable
from .params import GraphParams
from .text.analyzers import Alphabet, encode, index_symbols, join_ngrams, sort_symbols
from .utils.arrays import (
    KEY_BITS,
    Array,
    bits_for,
    index_dtype,
    lengths_of,
    merge_sorted,
    number_keys,
    number_rows,
    offsets_of,
    read_only,
)
from .utils.checks import check_integer
from .utils.parallel import run_parallel, split_for_threads
from .utils.sparse import entry_rows, keep_entries, move_entries


@dataclass(frozen=True, eq=False)
class RankTable:
    """The vertices and edges of one rank, both sorted and without duplicates."""

    grams: Array  # (vertices, rank): indices into the alphabet
    sources: Array  # int32 rows of `grams`; at most `targets` in a symmetric graph
    targets: Array

    def __post_init__(self) -> None:
        for name in ("grams", "sources", "targets"):
            object.__setattr__(self, name, read_only(getattr(self, name)))

    @classmethod
    def from_keys(cls, grams: Array, edge_keys: Array) -> "RankTable":
        sources, targets = np.empty((2, len(edge_keys)), np.int32)
        np.floor_divide(edge_keys, max(len(grams), 1), out=sources, casting="unsafe")
        np.remainder(edge_keys, max(len(grams), 1), out=targets, casting="unsafe")
        return cls(grams, sources, targets)

    def subset(self, edges: Array) -> "RankTable":
        """These edges alone, over the vertices that they use."""
        used, ends = number_keys(np.concatenate([self.sources[edges], self.targets[edges]]))
        return RankTable(self.grams[used], *ends.astype(np.int32).reshape(2, -1))


def symbol_dtype(n_symbols: int) -> np.dtype[Any]:
    return np.min_scalar_type(max(n_symbols - 1, 0))


def gram_keys(grams: Array, n_symbols: int) -> Array:
    """One key per n-gram that sorts as its symbols do: an integer if it fits, or else bytes."""
    rank, bits = grams.shape[1], bits_for(n_symbols)
    if rank * bits <= KEY_BITS:
        return grams.astype(np.int64) @ (1 << bits * np.arange(rank - 1, -1, -1))
    big_endian = np.ascontiguousarray(grams, symbol_dtype(n_symbols).newbyteorder(">"))
    return big_endian.view(f"S{rank * big_endian.itemsize}").reshape(-1)


class LookUpTables:
    """Hash tables of a vocabulary's n-grams and edges, each built when it is first needed."""

    def __init__(self, tables: Sequence[RankTable], symbol_codes: Array, rank_offsets: Array):
        self._tables, self._symbol_codes, self._rank_offsets = tables, symbol_codes, rank_offsets
        self._edges: list[EdgeTable] = []
        self._lock = threading.Lock()

    @cached_property
    def ngrams(self) -> list[NGramTable]:
        """For each rank. They number n-grams of symbols' codes as the vocabulary does."""
        found = [NGramTable(table.grams.shape[1]) for table in self._tables]
        for own, table in zip(found, self._tables, strict=True):
            own.number(self._symbol_codes.take(table.grams))
        return found

    def build_edges(self, n_jobs: int | None = 1) -> list[EdgeTable]:
        with self._lock:  # they are large, so other threads wait instead of building their own
            self._edges = self._edges or [_edge_table(table, n_jobs) for table in self._tables]
        return self._edges

    def find_edges(self, rank_index: int, pairs: Array, columns: Array) -> None:
        """Fill in the column of each pair, source << 32 | target, or NO_INDEX."""
        self.build_edges()[rank_index].find(pairs, self._rank_offsets[rank_index], columns)


def _edge_table(table: RankTable, n_jobs: int | None) -> EdgeTable:
    sources, edges = table.sources, EdgeTable(table.sources, len(table.grams))
    starts = [part.start for part in split_for_threads(len(sources), n_jobs)[1:]]
    cuts = [0, *sources.searchsorted(sources[starts]).tolist(), len(sources)]  # between sources

    def fill(ends: tuple[int, int]) -> None:
        edges.fill(sources[slice(*ends)], table.targets[slice(*ends)], ends[0])

    run_parallel(fill, pairwise(cuts), n_jobs, shares_memory=True)
    return edges


class Vocabulary:
    """The edges that the columns of a matrix of graphs stand for. Immutable.

    Columns run through the ranks in order, and within a rank by source and then target.

    Attributes
    ----------
    params : GraphParams
        The parameters that the graphs were built with.
    alphabet : tuple
        The characters, words or items, sorted.

    Examples
    --------
    >>> from ngraph import GraphSet
    >>> vocabulary = GraphSet.from_texts(["abc", "cbd"], lmin=1, dwin=1).vocabulary
    >>> vocabulary.ngrams(1)
    ['a', 'b', 'c', 'd']
    >>> vocabulary.edges()
    [('a', 'b'), ('b', 'c'), ('b', 'd')]
    """

    def __init__(self, params: GraphParams, alphabet: Alphabet, tables: Sequence[RankTable]):
        self.params = params
        self.alphabet = alphabet
        self.tables = tuple(tables)
        self.rank_offsets = read_only(offsets_of([len(table.sources) for table in tables]))

    def __len__(self) -> int:
        return int(self.rank_offsets[-1])

    def __repr__(self) -> str:
        n_grams = sum(len(table.grams) for table in self.tables)
        return f"<Vocabulary: {len(self):,} edges, {n_grams:,} n-grams; {self.params.describe()}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the cached look-up tables, so that use does not change the pickle.
        return type(self), (self.params, self.alphabet, self.tables)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Vocabulary):
            return NotImplemented
        return self is other or (
            len(self) == len(other)
            and self.params == other.params
            and self.alphabet == other.alphabet
            and self._digest == other._digest
        )

    def __hash__(self) -> int:
        return hash(self._digest)

    @cached_property
    def _digest(self) -> bytes:
        digest = hashlib.sha256(self.rank_offsets.tobytes())
        for table in self.tables:
            for array in (table.grams, table.sources, table.targets):
                digest.update(np.ascontiguousarray(array).reshape(-1).data)
        return digest.digest()

    @cached_property
    def arc_counts(self) -> Array:
        """How many arcs each column stands for: 2 for a symmetric pair, otherwise 1."""
        is_pair = np.concatenate([table.sources != table.targets for table in self.tables])
        return read_only((is_pair & self.params.symmetric) + np.uint8(1))

    def rank_index(self, rank: int | None) -> int:
        """A rank's index among the ranks. ``None`` stands for the only one."""
        lmin, lmax = self.params.lmin, self.params.lmax
        if rank is None and lmin == lmax:
            return 0
        if check_integer("rank", rank, lmin, lmax) not in self.params.ranks:
            raise InputError(f"`rank` must be {lmin} or {lmax}, as `inner_ranks=False`.")
        return self.params.ranks.index(rank)  # type: ignore[arg-type]

    def rank_indices(self, columns: Array) -> Array:
        """For each column, its rank's index among the ranks."""
        return self.rank_offsets[1:-1].searchsorted(columns, side="right")

    def ngrams(self, rank: int | None = None) -> list[Any]:
        """The vertices of one rank, in the order of the rows of ``adjacency(rank)``.

        Parameters
        ----------
        rank : int, optional
            Needed if there are several ranks.

        Returns
        -------
        list of str, or of tuple for sequences
        """
        return self._spell(self.tables[self.rank_index(rank)].grams)

    def edges(self, columns: ArrayLike | None = None) -> list[tuple[Any, Any]]:
        """The edges that columns stand for.

        Parameters
        ----------
        columns : array-like of int, optional
            By default all.

        Returns
        -------
        list of (source, target)
            The two n-grams of each column.
        """
        columns = np.arange(len(self)) if columns is None else np.asarray(columns, np.int64)
        if len(columns) and not 0 <= columns.min() <= columns.max() < len(self):
            raise IndexError(f"Columns run from 0 to {len(self) - 1}.")
        ranks = self.rank_indices(columns)
        pairs = np.empty(len(columns), object)
        for index, table in enumerate(self.tables):
            is_here = ranks == index
            part = table.subset(columns[is_here] - self.rank_offsets[index])
            names = np.fromiter(self._spell(part.grams), object, len(part.grams))
            named = zip(names[part.sources], names[part.targets], strict=True)
            pairs[is_here] = np.fromiter(named, object, len(part.sources))
        return list(pairs)

    def edge_names(self) -> Array:
        """A distinct name for each column.

        Returns
        -------
        ndarray of str, of shape (n_edges,)
        """
        pattern = "%r <-> %r" if self.params.symmetric else "%r -> %r"
        return np.fromiter(map(pattern.__mod__, self.edges()), object)

    def _spell(self, grams: Array) -> list[Any]:
        return join_ngrams(self._symbol_array[grams].tolist(), self.params)

    @cached_property
    def _symbol_array(self) -> Array:
        return np.fromiter(self.alphabet, object, len(self.alphabet))

    @cached_property
    def _symbol_indices(self) -> dict[Hashable, int]:
        return index_symbols(self.alphabet)

    @cached_property
    def _look_up_tables(self) -> LookUpTables:
        return LookUpTables(self.tables, self._codes_of(self.alphabet), self.rank_offsets)

    def _codes_of(self, alphabet: Alphabet) -> Array:
        """What stands for each symbol in a look-up: a character's code point, or else its index.

        An unknown symbol gets a code of its own.
        """
        unknown = count(len(self.alphabet))
        codes = (
            map(ord, alphabet)  # type: ignore[arg-type]
            if self.params.analyzer == "char"
            else map(self._symbol_indices.get, alphabet, unknown)
        )
        return np.fromiter(codes, np.uint32, len(alphabet))

    def locate(self, other: "Vocabulary") -> Array:
        """Find the edges of another vocabulary in this one, without scanning this one.

        Parameters
        ----------
        other : Vocabulary
            Built with the same parameters.

        Returns
        -------
        ndarray of shape (len(other),)
            For each of its columns, the column here, or -1.
        """
        codes, columns = self._codes_of(other.alphabet), np.empty(len(other), np.uint32)
        for index, (known, table) in enumerate(
            zip(self._look_up_tables.ngrams, other.tables, strict=True)
        ):
            vertices = np.full(len(table.grams), NO_INDEX, np.uint32)
            known.find(codes[table.grams].reshape(-1), vertices, step=known.rank)
            # An unknown n-gram gets the first number that no known one has.
            ends = np.minimum(vertices, known.size, dtype=np.uint64)
            pairs = (ends << 32).take(table.sources) | ends.take(table.targets)
            own = columns[other.rank_offsets[index] : other.rank_offsets[index + 1]]
            self._look_up_tables.find_edges(index, pairs, own)
        if index_dtype(len(self)) is np.int32:
            return columns.view(np.int32)
        return np.where(columns == NO_INDEX, -1, columns.astype(np.int64))

    def select(self, columns: Array) -> "Vocabulary":
        """The vocabulary of some columns alone, without the n-grams that they do not use.

        Parameters
        ----------
        columns : ndarray of int
            Sorted, without duplicates.

        Returns
        -------
        Vocabulary
        """
        by_rank = np.split(columns, columns.searchsorted(self.rank_offsets[1:-1]))
        kept = [
            table.subset(own - offset)
            for table, own, offset in zip(self.tables, by_rank, self.rank_offsets, strict=False)
        ]
        symbols = np.unique(np.concatenate([table.grams.reshape(-1) for table in kept]))
        dtype = symbol_dtype(len(symbols))
        tables = [replace(t, grams=symbols.searchsorted(t.grams).astype(dtype)) for t in kept]
        return Vocabulary(self.params, tuple(self._symbol_array[symbols]), tables)

    @staticmethod
    def merge(
        parts: Sequence["Vocabulary"], n_jobs: int | None = None
    ) -> tuple["Vocabulary", list[Array]]:
        """The union of vocabularies.

        Parameters
        ----------
        parts : sequence of Vocabulary
            Built with the same parameters.
        n_jobs : int, optional
            Threads; -1 for one per core.

        Returns
        -------
        union : Vocabulary
        columns : list of ndarray
            For each part, its columns in the union.
        """
        if len(parts) == 1:
            return parts[0], [np.arange(len(parts[0]), dtype=index_dtype(len(parts[0])))]
        alphabet = sort_symbols(dict.fromkeys(chain.from_iterable(p.alphabet for p in parts)))
        indices, dtype = index_symbols(alphabet), symbol_dtype(len(alphabet))
        symbol_ids = [np.fromiter(map(indices.get, part.alphabet), dtype) for part in parts]
        merged = run_parallel(
            partial(_merge_tables, symbol_ids=symbol_ids, n_symbols=len(alphabet)),
            zip(*(part.tables for part in parts), strict=True),
            n_jobs,
            shares_memory=True,
        )
        tables, indices_by_rank = zip(*merged, strict=True)
        union = Vocabulary(parts[0].params, alphabet, tables)
        offsets = union.rank_offsets.astype(index_dtype(len(union)))
        return union, [
            np.concatenate([own + offset for own, offset in zip(by_rank, offsets, strict=False)])
            for by_rank in zip(*indices_by_rank, strict=True)
        ]

    @classmethod
    def from_pairs(
        cls, pairs: Sequence[tuple[Any, Any]], params: GraphParams
    ) -> tuple["Vocabulary", Array]:
        """The vocabulary of listed edges.

        Parameters
        ----------
        pairs : sequence of (source, target)
            N-grams, spelled as :meth:`edges` spells them.
        params : GraphParams

        Returns
        -------
        vocabulary : Vocabulary
        columns : ndarray of shape (len(pairs),)
            The column of each pair.
        """
        ngrams = [ngram for source, target in pairs for ngram in (source, target)]
        if params.analyzer == "word":
            ngrams = [ngram.split(" ") for ngram in ngrams]
        lengths = lengths_of(ngrams)
        ranks = lengths[::2]
        is_wrong = (ranks != lengths[1::2]) | ~np.isin(ranks, params.ranks)
        if is_wrong.any():
            raise InputError(
                f"The n-grams of {pairs[int(is_wrong.argmax())]!r} must have one rank, from "
                f"`lmin={params.lmin}` to `lmax={params.lmax}`."
            )
        alphabet, symbols = encode(ngrams, params)
        symbols = symbols.astype(symbol_dtype(len(alphabet)))
        columns = np.empty(len(pairs), np.int64)
        tables: list[RankTable] = []
        for rank in params.ranks:
            rows = symbols[np.repeat(lengths == rank, lengths)].reshape(-1, rank)
            grams, ends = number_rows(rows)
            ends = np.sort(ends.reshape(-1, 2)) if params.symmetric else ends.reshape(-1, 2)
            edge_keys, indices = number_keys(ends[:, 0] * len(grams) + ends[:, 1])
            columns[ranks == rank] = indices + sum(len(table.sources) for table in tables)
            tables.append(RankTable.from_keys(grams, edge_keys))
        return cls(params, alphabet, tables), columns


def _merge_tables(
    tables: Sequence[RankTable], symbol_ids: Sequence[Array], n_symbols: int
) -> tuple[RankTable, list[Array]]:
    """The union of one rank's tables, and for each table its edges' indices in the union."""
    renamed = [ids[table.grams] for ids, table in zip(symbol_ids, tables, strict=True)]
    keys, vertex_ids = merge_sorted([gram_keys(rows, n_symbols) for rows in renamed])
    grams = np.empty((len(keys), renamed[0].shape[1]), renamed[0].dtype)
    keys_by_table = []
    for table, ids, rows in zip(tables, vertex_ids, renamed, strict=True):
        grams[ids] = rows
        as_source = ids.astype(np.int64) * len(grams)
        keys_by_table.append(as_source.take(table.sources) + ids.take(table.targets))
    edge_keys, edge_indices = merge_sorted(keys_by_table)
    return RankTable.from_keys(grams, edge_keys), edge_indices


def sum_by_rank(matrix: csr_array, vocabulary: Vocabulary, values: Array | float) -> Array:
    """Rows x ranks: the sum of one value per entry, counted once for each of its arcs."""
    n_rows, n_ranks = matrix.shape[0], len(vocabulary.tables)
    cells = entry_rows(matrix) * n_ranks
    if n_ranks > 1:
        cells += vocabulary.rank_indices(matrix.indices)
    sums = np.bincount(cells, vocabulary.arc_counts.take(matrix.indices) * values, n_rows * n_ranks)
    return sums.astype(np.float64, copy=False).reshape(n_rows, n_ranks)  # integers if no entry


def project(
    matrix: csr_array, vocabulary: Vocabulary, columns: Array, n_columns: int
) -> tuple[csr_array, Array]:
    """Move column j to ``columns[j]``; also return the totals of the columns at -1.

    The totals are rows x ranks x 2: the number of arcs, and the sum of their squared weights.
    """
    moved = columns.take(matrix.indices)
    lost = keep_entries(matrix, moved < 0)
    squares = np.square(lost.data, dtype=np.float64)
    left_out = np.stack([sum_by_rank(lost, vocabulary, each) for each in (1.0, squares)], axis=-1)
    return move_entries(matrix, moved, n_columns), left_out
