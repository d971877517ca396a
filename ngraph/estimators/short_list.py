"""The settings that a search tries when it is given no grid."""

from collections.abc import Collection, Sequence
from typing import Any

from sklearn.pipeline import Pipeline

from ..params import Setting
from .selector import SignalToNoiseSelector

_SHARED = "analyzer", "lowercase", "strip_accents", "preprocessor"


def fit_selector(pipeline: Pipeline, texts: Sequence[Any], seed: Any) -> SignalToNoiseSelector:
    """Fit a selector that reads texts as the pipeline's first step does."""
    options = {name: getattr(pipeline[0], name) for name in _SHARED}
    return SignalToNoiseSelector(**options, random_state=seed).fit(texts)


def starting_settings(
    pipeline: Pipeline, selector: SignalToNoiseSelector, fixed: Collection[str] = ()
) -> list[Setting]:
    """The pipeline's own setting, which comes first to win ties, and then the short list.

    The parameters in ``fixed`` keep the pipeline's values.
    """
    own = pipeline[0]._parts()[0]
    names = [name for name in ("lmin", "lmax", "dwin", "lowercase", "pad") if name not in fixed]
    rows = (
        tuple(setting.get(name, getattr(own, name)) for name in names)
        for setting in [{}, *selector.short_list_]
    )
    return [dict(zip(names, row, strict=True)) for row in dict.fromkeys(rows)]
