"""A tree from a file: Newick, or a table of its links."""

import unicodedata
from collections.abc import Hashable

from ..stemma.newick import read_newick
from ..utils.tables import name_key
from .reading.reader import read_table, read_text


def read_tree(path: str, encoding: str | None = None) -> list[tuple[Hashable, Hashable]]:
    """Return the links of a tree.

    A table has the columns ``parent`` and ``child`` (or ``name``), or just two columns.
    """
    if not path.lower().endswith((".xlsx", ".parquet", ".json")):
        text = read_text(path, encoding).strip()
        if text.startswith(("(", "[")) or path == "-":
            return read_newick(_composed(text))
    table = read_table(path, encoding=encoding, header=False, needs_columns=True)
    # With two columns every row is a link. A header only adds a stray one, which is harmless.
    columns = [0, 1]
    if len(table.columns) != 2:
        table = read_table(
            path, encoding=encoding, expected=("parent", "child"), needs_columns=True
        )
        has_child = "child" in map(name_key, table.columns)
        columns = [table.find("parent"), table.find("child" if has_child else "name")]
    pairs = [(row[columns[0]], row[columns[1]]) for row in table.rows]
    return [(_composed(a), _composed(b)) for a, b in pairs if a.strip() and b.strip()]


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())
