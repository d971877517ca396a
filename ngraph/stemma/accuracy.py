"""How near a tree comes to the true one."""

import unicodedata
from collections.abc import Hashable, Iterable

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from ..exceptions import InputError
from ..text.documents import as_list
from ..trees import Edges
from ..utils.arrays import Array, number_as_seen


def sign_similarity(edges: Edges, true_edges: Edges, witnesses: Iterable[Hashable]) -> float:
    """The average sign similarity of two trees, from 0 to 1.

    For every three witnesses A, B and C, each tree says whether B or C is fewer links from A.
    The triple scores 1 if the trees say the same, 1/2 if only one sees a tie, and otherwise 0.

    Parameters
    ----------
    edges, true_edges : iterable of pairs of nodes
        Directions do not matter. Either tree may hold further nodes, which count as steps.
    witnesses : iterable of nodes
        At least three, all of them in both trees. A name that is not found as it stands may have
        underscores for its blanks, as in Newick, and accents composed in another way.

    Returns
    -------
    float

    Examples
    --------
    >>> chain, star = [("A", "B"), ("B", "C")], [("?", "A"), ("?", "B"), ("?", "C")]
    >>> round(sign_similarity(star, chain, ["A", "B", "C"]), 3)
    0.667
    """
    names = list(dict.fromkeys(as_list(witnesses)))
    if (n := len(names)) < 3:
        raise InputError(f"Sign similarity needs at least three witnesses, got {n}.")
    disagreement = 0
    both = _hops(edges, names, "tree"), _hops(true_edges, names, "true tree")
    for found, true in zip(*both, strict=True):
        # Pairs with A itself add nothing: in both trees it is nearer than any other.
        signs = np.sign(found[:, None] - found) - np.sign(true[:, None] - true)
        disagreement += int(np.abs(signs).sum())
    return 1 - disagreement / (2 * n * (n - 1) * (n - 2))


def _plain(name: Hashable) -> Hashable:
    return unicodedata.normalize("NFC", name).replace("_", " ") if isinstance(name, str) else name


def _hops(edges: Edges, names: list[Hashable], which: str) -> Array:
    nodes, ends = number_as_seen(node for a, b in edges for node in (a, b))
    ends = ends.astype(np.int32)  # for csgraph
    index_of = {node: index for index, node in enumerate(nodes)}
    # Only nodes that no witness names exactly, so two witnesses never get the same one.
    exact = set(names)
    respelled = {_plain(node): index for node, index in index_of.items() if node not in exact}
    for name in names:
        if name not in index_of and _plain(name) in respelled:
            index_of[name] = respelled.pop(_plain(name))
    if missing := [name for name in names if name not in index_of]:
        raise InputError(
            f"The {which} lacks {len(missing)} of the witnesses, such as {missing[0]!r}. "
            "Spell the names alike in both."
        )
    links = csr_array((np.ones(len(ends) // 2), (ends[::2], ends[1::2])), (len(nodes),) * 2)
    rows = [index_of[name] for name in names]
    hops: Array = shortest_path(links, directed=False, unweighted=True, indices=rows)[:, rows]
    if np.isinf(hops).any():
        raise InputError(f"The {which} does not connect all the witnesses. Add the missing links.")
    return hops.astype(np.int32)
