"""What every input becomes, whatever its format: named columns and rows of strings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, TypedDict, get_args

from ...exceptions import InputError
from ...utils.tables import name_key

Format = Literal[
    "csv", "tsv", "xlsx", "jsonl", "json", "parquet", "lines", "fasttext", "fasta",
    "html", "eml", "mbox", "maildir", "folder",
]  # fmt: skip
FORMATS = get_args(Format)

Row = list[str]
SAMPLE_ROWS = 1000


class TableOptions(TypedDict, total=False):
    """The user's overrides as keyword arguments: ``**options: Unpack[TableOptions]``."""

    format: Format | None
    encoding: str | None
    header: bool | None
    separator: str | None
    sheet: str | None


@dataclass(frozen=True)
class ReadOptions:
    """The user's overrides; :func:`~ngraph.io.open_table` describes each."""

    format: str | None = None
    encoding: str | None = None
    header: bool | None = None
    separator: str | None = None
    sheet: str | None = None
    expected: tuple[str, ...] = ()
    needs_columns: bool = False
    likely: tuple[str, ...] = ()


@dataclass
class Table:
    """Named columns and rows of strings, each as typed; a missing value is ``""``.

    Attributes
    ----------
    name : str
        The file's name, for messages.
    columns : list of str
        Without a header, ``"1"``, ``"2"`` and so on.
    rows : iterable of list of str
        One cell per column. A list from ``read_table``, read once from ``open_table``.
    nested : set of str
        The columns in which lists or objects occur. Those cells hold JSON.
    is_tabular : bool
        Whether the columns are the file's own. If not, its format gives them, as ``text`` to lines.
    sample_rows : int
        How many rows may be read ahead to tell what the columns hold.
    """

    name: str
    columns: list[str]
    rows: Iterable[Row]
    nested: set[str] = field(default_factory=set)
    is_tabular: bool = False
    sample_rows: int = SAMPLE_ROWS

    def find(self, column: str | int) -> int:
        """The index of a column.

        Parameters
        ----------
        column : str or int
            Its name, in any case, or its number from 1.

        Returns
        -------
        int
            Counted from 0.
        """
        wanted = str(column)
        matches = [i for i, name in enumerate(self.columns) if name == wanted] or [
            i for i, name in enumerate(self.columns) if name_key(name) == name_key(wanted)
        ]
        if len(matches) > 1:
            raise InputError(
                f"{self.name} has {len(matches)} columns named {wanted!r}; give one by its number: "
                f"{self.describe_columns()}."
            )
        if matches:
            return matches[0]
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.columns):
            return int(wanted) - 1
        raise InputError(f"{self.name} has no column {wanted!r}; it has {self.describe_columns()}.")

    def column(self, column: str | int) -> list[str]:
        """The cells of a column.

        Parameters
        ----------
        column : str or int
            Its name, in any case, or its number from 1.

        Returns
        -------
        list of str
        """
        index = self.find(column)
        return [row[index] for row in self.rows]

    def check_not_nested(self, index: int) -> None:
        """Refuse the column at ``index``, counted from 0, if it holds lists or objects."""
        if self.columns[index] in self.nested:
            raise InputError(
                f"The column {self.columns[index]!r} of {self.name} holds lists or objects, "
                "where each row needs one value."
            )

    def describe_columns(self) -> str:
        """The columns' numbers and names as one string, for a message."""
        return ", ".join(f"{number} {name!r:.42}" for number, name in enumerate(self.columns, 1))
