"""Labels as people type them: lists in a cell, a column each, and several spellings of a class."""

import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np

from ..classification.labels import Targets, read_labels
from ..exceptions import InputError
from ..text.cells import WHOLE_FLOAT, spelling_key
from ..text.label_cells import lists_numbers, parse_label_cell, refuse_scores, split_label_cell
from ..utils.arrays import Array
from ..utils.sparse import canonical, with_columns
from ..utils.tables import cell_text
from ..utils.terminal import note
from .reading.columns import sample_columns
from .reading.table import Row, Table

TypedLabel = str | tuple[str, ...]

_USUAL_SEPARATORS = "|;,"
_NO_SEPARATOR = "none"
_MARKS = dict.fromkeys(["1", "true", "yes", "y", "x"], True)
_MARKS |= dict.fromkeys(["0", "false", "no", "n", ""], False)


def label_reader(
    table: Table, columns: list[int], separator: str | None, multilabel: bool
) -> Callable[[Row], TypedLabel]:
    """A function that gives a row's label, or with ``multilabel`` a tuple of those that it has."""
    names = [table.columns[column] for column in columns]
    is_nested = names[0] in table.nested
    has_numbers = lists_numbers(sample_columns(table)[columns[0]])

    def listed(row: Row) -> Any:
        cell = row[columns[0]]
        if len(columns) > 1:
            return list(compress(names, (_is_marked(row, column, table) for column in columns)))
        if cell[0] in "[{" and is_nested:
            with suppress(ValueError):
                return json.loads(cell)
        if separator == _NO_SEPARATOR:
            return cell
        found = parse_label_cell(cell, has_numbers)
        return split_label_cell(cell, separator) if separator and isinstance(found, str) else found

    def read(row: Row) -> TypedLabel:
        if isinstance(items := listed(row), str):
            return items
        is_flat = isinstance(items, list) and not any(isinstance(x, list | dict) for x in items)
        if not (multilabel and is_flat):
            error = InputError(
                f"The column {names[0]!r} of {table.name} holds {items!s:.60}, where each row "
                "needs one value. Several labels a text must be a flat list, and need a model "
                "that is trained by margin, without noise removal."
            )
            if is_flat:
                error.add_note("To read several labels a text, pass multilabel=True.")
            raise error
        refuse_scores(items)
        spelled = (cell_text(int(each) if isinstance(each, bool) else each) for each in items)
        return tuple(filter(str.strip, spelled))

    return read


def _is_marked(row: Row, column: int, table: Table) -> bool:
    if (mark := _MARKS.get(spelling_key(row[column]))) is None:
        raise InputError(
            f"The column {table.columns[column]!r} of {table.name} holds {row[column]!r:.40}. "
            "With several label columns, each cell must be 1 or 0, yes or no, or true or false."
        )
    return mark


def refuse_joined(labels: Collection[TypedLabel | None], file: str) -> None:
    """A label such as ``a|b`` beside ``a`` and ``b``, or ``0|1|1``, is likely several labels."""
    cells = sorted(label for label in labels if isinstance(label, str))
    for separator in [*_USUAL_SEPARATORS, " "]:
        if not any(separator in cell for cell in cells):
            continue
        split = {x: list(map(spelling_key, split_label_cell(x, separator))) for x in cells}
        # Names have spaces of their own, so only a row of 0 and 1 is told by those.
        alone = {parts[0] for parts in split.values() if len(parts) == 1 and separator != " "}
        for label, parts in split.items():
            are_marks = len(parts) > 2 and set(parts) <= {"0", "1"}
            if are_marks or (len(parts) > 1 and set(parts) <= alone):
                raise InputError(
                    f"{file} has the label {label!r:.60}, whose parts look like labels too. Give "
                    f"`label_separator={separator!r}` to split such cells, or "
                    f"`label_separator={_NO_SEPARATOR!r}` to keep them whole."
                )


def unify_label_sets(labels: Sequence[TypedLabel], known: Iterable[str] = ()) -> list[Any]:
    """:func:`unify_labels` where a text may have several. If all have one, they are strings."""
    if all(isinstance(each, str) for each in labels):
        return unify_labels(labels, known)  # type: ignore[arg-type]
    classes, matrix, multilabel, _ = respell(read_labels(labels), np.ones(len(labels)), known)
    names = classes.astype(object)[matrix.indices]
    if not multilabel:
        return list(names)
    return list(map(tuple, np.split(names, matrix.indptr[1:-1])))


def respell(targets: Targets, counts: Array, known: Iterable[Any] | None) -> Targets:
    """Give each class one spelling. ``counts`` says how often each row of ``targets`` occurs.

    Classes that are ``known`` keep their spelling, and their type. If every text has one label,
    the result is not multilabel.
    """
    spelled = {str(each): each for each in (() if known is None else known)}
    sizes = (counts @ targets.matrix).astype(int).tolist()
    typed = dict(zip(map(str, targets.classes.tolist()), sizes, strict=True))
    names = [spelled.get(name, name) for name in unify_labels(typed, spelled)]
    if any(isinstance(each, Integral) for each in spelled.values()):
        names = [
            int(x) if isinstance(x, str) and x.removeprefix("-").isdecimal() else x for x in names
        ]
    classes, places = np.unique(names, return_inverse=True)
    matrix = canonical(with_columns(targets.matrix, places, len(classes)).copy())
    matrix.data[:] = 1
    return Targets(classes, matrix, bool((np.diff(matrix.indptr) != 1).any()))


def unify_labels(labels: Collection[str], known: Iterable[str] = ()) -> list[str]:
    """Spell each class one way: as in ``known``, or else as it is most often typed.

    ``labels`` may also map distinct labels to their numbers of rows.
    """
    known = list(known)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for label, count in Counter(labels).items():
        spellings[spelling_key(label)][label] = count
    preferred = {spelling_key(label): label for label in known}
    renamed: dict[str, str] = {}
    for key, counts in spellings.items():
        usual = min(counts, key=lambda label: (-counts[label], label)).strip()
        usual = key if len(counts) > 1 and WHOLE_FLOAT.fullmatch(usual) else usual
        usual = preferred.get(key, unicodedata.normalize("NFC", usual))
        names = {label: label if label in known else usual for label in counts}
        if len(counts) > 1 and set(names.values()) == {usual}:
            note(f"Took the labels {sorted(counts)} as one class, {usual!r}.")
        renamed |= names
    return [renamed[label] for label in labels]
