"""From tables and settings to a linkage: the steps in their order."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from ..exceptions import InputError
from ..params import GraphParams, Preprocessor, Window
from ..utils.arrays import Array
from ..utils.checks import FRACTION, NONE, VERBOSE, Constraints, check_params, integer, one_of
from ..utils.progress import progress
from ..utils.terminal import note
from .candidates import find_candidates
from .cells import distinct_pairs
from .decision import Decision
from .earlier import NEW, read_previous, settle_copies
from .one_table import deduplicate_table
from .published import link_as_published
from .records import Records
from .result import Linkage
from .tables import column_weights, default_columns, find_columns, listed, n_rows, read_columns
from .two_tables import link_tables
from .verdicts import RowPairs, Verdicts

MAX_CANDIDATES = 1000
THRESHOLD = 0.5

Table = Iterable[object] | ArrayLike  # a frame, a dict of columns, or rows
ColumnNames = Hashable | Iterable[Hashable | Sequence[Hashable]]


class Linker:
    """All of :class:`~ngraph.RecordLinker` that needs no scikit-learn, which is slow to import."""

    _constraints: ClassVar[Constraints] = {
        "threshold": FRACTION | NONE,
        "relation": one_of("one-to-one", "many-to-one"),
        "method": one_of("columns", "published"),
        "n_candidates": integer(1, MAX_CANDIDATES),
        "analyzer": one_of("char", "word"),
        "verbose": VERBOSE,
    }

    def __init__(
        self,
        columns: ColumnNames = None,
        *,
        weights: Mapping[Any, float] | None = None,
        exact: ColumnNames = None,
        threshold: float | None = None,
        relation: Literal["one-to-one", "many-to-one"] = "one-to-one",
        method: Literal["columns", "published"] = "columns",
        n_candidates: int = 10,
        lmin: int = 2,
        lmax: int | None = None,
        dwin: int = 2,
        window: Window = "symmetric",
        analyzer: Literal["char", "word"] = "char",
        lowercase: bool = True,
        strip_accents: bool = True,
        preprocessor: Preprocessor = None,
        pad: bool = True,
        n_jobs: int | None = None,
        verbose: bool = False,
    ):
        self.columns = columns
        self.weights = weights
        self.exact = exact
        self.threshold = threshold
        self.relation = relation
        self.method = method
        self.n_candidates = n_candidates
        self.lmin = lmin
        self.lmax = lmax
        self.dwin = dwin
        self.window = window
        self.analyzer = analyzer
        self.lowercase = lowercase
        self.strip_accents = strip_accents
        self.preprocessor = preprocessor
        self.pad = pad
        self.n_jobs = n_jobs
        self.verbose = verbose

    def link(
        self, left: Table, right: Table, *, same: RowPairs = None, different: RowPairs = None
    ) -> Linkage:
        """Link the rows of ``left`` to their partners in ``right``, where they have one.

        Parameters
        ----------
        left, right : table
        same, different : list of (int, int), optional
            Verdicts on pairs of a left and a right row, each counted from 0, such as those in
            ``Linkage.questions``. They hold in the result, and the other scores learn from them.

        Returns
        -------
        Linkage
        """
        return self._run([left, right], same, different)

    def deduplicate(
        self,
        records: Table,
        *,
        same: RowPairs = None,
        different: RowPairs = None,
        previous: ArrayLike | None = None,
    ) -> Linkage:
        """Cluster the rows of one table that describe the same thing.

        Parameters
        ----------
        records : table
        same, different : list of (int, int), optional
            Verdicts on pairs of rows, counted from 0, such as those in ``Linkage.questions``.
            They hold in the result, and the other scores learn from them.
        previous : array-like of shape (n_rows,), optional
            Each row's label from an earlier run, and -1 or a blank for a new row. The earlier
            clusters keep their rows and ids; only a verdict can split or join them.

        Returns
        -------
        Linkage
        """
        return self._run([records], same, different, previous)

    def candidates(self, left: Table, right: Table | None = None) -> Array:
        """The pairs of rows that would be compared at all.

        Exact copies are represented by the first of them.

        Parameters
        ----------
        left : table
        right : table, optional
            Without it, the pairs are within ``left``.

        Returns
        -------
        ndarray of shape (n_pairs, 2)
        """
        records = self._read([left] if right is None else [left, right])[0]
        rows = np.sort(records.first_rows[find_candidates(records, self.n_candidates)], axis=0)
        return records.as_table_rows(rows[:, np.lexsort(rows[::-1])])

    def _run(
        self, tables: list[Table], same: RowPairs, different: RowPairs, previous: Any = None
    ) -> Linkage:
        with progress("Reading, pairing, comparing", 3, self.verbose) as advance:
            records, names, weights, row_ids, previous = self._read(tables, previous)
            one_to_one = self.relation == "one-to-one"
            verdicts = Verdicts.read(same, different, records.table_sizes, one_to_one)
            if self.method == "published" and (verdicts.pairs.size or (previous != NEW).any()):
                raise InputError("The published method takes no verdicts and no earlier clusters.")
            earlier = None
            if len(tables) == 1:
                records, earlier = settle_copies(records, previous, verdicts)
            advance()
            pairs = find_candidates(records, self.n_candidates)
            if verdicts.pairs.size:
                pairs = distinct_pairs(np.hstack([pairs, *verdicts.between(records.of_row)]))[0]
            advance()
            decision = self._decide(records, pairs, weights, verdicts, earlier)
            result = Linkage(records, decision, names, row_ids, verdicts, previous)
            advance()
        _tell_what_was_learned(result)
        return result

    def _decide(
        self,
        records: Records,
        pairs: Array,
        weights: Array | None,
        verdicts: Verdicts,
        earlier: Array | None,
    ) -> Decision:
        threshold = THRESHOLD if self.threshold is None else float(self.threshold)
        if self.method == "published":
            return link_as_published(records, pairs, threshold)
        if earlier is not None:
            verdicts = verdicts.between(records.of_row)
            return deduplicate_table(records, pairs, weights, threshold, verdicts, earlier)
        one_to_one = self.relation == "one-to-one"
        return link_tables(records, pairs, weights, threshold, verdicts, one_to_one)

    def _read(
        self, given: list[Table], previous: Any = None
    ) -> tuple[Records, list[Hashable], Any, list[Hashable], Array]:
        """The records, the compared columns, the user's weights, the row ids and earlier labels."""
        self._check_params()
        tables = list(map(read_columns, given))
        previous = read_previous(previous, sum(map(n_rows, tables)))
        exact = find_columns(tables, self.exact, "exact")
        compared = find_columns(tables, self.columns, "columns")
        if self.columns is not None and not compared:
            raise InputError("`columns` is empty. Name a column, or leave it at None for all.")
        row_ids: list[Hashable] = []
        if not compared:
            compared, row_ids = default_columns(tables, exact, previous)
        weights: Any = column_weights(tables[0], compared, self.weights)
        if weights is not None:
            compared = [names for names, weight in zip(compared, weights, strict=True) if weight]
            weights = np.array([weight for weight in weights if weight]) / sum(weights)
        if self.weights and not any(self.weights.values()):  # zeros only leave columns out
            weights = None
        records = Records.build(tables, compared, exact, GraphParams.of(self), self.n_jobs)
        return records, [names[0] for names in compared], weights, row_ids, previous

    def _check_params(self) -> None:
        check_params(self, self._constraints)
        if self.method == "published" and self.weights is not None:
            raise InputError("The published method joins the columns, so it takes no `weights`.")
        GraphParams.of(self)


def _tell_what_was_learned(result: Linkage) -> None:
    weights = ", ".join(f"{name!r} {weight:.2f}" for name, weight in result.weights.items())
    note(f"Compared these columns, with these weights: {weights}.")
    if result.row_ids:
        note(
            f"Left out as row ids: {listed(result.row_ids)}. To compare one, name it in `columns`."
        )
    for name, count in result.kept_apart.items():
        note(
            f"{name!r} kept {count:,} pair(s) of look-alikes apart. If it says nothing about who "
            "or what a row is, as a date of entry, leave it out with a 0 in `weights`. If not, "
            "keep it, and mend the missed pairs with verdicts."
        )
