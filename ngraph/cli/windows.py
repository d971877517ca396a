"""Windows' shells leave ``~`` and ``*`` to the program. It expands them in paths, not in texts."""

import glob
import os

import click

_TEXT_PARAMETERS = "typed", "terms", "query", "reading__separator", "reading__label_separator"


def expand_paths(command: click.Command, args: list[str]) -> list[str]:
    given = command.make_context(command.name, list(args), resilient_parsing=True).params
    texts: set[object] = set()
    for name in (*_TEXT_PARAMETERS, *["inputs"] * bool(given.get("literal"))):
        value = given.get(name)
        texts.update(value if isinstance(value, tuple) else [value])
    return [each for arg in args for each in ([arg] if arg in texts else _expand(arg))]


def _expand(argument: str) -> list[str]:
    path = os.path.expandvars(os.path.expanduser(argument))
    return sorted(glob.glob(path, recursive=True)) or [path]
