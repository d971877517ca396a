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
from .mbox import ENVELOPE, narrowed
from .source import guess_encoding

_WRAPPING = re.compile(rb"^(?:\xef\xbb\xbf|>+From .*\n(?=[!-9;-~]+:))", re.MULTILINE)
# Blank lines above a header, as pasting leaves them. A first line such as "Note: ..." is no header.
_BLANK_START = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:[ \t\r]*+\n)++(?=(?:[!-9;-~]++:.*\n(?:[ \t].*\n)*+)*?"
    rb"(?i:from|subject|received|content-type):)"
)
_ENCODED_WORDS = re.compile(r"(?:=\?[!->@-~]+\?[bq]\?[ ->@-~]*\?=(?:\s+(?==\?))?)+", re.IGNORECASE)
_LIST_FOOTER = re.compile(rb"\n[-_*]{2}|[=\n]\n(?=.*\w \w)")
_FLOWED = re.compile(r';\s*format\s*=\s*"?flowed', re.IGNORECASE)
_DELETES_SPACE = re.compile(r';\s*delsp\s*=\s*"?yes', re.IGNORECASE)
# Mail in these exists, but the WHATWG table lacks or bars them.
_PYTHON_LABELS = re.compile(r"utf-?(7|32)|iso-2022-kr|hz-gb-2312|(cp|ibm)(437|85[0257]|932|949)")


class RawHeaders(email.policy.Compat32):
    """Hands out a header as it was sent, with the bytes outside ASCII as surrogates."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value[:4000]  # the standard library's header parsers are not linear


def head_and_body(raw: bytes) -> tuple[bytes, bytes]:
    """Without what storing adds: ``From`` lines, a byte order mark, CR, Apple Mail's frame."""
    raw = narrowed(raw)
    if frame := re.match(rb"(\d{1,10}) *\n(?=[!-9;-~]+:)", raw):
        raw = raw[frame.end() :][: int(frame[1])]
    raw = raw[envelope.end() :] if (envelope := ENVELOPE.match(raw)) else raw
    raw = raw[blank.end() :] if (blank := _BLANK_START.match(raw)) else raw
    head, _, body = (b"\n" + raw.replace(b"\r\n", b"\n")).partition(b"\n\n")
    return _WRAPPING.sub(b"", head[1:]), body


def is_resaved(raw: bytes) -> bool:
    """Whether a byte order mark shows that the file is in Unicode, whatever its labels say."""
    return narrowed(raw[:4]).startswith(codecs.BOM_UTF8)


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
    return message_text(b"\n\n".join(head_and_body(raw)), is_resaved(raw))


def message_text(raw: bytes, is_unicode: bool) -> str:
    """The text of a message that has been through :func:`head_and_body`."""
    try:
        message = email.message_from_bytes(raw, policy=RawHeaders())
        charsets = {part: part.get_content_charset() or "" for part in message.walk()}
    except Exception:  # the parser has no one error for broken mail, and mail must not be lost
        return _decode(raw).strip()
    subject = "".join(re.split("[\r\n]", message.get("subject", "")))
    subject = _decode(subject.encode("ascii", "surrogateescape"), hint=max(charsets.values()))
    subject = _ENCODED_WORDS.sub(_decode_words, subject).strip()
    return "\n\n".join(filter(None, [subject, *_bodies(message, charsets, is_unicode)]))


def _decode_words(run: re.Match[str]) -> str:
    with suppress(email.errors.HeaderParseError):
        words = email.header.decode_header(run[0])
        return "".join(_decode(data, (label or "").partition("*")[0]) for data, label in words)
    return run[0]


def _bodies(message: Message, charsets: dict[Message, str], is_unicode: bool) -> list[str]:
    texts: dict[Message, list[str]] = {}
    for part in reversed(charsets):  # children come before their parent
        if part.is_multipart():
            found = [texts[c] for c in part.get_payload() if isinstance(c, Message) and texts[c]]
            found = found[:1] if part.get_content_subtype() == "alternative" else found
            texts[part] = [text for each in found for text in each]
        else:
            texts[part] = [text] if (text := _text(part, charsets[part], is_unicode)) else []
    return texts[message]


def _text(part: Message, charset: str, is_unicode: bool) -> str:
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
    is_recoded = (
        is_unicode and transfer not in ("base64", "quoted-printable") and not data.isascii()
    )
    text = _decode(data, hint=charset) if is_recoded else _decode(data, charset)
    text = text.replace("\r\n", "\n")
    if part.get_content_subtype() == "html":
        return " ".join(visible_paragraphs(text.strip()))
    content_type = part.get("content-type", "")
    if _FLOWED.search(content_type):
        text = _unflowed(text, deletes_space=bool(_DELETES_SPACE.search(content_type)))
    return text.strip()


def _unflowed(text: str, deletes_space: bool) -> str:
    """Undo the wrapping of format=flowed: a line that ends in a space goes on, at its depth."""
    parts, open_quotes = [], None
    for line in text.split("\n"):
        content = line.lstrip(">")
        quotes, content = line[: len(line) - len(content)], content.removeprefix(" ")
        is_signature = content == "-- "
        if quotes != open_quotes or is_signature:
            parts.append(f"\n{quotes} " if quotes and content else f"\n{quotes}")
        goes_on = content.endswith(" ") and not is_signature
        parts.append(content[:-1] if goes_on and deletes_space else content)
        open_quotes = quotes if goes_on else None
    return "".join(parts)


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
