"""Graphs on a fixed number of columns, found by hashing, so that no vocabulary is kept.

The hash is part of the model-file format, as docs/model-files.md says. It must never change.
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
from ..kernels.entries import Rows
from ..kernels.hashing import hash_ngrams, hash_pairs
from ..params import GraphParams
from ..text.analyzers import BOUNDARY
from ..utils.arrays import Array
from ..utils.checks import check_integer
from .chunks import Chunk, Corpus
from .corpus import map_chunks, stack_chunks
from .counting import Span, count_edges

# Estimators hold arrays with a value per column, so a mistyped width must not fill the memory.
MAX_FEATURES = 1 << 30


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
    work = partial(_hash_chunk, params=params, n_features=int(n_features), dtype=dtype)
    corpus = Corpus.read(documents, params)
    return stack_chunks(map_chunks(work, corpus.chunks(warn), n_jobs), corpus, dtype)


def _hash_chunk(chunk: Chunk, params: GraphParams, n_features: int, dtype: Any) -> Rows:
    numbers = chunk.symbols.astype(np.uint64)
    if chunk.alphabet:
        numbers = np.frombuffer(b"".join(map(_digest, chunk.alphabet)), "<u8").take(chunk.symbols)
    vertices = [chunk.blank_vertices(rank, params) for rank in params.ranks]
    hashes = np.empty((len(vertices), len(numbers)), np.uint64)
    for rank, own, own_hashes in zip(params.ranks, vertices, hashes, strict=True):
        hash_ngrams(numbers, rank, own, own_hashes)

    def find_columns(rank_index: int, pairs: Array, kinds: Array, columns: Array) -> int:
        hash_pairs(pairs, hashes[rank_index], params.symmetric, n_features, kinds, columns)
        return n_features

    return count_edges(vertices, Span.whole(chunk.offsets), params, find_columns, dtype)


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
