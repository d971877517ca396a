"""Graphs, labels and sample weights, as every estimator reads them."""

from collections.abc import Collection, Hashable, Iterable, Sequence, Set
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse, sparray, spmatrix
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils import assert_all_finite, check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_non_negative, validate_data

from ..exceptions import InputError
from ..extraction.corpus import project_in_blocks
from ..graphs import Graphs, GraphSet, NGramGraph
from ..matrix import Attachment, GraphMatrix, require_attachment
from ..utils.arrays import Array, find_sorted
from ..utils.sparse import make_csr, require_valid_indices
from ..utils.tables import is_missing
from ..vocab import Vocabulary

GraphInput: TypeAlias = Graphs | Sequence[NGramGraph] | sparray | spmatrix | ArrayLike
Labels = Sequence[Hashable] | ArrayLike
Documents = Iterable[object]  # texts, or whatever else the analyzer reads
Series = Iterable[object] | ArrayLike
Rows = Iterable[object] | ArrayLike  # of (summary, references) and perhaps the source
RandomState = int | np.random.RandomState | None

_MAX_WEIGHT = 1e20  # sums of weights are kept in 32 bits


def check_labels(estimator: object, y: object, n_rows: int | None) -> Array:
    if y is None:
        raise InputError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None."
        )
    if n_rows is not None and read_label_sets(y, n_rows):
        raise InputError(
            f"This {type(estimator).__name__} takes one label a text: y should be a 1d array. "
            "Several need learning by margin, without noise removal."
        )
    if isinstance(y, list | tuple) and len(set(map(type, y))) > 1:
        _refuse_missing(y)  # before NumPy turns a NaN among strings into the label "nan"
    labels: Array = column_or_1d(y, warn=True)
    if n_rows is not None and len(labels) != n_rows:
        raise InputError(f"Got {n_rows} documents but {len(labels)} labels.")
    if labels.dtype == object:
        _refuse_missing(labels)
    assert_all_finite(labels, input_name="y")
    if labels.dtype.kind not in "USiub":  # its warning about many classes does not apply here
        check_classification_targets(labels)
    return labels


def _refuse_missing(labels: Any) -> None:
    for position, label in enumerate(labels):
        if is_missing(label):
            raise InputError(f"The label at position {position} is {label!r}. Drop that row.")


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


def read_label_sets(y: Any, n_rows: int) -> tuple[Array, csr_array] | None:
    """The classes and a 0/1 matrix, if y gives a text any number of labels; otherwise None.

    That is an indicator matrix, or a collection of names for each text.
    """
    y = y.to_list() if hasattr(y, "to_list") else y
    if not issparse(y) and len(getattr(y, "shape", ())) == 2:
        y = np.asarray(y)
    if getattr(y, "ndim", 1) == 1:
        rows = list(y) if isinstance(y, Collection) else []
        if not rows or not all(isinstance(row, list | tuple | Set | np.ndarray) for row in rows):
            return None
        if all(len(row) == 1 and not isinstance(row, Set) for row in rows):
            return None  # a column of single labels
        if all(isinstance(label, str) for row in rows for label in row):
            binarizer = MultiLabelBinarizer(sparse_output=True).fit(rows)
            return binarizer.classes_.astype(str), _indicator(binarizer.transform(rows), n_rows)
        if len(set(map(len, rows))) > 1 or isinstance(rows[0], Set):
            raise InputError("Give each text's labels as strings, or use MultiLabelBinarizer.")
        y = np.asarray(rows)
    return None if y.shape[1] == 1 else (np.arange(y.shape[1]), _indicator(y, n_rows))


def _indicator(y: Any, n_rows: int) -> csr_array:
    if issparse(y):
        require_valid_indices(y)
    values = y.tocsr().data if issparse(y) else y
    if y.shape[0] != n_rows:
        raise InputError(f"Got {n_rows} documents but {y.shape[0]} rows of labels.")
    if not y.shape[1] or not ((values == 0) | (values == 1)).all():
        raise InputError("Several labels a text must be a matrix of 0 and 1, a column per label.")
    return _canonical(csr_array(y.astype(np.float64)))


def index_labels(classes: Array, labels: Array) -> Array:
    """Each label's index among the sorted classes."""
    if (is_unknown := ~np.isin(labels, classes)).any():
        raise InputError(
            f"The label {labels[is_unknown].tolist()[0]!r} is not among {classes.tolist()}."
        )
    return find_sorted(classes, labels)


def index_label_sets(classes: Array, y: Any, n_rows: int, ignore_new: bool = False) -> csr_array:
    """Several labels a text as a 0/1 matrix, on classes that are already known."""
    rows = y.to_list() if hasattr(y, "to_list") else y
    if getattr(rows, "ndim", 1) == 1 and all(isinstance(x, str) for row in rows for x in row):
        names = classes.tolist()
        new = {name for row in rows for name in row}.difference(names)
        if any(isinstance(row, str) for row in rows) or (new and not ignore_new):
            raise InputError(f"Expected a list for each text, of the labels in fit: {names}.")
        binarizer = MultiLabelBinarizer(classes=names, sparse_output=True)
        return _indicator(binarizer.fit_transform([set(row) - new for row in rows]), n_rows)
    found = read_label_sets(y, n_rows)
    if found is None or len(found[0]) != len(classes):
        raise InputError(f"Expected a 0/1 matrix with a column for each of {len(classes)} labels.")
    return found[1]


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
