"""Telling which column holds the texts and which the labels, by names or else by cells."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, islice

from ...exceptions import InputError
from ...text.columns import LABEL, TEXT
from ...utils.roles import Role
from ...utils.tables import name_key
from ...utils.terminal import caution, note
from .table import Table

KNOWN_NAMES = {*TEXT.names, *LABEL.names, "id", "split"}


def is_categorical(values: Sequence[str]) -> bool:
    """Whether a column looks like labels: a few short values, most of which recur."""
    counts = Counter(key for value in values if (key := value.strip().casefold()))
    return 2 <= len(counts) <= 0.6 * counts.total() and max(map(len, counts)) <= 60


def is_number(cell: str) -> bool:
    return cell.strip().lstrip("+-").replace(".", "", 1).isdecimal()


def sample_columns(table: Table) -> list[list[str]]:
    """The first cells of each column. Their rows remain to be read."""
    rows = iter(table.rows)
    sample = list(islice(rows, table.sample_rows))
    if not isinstance(table.rows, list):
        table.rows = chain(sample, rows)
    return [[row[index] for row in sample] for index in range(len(table.columns))]


def guess_text_and_label(
    table: Table, text: int | None, label: int | None, labelled: bool, taken: Collection[int] = ()
) -> tuple[int, int | None]:
    """Fill in the index of the text and, if ``labelled``, of the label, and say what was chosen.

    The columns that are ``taken`` have another role.
    """
    guesses_text, guesses_label = text is None, labelled and label is None
    values = sample_columns(table)
    if labelled and len(table.columns) < 2:
        raise InputError(
            f"{table.name} has one column, so no labels. It needs a text and a label column; "
            "if it has them, give the `separator`."
        )
    named = enumerate(map(name_key, table.columns))
    keys = {index: key for index, key in named if key and index not in taken}
    if text is None:
        text = _by_name(table, TEXT, [label, *taken], values)
    if label is None and labelled:
        label = _by_name(table, LABEL, [text, *taken], values)
    if text is None:
        text = _longest(table, {p: values[p] for p in keys if p != label and keys[p] != "split"})
    if label is None and labelled:
        found = [p for p in keys if p != text and keys[p] not in LABEL.never]
        found = [p for p in found if len(found) == 1 or is_categorical(values[p])]
        # Values that never recur are row numbers or names rather than labels.
        if len(found) != 1 or len(set(values[found[0]])) == len(values[0]) > 2:
            raise _unclear(table, LABEL)
        label = found[0]
    chosen = [f"texts from column {table.columns[text]!r}"] if guesses_text else []
    if guesses_label and label is not None:
        chosen.append(f"labels from column {table.columns[label]!r}")
    if len(table.columns) > 1 and chosen:
        note(f"{table.name}: {', '.join(chosen)}.")
    if table.columns[text + 1 : text + 2] == [""] and label != text + 1 and any(values[text + 1]):
        caution(
            f"{table.name}: left out what stands in the nameless column after the texts. If "
            "texts spill into it, put them in double quotes."
        )
    return text, label


def _by_name(
    table: Table, role: Role, taken: list[int | None], values: list[list[str]]
) -> int | None:
    if len(matches := role.find(table.columns, taken, values)) > 1:
        raise _unclear(table, role)
    return next(iter(matches), None)


def _longest(table: Table, columns: dict[int, list[str]]) -> int:
    """The only column left, or the one whose cells are far longer than any other's."""
    lengths = Counter({index: sum(map(len, column)) for index, column in columns.items()})
    best = lengths.most_common(2)
    if not best or (len(best) == 2 and best[0][1] <= 2 * best[1][1]):
        raise _unclear(table, TEXT)
    return best[0][0]


def _unclear(table: Table, role: Role) -> InputError:
    error = InputError(
        f"Cannot tell which column of {table.name} holds the {role}s. Give `{role}_column`, one "
        f"of: {table.describe_columns()}."
    )
    if role is LABEL:  # Python shows an error's notes, and the command line does not
        error.add_note("If the file has no labels, pass labelled=False.")
    return error
