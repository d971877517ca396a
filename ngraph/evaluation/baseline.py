"""An earlier run of ``ngraph evaluate``, read back from its JSON."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Self

from ..exceptions import InputError
from . import graphf

Record = dict[str, Any]
ByDocument = dict[str, dict[str, float]]

_LABELS = ("system", "document", "references_id")


@dataclass(frozen=True)
class Baseline:
    """``metric`` is the run's headline, and ``scores`` has each metric by system and document."""

    name: str
    signature: str
    metric: str
    scores: dict[str, ByDocument]

    @classmethod
    def parse(cls, saved: str, name: str) -> Self:
        try:
            run = json.loads(saved)
            metrics = [key for key in run["summaries"][0] if key not in _LABELS]
            scores = {metric: by_document(run["summaries"], metric) for metric in metrics}
            # Files of version 0.1.0 do not name their headline, but list it first.
            return cls(name, str(run["signature"]), str(run.get("metric", metrics[0])), scores)
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
            raise InputError(
                f"{name} holds no scores. A baseline is the output of "
                "ngraph evaluate --format json."
            ) from None

    def comparable_scores(self, metric: str, signature: str) -> ByDocument:
        """The scores by one metric, provided that they were made with the same settings."""
        if _settings(self.signature, metric) != _settings(signature, metric):
            raise InputError(
                f"{self.name} was scored with {self.signature}, and this run with {signature}. "
                "Use the same settings."
            )
        if metric not in self.scores:
            raise InputError(
                f"{self.name} holds no {metric} scores: it was written for {self.metric}. "
                "Leave out `metrics`, or make a new baseline."
            )
        return self.scores[metric]


def _settings(signature: str, metric: str) -> list[str]:
    """The parts of a signature that bear on one metric, whichever others were scored with it."""
    has_own_graphs = metric in (*graphf.METRICS, "trained")
    ignored = ("version", *(graphf.IGNORED if has_own_graphs else ()))
    parts = [part for part in signature.split("|") if part != graphf.SIGNATURE]
    return [part for part in parts if part.partition(":")[0] not in ignored]


def by_document(records: Iterable[Record], metric: str, key: str = "references_id") -> ByDocument:
    """Each system's mean score on each document. Between runs, its references identify it."""
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        if not math.isfinite(record[metric]):
            raise InputError(f"{record[metric]} is not a score.")
        scores[record["system"]][record[key]].append(record[metric])
    return {
        system: {document: fmean(values) for document, values in documents.items()}
        for system, documents in scores.items()
    }
