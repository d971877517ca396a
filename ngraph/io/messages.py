"""Whole messages for a mail filter: finding them, and the text that it reads.

Only the standard library is imported up front, so a message can be passed on whatever else fails.
"""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from .reading.mbox import ENVELOPE, kept_messages, narrowed

VERDICT_HEADER = "X-Ngraph-Spam"

_AUTHOR_LENGTH, _DELIVERY_LENGTH, _BODY_LENGTH = 1200, 800, 1500
_FIELD_LENGTH = 300

QUOTED_FROM = re.compile(rb"^>+From ", re.MULTILINE)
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
    from .reading.mail import head_and_body, is_resaved, message_text

    head, body = head_and_body(raw)
    body = QUOTED_FROM.sub(b"From ", body)
    # The parser's time grows as lines times boundaries, so give it some megabytes, or less if
    # those abound. The cut counts from the body's start, which no status header moves.
    body = body[: max(1 << 16, (1 << 25) // (4 + body.count(b"\n--")))]
    text = message_text((head + b"\n\n" + body).rstrip(), is_resaved(raw))
    return join_parts(head, text, delivery_headers)


def join_parts(head: bytes, text: str, delivery_headers: bool = True) -> str:
    """The headers that count and a message's text, each cut to its length."""
    fields = [
        " ".join(field.split())[:_FIELD_LENGTH]
        for field in _FIELD_END.split(head.decode("latin-1"))
        if field and not _IGNORED.match(field)
    ]
    delivery = [field for field in fields if delivery_headers and _DELIVERY.match(field)]
    author = [field for field in fields if not _DELIVERY.match(field)]
    author.sort(key=lambda field: field[:2].lower() == "x-")  # providers add dozens of those
    parts = (
        "\n".join(author)[:_AUTHOR_LENGTH],
        "\n".join(delivery)[-_DELIVERY_LENGTH:],  # the last are the nearest to the sender
        text[:_BODY_LENGTH],
    )
    return "\n".join(filter(None, parts))


def read_messages(path: str | Path, without: Collection[Path] = ()) -> Iterator[tuple[str, bytes]]:
    """Read the messages in a file, an mbox, a Maildir or a folder of those.

    Deleted messages are left out, and so are a mail program's indexes and settings.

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
    from .reading.documents import document_format
    from .reading.folders import CLIENT_FILE, walk
    from .reading.source import open_source

    is_folder = str(path) != "-" and Path(path).is_dir()
    for each, raw in walk(Path(path), without) if is_folder else [(Path(path), None)]:
        if raw is not None:
            yield f"{each.parent}:{each.name}", raw
        elif not CLIENT_FILE.fullmatch(each.name) and (
            not is_folder or (each.is_file() and each.suffix != ".dat")
        ):
            name = str(each if is_folder else path)
            with open_source(name, None) as source, source.binary() as file:
                if not is_folder:
                    document_format(source)  # refuses a PDF and the like
                is_one = source.suffix == ".eml"
                yield from [(f"{name}:1", file.read())] if is_one else kept_messages(file, name)


def is_message(raw: bytes) -> bool:
    """False for what is blank or binary, such as a mail program's index. Plain text will do."""
    raw = narrowed(raw).removeprefix(b"\xef\xbb\xbf")
    start = raw[envelope.end() if (envelope := ENVELOPE.match(raw)) else 0 :].lstrip()[:1024]
    is_binary = b"\0" in start or start.startswith((b"%PDF-", b"{\\rtf"))
    return bool(start) and (not is_binary or bool(re.match(rb"[\w-]+:", start)))
