"""Folders: a document a file, with a subfolder per class; or a Maildir."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from ...exceptions import InputError
from ...utils.terminal import caution
from .documents import document_texts
from .mail import mail_text
from .source import Source
from .table import ReadOptions, Row, Table

_HIDDEN = re.compile(
    r"\..*|~\$.*|~.*\.tmp|.*\.lock|thumbs\.db|desktop\.ini|__macosx|icon\r"
    # Windows' alternate data streams become files in WSL, with a colon or its stand-in.
    r"|.*[:\uf03a](zone\.identifier|smartscreen|mshield|com\.(dropbox|apple)\..*)(:\$data)?",
    re.I,
)
# The indexes and settings that mail programs keep beside the mail.
CLIENT_FILE = re.compile(
    r".*\.(msf|cmeta|ev-summary|ibex\.index.*)|dovecot[.-](index|uid|keywords|list|mailbox).*"
    r"|(msgFilterRules|popstate|panacea|virtualFolders|mailViews|hostinfo)\.dat"
    r"|(filter|junk)log\.html|Info\.plist|table_of_contents"
)


def is_maildir(folder: Path) -> bool:
    """Archives drop empty folders, so ``new`` may be missing where ``cur`` stands alone."""
    names = {path.name for path in folder.glob("[!.]*/")} if (folder / "cur").is_dir() else set()
    return "new" in names or names - {"tmp"} == {"cur"}


def walk(path: Path, without: Collection[Path] = ()) -> Iterator[tuple[Path, bytes | None]]:
    """Each file in order with None, but a Maildir's kept messages as (folder / key, bytes)."""
    if not path.is_dir():
        yield path, None
    elif is_maildir(path):
        files = (file for part in ("cur", "new") for file in (path / part).glob("[!.]*"))
        for file in sorted(files, key=lambda file: file.name):
            key, *flags = re.split("[:;!_\uf022]2,", file.name)  # Windows allows no colon
            with suppress(FileNotFoundError, IsADirectoryError):  # a client has just moved it
                if "T" not in "".join(flags):
                    yield path / key, file.read_bytes()
    else:
        for entry in _entries(path, without):
            yield from walk(entry, without)


def _entries(folder: Path, without: Collection[Path] = ()) -> list[Path]:
    without = {*without, *(path.resolve() for path in (folder, *folder.parents))}  # links back up
    return sorted(
        path
        for path in folder.iterdir()
        if not (_HIDDEN.fullmatch(path.name) or CLIENT_FILE.fullmatch(path.name))
        and Path(os.path.realpath(path)) not in without
    )


def read_folder(folder: Path, options: ReadOptions) -> Table:
    if options.format == "maildir" and not is_maildir(folder):
        raise InputError(f"{folder} is no Maildir: it lacks the folders cur and new.")
    entries = [] if is_maildir(folder) else _entries(folder)
    subfolders = [entry for entry in entries if entry.is_dir()]
    if not subfolders:
        return Table(str(folder), ["file", "text"], _documents(folder, folder, options))
    if options.needs_columns and (n_loose := len(entries) - len(subfolders)):
        caution(f"{folder}: ignored {n_loose} file(s) outside the class folders.")
    rows = (
        [name, entry.name if entry.is_dir() else "", text]
        for entry in (subfolders if options.needs_columns else entries)
        for name, text in _documents(entry, folder, options)
    )
    return Table(str(folder), ["file", "label", "text"], rows)


def _documents(start: Path, root: Path, options: ReadOptions) -> Iterator[Row]:
    format = options.format if options.format in ("eml", "mbox", "html") else None
    for path, raw in walk(start):
        name = path.relative_to(root).as_posix()
        if raw is not None:
            yield [name, mail_text(raw)]
        elif path.is_file():
            if not path.stat().st_size and Path(f"{path}.msf").exists():
                continue  # an empty mbox
            source = Source(path, str(path), options.encoding)
            yield from ([name, text] for text in document_texts(source, format))
        else:
            raise InputError(f"{path} is not a regular file. Move it out of the folder.")
