"""How a user's terms and relatedness become senses and a matrix."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse, sparray

from ..exceptions import InputError
from ..text.documents import as_list
from ..utils.arrays import Array
from ..utils.tables import is_missing
from .knowledge import KnowledgeBase, check_sense_count
from .wordnet import open_wordnet

Relatedness: TypeAlias = KnowledgeBase | Callable[[Any, Any], float] | ArrayLike | sparray | None


def or_wordnet(relatedness: Any) -> Any:
    return open_wordnet() if relatedness is None else relatedness


def candidate_senses(terms: Iterable[Any], relatedness: Relatedness) -> list[list[Any]]:
    """Each term's senses: a list as it is, a string looked up, or anything else as one sense."""
    candidates: list[list[Any]] = []
    for position, term in enumerate(as_list(terms)):
        if is_missing(term):
            raise InputError(f"The term at position {position} is {term!r}. Drop it.")
        if isinstance(term, str) and isinstance(relatedness, KnowledgeBase):
            candidates.append(relatedness.senses(term))
        else:
            candidates.append(list(term) if isinstance(term, list | tuple | range) else [term])
        strays = [each for each in candidates[-1] if not hasattr(each, "key")]
        if strays and isinstance(relatedness, KnowledgeBase):
            raise InputError(
                f"{strays[0]!r:.40} is neither a term nor a Sense. Give strings, or senses from "
                "the knowledge base's `senses(term)`."
            )
    return candidates


def relatedness_matrix(senses: Sequence[Any], relatedness: Relatedness) -> Array:
    """The symmetric senses x senses matrix. A user's values are averaged over both directions."""
    check_sense_count(len(senses))
    if not senses:
        return np.zeros((0, 0))
    if isinstance(relatedness, KnowledgeBase):
        return relatedness.sense_relatedness(senses)
    if callable(relatedness):
        both = [relatedness(a, b) + relatedness(b, a) for a, b in combinations(senses, 2)]
        relatedness = np.zeros((len(senses), len(senses)))
        relatedness[np.triu_indices(len(senses), 1)] = both  # halved below
    matrix = square_matrix("relatedness", relatedness, len(senses))
    return (matrix + matrix.T) / 2


def square_matrix(name: str, values: Any, size: int | None = None) -> Array:
    try:
        matrix = np.asarray(values.toarray() if issparse(values) else values, float)
    except (TypeError, ValueError):
        raise InputError(f"`{name}` must be a square matrix, got {values!r:.40}.") from None
    if matrix.ndim != 2 or matrix.shape != (len(matrix) if size is None else size,) * 2:
        wanted = "square" if size is None else f"{size} x {size}"
        raise InputError(f"`{name}` must be a {wanted} matrix, got the shape {matrix.shape}.")
    if not np.isfinite(matrix).all():
        raise InputError(f"`{name}` holds NaN or infinity. Use 0 for unrelated pairs.")
    return matrix
