"""layered_clustering: splitting groups, layer by layer, at their links of highest betweenness."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

import numpy as np
import rustworkx
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, sparray
from scipy.sparse.csgraph import connected_components

from ..clustering.similarity import PARAMS, profile_similarities, topic_words
from ..exceptions import InputError
from ..extraction.corpus import build_matrix
from ..graphs import GraphSet
from ..text.documents import as_list, check_documents
from ..utils.arrays import Array
from ..utils.checks import check_flag, check_fraction, check_integer
from ..utils.tables import frame_array, is_frame
from .candidates import square_matrix
from .rules import Group, Rule, grow_tree, stands_out
from .settree import SetTree

MAX_ITEMS = 5_000
MAX_ITEMS_X_LINKS = 3 * 10**8


def layered_clustering(
    data: Iterable[Any] | ArrayLike | sparray,
    names: Iterable[Any] | None = None,
    *,
    stop: Rule | None = None,
    accept: Rule = stands_out,
    n_neighbors: int | None = 10,
    step: float = 0.01,
    flatten: bool = True,
) -> SetTree:
    """Cluster into nested groups, by removing the links of highest betweenness.

    A group loses links until two or more of its parts pass ``accept``, and each of those is then
    split in turn. Items in no accepted part stay with the parent. The parts of a directed graph
    are its strongly connected components.

    Parameters
    ----------
    data : matrix, networkx graph, GraphSet or list of str
        Similarities, dense or sparse, of at most 5,000 items; 0 or less is no link, and an
        asymmetric matrix is a directed graph. Two documents are alike if they resemble the same
        others, by the cosines that :func:`~ngraph.find_topics` uses.
    names : list, optional
        The items in the result. By default the graph's nodes, a data frame's index, or else row
        numbers.
    stop : callable, optional
        ``stop(group)`` is true for a :class:`Group` that must stay whole.
    accept : callable, optional
        ``accept(part)`` is true for a part that counts as a cluster. By default it must have
        two items and be clearly closer within than to the rest of its parent.
    n_neighbors : int or None, default=10
        Link each item to this many of the most similar in its group, and to any tied with those.
        None keeps every link.
    step : float, default=0.01
        The share of the links to remove before betweenness is computed again; at least one goes.
    flatten : bool, default=True
        Put a part's own parts in its place, if they are no closer to each other than to the rest.

    Returns
    -------
    SetTree

    References
    ----------
    D. McEnnis (2009). Natural Language Processing Algorithm Descriptions, section 4.

    Examples
    --------
    >>> blocks = np.kron([[0.9, 0.1], [0.1, 0.8]], np.ones((3, 3)))
    >>> print(layered_clustering(blocks, ["oak", "elm", "ash", "cod", "eel", "ray"]))
    6 items, cohesion 0.400
    ├── 3 items, cohesion 0.900: oak, elm, ash
    └── 3 items, cohesion 0.800: cod, eel, ray
    """
    if not callable(accept) or not (stop is None or callable(stop)):
        raise InputError("`stop` and `accept` must be functions of a group.")
    if n_neighbors is not None:
        check_integer("n_neighbors", n_neighbors, 1)
    step, flatten = check_fraction("step", step), check_flag("flatten", flatten)
    similarity, items = _read(data)
    items = items if names is None else as_list(names)
    if len(items) != len(similarity):
        raise InputError(f"Got {len(items)} `names` for {len(similarity)} items.")

    def split(group: Group) -> list[Group]:
        stays_whole = len(group) < 2 or (stop is not None and stop(group))
        return [] if stays_whole else _split(group, accept, n_neighbors, step)

    return grow_tree(items, similarity, split, flatten)


def _read(data: Any) -> tuple[Array, list[Any]]:
    """The similarities, with a zero diagonal, and the default names."""
    is_network = hasattr(data, "is_directed")
    index = data.index if is_frame(data) and hasattr(data, "iloc") else None
    if is_frame(data):  # a matrix, or one column of texts
        data = frame_array(data)
        data = data[:, 0] if data.shape[1] == 1 and data.dtype.kind in "OU" else data
    if not is_network and len(getattr(data, "shape", ())) != 2:
        index = None
        data = as_list(data)
    size = data.shape[0] if hasattr(data, "shape") else len(data)
    if not 1 <= size <= MAX_ITEMS:
        raise InputError(
            f"Layered clustering takes 1 to {MAX_ITEMS:,} items, got {size:,}. "
            "For more documents, use find_topics."
        )
    names = list(data if is_network else range(size) if index is None else index)
    if is_network:
        import networkx

        data = networkx.to_scipy_sparse_array(data)
    elif isinstance(data, list) and any(isinstance(each, str) for each in data):
        words = list(map(topic_words, check_documents(data)))
        data = profile_similarities(build_matrix(words, PARAMS, np.float32, None, warn=False)[0])
    elif isinstance(data, GraphSet):
        data = profile_similarities(data.matrix)
    matrix = square_matrix("data", data).clip(min=0)
    if np.allclose(matrix, matrix.T, rtol=1e-6, atol=0):  # rounding is no direction
        matrix = (matrix + matrix.T) / 2
    np.fill_diagonal(matrix, 0)
    return matrix, names


def _split(group: Group, accept: Rule, n_neighbors: int | None, step: float) -> list[Group]:
    """The accepted parts, at the first moment when there are several; else none."""
    similarity = group.similarity[np.ix_(group.indices, group.indices)]
    is_linked = _choose_links(similarity, n_neighbors)
    is_directed = not np.array_equal(similarity, similarity.T)
    links = np.argwhere(is_linked if is_directed else np.triu(is_linked))
    verdicts: dict[bytes, Group | None] = {}
    while True:
        strengths, parts = similarity[tuple(links.T)], []
        graph = csr_array((strengths, links.T), shape=similarity.shape)
        labels = connected_components(graph, is_directed, connection="strong")[1]
        for members in np.split(labels.argsort(kind="stable"), np.bincount(labels).cumsum()[:-1]):
            if len(members) < len(group) and members.tobytes() not in verdicts:
                part = group.part(members)
                verdicts[members.tobytes()] = part if accept(part) else None
            if (accepted := verdicts.get(members.tobytes())) is not None:
                parts.append(accepted)
        if len(parts) > 1:
            return sorted(parts, key=lambda part: (-len(part), part.indices[0]))
        if not len(links):
            return []
        load = _betweenness(links, len(group), is_directed) / strengths
        # Tied links go together, so that the order of the items does not matter.
        links = links[load < np.sort(load)[-max(int(step * len(load)), 1)] * (1 - 1e-9)]


def _choose_links(similarity: Array, n_neighbors: int | None) -> Array:
    """Which pairs to link: each item's nearest, and more while that leaves the group in pieces."""
    if n_neighbors is None:
        return similarity > 0
    either_way = np.maximum(similarity, similarity.T)
    descending = np.sort(either_way, axis=1)[:, ::-1]

    def nearest(k: int) -> Array:
        is_near = either_way >= descending[:, k - 1, None]
        return (is_near | is_near.T) & (similarity > 0)

    def count_pieces(k: int) -> int:
        return int(connected_components(csr_array(nearest(k)), directed=False)[0])

    size = len(similarity)
    k = min(n_neighbors, max(size // 3, 2))
    if count_pieces(k) == 1:
        return nearest(k)
    # Few neighbours show only the finest layer. The last k before all join shows the coarsest.
    return nearest(k - 1 + bisect_left(range(k, size), True, key=lambda k: count_pieces(k) == 1))


def _betweenness(links: Array, n_items: int, is_directed: bool) -> Array:
    """The betweenness of each link, given as a row of its two ends."""
    if n_items * len(links) > MAX_ITEMS_X_LINKS:
        raise InputError(
            f"{n_items:,} items x {len(links):,} links is more than the limit of "
            f"{MAX_ITEMS_X_LINKS:,} for betweenness. Lower `n_neighbors`, or drop weak links."
        )
    graph: Any = rustworkx.PyDiGraph() if is_directed else rustworkx.PyGraph()
    graph.add_nodes_from(range(n_items))
    graph.add_edges_from_no_data(list(map(tuple, links.tolist())))
    # One thread: a pool would not survive a fork, and its sums would vary in the last digit.
    values = rustworkx.edge_betweenness_centrality(
        graph, normalized=False, parallel_threshold=MAX_ITEMS + 1
    )
    return np.array([values[link] for link in range(len(links))])
