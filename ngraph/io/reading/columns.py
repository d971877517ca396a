"""Telling which column holds the texts and which the labels."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

from ...exceptions import InputError
from ...utils.tables import NO_LABELS, find_role, key_columns, name_key, usual_names
from ...utils.terminal import caution, note
from .table import Table

SAMPLE_ROWS = 1000

KNOWN_NAMES = {*usual_names("text", "label"), "id", "split"}


def is_categorical(values: Sequence[str]) -> bool:
    """Whether a column looks like labels: a few short values, most of which recur."""
    counts = Counter(key for value in values if (key := value.strip().casefold()))
    return 2 <= len(counts) <= 0.6 * counts.total() and max(map(len, counts)) <= 60


def is_number(cell: str) -> bool:
    return cell.strip().lstrip("+-").replace(".", "", 1).isdecimal()


def choose_columns(
    table: Table, text_column: str | int | None, label_column: str | int | None, labelled: bool
) -> tuple[int, int | None]:
    """The indices of the text and, if ``labelled``, the label. Says which it chose unasked."""
    rows = iter(table.rows)
    sample = list(islice(rows, SAMPLE_ROWS))
    if not isinstance(table.rows, list):
        table.rows = chain(sample, rows)  # they remain to be read
    values = [[row[index] for row in sample] for index in range(len(table.columns))]
    text = None if text_column is None else table.find(text_column)
    label = None if label_column is None else table.find(label_column)
    if labelled and len(table.columns) < 2:
        raise InputError(
            f"{table.name} has one column, so no labels. It needs a text and a label column; "
            "if it has them, give the `separator`."
        )
    keys = {index: key for index, name in enumerate(table.columns) if (key := name_key(name))}
    if text is None:
        text = _by_name(table, "text", [label, *key_columns(table.columns, values)])
    if label is None and labelled:
        label = _by_name(table, "label", [text])
    if text is None:
        text = _longest(table, {p: values[p] for p in keys if p != label and keys[p] != "split"})
    if label is None and labelled:
        found = [p for p in keys if p != text and keys[p] not in NO_LABELS]
        found = [p for p in found if len(found) == 1 or is_categorical(values[p])]
        # Values that never recur are row numbers or names rather than labels.
        if len(found) != 1 or len(set(values[found[0]])) == len(sample) > 2:
            raise _unclear(table, "label")
        label = found[0]
    if text == label:
        raise InputError("`text_column` and `label_column` name the same column.")
    if len(table.columns) > 1 and (text_column is None or (labelled and label_column is None)):
        chosen = f"texts from column {table.columns[text]!r}"
        if labelled and label is not None:
            chosen += f", labels from column {table.columns[label]!r}"
        note(f"{table.name}: {chosen}.")
    if table.columns[text + 1 : text + 2] == [""] and label != text + 1 and any(values[text + 1]):
        caution(
            f"{table.name}: left out what stands in the nameless column after the texts. If "
            "texts spill into it, put them in double quotes."
        )
    return text, label if labelled else None


def _by_name(table: Table, role: str, taken: list[int | None]) -> int | None:
    if len(matches := find_role(table.columns, role, taken)) > 1:
        raise _unclear(table, role)
    return next(iter(matches), None)


def _longest(table: Table, columns: dict[int, list[str]]) -> int:
    """The only column left, or the one whose cells are far longer than any other's."""
    lengths = Counter({index: sum(map(len, column)) for index, column in columns.items()})
    best = lengths.most_common(2)
    if not best or (len(best) == 2 and best[0][1] <= 2 * best[1][1]):
        raise _unclear(table, "text")
    return best[0][0]


def _unclear(table: Table, role: str) -> InputError:
    return InputError(
        f"Cannot tell which column of {table.name} holds the {role}s. Give `{role}_column`, one "
        f"of: {table.describe_columns()}."
    )
