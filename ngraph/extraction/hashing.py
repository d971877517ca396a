"""Graphs on a fixed number of columns, found by hashing, so that no vocabulary is kept.

The hash is part of the model-file format, and docs/scaling.md specifies it. It must never change.
"""

from collections.abc import Hashable
from functools import partial
from hashlib import blake2b
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from ..exceptions import InputError
from ..params import GraphParams
from ..text.analyzers import BOUNDARY
from ..utils.arrays import Array, bits_for, run_offsets, sort_with_order
from ..utils.checks import check_integer
from ..utils.sparse import make_csr, stack_rows
from ..vocab import Vocabulary
from .chunks import Corpus
from .corpus import map_blocks

# Estimators hold arrays with a value per column, so a mistyped width must not fill the memory.
MAX_FEATURES = 1 << 30

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def check_n_features(n_features: Any) -> int:
    return check_integer("n_features", n_features, 1, MAX_FEATURES)


def hashed_matrix(
    documents: Any,
    params: GraphParams,
    n_features: int,
    dtype: DTypeLike,
    n_jobs: int | None,
    warn: bool = True,
) -> csr_array:
    """Return documents x ``n_features``. The weights of edges that share a column add up."""
    n_features = check_n_features(n_features)
    finish = partial(_hash_block, n_features=n_features, dtype=dtype)
    corpus = Corpus.read(documents, params)
    return stack_rows(map_blocks(corpus, finish, n_jobs, warn), dtype, corpus.loads)


def edge_columns(vocabulary: Vocabulary, n_features: int) -> Array:
    """The hashed column of each of a vocabulary's edges.

    Examples
    --------
    >>> from ngraph import NGramGraph
    >>> edge_columns(NGramGraph.from_text("abcd").vocabulary, 2**20).tolist()
    [587442]
    """
    symbols = _symbol_numbers(vocabulary)
    hashes = []
    for table in vocabulary.tables:
        vertices = np.full(len(table.grams), table.grams.shape[1], np.uint64)
        for nth_symbols in table.grams.T:
            vertices = _combine(vertices, symbols.take(nth_symbols))
        first, second = vertices.take(table.sources), vertices.take(table.targets)
        if vocabulary.params.symmetric:
            first, second = np.minimum(first, second), np.maximum(first, second)
        hashes.append(_combine(first, second))
    columns = np.concatenate(hashes)
    columns >>= 32  # scaling the upper half is several times faster than a remainder
    columns *= np.uint64(n_features)
    columns >>= 32
    return columns.view(np.int64)


def _combine(state: Array, value: Array) -> Array:
    """Mix a value into a hash with SplitMix64's finaliser. Arithmetic wraps at 64 bits."""
    mixed: Array = state * _MULTIPLIER
    mixed += value
    mixed ^= mixed >> 30
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> 27
    mixed *= np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> 31
    return mixed


def _symbol_numbers(vocabulary: Vocabulary) -> Array:
    alphabet: Any = vocabulary.alphabet
    if vocabulary.params.analyzer == "char":
        return np.fromiter(map(ord, alphabet), np.uint64, len(alphabet))
    return np.frombuffer(b"".join(map(_digest, alphabet)), "<u8").astype(np.uint64)


def _digest(symbol: Hashable) -> bytes:
    return blake2b(_spell(symbol), digest_size=8).digest()


def _spell(symbol: Any) -> bytes:
    """Bytes that are the same for equal symbols, such as 1, 1.0 and True, in every process."""
    if isinstance(symbol, str):
        return b"s" + symbol.encode("utf-8", "surrogatepass")
    if isinstance(symbol, bytes):
        return b"b" + symbol
    if isinstance(symbol, Integral | np.bool_):
        return b"i%d" % int(symbol)
    if isinstance(symbol, Real):
        number = float(symbol)
        return _spell(int(number)) if number.is_integer() else b"f" + number.hex().encode()
    if isinstance(symbol, tuple):
        return b"t" + b"".join(map(_digest, symbol))
    if isinstance(symbol, frozenset):
        return b"z" + b"".join(sorted(map(_digest, symbol)))
    if symbol is None or symbol is BOUNDARY:
        return b"n" if symbol is None else b"p"
    raise InputError(
        f"`n_features` cannot hash the symbol {symbol!r:.40} ({type(symbol).__name__}) alike on "
        "every machine. Use strings, bytes, numbers, None, or tuples or frozensets of those."
    )


def _hash_block(
    matrix: csr_array, vocabulary: Vocabulary, n_features: int, dtype: DTypeLike
) -> csr_array:
    column_bits = bits_for(n_features)
    row_keys = np.arange(matrix.shape[0] + 1) << column_bits
    cells = edge_columns(vocabulary, n_features).take(matrix.indices)
    cells |= np.repeat(row_keys[:-1], np.diff(matrix.indptr))
    cells, order = sort_with_order(cells)
    weights = matrix.data.take(order).astype(np.float64)
    starts = run_offsets(cells)[:-1]
    if len(starts) < len(cells):
        cells, weights = cells.take(starts), np.add.reduceat(weights, starts)
    indptr = cells.searchsorted(row_keys)
    cells &= (1 << column_bits) - 1
    return make_csr(weights.astype(dtype, copy=False), cells, indptr, n_features)
