"""E-mail: single messages, mbox files and Maildir folders."""

import email
import email.policy
import html
import mailbox
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from email.message import Message
from pathlib import Path

from ...exceptions import InputError
from .source import Source, guess_encoding
from .table import ReadOptions, Table

MBOX_START = re.compile(rb"From \S+ .*\r?\n[!-9;-~]+:")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)", re.S | re.I)
_BREAK = re.compile(r"</?(?:br|div|h[1-3]|li|p|td|tr)\b[^<>]*>", re.I)
_TAG = re.compile(r"<[a-zA-Z/!?][^<>]*>")
_MAX_SUBJECT_LENGTH = 4000  # the standard library's header parser is not linear


class _RawHeaders(email.policy.Compat32):
    """Hands out a header as it was sent, with the bytes outside ASCII as surrogates."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


def mail_text(raw: bytes) -> str:
    """A message's decoded subject and body, without markup or attachments. Never fails.

    Parameters
    ----------
    raw : bytes
        One whole message.

    Returns
    -------
    str
    """
    try:
        message = email.message_from_bytes(raw, policy=_RawHeaders())
        return "\n\n".join(filter(None, [_subject(message), *_bodies(message)]))
    except Exception:  # the parser has no one error for broken mail, and mail must not be lost
        return _decode(raw, None)


def _subject(message: Message) -> str:
    value = message.get("subject", "")
    text = _decode(value[:_MAX_SUBJECT_LENGTH].encode("ascii", "surrogateescape"), None)
    return str(email.policy.default.header_fetch_parse("Subject", text)).strip()


def _bodies(part: Message) -> list[str]:
    if part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Message)]
        bodies = [texts for child in children if (texts := _bodies(child))]
        is_alternative = part.get_content_subtype() == "alternative"
        return [text for texts in (bodies[:1] if is_alternative else bodies) for text in texts]
    # A multipart whose boundary never comes holds its text directly.
    is_text = part.get_content_maintype() in ("text", "multipart")
    payload = part.get_payload(decode=True)
    if (
        not is_text
        or part.get_content_disposition() == "attachment"
        or not isinstance(payload, bytes)
    ):
        return []
    text = _decode(payload, part.get_content_charset()).replace("\r\n", "\n")
    text = (_visible_text(text) if part.get_content_subtype() == "html" else text).strip()
    return [text] if text else []


def _decode(data: bytes, declared: str | None) -> str:
    with suppress(LookupError, ValueError):  # senders often declare a wrong or made-up charset
        return data.decode(declared or "ascii")
    return data.decode(guess_encoding(data) or "latin-1", "replace")


def _visible_text(markup: str) -> str:
    """By patterns, because ``html.parser`` takes quadratic time on unclosed tags."""
    text = _TAG.sub("", _BREAK.sub(" ", _HIDDEN.sub("", markup)))
    return " ".join(html.unescape(text).split())


def mbox_messages(source: Source) -> Iterator[bytes]:
    """Each message's bytes, without its ``From`` line."""
    with ExitStack() as stack:
        path = source.path
        with source.binary() as file:
            if (start := file.read(5)) not in (b"From ", b""):
                raise InputError(f"{source.name} is no mbox: it does not start with 'From '.")
            if source.is_packed:  # `mailbox` needs a plain file
                path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "mbox")
                with path.open("wb") as copy:
                    copy.write(start)
                    shutil.copyfileobj(file, copy)
        box = stack.enter_context(closing(mailbox.mbox(path, create=False)))
        yield from map(box.get_bytes, box.iterkeys())


def is_maildir(folder: Path) -> bool:
    return (folder / "cur").is_dir() and (folder / "new").is_dir()


def maildir_messages(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Each message's key and bytes, in the order of the keys."""
    box = mailbox.Maildir(folder, create=False)
    for key in sorted(box.keys()):
        try:
            raw = box.get_bytes(key)
        except (KeyError, FileNotFoundError):  # a mail client has just removed it
            continue
        if not key.startswith("."):
            yield key, raw


def deleted_keys(folder: Path) -> set[str]:
    """The messages that a Maildir holds only until it is expunged: those with the flag T."""
    names = (entry.name.partition(":2,") for entry in (folder / "cur").iterdir())
    return {key for key, _, flags in names if "T" in flags}


def read_eml(source: Source, options: ReadOptions) -> Table:
    with source.binary() as file:
        return Table(source.name, ["text"], [[mail_text(file.read())]])


def read_mbox(source: Source, options: ReadOptions) -> Table:
    return Table(source.name, ["text"], ([mail_text(raw)] for raw in mbox_messages(source)))
