"""GridGraphTransformer: images and spectrograms -> a sparse matrix of proximity graphs."""

from collections.abc import Iterable
from typing import Any, ClassVar, Literal

import numpy as np

from ..beyond_text.levels import GAP, MAX_LEVELS, as_numbers, equal_parts, find_cuts, to_levels
from ..beyond_text.patches import grid_graphs
from ..exceptions import InputError
from ..graphs import GraphSet
from ..utils.arrays import Array
from ..utils.checks import Rule, integer
from ..utils.tables import frame_array, is_frame
from .base import ProximityTransformer

MAX_CHANNELS = 4
_SEGMENTS = integer(1, 4096)
_TWO_SEGMENTS = Rule(
    "a pair of those",
    lambda x: isinstance(x, tuple | list) and len(x) == 2 and all(map(_SEGMENTS.accepts, x)),
)


class GridGraphTransformer(ProximityTransformer):
    """Turn 2-D grids of numbers into graphs: patches are the n-grams, in a square window.

    A grid has shape (height, width), or for colour (height, width, n_channels) with at most
    four channels. Sizes may differ, and NaN is a symbol of its own. A grid may have a billion
    pairs of neighbours.

    Parameters
    ----------
    patch : int, default=2
        The side of a patch, at most 8. Patches overlap.
    dwin : int, default=2
        Two patches are neighbours if at most this many rows and this many columns apart.
    n_levels : int, default=3
        Each channel's values are cut into this many equally frequent levels.
    n_segments : int or (int, int), default=1
        Cut the height and the width into this many equal stretches, each region with symbols of
        its own. With 1, position does not matter, as suits textures. Centred shapes want 2 to 4,
        and a spectrogram wants them along its frequencies alone, as in ``(8, 1)``.
    window : {"nonsymmetric", "symmetric"}, default="nonsymmetric"
        Arcs run in reading order, or both ways.
    shape : tuple of int, optional
        Reshape each sample to this, for images that come as flat rows.
    n_jobs : int, optional

    Attributes
    ----------
    cuts_ : list of ndarray
        For each channel, the thresholds between its levels.
    vocabulary_ : Vocabulary

    Examples
    --------
    >>> stripes = np.tile([0.1, 0.9], (6, 3))
    >>> graphs = GridGraphTransformer().fit_transform([stripes, stripes.T])
    >>> (graphs.toarray() > 0).sum(axis=1).tolist()
    [4, 4]
    """

    _saved = ("cuts_", "vocabulary_")
    cuts_: list[Array]
    _constraints: ClassVar = {
        "n_levels": integer(2, MAX_LEVELS),
        "n_segments": _SEGMENTS | _TWO_SEGMENTS,
    }

    def __init__(
        self,
        patch: int = 2,
        dwin: int = 2,
        *,
        n_levels: int = 3,
        n_segments: int | tuple[int, int] = 1,
        window: Literal["nonsymmetric", "symmetric"] = "nonsymmetric",
        shape: tuple[int, ...] | None = None,
        n_jobs: int | None = None,
    ):
        self.patch = patch
        self.dwin = dwin
        self.n_levels = n_levels
        self.n_segments = n_segments
        self.window = window
        self.shape = shape
        self.n_jobs = n_jobs

    def _build(self, X: Iterable[object], *, fitting: bool) -> GraphSet:
        segments = np.broadcast_to(self.n_segments, 2).tolist()
        grids = self._check_grids(X, None if fitting else len(self.cuts_))
        if fitting and grids:
            cells = np.concatenate([grid.reshape(-1, grid.shape[2]) for grid in grids])
            self.cuts_ = [find_cuts(channel, int(self.n_levels)) for channel in cells.T]
        return grid_graphs(
            [self._symbolize(grid, *segments) for grid in grids],
            patch=self.patch,
            dwin=self.dwin,
            window=self.window,
            n_jobs=self.n_jobs,
        )

    def _check_grids(self, X: Any, n_channels: int | None) -> list[Array]:
        """Return each grid as height x width x channels."""
        X = frame_array(X) if is_frame(X) else X
        if isinstance(X, str) or not isinstance(X, Iterable):
            raise InputError(f"Expected a list or an array of grids, got a {type(X).__name__}.")
        grids = []
        for position, given in enumerate(X):
            name = f"The grid at position {position}"
            grid = as_numbers(given, name)
            if self.shape is not None:
                try:
                    grid = grid.reshape(self.shape)
                except (TypeError, ValueError):
                    raise InputError(
                        f"{name} has {grid.size} values, which do not fit `shape={self.shape!r}`."
                    ) from None
            grid = grid[..., None] if grid.ndim == 2 else grid
            if grid.ndim != 3 or not 1 <= grid.shape[2] <= MAX_CHANNELS:
                raise InputError(
                    f"{name} has shape {grid.shape}, not (height, width) or (height, width, 1 to "
                    f"{MAX_CHANNELS} channels). For flat rows set `shape`; for one, pass [grid]."
                )
            n_channels = n_channels or grid.shape[2]
            if grid.shape[2] != n_channels:
                raise InputError(
                    f"{name} has {grid.shape[2]} channel(s), not {n_channels}. Convert it first."
                )
            grids.append(grid)
        return grids

    def _symbolize(self, grid: Array, n_down: int, n_across: int) -> Array:
        """A symbol's digits, in base ``n_levels``, are its channels' levels below its region."""
        height, width, n_channels = grid.shape
        levels = to_levels(grid, self.cuts_)
        regions = equal_parts(height, n_down)[:, None] * n_across + equal_parts(width, n_across)
        colors = levels @ self.n_levels ** np.arange(n_channels)
        symbols = regions * int(self.n_levels) ** n_channels + colors
        return np.where((levels == GAP).any(axis=2), GAP, symbols)
