"""Graphs of 2-D grids: patches are the n-grams, and the window is a square."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..exceptions import InputError
from ..extraction.corpus import Block
from ..graphs import GraphSet
from ..params import GraphParams
from ..utils.arrays import Array, offsets_of
from ..utils.checks import check_integer
from .pairs import Neighborhood, build_in_chunks, check_pair_count, count_ranks, pair_params

MAX_PATCH = 8


def grid_graphs(
    grids: Iterable[ArrayLike],
    *,
    patch: int = 2,
    dwin: int = 2,
    window: Literal["symmetric", "nonsymmetric"] = "nonsymmetric",
    n_jobs: int | None = None,
) -> GraphSet:
    """Build a graph per 2-D array of integer symbols: patches are the n-grams.

    A patch is spelled row by row, so its rank is ``patch ** 2``.

    Parameters
    ----------
    grids : iterable of array-like of shape (height, width)
        Of integers. :class:`~ngraph.GridGraphTransformer` turns measurements into such symbols.
    patch, dwin, window, n_jobs
        As in :class:`~ngraph.GridGraphTransformer`.

    Returns
    -------
    GraphSet

    Examples
    --------
    >>> grid_graphs([[[0, 0], [1, 1]]], patch=1, dwin=1)[0].edges()
    {((0,), (0,)): 1.0, ((0,), (1,)): 4.0, ((1,), (1,)): 1.0}
    """
    patch = check_integer("patch", patch, 1, MAX_PATCH)
    params = pair_params("grid", window, lmin=patch**2, dwin=dwin)
    checked = [np.asarray(grid) for grid in grids]
    for position, grid in enumerate(checked):
        if grid.ndim != 2 or grid.dtype.kind not in "biu":
            raise InputError(
                f"The grid at position {position} must be a 2-D array of integers, got shape "
                f"{grid.shape} and type {grid.dtype}. GridGraphTransformer takes measurements."
            )
        rows, columns = (min(2 * dwin + 1, side) for side in grid.shape)
        n_pairs = grid.size * rows * columns // 2
        check_pair_count(n_pairs, f"grid at position {position}", "its size")
    sizes = [grid.size for grid in checked]
    extract = partial(_extract_grids, params=params, patch=patch)
    remedy = "An edge needs two patches; lower `patch`."
    return build_in_chunks(extract, checked, sizes, n_jobs, "grids", remedy)


def _extract_grids(grids: list[Array], params: GraphParams, patch: int) -> Block:
    values = np.concatenate([np.zeros(0, np.int64), *grids], axis=None, dtype=np.int64)
    alphabet, symbols = np.unique(values, return_inverse=True)
    shapes = np.array([grid.shape for grid in grids], np.int64).reshape(-1, 2)
    # Patches are numbered in reading order, on a grid smaller by all but one row and column.
    heights, widths = np.maximum(shapes - patch + 1, 0).T
    rows = np.repeat(np.arange(len(grids)), heights * widths)
    order = np.arange(len(rows))
    height, width, stride = heights[rows], widths[rows], shapes[rows, 1]
    y, x = np.divmod(order - offsets_of(heights * widths)[rows], width)
    corners = offsets_of(shapes.prod(axis=1))[rows] + y * stride + x
    cells = symbols.astype(np.min_scalar_type(len(alphabet)))
    grams = np.stack([cells[corners + dy * stride + dx] for dy, dx in np.ndindex(patch, patch)], 1)

    def later_neighbors() -> Iterator[tuple[Array, Array, Array]]:
        """The rest of the patch's own line within the window, then each line below."""
        right = np.minimum(width - 1 - x, params.dwin)
        yield order, order + 1, right
        left = np.minimum(x, params.dwin)
        for dy in range(1, min(params.dwin + 1, int(heights.max(initial=0)))):
            yield order, order + dy * width - left, (left + 1 + right) * (y + dy < height)

    neighborhood = Neighborhood(grams, rows, later_neighbors())
    return count_ranks([neighborhood], tuple(alphabet.tolist()), len(grids), params)
