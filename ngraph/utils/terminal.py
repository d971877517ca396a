"""Notes to the user, and keeping users' text on its line."""

import logging
import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")

note = logging.getLogger("ngraph").info


def printable(text: str) -> str:
    """Spell out control characters, so that text cannot steer a terminal or break a label."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
