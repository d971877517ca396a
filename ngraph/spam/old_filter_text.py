"""How the first release read a message, faults included. Part of the model format: do not mend.

A spam filter knows a learned message only by a digest of its text. To skip or to correct one that
it learned then, we need the very same text.
"""

import email
import email.policy
import html
import re
from contextlib import suppress
from email.message import Message

import chardet

from ..io.messages import QUOTED_FROM, join_parts
from ..io.reading.mail import RawHeaders
from ..io.reading.mbox import ENVELOPE

_CUT = 1 << 16
_LABEL = rb'(=\?|charset="?)'
# Rewrites that make any Python read a message as 3.11 did, whose library knew less.
_AS_PYTHON_311 = {
    rb"(?im)^(content-transfer-encoding: *[\w-]+)[ \t]+$": rb"\1-unknown",
    rb"(?i)%b(?:iso-8859-8-[ie]|windows-874|windows-31j|cseuckr)" % _LABEL: rb"\1unknown",
    rb"(?i)%bks_c_5601-1987" % _LABEL: rb"\1euc-kr",
    rb"(?ims)(^content-transfer-encoding: *base64\n(?:[^\n]++\n){,9}\n[\w+/\n]*+=+)"
    rb".*?(?=\n--\S|\Z)": rb"\1",  # it stopped at the first padding
}
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)", re.S | re.I)
_BREAK = re.compile(r"</?(?:br|div|h[1-3]|li|p|td|tr)\b[^<>]*>", re.I)
_TAG = re.compile(r"<[a-zA-Z/!?][^<>]*>")


def old_filter_texts(raw: bytes) -> set[str]:
    """The texts that a message may have had.

    Base64 stayed undecoded at one cut in four, and a status header moves the cut, so a long
    message is tried at several. The filter may also stem from an older Python.
    """
    raw = raw[envelope.end() :] if (envelope := ENVELOPE.match(raw)) else raw
    texts = set()
    for start in {raw[: _CUT + extra] for extra in range(6)}:
        then = now = QUOTED_FROM.sub(b"From ", start.replace(b"\r\n", b"\n")).rstrip()
        for pattern, replacement in _AS_PYTHON_311.items():
            then = re.sub(pattern, replacement, then)
        head = (b"\n" + now).partition(b"\n\n")[0]
        texts |= {join_parts(head, _mail_text(message)) for message in {now, then}}
    return texts


def _mail_text(raw: bytes) -> str:
    try:
        message = email.message_from_bytes(raw, policy=RawHeaders())
        subject = _decode(message.get("subject", "").encode("ascii", "surrogateescape"))
        subject = str(email.policy.default.header_fetch_parse("Subject", subject)).strip()
        return "\n\n".join(filter(None, [subject, *_bodies(message)]))
    except Exception:  # as it did then
        return _decode(raw)


def _bodies(part: Message) -> list[str]:
    if part.is_multipart():
        found = [t for c in part.get_payload() if isinstance(c, Message) and (t := _bodies(c))]
        found = found[:1] if part.get_content_subtype() == "alternative" else found
        return [text for texts in found for text in texts]
    is_text = part.get_content_maintype() in ("text", "multipart")
    data = (
        is_text and part.get_content_disposition() != "attachment" and part.get_payload(decode=True)
    )
    if not isinstance(data, bytes):
        return []
    text = _decode(data, part.get_content_charset()).replace("\r\n", "\n")
    if part.get_content_subtype() == "html":
        text = " ".join(html.unescape(_TAG.sub("", _BREAK.sub(" ", _HIDDEN.sub("", text)))).split())
    return [text.strip()] if text.strip() else []


def _decode(data: bytes, label: str | None = None) -> str:
    with suppress(LookupError, ValueError):
        return data.decode(label or "ascii")
    name = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME,
        exclude_encodings=["utf-7", "hz"],
    )["encoding"]
    if name is None or (name.lower().startswith(("utf-16", "utf-32")) and data.count(0) <= 2):
        n_controls = len(re.findall(rb"(?![\r\n])[\0-\x1f]", data))
        if 0 < n_controls <= max(len(data) / 5, 1):
            with suppress(UnicodeDecodeError):
                return data.decode()
    return data.decode(name or "latin-1", "replace")
