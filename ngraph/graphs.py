"""NGramGraph and GraphSet: rows of a sparse matrix over a shared vocabulary."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeVar, Unpack, overload

import numpy as np
from scipy.sparse import coo_array, csr_array

from .exceptions import InputError
from .extraction.chunks import Corpus
from .extraction.corpus import build_matrix
from .extraction.size import GRAPHS, require_room
from .params import GraphOptions, GraphParams
from .utils.arrays import Array, concatenated_ranges, number_keys, offsets_of, read_only
from .utils.sparse import (
    full_row,
    make_csr,
    require_valid_indices,
    row_blocks,
    row_range,
    stack_rows,
    with_columns,
    with_data,
)
from .vocab import Vocabulary, sum_by_rank

AnyGraphs = TypeVar("AnyGraphs", bound="Graphs")


def _operator(name: str) -> Any:
    """The method that calls this function of ``ops``. Each subclass declares its result type."""

    def apply(a: "Graphs", b: object) -> Any:
        from . import ops

        return getattr(ops, name)(a, b) if isinstance(b, Graphs) else NotImplemented

    return apply


class Graphs:
    """What one graph and a set of graphs share: storage and operators. Immutable.

    The constructor trusts its matrix to be canonical (sorted columns, positive weights), and
    ``counters`` to run parallel to its entries. Users call the ``from_`` methods.
    """

    __array_ufunc__ = None  # `array | graphs` must not broadcast over the graphs
    __or__ = _operator("union")
    __and__ = _operator("intersection")
    __sub__ = _operator("delta")
    __xor__ = _operator("inverse_intersection")

    def __init__(self, matrix: csr_array, vocabulary: Vocabulary, counters: Array | None = None):
        if matrix.format != "csr":
            raise InputError(f"Expected a CSR matrix, got {matrix.format}. Call its tocsr().")
        if matrix.shape[1] != len(vocabulary):
            raise InputError(f"{matrix.shape[1]} columns do not fit {len(vocabulary)} edges.")
        require_valid_indices(matrix)
        own = with_data(matrix, matrix.data.astype(np.float64, copy=False))
        self._arrays = [read_only(array) for array in (own.data, own.indices, own.indptr)]
        self._vocabulary = vocabulary
        self._counters = None if counters is None else read_only(counters)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.matrix, self._vocabulary, self._counters)

    @property
    def matrix(self) -> csr_array:
        """The weights, graphs x edges, on read-only arrays."""
        return csr_array(tuple(self._arrays), shape=(self.n_graphs, len(self._vocabulary)))

    @property
    def vocabulary(self) -> Vocabulary:
        """The edges that the columns of :attr:`matrix` stand for."""
        return self._vocabulary

    @property
    def params(self) -> GraphParams:
        """The parameters that the graphs were built with."""
        return self._vocabulary.params

    @property
    def counters(self) -> Array | None:
        """After ``ops.degrade``, a counter for each of ``matrix.data``; otherwise None."""
        return self._counters

    @property
    def n_graphs(self) -> int:
        """The number of rows of :attr:`matrix`."""
        return len(self._arrays[2]) - 1

    @cached_property
    def sizes(self) -> Array:
        """The number of arcs, graphs x ranks."""
        matrix = self.matrix
        sizes = [
            sum_by_rank(row_range(matrix, *block), self._vocabulary, 1.0)
            for block in row_blocks(matrix)
        ]
        return read_only(np.concatenate(sizes).astype(np.int64))

    def take(self, rows: Array) -> "GraphSet":
        """Select graphs by row number.

        Parameters
        ----------
        rows : ndarray of int
            None of them negative.

        Returns
        -------
        GraphSet
        """
        data, indices, indptr = self._arrays
        lengths = indptr[rows + 1] - indptr[rows]
        entries = concatenated_ranges(indptr[rows], lengths)
        matrix = make_csr(
            data[entries], indices[entries], offsets_of(lengths), len(self._vocabulary)
        )
        counters = None if self._counters is None else self._counters[entries]
        return GraphSet(matrix, self._vocabulary, counters)

    def compact(self) -> Self:
        """The same graphs over a vocabulary of only their own edges.

        Returns
        -------
        NGramGraph or GraphSet
        """
        data, indices, indptr = self._arrays
        used, columns = number_keys(indices)
        matrix = make_csr(data, columns, indptr, len(used))
        return type(self)(matrix, self._vocabulary.select(used), self._counters)

    def __array__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            f"A {type(self).__name__} cannot become a NumPy array. Use its sparse .matrix, "
            "or pairwise_similarity for a dense table of similarities."
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Graphs) or type(other) is not type(self):
            return NotImplemented
        if self.params != other.params:
            return False
        mine, theirs = ([*each._arrays, counters_or_zeros(each)] for each in align(self, other))
        return all(map(np.array_equal, mine, theirs))


class NGramGraph(Graphs):
    """The n-gram graphs of one text, one for each rank from ``lmin`` to ``lmax``. Immutable.

    Examples
    --------
    >>> graph = NGramGraph.from_text("abcde", dwin=1, window="nonsymmetric")
    >>> graph.edges(3)
    {('abc', 'bcd'): 1.0, ('bcd', 'cde'): 1.0}
    >>> graph.size()
    2
    """

    if TYPE_CHECKING:

        def __or__(self, other: AnyGraphs) -> AnyGraphs: ...

        __and__ = __sub__ = __xor__ = __or__

    @classmethod
    def from_text(cls, text: object, **params: Unpack[GraphOptions]) -> Self:
        """Build one text's graph.

        Parameters
        ----------
        text : str
            Or whatever ``analyzer`` reads, such as a list of tokens.
        **params
            The graph parameters of :class:`~ngraph.NGramGraphTransformer`.

        Returns
        -------
        NGramGraph

        References
        ----------
        Giannakopoulos (2010), "N-gram Graphs: A generic machine learning tool in the arsenal of
        NLP, Video Analysis and Adaptive Systems (Part I)".
        """
        return cls(*build_matrix([text], GraphParams.check(**params), np.float64, None))

    @classmethod
    def from_edges(
        cls, edges: Mapping[tuple[Any, Any], float], **params: Unpack[GraphOptions]
    ) -> Self:
        """Build a graph from its weighted edges.

        Parameters
        ----------
        edges : mapping of (source, target) to float
            As :meth:`edges` returns it. A symmetric edge may be given in one direction or both.
        **params
            The graph parameters of :class:`~ngraph.NGramGraphTransformer`.

        Returns
        -------
        NGramGraph
        """
        vocabulary, columns = Vocabulary.from_pairs(list(edges), GraphParams.check(**params))
        given = np.fromiter(edges.values(), np.float64, len(edges))
        if not (np.isfinite(given) & (given > 0)).all():
            raise InputError("Weights must be positive and finite; leave out an absent edge.")
        weights = np.empty(len(vocabulary))
        weights[columns] = given
        if (differs := weights[columns] != given).any():
            raise InputError(
                f"The two directions of {list(edges)[differs.argmax()]!r} have different weights. "
                'For a directed graph, set `window="nonsymmetric"`.'
            )
        return cls(full_row(weights), vocabulary)

    def size(self, rank: int | None = None) -> int:
        """The number of arcs, ``|G|``.

        Parameters
        ----------
        rank : int, optional
            By default all ranks.

        Returns
        -------
        int
        """
        ranks = slice(None) if rank is None else self._vocabulary.rank_index(rank)
        return int(self.sizes[0, ranks].sum())

    def edges(self, rank: int | None = None) -> dict[tuple[Any, Any], float]:
        """The weight of every arc. A symmetric edge appears in both directions.

        Parameters
        ----------
        rank : int, optional
            By default all ranks.

        Returns
        -------
        dict of (source, target) to float
        """
        weights, columns, _ = self._arrays
        span = slice(None) if rank is None else self._span(self._vocabulary.rank_index(rank))
        pairs, values = self._vocabulary.edges(columns[span]), weights[span].tolist()
        arcs = dict(zip(pairs, values, strict=True))
        if self.params.symmetric and pairs:
            sources, targets = zip(*pairs, strict=True)
            arcs.update(zip(zip(targets, sources, strict=True), values, strict=True))
        return arcs

    def adjacency(self, rank: int | None = None) -> csr_array:
        """The adjacency matrix of one rank.

        Parameters
        ----------
        rank : int, optional
            Needed if there are several ranks.

        Returns
        -------
        csr_array of shape (n_vertices, n_vertices)
            ``vocabulary.ngrams(rank)`` names its rows and columns.
        """
        index = self._vocabulary.rank_index(rank)
        table, span = self._vocabulary.tables[index], self._span(index)
        weights = self._arrays[0][span]
        edges = self._arrays[1][span] - self._vocabulary.rank_offsets[index]
        ends = np.stack([table.sources[edges], table.targets[edges]])
        if self.params.symmetric:
            is_pair = ends[0] != ends[1]
            ends = np.hstack([ends, ends[::-1, is_pair]])
            weights = np.append(weights, weights[is_pair])
        return coo_array((weights, tuple(ends)), shape=(len(table.grams),) * 2).tocsr()

    def _span(self, rank_index: int) -> slice:
        bounds = self._vocabulary.rank_offsets[rank_index : rank_index + 2]
        return slice(*self._arrays[1].searchsorted(bounds))

    def __repr__(self) -> str:
        weights, columns, _ = self._arrays
        heaviest = np.argsort(-weights, kind="stable")[:3]
        arrow = "<->" if self.params.symmetric else "->"
        edges = zip(self._vocabulary.edges(columns[heaviest]), weights[heaviest], strict=True)
        shown = [f"{source!r} {arrow} {target!r} {w:.3g}" for (source, target), w in edges]
        if len(weights) > len(shown):
            shown.append("...")
        return f"<NGramGraph: {self.size():,} arcs [{', '.join(shown)}]; {self.params.describe()}>"


class GraphSet(Graphs):
    """Many graphs as one sparse matrix, graphs x edges. Immutable.

    An integer index gives an :class:`NGramGraph`; a slice, an integer array or a mask gives a
    smaller set over the same vocabulary.

    Examples
    --------
    >>> graphs = GraphSet.from_texts(["banana", "bandana", "cabana"])
    >>> graphs.shape
    (3, 18)
    >>> graphs[[True, False, True]][1] == NGramGraph.from_text("cabana")
    True
    """

    if TYPE_CHECKING:

        def __or__(self, other: Graphs) -> "GraphSet": ...

        __and__ = __sub__ = __xor__ = __or__

    @classmethod
    def from_texts(
        cls, texts: Iterable[object], *, n_jobs: int | None = None, **params: Unpack[GraphOptions]
    ) -> Self:
        """Build a graph per text.

        Parameters
        ----------
        texts : iterable of str
            Or of whatever ``analyzer`` reads, such as lists of tokens.
        n_jobs : int, optional
            Threads; -1 for one per core.
        **params
            The graph parameters of :class:`~ngraph.NGramGraphTransformer`.

        Returns
        -------
        GraphSet
        """
        checked = GraphParams.check(**params)
        corpus = Corpus.read(texts, checked)
        require_room(corpus, [checked], GRAPHS)
        return cls(*build_matrix(corpus, checked, np.float64, n_jobs))

    @classmethod
    def from_graphs(cls, graphs: Iterable[Graphs]) -> Self:
        """Join graphs into one set.

        Parameters
        ----------
        graphs : iterable of NGramGraph or GraphSet
            Built with the same parameters, over any vocabularies.

        Returns
        -------
        GraphSet
        """
        parts = list(graphs)
        if not parts:
            raise InputError("Expected at least one graph.")
        parts = align(*parts)
        is_degraded = any(part.counters is not None for part in parts)
        counters = np.concatenate(list(map(counters_or_zeros, parts))) if is_degraded else None
        matrix = stack_rows((part.matrix for part in parts), np.float64)
        return cls(matrix, parts[0].vocabulary, counters)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of graphs, and of edges in their vocabulary."""
        return self.n_graphs, len(self._vocabulary)

    def __len__(self) -> int:
        return self.n_graphs

    def __iter__(self) -> Iterator[NGramGraph]:
        return (self[row] for row in range(len(self)))

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> NGramGraph: ...
    @overload
    def __getitem__(self, key: slice | Iterable[Any]) -> "GraphSet": ...
    def __getitem__(self, key: Any) -> Graphs:
        rows = row_selector(key)
        if rows is None:
            raise IndexError("A GraphSet is indexed by rows only; its .matrix has the columns.")
        if isinstance(rows, Integral):
            if not -len(self) <= int(rows) < len(self):
                raise IndexError(f"Graph {rows} is out of range in a set of {len(self)}.")
            one = self.take(np.array([int(rows) % len(self)]))
            return NGramGraph(one.matrix, self._vocabulary, one.counters)
        return self.take(np.arange(len(self))[rows])

    def __repr__(self) -> str:
        n_graphs, n_edges = self.shape
        return f"<GraphSet: {n_graphs:,} graphs over {n_edges:,} edges; {self.params.describe()}>"


def build_quietly(texts: Iterable[Any], params: GraphParams, n_jobs: int | None = None) -> GraphSet:
    """Graphs of pieces that the library cut itself, so without a warning about short ones."""
    return GraphSet(*build_matrix(texts, params, np.float64, n_jobs, warn=False))


def row_selector(key: Any) -> Any:
    """The rows of an index such as ``rows``, ``rows, :`` or ``rows, ...``; otherwise None."""
    if isinstance(key, tuple):
        if len(key) not in (1, 2) or not all(map(_selects_all, key[1:])):
            return None
        key = key[0]
    if key is Ellipsis:
        return slice(None)
    return key if np.ndim(key) <= 1 else None


def _selects_all(key: Any) -> bool:
    return key is Ellipsis or (isinstance(key, slice) and key == slice(None))


def counters_or_zeros(graphs: Graphs) -> Array:
    """A counter for each entry, also for graphs that were never degraded."""
    return np.zeros(graphs.matrix.nnz, np.int64) if graphs.counters is None else graphs.counters


def align(*operands: Graphs) -> list[Graphs]:
    """Return the same graphs over one vocabulary."""
    for operand in operands:
        if not isinstance(operand, Graphs):
            raise TypeError(
                f"Expected an NGramGraph or a GraphSet, got a {type(operand).__name__}. "
                "Build one with NGramGraph.from_text or GraphSet.from_texts."
            )
        operands[0].params.require_same(operand.params)
    if all(operand.vocabulary == operands[0].vocabulary for operand in operands):
        return list(operands)
    # A graph taken from a large set must not make the merge pay for that set's vocabulary.
    parts = [
        each.compact() if each.matrix.nnz < len(each.vocabulary) else each for each in operands
    ]
    union, columns = Vocabulary.merge([part.vocabulary for part in parts])
    return [
        type(part)(with_columns(part.matrix, own, len(union)), union, part.counters)
        for part, own in zip(parts, columns, strict=True)
    ]


def as_graphs(graphs: Graphs | Iterable[Graphs]) -> Graphs:
    """Accept a list of graphs wherever a set is expected."""
    return graphs if isinstance(graphs, Graphs) else GraphSet.from_graphs(graphs)


def require_pairs(*operands: Graphs) -> None:
    """Sets pair up row by row, and a single graph with every row."""
    lengths = [len(operand) for operand in operands if isinstance(operand, GraphSet)]
    if len(set(lengths)) > 1:
        raise InputError(
            f"Sets of {' and '.join(map(str, lengths))} graphs cannot be paired row by row. "
            "Give sets of one length, or use pairwise_similarity for all pairs."
        )
