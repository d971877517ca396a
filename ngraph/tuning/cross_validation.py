"""Splitting labelled texts into folds, and predicting each from the others."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import StratifiedKFold

from ..classification.labels import read_labels
from ..classification.prediction import predict_fully
from ..exceptions import InputError
from ..utils.arrays import Array, number_as_seen
from ..utils.terminal import note

DEFAULT_FOLDS = 5
_UNUSED_SPLITS = {"dev", "val", "valid", "validation"}


def choose_splits(
    texts: Sequence[str],
    labels: Sequence[Any],
    marks: Sequence[str] | None,
    folds: int | None,
    seed: int,
) -> tuple[list[tuple[Array, Array]], str]:
    """Return (train rows, test rows) pairs, and a few words on how they were chosen.

    Texts that differ only in case or spacing stay in one fold, or a model could just recall them.
    """
    if marks is not None and folds is None:
        return [_own_split(marks)], "the file's own split"
    if not labels:
        raise InputError("No row is left to train on: the split column marks all as test.")
    if len(set(labels)) < 2:
        raise InputError(f"Every text has the label {labels[0]!r}; two classes are needed.")
    groups = number_as_seen(" ".join(text.casefold().split()) for text in texts)[1]
    strata = [labels[row] for row in np.unique(groups, return_index=True)[1].tolist()]
    if isinstance(labels[0], tuple):  # few texts share a whole set of labels, so do not stratify
        strata = [index % 2 for index in range(len(strata))]
    # Two classes must reach every training part.
    largest, second_largest, *_ = *sorted(Counter(strata).values(), reverse=True), 0
    if second_largest < 2:
        raise InputError(
            "Two classes need at least two different texts each. Is the label column right?"
        )
    if folds is not None and folds > largest:
        raise InputError(f"{folds} folds are more than the texts of any class; lower `folds`.")
    folds = folds or min(DEFAULT_FOLDS, largest)
    splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
    tested = (np.isin(groups, test) for _, test in splitter.split(np.zeros(len(strata)), strata))
    return [(np.flatnonzero(~each), np.flatnonzero(each)) for each in tested], f"{folds} folds"


def _own_split(marks: Sequence[str]) -> tuple[Array, Array]:
    cleaned = np.array([mark.strip().casefold() for mark in marks], object)
    found = set(cleaned)
    if found - _UNUSED_SPLITS != {"train", "test"}:
        raise InputError(
            f"The split column must hold 'train' and 'test', but holds {sorted(found)[:6]}. "
            "Give `folds` to ignore it."
        )
    train, test = np.flatnonzero(cleaned == "train"), np.flatnonzero(cleaned == "test")
    if n_unused := len(marks) - len(train) - len(test):
        note(f"Left out {n_unused} validation row(s).")
    return train, test


class Predictions(NamedTuple):
    """True and predicted labels, or tuples of them, and the probabilities of the predictions."""

    labels: list[Any]
    predicted: list[Any]
    confidences: list[float] | None
    scores: list[tuple[Array, Array]]  # for each part: its model's classes, and texts x those

    @classmethod
    def of(cls, model: Any, texts: Sequence[str], labels: list[Any]) -> "Predictions":
        found, classes = predict_fully(model, texts), np.asarray(model.classes_)
        kept = [(classes, found.scores)]
        if found.labels.ndim == 2:
            sets = [tuple(map(str, classes[row > 0])) for row in found.labels]
            return cls(labels, sets, None, kept)
        scores = found.label_scores(classes).tolist() if hasattr(model, "predict_proba") else None
        return cls(labels, list(map(str, found.labels)), scores, kept)

    @classmethod
    def join(cls, parts: Iterable["Predictions"]) -> "Predictions":
        labels, predicted, confidences, scores = zip(*parts, strict=True)
        joined = None if None in confidences else list(chain(*confidences))
        return cls(list(chain(*labels)), list(chain(*predicted)), joined, list(chain(*scores)))

    def doubts(self) -> tuple[Array, Array, Array]:
        """The classes, each text's probabilities, and how far those speak against its label.

        The doubt is the likeliest other class's probability less the label's, from -1 to 1. With
        several labels a text, it is that of the label that is most likely missing or wrong.
        """
        given = read_labels([set(x) if isinstance(x, tuple) else x for x in self.labels])
        classes = np.unique(np.concatenate([given.classes, *(own for own, _ in self.scores)]))
        parts = [np.zeros((len(scores), len(classes))) for _, scores in self.scores]
        for part, (own, scores) in zip(parts, self.scores, strict=True):
            part[:, classes.searchsorted(own)] = scores  # a fold may lack a class
        chances, is_given = np.vstack(parts), given.on(classes).toarray() > 0
        if self.confidences is None:
            return classes, chances, 2 * np.abs(chances - is_given).max(axis=1) - 1
        return classes, chances, (chances * ~is_given).max(axis=1) - chances[is_given]


def predict_splits(
    model: BaseEstimator,
    texts: Sequence[str],
    labels: Sequence[Any],
    splits: list[tuple[Array, Array]],
    advance: Callable[[], object] = lambda: None,
) -> Predictions:
    """Train on each split, and predict its test rows."""
    parts = []
    for train, test in splits:
        known = [
            set(labels[row]) if isinstance(labels[row], tuple) else labels[row] for row in train
        ]
        fitted = clone(model).fit([texts[row] for row in train], known)
        parts.append(
            Predictions.of(fitted, [texts[row] for row in test], [labels[row] for row in test])
        )
        advance()
    return Predictions.join(parts)
