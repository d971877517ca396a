"""What travels between pipeline steps, and the one adapter through which estimators read it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.utils.validation import check_non_negative, validate_data

from .exceptions import InputError
from .extraction.corpus import project_in_blocks
from .graphs import Graphs, GraphSet, row_selector
from .utils.arrays import Array
from .utils.sparse import make_csr
from .vocab import Vocabulary


@dataclass(frozen=True, eq=False)
class Attachment:
    """What a bare matrix loses of its graphs."""

    vocabulary: Vocabulary
    # Rows x ranks x 2: the number of arcs that have no column, and their squared weights' sum.
    left_out: Array

    @classmethod
    def complete(cls, vocabulary: Vocabulary, n_rows: int) -> "Attachment":
        return cls(vocabulary, np.zeros((n_rows, len(vocabulary.tables), 2)))


class GraphMatrix(csr_array):
    """A ``csr_array`` that remembers its graphs through row selection and pickling.

    SciPy keeps the class but not the attribute through any other operation, which is right:
    the result no longer holds those graphs.
    """

    attachment: Attachment | None = None

    def __getitem__(self, key: Any) -> Any:
        result = super().__getitem__(key)
        if self.attachment is not None and isinstance(result, GraphMatrix) and result.ndim == 2:
            rows = None if issparse(key) else row_selector(key)
            if rows is not None and result.shape[1] == self.shape[1]:
                left_out = self.attachment.left_out
                selected = left_out[rows].reshape(-1, *left_out.shape[1:])
                result.attachment = replace(self.attachment, left_out=selected)
        return result


def attach(matrix: csr_array, attachment: Attachment | None) -> GraphMatrix:
    result = GraphMatrix(matrix)
    result.attachment = attachment
    return result


def require_attachment(attachment: Attachment | None, purpose: str) -> Attachment:
    if attachment is None:
        raise InputError(
            f"{purpose} needs whole graphs, but this matrix has lost its ranks and its unseen "
            "edges. They survive only row selection and GraphNoiseRemover, not a copy, arithmetic, "
            "ColumnTransformer or another step. Pass NGramGraphTransformer's output directly, "
            "or a GraphSet."
        )
    return attachment


def read_graphs(estimator: Any, X: Any, *, reset: bool) -> tuple[csr_array, Attachment | None]:
    """Return X as a canonical matrix on the estimator's columns, with its attachment if any.

    With ``reset``, X defines the columns: sets ``n_features_in_`` and ``vocabulary_``.
    """
    if isinstance(X, list | tuple) and X and isinstance(X[0], Graphs):
        X = GraphSet.from_graphs(X)
    fitted = None if reset else estimator.vocabulary_
    attachment: Attachment | None
    if isinstance(X, Graphs):
        matrix, attachment = _from_graph_set(X, fitted, reset)
    else:
        matrix, attachment = X, X.attachment if isinstance(X, GraphMatrix) else None
        _refuse_texts(estimator, X)
    if attachment is not None:
        _check_attachment(attachment, matrix.shape, fitted)
    matrix = validate_data(
        estimator, matrix, reset=reset, accept_sparse="csr", dtype=[np.float64, np.float32]
    )
    check_non_negative(matrix, type(estimator).__name__)
    if reset:
        estimator.vocabulary_ = None if attachment is None else attachment.vocabulary
    return _canonical(matrix), attachment


def _from_graph_set(
    graphs: Graphs, fitted: Vocabulary | None, reset: bool
) -> tuple[csr_array, Attachment]:
    if reset or graphs.vocabulary == fitted:
        return graphs.matrix, Attachment.complete(graphs.vocabulary, graphs.n_graphs)
    if fitted is None:
        raise InputError(
            "This estimator was fitted on a bare matrix, so it cannot tell which of its columns "
            "a GraphSet's edges are. Pass a matrix with the same columns, or fit on a GraphSet."
        )
    fitted.params.require_same(graphs.params)
    graphs = graphs.compact() if graphs.matrix.nnz < len(graphs.vocabulary) else graphs
    columns = fitted.locate(graphs.vocabulary)
    matrix, left_out = project_in_blocks(graphs.matrix, graphs.vocabulary, columns, len(fitted))
    return matrix, Attachment(fitted, left_out)


def _refuse_texts(estimator: Any, X: Any) -> None:
    is_flat = isinstance(X, list | tuple) or (not issparse(X) and getattr(X, "ndim", 0) == 1)
    if isinstance(X, str) or (is_flat and isinstance(next(iter(X), None), str)):
        raise InputError(
            f"{type(estimator).__name__} takes graphs, not texts. Put NGramGraphTransformer() "
            "before it in a Pipeline."
        )


def _check_attachment(
    attachment: Attachment, shape: tuple[int, int], fitted: Vocabulary | None
) -> None:
    if shape != (len(attachment.left_out), len(attachment.vocabulary)):
        raise InputError("This matrix was resized in place and no longer holds its graphs.")
    if not shape[1]:
        raise InputError("These graphs have no edge at all. Lower lmin or min_df, or set pad=True.")
    if fitted is not None and attachment.vocabulary != fitted:
        raise InputError(
            "These columns are other edges than the ones seen in fit. Use transform, not "
            "fit_transform, of the same NGramGraphTransformer that made the training matrix."
        )


def _canonical(matrix: Any) -> csr_array:
    if not issparse(matrix):
        matrix = csr_array(matrix)
    # A fresh wrapper, because SciPy caches its verdict on the object that it checks.
    matrix = make_csr(matrix.data, matrix.indices, matrix.indptr, matrix.shape[1])
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    return matrix
