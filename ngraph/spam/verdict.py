"""Marking a message as spam or not. This works even if NumPy is broken, so that no mail is lost."""

import re

from ..io.messages import VERDICT_HEADER
from ..io.reading.mbox import ENVELOPE

_OLD_VERDICT = re.compile(
    rb"^(?:\xef\xbb\xbf)?%b[ \t]*:.*\n?(?:[ \t].*\n?)*" % VERDICT_HEADER.encode(), re.I | re.M
)


def add_verdict(raw: bytes, verdict: str) -> bytes:
    """Put our header first, after any mbox ``From`` line, and drop earlier ones of its name."""
    start = envelope.end() if (envelope := ENVELOPE.match(raw)) else 0
    line_end = b"\r\n" if raw[start : raw.find(b"\n", start) + 1].endswith(b"\r\n") else b"\n"
    header = f"{VERDICT_HEADER}: {' '.join(verdict.split())}".encode("ascii", "replace")
    head, blank, body = (line_end + raw[start:]).partition(b"\n" + line_end)
    return b"".join([raw[:start], header, _OLD_VERDICT.sub(b"", head + blank), body])
