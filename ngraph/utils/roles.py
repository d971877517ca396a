"""Finding columns by their names, in a file or a data frame. Each application names its own."""

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from ..exceptions import InputError
from .tables import cell_text, frame_columns, name_key

_NUMBERING = re.compile(r" ?\d+$| [a-z]$")
_NUMBER_OR_ADDRESS = re.compile(r"[+-]?\d*\.?\d+|[^\s@]+@[^\s@]+")


class Role:
    """What a column is for, and the names that it usually has.

    Parameters
    ----------
    *groups : str
        Equally good names, joined by ``|``. An earlier group wins over a later one.
    vague : str
        A last group, whose names do not count above numbers or e-mail addresses.
    never : str
        Columns with these names do not get the role just because no other column is left.
    numbered : bool
        Several columns may share the role, as ``ref1``, ``ref2`` or ``reference B``.
    """

    def __init__(self, *groups: str, vague: str = "", never: str = "", numbered: bool = False):
        self.groups = [group.split("|") for group in (*groups, vague) if group]
        self.names = [name for group in self.groups for name in group]
        self.vague, self.never = ({*names.split("|")} - {""} for names in (vague, never))
        self.numbered = numbered

    def __eq__(self, other: object) -> bool:  # a role may have been sent to another process
        return isinstance(other, Role) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(tuple(self.names))

    def __str__(self) -> str:
        return self.names[0]

    def find(
        self,
        columns: Sequence[Hashable],
        taken: Iterable[int | None] = (),
        cells: Sequence[Sequence[Any]] = (),
    ) -> list[int]:
        """The indices of the best-named columns that are not ``taken``. ``cells`` are by column."""
        keys = dict(enumerate(map(name_key, columns)))
        vague = (index for index in range(len(cells)) if keys[index] in self.vague)
        taken = {*taken, *(index for index in vague if _are_identifiers(cells[index]))}
        if self.numbered:
            keys = {index: _NUMBERING.sub("", key) for index, key in keys.items()}
        for names in self.groups:
            if found := [i for i, key in keys.items() if key in names and i not in taken]:
                return found
        return []


def _are_identifiers(column: Sequence[Any]) -> bool:
    cells = [cell for value in column[:1000] if (cell := cell_text(value).strip())]
    return bool(cells) and all(map(_NUMBER_OR_ADDRESS.fullmatch, cells))


def are_unnamed(columns: Iterable[Hashable]) -> bool:
    """Whether the columns have only the numbers that a library gives them."""
    return all(re.fullmatch(r"(column_|f)?\d+", str(name)) for name in columns)


def find_two(
    columns: Sequence[Hashable],
    roles: tuple[Role, Role],
    table: str,
    cells: Sequence[Sequence[Any]] = (),
) -> tuple[int, int]:
    """The columns of two roles. Of two columns, one name tells both; only unnamed go by order."""
    first, second = roles
    firsts = first.find(columns, cells=cells)
    seconds = second.find(columns, firsts)
    if len(firsts) == len(seconds) == 1:
        return firsts[0], seconds[0]
    is_pair = len(columns) == 2 and second.never.isdisjoint(map(name_key, columns))
    if is_pair and (len(firsts + seconds) == 1 or are_unnamed(columns)):
        return (1, 0) if firsts == [1] or seconds == [0] else (0, 1)
    raise InputError(
        f"Cannot tell the {first} from the {second} among the columns {list(columns)} of "
        f"{table}. It needs two columns named '{first}' and '{second}'."
    )


def frame_pairs(frame: Any, roles: tuple[Role, Role]) -> list[tuple[Any, Any]]:
    """A data frame's rows, as the cells of the columns that have these two roles."""
    columns = frame_columns(frame)
    cells = list(columns.values())
    first, second = find_two(list(columns), roles, "the data frame", cells)
    return list(zip(cells[first], cells[second], strict=True))
