"""The ``ngraph`` command. Commands parse and print only, and import the library when they run."""

from .app import main

__all__ = ["main"]
