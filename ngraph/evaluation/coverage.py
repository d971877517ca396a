"""Which parts of its references a summary covers."""

from dataclasses import dataclass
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
        references = [row.texts[place] for place in row.references.members]
        scores = SummaryMetrics(row, params).by_pair

        def mark(text: str, others: list[str], title: str) -> Highlighted:
            held = build_matrix(others, params, np.float32, None)[1]
            return highlight(text, held, np.ones_like, combine="mean", scale=1, title=title)

        titles = [
            f"Reference {place + 1} (recall {recall:.2f}, precision {precision:.2f})"
            for place, (recall, precision) in enumerate(
                zip(scores["recall"], scores["precision"], strict=True)
            )
        ]
        marked = (mark(text, [summary], t) for text, t in zip(references, titles, strict=True))
        return cls(mark(summary, references, "Summary"), tuple(marked))

    def to_plain(self, threshold: float = 0.15) -> str:
        """The texts, with what is covered in ``[brackets]``."""
        return "\n\n".join(part.to_plain(threshold) for part in (self.summary, *self.references))

    def to_ansi(self) -> str:
        """The texts in colour, for a terminal."""
        return "\n\n".join(part.to_ansi() for part in (self.summary, *self.references))

    def to_html(self) -> str:
        return "<br>".join(part.to_html() for part in (self.summary, *self.references))

    def _repr_html_(self) -> str:
        return self.to_html()

    def __repr__(self) -> str:
        return self.to_plain()
