"""The signal-to-noise heuristic beside a full grid search."""

import random

import numpy as np
from sklearn.model_selection import StratifiedKFold

from ngraph import CentroidGraphClassifier, SignalToNoiseSelector, score_settings
from ngraph.tuning import full_settings

from ._harness import load_rows, print_table

DATA_SETS = ("r8", "mr", "sms_spam", "chnsenticorp", "splice")
FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)


def training_rows(name, limit=None):
    rows = [row for row in load_rows(name) if row.get("split") != "test"]
    rows = random.Random(0).sample(rows, min(len(rows), limit or len(rows)))
    return [row["text"] for row in rows], [row["label"] for row in rows]


def main():
    rows = []
    for name in DATA_SETS:
        texts, labels = training_rows(name, 3000)
        selector = SignalToNoiseSelector().fit(texts)
        grid = full_settings(range(1, 7), (1, 2, 4), max_ranks=3)
        settings = grid + [each for each in selector.short_list_ if each not in grid]
        accuracy = 100 * score_settings(
            texts, labels, settings, CentroidGraphClassifier("evidence"), cv=FOLDS, n_jobs=2
        ).mean(axis=1)

        def best_of(candidates, settings=settings, accuracy=accuracy):
            place = max(map(settings.index, candidates), key=accuracy.__getitem__)
            return "{:.1f} ({lmin}-{lmax}, {dwin})".format(accuracy[place], **settings[place])

        ratios = np.array([selector.signal_to_noise(s["lmin"], s["lmax"]) for s in grid])
        is_rated = np.isfinite(ratios)
        correlation = np.corrcoef(ratios[is_rated], accuracy[: len(grid)][is_rated])[0, 1]
        choices = [selector.best_params_], selector.short_list_, settings
        rows.append([name, *map(best_of, choices), f"{correlation:.2f}"])
    columns = [
        "Data",
        "Heuristic's choice",
        "Best of short list",
        "Best of full grid",
        "Correlation",
    ]
    print_table("Accuracy % (`lmin`-`lmax`, `dwin`)", columns, rows)
