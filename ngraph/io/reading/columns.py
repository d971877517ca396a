"""Telling which column holds the texts and which the labels."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice
from statistics import fmean

from ...exceptions import InputError
from ...utils.tables import find_role, name_key, usual_names
from ...utils.terminal import note
from .table import Row, Table

SAMPLE_ROWS = 1000

KNOWN_NAMES = {*usual_names("text", "label"), "id", "split"}
VAGUE = set(usual_names("text")) - {"text", "texts"}  # words that also head other things
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+")


def is_categorical(values: Sequence[str]) -> bool:
    """Whether a column looks like labels: a few short values, most of which recur."""
    counts = Counter(key for value in values if (key := value.strip().casefold()))
    return 2 <= len(counts) <= 0.6 * counts.total() and max(map(len, counts)) <= 60


def is_number(cell: str) -> bool:
    return cell.strip().lstrip("+-").replace(".", "", 1).isdecimal()


def peek(table: Table) -> list[Row]:
    """The first rows, which remain to be read."""
    rows = iter(table.rows)
    sample = list(islice(rows, SAMPLE_ROWS))
    if not isinstance(table.rows, list):
        table.rows = chain(sample, rows)
    return sample


def choose_columns(
    table: Table, text_column: str | int | None, label_column: str | int | None, labelled: bool
) -> tuple[int, int | None]:
    """The indices of the text and, if ``labelled``, the label. Says which it chose unasked."""
    sample = peek(table)
    values = [[row[index] for row in sample] for index in range(len(table.columns))]
    text = None if text_column is None else table.find(text_column)
    label = None if label_column is None else table.find(label_column)
    if labelled and len(table.columns) < 2:
        raise InputError(
            f"{table.name} has one column, so no labels. It needs a text and a label column; "
            "if it has them, give the `separator`."
        )

    def others(*taken: int | None) -> list[int]:
        free = [index for index in range(len(values)) if index not in taken]
        return [
            p for p in free if table.columns[p].strip() and name_key(table.columns[p]) != "split"
        ]

    if text is None:
        # An "email" may be an address, and a "document" or a "sequence" a number.
        keys = [p for p, name in enumerate(table.columns) if _are_keys(name, values[p])]
        text = _by_name(table, "text", [label, *keys])
    if label is None and labelled:
        label = _by_name(table, "label", [text])
    if text is None:
        text = _longest(values, others(label))
    if text is None:
        raise _unclear(table, "text")
    if label is None and labelled:
        candidates = [p for p in others(text) if name_key(table.columns[p]) != "id"]
        if len(candidates) > 1:
            candidates = [index for index in candidates if is_categorical(values[index])]
        if len(candidates) != 1 or _count_the_rows(values[candidates[0]]):
            raise _unclear(table, "label")
        label = candidates[0]
    if text == label:
        raise InputError("`text_column` and `label_column` name the same column.")
    if len(table.columns) > 1 and (text_column is None or (labelled and label_column is None)):
        chosen = f"texts from column {table.columns[text]!r}"
        if labelled and label is not None:
            chosen += f", labels from column {table.columns[label]!r}"
        note(f"{table.name}: {chosen}.")
    if table.columns[text + 1 : text + 2] == [""] and label != text + 1 and any(values[text + 1]):
        note(
            f"{table.name}: left out what stands in the nameless column after the texts. If "
            "texts spill into it, put them in double quotes."
        )
    return text, label if labelled else None


def _are_keys(name: str, column: list[str]) -> bool:
    cells = [cell.strip() for cell in column if cell.strip()] if name_key(name) in VAGUE else []
    return bool(cells) and all(is_number(cell) or _ADDRESS.fullmatch(cell) for cell in cells)


def _count_the_rows(column: list[str]) -> bool:
    """Values that never recur are row numbers or names rather than labels."""
    return len(set(column)) == len(column) > 2


def _by_name(table: Table, role: str, taken: list[int | None]) -> int | None:
    if len(matches := find_role(table.columns, role, taken)) > 1:
        raise _unclear(table, role)
    return next(iter(matches), None)


def _longest(values: list[list[str]], candidates: list[int]) -> int | None:
    """The only column left, or the one whose cells are far longer than any other's."""
    if len(candidates) < 2:
        return next(iter(candidates), None)
    lengths = {index: fmean(map(len, values[index] or [""])) for index in candidates}
    *_, second, first = sorted(candidates, key=lengths.__getitem__)
    return first if lengths[first] > 2 * lengths[second] else None


def _unclear(table: Table, role: str) -> InputError:
    return InputError(
        f"Cannot tell which column of {table.name} holds the {role}s. Give `{role}_column`, one "
        f"of: {table.describe_columns()}."
    )
