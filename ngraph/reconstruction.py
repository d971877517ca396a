"""From a graph back to the texts that have it, by a depth-first constraint search.

A text is a walk through the overlapping n-grams of one rank. Each n-gram placed spends one count
of its edge to each of the ``dwin`` before it, and the walk is a text if it spends every count.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .exceptions import InputError, SearchLimitError
from .extraction.corpus import build_matrix
from .graphs import NGramGraph
from .params import GraphParams
from .text.analyzers import analyze, boundary_of, join_ngrams
from .utils.arrays import Array, number_rows
from .utils.checks import check_integer

_STEPS_PER_GRAPH = 2000  # building a small graph takes about as long as this many steps


def reconstruct(graph: NGramGraph, *, max_steps: int = 10_000_000) -> Iterator[Any]:
    """Yield every text whose graph is exactly this one, in the order of its alphabet.

    A wider window leaves fewer texts. They come as the graph saw them: in lower case with
    ``lowercase=True``, and words with one space between them.

    Parameters
    ----------
    graph : NGramGraph
        Its weights are whole counts, so its window is symmetric or nonsymmetric. It has an edge,
        and neither a ``preprocessor`` nor a callable ``analyzer``.
    max_steps : int, default=10_000_000
        The bound on the work of the whole search. A step is one look at an edge; the default
        takes a few seconds to use up.

    Returns
    -------
    iterator of str, or of tuple for ``analyzer="sequence"``
        If it ends without an error, there is no other text. A graph that operators made may have
        none.

    Raises
    ------
    SearchLimitError
        During iteration, if the steps run out. The texts yielded until then are right.

    References
    ----------
    Giannakopoulos (2010), "N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems (Part I)".

    Examples
    --------
    >>> text = "a cat, a rat, a bat, a hat"
    >>> list(reconstruct(NGramGraph.from_text(text)))
    ['a cat, a bat, a rat, a hat', 'a cat, a rat, a bat, a hat']
    >>> list(reconstruct(NGramGraph.from_text(text, dwin=6)))
    ['a cat, a rat, a bat, a hat']
    """
    _check_graph(graph)
    return _texts(graph.compact(), _Budget(check_integer("max_steps", max_steps, 1)))


def _check_graph(graph: NGramGraph) -> None:
    if not isinstance(graph, NGramGraph):
        raise TypeError(f"Expected one NGramGraph, got a {type(graph).__name__}.")
    params, weights = graph.params, graph.matrix.data
    if params.neighborhood is not None:
        raise InputError("Only the graph of a text or a sequence can be reconstructed.")
    if params.preprocessor is not None or callable(params.analyzer):
        raise InputError(
            "A `preprocessor` or a callable `analyzer` cannot be run backwards. Apply it "
            'yourself, and build the graph from its result (tokens take `analyzer="sequence"`).'
        )
    if params.window in ("gauss", "leading"):
        raise InputError('Gaussian and leading weights are no counts. Set `window="symmetric"`.')
    if np.any(weights % 1) or (graph.counters is not None and graph.counters.any()):
        raise InputError(
            "Only a graph of whole counts stands for texts, but this one was averaged or degraded. "
            "Pass the graph of one text."
        )
    if not len(weights):
        raise InputError(
            "A graph without edges stands for every text too short to have one. "
            "Lower `lmin`, or set `pad=True`."
        )


class _Budget:
    def __init__(self, max_steps: int):
        self.max_steps = self.left = max_steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise SearchLimitError(
                f"The search stopped after {self.max_steps:,} steps, so there may be more texts. "
                "Raise `max_steps`, or build the graph with a higher `dwin` or `lmin`."
            )


def _texts(graph: NGramGraph, budget: _Budget) -> Iterator[Any]:
    """Search the highest rank that has edges, as it leaves the fewest walks."""
    params, vocabulary = graph.params, graph.vocabulary
    rank = max(rank for rank in params.ranks if graph.size(rank))
    grams, margin = vocabulary.tables[vocabulary.rank_index(rank)].grams, params.padding(rank)
    adjacency = graph.adjacency(rank)
    if params.symmetric and np.any(adjacency.diagonal() % 2):  # a loop gets 2 at a time
        return
    n_pairs = sum(map(int, adjacency.data)) // (1 + params.symmetric)
    n_positions = _count_positions(n_pairs, params.dwin)
    if n_positions is None or (length := n_positions + rank - 1 - 2 * margin) < 1:
        return
    budget.spend(n_pairs)  # before any memory is spent on a text too long to find

    # An n-gram fits a position if it has its boundary symbols in the same places.
    boundary = boundary_of(params)
    is_boundary = np.array([symbol == boundary for symbol in vocabulary.alphabet], bool)
    wanted = sliding_window_view(np.pad(np.zeros(length, bool), margin, constant_values=True), rank)
    shapes = number_rows(np.vstack([is_boundary[grams], wanted]))[1].tolist()

    search = _Search(adjacency, grams, shapes[: len(grams)], shapes[len(grams) :], params, budget)
    for walk in search.walks():
        budget.spend(length)
        indices = np.append(grams[walk[0], :-1], grams[walk, -1])[margin : margin + length]
        symbols = [vocabulary.alphabet[index] for index in indices.tolist()]
        [text] = join_ngrams([symbols], params)
        if list(analyze(text, params)) != symbols:  # as when an accent would join a letter
            continue
        if len(params.ranks) > 1:
            budget.spend(_STEPS_PER_GRAPH * len(params.ranks))
            if NGramGraph(*build_matrix([text], params, np.float64, None)) != graph:
                continue
        yield text


def _count_positions(n_pairs: int, dwin: int) -> int | None:
    """How many n-grams in a row make this many pairs; None if no number does."""
    if n_pairs <= math.comb(dwin + 1, 2):  # all lie within one window
        count = math.isqrt(2 * n_pairs) + 1
        return count if math.comb(count, 2) == n_pairs else None
    count, remainder = divmod(n_pairs + math.comb(dwin + 1, 2), dwin)
    return None if remainder else count


class _Search:
    """A partial walk, and the counts that it has left unspent.

    Each step depends on the last, so this is plain Python, on lists and dicts.
    """

    def __init__(
        self,
        adjacency: Any,
        grams: Array,
        vertex_shapes: list[int],
        position_shapes: list[int],
        params: GraphParams,
        budget: _Budget,
    ):
        self.vertex_shapes, self.position_shapes = vertex_shapes, position_shapes
        self.dwin, self.symmetric, self.budget = params.dwin, params.symmetric, budget
        arcs = adjacency.astype(np.int64).sorted_indices().tocoo()
        ends = zip(arcs.row.tolist(), arcs.col.tolist(), strict=True)
        self.unspent: dict[tuple[int, int], int] = dict(zip(ends, arcs.data.tolist(), strict=True))
        outgoing, incoming = arcs.sum(axis=1), arcs.sum(axis=0)
        self.degrees: list[int] = (outgoing if self.symmetric else outgoing + incoming).tolist()
        overlaps = (grams[arcs.row, 1:] == grams[arcs.col, :-1]).all(axis=1)
        cuts = arcs.row[overlaps].searchsorted(np.arange(1, len(grams)))
        self.successors = [each.tolist() for each in np.split(arcs.col[overlaps], cuts)]
        # In mid-text an n-gram has `dwin` pairs on each side. So its degree shows how many pairs
        # it lacks by standing near an end, and in a directed graph near which one.
        lacks = -outgoing % (2 * self.dwin) if self.symmetric else outgoing - incoming
        self.lacks: list[int] = np.maximum(lacks, 0).tolist()
        self.total_lack = sum(self.lacks)
        self.walk: list[int] = []

    def walks(self) -> Iterator[list[int]]:
        """Every walk that spends all counts, in sorted order."""
        # For each position: the vertices yet to try, the last first, and the steps then left.
        branches: list[tuple[list[int], float]] = [(self._choices(), self.budget.left)]
        while branches:
            untried, steps_left = branches[-1]
            # Looking ahead is a pass over the graph, so it waits until a branch has cost as much.
            if self.walk and untried and steps_left - self.budget.left > 4 * len(self.unspent):
                branches[-1] = (untried if self._reaches_every_edge() else [], -math.inf)
            elif untried:
                self._place(untried.pop())
                is_whole = len(self.walk) == len(self.position_shapes)
                if is_whole:
                    yield self.walk
                is_over = is_whole or self._is_doomed()
                branches.append(([] if is_over else self._choices(), self.budget.left))
            else:
                branches.pop()
                if self.walk:
                    self._take_back()

    def _choices(self) -> list[int]:
        """The vertices that can stand next, in falling order."""
        walk, shape = self.walk, self.position_shapes[len(self.walk)]
        vertices = self.successors[walk[-1]] if walk else range(len(self.degrees))
        window = walk[-self.dwin :]
        self.budget.spend(1 + len(vertices) * (1 + len(window)))
        return [
            vertex
            for vertex in reversed(vertices)
            if self.vertex_shapes[vertex] == shape and self._can_pay(window, vertex)
        ]

    def _can_pay(self, window: Sequence[int], vertex: int) -> bool:
        for earlier in window:
            cost = window.count(earlier) * (2 if self.symmetric and earlier == vertex else 1)
            if self.unspent.get((earlier, vertex), 0) < cost:
                return False
        return True

    def _place(self, vertex: int) -> None:
        self._add_to_counts(vertex, -1)
        self.walk.append(vertex)

    def _take_back(self) -> None:
        self._add_to_counts(self.walk.pop(), 1)

    def _add_to_counts(self, vertex: int, amount: int) -> None:
        window = self.walk[-self.dwin :]
        self.budget.spend(1 + len(window))
        for earlier in window:
            self.unspent[earlier, vertex] += amount
            if self.symmetric:
                self.unspent[vertex, earlier] += amount
            self.degrees[earlier] += amount
            self.degrees[vertex] += amount

    def _is_doomed(self) -> bool:
        walk, dwin = self.walk, self.dwin
        if len(walk) > dwin:
            # The n-gram that has left the window is used up, or must come again with `dwin` pairs.
            gone = walk[-dwin - 1]
            return 0 < self.degrees[gone] < dwin and gone not in walk[-dwin:]
        # Position i lacks dwin - i pairs. The rest of the start, and the end, must explain what
        # these positions do not.
        explained = dict.fromkeys(walk, 0)
        for position, vertex in enumerate(walk):
            explained[vertex] += dwin - position
        unexplained = self.total_lack
        for vertex, amount in explained.items():
            rest = self.lacks[vertex] - amount
            rest = rest % (2 * dwin) if self.symmetric else max(rest, 0)
            unexplained += rest - self.lacks[vertex]
        at_the_end = math.comb(dwin + 1, 2) if self.symmetric else 0
        return unexplained > math.comb(dwin - len(walk) + 1, 2) + at_the_end

    def _reaches_every_edge(self) -> bool:
        """Whether each count that is left could be spent, if the others never ran out."""
        frontier = [tuple(self.walk[-self.dwin :])]
        seen = set(frontier)
        reached: set[tuple[int, int]] = set()
        self.budget.spend(len(self.unspent))
        while frontier:
            window = frontier.pop()
            self.budget.spend(1 + len(self.successors[window[-1]]) * (1 + len(window)))
            for vertex in self.successors[window[-1]]:
                if self._can_pay(window, vertex):
                    reached.update(zip(window, repeat(vertex)))
                    if (following := (*window, vertex)[-self.dwin :]) not in seen:
                        seen.add(following)
                        frontier.append(following)
                        if len(seen) > len(self.unspent):  # too many ways on to learn anything
                            return True
        return all(
            arc in reached or (self.symmetric and arc[::-1] in reached)
            for arc, count in self.unspent.items()
            if count
        )
