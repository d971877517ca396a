"""The one place where a user's collection of documents enters."""

from collections.abc import Iterable, Mapping, Set
from numbers import Number
from typing import Any

from scipy.sparse import issparse

from ..exceptions import InputError
from ..params import Analyzer
from ..utils.checks import is_ordered_collection
from ..utils.tables import column_values, frame_columns, is_frame, is_missing

_BYTES = (bytes, bytearray)


def as_list(documents: Any) -> list[Any]:
    """Read a list, tuple, generator, array, Series or one-column frame exactly once."""
    if isinstance(documents, (str, *_BYTES)):
        raise InputError("Expected a collection of texts, got a single one. Pass [text].")
    if is_frame(documents):
        return _only_column(list(frame_columns(documents).values()))
    if not is_ordered_collection(documents):
        raise InputError(
            f"Expected an ordered collection of texts, got a {type(documents).__name__}. "
            "Pass a list."
        )
    return column_values(documents)


def _only_column(columns: Any) -> list[Any]:
    if len(columns) != 1:
        raise InputError(
            f"Expected one column of texts, got {len(columns)} columns. "
            "Select the text column, or use a ColumnTransformer."
        )
    return column_values(columns[0])


def check_documents(documents: Any, analyzer: Analyzer = "char") -> list[Any]:
    """Return the documents as a list, or name the first that ``analyzer`` cannot read."""
    is_array = not is_frame(documents) and getattr(documents, "ndim", 1) == 2
    if issparse(documents):
        raise InputError("Expected texts, got a sparse matrix. Only the first step reads texts.")
    # A row of a 2-D array is a document of its own only for the sequence analyzer.
    is_column = is_array and analyzer != "sequence"
    checked = _only_column(documents.T) if is_column else as_list(documents)
    refused = {kind for kind in set(map(type, checked)) if not _is_readable(kind, analyzer)}
    if refused or callable(analyzer):
        for position, document in enumerate(checked):
            if type(document) in refused or (callable(analyzer) and is_missing(document)):
                raise InputError(_complaint(document, position, analyzer))
    return checked


def _is_readable(kind: type, analyzer: Analyzer) -> bool:
    if analyzer == "sequence":
        return issubclass(kind, Iterable) and not issubclass(kind, Mapping | Set)
    if callable(analyzer):
        return not issubclass(kind, (Number, *_BYTES))
    return issubclass(kind, str)


def _complaint(document: Any, position: int, analyzer: Analyzer) -> str:
    expected = "an ordered sequence" if analyzer == "sequence" else "a string"
    if isinstance(document, _BYTES):
        remedy = "Decode it first."
    elif isinstance(document, list | tuple):
        remedy = 'For lists of tokens, use `analyzer="sequence"`.'
    else:
        remedy = 'Drop it, or replace it with a text ("" for a missing one).'
    return (
        f"The document at position {position} is {document!r:.40} "
        f"({type(document).__name__}), not {expected}. {remedy}"
    )
