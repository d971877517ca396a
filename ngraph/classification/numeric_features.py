"""Numeric columns beside the edges, such as a price: their value counts, not their presence."""

import math

import numpy as np
from scipy.sparse import csr_array

from ..utils.arrays import Array, number_keys
from ..utils.sparse import canonical, column_sums, make_csr
from ..utils.terminal import warn_user

# Beside a text of length 1: the size of one feature's standard deviation, and of all together.
_SIZE, _WHOLE_SIZE = 0.3, 1.0
# Some edges are in most texts too. Their count is often the same, or follows the text's size.
_MOSTLY, _FOLLOWS_SIZE = 0.25, 0.3
_HEAVIEST_EDGE = 0.9  # in a row of length 1
_DROWNING_SHARE = 0.25  # of the sum of all squared values


def centre_numeric_features(matrix: csr_array, weights: Array) -> tuple[csr_array, csr_array]:
    """The matrix with its numeric features centred, and the one row that was subtracted.

    A column is numeric if most rows have a value, and those vary without following the text's size.
    Edges that are already weighted vary too, so beside those it must also exceed an edge's weight.
    Centring gives them negative values, by which :func:`numeric_scales` knows them.
    """
    columns = np.flatnonzero(column_sums(matrix, weights) > weights.sum() / 2)
    values = matrix[:, columns].toarray().astype(np.float64)
    sizes = np.log1p(np.diff(matrix.indptr) - np.count_nonzero(values, axis=1))
    shares = weights / weights.sum()
    # A sum's last bits follow the order of the rows, and would shuffle the order of learning.
    means = (shares @ values).astype(np.float32).astype(np.float64)
    sizes -= shares @ sizes
    commonest = [np.bincount(number_keys(x)[1], shares * (x != 0)).max() for x in values.T]
    is_varied = np.array(commonest) <= _MOSTLY * (shares @ (values != 0))
    if _has_weighted_edges(matrix, values):
        is_varied &= (values.max(axis=0) > _HEAVIEST_EDGE) | (values.min(axis=0) < 0)
    values -= means
    deviations = np.sqrt(shares @ values**2 * (shares @ sizes**2))
    covariances = np.abs((shares * sizes) @ values)
    is_numeric = is_varied & (covariances <= _FOLLOWS_SIZE * deviations + 1e-12)
    indptr = np.array([0, is_numeric.sum()])
    centres = make_csr(means[is_numeric], columns[is_numeric], indptr, matrix.shape[1])
    if not centres.nnz:
        return matrix, centres
    return canonical(matrix - centres[np.zeros(len(weights), int)]), centres


def _has_weighted_edges(matrix: csr_array, filled: Array) -> bool:
    """Whether most values outside the well-filled columns are fractions, and so no counts."""
    n_values = matrix.nnz - np.count_nonzero(filled)
    n_fractions = np.count_nonzero(matrix.data < 1) - np.count_nonzero((filled < 1) & (filled != 0))
    return bool(n_fractions > n_values / 2)


def _warn_of_unscaled_column(matrix: csr_array) -> None:
    """A preweighted column is taken as it is, so a raw price would leave the text no say."""
    if matrix.data.max(initial=0) <= 1:
        return
    squares = np.bincount(matrix.indices, np.square(matrix.data, dtype=np.float64))
    squares[matrix.indices[matrix.data < 0]] = 0  # those are numbers, and get scaled
    column = int(squares.argmax())
    if squares[column] > max(_DROWNING_SHARE * squares.sum(), matrix.shape[0]):
        warn_user(
            f"Column {column} is so large that it drowns the text, as `preweighted=True` takes it "
            "for an edge. Pass it through StandardScaler, or use table_pipeline.",
            UserWarning,
        )


def numeric_scales(matrix: csr_array, weights: Array, preweighted: bool) -> tuple[Array, Array]:
    """The columns that hold a negative value, and what brings each to its size.

    Preweighted ones keep the size that they were given, unless it would drown the text.
    """
    if preweighted:
        _warn_of_unscaled_column(matrix)
    if matrix.data.min(initial=0) >= 0:
        return np.zeros(0, int), np.zeros(0)
    columns = np.unique(matrix.indices[matrix.data < 0])
    values = matrix[:, columns].astype(np.float64)
    squares = weights @ values.power(2) / weights.sum()
    sizes = np.sqrt(np.where(squares > 0, squares, np.inf))
    if preweighted:
        return columns, np.minimum(_SIZE / sizes, 1)
    return columns, size_of_each(len(columns)) / sizes


def size_of_each(n_features: int) -> float:
    """The standard deviation that suits each of so many numeric features, beside a text."""
    return min(_SIZE, _WHOLE_SIZE / math.sqrt(max(n_features, 1)))
