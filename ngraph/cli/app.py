"""The group of commands, and their notes and warnings on stderr."""

import importlib
import logging
import pkgutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from .. import __version__
from . import commands
from .errors import TRACEBACK_VARIABLE, errors_as_one_line, signals_as_exits, tell
from .windows import expand_paths


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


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
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{commands.__name__}.{cmd_name}")
        return getattr(module, cmd_name)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] in ("cluster", "clusters", "clustering") and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}. To cluster texts, use 'ngraph topics'.")
        name, command, args = super().resolve_command(ctx, args)
        if command and sys.platform == "win32":
            args = expand_paths(command, args)
        return name, command, args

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
