"""The heuristic and the search together, as ``ngraph tune`` runs them."""

from collections.abc import Sequence
from typing import Any

from ..tuning import Setting, score_settings
from .selector import SignalToNoiseSelector
from .validation import choose_splits


def tune_parameters(
    texts: Sequence[str],
    labels: Sequence[str] | None,
    params: dict[str, Any],
    grid: list[Setting] | None,
    classifier: Any,
    *,
    heuristic: bool,
    folds: int,
    seed: int,
    n_jobs: int | None,
) -> tuple[Setting, list[dict[str, Any]]]:
    """Return the best setting, and a row for each one rated, the best first.

    Without labels only the heuristic runs. Without a grid, its short list is searched.
    """
    selector = SignalToNoiseSelector(random_state=seed)
    if heuristic or labels is None or grid is None:
        shared = {name: value for name, value in params.items() if name in selector.get_params()}
        selector.set_params(**shared).fit(texts)
    if labels is None:
        table = selector.results_
        rows = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
        return selector.best_params_, sorted(rows, key=lambda row: -row["signal_to_noise"])
    settings = selector.short_list_ if grid is None else grid
    splits, _ = choose_splits(labels, None, folds, seed)
    scores = score_settings(texts, labels, settings, classifier, cv=splits, n_jobs=n_jobs, **params)
    rows = [
        {**setting, "accuracy": by_fold.mean(), "deviation": by_fold.std()}
        for setting, by_fold in zip(settings, scores, strict=True)
    ]
    for row in rows if heuristic else ():
        row["signal_to_noise"] = selector.signal_to_noise(row["lmin"], row["lmax"])
    return settings[scores.mean(axis=1).argmax()], sorted(rows, key=lambda row: -row["accuracy"])
