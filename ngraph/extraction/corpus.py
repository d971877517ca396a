"""Documents -> one matrix: runs the extraction kernel on chunks and joins the results."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from ..exceptions import ShortTextWarning
from ..params import GraphParams
from ..text.analyzers import Symbols, add_padding, analyze
from ..utils.arrays import Array, index_dtype, offsets_of
from ..utils.parallel import iter_parallel, peek, run_parallel
from ..utils.progress import progress_of_step
from ..utils.sparse import full_row, make_csr, row_blocks, row_range, shares_done, stack_rows
from ..utils.terminal import warn_user
from ..vocab import Vocabulary, project
from .chunks import Chunk, Corpus, cut_into_chunks
from .kernel import extract
from .waiting import WaitingVocabularies

Block = tuple[csr_array, Vocabulary]
Finished = TypeVar("Finished")


def build_matrix(
    documents: Any, params: GraphParams, dtype: DTypeLike, n_jobs: int | None, warn: bool = True
) -> tuple[csr_array, Vocabulary]:
    """Return documents x edges, and the vocabulary of all the edges."""
    corpus = Corpus.read(documents, params)
    return join_blocks(map_blocks(corpus, _as_block, n_jobs, warn), dtype, n_jobs, corpus.loads)


def project_matrix(
    documents: Any, vocabulary: Vocabulary, dtype: DTypeLike, n_jobs: int | None, warn: bool = True
) -> tuple[csr_array, Array]:
    """Return documents x the vocabulary's edges, and the totals of the other edges."""
    corpus = Corpus.read(documents, vocabulary.params)
    finish = partial(_project_block, vocabulary=vocabulary)
    return _stack_projected(map_blocks(corpus, finish, n_jobs, warn), dtype, corpus.loads)


# These two are module-level functions: not every joblib backend can send a closure to a worker.
def _as_block(matrix: csr_array, own: Vocabulary) -> Block:
    return matrix, own


def _project_block(
    matrix: csr_array, own: Vocabulary, vocabulary: Vocabulary
) -> tuple[csr_array, Array]:
    return project(matrix, own, vocabulary.locate(own), len(vocabulary))


def project_in_blocks(
    matrix: csr_array, vocabulary: Vocabulary, columns: Array, n_columns: int
) -> tuple[csr_array, Array]:
    """:func:`~ngraph.vocab.project` for a whole corpus, with small temporary arrays."""
    parts = (
        project(row_range(matrix, *block), vocabulary, columns, n_columns)
        for block in row_blocks(matrix)
    )
    return _stack_projected(parts, matrix.dtype, np.diff(matrix.indptr) + 1)


def _stack_projected(
    parts: Iterable[tuple[csr_array, Array]], dtype: DTypeLike, loads: Array
) -> tuple[csr_array, Array]:
    left_out = []

    def matrices() -> Iterator[csr_array]:
        for matrix, totals in parts:
            left_out.append(totals)
            yield matrix

    return stack_rows(matrices(), dtype, loads), np.concatenate(left_out)


def map_blocks(
    corpus: Corpus,
    finish: Callable[[csr_array, Vocabulary], Finished],
    n_jobs: int | None,
    warn: bool = True,
) -> Iterator[Finished]:
    """Yield what ``finish`` makes of the graphs of consecutive groups of whole documents.

    Without ``warn``, texts that are too short for an edge pass in silence: for sentences, senses
    and batches, whose positions would mean nothing to the user.
    """
    documents, params = corpus.documents, corpus.params
    too_short: list[int] = []
    chunks = cut_into_chunks(_analyze_all(documents, params, too_short), params)
    results = iter_parallel(partial(_process, params=params, finish=finish), chunks, n_jobs)
    with progress_of_step("Building graphs", len(documents)) as advance:
        for long_row, group in groupby(results, key=lambda result: result[0]):
            if long_row is None:
                for _, n_documents, part in group:
                    advance(n_documents)
                    yield part
            else:
                yield finish(*_add_pieces((part for *_, part in group), n_jobs))
                advance()
    if warn:
        remedy = f"An edge needs over `lmin={params.lmin}` symbols; lower it or set `pad=True`."
        warn_of_empty(too_short, len(documents), "texts are too short for an edge", remedy)


def warn_of_empty(positions: list[int], total: int, complaint: str, remedy: str) -> None:
    if positions:
        message = (
            f"{len(positions)} of {total} {complaint} (the first is at position {positions[0]}): "
            f"their graphs are empty and score 0. {remedy}"
        )
        warn_user(message, ShortTextWarning)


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
) -> tuple[int | None, int, Any]:
    """A piece of a long document stays unfinished, under its row, until the rest are done."""
    block = extract(chunk, params)
    is_whole = chunk.owned is None and not chunk.before
    return (None, len(chunk.pieces), finish(*block)) if is_whole else (chunk.first_row, 0, block)


def _add_pieces(pieces: Iterable[Block], n_jobs: int | None) -> Block:
    # A piece holds each of its own edges, as a rule in one row, so dense weights take least room.
    amounts, waiting = [], WaitingVocabularies()
    for matrix, own in pieces:
        amounts.append(matrix.toarray())
        waiting.add(own)
    vocabulary, columns = waiting.merge(n_jobs)
    weights = np.zeros((len(amounts[0]), len(vocabulary)))
    for own_amounts, own_columns in zip(amounts, columns, strict=True):
        for row, own_row in zip(weights, own_amounts, strict=True):
            row[own_columns] += own_row
    return full_row(weights[0]) if len(weights) == 1 else csr_array(weights), vocabulary


def join_blocks(
    blocks: Iterable[Block], dtype: DTypeLike, n_jobs: int | None, loads: Array | None = None
) -> Block:
    """Stack blocks over the union of their vocabularies, holding no block longer than needed."""
    first, blocks = peek(blocks)
    if len(first) == 1:
        return stack_rows([first[0][0]], dtype), first[0][1]
    waiting, sizes, shares = WaitingVocabularies(), [], shares_done(loads)

    def matrices() -> Iterator[csr_array]:
        for matrix, own in blocks:
            waiting.add(own, shares(matrix.shape[0]))
            sizes.append(matrix.nnz)
            yield matrix

    stacked = stack_rows(matrices(), dtype, loads)  # each block still on its own columns
    vocabulary, columns = waiting.merge(n_jobs)
    indices = stacked.indices.astype(index_dtype(max(stacked.nnz, len(vocabulary))), copy=False)
    starts = offsets_of(sizes)

    def move(block: int) -> None:
        own = indices[starts[block] : starts[block + 1]]
        own[:] = columns[block].take(own)

    run_parallel(move, range(len(sizes)), n_jobs, shares_memory=True)
    return make_csr(stacked.data, indices, stacked.indptr, len(vocabulary)), vocabulary
