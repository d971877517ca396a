"""The ``ngraph`` command. Commands parse and print only, and import the library when they run."""

import atexit
import gc
import sys

TYPE_CHECKING = False  # until `run` starts, Ctrl-C gives a traceback, so import next to nothing
if TYPE_CHECKING:
    from .app import main

__all__ = ["main", "run"]


def __getattr__(name: str) -> object:
    if name != "main":
        raise AttributeError(name)
    from .app import main

    return main


def run() -> None:
    """The command as a process of its own."""
    # Imports make many objects that live to the end. Searching them for garbage, again and
    # again and once more on the way out, would take much of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        from .app import main

        main(prog_name="ngraph", windows_expand_args=False)
    except KeyboardInterrupt:
        sys.exit(130)
