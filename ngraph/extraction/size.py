"""Estimating from a sample how large some graphs will be, to refuse at once what cannot fit."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..params import GraphParams
from ..utils.memory import lack_of_room, room_for
from ..utils.progress import without_progress
from ..utils.sparse import column_sums
from .chunks import Corpus
from .corpus import build_matrix

_SAMPLE_PAIRS, _FEWEST_SAMPLED = 1 << 22, 16
_SPARE = 0.55  # advice aims at this share of the room, as it extrapolates


class Size(NamedTuple):
    n_entries: float
    n_edges: float
    edge_rate: float  # the edges grow with this power of the amount of text

    def times(self, growth: float) -> "Size":
        """For this many times the text."""
        return Size(self.n_entries * growth, self.n_edges * growth**self.edge_rate, self.edge_rate)


class Cost(NamedTuple):
    """Peak bytes for each entry of the matrix and for each of its edges, rounded up."""

    work: str
    per_entry: float
    per_edge: float
    # What follows the graphs: its bytes beside the matrix, from the entries and the edges.
    later: Callable[[float, float], float] = lambda n_entries, n_edges: 0

    def of(self, *sizes: Size) -> float:
        """For graphs of these kinds together."""
        n_entries, n_edges = sum(x.n_entries for x in sizes), sum(x.n_edges for x in sizes)
        # Several kinds are joined, and then weighted, in a second matrix.
        building = n_entries * self.per_entry * min(len(sizes), 2) + n_edges * self.per_edge
        kept = n_entries * _KEPT_PER_ENTRY + n_edges * self.per_edge
        return max(building, kept + self.later(n_entries, n_edges))


GRAPHS = Cost("Building these graphs", 11, 40)
HASHED = GRAPHS._replace(per_edge=0)
_KEPT_PER_ENTRY = 9


def require_room(
    documents: list[Any] | Corpus,
    parts: Sequence[GraphParams],
    cost: Cost,
    n_jobs: int | None = 1,
    other_remedy: Callable[[float], str] = lambda room: "",
) -> None:
    """Refuse checked documents whose graphs, of all these kinds together, may not fit."""
    if callable(parts[0].analyzer):  # a document's length may then say nothing
        return
    corpus = Corpus.read(documents, parts[0])
    n_pairs = (float(corpus.lengths.sum()) * each.pairs_per_symbol for each in parts)
    at_most = cost.of(*(Size(each, each, 1) for each in n_pairs))
    if at_most <= (room := room_for(at_most, n_jobs)):
        return
    sizes = [estimate_size(corpus._replace(params=each)) for each in parts]
    if (needed := cost.of(*sizes)) > room:
        remedy = _remedy(corpus, sizes, cost, _SPARE * room) + other_remedy(room)
        raise lack_of_room(cost.work, needed, room, remedy)


def estimate_size(corpus: Corpus) -> Size:
    documents, total = corpus.documents, float(corpus.lengths.sum())
    budget = _SAMPLE_PAIRS // corpus.params.pairs_per_symbol
    stride = max(min(int(total // budget), len(documents) // _FEWEST_SAMPLED), 1)
    chosen = (
        each for each in documents[::stride] if isinstance(each, str | list | tuple | np.ndarray)
    )
    sample = [each[: max(budget // _FEWEST_SAMPLED, 1)] for each in chosen]
    with without_progress():
        matrix, _ = build_matrix(sample, corpus.params, np.float32, None, warn=False)
    if not matrix.nnz:
        return Size(0, 0, 1)
    # By Good and Turing, the edges seen once tell how fast new ones come.
    rate = np.mean(column_sums(matrix) <= 1)
    return Size(matrix.nnz, matrix.shape[1], float(rate)).times(total / sum(map(len, sample)))


def _remedy(corpus: Corpus, sizes: list[Size], cost: Cost, room: float) -> str:
    """The settings that would each fit in this room. They shrink only the first kind of graph."""
    params, (own, *others) = corpus.params, sizes
    lowest, options = own, []

    def fits(size: Size, share: float = 1) -> bool:
        return cost.of(Size(size.n_entries * share, size.n_edges * share, 1), *others) <= room

    def widest_window(size: Size) -> int:
        return max((x for x in range(1, params.dwin) if fits(size, x / params.dwin)), default=0)

    if len(params.ranks) > 1:
        lowest = estimate_size(corpus._replace(params=replace(params, lmax=params.lmin)))
        # Each rank costs more than the one before, so a straight line errs on the safe side.
        between = np.linspace(lowest, own, len(params.ranks))[:-1]
        if n_fitting := sum(fits(Size(*each)) for each in between):
            options = [f"`lmax={params.lmin + n_fitting - 1}`"]
    if dwin := widest_window(own):
        options.append(f"`dwin={dwin}`")
    if not options and (dwin := widest_window(lowest)):
        options = [f"`lmax={params.lmin}` and `dwin={dwin}`"]
    for percent in range(99, 0, -1):
        if cost.of(*(size.times(percent / 100) for size in sizes)) <= room:
            options.append(f"{percent}% of the text")
            break
    if not options:
        return "Not even a hundredth of the text would surely fit."
    return f"It should fit with {', or with '.join(options)}."
