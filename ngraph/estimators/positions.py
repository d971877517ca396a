"""PositionTagger: makes it matter where in a sequence a symbol stands."""

from collections.abc import Hashable, Iterable
from typing import Any, Self

import numpy as np

from ..params import Analyzer, GraphParams
from ..text.analyzers import analyze
from ..text.documents import check_documents
from ..utils.checks import check_integer
from .base import GraphStep


class PositionTagger(GraphStep):
    """Turn each symbol into ``(position, symbol)``, for aligned sequences such as DNA sites.

    Follow it with ``NGramGraphTransformer(analyzer="sequence")``. It learns nothing.

    Parameters
    ----------
    width : int, default=1
        This many consecutive positions share a tag, which forgives small shifts.
    analyzer : {"sequence", "char", "word"} or callable, default="sequence"
        What a symbol is. As a sequence, a string is read as its characters.
    lowercase, strip_accents : bool, default=False
        Applied to a document that is a string.

    Examples
    --------
    >>> PositionTagger().transform(["GTA"])
    [[(0, 'G'), (1, 'T'), (2, 'A')]]
    """

    def __init__(
        self,
        width: int = 1,
        *,
        analyzer: Analyzer = "sequence",
        lowercase: bool = False,
        strip_accents: bool = False,
    ):
        self.width = width
        self.analyzer = analyzer
        self.lowercase = lowercase
        self.strip_accents = strip_accents

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters; X is not read."""
        self.transform([])
        return self

    def transform(self, X: Iterable[Any]) -> list[list[tuple[int, Hashable]]]:
        """Return a list of tagged symbols for each document."""
        params, width = GraphParams.of(self), check_integer("width", self.width, 1, 10**9)
        sequences = [analyze(each, params) for each in check_documents(X, params.analyzer)]
        tags = (np.arange(max(map(len, sequences), default=0)) // width).tolist()
        return [list(zip(tags, symbols, strict=False)) for symbols in sequences]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags
