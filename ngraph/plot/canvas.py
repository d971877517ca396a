"""What every picture needs: axes, labels that stay text, and saving."""

from pathlib import Path
from typing import Any

from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase

from ..exceptions import InputError
from ..io.atomic import atomic_write
from ..utils.terminal import printable

BLUE, ORANGE, GREY = "#2a6fb0", "#e07b22", "#8a8f98"


def axes(ax: Axes | None, size: tuple[float, float] = (7, 5)) -> Axes:
    """The given axes, or those of a new figure of this size in inches."""
    return pyplot.subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def label(text: Any, max_length: int = 40) -> str:
    """Text that matplotlib draws as it is: no formula between dollars, no control characters."""
    text = str(text)
    text = text if len(text) <= max_length else text[: max_length - 1] + "…"
    return printable(text).replace("$", r"\$")


def picture_format(path: str | Path) -> str:
    """The format that a path's ending names; PNG without one."""
    name = Path(path).suffix[1:].lower() or "png"
    if name not in FigureCanvasBase.get_supported_filetypes():
        raise InputError(f"Cannot draw a .{name} file. End {path} in .png, .svg or .pdf.")
    return name


def save_figure(figure: Any, path: str | Path) -> None:
    """Write a figure in the format of the path's ending, and close it."""
    try:
        with atomic_write(path) as file:
            figure.savefig(file, format=picture_format(path), dpi=150)
    finally:
        pyplot.close(figure)
