"""A tree from a file: Newick, or a table of its links."""

from collections.abc import Hashable

from ..stemma.newick import read_newick
from .reader import read_table, read_text
from .table import name_key


def read_tree(path: str, encoding: str | None = None) -> list[tuple[Hashable, Hashable]]:
    """Return the links of a tree.

    A table has the columns ``parent`` and ``child`` (or ``name``), or just two columns.
    """
    if not path.lower().endswith((".xlsx", ".parquet", ".json")):
        text = read_text(path, encoding).strip()
        if text.startswith(("(", "[")) or path == "-":
            return read_newick(text)
    table = read_table(path, encoding=encoding, expected=("parent", "child"), needs_columns=True)
    keys = [name_key(column) for column in table.columns]
    child = "child" if "child" in keys else "name"
    if "parent" in keys and child in keys:
        pairs = list(zip(table.column("parent"), table.column(child), strict=True))
    elif len(keys) == 2:  # every row is a link; a header only adds a stray one, which is harmless
        rows = read_table(path, encoding=encoding, header=False, needs_columns=True).rows
        pairs = [(row[0], row[1]) for row in rows]
    else:
        raise ValueError(
            f"{path} is neither Newick nor a table with the columns parent and child; it has "
            f"{table.describe_columns()}."
        )
    return [(a.strip(), b.strip()) for a, b in pairs if a.strip() and b.strip()]
