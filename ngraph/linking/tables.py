"""Any kind of table -> named columns of strings, and the choice of columns to compare."""

import math
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import compress, groupby
from numbers import Real
from typing import Any

import numpy as np

from ..exceptions import InputError
from ..text.documents import as_list
from ..utils.arrays import Array
from ..utils.tables import cell_text, column_values, frame_columns, is_blank, is_frame, name_key
from ..utils.terminal import note
from .cleaning import is_missing

Columns = dict[Hashable, list[str]]
# A column's name in each table.
Names = tuple[Hashable, ...]

ADDED_COLUMNS = "cluster", "score", "keep"  # by ``ngraph link``
TRUTH_WORDS = {
    **dict.fromkeys(("yes", "y", "true", "1"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
}
KEEP_WORDS = TRUTH_WORDS | {"": False}  # blank in a new row

_ROW_ID = re.compile(r"(.*[\W_])?((?i:id|uuid|guid))|.*[a-z]I[dD]|(?i:|#|index|row|unnamed: \d+)")
# A customer with two ids is one customer, but two invoices may agree in all but their numbers.
_EVENT = re.compile(
    r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:bill|booking|charge|che(?:ck|que)|claim|event|inv"
    r"|invoice|order|payment|purchase|receipt|refund|reservation|sale|shipment|ticket|trade|trans"
    r"|transaction|transfer|trip|txn?|visit|voucher)s?(?:id|no)?(?![a-z])"
)


def read_columns(table: Any) -> Columns:
    """Read a data frame, a dict of columns, or a list of dicts, rows or strings."""
    if is_frame(table):
        columns = frame_columns(table)
    elif isinstance(table, Mapping):
        columns = {name: as_list(values) for name, values in table.items()}
    elif getattr(getattr(table, "dtype", None), "names", None):
        columns = {name: as_list(table[name]) for name in table.dtype.names}
    else:
        columns = _from_rows(as_list(table))
    if len({len(values) for values in columns.values()}) > 1:
        lengths = {name: len(values) for name, values in columns.items()}
        raise InputError(f"The columns must be of one length, but have {lengths}.")
    return {name: _as_texts(values) for name, values in columns.items()} or {0: []}


def _from_rows(rows: list[Any]) -> dict[Hashable, list[Any]]:
    if not any(issubclass(kind, Mapping | list | tuple) for kind in set(map(type, rows))):
        return {0: rows}
    records = [_as_record(row, position) for position, row in enumerate(rows)]
    names = dict.fromkeys(name for record in records for name in record) or {0: None}
    return {name: [record.get(name) for record in records] for name in names}


def _as_record(row: Any, position: int) -> Mapping[Any, Any]:
    if isinstance(row, Mapping):
        return row
    if isinstance(row, list | tuple):
        return dict(zip(getattr(row, "_fields", range(len(row))), row, strict=True))
    if _as_text(row):
        raise InputError(
            f"The record at position {position} is {row!r:.40}, while others have columns. "
            "Give every record in the same form."
        )
    return {}


def _as_texts(values: list[Any]) -> list[str]:
    """R writes a gap as NA. Only among other codes of two capitals is that Namibia or the like."""
    texts = list(map(_as_text, values))
    if "NA" not in texts:
        return texts
    others = set(texts) - {"", "NA"}
    if 2 * sum(len(text) == 2 and text.isupper() for text in others) > len(others):
        return texts
    return ["" if text == "NA" else text for text in texts]


def _as_text(cell: Any) -> str:
    if is_blank(cell):
        return ""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes | bytearray):
        raise InputError(f"The value {cell!r:.40} is bytes. Decode it first.")
    if isinstance(cell, list | tuple) or getattr(cell, "ndim", 0) > 0:
        return " ".join(map(_as_text, column_values(cell)))
    return cell_text(cell)


def n_rows(table: Columns) -> int:
    return len(next(iter(table.values())))


def count_filled(table: Columns) -> Array:
    """The number of filled cells in each row."""
    counts, added = np.zeros(n_rows(table), np.int64), added_columns(table)
    for name in table.keys() - added:
        counts += ~np.fromiter(map(is_missing, table[name]), bool)
    return counts


def added_columns(table: Mapping[Any, Sequence[str]]) -> list[Hashable]:
    """The columns that ``ngraph link`` added, if this table is its output; ``keep`` last.

    Where the user has a column of the same name, ours is the later one, and numbered.
    """
    names = list(table)
    stems = [re.sub(r"_\d+$", "", str(name).strip().lower()) for name in names]
    last = {stem: index for index, stem in enumerate(stems)}
    if len(names) <= len(ADDED_COLUMNS) or not last.keys() >= set(ADDED_COLUMNS):
        return []
    added = [names[last[stem]] for stem in ADDED_COLUMNS]
    if not {cell.strip().lower() for cell in table[added[-1]]} <= KEEP_WORDS.keys():
        return []
    before = last["cluster"] - 1
    if before > 0 and stems[before] == "source":
        # Ours names one file and then the other, and perhaps those that were added later.
        files = [name for name, _ in groupby(table[names[before]]) if name]
        if len(files) <= 2 or all("." in name for name in files):
            added.insert(0, names[before])
    return [*added_columns({n: table[n] for n in names if n not in added}), *added]


def _key(name: Hashable) -> str:
    return name_key(name).replace(" ", "")


def _find(table: Columns, name: Any) -> list[Hashable]:
    """The column of this name, or else those that differ from it in case or spacing."""
    return [own for own in table if own == name] or [o for o in table if _key(o) == _key(name)]


def find_columns(tables: Sequence[Columns], wanted: Any, option: str) -> list[Names]:
    """Resolve a name, or a list of names and (left name, right name) pairs."""
    if wanted is None:
        return []
    if isinstance(wanted, Mapping):
        raise InputError(
            f"`{option}` must be a list of names or of (left, right) pairs, not a dict."
        )
    found: list[Names] = []
    for item in [wanted] if isinstance(wanted, str) or not isinstance(wanted, Iterable) else wanted:
        names = item if isinstance(item, list | tuple) else (item, item)
        if len(names) != 2:
            raise InputError(f"`{option}` holds {item!r}; expected a name or a (left, right) pair.")
        found.append(tuple(_require(t, n, option) for t, n in zip(tables, names, strict=False)))
    if len({names[0] for names in found}) < len(found):
        raise InputError(f"`{option}` names a column twice: {wanted!r}.")
    return found


def _require(table: Columns, name: Any, option: str) -> Hashable:
    matches = _find(table, name)
    if len(matches) != 1 and n_rows(table):
        raise InputError(f"`{option}` names {name!r}, but the table has the columns {list(table)}.")
    if not matches:  # a table without rows, such as [], has whatever columns are asked for
        table[name] = []
    return _find(table, name)[0]


def default_columns(
    tables: Sequence[Columns], exact: list[Names], previous: Array
) -> tuple[list[Names], list[Hashable]]:
    """The columns to compare, and the names of those left out as row ids.

    These are the columns that all tables have, except those that must match exactly.
    """
    added = list(map(added_columns, tables))
    if any(added):
        note(f"Ignoring {listed(added[0] or added[-1])}, which an earlier run added.")
    own = [[n for n in table if n not in ours] for table, ours in zip(tables, added, strict=True)]
    if all(len(names) == 1 for names in own):
        return [tuple(names[0] for names in own)], []
    shared: list[Names] = []
    for name in next((n for n, table in zip(own, tables, strict=True) if n_rows(table)), own[0]):
        if all(len(_find(table, name)) == 1 or not n_rows(table) for table in tables):
            shared.append(tuple(_require(table, name, "columns") for table in tables))
    taken = {names[0] for names in exact}
    ids = [names for names in shared if all(map(_is_row_id, tables, names))]
    if (previous >= 0).any():
        earlier_ids = _earlier_row_ids(tables[0], previous)
        ids = [names for names in shared if names in ids or names[0] in earlier_ids]
    chosen = [names for names in shared if names not in ids and names[0] not in taken] or exact
    if not any(map(n_rows, tables)):
        return shared, []
    if not chosen:
        names = " and ".join(str(list(table)) for table in tables)
        raise InputError(
            f"There is no shared column to compare among {names}. "
            "Give `columns`, pairing those whose names differ."
        )
    return chosen, [names[0] for names in ids if names[0] not in taken]


def _earlier_row_ids(table: Columns, previous: Array) -> list[Hashable]:
    """The row ids of a table that grows by batches, each of which may be numbered afresh.

    From the third batch on, an id repeats among the earlier rows too. That it was left out
    then shows in an earlier cluster whose rows differ in it.
    """
    earlier, new = (
        {name: list(compress(cells, is_own)) for name, cells in table.items()}
        for is_own in ((previous >= 0).tolist(), (previous < 0).tolist())
    )
    clusters = previous[previous >= 0].tolist()

    def was_left_out(name: Hashable) -> bool:
        return len(set(zip(clusters, earlier[name], strict=True))) > len(set(clusters))

    return [
        name
        for name in table
        if _is_row_id(earlier, name) or (new[name] and _is_row_id(new, name) and was_left_out(name))
    ]


def listed(names: Iterable[Hashable]) -> str:
    return ", ".join(map(repr, names))


def _is_row_id(table: Columns, name: Hashable) -> bool:
    """Named like an id and never repeated, or counting the rows; never an event's number."""
    values = table[name]
    if _EVENT.search(str(name)):
        return False
    if _ROW_ID.fullmatch(str(name).strip()):
        return len(set(values)) == len(values) or _key(name) == "id"
    distinct = set(values)
    counts_from = (
        all(str(number) in distinct for number in range(start, start + len(values)))
        for start in (0, 1)
    )
    if len(values) == 1 or not any(counts_from):
        return False
    # Where the rest is mostly copies, the number is the content: branch 1, branch 2 and so on.
    rest = zip(*(table[other] for other in table if other != name), strict=True)
    return 3 * len(set(rest)) >= len(values)


def column_weights(table: Columns, columns: list[Names], weights: Any) -> list[float] | None:
    """A weight for each compared column; 1 for those that the user's dict leaves out."""
    if weights is None:
        return None
    if not isinstance(weights, Mapping):
        raise InputError(f"`weights` must be a dict from column names to numbers, got {weights!r}.")
    chosen = {names[0]: 1.0 for names in columns}
    for name, weight in weights.items():
        own = _require(table, name, "weights")
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise InputError(f"The weight of {name!r} must be 0 or more, got {weight!r}.")
        if own in chosen:
            chosen[own] = float(weight)
        elif weight:  # a 0 leaves out a column, which a row id already is
            raise InputError(f"`weights` names {name!r}, but only {list(chosen)} are compared.")
    if not any(chosen.values()):
        raise InputError("At least one of `weights` must be above 0.")
    return list(chosen.values())
