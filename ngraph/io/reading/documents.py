"""Files that are documents or mail, not tables."""

import re
from collections.abc import Iterator

from ...exceptions import InputError
from .mail import mail_text
from .markup import visible_paragraphs
from .mbox import ENVELOPE, SEPARATOR, kept_messages, narrowed
from .source import Source

_SUFFIXES = {".eml": "eml", ".emlx": "eml", ".mbox": "mbox"}
_SUFFIXES |= dict.fromkeys([".html", ".htm", ".xhtml"], "html")
# Matched against the file's ending, a blank, and its first bytes.
_UNREADABLE = {
    "a PDF": rb"\S* %PDF-\d",
    "an RTF": rb"\S* \{\\rtf",
    "a PostScript": rb"\S* %!PS",
    "a Word": rb"\.do[ct][xm]? (?:PK\x03|\xd0\xcf)|\S* PK\x03.*\0word/",
    "a PowerPoint": rb"\.pp[st][xm]? (?:PK\x03|\xd0\xcf)|\S* PK\x03.*\0ppt/",
    "an OpenDocument": rb"\.od[tp] PK\x03|\S* PK\x03.{,99}opendocument\.(?:text|presentation)",
    "an EPUB": rb"\.epub PK\x03|\S* PK\x03.{,99}epub\+zip",
    "a Pages or Keynote": rb"\.(?:pages|key) PK\x03",
    "an Outlook": rb"\.msg \xd0\xcf|\.[op]st !BDN",
    "an HTML or XML": rb"\.xls <",  # what web sites offer as a spreadsheet
}
# Header lines, up to one that only a mail program or a server writes.
_MAIL_START = re.compile(
    rb"(?i)(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?"
    rb"(?:(?:return-path|delivered-to): .*[@>]|received: (?:from |by |\()|mime-version: 1\.0)"
)


def document_format(source: Source) -> str:
    """``"eml"``, ``"mbox"``, ``"html"`` or ``""``. Refuses the formats that we cannot read."""
    with source.binary() as file:
        start = narrowed(file.read(4096)).removeprefix(b"\xef\xbb\xbf").lstrip()
    for name, pattern in _UNREADABLE.items():
        if re.match(pattern, source.suffix.encode("ascii", "replace") + b" " + start, re.DOTALL):
            raise InputError(f"{source.name} is {name} file. Export it as plain text.")
    if source.suffix in _SUFFIXES:
        return _SUFFIXES[source.suffix]
    if _MAIL_START.match(start):
        return "eml"
    is_html = not source.suffix and re.match(rb"(?i)<(?:!doctype )?html", start)
    return "mbox" if SEPARATOR.match(start) else "html" if is_html else ""


def document_texts(source: Source, format: str | None = None) -> Iterator[str]:
    """A text for each message of an mbox, and one for any other file."""
    format = format or document_format(source)
    with source.binary() as file:
        if format == "mbox":
            for _, raw in kept_messages(file, source.name):
                if ENVELOPE.match(raw):
                    yield mail_text(re.sub(rb"\n>(>*From )(?!.*\d:\d\d)", rb"\n\1", raw))
                elif raw.strip():
                    raise InputError(f"{source.name} is no mbox: it does not start with 'From '.")
        elif format == "eml":
            yield mail_text(file.read())
        else:
            text = "".join(source.lines()).replace("\r\n", "\n")
            text = text if "\n" in text else text.replace("\r", "\n")
            yield "\n\n".join(visible_paragraphs(text)) if format == "html" else text.rstrip("\n")
