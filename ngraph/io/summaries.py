"""Summaries with their references: out of a table, or out of line-aligned text files."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

from ..evaluation.columns import DOCUMENT, HUMAN, REFERENCES, SOURCE, SUMMARY, SYSTEM
from ..exceptions import InputError
from ..utils.arrays import number_as_seen
from ..utils.roles import Role
from ..utils.tables import is_blank, name_key, parse_nested
from ..utils.terminal import caution, note
from .labels import unify_labels
from .reading.reader import read_table
from .reading.table import Table, TableOptions
from .roles import Columns, open_columns

_NO_SCORE = {"na", "n/a", "#n/a", "nan", "null", "none", "-"}  # among numbers, in any case


@dataclass(frozen=True)
class Summaries:
    """Summaries to evaluate, with one entry for each in every list.

    Attributes
    ----------
    summaries : list of str
    references : list of list of str
    systems, documents : list of str
        Who wrote each summary, and the id of what it summarises.
    sources : list of str or None
        The texts that were summarised.
    human : dict of str to list of float
        The human scores of each aspect; NaN where one is missing.
    """

    summaries: list[str]
    references: list[list[str]]
    systems: list[str]
    documents: list[str]
    sources: list[str] | None = None
    human: dict[str, list[float]] = field(default_factory=dict)


def read_summaries(
    path: str | Path,
    *,
    summary: str | None = None,
    references: Sequence[str] = (),
    system: str | None = None,
    document: str | None = None,
    source: str | None = None,
    human: Sequence[str] = (),
    **options: Unpack[TableOptions],
) -> Summaries:
    """Read a table with a row per summary. Columns that are not given are found by their names.

    Parameters
    ----------
    path : str or Path
    summary, system, source : str, optional
        The columns of the summary, of who wrote it, and of the text that was summarised.
    references : sequence of str
        Columns whose cells hold one reference or a list.
    document : str, optional
        The column of document ids. Without one, rows with equal references are one document.
    human : sequence of str
        Columns whose cells hold a score, or an object of scores, in which ``"human.relevance"``
        picks one.
    **options
        ``format``, ``encoding``, ``header``, ``separator`` and ``sheet``, as in :func:`open_table`.

    Returns
    -------
    Summaries
    """
    roles: dict[Role, Columns] = {SUMMARY: summary, REFERENCES: references, SYSTEM: system}
    expected = [*human, *(name for role in roles for name in role.names)]
    roles |= {DOCUMENT: document, SOURCE: source, HUMAN: None}
    with open_columns(path, roles, expected=expected, needs_columns=True, **options) as opened:
        table, found = opened
        rows = table.rows = list(table.rows)
    if not rows:
        raise InputError(f"{table.name} has no rows.")

    def cells(role: Role) -> list[str]:
        if not found[role]:
            return []
        # Asking by name refuses a name that two columns have.
        return table.column(str(roles[role] or table.columns[found[role][0]]))

    if not (found[SUMMARY] and found[REFERENCES]):
        role = REFERENCES if found[SUMMARY] else SUMMARY
        error = InputError(
            f"Cannot tell which column of {table.name} holds the {role}. Give `{role}`, one of: "
            f"{table.describe_columns()}. For plain text files, give `reference_paths`."
        )
        error.add_note("That is an argument of ngraph.io.summaries.read_aligned_summaries.")
        raise error
    summaries, in_summary, in_references = cells(SUMMARY), found[SUMMARY][0], found[REFERENCES]
    if in_summary in in_references or table.columns[in_summary] in table.nested:
        raise InputError(f"The summary column of {table.name} must hold one text a row, its own.")
    if summary is None or not references:
        chosen = [repr(table.columns[index]) for index in (in_summary, *in_references)]
        note(f"{table.name}: summaries from {chosen[0]}, references from {', '.join(chosen[1:])}.")

    origins = [f"{table.name}, row {number}" for number in range(1, len(rows) + 1)]
    lists = [
        _references([text for p in in_references for text in _texts_in(row[p], origin)], origin)
        for row, origin in zip(rows, origins, strict=True)
    ]
    reference_sets, set_numbers = number_as_seen(tuple(sorted(each)) for each in lists)
    by_references = [str(number + 1) for number in set_numbers]
    ratings: dict[str, list[float]] = {}
    for column in human or [table.columns[index] for index in found[HUMAN][:1]]:
        ratings |= _human_scores(table, column, origins)
    systems = unify_labels(_names(cells(SYSTEM), "system", origins))
    documents = _names(cells(DOCUMENT), "document", origins) or by_references
    if (n_documents := len(set(documents))) > (n_sets := len(reference_sets)):
        note(f"{table.name}: {n_documents} documents share {n_sets} sets of references.")
    _note_uneven(table.name, systems, documents)
    if not systems and n_documents < len(rows):
        caution(
            f"{table.name}: some documents have several summaries, and all count as one system's. "
            "If a column names the systems, give it as `system`."
        )
    if n_blank := sum(not text.strip() for text in summaries):
        note(f"{table.name}: {n_blank} of {len(rows)} summaries are blank.")
    return Summaries(
        summaries,
        lists,
        systems or [_stem(path)] * len(rows),
        documents,
        cells(SOURCE) or None,
        ratings,
    )


def read_aligned_summaries(
    system_paths: Sequence[str],
    reference_paths: Sequence[str],
    *,
    source_path: str | None = None,
    n_per_line: int = 1,
    encoding: str | None = None,
) -> Summaries:
    """Read a file per system and per reference, in which line i belongs to document i.

    A blank reference is a missing one. With ``n_per_line``, tabs part the references on a line.
    """
    paths = [*system_paths, *reference_paths, *([source_path] if source_path else [])]
    lines = {
        path: read_table(path, format="lines", encoding=encoding).column(1)
        for path in dict.fromkeys(paths)
    }
    count = len(lines[reference_paths[0]])
    for path in paths:
        if len(lines[path]) != count or not count:
            raise InputError(
                f"{path} has {len(lines[path])} lines and {reference_paths[0]} has {count}. "
                "Each file needs one line for each document."
            )
    lists = []
    for number, texts in enumerate(zip(*map(lines.__getitem__, reference_paths), strict=True), 1):
        origin = f"{reference_paths[0]}, line {number}"
        parts = [p for text in texts for p in (text.split("\t") if n_per_line > 1 else [text])]
        if len(parts) != n_per_line * len(texts):
            raise InputError(f"{origin}: {len(parts)} references, not {n_per_line} a file.")
        lists.append(_references(parts, origin))
    system_paths = list(dict.fromkeys(system_paths))
    stems = list(map(_stem, system_paths))
    names = stems if len(set(stems)) == len(stems) else system_paths
    return Summaries(
        [line for path in system_paths for line in lines[path]],
        lists * len(names),
        [name for name in names for _ in range(count)],
        list(map(str, range(1, count + 1))) * len(names),
        lines[source_path] * len(names) if source_path else None,
    )


def _note_uneven(name: str, systems: list[str], documents: list[str]) -> None:
    """Means over different documents do not compare, as some documents are easier."""
    pairs = set(zip(systems, documents, strict=False))
    counts, total = Counter(system for system, _ in pairs), len(set(documents))
    if partial := sorted(system for system, count in counts.items() if count < total):
        caution(
            f"{name}: {len(partial)} system(s) lack some documents, so the means do not compare; "
            f"{partial[0]!r} has {counts[partial[0]]} of {total}. A paired test is still fair, as "
            "it takes the documents that both systems have."
        )
    if n_repeats := len(systems) - len(pairs):
        note(f"{name}: {n_repeats} row(s) repeat a system and a document; each of them counts.")


def _stem(path: str | Path) -> str:
    return "stdin" if str(path) == "-" else Path(Path(path).name.removesuffix(".gz")).stem


def _names(cells: list[str], role: str, origins: list[str]) -> list[str]:
    names = [unicodedata.normalize("NFC", cell.strip()) for cell in cells]
    if "" in names:
        raise InputError(f"{origins[names.index('')]}: the {role} is blank. Fill it in.")
    return names


def _texts_in(cell: str, origin: str) -> list[str]:
    value = parse_nested(cell)
    texts = [text for text in (value if isinstance(value, list) else [value]) if text is not None]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{origin}: {cell!r:.60} is neither a reference nor a list of them.")
    return texts


def _references(texts: list[str], origin: str) -> list[str]:
    if not (filled := [text for text in texts if text.strip()]):
        raise InputError(f"{origin}: there is no reference. Give one, or leave the document out.")
    return filled


def _human_scores(table: Table, column: str, origins: list[str]) -> dict[str, list[float]]:
    """The column's scores under its name, or those of each key of its objects."""
    outer, _, key = column.rpartition(".")
    if not outer or name_key(column) in map(name_key, table.columns):
        outer, key = column, ""
    values = list(map(parse_nested, table.column(outer)))
    objects = [value if isinstance(value, dict) else {} for value in values]
    names = list(dict.fromkeys(name for each in objects for name in each))
    if key and key not in names:
        raise InputError(f"The column {outer!r} of {table.name} has no key {key!r}, only {names}.")
    if not names:
        return {table.columns[table.find(outer)].strip(): _numbers(values, origins)}
    wanted = [key] if key else names
    return {str(name): _numbers([each.get(name) for each in objects], origins) for name in wanted}


def _numbers(values: list[Any], origins: list[str]) -> list[float]:
    cells = [str(value).strip().replace("\u2212", "-") for value in values]
    # Commas are decimal ones, unless each might just as well part thousands.
    if not all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in cells if "," in cell):
        cells = [cell.replace(",", ".") for cell in cells]
    numbers = []
    for cell, origin in zip(cells, origins, strict=True):
        is_gap = is_blank(cell) or cell.casefold() in _NO_SCORE
        try:
            numbers.append(math.nan if is_gap else float(cell))
        except ValueError:
            numbers.append(math.inf)
        if math.isinf(numbers[-1]):
            raise InputError(f"{origin}: the human score {cell!r:.40} is not a number such as 3.5.")
    return numbers
