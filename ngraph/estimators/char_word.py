"""CharWordGraphTransformer: the graphs of a text's characters, and that of its words."""

from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np
from numpy.typing import DTypeLike

from ..exceptions import InputError
from ..extraction.chunks import Corpus
from ..extraction.corpus import join_kinds
from ..extraction.size import GRAPHS, HASHED, require_room
from ..matrix import GraphMatrix, attach
from ..params import MAX_RANK, MAX_WINDOW, Analyzer, GraphParams, Preprocessor, Window
from ..utils.arrays import Array
from ..utils.checks import check_params, integer
from ..utils.progress import showing_progress
from ..vocab import Vocabulary
from .base import GraphStep, fit_method
from .inputs import Documents
from .transformer import NGramGraphTransformer

_USUAL_LMAX = 4


class CharWordGraphTransformer(GraphStep):
    """Turn texts into graphs of characters and of words, side by side in one sparse matrix.

    The defaults give edges even to a text of one character.
    The result suits learned classifiers; the published measures need
    :class:`~ngraph.NGramGraphTransformer`.

    Parameters
    ----------
    lmin, lmax, dwin, window, analyzer, lowercase, strip_accents, preprocessor, pad, inner_ranks
        As in :class:`~ngraph.NGramGraphTransformer`, with other defaults. ``lmax`` is by default
        4, or ``lmin`` if that is higher; without inner ranks, ``lmin + 2``.
    word_dwin : int, default=3
        The window of the graph of single words; 0 for none. There is none either unless
        ``analyzer="char"``. It is symmetric, unless ``window="leading"``.
    n_features : int, optional
        Hash the edges of both graphs into this many columns.
    min_df, dtype, n_jobs, verbose
        As in :class:`~ngraph.NGramGraphTransformer`.

    Attributes
    ----------
    parts_ : list of NGramGraphTransformer
        For the characters, whose columns come first, and for the words.
    vocabulary_ : Vocabulary
        That of the characters.

    Examples
    --------
    >>> names = CharWordGraphTransformer(lmax=1, pad=False).fit(["a b"]).get_feature_names_out()
    >>> names.tolist()
    ["' ' -> 'b'", "'a' -> ' '", "word 'a' <-> 'b'"]
    """

    _saved = ("parts_",)
    _constraints: ClassVar = {"lmin": integer(1), "word_dwin": integer(0, MAX_WINDOW)}

    def __init__(
        self,
        lmin: int = 1,
        lmax: int | None = None,
        dwin: int = 1,
        *,
        word_dwin: int = 3,
        window: Window = "nonsymmetric",
        analyzer: Analyzer = "char",
        lowercase: bool = True,
        strip_accents: bool = False,
        preprocessor: Preprocessor = None,
        pad: bool = True,
        inner_ranks: bool = True,
        min_df: float = 1,
        n_features: int | None = None,
        dtype: DTypeLike = np.float32,
        n_jobs: int | None = None,
        verbose: bool = False,
    ):
        self.lmin = lmin
        self.lmax = lmax
        self.dwin = dwin
        self.word_dwin = word_dwin
        self.window = window
        self.analyzer = analyzer
        self.lowercase = lowercase
        self.strip_accents = strip_accents
        self.preprocessor = preprocessor
        self.pad = pad
        self.inner_ranks = inner_ranks
        self.min_df = min_df
        self.n_features = n_features
        self.dtype = dtype
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Documents, y: object = None) -> Self:
        """Learn the edges of the texts X.

        Parameters
        ----------
        X : iterable of str
        y : ignored

        Returns
        -------
        self
        """
        self.fit_transform(X)
        return self

    @fit_method
    def fit_transform(self, X: Documents, y: object = None) -> GraphMatrix:
        """Learn the edges of the texts X and return their graphs, reading X once.

        Parameters
        ----------
        X : iterable of str
        y : ignored

        Returns
        -------
        csr_array of shape (n_texts, n_edges)
        """
        self.parts_, kinds = self._new_parts(), self._parts()
        corpus = Corpus.read(X, kinds[0])
        require_room(corpus, kinds, GRAPHS if self.n_features is None else HASHED, self.n_jobs)
        return self._join(corpus, kinds, NGramGraphTransformer._fit_transform)

    def transform(self, X: Documents) -> GraphMatrix:
        """Return the graphs of the texts X on the fitted columns.

        Parameters
        ----------
        X : iterable of str

        Returns
        -------
        csr_array of shape (n_texts, n_edges)
        """
        self._require_fitted()
        kinds = [part._fitted_params() for part in self.parts_]
        with showing_progress(self.verbose):
            return self._join(Corpus.read(X, kinds[0]), kinds, NGramGraphTransformer._transform)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Name each column by its edge.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str, shape (n_edges,)
        """
        self._require_fitted()
        characters, *words = (part.get_feature_names_out() for part in self.parts_)
        return np.concatenate([characters, *("word " + names for names in words)])

    @property
    def vocabulary_(self) -> Vocabulary:
        self._require_fitted()
        return self.parts_[0].vocabulary_

    def _check_params(self) -> None:
        self._new_parts()[0]._check_params()

    def _parts(self) -> list[GraphParams]:
        return list(map(GraphParams.of, self._new_parts()))

    def _new_parts(self) -> list[NGramGraphTransformer]:
        check_params(self, self._constraints)
        params = self.get_params()
        word_dwin = int(params.pop("word_dwin"))
        if self.lmax is None:
            usual = _USUAL_LMAX if self.inner_ranks else min(int(self.lmin) + 2, MAX_RANK)
            params["lmax"] = max(int(self.lmin), usual)
        window = "leading" if self.window == "leading" else "symmetric"
        words = {"lmin": 1, "lmax": 1, "dwin": word_dwin, "window": window, "analyzer": "word"}
        parts = [NGramGraphTransformer(**params)]
        if word_dwin and self.analyzer == "char":
            parts.append(NGramGraphTransformer(**params | words))
        return parts

    def _join(
        self, corpus: Corpus, kinds: list[GraphParams], build: Callable[..., GraphMatrix]
    ) -> GraphMatrix:
        matrices = []
        for part, params in zip(self.parts_, kinds, strict=True):
            part.n_jobs = self.n_jobs
            # Only the characters warn of short texts: an emoji or a single word is no loss.
            matrices.append(build(part, corpus._replace(params=params), warn=params is kinds[0]))
        joined = join_kinds(matrices, is_hashed=self.parts_[0].n_features is not None)
        if not joined.shape[1]:
            raise InputError(
                "These texts have no edge at all. Lower `lmin` or `min_df`, or set `pad=True`."
            )
        return attach(joined, None)
