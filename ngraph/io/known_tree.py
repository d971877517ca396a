"""A tree from a file: Newick, or a table of its links."""

import unicodedata
from collections.abc import Hashable

from ..stemma.newick import read_newick
from ..utils.roles import Role
from .reading.reader import read_table, read_text
from .roles import read_pairs

_LINK = Role("parent"), Role("child", "name")


def read_tree(path: str, encoding: str | None = None) -> list[tuple[Hashable, Hashable]]:
    """Return the links of a tree.

    A table has the columns ``parent`` and ``child`` (or ``name``), or just two columns.
    """
    if not path.lower().endswith((".xlsx", ".parquet", ".json")):
        text = read_text(path, encoding).strip()
        if text.startswith(("(", "[")) or path == "-":
            return read_newick(_composed(text))
    # With two columns every row is a link. A header only adds a stray one, which is harmless.
    table = read_table(path, encoding=encoding, header=False, needs_columns=True)
    links = table.rows if len(table.columns) == 2 else read_pairs(path, _LINK, encoding=encoding)
    return [(_composed(a), _composed(b)) for a, b in links if a.strip() and b.strip()]


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())
