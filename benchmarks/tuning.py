"""The signal-to-noise heuristic beside a full grid search."""

import random

import numpy as np
from sklearn.model_selection import StratifiedKFold

from ngraph import SignalToNoiseSelector, score_settings
from ngraph.tuning import full_settings

from ._harness import load_rows, print_table

DATA_SETS = ("r8", "mr", "sms_spam", "chnsenticorp", "splice")
DEFAULT = {"lmin": 3, "lmax": 3, "dwin": 3}
FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)


def training_rows(name, limit=None):
    rows = [row for row in load_rows(name) if row.get("split") != "test"]
    rows = random.Random(0).sample(rows, min(len(rows), limit or len(rows)))
    return [row["text"] for row in rows], [row["label"] for row in rows]


def describe(setting):
    options = [name for name in ("lowercase", "pad") if setting.get(name)]
    return ", ".join(["{lmin}-{lmax}, {dwin}".format(**setting), *options])


def compare(name):
    texts, labels = training_rows(name, 2000)
    selector = SignalToNoiseSelector().fit(texts)
    grid = full_settings(range(1, 7), (1, 2, 4), max_ranks=3)
    settings = grid + [each for each in [DEFAULT, *selector.short_list_] if each not in grid]
    accuracy = 100 * score_settings(texts, labels, settings, cv=FOLDS).mean(axis=1)

    def best_of(candidates):
        index = max(map(settings.index, candidates), key=accuracy.__getitem__)
        return f"{accuracy[index]:.1f} ({describe(settings[index])})"

    ratios = np.array([selector.signal_to_noise(each["lmin"], each["lmax"]) for each in grid])
    is_rated = np.isfinite(ratios)
    correlation = np.corrcoef(ratios[is_rated], accuracy[: len(grid)][is_rated])[0, 1]
    choices = [selector.best_params_], selector.short_list_, grid
    default = f"{accuracy[settings.index(DEFAULT)]:.1f}"
    return [name, default, *map(best_of, choices), f"{correlation:.2f}"]


def main():
    columns = ["Defaults", "Heuristic's choice", "Best of short list", "Best of full grid"]
    print_table(
        "Accuracy % (`lmin`-`lmax`, `dwin`)",
        ["Data", *columns, "Correlation"],
        map(compare, DATA_SETS),
    )
