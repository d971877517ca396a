"""Notes on what can move a ranking of systems besides content: length and letter case."""

from collections.abc import Callable, Sequence

import numpy as np
import regex

from ..utils.arrays import Array
from ..utils.terminal import note
from .report import SummaryReport

# Systems that are given one limit still differ by less than these.
_LENGTH_RATIO = 1.25
_CAPITALS_RATIO = 2
_CAPITAL = regex.compile(r"\p{Lu}")


def note_lengths(report: SummaryReport) -> None:
    """Point out two systems whose lengths are further apart than their scores.

    Recall grows about in proportion to length, so length alone could account for their order.
    """
    lengths, scores = report.means(report.lengths), report.means(report.scores[report.headline])
    length_ratios = _ratios(lengths)
    is_open = (length_ratios >= _LENGTH_RATIO) & (length_ratios > _ratios(scores))
    if is_open.any():
        pair = np.unravel_index(np.where(is_open, length_ratios, 0).argmax(), is_open.shape)
        first, second = (f"{report.names[each]!r} {lengths[each]:.0f}" for each in pair)
        note(
            f"The systems' lengths differ enough to move the ranking: in words a summary, {first} "
            f"and {second}. Cut the summaries to one length, or read precision and recall."
        )


def note_case(
    report: SummaryReport, summaries: Sequence[str], in_lower_case: Callable[[], dict[str, Array]]
) -> None:
    """If the systems use capitals differently, score again without, and name what that reorders."""
    capitals = report.means(np.array([len(_CAPITAL.findall(text)) for text in summaries]))
    rates = capitals / np.maximum(report.means(report.lengths), 1)
    if rates.max() <= _CAPITALS_RATIO * rates.min():
        return
    moved = [
        metric
        for metric, scores in in_lower_case().items()
        if (_order(report.means(scores)) != _order(report.means(report.scores[metric]))).any()
    ]
    if moved:
        note(
            f"The systems differ in letter case, which moves the ranking by {', '.join(moved)}. "
            "Set `lowercase=True` to ignore it. It has no effect on graphf."
        )


def _ratios(values: Array) -> Array:
    """For each pair, the greater value over the smaller; 1 unless both are positive."""
    low, high = np.minimum.outer(values, values), np.maximum.outer(values, values)
    return np.divide(high, low, out=np.ones(low.shape), where=low > 0)


def _order(values: Array) -> Array:
    return np.sign(np.subtract.outer(values, values))
