"""Options that several commands share. Each group reaches its command as one dict."""

import functools
from collections.abc import Callable, Collection
from typing import Any

import click

from ..io.reading.table import FORMATS
from ..params import MEASURES, WINDOWS

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def option_group(name: str, **options: tuple[str, dict[str, Any]]) -> Decorator:
    """Add ``key=(flag, click settings)`` options, and pass their values as the dict ``name``."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gather(*args: Any, **given: Any) -> Any:
            group = {key: given.pop(f"{name}__{key}") for key in options}
            return command(*args, **given, **{name: group})

        wrapped: Command = gather
        for key, (flag, settings) in reversed(options.items()):
            wrapped = click.option(flag, f"{name}__{key}", **settings)(wrapped)
        return wrapped

    return decorate


def _option(flag: str, help: str, **settings: Any) -> tuple[str, dict[str, Any]]:
    return flag, {"help": help, **settings}


reading_options = option_group(
    "reading",
    format=_option(
        "--input-format",
        f"One of {', '.join(FORMATS)}. Found from the file if not given.",
        type=click.Choice(FORMATS),
        metavar="NAME",
    ),
    encoding=_option("--encoding", "Such as utf-8 or cp1252. Guessed if not given."),
    header=_option("--header/--no-header", "Whether a row names the columns.", default=None),
    separator=_option("--separator", "The character between cells, or 'tab'."),
    sheet=_option("--sheet", "The spreadsheet's sheet; by default the first with data."),
)
text_column_option = click.option("--text-column", metavar="C", help="A name, or a number from 1.")
label_column_option = click.option(
    "--label-column", metavar="C", help="A name, or a number from 1."
)
literal_option = click.option("--literal", is_flag=True, help="The arguments are texts, not files.")
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="For whatever is random."
)
jobs_option = click.option("--jobs", "n_jobs", default=-1, help="Threads; -1 for one per core.")


def graph_options(without: Collection[str] = (), **defaults: Any) -> Decorator:
    """The graph parameters as the dict ``graph``, with an application's own defaults."""

    def option(name: str, default: Any, help: str, **settings: Any) -> tuple[str, dict[str, Any]]:
        flag = name.replace("_", "-")
        flag = f"--{flag}/--no-{flag}" if isinstance(default, bool) else f"--{flag}"
        return _option(flag, help, default=defaults.get(name, default), **settings)

    every = dict(  # noqa: C408
        lmin=option("lmin", 3, "The shortest n-gram.", type=int),
        lmax=option("lmax", None, "The longest n-gram; by default --lmin.", type=int),
        dwin=option("dwin", 3, "How far apart neighbouring n-grams may start."),
        window=option("window", "symmetric", "How neighbours link.", type=click.Choice(WINDOWS)),
        analyzer=option(
            "analyzer", "char", "N-grams of what.", type=click.Choice(["char", "word"])
        ),
        lowercase=option("lowercase", False, "Ignore letter case."),
        strip_accents=option("strip_accents", False, "Ignore accents."),
        pad=option("pad", False, "Mark the ends, so that very short texts have edges."),
    )
    return option_group("graph", **{key: each for key, each in every.items() if key not in without})


_MODEL = _option(
    "--classifier",
    "linear is the most accurate, and slower; it ignores letter case by default.",
    type=click.Choice(["centroid", "linear"]),
    default="centroid",
)
model_option = click.option(_MODEL[0], "model", **_MODEL[1])
classifier_options = option_group(
    "classifier",
    model=_MODEL,
    measure=_option(
        "--measure",
        "How a text is matched with a class.",
        type=click.Choice(["evidence", *MEASURES]),
        default="evidence",
    ),
    noise=_option(
        "--remove-noise",
        "Drop the edges common to the classes first.",
        type=click.Choice(["signal", "intersection"]),
    ),
    positions=_option(
        "--positions", "Tag symbols with their position, as for aligned DNA.", is_flag=True
    ),
    min_df=_option("--min-df", "Keep the edges that this many texts hold.", default=1),
)


def was_given(parameter: str) -> bool:
    source = click.get_current_context().get_parameter_source(parameter)
    return source is not click.core.ParameterSource.DEFAULT


def format_option(default: str = "table") -> Decorator:
    choices = click.Choice(["table", "csv", "json", "jsonl"])
    return click.option(
        "--format", "output_format", type=choices, default=default, help="Of the output."
    )
