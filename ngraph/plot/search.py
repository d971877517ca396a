"""A heat map of a grid search."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from ..exceptions import InputError
from ..utils.arrays import Array
from ..utils.checks import check_choice
from .canvas import ORANGE, axes, label
from .heat import MAX_NAMES, SLANTED, name_ticks, write_cells

_MAX_NUMBERED_COLUMNS = 16
_MEAN = "mean_test_"
_UNSET = "–"

Settings = Sequence[Mapping[str, Any]]


def draw_grid_search(
    results: Any,
    settings: Settings | None = None,
    *,
    columns: str | None = None,
    scoring: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the mean score of each setting as a heat map, with a frame around the highest.

    One parameter runs across, and each combination of the others that vary has a row. A setting
    that was not tried is blank, and one whose fit failed says so.

    Parameters
    ----------
    results : fitted search, dict, or array-like of shape (n_settings, n_folds) or (n_settings,)
        A search such as ``GridSearchCV``, its ``cv_results_``, or the scores from
        :func:`~ngraph.score_settings`.
    settings : sequence of dict, optional
        With an array of scores, the setting of each row.
    columns : str, optional
        The parameter that runs across, with or without its step's name. By default ``dwin`` if
        it varies, or else the last that does.
    scoring : str, optional
        Which score to draw, of a search with several.
    ax : matplotlib Axes, optional
        By default a new figure, sized to the grid.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> settings = [{"lmin": 2, "dwin": 1}, {"lmin": 2, "dwin": 4}, {"lmin": 3, "dwin": 1}]
    >>> draw_grid_search([0.71, 0.78, 0.74], settings).get_title()
    'Highest: 0.780 at lmin=2, dwin=4'
    """
    scores, settings, score_name = _read_results(results, settings, scoring)
    keys = list(dict.fromkeys(key for setting in settings for key in setting))
    varying = [key for key in keys if len({_cell(each, [key]) for each in settings}) > 1]
    varying.sort(key=lambda key: {"lmin": 0, "lmax": 1, "dwin": 3}.get(_last_part(key), 2))
    names = _short_names(keys)
    across = varying[-1:]
    if columns is not None:
        columns = names.get(columns, columns)
        check_choice("columns", columns, list(names.values()))
        across = [key for key in keys if names[key] == columns]
    down = [key for key in varying if key not in across]
    (rows, row_names), (cells, column_names) = _arrange(settings, down), _arrange(settings, across)
    table = np.full((len(row_names), len(column_names)), np.nan)
    table[rows, cells] = scores

    n_rows, n_columns = (min(count, MAX_NAMES) for count in table.shape)
    width = 2.5 + 0.08 * max(map(len, row_names)) + min(0.7 * n_columns, max(11, 0.2 * n_columns))
    ax = axes(ax, (max(width, 6), max(1.4 + 0.28 * n_rows, 2.6)))
    image = ax.imshow(table, cmap="Blues", aspect="auto")
    ax.figure.colorbar(image, ax=ax, label=label(score_name))
    is_wide = max(map(len, column_names)) > 7 or n_columns > _MAX_NUMBERED_COLUMNS
    for axis, ticks, shown, style in (
        (ax.yaxis, row_names, down, {}),
        (ax.xaxis, column_names, across, SLANTED if is_wide else {}),
    ):
        name_ticks(axis, ticks, ", ".join(label(names[key]) for key in shown), **style)
    if len(table) <= MAX_NAMES and n_columns <= _MAX_NUMBERED_COLUMNS:
        write_cells(image, table, 3)
        for index in np.flatnonzero(np.isnan(scores)):
            ax.text(cells[index], rows[index], "failed", ha="center", va="center", size=9)
    best = int(np.nanargmax(scores))
    corner = cells[best] - 0.5, rows[best] - 0.5
    ax.add_patch(Rectangle(corner, 1, 1, fill=False, color=ORANGE, lw=2.5, clip_on=False, zorder=3))
    where = [f"{label(names[key])}={_cell(settings[best], [key])[0][1]}" for key in varying]
    title = f"Highest: {scores[best]:.3f}" + (f" at {', '.join(where)}" if where else "")
    ax.set_title(title, size=11, wrap=True)
    return ax


def _read_results(
    results: Any, settings: Settings | None, scoring: str | None
) -> tuple[Array, Settings, str]:
    """The mean scores, their settings, and what to call them."""
    if settings is None:
        table = getattr(results, "cv_results_", results)
        if not hasattr(table, "keys") or "params" not in table:
            raise InputError(
                "Expected a fitted search or its `cv_results_`. With an array of scores, "
                "pass their `settings` too."
            )
        offered = [key.removeprefix(_MEAN) for key in table if key.startswith(_MEAN)]
        if scoring is None:
            refit = getattr(results, "refit", None)
            scoring = refit if refit in offered else next(iter(offered), "score")
        check_choice("scoring", scoring, offered)
        results, settings = table[f"{_MEAN}{scoring}"], table["params"]
    elif hasattr(results, "cv_results_") or isinstance(results, Mapping):
        raise InputError("A search holds its own settings, so leave out `settings`.")
    scores, settings = np.asarray(results, float), list(settings)
    if scores.ndim not in (1, 2) or len(scores) != len(settings):
        raise InputError(f"Got scores of shape {scores.shape} for {len(settings)} `settings`.")
    scores = scores.mean(axis=1) if scores.ndim == 2 else scores
    # Successive halving tries a setting again on more data: its last score stands.
    last = list({repr(sorted(each.items())): row for row, each in enumerate(settings)}.values())
    if not np.isfinite(scores[last]).any():
        raise InputError("No setting has a score to draw.")
    return scores[last], [settings[row] for row in last], f"mean {scoring or 'score'}"


def _last_part(key: str) -> str:
    return key.rpartition("__")[2]


def _short_names(keys: list[str]) -> dict[str, str]:
    """Each parameter without its step's name, unless two steps share it."""
    parts = list(map(_last_part, keys))
    return {
        key: part if parts.count(part) == 1 else key for key, part in zip(keys, parts, strict=True)
    }


def _cell(setting: Mapping[str, Any], keys: list[str]) -> tuple[tuple[float, str, str], ...]:
    """For each key: a number to sort by, the value as shown, and the value in full."""
    cell = []
    for key in keys:
        value = setting.get(key, _UNSET)
        order = float(value) if isinstance(value, Real) and value == value else np.inf
        shown = f"{value:.4g}" if isinstance(value, float) else " ".join(str(value).split())
        cell.append((order, label(shown), repr(value)))
    return tuple(cell)


def _arrange(settings: Settings, keys: list[str]) -> tuple[list[int], list[str]]:
    """Each setting's index along one axis, and the names along it."""
    cells = [_cell(setting, keys) for setting in settings]
    indices = {cell: index for index, cell in enumerate(sorted(set(cells)))}
    names = [", ".join(shown for _, shown, _ in cell) for cell in indices]
    return [indices[cell] for cell in cells], names
