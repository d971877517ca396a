"""The sparse matrix that travels between pipeline steps, and what it remembers of its graphs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from .exceptions import InputError
from .graphs import row_selector
from .utils.arrays import Array
from .vocab import Vocabulary


@dataclass(frozen=True, eq=False)
class Attachment:
    """The vocabulary of a matrix of graphs, and the totals of the edges that have no column."""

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
