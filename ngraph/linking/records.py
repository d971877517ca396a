"""Cleaning cells, and collapsing the rows that are then equal."""

import html
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import regex

from ..graphs import GraphSet
from ..params import GraphParams
from ..text.analyzers import WORD, analyze
from ..utils.arrays import Array, number_as_seen
from .tables import Columns, Names, n_rows

# Symbols stay, so that "C++" is not "C#", and so does a decimal mark; other punctuation goes.
_DECIMAL = r"(?<![\d][.,]|\w)\d+[.,]\d{1,2}(?!\d|[.,]\d)"
_TOKEN = regex.compile(rf"{_DECIMAL}(?:{WORD.pattern})?|{WORD.pattern}|[\p{{S}}#]")
_PLACEHOLDERS = {"#n/a", "n.a.", "n/a", "none", "null", "unknown"}
_ENTITY = regex.compile(r"&#?\w{1,30};")


def run_together(text: str) -> str:
    """A cleaned text without its spaces and decimal marks."""
    return text.replace(" ", "").replace(".", "")


class Cells(NamedTuple):
    """One column: its distinct texts, and the number of each record's."""

    texts: list[str]
    numbers: Array

    @property
    def counts(self) -> Array:
        return np.bincount(self.numbers, minlength=len(self.texts))

    @property
    def is_filled(self) -> Array:
        filled: Array = np.fromiter(map(bool, self.texts), bool)[self.numbers]
        return filled


@dataclass(frozen=True)
class Records:
    """The distinct records of one or two tables, the left table's first.

    A text here is cleaned: words with one space between them.
    """

    columns: list[Cells]
    spellings: list[str]  # each record as first typed, where punctuation still binds a code
    blocks: Array  # equal where the exact columns agree; -1 for a record that can match nothing
    of_row: Array  # each row's record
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
        keys = [np.repeat(np.arange(len(sizes)), sizes), own, *(c.numbers for c in columns)]
        _, of_row = number_as_seen(zip(*(key.tolist() for key in keys), strict=True))
        firsts = np.unique(of_row, return_index=True)[1]
        return cls(
            [Cells(column.texts, column.numbers[firsts]) for column in columns],
            [" ".join(cells[row] for cells in spelled) for row in firsts.tolist()],
            blocks[firsts],
            of_row,
            sizes,
            params,
            n_jobs,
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

    def graphs(self, texts: Iterable[str], **overrides: Any) -> GraphSet:
        """The graphs of cleaned texts. Spaces go, as "RS 140" is also typed "RS140"."""
        names = "lmin", "lmax", "dwin", "window", "analyzer", "pad"
        params = {name: getattr(self.params, name) for name in names} | overrides
        if params["analyzer"] == "char":
            texts = list(map(run_together, texts))
        return GraphSet.from_texts(texts, n_jobs=self.n_jobs, **params)


def _normalize(cells: list[str], params: GraphParams) -> list[str]:
    params = replace(params, analyzer="char")

    def normalize(text: str) -> str:
        if "&" in text:
            text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
        # NFKC, as exports mix full-width letters and ligatures with plain ones.
        return text and unicodedata.normalize("NFKC", str(analyze(text, params)))

    normal = {text: normalize(text) for text in set(cells)}
    return list(map(normal.__getitem__, cells))


def _split_into_words(cells: list[str]) -> Cells:
    typed, numbers = number_as_seen(cells)
    filled = ("" if text.strip().lower() in _PLACEHOLDERS else text for text in typed)
    texts, cleaned = number_as_seen(" ".join(_TOKEN.findall(t)).replace(",", ".") for t in filled)
    return Cells(texts, cleaned[numbers])


def _number_blocks(columns: list[list[str]], size: int) -> Array:
    if not columns:
        return np.zeros(size, np.int64)
    keys, blocks = number_as_seen(zip(*(map(_exact_key, cells) for cells in columns), strict=True))
    return np.where(np.fromiter(map(all, keys), bool)[blocks], blocks, -1)


def _exact_key(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell.casefold()).split())
