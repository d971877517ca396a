"""``python -m ngraph.kernels`` compiles every kernel now, so that no later job waits for one."""

import importlib
import pkgutil

from . import __path__
from .compiling import compile_imported

if __name__ == "__main__":
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__package__}.{module.name}")
    compile_imported()
