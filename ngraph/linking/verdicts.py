"""The user's verdicts: pairs of rows that are the same thing, or different things."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order

from ..exceptions import InputError
from ..utils.arrays import Array
from ..utils.tables import frame_columns, is_frame
from .cells import distinct_pairs
from .pairs import components

RowPairs = Iterable[Iterable[int]] | None


class Contradiction(InputError):
    """Verdicts that cannot all be true. The command line names them in its own way."""

    def __init__(self, message: str, pairs: Iterable[tuple[int, int]] = ()):
        super().__init__(message)
        self.pairs = list(pairs)


class Verdicts(NamedTuple):
    """Distinct pairs, the lower first. The right table's rows follow the left one's."""

    same: Array
    different: Array

    @classmethod
    def read(
        cls, same: RowPairs, different: RowPairs, sizes: tuple[int, ...], one_to_one: bool
    ) -> "Verdicts":
        """Check the user's lists against the tables' ``sizes``, and against each other."""
        verdicts = cls(_read_pairs("same", same, sizes), _read_pairs("different", different, sizes))
        if len(sizes) == 2:
            _check_partners(verdicts.same, sizes[0], one_to_one)
        _check_consistent(verdicts, sizes)
        return verdicts

    @property
    def pairs(self) -> Array:
        return np.hstack(self)

    def between(self, groups: Array) -> "Verdicts":
        """The same verdicts on the rows' groups, without those that stay within a group."""
        ends = (np.sort(groups[own], axis=0) for own in self)
        return Verdicts(*(distinct_pairs(own[:, own[0] != own[1]])[0] for own in ends))

    def implied_differences(self, size: int) -> Array:
        """All pairs that are different, also because each is the same as one of such a pair."""
        groups = components(size, self.same)
        members = coo_array((np.ones(size), (np.arange(size), groups)), shape=(size, size)).tocsr()
        ends = tuple(groups[self.different])
        apart = coo_array((np.ones(self.different.shape[1]), ends), shape=(size, size))
        return np.sort(np.array((members @ apart @ members.T).nonzero(), np.int64), axis=0)


def _read_pairs(name: str, given: Any, sizes: tuple[int, ...]) -> Array:
    if is_frame(given):
        given = zip(*frame_columns(given).values(), strict=True)
    try:
        pairs = np.array([] if given is None else list(given))
    except (TypeError, ValueError):
        pairs = np.array([None])
    if not len(pairs):
        return np.empty((2, 0), np.int64)
    if pairs.shape[1:] != (2,) or pairs.dtype.kind not in "iu":
        raise InputError(f"`{name}` must be a list of pairs of row numbers, such as [(0, 3)].")
    is_outside = ((pairs < 0) | (pairs >= [sizes[0], sizes[-1]])).any(axis=1)
    if is_outside.any():
        raise InputError(
            f"`{name}` holds {tuple(pairs[is_outside][0].tolist())}, but there are "
            f"{' and '.join(f'{size:,}' for size in sizes)} rows, numbered from 0."
        )
    rows = pairs.astype(np.int64) + np.array([0, sum(sizes[:-1])])
    return distinct_pairs(np.sort(rows.T, axis=0))[0]


def _check_partners(same: Array, n_left: int, one_to_one: bool) -> None:
    for rows in same[: 1 + one_to_one]:
        is_shared = np.bincount(rows)[rows] > 1
        if is_shared.any():
            pairs = _as_given(same[:, rows == rows[is_shared][0]], n_left)
            allowed = "A row" if one_to_one else "A left row"
            raise Contradiction(
                f"{allowed} can have only one partner, but `same` holds {_listed(pairs)}.", pairs
            )


def _check_consistent(verdicts: Verdicts, sizes: tuple[int, ...]) -> None:
    same, different = verdicts
    size, offset = sum(sizes), sum(sizes[:-1])
    is_joined = np.equal(*components(size, same)[different])
    if not is_joined.any():
        return
    start, end = different[:, is_joined][:, 0]
    denied = _as_given(np.array([[start], [end]]), offset)
    if start == end:
        raise Contradiction(f"`different` holds {denied[0]}, but that is one row.", denied)
    links = coo_array((np.ones(same.shape[1]), tuple(same)), shape=(size, size))
    before = breadth_first_order(links.tocsr(), start, directed=False)[1]
    path = [end]
    while path[-1] != start:
        path.append(before[path[-1]])
    chain = _as_given(np.sort([path[:0:-1], path[-2::-1]], axis=0), offset)
    raise Contradiction(
        f"The verdicts contradict each other: `different` holds {denied[0]}, but `same` joins "
        f"these rows by {_listed(chain)}.",
        denied + chain,
    )


def _as_given(pairs: Array, offset: int) -> list[tuple[int, int]]:
    return [(first, second - offset) for first, second in pairs.T.tolist()]


def _listed(pairs: list[tuple[int, int]]) -> str:
    return ", ".join(map(str, pairs))
