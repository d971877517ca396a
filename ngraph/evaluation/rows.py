"""Summaries with their references and sources: checked, and with each distinct text held once."""

import re
from collections.abc import Callable, Iterable
from itertools import chain, count
from typing import Any, Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..correlation import summary_level
from ..exceptions import InputError
from ..overlap.grouped import Pairing
from ..text.documents import as_list, check_documents
from ..utils.arrays import Array, lengths_of, number_as_seen, offsets_of
from ..utils.parallel import iter_parallel
from ..utils.progress import progress
from ..utils.roles import are_unnamed
from ..utils.tables import cell_items, frame_columns, is_frame
from .columns import REFERENCES, SOURCE, SUMMARY

BATCH_CHARACTERS = 100_000


class SummaryRows:
    """Rows to be scored: each a summary, a tuple of references and perhaps a source.

    ``summaries``, ``references`` and ``sources`` hold indices into the distinct ``texts``.
    """

    def __init__(self, rows: list[tuple[Any, ...]]):
        self.rows = rows
        lists, groups = number_as_seen(row[1] for row in rows)
        sources = [source for row in rows for source in row[2:]]
        self.texts, indices = number_as_seen(chain((row[0] for row in rows), *lists, sources))
        sizes = lengths_of(lists)
        self.summaries, members, rest = np.split(indices, np.cumsum([len(rows), sizes.sum()]))
        self.references = Pairing(self.summaries, groups, members, sizes)
        self.sources = rest if sources else None

    @classmethod
    def from_rows(cls, X: Any, *, with_sources: bool = False) -> Self:
        """Read (summary, references) or (summary, references, source) rows, or such a frame."""
        rows = frame_rows(X) if is_frame(X) else as_list(X)
        for position, row in enumerate(rows):
            if not isinstance(row, tuple | list | np.ndarray) or len(row) not in (2, 3):
                raise InputError(
                    f"Row {position} is {row!r:.60}. Each row must be (summary, references) or "
                    "(summary, references, source)."
                )
        sources = [row[2] if len(row) == 3 else None for row in rows]
        has_sources = with_sources and any(source is not None for source in sources)
        summaries, references = ([row[column] for row in rows] for column in (0, 1))
        return cls.from_columns(summaries, references, sources if has_sources else None)

    @classmethod
    def from_columns(cls, summaries: Any, references: Any, sources: Any = None) -> Self:
        """Read a list of summaries, one of their references, and perhaps one of their sources."""
        summaries = _check_texts(summaries, "the summaries")
        if is_frame(references):
            references = _reference_cells(list(frame_columns(references).values()))
        references = as_list(references)
        if len(references) != len(summaries):
            raise InputError(
                f"Got {len(summaries)} summaries but {len(references)} lists of references. "
                "`references[i]` must hold the references of summary i."
            )
        columns = [summaries, list(map(_reference_list, references, count()))]
        if sources is not None:
            columns.append(_check_texts(sources, "the sources"))
        return cls(list(zip(*columns, strict=True)))

    def __len__(self) -> int:
        return len(self.rows)

    def documents(self) -> Array:
        """A number for each row, equal where the references are, in whatever order."""
        return number_as_seen(tuple(sorted(row[1])) for row in self.rows)[1]

    def map_batches(
        self, work: Callable[["SummaryRows"], dict[str, Array]], n_jobs: int | None, verbose: bool
    ) -> dict[str, Array]:
        """Apply ``work``, which gives named columns, to batches that have no text in common."""
        batches, parts = self._batches(), []
        selected = (SummaryRows([self.rows[row] for row in rows.tolist()]) for rows in batches)
        with progress("Scoring summaries", len(self), verbose) as advance:
            for part, rows in zip(iter_parallel(work, selected, n_jobs), batches, strict=True):
                parts.append(part)
                advance(len(rows))
        order = np.argsort(np.concatenate(batches))
        return {name: np.concatenate([part[name] for part in parts])[order] for name in parts[0]}

    def _batches(self) -> list[Array]:
        pairing, n_texts = self.references, len(self.texts)
        # A graph that links each list of references to every text that is scored with it.
        lists = n_texts + np.arange(len(pairing.group_sizes))
        links = [
            [pairing.members, np.repeat(lists, pairing.group_sizes)],
            [pairing.rows, lists[pairing.groups]],
            [pairing.rows, pairing.rows if self.sources is None else self.sources],
        ]
        ends, n_nodes = np.hstack(links), n_texts + len(lists)
        graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(n_nodes, n_nodes))
        components = connected_components(graph, directed=False)[1][:n_texts]
        characters = np.bincount(components, lengths_of(self.texts))
        batch_of = (offsets_of(characters.astype(np.int64)) // BATCH_CHARACTERS)[components]
        order = np.argsort(batches := batch_of[pairing.rows], kind="stable")
        return np.split(order, np.flatnonzero(np.diff(batches[order])) + 1)


def ranking_score(scores: Array, y: Any, rows: SummaryRows) -> float:
    """The summary-level Kendall correlation with y; 0 if the scores tell no summaries apart."""
    human, documents = check_human_scores(y, len(rows)), rows.documents()
    if np.isnan(value := summary_level(scores, human, documents)):
        if np.isnan(summary_level(human, human, documents)):
            raise InputError(
                "No document has two summaries with different human scores, so there is no "
                "ranking to compare. Split by document, as GroupKFold does."
            )
        return 0.0
    return value


def check_human_scores(y: Any, n_rows: int) -> Array:
    """Return one finite score for each row, or say what is wrong with ``y``."""
    try:
        scores = np.asarray(y, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The human scores must be numbers: {error}.") from None
    if scores.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(f"Expected a human score for each of {n_rows} rows, got {scores.shape}.")
    if not (is_finite := np.isfinite(scores)).all():
        raise InputError(f"Row {is_finite.argmin()} has no human score. Leave such rows out.")
    return scores.reshape(-1)


def frame_rows(frame: Any) -> list[Any]:
    """A data frame as rows of (summary, references) and perhaps the source."""
    columns = frame_columns(frame)
    names, cells = list(columns), list(columns.values())
    summary, references, source = (role.find(names) for role in (SUMMARY, REFERENCES, SOURCE))
    if are_unnamed(names) and len(names) in (2, 3):
        summary, references, source = [0], [1], [2][: len(names) - 2]
    elif len(summary) != 1 or not references:
        raise InputError(
            f"Cannot tell the summaries from the references among the columns {names}. "
            "Name them summary and references, or reference_1, reference_2 and so on."
        )
    lists = _reference_cells([cells[index] for index in references])
    return list(zip(cells[summary[0]], lists, *(cells[i] for i in source[:1]), strict=True))


def _reference_cells(columns: list[list[Any]]) -> list[list[Any]]:
    """Each row's references. Dask and CSV files turn a list into its printed form."""
    rows = zip(*columns, strict=True)
    return [[text for cell in row for text in cell_items(cell)] for row in rows]


def _check_texts(texts: Any, what: str) -> list[str]:
    try:
        return check_documents(texts)
    except InputError as error:
        complaint = re.sub(r"For lists of tokens, use .*", "Join it.", str(error))
        raise InputError(f"In {what}: {complaint}") from None


def _reference_list(references: Any, position: int) -> tuple[str, ...]:
    if isinstance(references, str):
        return (references,)
    if not isinstance(references, list | tuple) or set(map(type, references)) != {str}:
        is_collection = isinstance(references, Iterable) and not isinstance(references, bytes)
        what = f"the references of summary {position}"
        references = _check_texts(references if is_collection else [references], what)
    if not references:
        raise InputError(f"Summary {position} has no reference. Give it one, or leave it out.")
    # As in files and frames, a blank is a missing reference, and must not pull the mean down.
    return tuple(filter(str.strip, references)) or tuple(references)
