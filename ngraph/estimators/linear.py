"""The most accurate ready-made pipeline."""

from typing import Unpack

from numpy.typing import DTypeLike
from sklearn.pipeline import Pipeline

from ..params import GraphOptions
from .centroid import CentroidGraphClassifier
from .char_word import CharWordGraphTransformer
from .weighter import EdgeWeighter


class TransformerOptions(GraphOptions, total=False):
    inner_ranks: bool
    word_dwin: int
    min_df: float
    n_features: int | None
    dtype: DTypeLike
    n_jobs: int | None
    verbose: bool


def linear_pipeline(**params: Unpack[TransformerOptions]) -> Pipeline:
    """Graphs of characters and words, weighted by rarity, and class graphs learned by margin.

    The steps are named ``graphs``, ``weights`` and ``clf``. It gives probabilities.

    Parameters
    ----------
    **params
        For :class:`~ngraph.CharWordGraphTransformer`. Here the defaults are ``window="leading"``,
        ``word_dwin=1`` and, unless you give ranks, ``inner_ranks=False``: ranks 1 and 3. The
        classifier takes ``n_jobs`` and ``verbose`` too.

    Returns
    -------
    Pipeline
        Not yet fitted.

    Examples
    --------
    >>> model = linear_pipeline().fit(["the harbour is shut", "der Hafen ist zu"], ["en", "de"])
    >>> model.predict(["im hafen"]).tolist()
    ['de']
    """
    has_own_ranks = not params.keys().isdisjoint(["lmin", "lmax"])
    lean: TransformerOptions = {"window": "leading", "word_dwin": 1, "inner_ranks": has_own_ranks}
    graphs = CharWordGraphTransformer(**lean | params)
    # The signal needs labels, so the classifier adds it: there it can hold some texts out.
    weights = EdgeWeighter(signal_power=0, max_count=10)
    classifier = CentroidGraphClassifier(
        "margin", preweighted=True, n_jobs=graphs.n_jobs, verbose=graphs.verbose
    )
    return Pipeline([("graphs", graphs), ("weights", weights), ("clf", classifier)])
