"""How a command ends when it does not finish: bad input, a bug, a signal or a closed pipe."""

import errno
import os
import re
import shlex
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import click

from .. import __version__
from ..exceptions import InputError, MissingExtraError, ModelRebuildError
from ..utils.progress import bars_lifted
from ..utils.terminal import printable

# Exit code 1 is left for a check that ran and did not pass.
ERROR_CODE = 2
TRACEBACK_VARIABLE = "NGRAPH_TRACEBACK"
_COSTLY_OPTIONS = "--lmax", "--dwin", "--top"  # lower values take less memory
_QUOTES = "'\""
_STOP_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


def is_bug(error: BaseException) -> bool:
    """Whether neither the input nor the machine explains an error."""
    return isinstance(error, ModelRebuildError) or not isinstance(
        error, InputError | MissingExtraError | OSError | MemoryError | click.ClickException
    )


def report(error: BaseException, prefix: str = "") -> None:
    """Print an error as one line on stderr, after its traceback if that was asked for."""
    context = click.get_current_context(silent=True)
    if context and context.find_root().params.get("traceback"):
        traceback.print_exception(error)
    kind = "Internal error" if is_bug(error) else "Error"
    tell(f"{prefix}{kind}: {_describe(error)}".replace("\n", " "))


def tell(message: str) -> None:
    """Print a line on stderr, with the library's `argument` or `argument=value` as an option."""
    options = {(each.name or "").rpartition("__")[2]: each for each in _running_options()}

    def as_option(match: re.Match[str]) -> str:
        if (option := options.get(match[1])) is None:
            return match[0]
        if match[2] == "False" and option.secondary_opts:
            return option.secondary_opts[0]
        if option.is_flag or match[2] is None:
            return option.opts[-1]
        return f"{option.opts[-1]} {shlex.quote(match[2].strip(_QUOTES))}"

    with bars_lifted():
        click.echo(printable(re.sub(r"(?<!')`(\w+)(?:=([^`]+))?`", as_option, message)), err=True)


def _running_options() -> list[click.Option]:
    """The options of the command that is running or has just failed, and of its subcommands."""
    context = click.get_current_context(silent=True)
    root = context.find_root() if context else None
    if not (root and root.invoked_subcommand and isinstance(root.command, click.Group)):
        return []
    command: Any = root.command.get_command(root, root.invoked_subcommand)
    commands = [command, *getattr(command, "commands", {}).values()]
    return [each for one in commands for each in one.params if isinstance(each, click.Option)]


def _describe(error: BaseException) -> str:
    if is_bug(error):
        return (
            f"{type(error).__name__}: {error!s:.300} (This is a bug in ngraph {__version__}. "
            f"Please report it, with the traceback that {TRACEBACK_VARIABLE}=1 shows.)"
        )
    if isinstance(error, click.UsageError):
        command = error.ctx.command_path if error.ctx else "ngraph"
        return f"{error.format_message()} See '{command} --help'."
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError):
        flags = {flag for option in _running_options() for flag in option.opts}
        costly = " or ".join(flag for flag in _COSTLY_OPTIONS if flag in flags)
        return f"Out of memory. Try less input{costly and f', or a smaller {costly}'}."
    return str(error)


def is_closed_pipe(error: BaseException) -> bool:
    """Whether the reader, such as `head`, has seen enough. Windows reports that as EINVAL."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (is_invalid and sys.platform == "win32")


def discard_stdout() -> None:
    """After the reader has left, keep Python's last flush from complaining."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def errors_as_one_line() -> Iterator[None]:
    if sys.stdout is None:  # closed by the shell: the same as a reader that has left
        reader, writer = os.pipe()
        os.close(reader)
        sys.stdout = os.fdopen(writer, "w")
    try:
        yield
    except (click.exceptions.Exit, SystemExit, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        if is_closed_pipe(error):
            discard_stdout()
            raise click.exceptions.Exit(0) from None
        if isinstance(error, click.UsageError) and error.message.startswith("Usage:"):
            raise  # a group without a command shows its help
        report(error)
        raise click.exceptions.Exit(ERROR_CODE) from None


@contextmanager
def signals_as_exits() -> Iterator[None]:
    """Unwind on a signal to stop, so that drafts are removed, and exit with 128 + its number."""
    received: list[int] = []

    def unwind(number: int, frame: Any) -> NoReturn:
        received.append(number)
        raise KeyboardInterrupt

    # A signal that is ignored, as under nohup, stays ignored. Only the main thread gets signals.
    defaults = (signal.SIG_DFL, signal.default_int_handler)
    is_main = threading.current_thread() is threading.main_thread()
    previous = {
        number: signal.signal(number, unwind)
        for number in _STOP_SIGNALS
        if is_main and signal.getsignal(number) in defaults
    }
    try:
        yield
    except KeyboardInterrupt:
        received.append(signal.SIGINT)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        if received:  # whatever error a library has turned the interruption into
            raise click.exceptions.Exit(128 + received[0])
