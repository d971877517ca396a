"""``ngraph spam learn`` and ``ngraph spam check``"""

import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import click

from ...exceptions import InputError
from ...io.messages import VERDICT_HEADER, is_message, read_messages
from ...io.reading.mbox import kept_messages, split_messages
from ...spam.verdict import add_verdict
from ...utils.terminal import note
from .. import options
from ..errors import is_bug, report
from ..output import print_all, print_rows, progress

model_option = click.option(
    "--model",
    "model_file",
    type=click.Path(path_type=Path, readable=False),
    envvar="NGRAPH_SPAM_MODEL",
    show_envvar=True,
    help="The model file; by default spam.ngraph in your configuration folder for ngraph.",
)


def _label_option(label: str, help: str) -> options.Decorator:
    settings: dict[str, Any] = {"is_flag": False, "flag_value": "-", "multiple": True}
    return click.option(f"--{label}", label, metavar="[MAIL]", help=help, **settings)


def _default_model() -> Path:
    return Path(click.get_app_dir("ngraph"), "spam.ngraph")


@click.group()
def spam() -> None:
    """Filter e-mail with a model that learns from each message.

    MAIL is a message, an mbox, a Maildir or a folder of those; by default standard input.

    \b
    Examples:
      ngraph spam learn --ham ~/Maildir --spam ~/Maildir/.Junk
      ngraph spam check --pass-through < message.eml
    """


@spam.command()
@_label_option("spam", "Learn this as spam.")
@_label_option("ham", "Learn this as good mail.")
@click.argument("more", metavar="[MAIL]...", nargs=-1)
@model_option
@click.option(
    "--half-life",
    type=click.IntRange(0),
    metavar="N",
    help="From now on a message counts half after N more; 0 for never, as in a new model.",
)
def learn(
    spam: tuple[str, ...],
    ham: tuple[str, ...],
    more: tuple[str, ...],
    model_file: Path | None,
    half_life: int | None,
) -> None:
    """Learn messages as spam or as ham, or correct them.

    A message that is already known is skipped. To correct one that was learned wrongly, learn it
    again with the right label. Several learners may run at once.

    \b
    Examples:
      ngraph spam learn --ham examples/ham.mbox --spam examples/spam.mbox
      ngraph spam learn --spam junk/*.eml
      ngraph spam learn --ham < misfiled.eml
    """
    from ...spam.store import learn_messages

    sources = {label: paths for label, paths in (("spam", spam), ("ham", ham)) if paths}
    if not sources or (more and len(sources) > 1):
        raise click.UsageError("Say what the mail is, with --spam or --ham before each MAIL.")
    if more:  # after a bare flag, these take the place of standard input
        sources = {
            label: (*(paths if paths != ("-",) else ()), *more) for label, paths in sources.items()
        }
    options.check_standard_input(*spam, *ham)
    if model_file is None:
        model_file = _default_model()
        model_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)

    # A junk folder inside the folder of good mail is read once, under its own label.
    named = {Path(os.path.realpath(path)) for paths in sources.values() for path in paths}

    def labelled(label: str) -> Iterator[tuple[bytes, str]]:
        for name, raw in chain.from_iterable(read_messages(p, named) for p in sources[label]):
            advance()
            if is_message(raw):
                yield raw, label
            else:
                note(f"Left out {name}: it is blank or binary, so no mail message.")

    with progress("Learning") as advance:
        in_turns = filter(None, chain.from_iterable(zip_longest(*map(labelled, sources))))
        counts = learn_messages(model_file, in_turns, half_life)
    note(
        f"Learned {counts['new']} new message(s), corrected {counts['corrected']}, "
        f"and skipped {counts['known']} already known."
    )
    if counts["disputed"]:
        note(f"Took {counts['disputed']} message(s) given as both ham and spam as ham.")


@spam.command()
@click.argument("mail", metavar="[MAIL]...", nargs=-1)
@model_option
@click.option(
    "-p",
    "--pass-through",
    is_flag=True,
    help=f"Print the mail itself, with an {VERDICT_HEADER} header added to each message.",
)
@click.option(
    "--threshold",
    type=float,
    help="Spam scores above this, by default 0.2. Raise it to lose less good mail.",
)
@click.option("--mbox", is_flag=True, help="Standard input is an mbox, not one message.")
@options.format_option()
def check(
    mail: tuple[str, ...],
    model_file: Path | None,
    pass_through: bool,
    threshold: float | None,
    mbox: bool,
    output_format: str,
) -> None:
    """Tell spam from good mail.

    As with grep, the exit code is 0 if there is spam, 1 if there is none, and 2 after an error.
    With --pass-through it is 0 once the mail is printed, even if it could not be checked.

    \b
    Examples:
      ngraph spam check < message.eml
      ngraph spam check ~/Maildir --format csv
      ngraph spam check --pass-through < message.eml
    """
    model_file = model_file or _default_model()
    mail = mail or ("-",)
    if "-" in mail and sys.stdin is None:
        raise InputError("Standard input is closed. Pipe the mail in, or name its file.")
    if pass_through:
        if len(mail) > 1 or any(Path(path).is_dir() for path in mail):
            raise click.UsageError("--pass-through takes one message or one mbox.")
        raws = _all_messages(mail[0], mbox)
        is_printed = print_all(lambda: _pass_through(raws, model_file, threshold))
        raise click.exceptions.Exit(0 if is_printed else 2)
    from ...spam.store import judge
    from ...utils.batches import batches

    model = _load(model_file, threshold)
    labels: set[str] = set()
    messages = chain.from_iterable(_kept_messages(path, mbox) for path in mail)

    def rows() -> Iterator[tuple[str, str, float]]:
        for batch in batches(messages, lambda message: len(message[1])):
            names, raws = zip(*batch, strict=True)
            for name, (label, score) in zip(names, judge(model, raws), strict=True):
                labels.add(label)
                yield name, label, score

    results = rows()
    if not print_all(lambda: print_rows(["message", "label", "score"], results, output_format)):
        deque(results, maxlen=0)  # the exit code speaks for all the messages
    raise click.exceptions.Exit(0 if "spam" in labels else 1)


def _kept_messages(path: str, is_mbox: bool) -> Iterable[tuple[str, bytes]]:
    """Unless told, standard input is one message: a sender can put a ``From`` line in a body."""
    if path != "-":
        return read_messages(path)
    return kept_messages(sys.stdin.buffer, "-") if is_mbox else [("-:1", sys.stdin.buffer.read())]


def _all_messages(path: str, is_mbox: bool) -> Iterator[bytes]:
    """With the deleted ones, as passing mail through must lose none."""
    if path == "-":
        yield from split_messages(sys.stdin.buffer) if is_mbox else [sys.stdin.buffer.read()]
        return
    from ...io.reading.source import open_source

    with open_source(path, None) as source, source.binary() as file:
        yield from split_messages(file)


def _load(model_file: Path, threshold: float | None) -> Any:
    from ...spam.store import has_learned_ham, load_filter

    model = load_filter(model_file)
    if not has_learned_ham(model):
        note("No ham has been learned yet, so only messages learned as spam count as spam.")
    if threshold is not None:
        model.set_params(threshold=threshold)
    return model


def _pass_through(messages: Iterable[bytes], model_file: Path, threshold: float | None) -> None:
    model = None
    for raw in messages:
        try:
            from ...spam.store import judge

            model = model or _load(model_file, threshold)
            [(label, score)] = judge(model, [raw])
            verdict = f"{'yes' if label == 'spam' else 'no'}, score={score:.3f}"
        except Exception as error:  # whatever is broken, the mail must get through
            report(error, "Passed a message on unchecked. ")
            verdict = "unchecked, internal error" if is_bug(error) else "unchecked"
        sys.stdout.buffer.write(add_verdict(raw, verdict))
