"""The most accurate ready-made pipeline."""

from typing import Any, Unpack

from numpy.typing import DTypeLike
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from ..params import GraphOptions
from .transformer import NGramGraphTransformer
from .weighter import EdgeWeighter

GRAPH_DEFAULTS: dict[str, Any] = {"lowercase": True}


class TransformerOptions(GraphOptions, total=False):
    min_df: float
    n_features: int | None
    dtype: DTypeLike
    n_jobs: int | None


def linear_pipeline(**params: Unpack[TransformerOptions]) -> Pipeline:
    """Graphs, :class:`~ngraph.EdgeWeighter` and a linear SVM, as ``graphs``, ``weights``, ``clf``.

    Parameters
    ----------
    **params
        For :class:`~ngraph.NGramGraphTransformer`; here ``lowercase`` defaults to True.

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
    graphs = NGramGraphTransformer(**{**GRAPH_DEFAULTS, **params})
    weights = EdgeWeighter(signal_power="auto", smoothing=1, max_count=3)
    # With few examples a new text's scores are small, and a full intercept would drown them.
    classifier = LinearSVC(C=2, dual=True, tol=0.1, intercept_scaling=0.1, random_state=0)
    return Pipeline([("graphs", graphs), ("weights", weights), ("clf", classifier)])
