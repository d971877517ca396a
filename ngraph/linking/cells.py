"""The similarity of the cells of listed pairs of records."""

import numpy as np

from ..graphs import GraphSet
from ..ops import inverse_frequency, reweight
from ..overlap.grouped import Pairing, grouped_similarity
from ..utils.arrays import Array, bounded_slices, number_as_seen, number_rows
from ..utils.sparse import column_sums
from .records import Cells, Records

_BATCH_COST = 1 << 20


def batches(costs: Array) -> list[slice]:
    return bounded_slices(costs, _BATCH_COST)


def distinct_pairs(pairs: Array) -> tuple[Array, Array]:
    """The distinct pairs, and each pair's index among them."""
    distinct, indices = number_rows(pairs.T.astype(np.int64))
    return distinct.T, indices


def compare_graphs(graphs: GraphSet, pairs: Array, measure: str) -> Array:
    """The similarity of each pair of rows."""
    return grouped_similarity(graphs, graphs, Pairing.listed(*pairs), measure)[0]


class CellSimilarity:
    """The cosine of two cells' graphs, an edge weighing its squared idf among the cells."""

    def __init__(self, records: Records, cells: Cells):
        graphs = records.graphs(cells.texts)
        # An edge that only one cell has, as a typo makes, is no rarer than a true pair's.
        frequencies = np.maximum(column_sums(graphs.matrix), 2)
        rarity = inverse_frequency(frequencies, max(len(graphs), 2))
        self.graphs = reweight(graphs, rarity**2, presence=True)
        self.numbers, self.is_filled = cells.numbers, cells.is_filled

    def __call__(self, pairs: Array) -> Array:
        """NaN where either cell is blank."""
        cells, is_known = self.numbers[pairs], self.is_filled[pairs].all(axis=0)
        scores = np.where(is_known, 1.0, np.nan)
        differs = is_known & (cells[0] != cells[1])
        distinct, indices = distinct_pairs(cells[:, differs])
        cosines = compare_graphs(self.graphs, distinct, "cosine")
        # "100000" and "1000000" have the same edges, but only equal cells may score 1.
        scores[differs] = np.minimum(cosines, 0.999)[indices]
        return scores


def whole_records(records: Records) -> Cells:
    """All cells of each record as one, which also finds a value typed in another column."""
    return Cells(*number_as_seen(records.texts))


def informativeness(records: Records) -> Array:
    """A weight for each column, from the entropy of its values: a title says more than a year."""
    weights = np.array([(1 + c.entropy) * max(c.is_filled.sum(), 1e-9) for c in records.columns])
    return weights / weights.sum()
