"""From scores per summary to tables per system, correlations, and checks against a baseline."""

import hashlib
import json
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from .. import correlation
from ..exceptions import InputError
from ..utils.arrays import Array, number_as_seen
from ..utils.terminal import note
from .baseline import Baseline, Record, by_document


@dataclass(frozen=True)
class SummaryReport:
    """One run's scores, by metric. The first metric is the headline. Lengths are in words."""

    scores: dict[str, Array]
    systems: list[str]
    documents: list[str]
    references: list[list[str]]
    lengths: Array
    signature: str
    seed: int = 0

    @property
    def headline(self) -> str:
        return next(iter(self.scores))

    @cached_property
    def names(self) -> list[str]:
        """The systems, each once."""
        return list(dict.fromkeys(self.systems))

    @cached_property
    def _rows_by_system(self) -> list[Array]:
        indices = number_as_seen(self.systems)[1]
        return [np.flatnonzero(indices == index) for index in range(len(self.names))]

    def means(self, values: Array) -> Array:
        """From a value per summary to one for each of ``names``."""
        return np.array([fmean(values[rows]) for rows in self._rows_by_system])

    @cached_property
    def by_summary(self) -> list[Record]:
        """A record per summary. By ``references_id`` a later run finds the same document."""
        ids = {each: _digest(each) for each in set(map(tuple, self.references))}
        columns = {
            "system": self.systems,
            "document": self.documents,
            **{metric: values.tolist() for metric, values in self.scores.items()},
            "references_id": [ids[tuple(each)] for each in self.references],
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def by_system(self, with_intervals: Sequence[str], against: str | None = None) -> list[Record]:
        """The means, best first, with some 95% intervals and a paired test against one system."""
        records = []
        tests = {} if against is None else self._tests_against(against)
        for system, rows in zip(self.names, self._rows_by_system, strict=True):
            record: Record = {"system": system, "summaries": len(rows)}
            for metric, values in self.scores.items():
                record[metric] = fmean(values[rows])
                if metric in with_intervals:
                    interval = correlation.mean_interval(values[rows], random_state=self.seed)
                    record |= {f"{metric}_low": interval.low, f"{metric}_high": interval.high}
            record["words"] = fmean(self.lengths[rows])
            records.append(record | tests.get(system, {}))
        return sorted(records, key=lambda record: (-record[self.headline], record["system"]))

    def _tests_against(self, rival: str) -> dict[str, Record]:
        """Each system's headline less the rival's, on the documents that both have."""
        self._check_names([rival])
        scores, tests = by_document(self.by_summary, self.headline, "document"), {}
        for system, own in scores.items():
            shared = [] if system == rival else [each for each in own if each in scores[rival]]
            first, second = ([side[each] for each in shared] for side in (own, scores[rival]))
            test: Record = {"difference": None, "pvalue": None}
            if shared:
                test["difference"] = fmean(first) - fmean(second)
            if len(shared) > 1:
                paired = correlation.paired_test(first, second, random_state=self.seed)
                test["pvalue"] = paired.pvalue
            tests[system] = test
        return tests

    def _check_names(self, names: Sequence[str]) -> None:
        if unknown := [name for name in names if name not in self.names]:
            raise InputError(f"No system is named {unknown[0]!r}; there are {self.names}.")

    def correlations(self, human: dict[str, list[float]], people: Sequence[str]) -> list[Record]:
        """A record per human score and metric: with the systems in ``people``, and without."""
        self._check_names(people)
        is_machine = np.array([system not in people for system in self.systems])
        settings = {"all": np.ones(len(is_machine), bool)}
        settings |= {"no humans": is_machine} if people else {}
        records = []
        for aspect, ratings in human.items():
            is_rated = np.isfinite(ratings)
            if not is_rated.all():
                note(f"Left {(~is_rated).sum()} unrated row(s) out of the {aspect!r} correlations.")
            for setting, is_included in settings.items():
                rows = np.flatnonzero(is_rated & is_included)
                records += [
                    {"human": aspect, "systems": setting, "metric": metric}
                    | self._agreement(values[rows], np.take(ratings, rows), rows)
                    for metric, values in self.scores.items()
                ]
        return records

    def _agreement(self, scores: Array, human: Array, rows: Array) -> Record:
        systems = [self.systems[row] for row in rows]
        documents = [self.documents[row] for row in rows]
        record: Record = {
            f"system_{method}": correlation.system_level(scores, human, systems, method=method)
            for method in correlation.METHODS
        }
        for method in ("pearson", "spearman"):
            value = correlation.summary_level(scores, human, documents, method=method)
            record[f"summary_{method}"] = value
        rated = scores, human, systems, documents
        kendall = correlation.correlation_interval(*rated, random_state=self.seed)
        power = correlation.discriminative_power(*rated)
        return record | {
            "summary_kendall": kendall.estimate,
            "summary_kendall_low": kendall.low,
            "summary_kendall_high": kendall.high,
            "agree": power.agree,
            "disagree": power.disagree,
        }

    def check_minimum(self, minimum: float) -> list[Record]:
        """Whether each system's headline score reaches the minimum."""
        return [
            {
                "check": "minimum",
                "system": record["system"],
                "passed": record[self.headline] >= minimum,
                "score": record[self.headline],
                "minimum": minimum,
            }
            for record in self.by_system(())
        ]

    def check_baseline(self, baseline: Baseline, alpha: float) -> list[Record]:
        """Whether each system is free of a significant drop from an earlier run."""
        before, name = baseline.comparable_scores(self.headline, self.signature), baseline.name
        now = by_document(self.by_summary, self.headline)
        if len(before) == len(now) == 1:  # then the file's name may have changed
            before = dict(zip(now, before.values(), strict=True))
        if missing := [system for system in before if system not in now]:
            raise InputError(
                f"This run lacks the system {missing[0]!r} of {name}; it has {[*now]}."
            )
        if new := [system for system in now if system not in before]:
            note(f"Not in {name}, so not checked: {', '.join(new)}.")
        records = []
        for system, old in before.items():
            if lost := old.keys() - now[system].keys():
                raise InputError(
                    f"{len(lost)} of the {len(old)} documents of {system!r} in {name} are missing "
                    "or have other references now. Make a new baseline."
                )
            new_scores = [now[system][document] for document in old]
            outcome = self._test_drop(new_scores, list(old.values()), alpha)
            records.append({"check": "baseline", "system": system} | outcome)
        return records

    def _test_drop(self, new: list[float], old: list[float], alpha: float) -> Record:
        difference = fmean(new) - fmean(old)
        # Passing a drop that no test could have found would give false comfort.
        if difference < 0 and (len(old) < 2 or 0.5 ** len(old) > alpha):
            raise InputError(
                f"The score fell by {-difference:.4f}, but {len(old)} document(s) are too few for "
                f"a test at the level {alpha}. Use more documents, or `fail_under`."
            )
        pvalue = 1.0
        if len(old) > 1:
            test = correlation.paired_test(new, old, alternative="less", random_state=self.seed)
            pvalue = test.pvalue
        return {
            "passed": difference >= 0 or pvalue > alpha,
            "difference": difference,
            "pvalue": pvalue,
        }


def _digest(references: Sequence[str]) -> str:
    normal = sorted(unicodedata.normalize("NFC", text) for text in references)
    return hashlib.sha256(json.dumps(normal).encode()).hexdigest()[:16]
