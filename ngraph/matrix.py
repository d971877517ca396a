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

    @classmethod
    def complete(cls, vocabulary: Vocabulary, n_rows: int) -> "Attachment":
        return cls(vocabulary, np.zeros((n_rows, len(vocabulary.tables), 2)))

    def without_totals(self) -> "Attachment":
        """For a matrix whose weights were changed in place."""
        return replace(self, left_out=np.full_like(self.left_out, np.nan))


class GraphMatrix(csr_array):
    """A ``csr_array`` that remembers its graphs through row selection and pickling.

    SciPy keeps the class but not the attribute through any other operation, which is right:
    the result no longer holds those graphs.
    """

    attachment: Attachment | None = None
    hashing: str | None = None  # for hashed columns, the graph parameters
    _checksums: Array | None = None  # per row, to notice a change in place

    def __getitem__(self, key: Any) -> Any:
        result = super().__getitem__(key)
        if isinstance(result, GraphMatrix) and result.ndim == 2:
            rows = None if issparse(key) else row_selector(key)
            if rows is not None and result.shape[1] == self.shape[1]:
                result.hashing = self.hashing
                if self.attachment is not None and self._checksums is not None:
                    left_out = self.attachment.left_out
                    selected = left_out[rows].reshape(-1, *left_out.shape[1:])
                    result.attachment = replace(self.attachment, left_out=selected)
                    result._checksums = self._checksums[rows].reshape(-1)
        return result

    def _is_untouched(self) -> bool:
        """Whether it is as one of our steps made it: canonical, finite and not negative."""
        return self._checksums is not None and np.array_equal(row_sums(self), self._checksums)


def attach(matrix: csr_array, attachment: Attachment | None) -> GraphMatrix:
    result = GraphMatrix(matrix)
    result.attachment, result._checksums = attachment, row_sums(result)
    return result


def require_attachment(attachment: Attachment | None, purpose: str) -> Attachment:
    if attachment is None or np.isnan(attachment.left_out).any():
        raise InputError(
            f"{purpose} needs whole graphs, but this matrix has lost its ranks and its unseen "
            "edges. They survive only row selection and GraphNoiseRemover, not a copy, arithmetic, "
            "a change in place, "
            "ColumnTransformer or another step. Pass NGramGraphTransformer's output directly, "
            "or a GraphSet."
        )
    return attachment
