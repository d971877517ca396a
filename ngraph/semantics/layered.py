"""layered_clustering: splitting groups, layer by layer, at their links of highest betweenness."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

import numpy as np
import rustworkx
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ..exceptions import InputError
from ..graphs import GraphSet
from ..measures import pairwise_similarity
from ..ops import idf, reweight
from ..text.documents import as_list
from ..utils.arrays import Array
from ..utils.checks import check_flag, check_fraction, check_integer
from .candidates import square_matrix
from .cohesion import flatten_layers
from .rules import Group, Rule, stands_out
from .settree import SetTree

MAX_ITEMS = 5_000
MAX_ITEMS_X_LINKS = 3 * 10**8


def layered_clustering(
    data: Any,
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
        asymmetric matrix is a directed graph. Documents are compared by idf-weighted cosine.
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

    Examples
    --------
    >>> blocks = np.kron([[0.9, 0.1], [0.1, 0.8]], np.ones((3, 3)))
    >>> print(layered_clustering(blocks, ["oak", "elm", "ash", "cod", "eel", "ray"]))
    6 items, cohesion 0.400
    ├── 3 items, cohesion 0.900: oak, elm, ash
    └── 3 items, cohesion 0.800: cod, eel, ray
    """
    if not callable(accept) or not (stop is None or callable(stop)):
        raise InputError("stop and accept must be functions of a group, as lambda g: len(g) < 9.")
    if n_neighbors is not None:
        check_integer("n_neighbors", n_neighbors, 1)
    step, flatten = check_fraction("step", step), check_flag("flatten", flatten)
    similarity, items = _read(data)
    items = items if names is None else as_list(names)
    if len(items) != len(similarity):
        raise InputError(f"Got {len(items)} names for {len(similarity)} items.")

    def node_of(group: Group) -> SetTree:
        return SetTree([items[row] for row in group.indices], group.indices, group.cohesion)

    whole = Group(np.arange(len(items)), np.arange(0), 0, similarity)
    nodes = [(whole, node_of(whole))]
    for group, node in nodes:  # the list grows as it is read
        if len(group) > 1 and not (stop and stop(group)):
            parts = [(part, node_of(part)) for part in _split(group, accept, n_neighbors, step)]
            node.children = [child for _, child in parts]
            nodes += parts
    if flatten:
        flatten_layers(nodes[0][1], similarity)
    return nodes[0][1]


def _read(data: Any) -> tuple[Array, list[Any]]:
    """The similarities, with a zero diagonal, and the default names."""
    is_network = hasattr(data, "is_directed")
    if not is_network and len(getattr(data, "shape", ())) != 2:
        data = as_list(data)
    size = data.shape[0] if hasattr(data, "shape") else len(data)
    if not 1 <= size <= MAX_ITEMS:
        raise InputError(
            f"Layered clustering takes 1 to {MAX_ITEMS:,} items, got {size:,}. "
            "For more documents, use CentroidGraphClustering."
        )
    names = list(data if is_network else data.index if hasattr(data, "iloc") else range(size))
    if is_network:
        import networkx

        data = networkx.to_scipy_sparse_array(data)
    elif isinstance(data, list) and any(isinstance(each, str) for each in data):
        data = GraphSet.from_texts(data, lmin=4, dwin=1, lowercase=True)
    if isinstance(data, GraphSet):
        data = pairwise_similarity(reweight(data, idf(data), presence=True), measure="cosine")
    matrix = square_matrix("data", data).clip(min=0)
    if np.allclose(matrix, matrix.T, rtol=1e-6, atol=0):  # rounding is no direction
        matrix = (matrix + matrix.T) / 2
    np.fill_diagonal(matrix, 0)
    return matrix, names


def _split(group: Group, accept: Rule, n_neighbors: int | None, step: float) -> list[Group]:
    """The accepted parts, at the first moment when there are several; else none."""
    similarity = group.similarity[np.ix_(group.indices, group.indices)]
    links = _Links(similarity, _choose_links(similarity, n_neighbors))
    verdicts: dict[bytes, Group | None] = {}
    while True:
        parts = []
        for members in links.components():
            if len(members) < len(group) and members.tobytes() not in verdicts:
                inside, others = group.indices[members], np.delete(group.indices, members)
                part = Group(inside, others, group.depth + 1, group.similarity)
                verdicts[members.tobytes()] = part if accept(part) else None
            if (accepted := verdicts.get(members.tobytes())) is not None:
                parts.append(accepted)
        if len(parts) > 1:
            return sorted(parts, key=lambda part: (-len(part), part.indices[0]))
        if not links.remove_busiest(step):
            return []


def _choose_links(similarity: Array, n_neighbors: int | None) -> Array:
    """Which pairs to link: each item's nearest, and more while that leaves the group in pieces."""
    if n_neighbors is None:
        return similarity > 0
    either_way = np.maximum(similarity, similarity.T)
    descending = np.sort(either_way, axis=1)[:, ::-1]

    def nearest(k: int) -> Array:
        is_near = either_way >= descending[:, k - 1, None]
        linked: Array = (is_near | is_near.T) & (similarity > 0)
        return linked

    def count_pieces(k: int) -> int:
        return int(connected_components(csr_array(nearest(k)), directed=False)[0])

    size = len(similarity)
    k = min(n_neighbors, max(size // 3, 2))
    if count_pieces(k) == 1:
        return nearest(k)
    # Few neighbours show only the finest layer. The last k before all join shows the coarsest.
    return nearest(k - 1 + bisect_left(range(k, size), True, key=lambda k: count_pieces(k) == 1))


class _Links:
    """A graph that is being taken apart."""

    def __init__(self, similarity: Array, is_linked: Array):
        self.size = len(similarity)
        self.is_directed = not np.array_equal(similarity, similarity.T)
        self.ends = np.argwhere(is_linked if self.is_directed else np.triu(is_linked))
        self.strengths = similarity[tuple(self.ends.T)]

    def components(self) -> list[Array]:
        links = csr_array((self.strengths, self.ends.T), shape=(self.size, self.size))
        labels = connected_components(links, self.is_directed, connection="strong")[1]
        return np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])

    def remove_busiest(self, share: float) -> bool:
        """Remove the links of highest betweenness for their strength, unless none are left."""
        if not len(self.ends):
            return False
        load = self._betweenness() / self.strengths
        # Ties go together, so that the order of the items does not matter.
        is_kept = load < np.sort(load)[-max(int(share * len(load)), 1)] * (1 - 1e-9)
        self.ends, self.strengths = self.ends[is_kept], self.strengths[is_kept]
        return True

    def _betweenness(self) -> Array:
        if self.size * len(self.ends) > MAX_ITEMS_X_LINKS:
            raise InputError(
                f"{self.size:,} items x {len(self.ends):,} links is more than the limit of "
                f"{MAX_ITEMS_X_LINKS:,} for betweenness. Lower n_neighbors, or drop weak links."
            )
        graph: Any = rustworkx.PyDiGraph() if self.is_directed else rustworkx.PyGraph()
        graph.add_nodes_from(range(self.size))
        graph.add_edges_from_no_data(list(map(tuple, self.ends.tolist())))
        # One thread: a pool would not survive a fork, and its sums would vary in the last digit.
        values = rustworkx.edge_betweenness_centrality(
            graph, normalized=False, parallel_threshold=MAX_ITEMS + 1
        )
        return np.array([values[link] for link in range(len(self.ends))])
