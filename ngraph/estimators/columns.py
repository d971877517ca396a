"""ColumnReader: a table's columns of one kind, cleaned for the steps that follow."""

from typing import Any, ClassVar, Literal, Self

import numpy as np

from ..exceptions import InputError
from ..text.cells import cell_category, cell_numbers, cell_vectors, decimal_mark
from ..utils.arrays import Array
from ..utils.checks import NONE, Rule, one_of
from ..utils.tables import cell_text, column_values, frame_columns, is_blank, is_frame
from .base import GraphStep, fit_method

Kind = Literal["text", "numbers", "categories", "vectors"]


class ColumnReader(GraphStep):
    """Read the columns of one kind for :func:`~ngraph.table_pipeline`, with their missing cells.

    Parameters
    ----------
    kind : {"text", "numbers", "categories", "vectors"}, default="text"
        A missing text is empty, and a missing category is a category of its own. A missing number
        or vector is the mean. A column of numbers with gaps gets a second one that marks them.
        Vectors are centred, and each column of them is scaled to a mean square length of 1.
    names : list of str, optional
        Of the columns, for messages and explanations.

    Attributes
    ----------
    names_ : list of str
        Of the columns that it gives.
    mean_, scale_, has_gaps_ : ndarray
        For each number, or each place of the vectors.
    decimal_marks_ : list of str
        For each column of numbers: ``"."``, ``","``, or empty if no written cell showed it.

    Examples
    --------
    >>> reader = ColumnReader("numbers", ["price"])
    >>> reader.fit_transform([["1,5"], [None], [2.5]]).tolist(), reader.names_
    ([[1.5, 0.0], [2.0, 1.0], [2.5, 0.0]], ['price', 'price is missing'])
    """

    mean_: Array
    scale_: Array
    has_gaps_: Array
    widths_: Array
    _takes = "objects"
    _saved = ("names_", "mean_", "scale_", "has_gaps_", "widths_", "decimal_marks_")
    _constraints: ClassVar = {
        "kind": one_of("text", "numbers", "categories", "vectors"),
        "names": Rule("a list of str", lambda x: isinstance(x, list)) | NONE,
    }

    def __init__(self, kind: Kind = "text", names: list[str] | None = None):
        self.kind = kind
        self.names = names

    def fit(self, X: Any, y: object = None) -> Self:
        """Learn what stands in for missing cells.

        Parameters
        ----------
        X : data frame or array-like of shape (n_rows, n_columns)
        y : ignored

        Returns
        -------
        self
        """
        self.fit_transform(X)
        return self

    @fit_method
    def fit_transform(self, X: Any, y: object = None) -> Any:
        """As :meth:`fit` and :meth:`transform`, reading the cells once.

        Parameters
        ----------
        X : data frame or array-like of shape (n_rows, n_columns)
        y : ignored

        Returns
        -------
        list of str, or ndarray of shape (n_rows, n_features)
        """
        columns = self._columns(X)
        self.names_ = [name for name, _ in columns]
        self.mean_ = self.scale_ = self.has_gaps_ = self.widths_ = np.zeros(0)
        self.decimal_marks_ = [decimal_mark(x) for _, x in columns if self.kind == "numbers"]
        if self.kind in ("text", "vectors") and all(all(map(is_blank, x)) for _, x in columns):
            raise InputError(f"Every cell of the column {self.names_[0]!r} is blank. Leave it out.")
        if self.kind in ("text", "categories"):
            return self._strings(columns)
        blocks = self._blocks(columns)
        values, self.widths_ = np.hstack(blocks), np.array([each.shape[1] for each in blocks])
        is_known = ~np.isnan(values)
        self.mean_ = values.sum(axis=0, where=is_known) / np.maximum(is_known.sum(axis=0), 1)
        self.has_gaps_ = ~is_known.all(axis=0) & (self.kind == "numbers")
        self.scale_ = np.ones(len(self.mean_))
        if self.kind == "vectors":
            # Columns of single numbers are together one vector.
            owners = (np.arange(1, len(blocks) + 1) * (self.widths_ > 1)).repeat(self.widths_)
            squares = np.square(values - self.mean_).sum(axis=0, where=is_known) / len(values)
            lengths = np.sqrt(np.bincount(owners, squares))[owners]
            self.scale_ = np.where(lengths > 0, lengths, 1)
            pairs = zip(self.names_, self.widths_.tolist(), strict=True)
            self.names_ = [f"{x}[{i}]" if n > 1 else x for x, n in pairs for i in range(n)]
        self.names_ += [f"{self.names_[i]} is missing" for i in np.flatnonzero(self.has_gaps_)]
        return self._fill(values)

    def transform(self, X: Any) -> Any:
        """Clean the cells.

        Parameters
        ----------
        X : data frame or array-like of shape (n_rows, n_columns)

        Returns
        -------
        list of str, or ndarray of shape (n_rows, n_features)
            Several columns of text are joined, a line each.
        """
        self._require_fitted()
        columns = self._columns(X)
        if self.kind in ("text", "categories"):
            return self._strings(columns)
        return self._fill(np.hstack(self._blocks(columns, self.widths_.tolist())))

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Name each column of the result.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str, shape (n_features,)
        """
        self._require_fitted()
        return np.array(self.names_, object)

    def _columns(self, X: Any) -> list[tuple[str, list[Any]]]:
        if is_frame(X):
            cells = list(frame_columns(X).values())
        elif (table := np.asarray(X, object)).ndim == 2:
            cells = list(map(column_values, table.T))
        else:
            raise InputError("Expected a table: a data frame, or a row of cells for each record.")
        names = self.names or [f"x{number}" for number in range(len(cells))]
        if len(names) != len(cells):
            raise InputError(f"Expected the {len(names)} columns {names}, got {len(cells)}.")
        return list(zip(names, cells, strict=True))

    def _strings(self, columns: list[tuple[str, list[Any]]]) -> Any:
        if self.kind == "categories":
            return np.array([list(map(cell_category, cells)) for _, cells in columns], object).T
        rows = zip(*(map(cell_text, cells) for _, cells in columns), strict=True)
        return ["\n".join(filter(None, row)) for row in rows]

    def _blocks(
        self, columns: list[tuple[str, list[Any]]], widths: list[Any] | None = None
    ) -> list[Array]:
        if self.kind == "numbers":
            marked = zip(columns, self.decimal_marks_, strict=True)
            return [cell_numbers(cells, name, mark)[:, None] for (name, cells), mark in marked]
        pairs = zip(columns, widths or [None] * len(columns), strict=True)
        return [cell_vectors(cells, name, width) for (name, cells), width in pairs]

    def _fill(self, values: Array) -> Array:
        is_missing = np.isnan(values)
        filled = np.where(is_missing, self.mean_, values)
        if self.kind == "vectors":
            return ((filled - self.mean_) / self.scale_).astype(np.float32)
        return np.hstack([filled, is_missing[:, self.has_gaps_]])
