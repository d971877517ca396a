"""The most accurate pipeline, for a table with columns beside its texts."""

from collections.abc import Iterable
from typing import Any, Unpack

from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from ..classification.numeric_features import size_of_each
from ..exceptions import InputError
from .columns import ColumnReader, Kind
from .linear import TransformerOptions, linear_pipeline

Names = str | int | Iterable[str | int] | None

# A category's value, beside a text of length 1. If larger, rare categories would drown the text.
_CATEGORY_SIZE = 0.2


def table_pipeline(
    *,
    text: Names = None,
    numbers: Names = None,
    categories: Names = None,
    vectors: Names = None,
    **params: Unpack[TransformerOptions],
) -> Pipeline:
    """:func:`~ngraph.linear_pipeline` for a data frame, whose columns you name by their kind.

    Other columns are ignored. Any cell may be missing, and a category may be new. The steps are
    ``columns``, a ``ColumnTransformer``, and ``clf``.

    Parameters
    ----------
    text : str or list of str
        Each of these columns gets graphs of its own. For an array, give columns by their index.
    numbers : str or list of str
        Such as a price or an age. They need no scaling.
    categories : str or list of str
        Such as a channel or a product's code. Case and spacing do not matter.
    vectors : str or list of str
        Embeddings from any model: an array in each cell, or a column for each of its places.
    **params
        For the graphs, as in :func:`~ngraph.linear_pipeline`.

    Returns
    -------
    Pipeline
        Not yet fitted.

    Examples
    --------
    >>> import pandas as pd
    >>> tickets = pd.DataFrame({"body": ["it broke", "it broke"], "product": ["oven", "phone"]})
    >>> model = table_pipeline(text="body", categories="product").fit(tickets, ["home", "mobile"])
    >>> model.predict(pd.DataFrame({"body": [None], "product": ["Phone"]})).tolist()
    ['mobile']
    """
    text, numbers, categories, vectors = every = [
        [each] if isinstance(each, str | int) else list(() if each is None else each)
        for each in (text, numbers, categories, vectors)
    ]
    if not any(every):
        raise InputError("Name at least one column, as in `text='body'`.")
    *graphs, classifier = linear_pipeline(**params).steps
    encoder = OneHotEncoder(handle_unknown="ignore")
    members = [
        _member("numbers", numbers, [("scale", StandardScaler())]),
        _member("categories", categories, [("encode", encoder)]),
        _member("vectors", vectors, []),
    ]
    texts: list[Any] = []
    for column in text:
        _, steps, columns = _member("text", [column], clone(graphs, safe=False))
        texts.append((_step_name(column, [name for name, _, _ in texts + members]), steps, columns))
    weights = {"numbers": size_of_each(len(numbers)), "categories": _CATEGORY_SIZE}
    members = [each for each in texts + members if each[2]]
    weights = {name: weights[name] for name, _, _ in members if name in weights}
    joined = ColumnTransformer(members, sparse_threshold=1, transformer_weights=weights)
    return Pipeline([("columns", joined), classifier])


def _member(kind: Kind, columns: list[Any], steps: list[Any]) -> tuple[str, Pipeline, list[Any]]:
    return kind, Pipeline([("cells", ColumnReader(kind, list(map(str, columns)))), *steps]), columns


def _step_name(column: str | int, taken: list[str]) -> str:
    """The column's own name, unless scikit-learn could not address a step by it."""
    name = "_".join(filter(None, str(column).split("_"))) or "text"
    while name in (*taken, *ColumnTransformer([]).get_params()):
        name += "_text"
    return name
