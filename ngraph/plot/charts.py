"""Charts of results: similarities, recall per class, and the parameter heuristic."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from sklearn.metrics import recall_score

from ..exceptions import InputError
from .canvas import BLUE, GREY, ORANGE, axes, label

_MAX_NAMES = 40
_MAX_NUMBERS = 12


def draw_similarity(
    similarities: Any,
    names: Sequence[Any] | None = None,
    other_names: Sequence[Any] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw a table from :func:`~ngraph.pairwise_similarity` as a heat map.

    The colours of a square table span the values off its diagonal, which would drown them.
    """
    table = np.asarray(similarities, float)
    if table.ndim != 2 or not table.size:
        raise InputError(f"Expected a table of similarities, got shape {table.shape}.")
    is_square = table.shape[0] == table.shape[1]
    other_names = names if other_names is None and is_square else other_names
    visible = table[~np.eye(len(table), dtype=bool)] if is_square and len(table) > 1 else table
    top = visible.max() or 1
    ax = axes(ax, (7, 6))
    image = ax.imshow(table, cmap="Blues", vmin=0, vmax=top, aspect="auto")
    ax.figure.colorbar(
        image, ax=ax, label="similarity", extend="max" if table.max() > top else "neither"
    )
    slanted: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    for axis, given, count, style in (
        (ax.yaxis, names, table.shape[0], {}),
        (ax.xaxis, other_names, table.shape[1], slanted),
    ):
        if given is not None and len(given) != count:
            raise InputError(f"Got {len(given)} names for {count} graphs.")
        if count <= _MAX_NAMES:
            shown = range(count) if given is None else given
            axis.set_ticks(range(count), [label(name, 24) for name in shown], **style)
    if max(table.shape) <= _MAX_NUMBERS:
        for (row, column), value in np.ndenumerate(table):
            colour = "white" if value > 0.6 * top else "black"
            ax.text(column, row, f"{value:.2f}", ha="center", va="center", color=colour, size=9)
    return ax


def draw_recall(y_true: Any, predictions: Mapping[str, Any], *, ax: Axes | None = None) -> Axes:
    """Draw a histogram of the classes' recall for each named set of predictions.

    The slides compare ``{"with noise": ..., "without noise": ...}``.
    """
    classes = np.unique(y_true)
    recalls = [
        recall_score(y_true, each, labels=classes, average=None) for each in predictions.values()
    ]
    names = [
        f"{label(name)} (mean {r.mean():.2f})" for name, r in zip(predictions, recalls, strict=True)
    ]
    ax = axes(ax, (7, 4))
    colours = [GREY, BLUE, ORANGE][: len(recalls)] if len(recalls) <= 3 else None
    ax.hist(recalls, bins=(np.arange(11) / 10).tolist(), label=names, color=colours)
    ax.set(xlabel="recall of a class", ylabel="classes", xticks=np.arange(11) / 10)
    ax.locator_params(axis="y", integer=True)
    ax.legend(frameon=False)
    return ax


def draw_signal_to_noise(
    signal_to_noise: Any,
    accuracy: Any,
    names: Sequence[Any] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Plot each setting's cross-validated accuracy against its signal to noise."""
    x, y = np.asarray(signal_to_noise, float), np.asarray(accuracy, float)
    if x.shape != y.shape or (names is not None and len(names) != len(x)):
        raise InputError("Expected one signal to noise, one accuracy and one name per setting.")
    finite = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    ax = axes(ax, (7, 4.5))
    ax.scatter(x[finite], y[finite], color=BLUE)
    for place in finite.tolist() if names is not None else ():
        assert names is not None
        ax.annotate(
            label(names[place]),
            (x[place], y[place]),
            (0, -6),
            textcoords="offset points",
            size=8,
            rotation=90,
            ha="center",
            va="top",
        )
    ax.set(xlabel="signal to noise (dB)", ylabel="cross-validated accuracy")
    ax.margins(0.05, 0.12)
    if len(set(x[finite])) > 1 and len(set(y[finite])) > 1:
        ax.set_title(f"Pearson correlation {np.corrcoef(x[finite], y[finite])[0, 1]:.2f}")
    return ax
