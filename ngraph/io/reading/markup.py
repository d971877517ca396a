"""The text of HTML. By patterns, because ``html.parser`` takes quadratic time on unclosed tags."""

import html
import re

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style|template)\b.*?(?:</\1\s*>|\Z)", re.S | re.I)
_TAG = re.compile(r"""<(?=[a-z/!?])/?(\w*+)(?:[^<>=]++|="[^"<]*"|='[^'<]*'|=)*+>""", re.I)
_BLOCKS = """title p div ul ol li dl dt dd table tr h1 h2 h3 h4 h5 h6 hr pre blockquote address main
    article aside section header footer nav figure figcaption details summary"""
_GAPS = dict.fromkeys(_BLOCKS.split(), "\0") | dict.fromkeys(["br", "td", "th", "option"], " ")


def visible_paragraphs(markup: str) -> list[str]:
    text = _TAG.sub(lambda tag: _GAPS.get(str(tag[1]).lower(), ""), _HIDDEN.sub("", markup))
    text = re.sub(r"&#\d{99,}", "", text)  # `unescape` refuses very long numbers
    return [" ".join(words) for part in html.unescape(text).split("\0") if (words := part.split())]
