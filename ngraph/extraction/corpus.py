"""Documents -> one matrix, over their own vocabulary or over a fitted one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from ..kernels.entries import Rows, drop_unknown
from ..params import GraphParams
from ..utils.arrays import Array
from ..utils.parallel import iter_parallel
from ..utils.progress import progress_of_step
from ..utils.sparse import canonical, join_columns, row_blocks, row_range, stack_rows
from ..vocab import Vocabulary, project
from .chunks import Chunk, Corpus
from .counting import Span, count_edges, count_on_vocabulary
from .fitting import number_corpus

Block = tuple[csr_array, Vocabulary]
Part = TypeVar("Part")

# A larger look-up table is built again when needed, which leaves its memory for training.
_KEPT_EDGES = 1 << 21
_CHUNKS_SENT_AT_ONCE = 64  # to another process, which needs a copy of the vocabulary each time


def build_matrix(
    documents: Any, params: GraphParams, dtype: DTypeLike, n_jobs: int | None, warn: bool = True
) -> Block:
    """Return documents x edges, and the vocabulary of all the edges."""
    corpus = Corpus.read(documents, params)
    guess = int(corpus.loads.sum()) + 2 * params.padding(params.lmax) * len(corpus.documents)
    vocabulary, vertices, spans = number_corpus(corpus.chunks(warn), params, guess, n_jobs)
    parts = (
        ([each[offsets[0] : limit] for each in vertices], offsets - offsets[0])
        for offsets, limit, _ in spans
    )
    vocabulary._look_up_tables.build_edges(n_jobs)
    precision = np.float32 if dtype == np.float32 else np.float64
    work = partial(_count_known, vocabulary=vocabulary, dtype=precision)
    matrices = map_chunks(work, parts, n_jobs)
    matrix = stack_chunks(matrices, corpus, dtype)
    if len(vocabulary) > _KEPT_EDGES:
        del vocabulary._look_up_tables
    return matrix, vocabulary


def project_matrix(
    documents: Any, vocabulary: Vocabulary, dtype: DTypeLike, n_jobs: int | None, warn: bool = True
) -> tuple[csr_array, Array]:
    """Return documents x the vocabulary's edges, and the totals of the other edges."""
    corpus = Corpus.read(documents, vocabulary.params)
    vocabulary._look_up_tables.build_edges(n_jobs)
    parts = map_chunks(partial(_project_chunk, vocabulary=vocabulary), corpus.chunks(warn), n_jobs)
    return _with_totals(parts, lambda matrices: stack_chunks(matrices, corpus, dtype))


def project_in_blocks(
    matrix: csr_array, vocabulary: Vocabulary, columns: Array, n_columns: int
) -> tuple[csr_array, Array]:
    """:func:`~ngraph.vocab.project` for a whole corpus, with small temporary arrays."""
    parts = (
        project(row_range(matrix, *block), vocabulary, columns, n_columns)
        for block in row_blocks(matrix)
    )
    loads = np.diff(matrix.indptr) + 1
    return _with_totals(parts, lambda matrices: stack_rows(matrices, matrix.dtype, loads))


def join_kinds(matrices: Sequence[csr_array], is_hashed: bool) -> csr_array:
    """Several kinds of graph of the same texts in one matrix. Hashed ones share their columns."""
    return canonical(sum(matrices[1:], matrices[0])) if is_hashed else join_columns(matrices)


def map_chunks(
    work: Callable[[Any], Part], chunks: Iterable[Any], n_jobs: int | None
) -> Iterator[Part]:
    """On threads, or on joblib's active backend. ``work`` is no closure, so that it can be sent."""
    return iter_parallel(work, chunks, n_jobs, batch_size=_CHUNKS_SENT_AT_ONCE)


def stack_chunks(matrices: Iterable[Rows], corpus: Corpus, dtype: DTypeLike) -> csr_array:
    """Stack the matrices of a corpus's chunks as they arrive, and show the progress."""
    with progress_of_step("Building graphs", len(corpus.documents)) as advance:

        def counted() -> Iterator[Rows]:
            for matrix in matrices:
                advance(matrix.shape[0])
                yield matrix

        return stack_rows(counted(), dtype, corpus.loads)


def _with_totals(
    parts: Iterable[tuple[csr_array, Array]], stack: Callable[[Iterable[csr_array]], csr_array]
) -> tuple[csr_array, Array]:
    left_out = []

    def matrices() -> Iterator[csr_array]:
        for matrix, totals in parts:
            left_out.append(totals)
            yield matrix

    return stack(matrices()), np.concatenate(left_out)


def _count_known(part: tuple[list[Array], Array], vocabulary: Vocabulary, dtype: Any) -> Rows:
    def find_columns(rank_index: int, pairs: Array, kinds: Array, columns: Array) -> int:
        vocabulary._look_up_tables.find_edges(rank_index, pairs, columns)
        return len(vocabulary)

    vertices, offsets = part
    return count_edges(vertices, Span.whole(offsets), vocabulary.params, find_columns, dtype)


def _project_chunk(chunk: Chunk, vocabulary: Vocabulary) -> tuple[Rows, Array]:
    (weights, columns, indptr, (n_rows, _)), unknown = count_on_vocabulary(chunk, vocabulary)
    left_out = np.zeros((n_rows, len(vocabulary.tables), 2))
    size = drop_unknown(indptr, columns, weights, len(vocabulary), *unknown, left_out.reshape(-1))
    return Rows(weights[:size], columns[:size], indptr, (n_rows, len(vocabulary))), left_out
