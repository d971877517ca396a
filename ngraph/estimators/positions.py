"""PositionTagger: makes it matter where in a sequence a symbol stands."""

from collections.abc import Hashable
from typing import ClassVar

import numpy as np

from ..params import Analyzer, GraphParams
from ..text.analyzers import analyze
from ..text.documents import check_documents
from ..utils.checks import integer
from .base import GraphStep, Stateless
from .inputs import Documents


class PositionTagger(Stateless, GraphStep):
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

    _constraints: ClassVar = {"width": integer(1, 10**9)}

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

    def transform(self, X: Documents) -> list[list[tuple[int, Hashable]]]:
        """Tag each symbol with its position.

        Parameters
        ----------
        X : iterable of str or of sequences

        Returns
        -------
        list
            For each document, its ``(position, symbol)`` pairs.
        """
        self._check_params()
        params = GraphParams.of(self)
        sequences = [analyze(each, params) for each in check_documents(X, params.analyzer)]
        tags = (np.arange(max(map(len, sequences), default=0)) // int(self.width)).tolist()
        return [list(zip(tags, symbols, strict=False)) for symbols in sequences]

    def _check_params(self) -> None:
        super()._check_params()
        GraphParams.of(self)
