"""A map of texts, with the names of their topics."""

import numpy as np
from matplotlib import colormaps, font_manager, rcParams
from matplotlib.axes import Axes

from ..clustering.topics import Topics
from ..exceptions import InputError
from ..utils.arrays import Array
from ..utils.terminal import warn_user
from .canvas import axes, label
from .placing import PointLabels

_MAX_NAMED = 40
_MAX_LINE = 24  # characters


def draw_topics(topics: Topics, *, ax: Axes | None = None) -> Axes:
    """Draw up to 2,000 texts as points, like ones together, and name the 40 largest topics.

    For a script that matplotlib's font lacks, such as Chinese, an installed font is looked for.

    Parameters
    ----------
    topics : Topics
        From :func:`~ngraph.find_topics`.
    ax : matplotlib Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib Axes
    """
    if not isinstance(topics, Topics):
        raise InputError(f"Expected the result of find_topics, got a {type(topics).__name__}.")
    positions, points = topics.map()
    labels = topics.labels[positions]
    ax = axes(ax, (9, 7) if len(topics) <= _MAX_NAMED / 2 else (12, 9))
    palette = np.array(colormaps["tab20"](np.r_[0:20:2, 1:20:2]))  # the strong colours first
    size = np.clip(10_000 / len(points), 7, 50)
    colours = palette[labels % len(palette)]
    ax.scatter(points[:, 0], points[:, 1], s=size, c=colours, linewidths=0, zorder=0.1)
    named = np.unique(labels)[:_MAX_NAMED]
    anchors = np.array([_rim(points[labels == topic]) for topic in named])
    _write_names(ax, anchors, {topic: topics.phrases[topic][:3] for topic in named}, palette)
    of_all = f"{len(points):,} of " if len(points) < len(topics.labels) else ""
    unnamed = f"; the {len(named)} largest are named" if len(named) < len(topics) else ""
    ax.set_title(f"{len(topics):,} topics in {of_all}{len(topics.labels):,} texts{unnamed}")
    ax.margins(0.08)
    ax.set_axis_off()
    return ax


def _rim(points: Array) -> Array:
    """A point at the right of a topic's main patch. The mean of several could lie anywhere."""
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    from_centre = distances[np.quantile(distances, 0.4, axis=1).argmin()]
    patch = points[from_centre <= 1.5 * np.median(from_centre)]
    return patch[patch[:, 0].argmax()]


def _write_names(ax: Axes, anchors: Array, phrases: dict[int, list[str]], palette: Array) -> None:
    lines = {topic: [label(each, _MAX_LINE) for each in own] for topic, own in phrases.items()}
    families, lacking = _choose_fonts({*"".join(line for own in lines.values() for line in own)})
    if lacking:
        warn_user(
            f"No font that matplotlib knows has {min(lacking)!r}, so the map leaves out some "
            "phrases. Install one, such as a Noto font, and delete matplotlib's font cache.",
            UserWarning,
        )
    names = [
        f"{topic}  " + "\n".join(line for line in own if lacking.isdisjoint(line))
        for topic, own in lines.items()
    ]
    placed = PointLabels(ax, anchors, [name.rstrip() for name in names])
    ax.add_artist(placed)
    for text, topic in zip(placed.texts, lines, strict=True):
        colour = palette[topic % len(palette)]
        text.set_fontfamily(families)
        text.set_bbox(
            {"boxstyle": "round,pad=0.2", "facecolor": (1, 1, 1, 0.85), "edgecolor": colour}
        )


def _choose_fonts(characters: set[str]) -> tuple[list[str], set[str]]:
    """The usual font families and as many others as these characters need, and what none has."""

    def lacking_in(family: str, wanted: set[str]) -> set[str]:
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        font = font_manager.get_font(path)
        return {each for each in wanted if not font.get_char_index(ord(each))}

    families, lacking = list(rcParams["font.family"]), characters
    for family in families:
        lacking = lacking_in(family, lacking)
    # "Last Resort" has every character, but only as a box.
    installed = {
        font.name
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
    }
    left = {family: lacking_in(family, lacking) for family in sorted(installed) if lacking}
    while lacking and left:
        best = min(left, key=lambda family: len(left[family] & lacking))
        if lacking <= left[best]:
            break
        families.append(best)
        lacking = lacking & left.pop(best)
    return families, lacking
