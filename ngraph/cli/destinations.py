"""Checking, before any work, that writing an output file would destroy nothing."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

import click

from ..exceptions import InputError
from ..io.atomic import as_private_as, check_writable

force_option = click.option(
    "--force", is_flag=True, help="Overwrite an input, or a file of another kind."
)

CLASSIFIER, INDEX, NEWICK, GRAPHML = "classifier", "index", "Newick", "GraphML"
PREDICTIONS = "predictions"
_MODEL_CLASSES = {CLASSIFIER: "Pipeline", INDEX: "GraphIndex"}
_HEAD_BYTES = 1 << 12
_XML_ROOT = rb"(\xef\xbb\xbf)?\s*(<[?!][^<]*)*<%s\b"
# How a file of each kind starts. A picture's kind is its format.
_SIGNATURES = {
    GRAPHML: _XML_ROOT % b"graphml",
    PREDICTIONS: rb'row,label,predicted,doubt,|(\[\n)?\{"row": \d+, "label": .*"doubt"',
    "svg": _XML_ROOT % b"svg",
    "png": rb"\x89PNG",
    "pdf": rb"%PDF",
    "gif": rb"GIF8",
    "webp": rb"RIFF(?s:.){4}WEBP",
    **dict.fromkeys(["jpg", "jpeg"], rb"\xff\xd8\xff"),
    **dict.fromkeys(["tif", "tiff"], rb"II\*\0|MM\0\*"),
    **dict.fromkeys(["eps", "ps"], rb"%!PS"),
}
_MAX_NEWICK_BYTES = 1 << 24


def check_output(
    output: str, kind: str, inputs: Iterable[str | None], force: bool, by_class: bool = False
) -> None:
    """Refuse an output that cannot be written, is an input, or is a file of another kind.

    ``by_class`` says that of an input folder, only the subfolders are read. An output holds words
    of the inputs, so until the command ends, what it writes is no more readable than they are.
    """
    sources = list(filter(None, inputs))
    click.get_current_context().with_resource(as_private_as(sources))
    target = check_writable(output)
    if force or not target.exists():
        return
    is_same_kind = _is_of_kind(target, kind)
    visible = takewhile(lambda path: not path.name.startswith("."), [target, *target.parents])
    folders = [path.parent for path in visible][by_class:]
    if any(_is_among(source, [target, *folders]) for source in sources):
        problem = "is also the input"
    elif not is_same_kind and target.stat().st_size:
        problem = f"exists, and is no {kind} file"
    else:
        return
    raise InputError(f"{output} {problem}. Name another output, or overwrite it with --force.")


def check_picture(
    output: str, inputs: Iterable[str | None], force: bool, by_class: bool = False
) -> None:
    """:func:`check_output` for a picture, whose ending names its format."""
    from ..plot.canvas import picture_format

    if (kind := picture_format(output)) not in _SIGNATURES:
        raise InputError(f"Cannot draw a .{kind} file. End {output} in .png, .svg or .pdf.")
    check_output(output, kind, inputs, force, by_class)


def _is_among(source: str, paths: list[Path]) -> bool:
    with suppress(OSError, ValueError):  # a source that is no file, such as a literal text
        if source != "-":
            return any(map(Path(source).samefile, paths))
        if sys.stdin is not None:
            return os.path.samestat(paths[0].stat(), os.fstat(sys.stdin.fileno()))
    return False


def _is_of_kind(path: Path, kind: str) -> bool:
    if kind in _MODEL_CLASSES:  # a spam filter is a model too, but training cannot bring it back
        from ..io.models.archive import stored_class

        return stored_class(path) == _MODEL_CLASSES[kind]
    with path.open("rb") as file:
        if kind != NEWICK:
            return bool(re.match(_SIGNATURES[kind], file.read(_HEAD_BYTES)))
        from ..stemma import read_newick

        with suppress(InputError, UnicodeError):
            return bool(read_newick(file.read(_MAX_NEWICK_BYTES).decode("utf-8-sig")))
    return False
