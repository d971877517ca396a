"""Values on edges -> a strength for each character of a text, and ways to show it."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import regex
from numpy.lib.stride_tricks import sliding_window_view

from ..params import GraphParams
from ..text.analyzers import WORD, add_padding, analyze, encode, normalize
from ..utils.arrays import (
    Array,
    concatenated_ranges,
    lengths_of,
    number_keys,
    number_rows,
    offsets_of,
    run_offsets,
)
from ..utils.checks import check_choice
from ..utils.terminal import printable
from ..vocab import RankTable, Vocabulary

SHADES = 4
EdgeValues = Array | Callable[[Array], Array]

# A character with all that can compose with it: normalising never reaches across two of these.
_CLUSTER = regex.compile(r"(?s).[\p{M}\u1160-\u11ff\U00016d67\U00016d68]*")
_printable = partial(printable, keep_lines=True)
# Blue for and orange against, which colour-blind readers can tell apart.
_RGB = {True: "30,136,229", False: "245,124,0"}
_ANSI = {True: (195, 153, 117, 75), False: (230, 223, 215, 208)}


class Span(NamedTuple):
    """``text[start:end]`` of a highlighted text, and its mean strength."""

    start: int
    end: int
    text: str
    strength: float


@dataclass(frozen=True, eq=False, repr=False)
class Highlighted:
    """A text with a strength for each character. Shows itself in colour in Jupyter.

    Attributes
    ----------
    text : str
    strengths : ndarray of shape (n_characters,)
        Positive for, negative against.
    scale : float, optional
        The strength that gets the deepest colour; by default the greatest in the text.
    title : str
        Shown above the text.

    Examples
    --------
    >>> shown = Highlighted("a fine day", np.array([0, 0, 1, 1, 1, 1, 0, -1, -1, -1]))
    >>> print(shown)
    a [fine] {day}
    >>> shown.spans()[0]
    Span(start=2, end=6, text='fine', strength=1.0)
    """

    text: str
    strengths: Array
    scale: float | None = None
    title: str = ""

    def spans(self, threshold: float = 0.5) -> list[Span]:
        """The strong stretches of the text, each of one sign.

        Parameters
        ----------
        threshold : float, default=0.5
            The least strength that counts, as a share of the scale.

        Returns
        -------
        list of Span
        """
        return [span for sign, span in self._signed(threshold) if sign]

    def to_plain(self, threshold: float = 0.5) -> str:
        """The text with its :meth:`spans` marked: ``[for]`` and ``{against}``.

        Parameters
        ----------
        threshold : float, default=0.5
            The least strength that counts, as a share of the scale.

        Returns
        -------
        str
        """
        marks = {0: "{}", 1: "[{}]", -1: "{{{}}}"}
        runs = self._signed(threshold)
        return self._titled(marks[sign].format(_printable(span.text)) for sign, span in runs)

    def to_ansi(self) -> str:
        """The text on a coloured ground, for a terminal.

        Returns
        -------
        str
        """

        def paint(shade: int, text: str) -> str:
            colour = _ANSI[shade > 0][abs(shade) - 1]
            # Line by line, or the colour would run on to the edge of the window.
            return re.sub(r"[^\r\n]+", f"\x1b[38;5;16;48;5;{colour}m\\g<0>\x1b[0m", text)

        return self._titled(paint(shade, text) if shade else text for shade, text in self._shaded())

    def to_html(self) -> str:
        """An HTML fragment, in which the text and the title are escaped.

        Returns
        -------
        str
        """

        def paint(shade: int, text: str) -> str:
            colour = f"rgba({_RGB[shade > 0]},{0.6 * abs(shade) / SHADES:.2f})"
            return f'<span style="background:{colour}">{text}</span>' if shade else text

        body = "".join(paint(shade, html.escape(text)) for shade, text in self._shaded())
        title = f"<div><b>{html.escape(_printable(self.title))}</b></div>" if self.title else ""
        # The classes keep Jupyter from typesetting what stands between two dollar signs.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{title}'
            f'<div dir="auto" style="white-space:pre-wrap">{body}</div></div>'
        )

    _repr_html_ = to_html
    __repr__ = to_plain

    def _relative(self) -> Array:
        scale = self.scale or np.abs(self.strengths).max(initial=0) or 1
        return np.clip(self.strengths / scale, -1, 1)

    def _signed(self, threshold: float) -> Iterator[tuple[int, Span]]:
        relative = self._relative()
        return self._runs(np.sign(relative) * (np.abs(relative) >= threshold))

    def _shaded(self) -> Iterator[tuple[int, str]]:
        shades = np.rint(self._relative() * SHADES).astype(np.int64)
        return ((shade, _printable(span.text)) for shade, span in self._runs(shades))

    def _runs(self, grades: Array) -> Iterator[tuple[int, Span]]:
        cuts = run_offsets(grades)
        means = np.add.reduceat(self.strengths, cuts[:-1]) / np.diff(cuts)
        for start, end, mean in zip(cuts.tolist(), cuts[1:].tolist(), means.tolist(), strict=False):
            yield int(grades[start]), Span(start, end, self.text[start:end], mean)

    def _titled(self, parts: Iterator[str]) -> str:
        return (f"{_printable(self.title)}\n" if self.title else "") + "".join(parts)


def highlight(
    text: Any,
    vocabulary: Vocabulary,
    values: EdgeValues,
    *,
    combine: Literal["sum", "mean"] = "sum",
    scale: float | None = None,
    title: str = "",
) -> Highlighted:
    """Spread values on edges over the characters of the n-grams that the edges join.

    Parameters
    ----------
    text : str, or a sequence for ``analyzer="sequence"``
        It is shown as written. Only where positions cannot be traced is it shown as the graph
        saw it: after a ``preprocessor``, or as the items of a sequence or a custom analyzer.
    vocabulary : Vocabulary
        Gives the graph parameters. An edge that it lacks has the value 0.
    values : ndarray of shape (len(vocabulary),), or a function from columns to their values
    combine : {"sum", "mean"}, default="sum"
        ``"sum"`` shares out each edge's value, so that the strengths add up to the total over
        the text's distinct edges. ``"mean"`` averages over the edges that touch a character.
    scale, title
        As in :class:`Highlighted`.

    Returns
    -------
    Highlighted

    Examples
    --------
    >>> from ngraph import NGramGraph
    >>> known = NGramGraph.from_text("the cafe", lowercase=True, strip_accents=True).vocabulary
    >>> highlight("At the CAFÉ, later", known, np.ones(len(known)), combine="mean").to_plain(0.1)
    'At [the CAFÉ], later'
    """
    check_choice("combine", combine, ("sum", "mean"))
    value_of: Any = values if callable(values) else np.asarray(values).take
    params = vocabulary.params
    symbols = analyze(text, params)
    by_symbol = _symbol_strengths(symbols, vocabulary, value_of, combine)
    if params.analyzer not in ("char", "word"):
        names = [str(symbol) for symbol in symbols]
        lengths = lengths_of(names)
        shown, starts = " ".join(names), offsets_of(lengths + 1)[:-1]
        strengths = _paint(by_symbol, starts, lengths, len(shown), combine)
        return Highlighted(shown, strengths, scale, title)
    if params.preprocessor is not None:
        text = analyze(text, GraphParams(preprocessor=params.preprocessor))
    if params.analyzer == "word":
        normal = normalize(text, params)
        spans = np.array([word.span() for word in WORD.finditer(normal)], np.int64).reshape(-1, 2)
        by_symbol = _paint(by_symbol, spans[:, 0], spans[:, 1] - spans[:, 0], len(normal), combine)
    return Highlighted(text, _as_written(by_symbol, text, params, combine), scale, title)


def _symbol_strengths(
    symbols: Any, vocabulary: Vocabulary, value_of: Callable[[Array], Array], combine: str
) -> Array:
    params = vocabulary.params
    margin, length = params.padding(params.lmax), len(symbols)
    totals, touches = np.zeros(length + 2 * margin), np.zeros(length + 2 * margin)
    is_real = np.pad(np.ones(length), margin)
    for rank, starts, columns in _occurrences(add_padding(symbols, params), vocabulary):
        is_known = columns >= 0
        known, indices = number_keys(columns[is_known])
        amounts = np.zeros(len(columns))
        amounts[is_known] = np.asarray(value_of(known), np.float64).take(indices)
        window = np.ones(rank)
        if combine == "sum":  # among all the symbols, padding apart, of all of an edge's uses
            shares = np.convolve(is_real, window, "valid").take(starts).sum(axis=0)[is_known]
            amounts[is_known] /= np.maximum(np.bincount(indices, shares), 1).take(indices)
        n_grams = len(totals) - rank + 1
        for end in starts:
            totals += np.convolve(np.bincount(end, amounts, n_grams), window)
            touches += np.convolve(np.bincount(end, minlength=n_grams), window)
    strengths = totals if combine == "sum" else totals / np.maximum(touches, 1)
    return strengths[margin : margin + length]


def _occurrences(padded: Any, vocabulary: Vocabulary) -> Iterator[tuple[int, Array, Array]]:
    """Yield each rank, where both n-grams of each neighbouring pair start, and its column or -1."""
    params = vocabulary.params
    alphabet, symbols = encode([padded], params)
    no_edges = np.empty(0, np.int32)
    empty = [RankTable(np.empty((0, rank), np.int64), no_edges, no_edges) for rank in params.ranks]
    for index, rank in enumerate(params.ranks):
        spare = params.padding(params.lmax) - params.padding(rank)
        positions = np.arange(spare, len(symbols) - rank + 1 - spare)
        if len(positions) < 2:
            continue
        grams, gram_ids = number_rows(sliding_window_view(symbols, rank))
        distances = range(0 if params.has_loops else 1, min(params.reach + 1, len(positions)))
        starts = np.hstack([[positions[: -gap or None], positions[gap:]] for gap in distances])
        ends = np.sort(gram_ids[starts], axis=0) if params.symmetric else gram_ids[starts]
        edge_keys, edges = number_keys(ends[0] * len(grams) + ends[1])
        tables = [*empty[:index], RankTable.from_keys(grams, edge_keys), *empty[index + 1 :]]
        yield rank, starts, vocabulary.locate(Vocabulary(params, alphabet, tables)).take(edges)


def _paint(strengths: Array, starts: Array, lengths: Array, total: int, combine: str) -> Array:
    """From a strength per word to one per character; 0 between the words."""
    painted = np.zeros(total)
    each = strengths / np.maximum(lengths, 1) if combine == "sum" else strengths
    painted[concatenated_ranges(starts, lengths)] = np.repeat(each, lengths)
    return painted


def _as_written(strengths: Array, text: str, params: GraphParams, combine: str) -> Array:
    """From the characters of the normalised text to those of the original."""
    if text.isascii():
        return strengths
    clusters = _CLUSTER.findall(text)
    normal_length = {cluster: len(normalize(cluster, params)) for cluster in set(clusters)}
    written = lengths_of(clusters)
    normal = np.fromiter(map(normal_length.__getitem__, clusters), np.int64, len(clusters))
    sums = np.add.reduceat(strengths, offsets_of(normal)[:-1])
    return np.repeat(sums / (written if combine == "sum" else normal), written)
