"""Files that are documents or mail, not tables."""

import re
from collections.abc import Iterator

from ...exceptions import InputError
from .mail import mail_text
from .markup import visible_paragraphs
from .mbox import ENVELOPE, SEPARATOR, kept_messages
from .source import Source, decode_bytes
from .table import ReadOptions, Table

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
}


def document_format(source: Source) -> str:
    """``"eml"``, ``"mbox"``, ``"html"`` or ``""``. Refuses the formats that we cannot read."""
    with source.binary() as file:
        start = file.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip()
    for name, pattern in _UNREADABLE.items():
        if re.match(pattern, source.suffix.encode("ascii", "replace") + b" " + start, re.DOTALL):
            raise InputError(f"{source.name} is {name} file. Export it as plain text.")
    if source.suffix in _SUFFIXES:
        return _SUFFIXES[source.suffix]
    if re.match(rb"(?i)(?:return-path|received|delivered-to): .*[@.;]", start):
        return "eml"
    is_html = not source.suffix and re.match(rb"(?i)<(?:!doctype )?html", start)
    return "mbox" if SEPARATOR.match(start) else "html" if is_html else ""


def document_texts(source: Source, encoding: str | None, format: str | None) -> Iterator[str]:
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
            text = decode_bytes(file.read(), source.name, encoding).replace("\r\n", "\n")
            yield "\n\n".join(visible_paragraphs(text)) if format == "html" else text.rstrip("\n")


def read_document(source: Source, encoding: str | None = None) -> str:
    """A whole file as one text."""
    return "\n\n".join(document_texts(source, encoding, None))


def read_documents_table(source: Source, options: ReadOptions) -> Table:
    texts = document_texts(source, options.encoding, options.format)
    return Table(source.name, ["text"], ([text] for text in texts))
