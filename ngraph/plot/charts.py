"""Charts of results: similarities, recall per class, and the parameter heuristic."""

from collections.abc import Collection, Mapping
from itertools import compress, cycle
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from sklearn.metrics import recall_score

from ..exceptions import InputError
from ..utils.checks import check_choice
from .canvas import BLUE, GREY, ORANGE, axes, label
from .heat import MAX_NAMES, SLANTED, name_ticks, write_cells
from .placing import PointLabels

_MAX_NUMBERS = 12
_MAX_SLANTED = 20
_MARKERS = "os^vD<>"


def draw_similarity(
    similarities: ArrayLike,
    names: Collection[object] | None = None,
    other_names: Collection[object] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw a table from :func:`~ngraph.pairwise_similarity` as a heat map.

    The colours of a square table span the values off its diagonal, which would drown them.
    The figure grows to fit 100 names a side. Of more it shows some, and says so.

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
    top = visible.max(initial=0, where=np.isfinite(visible)) or 1
    height, width = (0.16 * min(count, MAX_NAMES) for count in table.shape)
    ax = axes(
        ax, (7, 6) if names is other_names is None else (max(7, 3 + width), max(6, 2 + height))
    )
    image = ax.imshow(table, cmap="Blues", vmin=0, vmax=top, aspect="auto")
    extend = "max" if np.any(table > top) else "neither"
    ax.figure.colorbar(image, ax=ax, label="similarity", extend=extend)
    turned: dict[str, Any] = {"rotation": 90} if table.shape[1] > _MAX_SLANTED else SLANTED
    for axis, given, count, style in (
        (ax.yaxis, names, table.shape[0], {}),
        (ax.xaxis, other_names, table.shape[1], turned),
    ):
        if given is None:
            axis.set_major_locator(MaxNLocator(_MAX_NUMBERS, integer=True, min_n_ticks=1))
        elif len(given) != count:
            raise InputError(f"Got {len(given)} names for {count} graphs.")
        else:
            size = 10 if count <= _MAX_SLANTED else 8
            name_ticks(axis, [label(name, 32) for name in given], size=size, **style)
    if max(table.shape) <= _MAX_NUMBERS:
        write_cells(image, table, 2)
    return ax


def draw_recall(
    y_true: ArrayLike,
    predictions: Mapping[str, ArrayLike],
    *,
    kind: Literal["classes", "histogram"] = "classes",
    ax: Axes | None = None,
) -> Axes:
    """Draw the recall of each class, for each named set of predictions.

    Parameters
    ----------
    y_true : array-like of shape (n_texts,)
    predictions : mapping of str to array-like of shape (n_texts,)
        Such as ``{"with noise": ..., "without noise": ...}``, the comparison in the reference.
    kind : {"classes", "histogram"}, default="classes"
        A named row for each class, sorted by the first predictions; or, as in the reference, the
        number of classes in each tenth of recall.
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
    check_choice("kind", kind, ("classes", "histogram"))
    if not hasattr(predictions, "items") or not len(predictions):
        raise InputError('`predictions` must name each set of labels, as in {"model": predicted}.')
    labels = np.asarray(y_true, object)
    if labels.ndim != 1 or any(isinstance(each, tuple | list | set) for each in labels):
        raise InputError("Recall is drawn for one label a text, but these texts have several.")
    classes, recalls, names = np.unique(y_true), [], []
    for name, predicted in predictions.items():
        recalls.append(recall_score(y_true, predicted, labels=classes, average=None))
        names.append(f"{label(name)} (mean {recalls[-1].mean():.2f})")
    colours = [GREY, BLUE, ORANGE, *(f"C{2 + i % 8}" for i in range(len(names)))][: len(names)]
    if kind == "histogram":
        ax, tenths = axes(ax, (7, 4)), np.arange(11) / 10
        bars = ax.hist(recalls, bins=tenths.tolist(), color=colours)[2]
        handles: Any = bars if len(names) > 1 else [bars]
        ax.set(xlabel="recall of a class", ylabel="classes", xticks=tenths)
        ax.locator_params(axis="y", integer=True)
    else:
        ax = axes(ax, (7, 1.6 + 0.22 * min(len(classes), MAX_NAMES)))
        order, rows = np.argsort(-recalls[0], kind="stable"), np.arange(len(classes))
        table = np.array(recalls)[:, order]
        ax.hlines(rows, table.min(axis=0), table.max(axis=0), color="0.75")
        # Each set's marks are smaller than the last one's, so that equal recalls all show.
        styles = zip(cycle(_MARKERS), colours, np.linspace(11, 6, len(names)), strict=False)
        handles = [
            ax.plot(recall, rows, marker, color=colour, markersize=size)[0]
            for recall, (marker, colour, size) in zip(table, styles, strict=True)
        ]
        name_ticks(ax.yaxis, [label(name) for name in classes[order]])
        ax.set(xlabel="recall", xlim=(-0.03, 1.03), ylim=(len(classes) - 0.4, -0.6))
        ax.grid(color="0.93")
        ax.set_axisbelow(True)
    # The space keeps matplotlib from hiding a name that starts with an underscore.
    names = [f" {name}" for name in names]
    ax.legend(handles, names, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False)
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
        shown = list(map(label, compress(names, is_finite)))
        ax.add_artist(PointLabels(ax, np.column_stack([x, y]), shown))
    ax.set(xlabel="signal to noise (dB)", ylabel="cross-validated accuracy")
    ax.margins(0.1, 0.15)
    remarks = []
    if len(set(x)) > 1 and len(set(y)) > 1:
        remarks.append(f"Pearson correlation {np.corrcoef(x, y)[0, 1]:.2f}")
    if not is_finite.all():
        remarks.append(f"{np.sum(~is_finite)} setting(s) without finite values left out")
    ax.set_title("; ".join(remarks))
    return ax
