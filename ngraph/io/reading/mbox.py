"""Where the messages of an mbox start, and which are deleted. Needs only the standard library."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from ...utils.terminal import note

ENVELOPE = re.compile(rb"(?:\xef\xbb\xbf)?[\r\n]*From (?![ \t]*:).*\n")
# Few programs quote every "From " in a body, so a separator needs a date or a header as well.
SEPARATOR = re.compile(
    rb"From (?:.{0,300} (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) \w{3} +\d\d? .{0,6}\d:\d\d"
    rb"|(?:(?:-|\S{1,99}@\S+)(?: .*\d.{0,9})?)?\r?\n[!-9;-~]+:"
    rb"|.*\n(?i:from|subject|received|return-path|delivered-to|message-id|x-[\w-]+):)"
)
_BLANK_LINE = re.compile(rb"\n\r?\n")
_DELETED = re.compile(
    rb"^(?:X-Mozilla-Status: \w{3}[89a-fA-F]|X-Mozilla-Status2: \w\w[2367abefABEF]\w{5}"
    rb"|X-Status: [A-Z]*D[A-Z]*|X-Evolution: \w{8}-\w{3}[2367abef](?:;.*)?"
    rb"|X-IMAP: \d+ \d+.*)\s*$",  # the last marks a server's own record, which is no mail
    re.MULTILINE,
)

_WIDE_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE


def narrowed(raw: bytes) -> bytes:
    """Mail that an editor or a shell saved as UTF-16, in UTF-8 and with that byte order mark."""
    is_wide = raw.startswith(_WIDE_MARKS)
    return raw.decode("utf-16", "replace").encode("utf-8-sig") if is_wide else raw


def split_messages(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Cut an mbox into its messages, or yield anything else whole. Joined, they are the input.

    The standard ``mailbox`` drops bytes, and cuts a single message at any "From " in its body.
    """
    message: list[bytes] = []
    is_mbox = None  # until the first line that is not blank
    for line, following in pairwise(chain(lines, [b""])):
        if is_mbox is None and line.strip():
            is_mbox = bool(ENVELOPE.match(line))
        elif is_mbox and line.startswith(b"From ") and SEPARATOR.match(line[-999:] + following):
            yield b"".join(message)
            message = []
        message.append(line)
    if message:
        yield b"".join(message)


def kept_messages(lines: Iterable[bytes], name: str) -> Iterator[tuple[str, bytes]]:
    """Numbered messages, without the deleted: to move one, programs copy it and only flag it."""
    n_deleted, lines = 0, iter(lines)
    start = list(islice(lines, 1))
    mark = codecs.BOM_UTF8 if start and start[0].startswith(_WIDE_MARKS) else b""
    if mark:
        start = narrowed(b"".join([*start, *lines])).removeprefix(mark).splitlines(keepends=True)
    elif start and b"\n" not in start[0] and start[0].startswith(b"From "):  # an old Mac's CR alone
        start = start[0].replace(b"\r", b"\n").splitlines(keepends=True)
    for number, raw in enumerate(split_messages(chain(start, lines)), 1):
        if ENVELOPE.match(raw) and _DELETED.search(_BLANK_LINE.split(raw.lstrip(), 1)[0]):
            n_deleted += 1
        else:
            yield f"{name}:{number}", mark + raw
    if n_deleted:
        note(f"{name}: skipped {n_deleted} message(s) marked as deleted.")
