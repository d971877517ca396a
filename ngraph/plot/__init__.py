"""Pictures of graphs and results. Each function returns its matplotlib axes."""

from importlib.util import find_spec

import lazy_loader

from ..exceptions import MissingExtraError

if find_spec("matplotlib") is None:
    raise MissingExtraError(
        'Pictures need matplotlib: pip install matplotlib, or ".[plot]" in a clone.'
    )

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
