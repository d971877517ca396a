"""What heat maps share: names on the axes, and numbers in the cells."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.image import AxesImage

from ..utils.arrays import Array

MAX_NAMES = 100
SLANTED: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}


def name_ticks(axis: Axis, names: Sequence[str], title: str = "", **style: Any) -> None:
    """Name every row or column. Of too many, name some, and say so in the axis's title."""
    step = math.ceil(len(names) / MAX_NAMES)
    axis.set_ticks(range(0, len(names), step), names[::step], **style)
    remark = f"one name in {step} is shown, of {len(names):,}" if step > 1 else ""
    axis.set_label_text("; ".join(filter(None, [title, remark])))


def write_cells(image: AxesImage, table: Array, digits: int) -> None:
    """Write each finite value in its cell, in white where that is dark."""
    for row, column in np.argwhere(np.isfinite(table)).tolist():
        value = table[row, column]
        colour = "white" if np.asarray(image.norm(value)) > 0.6 else "black"
        text = f"{value:.{digits}f}"
        image.axes.text(column, row, text, ha="center", va="center", color=colour, size=9)
