"""The file of synonyms that expands a query."""

import json
import re
from typing import Any

from ..exceptions import InputError
from .reading.reader import read_text


def read_synonyms(path: str, encoding: str | None = None) -> dict[str, Any]:
    """Read a JSON object of lists, or lines that each hold a word and then its synonyms.

    Colons, commas, semicolons or tabs separate the entries of a line.
    """
    text = read_text(path, encoding)
    if text.lstrip().startswith("{"):
        try:
            return dict(json.loads(text))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON: {error}.") from None
    synonyms: dict[str, list[str]] = {}
    for line in text.splitlines():
        if entries := [entry for cell in re.split("[:,;\t]", line) if (entry := cell.strip(' "'))]:
            synonyms.setdefault(entries[0], []).extend(entries[1:])
    if not any(synonyms.values()):
        raise InputError(f"{path} holds no synonyms. Write lines such as 'cost: price, fee'.")
    return synonyms
