"""Placing labels so that they do not overprint.

Positions are in pixels, and a box is a row (left, bottom, right, top).
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Text

from ..utils.arrays import Array
from .canvas import GREY

# A label's possible places, the preferred first: around its point, or along its edge.
_GAPS = np.array([4, 12, 22, 34, 48, 64, 84, 108])  # in points
_ANGLES = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 20, 160, 340, 200, 70, 110, 290, 250])
_FRACTIONS = np.array(sorted(np.linspace(0.1, 0.9, 25), key=lambda share: abs(share - 0.5)))
_CROSSING_COST = 0.02  # of lying on another line, beside 1 for covering text


class _Labels(Artist):
    """Moves its texts just before they are drawn: only then is the size of the axes known."""

    def __init__(self, ax: Axes, names: Sequence[str]):
        super().__init__()
        self.set(zorder=0, in_layout=False)
        self.ax = ax
        ground = {"boxstyle": "round,pad=0.1", "color": "white", "linewidth": 0}
        style: dict[str, Any] = {"size": 8, "ha": "center", "va": "center", "in_layout": False}
        self.texts = [ax.text(0, 0, name, bbox=ground, **style) for name in names]

    @property
    def point(self) -> float:
        """A typographic point, in pixels."""
        return self.ax.figure.dpi / 72

    def half_size(self, text: Text, renderer: RendererBase, margin: float) -> Array:
        box = text.get_window_extent(renderer).padded(margin * self.point)
        return np.array([box.width / 2, box.height / 2])

    def move(self, text: Text, centre: Array) -> None:
        text.set_position(tuple(self.ax.transData.inverted().transform(centre)))


class PointLabels(_Labels):
    """Writes each name near its point, with a line to it where it had to move away."""

    def __init__(self, ax: Axes, points: Array, names: Sequence[str]):
        super().__init__(ax, names)
        self.points = points
        self.leaders = LineCollection([], colors=GREY, linewidths=0.5, zorder=0.5)
        ax.add_collection(self.leaders, autolim=False)

    def draw(self, renderer: RendererBase) -> None:
        points = self.ax.transData.transform(self.points)
        taken, frame = _boxes(points, 3.5 * self.point), np.array([self.ax.bbox.extents])
        directions = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
        to_rim = directions / np.abs(directions).max(axis=1, keepdims=True)
        leaders = []
        for text, point in zip(self.texts, points, strict=True):
            half = self.half_size(text, renderer, 1)
            ends = point + _GAPS[:, None, None] * self.point * directions
            centres = (ends + half * to_rim).reshape(-1, 2)
            boxes = _boxes(centres, half)
            outside = 4 * half.prod() - _shared_area(boxes, frame)
            best = _first_cheapest(_shared_area(boxes, taken) + outside)
            self.move(text, centres[best])
            taken = np.vstack([taken, boxes[best]])
            leaders.append([point, ends.reshape(-1, 2)[best]])
        self.leaders.set_segments(list(map(self.ax.transData.inverted().transform, leaders)))


class EdgeLabels(_Labels):
    """Writes each name on its edge, clear of the nodes and, if it can be, of other edges."""

    def __init__(
        self,
        ax: Axes,
        edges: Sequence[FancyArrowPatch],
        names: Sequence[str],
        nodes: Sequence[Text],
    ):
        super().__init__(ax, names)
        self.edges, self.nodes = edges, nodes

    def draw(self, renderer: RendererBase) -> None:
        spots = np.array([self._along(edge) for edge in self.edges])
        lines = _boxes(spots, self.point)
        node_extents = [node.get_window_extent(renderer) for node in self.nodes]
        taken = np.array([box.padded(3 * self.point).extents for box in node_extents])
        # Short edges have the fewest places, so they choose first.
        for index in np.argsort(np.ptp(spots, axis=1).sum(axis=1), kind="stable"):
            boxes = _boxes(spots[index], self.half_size(self.texts[index], renderer, 1.5))
            crossed = _shared_area(boxes, np.delete(lines, index, axis=0).reshape(-1, 4))
            best = _first_cheapest(_shared_area(boxes, taken) + _CROSSING_COST * crossed)
            self.move(self.texts[index], spots[index, best])
            taken = np.vstack([taken, boxes[best]])

    def _along(self, edge: FancyArrowPatch) -> Array:
        """Points on an edge's line, which is the first stroke of its path."""
        line = np.asarray(edge.get_path().to_polygons(self.ax.transData, closed_only=False)[0])
        travelled = np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())
        wanted = _FRACTIONS * travelled[-1]
        return np.column_stack([np.interp(wanted, travelled, each) for each in line.T])


def _boxes(centres: Array, half_size: Array | float) -> Array:
    return np.concatenate([centres - half_size, centres + half_size], axis=-1)


def _shared_area(boxes: Array, others: Array) -> Array:
    """For each box, the area that it shares with all the others."""
    is_near = (others[:, :2] < boxes[:, 2:].max(axis=0)) & (
        others[:, 2:] > boxes[:, :2].min(axis=0)
    )
    others = others[is_near.all(axis=1)]
    low = np.maximum(boxes[:, None, :2], others[:, :2])
    high = np.minimum(boxes[:, None, 2:], others[:, 2:])
    return np.asarray(np.maximum(high - low, 0).prod(axis=2).sum(axis=1))


def _first_cheapest(costs: Array) -> int:
    return int(costs.round(3).argmin())  # rounding errors must not outweigh the order of preference
