"""NGramGraphTransformer: texts -> a sparse matrix of graphs."""

import re
from numbers import Integral
from typing import ClassVar, Self

import numpy as np
from numpy.typing import DTypeLike
from sklearn.utils import Tags

from ..exceptions import InputError
from ..extraction.chunks import Corpus
from ..extraction.corpus import build_matrix, project_in_blocks, project_matrix
from ..extraction.hashing import MAX_FEATURES, hashed_matrix
from ..extraction.size import GRAPHS, HASHED, require_room
from ..matrix import Attachment, GraphMatrix, attach
from ..params import Analyzer, GraphParams, Preprocessor, Window
from ..text.documents import check_documents
from ..utils.arrays import Array
from ..utils.checks import NONE, Rule, integer, number
from ..utils.progress import showing_progress
from ..utils.sparse import column_sums, kept_column_indices
from .base import GraphStep, fit_method
from .inputs import Documents

_SHARE = number("a float from 0 to 1", lambda x: not isinstance(x, Integral) and 0 <= x <= 1)
_DTYPES = np.float32, np.float64, float, "float32", "float64"


class NGramGraphTransformer(GraphStep):
    """Turn texts into n-gram graphs: a sparse matrix with a column for each edge seen in ``fit``.

    Parameters
    ----------
    lmin : int, default=3
        The lowest rank, that is, n-gram length.
    lmax : int, optional
        The highest rank, at most 64. By default the same as ``lmin``.
    dwin : int, default=3
        How far apart two n-grams may start and still be neighbours, at most 256.
    window : {"symmetric", "nonsymmetric", "gauss", "leading"}, default="symmetric"
        Arcs run both ways, only forwards, or both ways over ``3 * dwin`` with fading weight.
        ``"leading"`` arcs run forwards and weigh more near a text's start; each word has a loop.
    analyzer : {"char", "word", "sequence"} or callable, default="char"
        What a symbol is. With ``"sequence"`` a document is any sequence of hashable items; a
        callable turns a document into one.
    lowercase : bool, default=False
    strip_accents : bool, default=False
        Remove diacritics such as those of Latin, Greek and Cyrillic letters.
    preprocessor : callable, optional
        Applied to each document before the two options above.
    pad : bool, default=False
        Add boundary symbols, so that even a text of one symbol has edges.
    inner_ranks : bool, default=True
        False leaves out the ranks between ``lmin`` and ``lmax``.
    min_df : int or float, default=1
        Keep the edges that this many documents hold, or as a float this share of them.
    n_features : int, optional
        Hash the edges into this many columns, at most ``2**30``; ``2**22`` suits most corpora.
        The transformer then needs no ``fit`` and gives the same columns on every machine, and a
        model's size is bounded. Edges that share a column add up. The published measures,
        ``min_df`` and the edges' names, and so explanations, are not available.
    dtype : {numpy.float32, numpy.float64}, default=numpy.float32
    n_jobs : int, optional
        Threads; -1 for one per core. The result does not depend on it.
    verbose : bool, default=False
        Show progress, in a terminal or a notebook.

    Attributes
    ----------
    vocabulary_ : Vocabulary
        The edge that each column stands for. Absent with ``n_features``.

    References
    ----------
    Giannakopoulos, G. (2010). N-gram Graphs: A generic machine learning tool in the arsenal of
    NLP, Video Analysis and Adaptive Systems (Part I).

    Examples
    --------
    >>> transformer = NGramGraphTransformer(dwin=1)
    >>> transformer.fit_transform(["abcd", "abcde"]).toarray().tolist()
    [[1.0, 0.0], [1.0, 1.0]]
    >>> transformer.get_feature_names_out().tolist()
    ["'abc' <-> 'bcd'", "'bcd' <-> 'cde'"]
    """

    _constraints: ClassVar = {
        "min_df": integer(1) | _SHARE,
        "n_features": integer(1, MAX_FEATURES) | NONE,
        "dtype": Rule("numpy.float32 or numpy.float64", lambda x: x in _DTYPES),
    }

    def __init__(
        self,
        lmin: int = 3,
        lmax: int | None = None,
        dwin: int = 3,
        *,
        window: Window = "symmetric",
        analyzer: Analyzer = "char",
        lowercase: bool = False,
        strip_accents: bool = False,
        preprocessor: Preprocessor = None,
        pad: bool = False,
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

    @fit_method
    def fit(self, X: Documents, y: object = None) -> Self:
        """Learn the edges of the texts X.

        Parameters
        ----------
        X : iterable of str
            Texts, or other documents that the analyzer reads.
        y : ignored

        Returns
        -------
        self
        """
        if self.n_features is None:
            self.fit_transform(X)
        elif isinstance(X, str):  # with nothing to learn, a generator must be left unread
            check_documents(X)
        return self

    @fit_method
    def fit_transform(self, X: Documents, y: object = None) -> GraphMatrix:
        """Learn the edges of the texts X and return their graphs, reading X once.

        Parameters
        ----------
        X : iterable of str
            Texts, or other documents that the analyzer reads.
        y : ignored

        Returns
        -------
        csr_array of shape (n_texts, n_edges)
        """
        corpus = Corpus.read(X, GraphParams.of(self))
        cost = GRAPHS if self.n_features is None else HASHED
        require_room(corpus, [corpus.params], cost, self.n_jobs)
        return self._fit_transform(corpus, warn=True)

    def transform(self, X: Documents) -> GraphMatrix:
        """Return the graphs of the texts X on the fitted columns.

        Parameters
        ----------
        X : iterable of str
            Texts, or other documents that the analyzer reads.

        Returns
        -------
        csr_array of shape (n_texts, n_edges)
        """
        with showing_progress(self.verbose):
            return self._transform(Corpus.read(X, self._fitted_params()), warn=True)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Name each column by its edge.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str, shape (n_edges,)
        """
        if self.n_features is not None:
            raise InputError("Hashed columns have no names. Fit with `n_features=None`.")
        self._require_fitted()
        return self.vocabulary_.edge_names()

    def _check_params(self) -> None:
        super()._check_params()
        GraphParams.of(self)
        if self.n_features is not None and not integer(1, 1).accepts(self.min_df):
            raise InputError("`min_df` needs a vocabulary, so it cannot go with `n_features`.")

    def _parts(self) -> list[GraphParams]:
        return [GraphParams.of(self)]

    def _fitted_params(self) -> GraphParams:
        if self.n_features is not None:  # hashing needs no fit, so nothing is checked yet
            self._check_params()
            return GraphParams.of(self)
        self._require_fitted()
        return self.vocabulary_.params

    def _fit_transform(self, corpus: Corpus, warn: bool) -> GraphMatrix:
        if self.n_features is not None:
            return self._transform(corpus, warn)
        dtype = np.dtype(self.dtype)
        matrix, vocabulary = build_matrix(corpus, corpus.params, dtype, self.n_jobs, warn)
        if not matrix.shape[0]:
            raise InputError("Cannot fit on no texts. A generator can be read only once.")
        is_count = isinstance(self.min_df, Integral)
        # Rounded, because 0.07 * 100 is slightly more than 7.
        min_frequency = self.min_df if is_count else round(self.min_df * matrix.shape[0], 9)
        attachment = Attachment.complete(vocabulary, matrix.shape[0])
        if min_frequency > 1:
            is_kept = column_sums(matrix) >= min_frequency
            kept = vocabulary.select(np.flatnonzero(is_kept))
            columns = kept_column_indices(is_kept)
            matrix, left_out = project_in_blocks(matrix, vocabulary, columns, len(kept))
            attachment = Attachment(kept, left_out)
        self.vocabulary_ = attachment.vocabulary
        return attach(matrix, attachment)

    def _transform(self, corpus: Corpus, warn: bool) -> GraphMatrix:
        options = np.dtype(self.dtype), self.n_jobs, warn
        if self.n_features is None:
            matrix, left_out = project_matrix(corpus, self.vocabulary_, *options)
            return attach(matrix, Attachment(self.vocabulary_, left_out))
        hashed = attach(hashed_matrix(corpus, corpus.params, self.n_features, *options), None)
        hashed.hashing = _spell(corpus.params)
        return hashed

    def _hashing(self) -> str | None:
        return None if self.n_features is None else _spell(GraphParams.of(self))

    @property
    def _saved(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("vocabulary_",) if self.n_features is None else ()

    def __sklearn_is_fitted__(self) -> bool:
        return self.n_features is not None or super().__sklearn_is_fitted__()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = self.n_features is None
        return tags


def _spell(params: GraphParams) -> str:
    """What decides the hashed columns, spelled alike in every process."""
    return re.sub(r" at 0x\w+", "", params.describe())
