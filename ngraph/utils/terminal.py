"""Notes to the user, and keeping users' text on its line."""

import inspect
import logging
import re
import traceback
import warnings

# Both include every character that XML forbids, as labels end up in SVG files.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_CONTROL_WITHIN_LINES = re.compile(
    r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"
)
_CALLED_FOR_THE_USER = {"ngraph", "sklearn", "joblib", "contextlib"}

note = logging.getLogger("ngraph").info
# For a guess or an omission that may spoil the result: Python shows it unless told not to.
caution = logging.getLogger("ngraph").warning


def printable(text: str, *, keep_lines: bool = False) -> str:
    """Spell out control characters, so that text cannot steer a terminal or break a label."""
    pattern = _CONTROL_WITHIN_LINES if keep_lines else _CONTROL
    return pattern.sub(lambda match: ascii(match[0])[1:-1], text)


def warn_user(message: str, category: type[Warning]) -> None:
    """Warn at the user's own line, however deep below a pipeline the cause was found."""
    level = 1
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _CALLED_FOR_THE_USER:
            break
        level += 1
    warnings.warn(message, category, stacklevel=level)
