"""The distinct records of the tables: rows that are equal after cleaning count once."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..graphs import GraphSet
from ..params import GraphParams
from ..utils.arrays import Array, number_as_seen, number_rows
from .cleaning import clean, normalize, run_together
from .tables import Columns, Names, count_filled, n_rows


class Cells(NamedTuple):
    """One column: its distinct texts, and the number of each record's."""

    texts: list[str]
    numbers: Array

    @property
    def counts(self) -> Array:
        return np.bincount(self.numbers, minlength=len(self.texts))

    @property
    def is_filled(self) -> Array:
        return np.fromiter(map(bool, self.texts), bool)[self.numbers]

    @property
    def coincidence(self) -> float:
        """The chance that two random records have the same text, and that it is filled."""
        shares = np.bincount(self.numbers[self.is_filled]) / max(len(self.numbers), 1)
        return float(shares @ shares)

    @property
    def entropy(self) -> float:
        """Of the filled cells and one new value, as a few rows cannot show that there is none."""
        counts = np.append(np.bincount(self.numbers[self.is_filled]), 1)
        shares = counts[counts > 0] / counts.sum()
        return float(-shares @ np.log(shares))


@dataclass(frozen=True)
class Records:
    """The distinct records of one or two tables, the left table's first.

    A text here is cleaned: words with one space between them. The records of a table are sorted
    by their texts, so nothing that is computed from them depends on the order of the rows.
    """

    columns: list[Cells]
    spellings: list[str]  # each record as typed, where punctuation still binds a code
    blocks: Array  # equal where the exact columns agree; -1 for a record that can match nothing
    of_row: Array  # each row's record
    fullness: Array  # each row's filled cells, compared or not
    table_sizes: tuple[int, ...]
    params: GraphParams
    n_jobs: int | None

    @classmethod
    def build(
        cls,
        tables: Sequence[Columns],
        compared: list[Names],
        exact: list[Names],
        params: GraphParams,
        n_jobs: int | None,
    ) -> "Records":
        def stacked(names: Names) -> list[str]:
            return [cell for table, name in zip(tables, names, strict=True) for cell in table[name]]

        sizes = tuple(map(n_rows, tables))
        spelled = [_normalize(stacked(names), params) for names in compared]
        columns = list(map(_split_into_words, spelled))
        blocks = _number_blocks([stacked(names) for names in exact], sum(sizes))
        blocks[~np.any([column.is_filled for column in columns], axis=0)] = -1
        # A row that can match nothing is no copy of another such row either.
        own = np.where(blocks < 0, -1 - np.arange(len(blocks)), blocks)
        keys = [np.repeat(np.arange(len(sizes)), sizes), *(c.numbers for c in columns), own]
        typed = list(map(" ".join, zip(*spelled, strict=True)))
        order = np.lexsort([_number_sorted(typed)[1], *keys[::-1]])
        is_first = np.diff(np.stack(keys)[:, order], prepend=-1).any(axis=0)
        firsts, of_row = order[is_first], np.empty(len(order), np.int64)
        of_row[order] = is_first.cumsum() - 1
        return cls(
            [Cells(column.texts, column.numbers[firsts]) for column in columns],
            [typed[row] for row in firsts.tolist()],
            blocks[firsts],
            of_row,
            np.concatenate(list(map(count_filled, tables))),
            sizes,
            params,
            n_jobs,
        )

    def split(self, keys: Array) -> "Records":
        """These records, where rows with different ``keys`` no longer count as copies."""
        distinct, of_row = number_rows(np.column_stack([self.of_row, keys]))
        old = distinct[:, 0]
        return replace(
            self,
            columns=[Cells(column.texts, column.numbers[old]) for column in self.columns],
            spellings=[self.spellings[number] for number in old.tolist()],
            blocks=self.blocks[old],
            of_row=of_row,
        )

    def __len__(self) -> int:
        return len(self.blocks)

    @cached_property
    def n_left(self) -> int:
        """The number of records from the first table."""
        return int(self.of_row[: self.table_sizes[0]].max(initial=-1)) + 1

    @cached_property
    def n_copies(self) -> Array:
        return np.bincount(self.of_row, minlength=len(self))

    @cached_property
    def first_rows(self) -> Array:
        return np.unique(self.of_row, return_index=True)[1]

    @cached_property
    def texts(self) -> list[str]:
        """Each record's cells, joined."""
        cells = (map(column.texts.__getitem__, column.numbers.tolist()) for column in self.columns)
        return [" ".join(filter(None, row)) for row in zip(*cells, strict=True)]

    def as_table_rows(self, rows: Array) -> Array:
        """Pairs of rows as the user gets them: n_pairs x 2, each table counted from 0."""
        return rows.T - [0, sum(self.table_sizes[:-1])]

    def graphs(self, texts: Iterable[str], **overrides: Any) -> GraphSet:
        """The graphs of cleaned texts. Spaces go, as "RS 140" is also typed "RS140"."""
        names = "lmin", "lmax", "dwin", "window", "analyzer", "pad"
        params = {name: getattr(self.params, name) for name in names} | overrides
        if params["analyzer"] == "char":
            texts = list(map(run_together, texts))
        return GraphSet.from_texts(texts, n_jobs=self.n_jobs, **params)


def _normalize(cells: list[str], params: GraphParams) -> list[str]:
    params = replace(params, analyzer="char")
    normal = {text: normalize(text, params) for text in set(cells)}
    return list(map(normal.__getitem__, cells))


def _split_into_words(cells: list[str]) -> Cells:
    typed, numbers = number_as_seen(cells)
    texts, cleaned = _number_sorted(list(map(clean, typed)))
    return Cells(texts, cleaned[numbers])


def _number_sorted(items: list[Any]) -> tuple[list[Any], Array]:
    """The distinct items in order, and each item's index among them."""
    indices = {item: index for index, item in enumerate(sorted(set(items)))}
    return list(indices), np.fromiter(map(indices.__getitem__, items), np.int64)


def _number_blocks(columns: list[list[str]], size: int) -> Array:
    if not columns:
        return np.zeros(size, np.int64)
    keys, blocks = _number_sorted(list(zip(*(map(_exact_key, c) for c in columns), strict=True)))
    return np.where(np.fromiter(map(all, keys), bool)[blocks], blocks, -1)


def _exact_key(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell.casefold()).split())
