"""Whole messages for a mail filter: finding them, the text that it reads, and marking them.

Only the standard library is imported up front, so a message can be passed on whatever else fails.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, pairwise
from pathlib import Path

VERDICT_HEADER = "X-Ngraph-Spam"

_AUTHOR_LENGTH, _DELIVERY_LENGTH, _BODY_LENGTH = 1200, 800, 1500
_FIELD_LENGTH = 300
_PARSED_BYTES = 1 << 16  # only the start is read, and the MIME parser is not linear on all input
_SNIFFED_BYTES = 1024
FILTER_TEXT_LENGTH = _AUTHOR_LENGTH + _DELIVERY_LENGTH + _BODY_LENGTH + 2

_ENVELOPE = re.compile(rb"(?:\xef\xbb\xbf)?[\r\n]*From (?![ \t]*:).*\n")
_CLOCK_TIME = re.compile(rb" \d\d?:\d\d\b.* \d{4}\b")
_FIELD_NAME = re.compile(rb"[!-9;-~]+:")
_QUOTED_FROM = re.compile(rb"^>+From ", re.MULTILINE)
_FIELD_END = re.compile(r"\n(?![ \t])")
_DELIVERY = re.compile(
    r"(received|received-spf|return-path|delivered-to|delivery-date|envelope-to|x-original-to"
    r"|x-received|authentication-results|x-authentication-warning):",
    re.IGNORECASE,
)
# Signatures are noise. The rest is written after delivery, when it could give the label away
# and would make the stored message differ from the one that was checked.
_IGNORED = re.compile(
    rf"({VERDICT_HEADER}|status|x-status|x-keywords|x-label|x-uid|x-uidl|x-imap|x-imapbase|lines"
    r"|content-length|x-mozilla-[\w-]+|x-evolution[\w-]*|x-gmail-labels|x-gm-thrid"
    r"|arc-[\w-]+|[\w-]*(dkim|domainkey)-signature):",
    re.IGNORECASE,
)


def filter_text(raw: bytes, *, delivery_headers: bool = True) -> str:
    """What the spam filter reads of a message: some headers, then the decoded subject and body.

    Each part has a length of its own, so that long headers cannot crowd out the body. The text is
    the same for a message as delivered and as later stored in an mbox or a Maildir.

    Parameters
    ----------
    raw : bytes
        One whole message.
    delivery_headers : bool, default=True
        Include headers that servers add on the way, such as ``Received``.

    Returns
    -------
    str

    Examples
    --------
    >>> filter_text(b"Received: by mx\\nFrom: ann@example.org\\nStatus: RO\\n\\nHello\\n")
    'From: ann@example.org\\nReceived: by mx\\nHello'
    """
    from .reading.mail import mail_text

    message = raw[_envelope_length(raw) :][:_PARSED_BYTES].replace(b"\r\n", b"\n")
    message = _QUOTED_FROM.sub(b"From ", message).rstrip()
    head = (b"\n" + message).partition(b"\n\n")[0].decode("latin-1")
    fields = [
        " ".join(field.split())[:_FIELD_LENGTH]
        for field in _FIELD_END.split(head)
        if field and not _IGNORED.match(field)
    ]
    delivery = [field for field in fields if delivery_headers and _DELIVERY.match(field)]
    author = [field for field in fields if not _DELIVERY.match(field)]
    author.sort(key=lambda field: field[:2].lower() == "x-")  # providers add dozens of those
    parts = (
        "\n".join(author)[:_AUTHOR_LENGTH],
        "\n".join(delivery)[-_DELIVERY_LENGTH:],  # the last are the nearest to the sender
        mail_text(message)[:_BODY_LENGTH],
    )
    return "\n".join(filter(None, parts))


def add_verdict(raw: bytes, verdict: str) -> bytes:
    """Put our header first, after any mbox ``From`` line, with the message's own line end."""
    start = _envelope_length(raw)
    line_end = b"\r\n" if raw[start : raw.find(b"\n", start) + 1].endswith(b"\r\n") else b"\n"
    header = f"{VERDICT_HEADER}: {' '.join(verdict.split())}".encode("ascii", "replace")
    return b"".join([raw[:start], header, line_end, raw[start:]])


def _envelope_length(raw: bytes) -> int:
    envelope = _ENVELOPE.match(raw)
    return envelope.end() if envelope else 0


def split_messages(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Cut an mbox into its messages, or yield anything else whole. Joined, they are the input.

    The standard ``mailbox`` drops bytes, and cuts a single message at any "From " in its body.
    """
    message: list[bytes] = []
    is_mbox = None  # until the first line that is not blank
    for line, following in pairwise(chain(lines, [b""])):
        if is_mbox is None and line.strip():
            is_mbox = bool(_ENVELOPE.match(line))
        elif is_mbox and line.startswith(b"From "):
            starts_head = not message[-1].strip() and _FIELD_NAME.match(following)
            if starts_head or _CLOCK_TIME.search(line[:300]):
                yield b"".join(message)
                message = []
        message.append(line)
    if message:
        yield b"".join(message)


def read_messages(path: str | Path, without: Collection[Path] = ()) -> Iterator[tuple[str, bytes]]:
    """Read the messages in a file, an mbox, a Maildir or a folder of those.

    A Maildir's deleted messages are left out: to move a message, many mail programs copy it and
    only mark the original.

    Parameters
    ----------
    path : str or Path
        ``"-"`` is standard input.
    without : collection of Path
        Leave out a folder's entries that resolve to one of these paths.

    Yields
    ------
    name : str
        The path, and the message's number or Maildir key.
    raw : bytes
    """
    from .reading.mail import deleted_keys, is_maildir, maildir_messages
    from .reading.source import open_source

    if str(path) == "-" or not Path(path).is_dir():
        with open_source(path, None) as source, source.binary() as file:
            for number, raw in enumerate(split_messages(file), 1):
                yield f"{path}:{number}", raw
    elif is_maildir(Path(path)):
        deleted = deleted_keys(Path(path))
        for key, raw in maildir_messages(Path(path)):
            if key not in deleted:
                yield f"{path}:{key}", raw
    else:
        for entry in sorted(Path(path).iterdir()):
            is_wanted = entry.name[0] != "." and Path(os.path.realpath(entry)) not in without
            if is_wanted and (entry.is_file() or entry.is_dir()):
                yield from read_messages(entry, without)


def is_message(raw: bytes) -> bool:
    """False for what is blank or binary, such as a mail program's index. Plain text will do."""
    start = raw[_envelope_length(raw) :].lstrip()
    return bool(start) and bool(_FIELD_NAME.match(start) or b"\0" not in start[:_SNIFFED_BYTES])
