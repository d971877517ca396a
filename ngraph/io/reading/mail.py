"""One e-mail message as text."""

import base64
import codecs
import email.errors
import email.header
import email.policy
import re
from contextlib import suppress
from email.message import Message
from typing import Any, cast

import webencodings

from .markup import visible_paragraphs
from .mbox import ENVELOPE
from .source import guess_encoding

_WRAPPING = re.compile(rb"^(?:\xef\xbb\xbf|>+From .*\n(?=[!-9;-~]+:))", re.MULTILINE)
_ENCODED_WORDS = re.compile(r"(?:=\?[!->@-~]+\?[bq]\?[ ->@-~]*\?=(?:\s+(?==\?))?)+", re.IGNORECASE)
_LIST_FOOTER = re.compile(rb"\n[-_*]{2}|[=\n]\n(?=.*\w \w)")
# Mail in these exists, but the WHATWG table lacks or bars them.
_PYTHON_LABELS = re.compile(r"utf-?(7|32)|iso-2022-kr|hz-gb-2312|(cp|ibm)(437|85[0257]|932|949)")


class RawHeaders(email.policy.Compat32):
    """Hands out a header as it was sent, with the bytes outside ASCII as surrogates."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value[:4000]  # the standard library's header parsers are not linear


def head_and_body(raw: bytes) -> tuple[bytes, bytes]:
    """Without what storing adds: ``From`` lines, a byte order mark, CR, Apple Mail's frame."""
    if frame := re.match(rb"(\d{1,10}) *\n(?=[!-9;-~]+:)", raw):
        raw = raw[frame.end() :][: int(frame[1])]
    raw = raw[envelope.end() :] if (envelope := ENVELOPE.match(raw)) else raw
    head, _, body = (b"\n" + raw.replace(b"\r\n", b"\n")).partition(b"\n\n")
    return _WRAPPING.sub(b"", head[1:]), body


def mail_text(raw: bytes) -> str:
    """A message's decoded subject and body, without markup or attachments. Any bytes will do.

    Parameters
    ----------
    raw : bytes
        One whole message.

    Returns
    -------
    str
    """
    raw = b"\n\n".join(head_and_body(raw))
    try:
        message = email.message_from_bytes(raw, policy=RawHeaders())
        charsets = {part: part.get_content_charset() or "" for part in message.walk()}
    except Exception:  # the parser has no one error for broken mail, and mail must not be lost
        return _decode(raw).strip()
    subject = "".join(re.split("[\r\n]", message.get("subject", "")))
    subject = _decode(subject.encode("ascii", "surrogateescape"), hint=max(charsets.values()))
    subject = _ENCODED_WORDS.sub(_decode_words, subject).strip()
    return "\n\n".join(filter(None, [subject, *_bodies(message, charsets)]))


def _decode_words(run: re.Match[str]) -> str:
    with suppress(email.errors.HeaderParseError):
        words = email.header.decode_header(run[0])
        return "".join(_decode(data, (label or "").partition("*")[0]) for data, label in words)
    return run[0]


def _bodies(message: Message, charsets: dict[Message, str]) -> list[str]:
    texts: dict[Message, list[str]] = {}
    for part in reversed(charsets):  # children come before their parent
        if part.is_multipart():
            found = [texts[c] for c in part.get_payload() if isinstance(c, Message) and texts[c]]
            found = found[:1] if part.get_content_subtype() == "alternative" else found
            texts[part] = [text for each in found for text in each]
        else:
            texts[part] = [text] if (text := _text(part, charsets[part])) else []
    return texts[message]


def _text(part: Message, charset: str) -> str:
    is_text = part.get_content_maintype() in ("text", "multipart")  # whose boundary never came
    if not is_text or part.get("content-disposition", "").lower().startswith("attachment"):
        return ""
    transfer = re.findall(r"[\w-]+|$", part.get("content-transfer-encoding", "").lower())[0]
    del part["content-transfer-encoding"]
    part["content-transfer-encoding"] = "8bit" if transfer == "base64" else transfer
    data = cast(bytes, part.get_payload(decode=True))
    if transfer == "base64":  # the library gives up on a cut, on inner padding and on a footer
        runs = re.sub(rb"[^A-Za-z0-9+/=]", b"", _LIST_FOOTER.split(data, 1)[0]).split(b"=")
        runs = [run[:-1] if len(run) % 4 == 1 else run for run in runs]
        data = b"".join(base64.b64decode(run + b"=" * (-len(run) % 4)) for run in runs)
    text = _decode(data, charset).replace("\r\n", "\n").strip()
    return " ".join(visible_paragraphs(text)) if part.get_content_subtype() == "html" else text


def _decode(data: bytes, label: str = "", hint: str = "") -> str:
    """By the label, or as UTF-8. If that fails on most letters outside ASCII, by hint or guess."""
    if label == "us-ascii":  # the default, which programs declare without looking
        label, hint = "", label
    text: str = webencodings.decode(data, _encoding(label) or "utf-8")[0]
    if 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")):
        return text
    hinted = _encoding(hint) if hint != "utf-8" else None
    name = hinted.codec_info.name if hinted else guess_encoding(data[: 1 << 16])
    return data.decode(name or "cp1252", "replace")


def _encoding(label: str) -> Any:
    encoding = webencodings.lookup(label) if label.isascii() else None
    if _PYTHON_LABELS.fullmatch(label):
        return webencodings.Encoding(label, codecs.lookup(label.replace("ibm", "cp")))
    if encoding and encoding.name == "gbk":  # the standard decodes it as its superset
        return webencodings.lookup("gb18030")
    return encoding if encoding and encoding.name not in ("replacement", "x-user-defined") else None
