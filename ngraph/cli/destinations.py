"""Checking, before any work, that writing an output file would destroy nothing."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import click

from ..exceptions import InputError
from ..io.atomic import check_writable

force_option = click.option(
    "--force", is_flag=True, help="Overwrite an input, or a file of another kind."
)

CLASSIFIER, NEWICK, GRAPHML = "classifier", "Newick", "GraphML"
_HEAD_BYTES = 1 << 12
_XML_ROOT = rb"(\xef\xbb\xbf)?\s*(<[?!][^<]*)*<%s\b"
# How a file of each kind starts. A picture's kind is its format.
_SIGNATURES = {
    NEWICK: rb"(\xef\xbb\xbf)?\s*(\[[^\]]*\]\s*)*\(",
    GRAPHML: _XML_ROOT % b"graphml",
    "svg": _XML_ROOT % b"svg",
    "png": rb"\x89PNG",
    "pdf": rb"%PDF",
    "webp": rb"RIFF(?s:.){4}WEBP",
    **dict.fromkeys(["jpg", "jpeg"], rb"\xff\xd8\xff"),
    **dict.fromkeys(["tif", "tiff"], rb"II\*\0|MM\0\*"),
    **dict.fromkeys(["eps", "ps"], rb"%!PS"),
}
# In an input folder, these would be read as texts.
_TEXT_KINDS = (NEWICK, GRAPHML, "svg")


def check_output(output: str, kind: str, inputs: Iterable[str | None], force: bool) -> None:
    """Refuse an output that cannot be written, is an input, or is a file of another kind."""
    target = check_writable(output)
    if force or not target.exists():
        return
    is_same_kind = _is_of_kind(target, kind)
    in_folders = kind in _TEXT_KINDS or not is_same_kind
    if any(_is_read_from(target, source, in_folders) for source in inputs if source):
        problem = "is also the input"
    elif not is_same_kind and target.stat().st_size:
        problem = f"exists, and is no {kind} file"
    else:
        return
    raise InputError(f"{output} {problem}. Name another output, or overwrite it with --force.")


def check_picture(output: str, inputs: Iterable[str | None], force: bool) -> None:
    """:func:`check_output` for a picture, whose ending names its format."""
    from ..plot.canvas import picture_format

    check_output(output, picture_format(output), inputs, force)


def _is_read_from(target: Path, source: str, in_folders: bool) -> bool:
    with suppress(OSError, ValueError):  # a source that is no file, such as a literal text
        if source == "-":
            return sys.stdin is not None and os.path.samestat(
                target.stat(), os.fstat(sys.stdin.fileno())
            )
        return any(map(Path(source).samefile, [target, *(target.parents if in_folders else ())]))
    return False


def _is_of_kind(path: Path, kind: str) -> bool:
    if kind == CLASSIFIER:  # a spam filter is a model too, but training cannot bring it back
        from ..io.models.archive import stored_class

        return stored_class(path) == "Pipeline"
    with path.open("rb") as file:
        starts_right = kind in _SIGNATURES and re.match(_SIGNATURES[kind], file.read(_HEAD_BYTES))
        file.seek(max(path.stat().st_size - _HEAD_BYTES, 0))
        return bool(starts_right) and (kind != NEWICK or file.read().rstrip().endswith(b";"))
