"""The tables of ``ngraph link``: its inputs, what an earlier run added to them, and its output."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..exceptions import InputError
from ..io.reading.table import Table
from ..linking.earlier import MAX_ID, NEW, keep_ids
from ..linking.pairs import components, spanning_pairs
from ..linking.result import Linkage
from ..linking.tables import ADDED_COLUMNS, KEEP_WORDS, added_columns, listed
from ..utils.arrays import Array, ranks_in_groups
from ..utils.tables import name_key
from ..utils.terminal import caution, note
from .output import spreadsheet_safe, unique_names

Rows = tuple[list[str], Iterator[list[Any]]]  # with their header
Pair = tuple[int, int]  # rows, counted from 0

_WHOLE = re.compile(r"(-?\d{1,3}(?:[,.'\s]\d{3}){1,5}|-?\d{1,18})(?:[.,]00?)?")


def by_column(table: Table) -> dict[str, list[str]]:
    """The cells to compare."""
    names = enumerate(unique_names(table.columns))
    return {name: [_as_typed(row[index]) for row in table.rows] for index, name in names}


def _as_typed(cell: str) -> str:
    """Without the apostrophe that an earlier output put before a cell such as @ann."""
    return cell[1:] if cell.startswith("'") and spreadsheet_safe(cell[1:]) == cell else cell


class Clusters(NamedTuple):
    """The three columns that ``link`` adds."""

    ids: Array  # NEW for a row that was never linked
    scores: Array
    keep: Array


class Input(NamedTuple):
    """A table, without the columns that an earlier run added to it."""

    table: Table
    sources: dict[str, list[str]]  # the earlier ``source``, which is shown but not compared
    earlier: Clusters

    @classmethod
    def of(cls, table: Table) -> "Input":
        cells, rows = by_column(table), list(table.rows)
        added = list(map(str, added_columns(cells)))
        if not added:
            if set(ADDED_COLUMNS) < set(map(name_key, cells)):
                caution(
                    f"{table.name} is not read as an earlier output, because its column 'keep' "
                    "holds other words than true and false."
                )
            size = len(rows)
            return cls(table, {}, Clusters(*map(np.full, [size] * 3, (NEW, np.nan, False))))
        note(f"Ignoring {listed(added)} in the comparison, which an earlier run added.")
        own = [index for index, name in enumerate(cells) if name not in added]
        columns = [_as_typed(table.columns[index]) for index in own]
        bare = replace(table, columns=columns, rows=[[row[index] for index in own] for row in rows])
        sources = {name: cells[name] for name in added if name_key(name).startswith("source")}
        return cls(bare, sources, _read_clusters(table.name, *(cells[name] for name in added[-3:])))

    @property
    def shown(self) -> Table:
        extra = zip(self.table.rows, *self.sources.values(), strict=True)
        rows = [[*row, *sources] for row, *sources in extra] if self.sources else self.table.rows
        return replace(self.table, columns=[*self.table.columns, *self.sources], rows=rows)

    def followed_by(self, new: "Input") -> "Input":
        """One input of the rows of both. Only this one's clusters count as earlier."""
        header, rows = _stacked([self.table, new.table])
        if len(header) == len(self.table.columns) + len(new.table.columns):
            raise InputError(
                f"{new.table.name} has none of the columns of {self.table.name}. Pair them, as in "
                "--column NEW_NAME=EARLIER_NAME."
            )
        added = [new.table.name] * len(new.earlier.ids)
        sources = {name: cells + added for name, cells in self.sources.items()}
        both = zip(self.earlier, new.earlier._replace(ids=np.full(len(added), NEW)), strict=True)
        table = Table(self.table.name, header, list(rows))
        return Input(table, sources, Clusters(*map(np.concatenate, both)))


def _read_clusters(name: str, ids: list[str], scores: list[str], keep: list[str]) -> Clusters:
    numbers = [whole_number(id) if id.strip() else NEW for id in ids]
    for row, number in enumerate(numbers):
        if number is None or not NEW <= number <= MAX_ID:
            raise InputError(
                f"Row {row + 1} of {name} has the cluster {ids[row]!r:.40}. An id is a whole "
                "number from 0; leave it empty for a new row."
            )
    found = Clusters(
        np.array(numbers, np.int64),
        np.array(list(map(_score, scores)), float),
        np.array([KEEP_WORDS[cell.strip().lower()] for cell in keep], bool),
    )
    twice = spanning_pairs(np.where(found.keep, found.ids, NEW))
    if twice.size:
        first, second = twice[:, 0].tolist()
        raise InputError(
            f"Rows {first + 1} and {second + 1} of {name} are both kept for cluster {ids[first]}. "
            "Empty the cluster of a row that is to be linked anew. Join two outputs with --into."
        )
    return found


def whole_number(cell: str) -> int | None:
    """The number in a cell, also as a spreadsheet or a data frame writes it: 1,200 or 7.0."""
    match = _WHOLE.fullmatch(cell.strip())
    return int(re.sub(r"[^\d-]", "", match[1])) if match else None


def _score(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan


def carry_over(
    result: Linkage, earlier: list[Clusters], different: list[Pair], keeps_rows: bool
) -> Clusters:
    """The result, in which no duplicate from an ``earlier`` run comes back but by a verdict.

    The first table that has ids keeps them, and with ``keeps_rows`` its kept rows too.
    """
    ids, scores, was_kept = map(np.concatenate, zip(*earlier, strict=True))
    tables = np.repeat(np.arange(len(earlier)), [len(own.ids) for own in earlier])
    ties = spanning_pairs(np.where(ids == NEW, NEW, ids * len(earlier) + tables))
    links = spanning_pairs(result.labels)
    clusters = components(len(ids), np.hstack([links, ties]))
    ends = clusters[np.array(different, np.int64).reshape(-1, 2).T]
    is_denied = np.isin(clusters[ties[0]], ends[0, ends[0] == ends[1]])
    clusters = components(len(ids), np.hstack([links, ties[:, ~is_denied]]))

    is_first = tables == tables[ids != NEW].min(initial=len(earlier))
    merits = 4 * (was_kept & is_first & keeps_rows) + 2 * (was_kept | (ids == NEW)) + result.keep
    scores = np.where(np.isnan(scores), result.row_scores, scores)
    scores[np.bincount(clusters)[clusters] == 1] = np.nan
    ids = keep_ids(clusters, np.where(is_first, ids, NEW))
    return Clusters(ids, scores, ranks_in_groups(clusters, merits) == 0)


def with_clusters(tables: list[Table], clusters: Clusters) -> Rows:
    """All rows as they were, and the columns that ``link`` adds."""
    header, rows = _stacked(tables)
    added = [clusters.ids.tolist(), clusters.scores.round(4).tolist(), clusters.keep.tolist()]
    names = list(ADDED_COLUMNS)
    if len(tables) > 1:
        names.insert(0, "source")
        added.insert(0, [table.name for table in tables for _ in table.rows])
    # The user's own names stay; ours are numbered if they clash.
    ours = unique_names([*header, *names])[len(header) :]
    return [*header, *ours], ([*row, *own] for row, *own in zip(rows, *added, strict=True))


def _stacked(tables: list[Table]) -> Rows:
    """The rows of all tables, with the columns of one name together."""
    header: list[str] = []
    indices: list[list[int]] = [[] for _ in tables]
    for table, own in zip(tables, indices, strict=True):
        for name in table.columns:
            same = (p for p, known in enumerate(header) if name_key(known) == name_key(name))
            own.append(next((index for index in same if index not in own), len(header)))
            if own[-1] == len(header):
                header.append(name)

    def rows() -> Iterator[list[Any]]:
        for table, own in zip(tables, indices, strict=True):
            for row in table.rows:
                cells = dict(zip(own, row, strict=True))
                yield [cells.get(index, "") for index in range(len(header))]

    return header, rows()


def side_by_side(
    tables: list[Table], pairs: Sequence[Sequence[int]], **more: Iterable[Any]
) -> Rows:
    """The two rows of each pair, and ``more`` columns."""
    left, right = tables[0], tables[-1]
    header = [f"left_{name}" for name in left.columns] + [f"right_{name}" for name in right.columns]
    left_rows, right_rows = list(left.rows), list(right.rows)
    rows = zip(pairs, *more.values(), strict=True)
    return [*header, *more], ([*left_rows[i], *right_rows[j], *own] for (i, j), *own in rows)
