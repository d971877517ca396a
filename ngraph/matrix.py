"""The sparse matrix that travels between pipeline steps, and what it remembers of its graphs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from .exceptions import InputError
from .graphs import row_selector
from .utils.arrays import Array
from .utils.sparse import row_sums
from .vocab import Vocabulary


@dataclass(frozen=True, eq=False)
class Attachment:
    """The vocabulary of a matrix of graphs, and the totals of the edges that have no column."""

    vocabulary: Vocabulary
    # Rows x ranks x 2: the number of arcs that have no column, and their squared weights' sum.
    left_out: Array
    # Each row's total weight when it was handed to the user, who may then rescale it in place.
    row_weights: Array | None = None

    @classmethod
    def complete(cls, vocabulary: Vocabulary, n_rows: int) -> "Attachment":
        return cls(vocabulary, np.zeros((n_rows, len(vocabulary.tables), 2)))

    def select(self, rows: Any) -> "Attachment":
        left_out = self.left_out[rows].reshape(-1, *self.left_out.shape[1:])
        row_weights = None if self.row_weights is None else self.row_weights[rows].reshape(-1)
        return Attachment(self.vocabulary, left_out, row_weights)

    def completes(self, matrix: csr_array) -> bool:
        """Whether the rows still weigh what they did. If not, ``left_out`` is on another scale."""
        return self.row_weights is None or np.array_equal(row_sums(matrix), self.row_weights)


class GraphMatrix(csr_array):
    """A ``csr_array`` that remembers its graphs through row selection and pickling.

    SciPy keeps the class but not the attribute through any other operation, which is right:
    the result no longer holds those graphs.
    """

    attachment: Attachment | None = None
    hashing: str | None = None  # for hashed columns, the graph parameters

    def __getitem__(self, key: Any) -> Any:
        result = super().__getitem__(key)
        if isinstance(result, GraphMatrix) and result.ndim == 2:
            rows = None if issparse(key) else row_selector(key)
            if rows is not None and result.shape[1] == self.shape[1]:
                result.hashing = self.hashing
                result.attachment = self.attachment and self.attachment.select(rows)
        return result


def attach(matrix: csr_array, attachment: Attachment | None) -> GraphMatrix:
    """``matrix`` must be canonical."""
    result = GraphMatrix(matrix)
    result.has_canonical_format = True  # which spares SciPy a pass to find out
    result.attachment = attachment and replace(attachment, row_weights=row_sums(result))
    return result


def require_attachment(
    matrix: csr_array, attachment: Attachment | None, purpose: str
) -> Attachment:
    if attachment is None or not attachment.completes(matrix):
        raise InputError(
            f"{purpose} needs whole graphs, but this matrix has lost its ranks and its unseen "
            "edges. They survive only row selection and GraphNoiseRemover, not a copy, arithmetic, "
            "a change in place, ColumnTransformer or another step. Pass NGramGraphTransformer's "
            "output directly, or a GraphSet."
        )
    return attachment
