"""The ``ngraph`` command. Commands parse and print only, and import the library when they run."""

import atexit
import gc

from .app import main

__all__ = ["main", "run"]


def run() -> None:
    """The command as a process of its own."""
    # Imports make many objects that live to the end. Searching them for garbage, again and
    # again and once more on the way out, would take much of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    main(prog_name="ngraph")
