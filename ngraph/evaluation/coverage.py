"""Which parts of its references a summary covers."""

from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np

from ..explaining.highlight import Highlighted, highlight
from ..extraction.corpus import build_matrix
from ..params import GraphParams
from .metrics import SummaryMetrics
from .rows import SummaryRows


@dataclass(frozen=True, eq=False, repr=False)
class Coverage:
    """A summary and its references, highlighted where they meet. Shows itself in Jupyter.

    A character's strength is the share of the edges on it that the other side holds.

    Attributes
    ----------
    summary : Highlighted
        By the edges that any reference holds.
    references : tuple of Highlighted
        Each by the edges that the summary holds.
    """

    summary: Highlighted
    references: tuple[Highlighted, ...]

    @classmethod
    def of(cls, row: SummaryRows, params: GraphParams) -> Self:
        summary = row.texts[row.summaries[0]]
        references = [row.texts[index] for index in row.references.members]
        scores = SummaryMetrics(row, params).by_pair
        recalls, precisions = scores["recall"], scores["precision"]

        def mark(text: str, others: list[str], title: str) -> Highlighted:
            shared = build_matrix(others, params, np.float32, None)[1]
            return highlight(text, shared, np.ones_like, combine="mean", scale=1, title=title)

        marked = [
            mark(text, [summary], f"Reference {n} (recall {recall:.2f}, precision {precision:.2f})")
            for n, text, recall, precision in zip(count(1), references, recalls, precisions)
        ]
        return cls(mark(summary, references, "Summary"), tuple(marked))

    def to_plain(self, threshold: float = 0.15) -> str:
        """The texts, with what is covered in ``[brackets]``.

        Parameters
        ----------
        threshold : float, default=0.15
            The least strength that counts as covered.

        Returns
        -------
        str
        """
        return "\n\n".join(part.to_plain(threshold) for part in (self.summary, *self.references))

    def to_ansi(self) -> str:
        """The texts in colour, for a terminal.

        Returns
        -------
        str
        """
        return "\n\n".join(part.to_ansi() for part in (self.summary, *self.references))

    def to_html(self) -> str:
        """The texts in colour, as an HTML fragment.

        Returns
        -------
        str
        """
        return "<br>".join(part.to_html() for part in (self.summary, *self.references))

    _repr_html_ = to_html

    def __repr__(self) -> str:
        return self.to_plain()
