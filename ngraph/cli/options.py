"""Options that several commands share. Each group reaches its command as one dict."""

import functools
from collections.abc import Callable, Collection, Sequence
from typing import Any

import click

from ..io.reading.table import FORMATS
from ..params import MEASURES, WINDOWS

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]
Spec = tuple[str, dict[str, Any]]  # a flag, and its settings for click


def option_group(name: str, **options: Spec) -> Decorator:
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


def spec(flag: str, help: str, **settings: Any) -> Spec:
    return flag, {"help": help, **settings}


def column(role: str, help: str = "A name, or a number from 1.", **settings: Any) -> Spec:
    if not settings.get("multiple"):
        # Other column options repeat, so users try that here too, and click would keep the last.
        settings |= {"multiple": True, "callback": _only_one}
    return spec(f"--{role}-column", help, metavar="C", **settings)


def _only_one(context: click.Context, option: click.Parameter, given: Sequence[str]) -> str | None:
    if len(set(given)) > 1:
        raise click.UsageError(f"Here {option.opts[0]} takes one column, not {len(set(given))}.")
    return given[0] if given else None


def _alone(name: str, option: Spec) -> Decorator:
    return click.option(option[0], name, **option[1])


_READING = dict(  # noqa: C408
    format=spec(
        "--input-format",
        f"One of {', '.join(FORMATS)}. Found from the file if not given.",
        type=click.Choice(FORMATS),
        metavar="NAME",
    ),
    encoding=spec("--encoding", "Such as utf-8 or cp1252. Guessed if not given."),
    header=spec("--header/--no-header", "Whether a row names the columns.", default=None),
    separator=spec("--separator", "The character between cells, or 'tab'."),
    sheet=spec("--sheet", "The spreadsheet's sheet; by default the first with data."),
)
reading_options = option_group("reading", **_READING)
# The same with the columns, for commands that pass them all to one reader.
text_options = option_group("reading", text_column=column("text"), **_READING)
_TEXTS = column("text", "A name, or a number from 1. Repeat it to join several.", multiple=True)
unlabelled_texts_options = option_group("reading", text_column=_TEXTS, **_READING)
labelled_texts_options = option_group(
    "reading",
    text_column=_TEXTS,
    label_column=column(
        "label", "A name, or a number from 1. Repeat it for a 0/1 column a label.", multiple=True
    ),
    label_separator=spec(
        "--label-separator", "What stands between several labels in a cell, or 'none'.", metavar="S"
    ),
    **_READING,
)
table_options = option_group(
    "others",
    numbers=column("number", "A column of numbers to learn from too. Repeat it.", multiple=True),
    categories=column("category", "The same for categories, such as a channel.", multiple=True),
)
literal_option = click.option("--literal", is_flag=True, help="The arguments are texts, not files.")
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="For whatever is random."
)
name_column_option = _alone(
    "name_column", column("name", "What to call the texts; by default an id or name.")
)
jobs_option = click.option("--jobs", "n_jobs", default=-1, help="Threads; -1 for one per core.")


def labelled_options(label: Spec = column("label")) -> Decorator:  # noqa: B008
    """``text_options`` and ``label_column``, for which a command may have a flag of its own."""
    return option_group("reading", text_column=column("text"), label_column=label, **_READING)


def graph_options(without: Collection[str] = (), **defaults: Any) -> Decorator:
    """The graph parameters as the dict ``graph``, with an application's own defaults."""

    def option(name: str, default: Any, help: str, **settings: Any) -> Spec:
        flag = name.replace("_", "-")
        flag = f"--{flag}/--no-{flag}" if isinstance(default, bool) else f"--{flag}"
        return spec(flag, help, default=defaults.get(name, default), **settings)

    every = dict(  # noqa: C408
        lmin=option("lmin", 3, "The shortest n-gram.", type=int),
        lmax=option("lmax", None, "The longest n-gram; by default --lmin.", type=int),
        dwin=option("dwin", 3, "How far apart neighbouring n-grams may start.", type=int),
        window=option("window", "symmetric", "How neighbours link.", type=click.Choice(WINDOWS)),
        analyzer=option(
            "analyzer", "char", "N-grams of what.", type=click.Choice(["char", "word"])
        ),
        lowercase=option("lowercase", False, "Ignore letter case."),
        strip_accents=option("strip_accents", False, "Ignore accents."),
        pad=option("pad", False, "Mark the ends, so that very short texts have edges."),
    )
    if "inner_ranks" in defaults:
        every["inner_ranks"] = option("inner_ranks", True, "Use the ranks between the two ends.")
    return option_group("graph", **{key: each for key, each in every.items() if key not in without})


_CLASSIFIER = dict(  # noqa: C408
    model=spec(
        "--classifier",
        "linear, the most accurate, is the default unless another option needs centroid. "
        "Its graphs are padded, lower-case and leading, of ranks 1 and 3 and --dwin 1.",
        type=click.Choice(["centroid", "linear"]),
    ),
    measure=spec(
        "--measure",
        "How centroid matches a text with a class. Evidence adds up exactly, but is less accurate.",
        type=click.Choice(["auto", "margin", "evidence", *MEASURES]),
    ),
    class_weight=spec(
        "--class-weight",
        "Decide as if all classes were equally common.",
        type=click.Choice(["balanced"]),
    ),
    noise=spec(
        "--remove-noise",
        "Drop the edges common to the classes first.",
        type=click.Choice(["signal", "intersection"]),
    ),
    positions=spec(
        "--positions", "Tag symbols with their position, as for aligned DNA.", is_flag=True
    ),
    min_df=spec("--min-df", "Keep the edges that this many texts hold.", default=1),
)
CLASSIFIER_DEFAULTS = {name: settings.get("default") for name, (_, settings) in _CLASSIFIER.items()}
classifier_options = option_group("classifier", **_CLASSIFIER)
class_weight_option = _alone("class_weight", _CLASSIFIER["class_weight"])


def check_standard_input(*paths: str | None) -> None:
    if paths.count("-") > 1:
        raise click.UsageError("Can read standard input only once.")


def was_given(parameter: str) -> bool:
    source = click.get_current_context().get_parameter_source(parameter)
    return source is not click.core.ParameterSource.DEFAULT


def format_option(*first: str, help: str = "Of the output.") -> Decorator:
    """``--format``, with a command's own formats first. The very first is the default."""
    formats = list(dict.fromkeys([*first, "table", "csv", "json", "jsonl"]))
    return _alone(
        "output_format", spec("--format", help, type=click.Choice(formats), default=formats[0])
    )
