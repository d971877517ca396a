"""The group of commands, and their notes and warnings on stderr."""

import importlib
import logging
import os
import pkgutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from .. import __version__
from ..escapes import printable
from .errors import TRACEBACK_VARIABLE, errors_as_one_line, signals_as_exits


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(printable(record.getMessage()), err=True)


@contextmanager
def _notes_on_stderr() -> Iterator[None]:
    logger, handler = logging.getLogger("ngraph"), _Notes()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    seen: set[str] = set()

    def show_once(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        # Batches and folds would each repeat the library's own warnings with other counts.
        key = category.__name__ if category.__module__.startswith("ngraph") else str(message)
        if key not in seen:
            seen.add(key)
            logger.warning("Warning: %s", " ".join(str(message).split()))

    try:
        with warnings.catch_warnings():
            warnings.showwarning = show_once
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in self._modules() if self.get_command(ctx, name)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """A command lives in the module of its own name."""
        if cmd_name not in self._modules():
            return None
        command = getattr(importlib.import_module(f"{__package__}.{cmd_name}"), cmd_name, None)
        return command if isinstance(command, click.Command) else None

    def _modules(self) -> list[str]:
        return [module.name for module in pkgutil.iter_modules([os.path.dirname(__file__)])]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with errors_as_one_line(), signals_as_exits():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with errors_as_one_line(), signals_as_exits(), _notes_on_stderr():
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()


@click.group(
    "ngraph",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="ngraph")
@click.option(
    "--traceback",
    is_flag=True,
    envvar=TRACEBACK_VARIABLE,
    show_envvar=True,
    help="Show where an error arose.",
)
def main(traceback: bool) -> None:
    """Work with texts as n-gram graphs, in any language.

    Results go to standard output and notes to standard error. A FILE of - is standard input.
    For examples, see each command's --help.
    """
