"""Documents -> one matrix: runs the extraction kernel on chunks and joins the results."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from .analyzers import Symbols, add_padding, analyze
from .arrays import Array, index_dtype, offsets_of, parked
from .chunks import Chunk, cut_into_chunks
from .documents import check_documents
from .entries import make_csr, project, row_blocks, row_range
from .extract import extract
from .parallel import run_parallel
from .params import GraphParams
from .vocab import RankTable, Vocabulary

Block = tuple[csr_array, Vocabulary]
Finished = TypeVar("Finished")


class ShortTextWarning(UserWarning):
    """A text that is not empty was too short to have an edge."""


def build_matrix(
    documents: Any, params: GraphParams, dtype: DTypeLike, n_jobs: int | None
) -> tuple[csr_array, Vocabulary]:
    """Return documents x edges, and the vocabulary of all the edges."""
    blocks = map_blocks(documents, params, _park, n_jobs)
    return join_blocks(blocks, dtype, n_jobs)


def _park(matrix: csr_array, vocabulary: Vocabulary) -> Block:
    tables = [RankTable(t.grams, parked(t.sources), parked(t.targets)) for t in vocabulary.tables]
    return _park_matrix(matrix), Vocabulary(vocabulary.params, vocabulary.alphabet, tables)


def _park_matrix(matrix: csr_array) -> csr_array:
    return make_csr(parked(matrix.data), parked(matrix.indices), matrix.indptr, matrix.shape[1])


def project_matrix(
    documents: Any, vocabulary: Vocabulary, dtype: DTypeLike, n_jobs: int | None
) -> tuple[csr_array, Array]:
    """Return documents x the vocabulary's edges, and the totals of the other edges."""

    def finish(matrix: csr_array, own: Vocabulary) -> tuple[csr_array, Array]:
        known, left_out = project(matrix, own, vocabulary.locate(own), len(vocabulary))
        return _park_matrix(known), left_out

    return _stack_projected(map_blocks(documents, vocabulary.params, finish, n_jobs), dtype, n_jobs)


def project_in_blocks(
    matrix: csr_array, vocabulary: Vocabulary, columns: Array, n_columns: int
) -> tuple[csr_array, Array]:
    """:func:`~ngraph.entries.project` for a whole corpus, with small temporary arrays."""
    parts = [
        project(row_range(matrix, *block), vocabulary, columns, n_columns)
        for block in row_blocks(matrix)
    ]
    return _stack_projected(parts, matrix.dtype, None)


def _stack_projected(
    parts: list[tuple[csr_array, Array]], dtype: DTypeLike, n_jobs: int | None
) -> tuple[csr_array, Array]:
    matrices, left_out = [matrix for matrix, _ in parts], np.concatenate([out for _, out in parts])
    parts.clear()
    return stack_rows(matrices, None, matrices[0].shape[1], dtype, n_jobs), left_out


def map_blocks(
    documents: Any,
    params: GraphParams,
    finish: Callable[[csr_array, Vocabulary], Finished],
    n_jobs: int | None,
) -> list[Finished]:
    """Apply ``finish`` to the graphs of consecutive groups of whole documents."""
    documents = check_documents(documents, params.analyzer)
    too_short: list[int] = []
    chunks = cut_into_chunks(_analyze_all(documents, params, too_short), params)
    results = run_parallel(partial(_process, params=params, finish=finish), chunks, n_jobs)
    finished: list[Finished] = []
    for long_row, group in groupby(results, key=lambda result: result[0]):
        parts = [part for _, part in group]
        finished += parts if long_row is None else [finish(*_add_pieces(parts, n_jobs))]
    if too_short:
        warnings.warn(
            f"{len(too_short)} of {len(documents)} texts are too short for an edge (the first is "
            f"at position {too_short[0]}): their graphs are empty and score 0. An edge needs more "
            f"than lmin={params.lmin} symbols; lower lmin or set pad=True.",
            ShortTextWarning,
            stacklevel=4,
        )
    return finished


def _analyze_all(
    documents: list[Any], params: GraphParams, too_short: list[int]
) -> Iterator[Symbols]:
    for position, document in enumerate(documents):
        symbols = add_padding(analyze(document, params), params)
        has_edge = bool(symbols) if params.pad else len(symbols) > params.lmin
        if not has_edge and (symbols or (isinstance(document, str) and document)):
            too_short.append(position)
        yield symbols


def _process(
    chunk: Chunk, params: GraphParams, finish: Callable[..., Any]
) -> tuple[int | None, Any]:
    """A piece of a long document stays unfinished, under its row, until the rest are done."""
    block = extract(chunk, params)
    return (None, finish(*block)) if chunk.is_whole else (chunk.first_row, _park(*block))


def _add_pieces(pieces: list[Block], n_jobs: int | None) -> Block:
    vocabulary, columns = Vocabulary.merge([own for _, own in pieces], n_jobs)
    weights = np.zeros(len(vocabulary))
    for (matrix, _), own_columns in zip(pieces, columns, strict=True):
        weights[own_columns] += matrix.data  # one row, which holds each of its own edges once
    indptr = np.array([0, len(weights)])
    return make_csr(weights, np.arange(len(weights)), indptr, len(weights)), vocabulary


def join_blocks(blocks: list[Block], dtype: DTypeLike, n_jobs: int | None) -> Block:
    """Stack blocks over the union of their vocabularies. Empties the list, to free memory."""
    vocabulary, columns = Vocabulary.merge([own for _, own in blocks], n_jobs)
    matrices = [matrix for matrix, _ in blocks]
    blocks.clear()
    return stack_rows(matrices, columns, len(vocabulary), dtype, n_jobs), vocabulary


def stack_rows(
    matrices: list[Any],
    columns: Sequence[Array] | None,
    n_columns: int,
    dtype: DTypeLike,
    n_jobs: int | None,
) -> csr_array:
    """Stack matrices, moving each one's columns if asked. Releases each once it is copied."""
    indptr = offsets_of(np.concatenate([np.diff(matrix.indptr) for matrix in matrices]))
    starts = offsets_of([matrix.nnz for matrix in matrices])
    data = np.empty(starts[-1], dtype)
    indices = np.empty(starts[-1], index_dtype(max(starts[-1], n_columns)))

    def copy(index: int) -> None:
        matrix, matrices[index] = matrices[index], None
        span = slice(starts[index], starts[index + 1])
        data[span] = matrix.data
        indices[span] = matrix.indices if columns is None else columns[index].take(matrix.indices)

    run_parallel(copy, range(len(matrices)), n_jobs, shares_memory=True)
    return make_csr(data, indices, indptr, n_columns)
