"""Holding out part of a labelled file, to estimate accuracy."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

from ..exceptions import InputError
from ..utils.arrays import Array

DEFAULT_FOLDS = 5
_UNUSED_SPLITS = {"dev", "val", "valid", "validation"}
note = logging.getLogger("ngraph").info


def choose_splits(
    labels: Sequence[str], marks: Sequence[str] | None, folds: int | None, seed: int
) -> tuple[list[tuple[Array, Array]], str]:
    """Return (train rows, test rows) pairs, and a few words on how they were chosen."""
    if marks is not None and folds is None:
        return [_own_split(marks)], "the file's own split"
    counts = Counter(labels)
    if len(counts) < 2:
        raise InputError(f"Every text has the label {labels[0]!r}; two classes are needed.")
    # Two classes must reach every training part.
    second_largest = sorted(counts.values())[-2]
    if second_largest < 2:
        raise InputError("Two classes need at least two texts each. Is the label column right?")
    if folds is not None and folds > max(counts.values()):
        raise InputError(f"{folds} folds are more than the texts of any class; lower --folds.")
    folds = folds or min(DEFAULT_FOLDS, max(counts.values()))
    splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
    return list(splitter.split(np.zeros(len(labels)), labels)), f"{folds} folds"


def _own_split(marks: Sequence[str]) -> tuple[Array, Array]:
    cleaned = np.array([mark.strip().casefold() for mark in marks], object)
    found = set(cleaned)
    if found - _UNUSED_SPLITS != {"train", "test"}:
        raise InputError(
            f"The split column must hold 'train' and 'test', but holds {sorted(found)[:6]}. "
            "Give --folds to ignore it."
        )
    train, test = np.flatnonzero(cleaned == "train"), np.flatnonzero(cleaned == "test")
    if n_unused := len(marks) - len(train) - len(test):
        note(f"Left out {n_unused} validation row(s).")
    return train, test


def predict_splits(
    model: Any,
    texts: Sequence[str],
    labels: Sequence[str],
    splits: list[tuple[Array, Array]],
    advance: Callable[[], Any] = lambda: None,
) -> tuple[list[str], list[str]]:
    """The true and the predicted labels of every split's test rows."""
    expected, predicted = [], []
    for train, test in splits:
        fitted = clone(model).fit([texts[row] for row in train], [labels[row] for row in train])
        expected += [labels[row] for row in test]
        predicted += fitted.predict([texts[row] for row in test]).tolist()
        advance()
    return expected, predicted
