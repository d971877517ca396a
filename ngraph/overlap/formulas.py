"""Each measure of :mod:`ngraph.measures` as a formula of the overlap and the graphs' sizes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..exceptions import InputError
from ..graphs import Graphs
from ..params import MEASURES, GraphParams
from ..utils.arrays import Array
from ..utils.checks import check_choice
from ..vocab import sum_by_rank
from .all_pairs import Term


def _divide(numerator: Array, denominator: Array) -> Array:
    """A numerator here is 0 wherever its denominator is, and so is the result."""
    return np.asarray(numerator / np.where(denominator > 0, denominator, 1))


class Measure:
    """A measure's formula, with its weights for the ranks."""

    def __init__(self, name: str, params: GraphParams, rank_weights: ArrayLike | None = None):
        check_choice("measure", name, MEASURES)
        self.name = name
        self.term = {"containment": Term.PRESENCE, "cosine": Term.PRODUCT}.get(name, Term.RATIO)
        weights = np.cumsum(params.ranks) if rank_weights is None else np.asarray(rank_weights)
        if (
            weights.shape != (len(params.ranks),)
            or weights.dtype.kind not in "iuf"
            or not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any())
        ):
            raise InputError(
                f"`rank_weights` must be a list with one weight for each rank from {params.lmin} "
                f"to {params.lmax}, none negative and not all zero, got {rank_weights!r}."
            )
        self.rank_weights = weights.tolist()

    def magnitudes(self, graphs: Graphs, left_out: Array | None = None) -> Array:
        """Graphs x ranks: the sizes, or for the cosine the squared norms."""
        if self.term is Term.PRODUCT:
            squares = sum_by_rank(graphs.matrix, graphs.vocabulary, graphs.matrix.data**2)
            return squares if left_out is None else squares + left_out[..., 1]
        return graphs.sizes if left_out is None else graphs.sizes + left_out[..., 0]

    def score(self, overlap: Callable[[int], Array], first: Array, second: Array) -> Array:
        """Combine the ranks, given the overlap at each and both sides' magnitudes."""
        scores = self.linear_score(overlap, first, second)
        return np.minimum(scores, 1.0, out=scores)  # rounding must not push a score past 1

    def linear_score(self, overlap: Callable[[int], Array], first: Array, second: Array) -> Array:
        """The score without its cap at 1. Except for ``size``, it is linear in the overlaps."""

        def overall(name: str) -> Array:
            if len(self.rank_weights) == 1:
                return _at_rank(name, partial(overlap, 0), first[..., 0], second[..., 0])
            total: Any = 0.0
            for index, weight in enumerate(self.rank_weights):
                at_rank = partial(overlap, index)
                if weight:
                    total += weight * _at_rank(name, at_rank, first[..., index], second[..., index])
            return np.asarray(total / sum(self.rank_weights))

        if self.name == "normalized_value":
            return _divide(overall("value"), overall("size"))
        return overall(self.name)


def _at_rank(name: str, overlap: Callable[[], Array], first: Array, second: Array) -> Array:
    if name == "size":
        return _divide(np.minimum(first, second), np.maximum(first, second))
    # An empty graph has no overlap, so any magnitude will do that can be divided by.
    first, second = (np.where(each > 0, each, 1.0) for each in (first, second))
    match name:
        case "containment":
            denominator = np.minimum(first, second)
        case "value":
            denominator = np.maximum(first, second)
        case "precision":
            denominator = first
        case "recall":
            denominator = second
        case _:
            denominator = np.sqrt(first * second)
    return np.asarray(overlap() / denominator)
