"""The sheet of questions that ``ngraph link`` writes, and reads back with the user's verdicts.

A spreadsheet rewrites dates and numbers when it saves. So the rows' cells are there for the eye
only, and a checksum tells whether the numbered rows are still the same.
"""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..exceptions import InputError
from ..io import read_table
from ..io.reading.table import Table
from ..linking.tables import TRUTH_WORDS
from ..utils.tables import name_key
from ..utils.terminal import caution, note
from .link_tables import Input, Pair, Rows, side_by_side, whole_number
from .output import unique_names

_ROWS, _VERDICT, _CHECK = ("left_row", "right_row"), "verdict", "check"
_ANSWERS = {**TRUTH_WORDS, "?": None}
_MAX_NAMED = 5


class Answers(NamedTuple):
    same: list[Pair]
    different: list[Pair]
    unsure: list[Pair]

    def explain(self, pairs: list[Pair]) -> InputError:
        """The error for verdicts that contradict each other."""
        said = [
            f"{_name(pair)} ({word})"
            for pair in dict.fromkeys(pairs)
            for word, given in (("yes", self.same), ("no", self.different))
            if pair in given
        ]
        is_rivalry = not set(pairs) & set(self.different)
        why = ", as a row has only one partner" if is_rivalry else ""
        return InputError(f"These verdicts cannot all be true{why}: {'; '.join(said)}.")


def question_rows(inputs: list[Input], pairs: list[Pair], **more: Iterable[Any]) -> Rows:
    """The header and the rows of the sheet, with ``more`` columns before the verdict."""
    left, right = list(inputs[0].table.rows), list(inputs[-1].table.rows)
    checks = [_checksum(left[i], right[j]) for i, j in pairs]
    more |= {_VERDICT: [""] * len(pairs), _CHECK: checks}
    header, rows = side_by_side([each.shown for each in inputs], pairs, **more)
    numbered = ([i + 1, j + 1, *row] for (i, j), row in zip(pairs, rows, strict=True))
    return unique_names([*_ROWS, *header]), numbered


def read_verdicts(paths: Sequence[str], tables: list[Table]) -> Answers:
    """Read the sheets, and refuse those whose rows are no longer the ``tables``' rows."""
    answers = Answers([], [], [])
    left, right = list(tables[0].rows), list(tables[-1].rows)
    for path in paths:
        changed = []
        for (i, j), answer, check in _read_sheet(path):
            is_there = i < len(left) and j < len(right)
            if not is_there or check not in (None, _checksum(left[i], right[j])):
                changed.append(_name((i, j)))
            pair = (j, i) if len(tables) == 1 and j < i else (i, j)
            answers[(True, False, None).index(answer)].append(pair)
            if len(changed) > _MAX_NAMED:
                changed[-1] = "and more"
                break
        if changed:
            raise InputError(
                f"{path} has verdicts on rows that have changed or moved since they were asked "
                f"about: {'; '.join(changed)}. Give the same input as then, or delete those lines."
            )
    if paths:
        note(f"Read {len(answers.same):,} yes and {len(answers.different):,} no.")
    return answers


def _read_sheet(path: str) -> Iterator[tuple[Pair, bool | None, str | None]]:
    """Each answered line's pair, answer and checksum."""
    sheet = read_table(path, expected=[*_ROWS, _VERDICT, _CHECK], header=True)
    keys = list(map(name_key, sheet.columns))
    wanted = list(map(name_key, (*_ROWS, _VERDICT, _CHECK)))
    if not set(wanted[:-1]) <= set(keys):
        raise InputError(
            f"{sheet.name} needs the columns 'left_row', 'right_row' and 'verdict', as --questions "
            f"writes them; it has {sheet.describe_columns()}."
        )
    if wanted[-1] not in keys:
        caution(f"{sheet.name} has no column 'check', so its row numbers are taken on trust.")
    for row in sheet.rows:
        *numbers, verdict, check = (
            row[keys.index(key)].strip().lower() if key in keys else "" for key in wanted
        )
        if verdict in ("", _VERDICT):  # the header again, where sheets were joined
            continue
        i, j = (whole_number(number) or 0 for number in numbers)
        if min(i, j) < 1:
            raise InputError(
                f"{sheet.name} has the row numbers {numbers!r:.80}. They must be whole "
                "numbers, and count from 1."
            )
        pair, word = (i - 1, j - 1), str(whole_number(verdict)) if verdict[0].isdigit() else verdict
        if word not in _ANSWERS:
            raise InputError(
                f"{sheet.name} has the verdict {verdict!r:.40} for {_name(pair)}. Write yes or no, "
                "y or n, 1 or 0, true or false; or ? if you cannot tell."
            )
        yield pair, _ANSWERS[word], check or None


def _checksum(*rows: list[str]) -> str:
    """A checksum that starts with a letter, so that no spreadsheet takes it for a number."""
    cells = [[text for cell in row if (text := cell.strip().lstrip("'"))] for row in rows]
    return f"c{zlib.crc32(json.dumps(cells).encode()):08x}"


def _name(pair: Pair) -> str:
    return f"rows {pair[0] + 1} and {pair[1] + 1}"
