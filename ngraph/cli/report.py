"""The report of ``test`` and ``crossval`` on a classifier's predictions."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from .output import print_json, print_rows, say

if TYPE_CHECKING:
    from ..tuning import Predictions

_ANSWERED = (1.0, 0.9, 0.75, 0.5)
_WIDEST_MATRIX, _LISTED_CONFUSIONS = 10, 20  # a matrix of more classes does not fit a terminal


def print_report(
    outcome: "Predictions", output_format: str, *, method: str, with_confusion: bool = False
) -> None:
    """Accuracy, each class's precision, recall and F1, and which classes were mixed up."""
    from sklearn.metrics import confusion_matrix, f1_score, precision_recall_fscore_support
    from sklearn.preprocessing import MultiLabelBinarizer

    labels, predicted = outcome.labels, outcome.predicted
    is_multilabel = any(isinstance(each, tuple) for each in (*labels, *predicted))
    sets = [
        [each if isinstance(each, tuple) else (each,) for each in side]
        for side in (labels, predicted)
    ]
    is_right = [set(mine) == set(theirs) for mine, theirs in zip(*sets, strict=True)]
    classes = sorted({name for side in sets for each in side for name in each})
    # Two spare columns, or scikit-learn would not take one label for an indicator matrix.
    binarizer = MultiLabelBinarizer(classes=[*classes, 0, 1], sparse_output=True)
    true, found = map(binarizer.fit_transform, sets)
    options = {"labels": range(len(classes)), "zero_division": 0}
    *rates, counts = precision_recall_fscore_support(true, found, average=None, **options)
    overall = {
        "macro_f1": float(rates[2].mean()),
        "majority_accuracy": max(Counter(map(frozenset, sets[0])).values()) / len(labels),
    }
    if is_multilabel:
        overall["micro_f1"] = float(f1_score(true, found, average="micro", **options))
    accuracy, answered = sum(is_right) / len(labels), _by_confidence(is_right, outcome.confidences)
    columns = ["label", "precision", "recall", "f1", "texts"]
    rows = [list(row) for row in zip(classes, *rates, counts.astype(int), strict=True)]
    confusion = None
    if with_confusion and not is_multilabel:
        confusion = confusion_matrix(labels, predicted, labels=classes)

    if output_format == "json":
        report: dict[str, Any] = {"accuracy": accuracy, "texts": len(labels), "method": method}
        report |= overall | {"answered": answered}
        report["classes"] = [dict(zip(columns, row, strict=True)) for row in rows]
        print_json(report if confusion is None else report | {"confusion": confusion})
    elif output_format == "table":
        say(f"accuracy {accuracy:.4f} on {len(labels)} texts ({method})")
        micro = f"micro F1 {overall['micro_f1']:.4f}; " if is_multilabel else ""
        baseline = f"always the commonest answer {overall['majority_accuracy']:.4f}"
        say(f"{micro}macro F1 {overall['macro_f1']:.4f}; {baseline}\n")
        print_rows(columns, rows, output_format)
        if answered:
            say()
            print_rows(list(answered[0]), [list(each.values()) for each in answered], output_format)
        if confusion is not None:
            say()
            _print_confusion(classes, confusion)
    else:
        columns, rows = [*columns, "accuracy"], [[*row, accuracy] for row in rows]
        if confusion is not None:
            columns += [f"predicted {label}" for label in classes]
            rows = [[*row, *line] for row, line in zip(rows, confusion, strict=True)]
        print_rows([*columns, *overall], [[*row, *overall.values()] for row in rows], output_format)


def _print_confusion(classes: list[str], confusion: Any) -> None:
    import numpy as np

    if len(classes) <= _WIDEST_MATRIX:
        lines = [[label, *line] for label, line in zip(classes, confusion, strict=True)]
        print_rows(["true \\ predicted", *classes], lines, "table")
        return
    errors = confusion - np.diag(confusion.diagonal())
    commonest = np.argsort(-errors, axis=None, kind="stable")[:_LISTED_CONFUSIONS]
    pairs = zip(*np.unravel_index(commonest, errors.shape), strict=True)
    rows = [[classes[i], classes[j], errors[i, j]] for i, j in pairs if errors[i, j]]
    say("the commonest confusions; --format csv or json has them all" if rows else "no confusions")
    if rows:
        print_rows(["true", "predicted", "texts"], rows, "table")


def _by_confidence(is_right: list[bool], confidences: list[float] | None) -> list[dict[str, float]]:
    """What ``predict --min-confidence`` would give, at some shares of the texts answered."""
    import numpy as np

    if confidences is None:
        return []
    # Rounded down to what the table shows, so that a printed value can be typed in.
    levels = np.floor(np.quantile(confidences, [1 - share for share in _ANSWERED]) * 1e4) / 1e4
    answers = {level: np.array(confidences) >= level for level in levels.tolist()}
    return [
        {
            "min_confidence": level,
            "answered": kept.mean(),
            "accuracy": float(np.mean(is_right, where=kept)),
        }
        for level, kept in answers.items()
    ]
