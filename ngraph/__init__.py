"""N-gram graphs on SciPy and scikit-learn.

A text becomes a graph whose vertices are its n-grams and whose weights count how often two of
them occur within ``dwin`` positions of each other. ``"abcde"``, at rank 3 with ``dwin=1``::

    nonsymmetric   abc --> bcd --> cde      2 edges, 2 arcs
    symmetric      abc <-> bcd <-> cde      2 edges, 4 arcs

An *edge* is what is stored: one column of a sparse matrix. An *arc* is what the measures count:
a symmetric edge is two arcs, unless it is a self-loop.
"""

import lazy_loader

__version__ = "0.3.0"

__getattr__, _, _names = lazy_loader.attach_stub(__name__, __file__)
# Whatever lists the package (`import *`, `help`) must not load a module that needs an extra.
__all__ = [name for name in _names if name not in ("cluster", "plot")]
__dir__ = __all__.copy
