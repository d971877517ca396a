"""Trees in Newick format, with names on inner nodes too."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping

from ..exceptions import InputError
from ..trees import Edges, walk_tree
from ..utils.terminal import printable

_BARE = re.compile(r"[A-Za-z0-9.\-]+")
_IGNORED = r"(?:\s|\[[^\[\]]*\])"  # white space or a comment, allowed between any two tokens
_TOKEN = re.compile(
    rf"{_IGNORED}|:{_IGNORED}*[^\s(),;\[]*|('(?:[^']|'')*'|[^\s(),:;\[\]']+|.)", re.DOTALL
)


def write_newick(edges: Edges, root: str, lengths: Mapping[str, float]) -> str:
    """``lengths`` holds, for each child, the length of the link to its parent."""
    children: dict[str | None, list[str]] = {}
    for node, parent, _, _ in reversed(walk_tree(edges, root)):
        name = node if _BARE.fullmatch(node) else "'" + printable(node).replace("'", "''") + "'"
        below = f"({','.join(reversed(children.pop(node)))})" if node in children else ""
        length = f":{lengths[node]:.6f}" if node in lengths else ""
        children.setdefault(parent, []).append(below + name + length)
    return children[None][0] + ";"


def read_newick(text: str) -> list[tuple[Hashable, Hashable]]:
    """Return a tree's (parent, child) edges. Nodes without a name are numbers.

    Lengths and comments are ignored. Underscores stay, and
    :func:`~ngraph.stemma.sign_similarity` lets them match blanks.

    Parameters
    ----------
    text : str
        One tree in Newick format.

    Returns
    -------
    list of (parent, child)

    Examples
    --------
    >>> read_newick("((B:0.1,'C''s copy')A,D);")
    [(0, 'A'), ('A', 'B'), ('A', "C's copy"), (0, 'D')]
    """
    tokens = [token for token in _TOKEN.findall(text) if token]
    parents: dict[int, int] = {}
    names: dict[int, str] = {}
    node, previous = 0, ","
    for token in tokens[:-1]:
        is_name = token not in ("(", ")", ",", ";", "[", "]", "'")
        if (token == "(" and previous in ("(", ",")) or (token == "," and node in parents):
            parents[len(parents) + 1] = node if token == "(" else parents[node]
            node = len(parents)
        elif token == ")" and node in parents:
            node = parents[node]
        elif is_name and previous in ("(", ",", ")"):
            names[node] = token[1:-1].replace("''", "'") if token[0] == "'" else token
        else:
            raise InputError(f"Not one tree in Newick format: unexpected {token!r:.40}.")
        previous = token
    if node != 0 or tokens[-1:] != [";"]:
        raise InputError("Not a tree in Newick format: it must close its brackets and end in ';'.")
    # A name that recurs on inner nodes is a support value, and must not join them into one.
    counts, inner = Counter(names.values()), set(parents.values())
    names = {node: name for node, name in names.items() if counts[name] == 1 or node not in inner}
    if len(set(names.values())) < len(names):
        raise InputError("Two leaves of the Newick tree have the same name. Rename one.")
    return [
        (names.get(parent, parent), names.get(child, child)) for child, parent in parents.items()
    ]
