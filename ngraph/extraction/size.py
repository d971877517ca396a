"""Estimating from a sample how large some graphs will be, to refuse at once what cannot fit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..params import GraphParams
from ..utils.memory import lack_of_room, room_for
from ..utils.progress import without_progress
from ..utils.sparse import column_sums
from .chunks import Corpus
from .corpus import build_matrix

_SAMPLE_PAIRS, _FEWEST_SAMPLED = 1 << 22, 16
# Advice aims at this share of the room: the costs are low estimates, and threads take room too.
_SPARE = 1 / 3


class Size(NamedTuple):
    n_entries: float
    n_edges: float
    edge_rate: float  # the edges grow with this power of the amount of text

    def times(self, growth: float) -> "Size":
        """For this many times the text."""
        return Size(self.n_entries * growth, self.n_edges * growth**self.edge_rate, self.edge_rate)


class Cost(NamedTuple):
    """Peak bytes for each entry of the matrix and for each of its edges, rounded down."""

    work: str
    per_entry: float
    per_edge: float
    other_remedy: str = ""

    def of(self, size: Size) -> float:
        return size.n_entries * self.per_entry + size.n_edges * self.per_edge


GRAPHS = Cost("Building these graphs", 9, 35)
HASHED = GRAPHS._replace(per_edge=0)
TRAINING = Cost(
    "Training on these graphs",
    9,
    80,
    " With `n_features=4194304` the texts are counted a batch at a time.",
)


def require_room(documents: list[Any] | Corpus, parts: Sequence[GraphParams], cost: Cost) -> None:
    """Refuse checked documents whose graphs, of all these kinds together, cannot fit."""
    if callable(parts[0].analyzer):  # a document's length may then say nothing
        return
    corpus = Corpus.read(documents, parts[0])
    n_pairs = float(corpus.lengths.sum()) * sum(each.pairs_per_symbol for each in parts)
    at_most = n_pairs * (cost.per_entry + cost.per_edge)
    if at_most <= (room := room_for(at_most)):
        return
    sizes = [estimate_size(corpus._replace(params=each)) for each in parts]
    if (needed := sum(map(cost.of, sizes))) > room:
        remedy = _remedy(corpus, sizes, cost, _SPARE * room) + cost.other_remedy
        raise lack_of_room(cost.work, needed, room, remedy)


def require_room_to_learn(matrix: csr_array) -> None:
    """For graphs that are already built. Columns that no row holds cost less."""
    needed = (TRAINING.per_edge - GRAPHS.per_edge) * min(matrix.shape[1], matrix.nnz)
    if needed > (room := room_for(needed)):
        remedy = "Use a lower `lmax` or `dwin`, or `min_df=2`."
        raise lack_of_room(TRAINING.work, needed, room, remedy)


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
    rate = np.mean(column_sums(matrix, presence=False) <= 1)
    return Size(matrix.nnz, matrix.shape[1], float(rate)).times(total / sum(map(len, sample)))


def _remedy(corpus: Corpus, sizes: list[Size], cost: Cost, room: float) -> str:
    """The settings that would each fit in this room. They shrink only the first kind of graph."""
    params, (own, *others) = corpus.params, map(cost.of, sizes)
    left, options, lowest = max(room - sum(others), 0), [], own
    if n_higher := len(params.ranks) - 1:
        # Each rank costs more than the one before, so a straight line errs on the safe side.
        lowest = cost.of(estimate_size(corpus._replace(params=replace(params, lmax=params.lmin))))
        if lowest < left:
            options = [f"`lmax={params.lmin + int(n_higher * (left - lowest) / (own - lowest))}`"]
    if dwin := int(params.dwin * left / max(own, 1)):
        options.append(f"`dwin={dwin}`")
    if not options and (dwin := int(params.dwin * left / max(lowest, 1))):
        options = [f"`lmax={params.lmin}` and `dwin={dwin}`"]
    for percent in range(99, 0, -1):
        if sum(cost.of(size.times(percent / 100)) for size in sizes) <= room:
            options.append(f"{percent}% of the text")
            break
    if not options:
        return "Not even a hundredth of the text would surely fit."
    return f"It should fit with {', or with '.join(options)}."
