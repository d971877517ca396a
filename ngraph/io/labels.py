"""Labels as people type them: lists in a cell, and several spellings of one class."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from ..exceptions import InputError
from ..utils.tables import parse_nested
from ..utils.terminal import note
from .reading.table import Table

_LIST_OF_NAMES = re.compile(r"""\[\s*["'\]]""")  # in a CSV file, [0, 5] may be one class
_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]*)\.0")  # a column with a blank is saved as floats


def labels_in(cell: str, table: Table, column: int, multilabel: bool) -> str | tuple[str, ...]:
    """A cell's label, or with ``multilabel`` those that it lists."""
    is_nested = table.columns[column] in table.nested
    if cell[0] not in "[{" or not (is_nested or _LIST_OF_NAMES.match(cell)):
        return cell
    items = parse_nested(cell)
    if is_nested and isinstance(items, str):  # such as a list of numbers
        with suppress(ValueError):
            items = json.loads(cell)
    if isinstance(items, str):
        return cell
    is_flat = isinstance(items, list) and not any(isinstance(each, list | dict) for each in items)
    if not (multilabel and is_flat):
        raise InputError(
            f"The column {table.columns[column]!r} of {table.name} holds {cell:.60}, where each "
            "row needs one value. Several labels a text must be a flat list, and need a model "
            "that is trained by margin, without noise removal."
        )
    return tuple(str(each) for each in items if each is not None and str(each).strip())


def unify_label_sets(
    labels: Sequence[str | tuple[str, ...]], known: Iterable[str] = ()
) -> list[Any]:
    """:func:`unify_labels` where a text may have several. If all have one, they are strings."""
    sets = [(each,) if isinstance(each, str) else each for each in labels]
    names = iter(unify_labels(list(chain.from_iterable(sets)), known))
    if all(len(each) == 1 for each in sets):
        return list(names)
    return [tuple(sorted(set(islice(names, len(each))))) for each in sets]


def _label_key(label: str) -> str:
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(key)) else key


def unify_labels(labels: Collection[str], known: Iterable[str] = ()) -> list[str]:
    """Spell each class one way: as in ``known``, or else as it is most often typed.

    ``labels`` may also map distinct labels to their numbers of rows.
    """
    known = list(known)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for label, count in Counter(labels).items():
        spellings[_label_key(label)][label] = count
    preferred = {_label_key(label): label for label in known}
    renamed: dict[str, str] = {}
    for key, counts in spellings.items():
        usual = min(counts, key=lambda label: (-counts[label], label)).strip()
        usual = key if len(counts) > 1 and _WHOLE_NUMBER.fullmatch(usual) else usual
        usual = preferred.get(key, unicodedata.normalize("NFC", usual))
        names = {label: label if label in known else usual for label in counts}
        if len(counts) > 1 and set(names.values()) == {usual}:
            note(f"Took the labels {sorted(counts)} as one class, {usual!r}.")
        renamed |= names
    return [renamed[label] for label in labels]
