"""The settings that a search tries when it is given no grid."""

from collections.abc import Collection, Sequence
from typing import Any

from sklearn.pipeline import Pipeline

from ..estimators.selector import SignalToNoiseSelector
from ..params import GraphParams, Setting
from .folds import graph_makers

_SHARED = "analyzer", "lowercase", "strip_accents", "preprocessor"


def fit_selector(pipeline: Pipeline, texts: Sequence[Any], seed: Any) -> SignalToNoiseSelector:
    """One that reads texts as the pipeline does."""
    options = {name: getattr(pipeline[0], name) for name in _SHARED}
    return SignalToNoiseSelector(**options, random_state=seed).fit(texts)


def starting_settings(
    pipeline: Pipeline, selector: SignalToNoiseSelector, fixed: Collection[str] = ()
) -> list[Setting]:
    """The pipeline's own setting, so that it is only left for a better one, and the short list."""
    own = GraphParams.of(graph_makers(pipeline)[0])
    names = [name for name in ("lmin", "lmax", "dwin", "lowercase", "pad") if name not in fixed]
    rows = (
        tuple(setting.get(name, getattr(own, name)) for name in names)
        for setting in [{}, *selector.short_list_]
    )
    return [dict(zip(names, row, strict=True)) for row in dict.fromkeys(rows)]
