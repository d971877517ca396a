"""Folders: a document a file, with a subfolder per class; or a Maildir."""

from collections.abc import Iterator
from pathlib import Path

from ...exceptions import InputError
from ...utils.terminal import note
from .mail import is_maildir, mail_text, maildir_messages, mbox_messages
from .source import Source, decode_bytes
from .table import ReadOptions, Row, Table

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")


def read_document(source: Source, encoding: str | None = None) -> str:
    """A whole file as one text, however an editor ended its lines; ``.eml`` is decoded."""
    with source.binary() as file:
        data = file.read()
    if source.suffix == ".eml":
        return mail_text(data)
    return decode_bytes(data, source.name, encoding).replace("\r\n", "\n").rstrip("\n")


def read_folder(folder: Path, options: ReadOptions) -> Table:
    if options.format == "maildir" and not is_maildir(folder):
        raise InputError(f"{folder} is no Maildir: it lacks the folders cur and new.")
    subfolders = [] if is_maildir(folder) else [p for p in _visible(folder) if p.is_dir()]
    if not subfolders:
        return Table(str(folder), ["file", "text"], _documents(folder, folder, options))
    loose = [path for path in _visible(folder) if not path.is_dir()]
    if loose and options.needs_columns:
        note(f"{folder}: ignored {len(loose)} file(s) outside the class folders.")

    def rows() -> Iterator[Row]:
        for entry in subfolders if options.needs_columns else _visible(folder):
            label = entry.name if entry.is_dir() else ""
            yield from ([name, label, text] for name, text in _documents(entry, folder, options))

    return Table(str(folder), ["file", "label", "text"], rows())


def _visible(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if not path.name.startswith(".") and path.name.lower() not in _SYSTEM_FILES
    )


def _documents(path: Path, root: Path, options: ReadOptions) -> Iterator[Row]:
    name = path.relative_to(root)
    if is_maildir(path):
        yield from (
            [(name / key).as_posix(), mail_text(raw)] for key, raw in maildir_messages(path)
        )
    elif path.is_dir():
        for entry in _visible(path):
            yield from _documents(entry, root, options)
    elif path.is_file():
        source = Source(path, str(path), options.encoding)
        if source.suffix == ".mbox":
            yield from ([name.as_posix(), mail_text(raw)] for raw in mbox_messages(source))
        else:
            yield [name.as_posix(), read_document(source, options.encoding)]
    else:
        raise InputError(f"{path} is not a regular file. Move it out of the folder.")
