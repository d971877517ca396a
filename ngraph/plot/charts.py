"""Charts of results: similarities, recall per class, and the parameter heuristic."""

from collections.abc import Collection, Mapping
from itertools import compress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.metrics import recall_score

from ..exceptions import InputError
from .canvas import BLUE, GREY, ORANGE, axes, label
from .placing import label_points

_MAX_NAMES = 40
_MAX_NUMBERS = 12


def draw_similarity(
    similarities: ArrayLike,
    names: Collection[object] | None = None,
    other_names: Collection[object] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw a table from :func:`~ngraph.pairwise_similarity` as a heat map.

    The colours of a square table span the values off its diagonal, which would drown them.

    Parameters
    ----------
    similarities : array-like of shape (n_graphs, n_others)
    names, other_names : sequence, optional
        Of the rows and of the columns. A square table uses ``names`` for both.
    ax : matplotlib Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib Axes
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
    extend = "max" if table.max() > top else "neither"
    ax.figure.colorbar(image, ax=ax, label="similarity", extend=extend)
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


def draw_recall(
    y_true: ArrayLike, predictions: Mapping[str, ArrayLike], *, ax: Axes | None = None
) -> Axes:
    """Draw a histogram of the classes' recall for each named set of predictions.

    Parameters
    ----------
    y_true : array-like of shape (n_texts,)
    predictions : mapping of str to array-like of shape (n_texts,)
        Such as ``{"with noise": ..., "without noise": ...}``, the comparison in the reference.
    ax : matplotlib Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib Axes

    References
    ----------
    Giannakopoulos (2010), "N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems (Part I)".
    """
    classes = np.unique(y_true)
    recalls, names = [], []
    for name, predicted in predictions.items():
        recalls.append(recall_score(y_true, predicted, labels=classes, average=None))
        names.append(f"{label(name)} (mean {recalls[-1].mean():.2f})")
    ax = axes(ax, (7, 4))
    colours = [GREY, BLUE, ORANGE][: len(recalls)] if len(recalls) <= 3 else None
    ax.hist(recalls, bins=(np.arange(11) / 10).tolist(), label=names, color=colours)
    ax.set(xlabel="recall of a class", ylabel="classes", xticks=np.arange(11) / 10)
    ax.locator_params(axis="y", integer=True)
    ax.legend(frameon=False)
    return ax


def draw_signal_to_noise(
    signal_to_noise: ArrayLike,
    accuracy: ArrayLike,
    names: Collection[object] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Plot each setting's cross-validated accuracy against its signal to noise.

    Parameters
    ----------
    signal_to_noise, accuracy : array-like of shape (n_settings,)
    names : sequence, optional
        A label for each setting.
    ax : matplotlib Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib Axes

    References
    ----------
    Giannakopoulos (2010), "N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems (Part I)".
    """
    x, y = np.asarray(signal_to_noise, float), np.asarray(accuracy, float)
    if x.shape != y.shape or (names is not None and len(names) != len(x)):
        raise InputError("Expected one signal to noise, one accuracy and one name per setting.")
    is_finite = np.isfinite(x) & np.isfinite(y)
    x, y = x[is_finite], y[is_finite]
    ax = axes(ax, (7, 4.5) if names is None or len(x) <= 20 else (10, 6.5))
    ax.scatter(x, y, color=BLUE)
    if names is not None:
        label_points(ax, np.column_stack([x, y]), list(map(label, compress(names, is_finite))))
    ax.set(xlabel="signal to noise (dB)", ylabel="cross-validated accuracy")
    ax.margins(0.1, 0.15)
    remarks = []
    if len(set(x)) > 1 and len(set(y)) > 1:
        remarks.append(f"Pearson correlation {np.corrcoef(x, y)[0, 1]:.2f}")
    if not is_finite.all():
        remarks.append(f"{np.sum(~is_finite)} setting(s) without finite values left out")
    ax.set_title("; ".join(remarks))
    return ax
