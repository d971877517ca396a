"""Graphs, labels and sample weights, as every estimator reads them."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse, sparray, spmatrix
from sklearn.utils import check_array
from sklearn.utils.validation import check_non_negative, validate_data

from ..classification.labels import Targets, read_labels
from ..exceptions import InputError
from ..extraction.corpus import project_in_blocks
from ..graphs import Graphs, GraphSet, NGramGraph
from ..matrix import Attachment, GraphMatrix, require_attachment
from ..utils.arrays import Array, find_sorted
from ..utils.sparse import make_csr, require_valid_indices
from ..vocab import Vocabulary

GraphInput: TypeAlias = Graphs | Sequence[NGramGraph] | sparray | spmatrix | ArrayLike
Labels = Sequence[Hashable] | ArrayLike
Documents = Iterable[object]  # texts, or whatever else the analyzer reads
Series = Iterable[object] | ArrayLike
Rows = Iterable[object] | ArrayLike  # of (summary, references) and perhaps the source
RandomState = int | np.random.RandomState | None

_MAX_WEIGHT = 1e20  # sums of weights are kept in 32 bits


def read_targets(estimator: object, y: object, n_rows: int | None) -> Targets:
    if y is None:
        raise InputError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None."
        )
    return read_labels(y, n_rows)


def check_labels(estimator: object, y: object, n_rows: int | None) -> Array:
    """One label for each text."""
    return read_targets(estimator, y, n_rows).single


def check_sample_weight(sample_weight: ArrayLike | None, n_rows: int) -> Array:
    if sample_weight is None:
        return np.ones(n_rows)
    if np.isscalar(sample_weight):
        sample_weight = np.full(n_rows, sample_weight)
    weights: Array = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise InputError(f"`sample_weight` must have shape ({n_rows},), got {weights.shape}.")
    if (weights < 0).any():
        raise InputError("`sample_weight` must not be negative.")
    if (weights > _MAX_WEIGHT).any():
        raise InputError(f"`sample_weight` must be at most {_MAX_WEIGHT:g}. Scale it down.")
    return weights


def require_two_classes(estimator: object, labels: Array, weights: Array | None = None) -> None:
    present = np.unique(labels if weights is None else labels[weights > 0]).tolist()
    if not present:
        raise InputError("Every sample weight is zero; at least two classes need a positive one.")
    if len(present) == 1:
        raise InputError(
            f"{type(estimator).__name__} needs examples of at least two classes, but got only "
            f"one class: {present[0]!r}."
        )


def read_classes(
    estimator: object, y: object, n_rows: int | None, weights: Array | None = None
) -> tuple[Array, Array]:
    """The sorted classes of y, at least two, and each label's index among them."""
    labels = check_labels(estimator, y, n_rows)
    require_two_classes(estimator, labels, weights)
    return np.unique(labels, return_inverse=True)


def index_labels(classes: Array, labels: Array) -> Array:
    """Each label's index among the sorted classes."""
    if (is_unknown := ~np.isin(labels, classes)).any():
        raise InputError(
            f"The label {labels[is_unknown].tolist()[0]!r} is not among {classes.tolist()}."
        )
    return find_sorted(classes, labels)


def read_graphs(
    estimator: Any, X: Any, *, reset: bool, signed: bool = False
) -> tuple[csr_array, Attachment | None]:
    """Return X as a canonical matrix on the estimator's columns, with its attachment if any.

    With ``reset``, X defines the columns: sets ``n_features_in_`` and ``vocabulary_``.
    """
    X = join_graphs(X)
    if issparse(X):
        require_valid_indices(X)
    fitted = None if reset else estimator.vocabulary_
    matrix, attachment, is_checked = X, None, False
    if isinstance(X, Graphs):
        matrix, attachment = project_graphs(X, X.vocabulary if reset else fitted)
    elif isinstance(X, GraphMatrix):
        attachment, is_checked = X.attachment, _needs_no_conversion(X)
    else:
        _refuse_texts(estimator, X)
    if attachment is not None:
        _check_attachment(attachment, matrix.shape, fitted)
    # scikit-learn's checks take longer than a short text does, and ours seldom need any.
    if is_checked and all(X.shape) and (reset or X.shape[1] == estimator.n_features_in_):
        matrix, estimator.n_features_in_ = csr_array(X), X.shape[1]
    else:
        matrix = validate_data(
            estimator, matrix, reset=reset, accept_sparse="csr", dtype=[np.float64, np.float32]
        )
        if not signed:
            check_non_negative(matrix, type(estimator).__name__)
        matrix = _canonical(matrix)
    if reset:
        estimator.vocabulary_ = None if attachment is None else attachment.vocabulary
    return matrix, attachment


def read_whole_graphs(estimator: Any, X: GraphInput, *, reset: bool) -> tuple[GraphSet, Array]:
    """:func:`read_graphs` for measures, which need ranks and ``Attachment.left_out`` too."""
    matrix, attachment = read_graphs(estimator, X, reset=reset)
    whole = require_attachment(matrix, attachment, type(estimator).__name__)
    return GraphSet(matrix, whole.vocabulary), whole.left_out


def join_graphs(X: Any) -> Any:
    """A list of graphs as one set, and anything else as it is."""
    is_list_of_graphs = isinstance(X, list | tuple) and X and isinstance(X[0], Graphs)
    return GraphSet.from_graphs(X) if is_list_of_graphs else X


def project_graphs(graphs: Graphs, fitted: Vocabulary | None) -> tuple[csr_array, Attachment]:
    """The graphs on the fitted columns, and an account of their edges that have none."""
    if graphs.vocabulary == fitted:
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


def _needs_no_conversion(matrix: csr_array) -> bool:
    """Whether it is canonical, with finite and positive floats as weights."""
    if matrix.ndim != 2 or matrix.dtype.char not in "fd" or not matrix.has_canonical_format:
        return False
    return bool(matrix.data.min(initial=1) > 0 and matrix.data.max(initial=1) < np.inf)


def _refuse_texts(estimator: object, X: Any) -> None:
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
        raise InputError(
            "These graphs have no edge at all. Lower `lmin` or `min_df`, or set `pad=True`."
        )
    if fitted is not None and attachment.vocabulary != fitted:
        raise InputError(
            "These columns are other edges than the ones seen in fit. Use transform, not "
            "fit_transform, of the same NGramGraphTransformer that made the training matrix."
        )


def _canonical(matrix: Any) -> csr_array:
    if not issparse(matrix):
        matrix = csr_array(matrix)
    require_valid_indices(matrix)
    # A fresh wrapper, because SciPy caches its verdict on the object that it checks.
    matrix = make_csr(matrix.data, matrix.indices, matrix.indptr, matrix.shape[1])
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    return matrix
