"""Summaries with their references and sources: checked, and with each distinct text held once."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..correlation import summary_level
from ..exceptions import InputError
from ..overlap.grouped import Pairing
from ..text.documents import as_list, check_documents
from ..utils.arrays import Array, concatenated_ranges, number_as_seen, number_keys, offsets_of
from ..utils.parallel import iter_parallel
from ..utils.progress import progress
from ..utils.roles import are_unnamed
from ..utils.tables import cell_items, frame_columns, is_frame
from .columns import REFERENCES, SOURCE, SUMMARY

BATCH_CHARACTERS = 100_000


@dataclass(frozen=True, eq=False)
class SummaryRows:
    """Rows to be scored, as indices into a list of distinct texts."""

    texts: list[str]
    references: Pairing  # its rows are the summaries, and a group is a list of references
    sources: Array | None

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
        lists, groups = number_as_seen(map(_reference_list, references, range(len(references))))
        source_texts = [] if sources is None else _check_texts(sources, "the sources")
        texts, indices = number_as_seen(chain(summaries, *lists, source_texts))
        sizes = np.fromiter(map(len, lists), np.int64, len(lists))
        rows, members, source_indices = np.split(indices, np.cumsum([len(groups), sum(sizes)]))
        pairing = Pairing(rows, groups, members, sizes)
        return cls(texts, pairing, None if sources is None else source_indices)

    def __len__(self) -> int:
        return len(self.summaries)

    @property
    def summaries(self) -> Array:
        return self.references.rows

    def documents(self) -> Array:
        """A number for each row, equal where the references are, in whatever order."""
        lists = np.split(self.references.members, self.references.group_sizes.cumsum())[:-1]
        by_group = number_as_seen(np.sort(each).tobytes() for each in lists)[1]
        return by_group.take(self.references.groups)

    def map_batches(
        self, work: Callable[["SummaryRows"], Array], n_jobs: int | None, verbose: bool
    ) -> Array:
        """Apply ``work``, which gives a line per row, to batches that have no text in common."""
        batches, parts = self._batches(), []
        with progress("Scoring summaries", len(self), verbose) as advance:
            for part in iter_parallel(lambda rows: work(self._select(rows)), batches, n_jobs):
                parts.append(part)
                advance(len(part))
        return np.concatenate(parts)[np.argsort(np.concatenate(batches))]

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
        characters = np.bincount(components, np.fromiter(map(len, self.texts), np.int64, n_texts))
        batch_of = (offsets_of(characters.astype(np.int64)) // BATCH_CHARACTERS)[components]
        order = np.argsort(batches := batch_of[pairing.rows], kind="stable")
        return np.split(order, np.flatnonzero(np.diff(batches[order])) + 1)

    def _select(self, rows: Array) -> "SummaryRows":
        whole = self.references
        kept, groups = number_keys(whole.groups[rows])
        sizes = whole.group_sizes[kept]
        members = whole.members[concatenated_ranges(whole.member_starts[kept], sizes)]
        sources = rows[:0] if self.sources is None else self.sources[rows]
        used, indices = number_keys(np.concatenate([whole.rows[rows], members, sources]))
        summaries, members, sources = np.split(indices, [len(rows), len(rows) + len(members)])
        return SummaryRows(
            [self.texts[index] for index in used.tolist()],
            Pairing(summaries, groups, members, sizes),
            None if self.sources is None else sources,
        )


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
