"""Reading people's files. What the reader decides for itself goes to the ``ngraph`` logger."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
